import type { Problem } from "@/lib/core/diagnostics/problem";
import type { ObservedMethod } from "@/lib/core/methods/methods";
import type { Source } from "@/lib/core/prompt/segments";
import type { ProviderId } from "@/lib/core/providers/providers";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import type { Omission } from "./omissions";
import type { ToolTotals } from "./tool-totals";

/** A navigation target: one turn of a conversation. */
export interface TurnLink {
  conversation: number;
  exchange: string;
  /** The turn index on its branch. */
  position: number;
  /** From 1, in the order sent, across all conversations. */
  requestNumber: number;
}

export interface TrafficRequest extends TurnLink {
  surface: SurfaceId;
  provider: ProviderId;
  method: ObservedMethod;
  /** For a request that was not billed, the estimated size. */
  promptTokens: number;
  cachedTokens: number;
  source: Source;
  /** Whether a coding agent compacted the history before this request. */
  compacted?: boolean;
  problems: Problem[];
}

/** The problems of one rule: the first one in the costliest `conversation`, with the `tokens` and `costUsd` of all. */
export interface Finding extends Problem {
  conversation: number;
  conversationCount: number;
  /** The turns at which the problem occurs. A `lasting` one has only the turn at which it starts. */
  turns: TurnLink[];
}

/** The totals of a set of requests. The tokens and the cost are those that were billed. */
export interface TrafficSummary {
  /** Excludes subagents and side requests, whose usage belongs to the conversation that started them. */
  conversationCount: number;
  requestCount: number;
  failedCount: number;
  searchCount: number;
  promptTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** Omits the requests to `unpricedModels`. Absent if those are all of the billed requests. */
  costUsd?: number;
  unpricedModels: string[];
  /** The least reliable source of the billed token counts. */
  source: Source;
}

export interface ConversationReport {
  number: number;
  kind: "main" | "subagent" | "side";
  /** The beginning of the first user message. */
  title: string;
  model: string;
  method: ObservedMethod;
  summary: TrafficSummary;
  /** The estimated usage with every tool up front. Absent unless it defers and the traffic holds the deferred schemas. */
  everyTool?: TrafficSummary;
  /** The agent whose transcript it was read from. Such a conversation has no requests to open. */
  transcript?: string;
  requests: TrafficRequest[];
  retries: number;
  /** Whether some searchable tools are never sent, so that the traffic shows only those that a search returned. */
  partialCatalog: boolean;
}

/** The result of `buildTrafficReport`, which the Record page and `check` both render. */
export interface TrafficReport extends ToolTotals {
  summary: TrafficSummary;
  /** In the order sent. */
  requests: TrafficRequest[];
  conversations: ConversationReport[];
  findings: Finding[];
  /** The input that was skipped or lost. */
  omissions: Omission[];
}
