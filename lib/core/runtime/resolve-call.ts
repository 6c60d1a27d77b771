import { asObject, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { unwrapDispatchedCall } from "@/lib/core/methods/dispatcher";
import { getLoadedNames, type SearchResult } from "@/lib/core/search/tool-search";
import type { ToolCall } from "@/lib/core/surfaces/request-view";
import { extractSearchQuery, isSearch } from "@/lib/core/surfaces/search-tool";
import type { CallResult } from "@/lib/core/surfaces/surface";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { findArgumentProblems } from "./check-arguments";
import type { DeferralPlan } from "./deferral-plan";
import { answerSearch, formatCallError, formatUnknownToolError } from "./deferral-steps";
import { readSearchHistory } from "./read-history";
import { loadPatternEngine } from "./schema-pattern";

export interface CallResolver extends DeferralPlan {
  searchDeferred(query: string): Promise<SearchResult>;
  parseArguments(text: string): Record<string, unknown>;
  /** The names of tools that a request declared besides the plan's. */
  extraNames: ReadonlySet<string>;
}

type Resolution =
  | { type: "result"; item: JsonValue | undefined }
  | { type: "execute"; name: string; arguments: Record<string, unknown> };

const ANY_ARGUMENTS: JsonObject = {};

function readCall({ surface, adapter }: DeferralPlan, value: JsonObject): ToolCall {
  const call = surface.readReply(adapter.createReplyBody(value))?.calls[0];
  if (call?.name && call.kind !== "hosted") return call;
  throw new TypeError(`call must be a ${SURFACE_NAMES[surface.id]} tool call that the client answers.`);
}

async function resolveSearch(
  resolver: CallResolver,
  call: ToolCall,
  history: readonly JsonValue[],
): Promise<CallResult> {
  const { surface, method, deferredByName, searchDeferred } = resolver;
  // The readers memoize by identity, and the caller may have mutated an entry.
  const entries = history.map((entry) => (isObject(entry) ? { ...entry } : entry));
  const view = { items: surface.readItems({ [surface.keys.conversation]: entries }, []) };
  const runSearch = async (search: ToolCall): Promise<SearchResult> =>
    searchDeferred(extractSearchQuery(search.arguments, view).text);

  const { loadedNames, pendingSearches } = readSearchHistory(resolver, history);
  // The results of earlier searches in the same reply may not be in `history` yet.
  const pendingCalls = pendingSearches.map((search) => readCall(resolver, search.call));
  const callIndex = pendingCalls.findIndex(({ id, arguments: text }) => id === call.id && text === call.arguments);
  for (const earlierCall of pendingCalls.slice(0, Math.max(callIndex, 0)))
    for (const name of getLoadedNames(await runSearch(earlierCall))) loadedNames.add(name);

  const result = await runSearch(call);
  const found = getLoadedNames(result);
  const answer = answerSearch(method, call, found, deferredByName, loadedNames);
  return { ...answer, text: (found.length === 0 && result.error) || answer.text };
}

/** Returns the result text that rejects `call`, or undefined if it can be executed. */
function findCallError(
  resolver: CallResolver,
  call: ToolCall,
  isDispatched: boolean,
  history: readonly JsonValue[],
): string | undefined {
  const { toolsByName, deferredByName, extraNames, dispatch, method, searchTool } = resolver;
  const tool = call.name === dispatch?.tool.name ? dispatch.tool : toolsByName.get(call.name);
  if (!tool && !extraNames.has(call.name)) return formatUnknownToolError(call.name);
  const isUnloaded =
    method.searcher === "client" &&
    deferredByName.has(call.name) &&
    !readSearchHistory(resolver, history).loadedNames.has(call.name);
  // The endpoint validates only against a schema that it has shown the model as a tool.
  const needsValidation = isDispatched || isUnloaded || (dispatch && deferredByName.has(call.name));
  const problems = findArgumentProblems(call.arguments, (needsValidation && tool?.parameters) || ANY_ARGUMENTS);
  if (problems.length === 0)
    return tool && tool === dispatch?.tool ? formatCallError(["name must be the name of a tool."]) : undefined;
  return formatCallError(isUnloaded ? [...problems, `Call ${searchTool?.name} to load ${call.name} first.`] : problems);
}

export async function resolveToolCall(
  resolver: CallResolver,
  value: JsonObject,
  history: readonly JsonValue[],
): Promise<Resolution> {
  const { surface, adapter, dispatch, searchTool } = resolver;
  const rawCall = readCall(resolver, value);
  const toResolution = (result: CallResult): Resolution => ({
    type: "result",
    item: adapter.getResultItem(asObject(surface.createResultEntries([result])[0]) ?? {}),
  });
  if (isSearch(rawCall, searchTool)) return toResolution(await resolveSearch(resolver, rawCall, history));
  // A custom or built-in tool's input need not be JSON.
  if (rawCall.type || value.custom)
    return { type: "execute", name: rawCall.name, arguments: { input: rawCall.arguments } };

  const unwrapped = unwrapDispatchedCall(rawCall, dispatch);
  const call = { ...unwrapped, arguments: unwrapped.arguments.trim() || "{}" };
  await loadPatternEngine();
  const error = findCallError(resolver, call, rawCall.name === dispatch?.tool.name, history);
  return error === undefined
    ? { type: "execute", name: call.name, arguments: resolver.parseArguments(call.arguments) }
    : toResolution({ call: rawCall, tools: [], text: error });
}
