import { toArgumentsText } from "@/lib/core/surfaces/read-fields";
import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { asString, type JsonObject } from "@/lib/core/json/value";
import { hosted } from "@/lib/core/methods/hosted";
import type { Target } from "@/lib/core/providers/target";
import { createBm25Search } from "@/lib/core/search/bm25-search";
import { createRankedSearch } from "@/lib/core/search/ranked-search";
import { createRegexSearch } from "@/lib/core/search/regex-search";
import { getLoadedNames, type ToolSearch } from "@/lib/core/search/tool-search";
import type { DeclaredTool, RequestView } from "@/lib/core/surfaces/request-view";
import { isHostedSearch } from "@/lib/core/surfaces/search-tool";
import { createWeakMemo } from "@/lib/core/util/memo";

const MAX_MATCHES = 5;
/** Words that begin too many tools' names to narrow a pattern. */
const COMMON_VERBS = /^(get|list|show|find|create|add|set|update|new|make)$/;

/** The provider's search tool, as the model sees it. */
export interface HostedSearch extends ToolDefinition {
  kind: keyof typeof ENGINES;
}

/** A search that the server ran within a reply. */
export interface HostedSearchResult {
  id: string;
  name: string;
  arguments: JsonObject;
  found: DeclaredTool[];
  /** Why a pattern could not be run. */
  error?: string;
}

// OpenAI's model selects paths from the names that it sees. Deferlab's ranked search simulates that selection.
const ENGINES = { bm25: createBm25Search, regex: createRegexSearch, paths: createRankedSearch };

const getQueryParameterName = (kind: HostedSearch["kind"]): string => (kind === "regex" ? "pattern" : "query");

/** Undefined where the request declares none, or the target would not run it. */
export function findHostedSearch({ tools }: RequestView, target: Target): HostedSearch | undefined {
  const declared = hosted.getUnsupportedReason(target) ? undefined : tools.find(isHostedSearch);
  if (!declared) return undefined;
  const kind = target.surface === "responses" ? "paths" : declared.type?.includes("regex") ? "regex" : "bm25";
  const parameters = {
    type: "object",
    properties: { [getQueryParameterName(kind)]: { type: "string" } },
    required: [getQueryParameterName(kind)],
  };
  return { kind, name: declared.name, description: "The provider's search of the deferred tools.", parameters };
}

/** Builds the hosted search tool's arguments for `words`. */
export function buildSearchArguments(words: string, { kind }: HostedSearch): JsonObject {
  if (kind !== "regex") return { query: words };
  const all = words.toLowerCase().match(/[\p{L}\p{N}_-]+/gu) ?? [];
  const distinctiveWords = all.filter((word) => word.length > 2 && !COMMON_VERBS.test(word));
  return { pattern: (distinctiveWords.length > 0 ? distinctiveWords : all).join("|") };
}

export const getSearchQuery = (values: JsonObject, { kind }: HostedSearch): string =>
  asString(values[getQueryParameterName(kind)]) ?? "";

const memoizeEngine = createWeakMemo<{ deferred: DeclaredTool[]; search: ToolSearch }>();

/** `only` names the one tool to find, for a call that the user chose. */
export function runSearch(
  { tools }: RequestView,
  tool: HostedSearch,
  values: JsonObject,
  only?: string,
): Omit<HostedSearchResult, "id"> {
  const { kind, name } = tool;
  const { deferred, search } = memoizeEngine(tools, [kind], () => {
    const deferredTools = tools.filter((each) => each.kind === "function" && each.deferred);
    return { deferred: deferredTools, search: ENGINES[kind](deferredTools) };
  });
  const result = only === undefined ? search(getSearchQuery(values, tool), { limit: MAX_MATCHES }) : undefined;
  const names = new Set(result ? getLoadedNames(result) : [only]);
  const found = [...names].flatMap((matchedName) => deferred.filter((each) => each.name === matchedName));
  if (kind !== "paths") return { name, arguments: values, found, error: result?.error };
  // All tools of a namespace load together.
  const getToolPath = (each: DeclaredTool): string => each.namespace ?? each.name;
  const paths = [...new Set(found.map(getToolPath))];
  return {
    name,
    arguments: { paths },
    found: paths.flatMap((path) => deferred.filter((each) => getToolPath(each) === path)),
  };
}

/** The request as the model's next pass sees it. */
export function appendSearchResult(
  view: RequestView,
  { id, name, arguments: values, found }: HostedSearchResult,
): RequestView {
  const byReference = view.surface === "messages";
  const path = [byReference ? "messages" : "input", Number.MAX_SAFE_INTEGER];
  const references = byReference ? found.map((tool) => ({ name: tool.name, path })) : [];
  return {
    ...view,
    items: [
      ...view.items,
      { kind: "call", call: { id, name, arguments: toArgumentsText(values), kind: "hosted" }, path },
      { kind: "result", callId: id, text: "", references, definitions: byReference ? [] : found, hosted: true, path },
    ],
  };
}
