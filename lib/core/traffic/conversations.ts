import { AGENTS } from "@/lib/core/agents/agents";
import type { RequestChunk } from "@/lib/core/json/chunks";
import { toCompactJson } from "@/lib/core/json/write-json";
import { parseChunkValue } from "@/lib/core/run/parse-request";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { hasErrorMarker, type Reply } from "@/lib/core/surfaces/reply";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { HEADERS } from "@/lib/core/transport/endpoints";
import type { RecordedExchange } from "./recording-format";
import { createHistoryReader } from "./request-history";

type ReplyMarkers = Pick<Reply, "text" | "stop"> & { ids: string[] };

/** An exchange in its conversation. */
export interface GroupedExchange {
  exchange: RecordedExchange;
  surface: SurfaceId;
  conversation: TrafficConversation;
  /** The request that it continues. A retry has the parent of the request that it repeats. */
  parent?: GroupedExchange;
  /** Its turn index on its branch. */
  position: number;
  /** Whether a request that did not fail continues it. */
  continued: boolean;
  /** Set by `getReplyMarkers`. */
  replyMarkers?: ReplyMarkers;
}

export interface TrafficConversation {
  /** From 1, in the order of their first requests. */
  number: number;
  /** The agent's session ID, which its subagents and side requests share. */
  session?: string;
  subagent: boolean;
  requests: GroupedExchange[];
}

/** The requests that have the same surface and the same thread and agent headers. */
interface ConversationScope {
  /** The requests by the hash of their whole history. */
  byHistory: Map<number, GroupedExchange[]>;
  /** The most recent requests that have no continuation. */
  open: GroupedExchange[];
}

const MAX_OPEN_REQUESTS = 64;
/** The number of trailing entries that are searched for the parent request's reply. */
const TAIL_ENTRY_COUNT = 12;
const MIN_SUMMARY_LENGTH = 80;
const AGENT_HEADERS = Object.values(AGENTS).map(({ headers }) => headers);
const THREAD_HEADERS = [
  ...AGENT_HEADERS.flatMap(({ thread }) => thread ?? []),
  "thread_id",
  "conversation-id",
  "conversation_id",
];
const SUBAGENT_HEADERS = AGENT_HEADERS.flatMap(({ subagent }) => subagent ?? []);
const SESSION_HEADERS = ["session-id", "session_id", "x-session-affinity"];

function hasFailed(grouped: GroupedExchange): boolean {
  const { status = 200, ended, response } = grouped.exchange;
  if (status >= 400 || ended !== "whole") return true;
  return hasErrorMarker(response.text) && getReplyMarkers(grouped).stop === "failed";
}

const isCutOff = (grouped: GroupedExchange): boolean =>
  grouped.exchange.response.text !== "" && getReplyMarkers(grouped).stop === "cut";

/** Returns the call IDs and text of a reply, which should appear in the next request. */
function getReplyMarkers(grouped: GroupedExchange): ReplyMarkers {
  if (grouped.replyMarkers) return grouped.replyMarkers;
  const { status = 0, streamed, response } = grouped.exchange;
  const { calls, text, stop } = readReply(grouped.surface, { status, streamed, body: response.text });
  const ids = calls.flatMap(({ id }) => (id ? JSON.stringify(id) : []));
  return (grouped.replyMarkers = { ids, text: text.trim(), stop });
}

const serializeEntry = (entry: RequestChunk): string => toCompactJson(parseChunkValue(entry) ?? null);
const containsText = (text: string, part: string): boolean =>
  text.includes(JSON.stringify(part.slice(0, 200)).slice(1, -1));

/** A 53-bit hash of each prefix of `keys`, indexed by the prefix's length. */
function hashPrefixes(keys: readonly number[]): Float64Array {
  const hashes = new Float64Array(keys.length + 1);
  for (let index = 0, high = 1, low = 1; index < keys.length; index++) {
    high = Math.imul((high ^ (high >>> 15)) + (keys[index] as number) + 1, 0xcc9e2d51);
    low = Math.imul((low ^ (low >>> 13)) + (keys[index] as number) + 1, 0x85ebca6b);
    hashes[index + 1] = (high >>> 11) * 2 ** 32 + (low >>> 0);
  }
  return hashes;
}

/**
 * Groups exchanges into conversations; they must be added in the order sent. The cost is proportional to a request's
 * chunk count, not its text length.
 */
export function createGrouper(): {
  conversations: TrafficConversation[];
  addExchange(exchange: RecordedExchange): GroupedExchange;
} {
  const conversations: TrafficConversation[] = [];
  const scopes = new Map<string, ConversationScope>();
  /** The most recently used scopes whose requests have an affinity header. */
  let affinityScopes: ConversationScope[] = [];
  const getHistory = createHistoryReader();

  /** Finds the parent of a request whose history has been rewritten, truncated or summarized. */
  function findParentByContent(
    exchange: RecordedExchange,
    { open }: ConversationScope,
    hasThreadId: boolean,
  ): GroupedExchange | undefined {
    const { entries, keys, answered, tools, storedId } = getHistory(exchange);
    if (storedId) return open.findLast((each) => each.exchange.response.text.includes(JSON.stringify(storedId)));
    const keySet = new Set(keys);
    const tailText = entries.slice(-TAIL_ENTRY_COUNT).map(serializeEntry).join();
    const countSharedKeys = (each: GroupedExchange): number =>
      getHistory(each.exchange).keys.filter((key) => keySet.has(key)).length;
    return open.findLast((each) => {
      const { ids, text } = getReplyMarkers(each);
      if (answered && ids.length > 0) return ids.every((id) => tailText.includes(id));
      if (text && containsText(tailText, text)) {
        if (
          answered ? hasThreadId || countSharedKeys(each) > 0 : each.position > 0 && text.length >= MIN_SUMMARY_LENGTH
        )
          return true;
      }
      const before = getHistory(each.exchange);
      if (answered)
        return (
          !each.exchange.status && keys.length > before.keys.length && countSharedKeys(each) * 2 > before.keys.length
        );
      // Within a thread that has an ID, a new history with the same tools indicates compaction.
      return (
        hasThreadId && before.answered && tools !== undefined && tools === before.tools && keys[0] !== before.keys[0]
      );
    });
  }

  /** Among `candidates` with the same history, returns the most likely parent of `exchange`. */
  function findBestParent(candidates: GroupedExchange[], exchange: RecordedExchange): GroupedExchange | undefined {
    if (candidates.length < 2) return candidates[0];
    const ids = new Set(exchange.request.map(({ id }) => id));
    const tailText = getHistory(exchange).entries.slice(-TAIL_ENTRY_COUNT).map(serializeEntry).join();
    const scoreCandidate = (each: GroupedExchange): number => {
      const { ids: calls, text } = getReplyMarkers(each);
      const replied =
        calls.length > 0 ? calls.every((id) => tailText.includes(id)) : text !== "" && containsText(tailText, text);
      const { request } = each.exchange;
      return (
        4 * Number(replied) +
        2 * Number(!each.continued) +
        request.filter(({ id }) => ids.has(id)).length / request.length
      );
    };
    const scored = candidates.slice(-MAX_OPEN_REQUESTS).map((each) => ({ each, score: scoreCandidate(each) }));
    return scored.reduce((best, next) => (next.score >= best.score ? next : best)).each;
  }

  /** A client that wrongly sends a new affinity value with each request still has one conversation. */
  function findScopeOfNewAffinity(exchange: RecordedExchange): ConversationScope | undefined {
    if (!exchange.headers[HEADERS.affinity] || !getHistory(exchange).answered) return undefined;
    return affinityScopes.findLast((scope) => findParentByContent(exchange, scope, false));
  }

  function addExchange(exchange: RecordedExchange): GroupedExchange {
    const { headers } = exchange;
    const { keys, surface, answered, storedId } = getHistory(exchange);
    const [thread, sessionId, agent] = [THREAD_HEADERS, SESSION_HEADERS, SUBAGENT_HEADERS].map((names) =>
      names.map((name) => headers[name]).find(Boolean),
    );
    const name = JSON.stringify([surface, thread ?? sessionId, agent]);
    const scope = scopes.get(name) ??
      findScopeOfNewAffinity(exchange) ?? { byHistory: new Map<number, GroupedExchange[]>(), open: [] };
    scopes.set(name, scope);
    if (headers[HEADERS.affinity])
      affinityScopes = [...affinityScopes.filter((each) => each !== scope), scope].slice(-MAX_OPEN_REQUESTS);

    const hashes = hashPrefixes(keys);
    const sameHistory = scope.byHistory.get(hashes[keys.length] as number) ?? [];
    const findAnsweredRequests = (hash: number | undefined): GroupedExchange[] =>
      scope.byHistory.get(hash as number)?.filter((each) => !hasFailed(each)) ?? [];
    const duplicate = storedId ? undefined : sameHistory.at(-1);
    const retried =
      duplicate &&
      !duplicate.continued &&
      (hasFailed(duplicate) || isCutOff(duplicate) || Number(headers["x-stainless-retry-count"]) > 0)
        ? duplicate
        : undefined;
    // A first request that only shares a prefix with another is not its continuation.
    const nearest =
      answered && !storedId
        ? findBestParent(
            findAnsweredRequests(hashes.subarray(0, -1).findLast((hash) => findAnsweredRequests(hash).length > 0)),
            exchange,
          )
        : undefined;
    const parent = retried
      ? retried.parent
      : nearest && !nearest.continued
        ? nearest
        : (findParentByContent(exchange, scope, thread !== undefined) ?? nearest);

    const conversation = (retried ?? parent)?.conversation ?? {
      number: conversations.length + 1,
      session: sessionId ?? thread,
      subagent: agent !== undefined,
      requests: [],
    };
    if (conversation.requests.length === 0) conversations.push(conversation);
    const grouped: GroupedExchange = {
      exchange,
      surface,
      conversation,
      parent,
      position: parent ? parent.position + 1 : 0,
      continued: false,
    };
    conversation.requests.push(grouped);
    sameHistory.push(grouped);
    scope.byHistory.set(hashes[keys.length] as number, sameHistory);
    if (!hasFailed(grouped)) {
      if (parent) parent.continued = true;
      scope.open = [...scope.open.filter((each) => each !== parent), grouped].slice(-MAX_OPEN_REQUESTS);
    }
    return grouped;
  }

  return { conversations, addExchange };
}

/** Returns the last request of the longest branch; on a tie, the most recent. */
export function findMainLeaf({ requests }: TrafficConversation): GroupedExchange {
  return requests.reduce((best, each) => (each.position >= best.position ? each : best));
}
