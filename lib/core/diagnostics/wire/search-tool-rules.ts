import { toValidName } from "@/lib/core/catalog/tool-names";
import type { CheckContext, DetectedProblem } from "@/lib/core/diagnostics/rules";
import { createRemoveSplice, createSetSplice } from "@/lib/core/json/rewrites";
import type { JsonObject } from "@/lib/core/json/value";
import { getReturnedToolNames } from "@/lib/core/surfaces/pair-calls";
import { isLoader } from "@/lib/core/surfaces/request-view";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { createDeclareSplice, hasDeferFlag } from "./tool-entries";

function createSearchToolEntry({ view }: CheckContext): JsonObject {
  const name = toValidName(DEFAULT_SEARCH_TOOL.name, new Set(view.tools.map((tool) => tool.name)));
  return SURFACES[view.surface].declareSearch({ ...DEFAULT_SEARCH_TOOL, name });
}

/** Checks that the model can request a deferred tool, on the two surfaces that defer by a flag. */
export function* findSearchToolProblems(
  request: CheckContext,
  { needsOneUpFront = false } = {},
): Generator<DetectedProblem> {
  const { view, searchTool } = request;
  const search = searchTool?.kind === "function" ? searchTool : undefined;
  const hosted = view.tools.filter(({ type }) => type?.startsWith("tool_search_tool"));
  for (const { name, path } of hosted) {
    // The tool must stay declared if the history contains calls to it.
    const isUsed = request.exchanges.some(({ call }) => call.kind === "hosted" && call.name === name);
    const fix = isUsed
      ? undefined
      : search
        ? { label: "Remove it", splice: createRemoveSplice(path) }
        : { label: "Declare a client tool instead", splice: createSetSplice(path, createSearchToolEntry(request)) };
    const message = "This search tool is one that Anthropic's servers run.";
    yield { rule: "hosted-search", tool: name, path: [...path, "type"], message, fix };
  }

  const deferred = view.tools.filter(hasDeferFlag);
  if (deferred.length === 0 || (search && !search.deferred)) return;
  if (hosted.some((tool) => !tool.deferred) || view.tools.some(({ type = "" }) => /^(\w+:)?tool_search$/.test(type)))
    return;
  const deferredSearchTool = search ?? hosted[0];
  const deferFlagPath = deferredSearchTool && [...deferredSearchTool.path, "defer_loading"];
  const problemFields = {
    tool: deferredSearchTool?.name,
    path: deferFlagPath ?? ["tools"],
    fix: deferFlagPath
      ? { label: `Send ${deferredSearchTool.name} up front`, splice: createRemoveSplice(deferFlagPath) }
      : { label: "Add a search tool", splice: createDeclareSplice(createSearchToolEntry(request), 0) },
  };
  if (needsOneUpFront && deferred.length === view.tools.length) {
    yield { rule: "all-deferred", ...problemFields, message: "Every tool is deferred, and at least one must not be." };
  } else if (deferredSearchTool)
    yield { rule: "search-deferred", ...problemFields, message: "The search tool is itself deferred." };
  // Any result's references load a tool, and so does an addition.
  else if (!view.items.some((item) => isLoader(item) && getReturnedToolNames(item).length > 0))
    yield { rule: "search-missing", ...problemFields, message: "Tools are deferred, and no search tool is up front." };
}
