import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { getResultToolNames } from "@/lib/core/methods/client-loading";
import { extractTerms } from "@/lib/core/search/words";
import { findResult, getReturnedToolNames } from "@/lib/core/surfaces/pair-calls";
import type { RequestView, ToolCall } from "@/lib/core/surfaces/request-view";
import { extractSearchQuery, isSearch, SEARCH_TOOL_NAME } from "@/lib/core/surfaces/search-tool";
import { createWeakMemo } from "@/lib/core/util/memo";
import { formatCount } from "@/lib/core/util/numbers";
import type { CheckContext, DetectedProblem } from "./rules";
import { findDeclaredFunction } from "./wire/tool-entries";

const MAX_LISTED_NAMES = 3;

const nameTermMemo = createWeakMemo<string[]>();

/**
 * The unloaded tools that any search would find for `call`: the query contains all terms of the tool's name, or the
 * name contains all terms of the query.
 */
export function findNameMatches(call: ToolCall, { view, catalog, visibility }: CheckContext): ToolDefinition[] {
  const query = extractSearchQuery(call.arguments, view);
  const queryTerms = new Set(query.from === "conversation" ? [] : extractTerms(query.text));
  const candidates = visibility.unloaded.length > 0 ? visibility.unloaded : [...(catalog?.values() ?? [])];
  return candidates.filter((tool) => {
    const toolNameTerms = nameTermMemo(tool, [], () => [...new Set(extractTerms(tool.name))]);
    const commonTermCount = toolNameTerms.filter((term) => queryTerms.has(term)).length;
    return (
      commonTermCount > 0 &&
      commonTermCount === Math.min(toolNameTerms.length, queryTerms.size) &&
      !visibility.getPlacement(tool.name)
    );
  });
}

/** Searches that the client answered with no tool, as when a framework drops the references from a result. */
export function* findEmptySearchProblems(checked: CheckContext): Generator<DetectedProblem> {
  const { view, exchanges, searchTool, catalog } = checked;
  const lastAddition = Number(view.items.findLast(({ kind }) => kind === "addition")?.path[1] ?? -1);
  const empty = exchanges.filter(
    ({ call, result }) =>
      isSearch(call, searchTool) &&
      call.kind !== "hosted" &&
      result &&
      !result.hosted &&
      result.references.length + result.definitions.length === 0 &&
      Number(result.path[1]) > lastAddition,
  );
  if (empty.length === 0) return;
  const toolNames = new Set([...(catalog?.keys() ?? []), ...view.tools.map(({ name }) => name)]);
  toolNames.delete(searchTool?.name ?? "");
  for (const { call, result } of empty) {
    // A result that names a tool is a non-empty answer in a custom format.
    if (!result || result.text.match(/[\w.-]*\w/g)?.some((word) => toolNames.has(word))) continue;
    const query = extractSearchQuery(call.arguments, view);
    const names = findNameMatches(call, checked).map(({ name }) => name);
    if (names.length === 0) continue;
    const overflowSuffix =
      names.length > MAX_LISTED_NAMES ? ` and ${formatCount(names.length - MAX_LISTED_NAMES)} more` : "";
    yield {
      rule: "empty-search",
      tool: call.name,
      path: result.path,
      message: `The search for ${JSON.stringify(query.text)} returned no tool, although it matches ${names.slice(0, MAX_LISTED_NAMES).join(", ")}${overflowSuffix}.`,
    };
  }
}

/** `returnedNames` are the tools that the search returned, none of which was new. */
function describeWastedSearch(call: ToolCall, returnedNames: string[], checked: CheckContext): DetectedProblem {
  const query = JSON.stringify(extractSearchQuery(call.arguments, checked.view).text);
  if (returnedNames.length > 0)
    return { rule: "repeated-search", path: [], message: `${query} returned only tools that the model already had.` };
  const matches = findNameMatches(call, checked)
    .slice(0, MAX_LISTED_NAMES)
    .map(({ name }) => name);
  return matches.length > 0
    ? {
        rule: "empty-search",
        path: [],
        message: `${query} returned no tool, although it matches ${matches.join(", ")}.`,
      }
    : { rule: "missed-search", path: [], message: `${query} returned no tool.` };
}

/** The searches that the endpoint ran within the reply, and that returned no tool. */
export function* findHostedSearchProblems(checked: CheckContext): Generator<DetectedProblem> {
  for (const { call, result } of checked.reply?.hosted ?? []) {
    if (result && isSearch(call, checked.searchTool) && getReturnedToolNames(result).length === 0)
      yield describeWastedSearch(call, [], checked);
  }
}

/** The reply's searches whose results, in the following request, load no new tool. */
export function* findSearchResultProblems(checked: CheckContext): Generator<DetectedProblem> {
  const { reply, following, usage, visibility, searchTool } = checked;
  if (reply?.stop !== "end" || !following) return;
  const { analysis: next, failedCalls } = following;
  const isNew = (name: string): boolean => !visibility.getPlacement(name);
  for (const call of reply.calls.filter((each) => isSearch(each, searchTool) && !failedCalls.includes(each))) {
    const result = findResult(next.view, call);
    if (!result) continue;
    const resultNames = getResultToolNames(next, result);
    // A client may answer in free text, and add the tools elsewhere in the request.
    const words = new Set(result.text.match(/[\w.-]*\w/g));
    words.delete(call.name);
    const named = [...words].filter(
      (word) => next.visibility.getPlacement(word) || next.view.tools.some(({ name }) => name === word),
    );
    const names = resultNames.length > 0 ? resultNames : named;
    const added = resultNames.length === 0 && next.visibility.callable.some(({ name }) => isNew(name));
    if (added || names.some(isNew) || result.references.some(({ misnamed }) => misnamed)) continue;
    // If the search was the reply's only call, the whole request's cost is attributed to it.
    const cost = usage &&
      reply.calls.length === 1 && { tokens: usage.prompt + usage.output, excessCost: { paid: [usage], needed: [] } };
    yield { ...describeWastedSearch(call, names, checked), ...cost };
  }
}

function describeMangledCall({ kind, name, hasStringArguments }: ToolCall, view: RequestView): string | undefined {
  if (kind === "search" && hasStringArguments) return "The reply's tool_search_call has a string for its arguments.";
  if (kind !== "function" || name !== SEARCH_TOOL_NAME || findDeclaredFunction(name, view)) return undefined;
  const declaresSearch = view.tools.some(({ type }) => type === SEARCH_TOOL_NAME);
  return declaresSearch ? "The search came back as a function_call, not as a tool_search_call." : undefined;
}

/** A gateway that translates between surfaces may return a search in a form that no client recognizes. */
export function* findMangledReplyProblems({ reply, view }: CheckContext): Generator<DetectedProblem> {
  if (reply?.stop !== "end") return;
  for (const call of reply.calls) {
    const message = describeMangledCall(call, view);
    if (message) yield { rule: "mangled-search", tool: call.name, path: [], message };
  }
  // A hosted search waits for the results of the client's calls, so it may have no result in a reply that has any.
  for (const { call, result } of reply.calls.length > 0 ? [] : (reply.hosted ?? [])) {
    if (result || !isSearch(call, undefined)) continue;
    yield {
      rule: "mangled-search",
      tool: call.name,
      path: [],
      message: "The reply has a hosted search, but not its result.",
    };
  }
}
