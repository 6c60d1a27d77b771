import type { TokenUsage } from "@/lib/core/cache/token-usage";
import { computeCost, computeExcessCost, sumCosts } from "@/lib/core/cost/cost";
import { findNotDeferredProblems } from "@/lib/core/diagnostics/not-deferred";
import type { Problem } from "@/lib/core/diagnostics/problem";
import { findUnusedToolProblems, type ToolUse } from "@/lib/core/diagnostics/unused-tools";
import { getLeastReliableSource } from "@/lib/core/prompt/segments";
import type { Target } from "@/lib/core/providers/target";
import { groupFindings } from "./findings";
import type { Omission } from "./omissions";
import { ToolTally } from "./tool-totals";
import { sumSummaries } from "./traffic-summary";
import type { ConversationReport, TrafficReport, TrafficRequest, TrafficSummary } from "./traffic-report";

/** What is retained of a request's analysis. */
export interface AnalyzedExchange {
  request: TrafficRequest;
  target: Target;
  /** Absent if the request was not billed. */
  usage?: TokenUsage;
  /** The usage with every tool up front; `usage` itself if that is unknown. Absent if the request would not have been sent, as for a search. */
  everyToolUsage?: TokenUsage;
  /** The problems that the latest request to continue this one revealed. */
  followingProblems?: Problem[];
  toolUse?: ToolUse;
  searchCount: number;
  hasReply: boolean;
  failed: boolean;
}

/** A conversation of a recording, a log or a transcript. */
export interface AnalyzedConversation extends Pick<
  ConversationReport,
  "number" | "kind" | "title" | "retries" | "partialCatalog" | "transcript"
> {
  exchanges: AnalyzedExchange[];
}

export const priceProblem = (problem: Problem, target: Target): Problem =>
  problem.excessCost
    ? { ...problem, excessCost: undefined, costUsd: computeExcessCost(problem.excessCost, target) }
    : problem;

function summarizeExchanges(
  exchanges: readonly AnalyzedExchange[],
  selectUsage: (exchange: AnalyzedExchange) => TokenUsage | undefined,
): Omit<TrafficSummary, "conversationCount"> {
  const counts = { failedCount: 0, searchCount: 0, promptTokens: 0, cachedTokens: 0, outputTokens: 0 };
  const [costs, sources] = [[], []] as [ReturnType<typeof computeCost>[], TrafficSummary["source"][]];
  for (const exchange of exchanges) {
    const usage = selectUsage(exchange);
    counts.failedCount += Number(exchange.failed);
    counts.searchCount += exchange.searchCount;
    if (!usage) continue;
    counts.promptTokens += usage.prompt;
    counts.cachedTokens += usage.cached;
    counts.outputTokens += usage.output;
    costs.push(computeCost(usage, exchange.target));
    sources.push(exchange.request.source);
  }
  const { total, items, unpricedModels } = sumCosts(costs);
  return {
    requestCount: exchanges.length,
    ...counts,
    costUsd: items.length === 0 && unpricedModels.length > 0 ? undefined : total,
    unpricedModels,
    source: getLeastReliableSource(sources),
  };
}

/** A conversation's requests with all of their problems, including those that depend on later turns. */
function completeRequests(exchanges: readonly AnalyzedExchange[]): TrafficRequest[] {
  // Without any reply, it is unknown which tools were called.
  const uses = exchanges.some(({ hasReply }) => hasReply) ? exchanges.map(({ toolUse }) => toolUse) : [];
  const notDeferred = findNotDeferredProblems(uses);
  // A coding agent has one setting for all tools, which `not-deferred` gives, and none for what its searches load.
  const isAgent = uses.some((use) => use?.agentId);
  const unused = findUnusedToolProblems(uses).filter(
    ([, { rule }]) => !isAgent || (rule === "unused-up-front" && notDeferred.length === 0),
  );
  const problemsByIndex = Map.groupBy([...notDeferred, ...unused], ([index]) => index);
  return exchanges.map(({ request, target, followingProblems = [] }, index) => {
    const added = followingProblems.concat(problemsByIndex.get(index)?.map(([, problem]) => problem) ?? []);
    if (added.length === 0) return request;
    return { ...request, problems: [...request.problems, ...added.map((problem) => priceProblem(problem, target))] };
  });
}

function buildConversationReport({ exchanges, ...conversation }: AnalyzedConversation): ConversationReport {
  const method = exchanges.findLast(({ request }) => request.method !== "none")?.request.method ?? "none";
  const summarize = (selectUsage: Parameters<typeof summarizeExchanges>[1]): TrafficSummary => ({
    conversationCount: Number(conversation.kind === "main"),
    ...summarizeExchanges(exchanges, selectUsage),
  });
  const hasBaseline =
    method !== "none" &&
    !conversation.partialCatalog &&
    exchanges.some(({ usage, everyToolUsage }) => everyToolUsage && everyToolUsage !== usage);
  return {
    ...conversation,
    model: exchanges.at(-1)?.target.model ?? "",
    method,
    summary: summarize(({ usage }) => usage),
    everyTool: hasBaseline ? summarize(({ everyToolUsage }) => everyToolUsage) : undefined,
    requests: completeRequests(exchanges),
  };
}

/** Computes every figure of the Record page and of `check`. `omissions` is the input that was skipped or lost. */
export function buildTrafficReport(
  analyzedConversations: Iterable<AnalyzedConversation>,
  omissions: readonly Omission[],
): TrafficReport {
  const toolTally = new ToolTally();
  const conversations: ConversationReport[] = [];
  for (const conversation of analyzedConversations) {
    const { exchanges } = conversation;
    if (exchanges.some(({ hasReply }) => hasReply)) toolTally.addConversation(exchanges.map(({ toolUse }) => toolUse));
    conversations.push(buildConversationReport(conversation));
  }
  const requests = conversations.flatMap((each) => each.requests).sort((a, b) => a.requestNumber - b.requestNumber);
  return {
    summary: sumSummaries(conversations.map(({ summary }) => summary)),
    requests,
    conversations,
    findings: groupFindings(requests),
    ...toolTally.getTotals(),
    omissions: [...omissions],
  };
}
