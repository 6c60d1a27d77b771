import { getReturnedToolNames, pairCalls, type CallResultPair } from "./pair-calls";
import type { ConversationItem, ToolCall } from "./request-view";

/** The service tiers that are not billed at the standard prices. */
export const SERVICE_TIERS = ["flex", "priority", "fast"] as const;
export type ServiceTier = (typeof SERVICE_TIERS)[number];

/** A count that the reply does not give is absent, never zero. */
export interface Usage {
  /** Total prompt tokens, including cached tokens. */
  prompt?: number;
  cached?: number;
  /** The prompt tokens written to the cache, and the part of them that has a one-hour TTL. */
  written?: number;
  writtenForHour?: number;
  output?: number;
  /** Whether the request was served in fast mode. */
  fast?: boolean;
  serviceTier?: ServiceTier;
  /** The number of calls of each of the provider's own tools that has a fee, such as `web_search`. */
  billedCalls?: Record<string, number>;
  /** The provider's diagnosis of a cache miss, such as "tools_changed". */
  missReason?: string;
  /** The usage fields that add up to `prompt` on this surface. */
  addends: { field: string; tokens: number }[];
}

/**
 * "cap": it reached the output cap. "pause": it continues if it is sent back. "cut": it was truncated for any other
 * reason.
 */
export type StopKind = "end" | "pause" | "cap" | "cut" | "failed";

export interface Reply {
  text: string;
  reasoning: string;
  /** The calls that the client must answer. Unless `stop` is "end" their arguments may be partial. */
  calls: ToolCall[];
  /** The calls that the server ran in the course of this reply, with their results. */
  hosted?: CallResultPair[];
  /** The tools that a search on the server loaded in the course of this reply. */
  loaded?: string[];
  usage: Usage;
  stop: StopKind;
  /** The endpoint's raw stop reason. */
  stopReason?: string;
  error?: string;
}

/** Collects a reply's text, reasoning and calls from its `items`. */
export function collectReplyOutput(
  items: ConversationItem[],
): Pick<Reply, "text" | "reasoning" | "calls" | "hosted" | "loaded"> {
  const joinTexts = (kind: "assistant" | "reasoning"): string =>
    items.flatMap((item) => (item.kind === kind && item.text ? item.text : [])).join("\n\n");
  const { exchanges } = pairCalls({ items });
  const isServerExecuted = ({ call, result }: CallResultPair): boolean =>
    call.kind === "hosted" || result !== undefined;
  return {
    text: joinTexts("assistant"),
    reasoning: joinTexts("reasoning"),
    calls: exchanges.flatMap((exchange) => (isServerExecuted(exchange) ? [] : exchange.call)),
    hosted: exchanges.filter(isServerExecuted),
    loaded: items.flatMap((item) => (item.kind === "result" ? getReturnedToolNames(item) : [])),
  };
}

/** A draft has no cost, and neither has a failed or interrupted request whose reply reports no usage. */
export function isBilled({ reply }: { reply?: Reply }): boolean {
  return reply !== undefined && ((reply.stop !== "failed" && reply.stop !== "cut") || reply.usage.prompt !== undefined);
}

/** Whether `body` has an error object or event, which an endpoint may send after status 200. */
export const hasErrorMarker = (body: string): boolean => /"error"(?!\s*:\s*null)/.test(body);
