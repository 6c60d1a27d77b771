import { createWeakMemo, matchesAt } from "@/lib/core/util/memo";
import type { CallItem, ConversationItem, RequestView, ResultItem, ToolCall, ToolLoadingItem } from "./request-view";

/** A call, with its result where the request holds one. */
export interface CallResultPair extends CallItem {
  result?: ResultItem;
}

/**
 * Consecutive items of a history, with no call open at its start. Requests that contain the same items share one
 * object, so a value memoized on it is computed once per conversation.
 */
export interface HistorySpan {
  items: ConversationItem[];
  exchanges: CallResultPair[];
  /** Results with no matching call. */
  orphanResults: ResultItem[];
}

export interface CallPairing extends Omit<HistorySpan, "items"> {
  /** All items after the leading system items. The last span holds the newest, and is not shared. */
  spans: HistorySpan[];
}

const MIN_SPAN_LENGTH = 32;
/** A request and its every-tool view may have different spans that start with the same item. */
const MAX_SPANS_PER_ITEM = 3;

const pairingMemo = createWeakMemo<CallPairing>();
const spansByFirstItem = new WeakMap<ConversationItem, HistorySpan[]>();

/** Some servers repeat an id, in one reply or in every reply, or send none; results then pair with calls in order. */
function readSpan(items: ConversationItem[], start: number): HistorySpan {
  const first = items[start] as ConversationItem;
  const cachedSpans = spansByFirstItem.get(first) ?? [];
  const cached = cachedSpans.find((span) => matchesAt(items, start, span.items));
  if (cached) return cached;

  const span: HistorySpan = { items: [], exchanges: [], orphanResults: [] };
  const pendingById = new Map<string, { reply: number; waiting: CallResultPair[] }>();
  for (let index = start, reply = 0; index < items.length; index++) {
    const item = items[index] as ConversationItem;
    span.items.push(item);
    if (item.kind === "user" || item.kind === "result") reply++;
    if (item.kind === "call") {
      const exchange = { ...item };
      const pending = pendingById.get(item.call.id);
      // An unanswered call from a previous reply is not paired with the result of a later call.
      if (pending?.reply === reply) pending.waiting.push(exchange);
      else pendingById.set(item.call.id, { reply, waiting: [exchange] });
      span.exchanges.push(exchange);
    } else if (item.kind === "result") {
      const waiting = pendingById.get(item.callId)?.waiting;
      const exchange = waiting?.shift();
      if (exchange) exchange.result = item;
      else span.orphanResults.push(item);
      if (!waiting?.length) pendingById.delete(item.callId);
    }
    if (span.items.length >= MIN_SPAN_LENGTH && pendingById.size === 0) {
      spansByFirstItem.set(first, [span, ...cachedSpans].slice(0, MAX_SPANS_PER_ITEM));
      break;
    }
  }
  return span;
}

export function pairCalls({ items }: Pick<RequestView, "items">): CallPairing {
  return pairingMemo(items, [], () => {
    const spans: HistorySpan[] = [];
    let start = items.findIndex(({ kind }) => kind !== "system");
    while (start >= 0 && start < items.length) {
      const span = readSpan(items, start);
      spans.push(span);
      start += span.items.length;
    }
    return {
      spans,
      exchanges: ([] as CallResultPair[]).concat(...spans.map(({ exchanges }) => exchanges)),
      orphanResults: spans.flatMap(({ orphanResults }) => orphanResults),
    };
  });
}

/** Sets `laterDuplicateCount` on the `calls` of one reply that share an id and a name, counting from the last. */
export function numberDuplicateCalls(calls: readonly ToolCall[]): ToolCall[] {
  const seen = new Map<string, number>();
  return calls
    .toReversed()
    .map((call) => {
      const key = JSON.stringify([call.id, call.name]);
      const laterDuplicateCount = seen.get(key) ?? 0;
      seen.set(key, laterDuplicateCount + 1);
      return laterDuplicateCount > 0 ? { ...call, laterDuplicateCount } : call;
    })
    .reverse();
}

/**
 * Finds the result in `view` for a `call` of the previous reply. A manual edit may have renamed or removed the call.
 */
export function findResult(view: RequestView | undefined, call: ToolCall): ResultItem | undefined {
  if (!view) return undefined;
  const { exchanges, orphanResults } = pairCalls(view);
  const sameId = exchanges.filter((exchange) => exchange.call.id === call.id);
  const named = sameId.filter((exchange) => exchange.call.name === call.name);
  const indexFromEnd = -1 - (call.laterDuplicateCount ?? 0);
  const exchange = (named.length > 0 ? named : sameId).at(indexFromEnd);
  return exchange ? exchange.result : orphanResults.filter(({ callId }) => callId === call.id).at(indexFromEnd);
}

/** The tools that a result or an addition names for loading, by reference or by definition. */
export function getReturnedToolNames(result: ToolLoadingItem | undefined): string[] {
  return [...(result?.references ?? []), ...(result?.definitions ?? [])].flatMap(({ name }) => name ?? []);
}
