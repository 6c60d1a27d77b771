import { createSetSplice, createSplice, type Splice } from "@/lib/core/json/rewrites";
import { insertItems, removeValue } from "@/lib/core/json/splice";
import { asArray, getValueAtPath } from "@/lib/core/json/value";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import {
  getResultEntryIndexes,
  isBuiltInCall,
  isByModel,
  type CallItem,
  type ConversationItem,
  type ResultItem,
} from "@/lib/core/surfaces/request-view";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import type { CheckContext, DetectedProblem, Fix } from "./rules";
import { findNameMatches } from "./search-rules";
import { moveItemAfter } from "./wire/messages-rules";
import { SURFACE_CHECKS } from "./wire/surface-checks";

const getEntryIndex = ({ path }: ConversationItem): number => Number(path[1]);

function createAddResultSplice({ call, path }: CallItem, checked: CheckContext): Splice {
  const { body, view } = checked;
  const { keys, createResultEntries } = SURFACES[view.surface];
  const tools = call.kind === "search" ? findNameMatches(call, checked).slice(0, DEFAULT_SEARCH.limit) : [];
  const entries = createResultEntries([{ call, tools, text: "No result was recorded." }]);
  const next = Number(path[1]) + 1;
  return (
    SURFACE_CHECKS[view.surface].mergeResults?.(entries, next, body) ??
    createSplice([keys.conversation], (text) => insertItems(text, [], entries, next))
  );
}

/** Returns undefined if the removal would empty the conversation or unload what a hosted search loaded. */
function createRemoveResultFix({ path, hosted, references }: ResultItem, { body }: CheckContext): Fix | undefined {
  if (hosted && references.length > 0) return undefined;
  const onlyBlock = path.length > 2 && asArray(getValueAtPath(body, path.slice(0, -1))).length === 1;
  const relativePath = onlyBlock ? path.slice(1, 2) : path.slice(1);
  if (relativePath.length === 1 && asArray(getValueAtPath(body, path.slice(0, 1))).length === 1) return undefined;
  return {
    label: "Remove the result",
    splice: createSplice(path.slice(0, 1), (text) => removeValue(text, relativePath)),
  };
}

/** Maps each result that has no call to the first unanswered call since the last user message. */
function findIntendedCalls(
  { view, orphanResults }: CheckContext,
  unanswered: readonly CallItem[],
): Map<ConversationItem, CallItem> {
  const [orphans, intendedCalls] = [new Set<ConversationItem>(orphanResults), new Map<ConversationItem, CallItem>()];
  let [next, lastUserIndex, previousUserIndex] = [0, -1, -1];
  for (const item of view.items) {
    if (item.kind === "user" && getEntryIndex(item) > lastUserIndex)
      [previousUserIndex, lastUserIndex] = [lastUserIndex, getEntryIndex(item)];
    if (!orphans.has(item)) continue;
    const since = lastUserIndex < getEntryIndex(item) ? lastUserIndex : previousUserIndex;
    let call = unanswered[next];
    while (call && getEntryIndex(call) <= since) call = unanswered[++next];
    if (!call || getEntryIndex(call) >= getEntryIndex(item)) continue;
    intendedCalls.set(item, call);
    next++;
  }
  return intendedCalls;
}

/** Finds messages between a call and its result. Responses pairs the two at any distance. */
function* findInterleavedMessages({ view, exchanges }: CheckContext): Generator<DetectedProblem> {
  if (view.surface === "responses") return;
  const answers = new Map(exchanges.map(({ call, result }) => [call, result]));
  const resultEntryIndexes = getResultEntryIndexes(view);
  const lastModelEntryIndexes = new Map<number, number>();
  const between: [item: ConversationItem, until: number][] = [];
  let [until, reported] = [-1, -1];
  for (const item of view.items) {
    const entry = getEntryIndex(item);
    const result = item.kind === "call" && item.call.kind !== "hosted" && answers.get(item.call);
    if (result) until = Math.max(until, getEntryIndex(result));
    if (until < 0 || entry >= until || entry === reported) continue;
    if (isByModel(item)) lastModelEntryIndexes.set(until, entry);
    else if (item.kind === "user" || item.kind === "system") {
      between.push([item, until]);
      reported = entry;
    }
  }
  for (const [item, last] of between) {
    const [list, entry] = [item.path.slice(0, 1), getEntryIndex(item)];
    // Moving it past a reply, or together with its own results, would reorder the conversation.
    const movable = !resultEntryIndexes.has(entry) && entry > (lastModelEntryIndexes.get(last) ?? -1);
    const moveEntry = (text: string): string => moveItemAfter(text, entry, last);
    yield {
      rule: "text-before-result",
      path: item.path.slice(0, 2),
      message: "This message comes between a call and its result.",
      fix: movable ? { label: "Move it after the results", splice: createSplice(list, moveEntry) } : undefined,
    };
  }
}

export function* findPairingProblems(checked: CheckContext): Generator<DetectedProblem> {
  const { view, exchanges, orphanResults } = checked;
  const { paths } = SURFACE_CHECKS[view.surface];
  const unanswered = new Set<CallItem>(exchanges.filter(({ call, result }) => !result && call.kind !== "hosted"));
  const intendedCalls = findIntendedCalls(checked, [...unanswered]);
  yield* findInterleavedMessages(checked);

  for (const result of view.stored.length > 0 ? [] : orphanResults) {
    // OpenAI's own search has no id to be paired by.
    if (result.hosted && view.surface === "responses") continue;
    const path = [...result.path, paths.resultId];
    const intendedCall = intendedCalls.get(result);
    // A wrong id is one problem, so the call that it leaves unanswered is not reported as well.
    if (intendedCall) unanswered.delete(intendedCall);
    const description =
      result.callId === "" ? `The result has no ${paths.resultId}` : `No open call has the id ${result.callId}`;
    yield {
      rule: "result-without-call",
      tool: intendedCall?.call.name,
      path,
      message: intendedCall ? `${description}; the call before it is ${intendedCall.call.id}.` : `${description}.`,
      fix: intendedCall
        ? { label: `Set it to ${intendedCall.call.id}`, splice: createSetSplice(path, intendedCall.call.id) }
        : createRemoveResultFix(result, checked),
    };
  }
  for (const item of unanswered) {
    yield {
      rule: "call-without-result",
      tool: item.call.name,
      path: [...item.path, ...paths.callId],
      message: `The call ${item.call.id} has no result.`,
      // A built-in tool's result has a form of its own.
      fix: isBuiltInCall(item.call)
        ? undefined
        : { label: "Add a result", splice: createAddResultSplice(item, checked) },
    };
  }
}
