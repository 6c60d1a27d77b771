import { SUPPORT } from "@/lib/core/providers/support";
import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { isObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { pairCalls } from "@/lib/core/surfaces/pair-calls";
import type { RequestView, ResultItem, ToolCall } from "@/lib/core/surfaces/request-view";
import { findSearchTool } from "@/lib/core/surfaces/search-tool";
import type { CallResult } from "@/lib/core/surfaces/surface";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { Method } from "./method";
import { native, WITHHELD_PREDICTION } from "./native";

// Shared by the methods that need no endpoint support: a search result is JSON in plain text.

const LIST_KEYS = ["tools", "matches", "results", "result"];

/** The tokens of the text around a result's matches. */
export const RESULT_OVERHEAD_TOKENS = 4;

/** The search is an ordinary function on every surface. */
export const CLIENT_SIDE_DEFAULTS: Method = {
  ...native,
  getUnsupportedReason: ({ support }) =>
    support === "not-served" ? { ...SUPPORT[support], fromSupport: true } : undefined,
  needsEndpointSupport: false,
  getWithheldTools: (deferred) => deferred,
  predictDeferredTools: () => WITHHELD_PREDICTION,
};

export function createTextResult(
  call: ToolCall,
  tools: readonly ToolDefinition[],
  found: readonly string[],
  serializeTool: (tool: ToolDefinition) => JsonValue,
): CallResult {
  const alreadyLoaded = found.filter((name) => !tools.some((tool) => tool.name === name));
  const text = toCompactJson({
    tools: tools.map(serializeTool),
    already_loaded: alreadyLoaded.length > 0 ? alreadyLoaded : undefined,
  });
  return { call, tools: [], text };
}

const matchListMemo = createWeakMemo<JsonValue[] | undefined>();

/** The matches that a result lists, each a name or an object. Undefined where its text is not JSON. */
export function parseResultMatches(result: ResultItem): JsonValue[] | undefined {
  return matchListMemo(result, [], () => {
    const value = tryParseJson(result.text);
    if (!isObject(value)) return Array.isArray(value) ? value : undefined;
    return LIST_KEYS.map((key) => value[key]).find(Array.isArray) ?? [value];
  });
}

/** If no `search` tool is identified, a search result is detected by its JSON prefix. */
export function isSearchResult(call: ToolCall, result: ResultItem, search: ToolDefinition | undefined): boolean {
  return search ? call.name === search.name : result.text.startsWith('{"tools":[');
}

export function getSearchResults(view: RequestView): ResultItem[] {
  const search = findSearchTool(view);
  return pairCalls(view)
    .exchanges.filter(({ call, result }) => result && isSearchResult(call, result, search))
    .map(({ result }) => result as ResultItem);
}
