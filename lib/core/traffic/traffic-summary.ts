import { AGENTS } from "@/lib/core/agents/agents";
import { getLeastReliableSource } from "@/lib/core/prompt/segments";
import { formatCount, formatDollars, formatPercent, formatPlural, sumValues } from "@/lib/core/util/numbers";
import type { TrafficReport, TrafficSummary } from "./traffic-report";

type SummaryCount = Exclude<keyof TrafficSummary, "source" | "unpricedModels">;

export function sumSummaries(summaries: readonly TrafficSummary[]): TrafficSummary {
  const sumField = (field: SummaryCount): number => sumValues(summaries.map((summary) => summary[field] ?? 0));
  const billed = summaries.filter(({ promptTokens }) => promptTokens > 0);
  const unpricedModels = [...new Set(summaries.flatMap((summary) => summary.unpricedModels))];
  return {
    conversationCount: sumField("conversationCount"),
    requestCount: sumField("requestCount"),
    failedCount: sumField("failedCount"),
    searchCount: sumField("searchCount"),
    promptTokens: sumField("promptTokens"),
    cachedTokens: sumField("cachedTokens"),
    outputTokens: sumField("outputTokens"),
    costUsd: sumField("costUsd") || (unpricedModels.length > 0 ? undefined : 0),
    unpricedModels,
    source: getLeastReliableSource(billed.map(({ source }) => source)),
  };
}

/** The share of the prompt tokens that were read from the cache. */
export const getCacheHitRate = ({ promptTokens, cachedTokens }: TrafficSummary): number =>
  cachedTokens / (promptTokens || 1);

/** What deferring changes, against sending every tool up front. The amounts are negative if deferring costs more. */
interface Saving {
  tokens: number;
  costUsd?: number;
  /** The share of the every-tool cost, or of its prompt tokens if `costUsd` is absent. */
  share: number;
}

interface DeferralSummary {
  /** The number of conversations that defer tools. */
  deferringCount: number;
  /** Covers the deferring conversations whose traffic holds the deferred schemas. Absent if there are none. */
  saved?: Saving;
  /** Covers the conversations that have the problem `not-deferred`. Absent if there are none. */
  wouldSave?: Saving;
}

function createSaving(everyTool: TrafficSummary, tokens: number, costUsd: number | undefined): Saving {
  if (costUsd === undefined || !everyTool.costUsd) return { tokens, share: tokens / everyTool.promptTokens };
  return { tokens, costUsd, share: costUsd / everyTool.costUsd };
}

/** Shares are of all the traffic, including side requests and conversations that the saving does not cover. */
export function summarizeDeferral({ summary, conversations, findings }: TrafficReport): DeferralSummary {
  const everyTool = sumSummaries(conversations.map((each) => each.everyTool ?? each.summary));
  const savedUsd = everyTool.costUsd && everyTool.costUsd - (summary.costUsd ?? 0);
  const notDeferred = findings.find(({ rule }) => rule === "not-deferred");
  return {
    deferringCount: conversations.filter(({ method }) => method !== "none").length,
    saved: conversations.some((each) => each.everyTool)
      ? createSaving(everyTool, everyTool.promptTokens - summary.promptTokens, savedUsd)
      : undefined,
    wouldSave: notDeferred?.tokens ? createSaving(summary, notDeferred.tokens, notDeferred.costUsd) : undefined,
  };
}

const formatList = (items: string[], type: Intl.ListFormatType): string =>
  new Intl.ListFormat("en-GB", { type }).format(items);

const describeShare = ({ share, costUsd }: Saving): string =>
  `${formatPercent(share)} of the ${costUsd === undefined ? "prompt tokens" : "bill"}`;

const describeAmount = ({ tokens, costUsd }: Saving): string =>
  costUsd === undefined ? formatPlural(Math.abs(tokens), "prompt token") : formatDollars(Math.abs(costUsd));

/** Codex does not save the tools that it sends up front. */
const hasCodexTranscript = ({ conversations }: TrafficReport): boolean =>
  conversations.some(({ transcript }) => transcript === AGENTS.codex.name);

function describeDeferral(report: TrafficReport): [title: string, ...details: (string | undefined)[]] {
  const { deferringCount, saved, wouldSave } = summarizeDeferral(report);
  const { conversations } = report;
  const potential = wouldSave && `would save about ${describeAmount(wouldSave)}, ${describeShare(wouldSave)}.`;
  if (deferringCount === 0) {
    const isTranscribed = conversations.every(({ transcript }) => transcript);
    return [
      isTranscribed ? "These transcripts show no deferred tools" : "This agent does not defer its tools",
      potential
        ? `Deferring ${potential}`
        : hasCodexTranscript(report)
          ? "To see what deferring would save, run the agent under deferlab record."
          : undefined,
    ];
  }
  // A transcript may omit the tools that were sent up front, so that it has no `not-deferred` estimate.
  const isPartial =
    wouldSave ||
    conversations.some(({ transcript, kind, method }) => transcript && kind === "main" && method === "none");
  const title = isPartial
    ? `This agent defers its tools in ${formatPlural(deferringCount, "conversation")} of ${formatCount(conversations.length)}`
    : "This agent defers its tools";
  const remainder = potential && `Deferring in the others ${potential}`;
  if (report.summary.searchCount > 0 && !report.tools.some(({ callCount }) => callCount > 0))
    return [title, "There is no saving to show, because no search led to a tool call.", remainder];
  if (!saved) return [title, "To measure the saving, compare it with a recording that sends every tool.", remainder];
  const isCheaper = saved.share > 0;
  return [
    isCheaper ? `${title}, which saved ${describeShare(saved)}` : `${title}, which saved nothing`,
    `Sending every tool would have cost about ${describeAmount(saved)} ${isCheaper ? "more" : "less"}.`,
    remainder,
  ];
}

/** Whether the agent defers, what that saved or would save, and the cache hit rate. */
export function buildTrafficHeadline(report: TrafficReport): { title: string; detail: string } {
  const [title, ...details] = describeDeferral(report);
  const { summary } = report;
  const hitRate = `The ${summary.source === "estimated" ? "predicted " : ""}cache hit rate is ${formatPercent(getCacheHitRate(summary))}.`;
  return { title, detail: [...details, summary.promptTokens > 0 && hitRate].filter(Boolean).join(" ") };
}

/** Says what the transcripts in `report` cannot show. Undefined if it has none. */
export function describeTranscriptLimits(report: TrafficReport): string | undefined {
  if (!report.conversations.some(({ transcript }) => transcript)) return undefined;
  const limits = ["what deferring saved", "what changed when the cache missed"];
  if (hasCodexTranscript(report)) limits.push("the tools that Codex sends up front");
  return `A transcript holds usage and calls, but not the requests. It cannot show ${formatList(limits, "disjunction")}, and may omit side requests. To see those, run the agent under deferlab record.`;
}

/** Counts the subagents, side requests and compactions in a report. Undefined if it has none. */
function describeAgentActivity({ conversations, requests }: TrafficReport): string | undefined {
  const { subagent = [], side = [] } = Object.groupBy(conversations, ({ kind }) => kind);
  const counts = {
    subagent: subagent.length,
    "side request": sumValues(side.map(({ summary }) => summary.requestCount)),
    compaction: requests.filter(({ compacted }) => compacted).length,
  };
  const parts = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? formatPlural(count, noun) : []));
  return parts.length > 0 ? `That includes ${formatList(parts, "conjunction")}.` : undefined;
}

/** The totals of a report, in complete sentences. */
export function describeTraffic(report: TrafficReport): string {
  const { summary, conversations } = report;
  const { requestCount, failedCount, promptTokens, costUsd, unpricedModels, source } = summary;
  const subject = `${formatPlural(requestCount, "request")} in ${formatPlural(conversations.length, "conversation")}`;
  const cost = costUsd ? `, or ${formatDollars(costUsd)} at list prices` : "";
  return [
    promptTokens > 0
      ? `${subject} took ${formatPlural(promptTokens, "prompt token")} (${source})${cost}.`
      : `Nothing was billed for ${subject}.`,
    describeAgentActivity(report),
    failedCount > 0 && `${formatPlural(failedCount, "request")} failed.`,
    unpricedModels.length > 0 &&
      `No price is known for ${unpricedModels.join(", ")}${costUsd ? ", which the cost omits" : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
