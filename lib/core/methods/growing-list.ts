import { asString } from "@/lib/core/json/value";
import { hasRestriction } from "@/lib/core/providers/providers";
import { readTool } from "@/lib/core/surfaces/read-tools";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { findSearchTool } from "@/lib/core/surfaces/search-tool";
import type { InlineToolSchemas, Method, UnsupportedReason } from "./method";
import {
  CLIENT_SIDE_DEFAULTS,
  createTextResult,
  getSearchResults,
  parseResultMatches,
  RESULT_OVERHEAD_TOKENS,
} from "./text-results";

/**
 * Before any match is returned, a search tool beside more tools than this probably means that `defer_loading` was
 * dropped.
 */
const MAX_UP_FRONT_TOOLS = 20;

const EDITED_PREFIX: UnsupportedReason = {
  label: "Rejected",
  effect: "This model answers 400 if tools changes before a replayed thinking block, so the first load fails.",
};

function findInlineSchemas(view: RequestView): InlineToolSchemas[] {
  const [search, results] = [findSearchTool(view), getSearchResults(view)];
  if (results.length === 0) return [];
  const functionTools = view.tools.filter((tool) => tool.kind === "function" && tool !== search);
  const byName = new Map(functionTools.map((tool) => [tool.name, tool]));
  return results.map((result) => {
    const names = parseResultMatches(result)?.map((entry) => asString(entry) ?? readTool(entry, []).name);
    return [result, (names ?? result.text.match(/[\w-]+/g) ?? []).flatMap((name) => byName.get(name) ?? [])];
  });
}

/** A search returns names, and the client adds those tools to `tools`. That changes the start of the prompt. */
export const growingList: Method = {
  ...CLIENT_SIDE_DEFAULTS,
  name: "Growing list",
  summary:
    "Your code adds each search's matches to the tool list. It needs no support from the endpoint, but every addition breaks the cache.",
  getUnsupportedReason: (target) =>
    CLIENT_SIDE_DEFAULTS.getUnsupportedReason(target) ??
    (hasRestriction(target.model, "edited-prefix") ? EDITED_PREFIX : undefined),
  selectAddedTools: (loaded) => loaded,
  declareSearch: (surface, search) => [surface.declareTool(search, false)],
  answerSearch: (call, tools, found) => createTextResult(call, tools, found, ({ name }) => name),
  countResultTokens: ({ name, schema }) => ({ history: RESULT_OVERHEAD_TOKENS + name, tools: schema }),
  getMatchNoun: () => "name",
  matchesRequest(view) {
    if (findInlineSchemas(view).some(([, tools]) => tools.length > 0)) return true;
    const unused = getSearchResults(view).every((result) => parseResultMatches(result)?.length === 0);
    return unused && findSearchTool(view)?.kind === "function" && view.tools.length - 1 <= MAX_UP_FRONT_TOOLS;
  },
  findInlineSchemas,
};
