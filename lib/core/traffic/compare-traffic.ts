import { formatCount, formatDollars, formatPercent, sumValues } from "@/lib/core/util/numbers";
import type { ConversationReport, TrafficReport } from "./traffic-report";
import { getCacheHitRate, sumSummaries } from "./traffic-summary";

/** Means per conversation, so that recordings of different lengths are comparable. */
interface ConversationMeans {
  promptTokens: number;
  /** Absent if any model has no price. */
  costUsd?: number;
  requestCount: number;
  searchCount: number;
  cacheHitRate: number;
  /** The rules with an error or a warning. */
  problemCount: number;
}

interface ComparedMeans {
  before: ConversationMeans;
  after: ConversationMeans;
  /** The relative change of the comparison's `measure`: -0.25 is a quarter less. */
  change: number;
}

export interface TrafficComparison extends ComparedMeans {
  /** The cost if every model on both sides has a price. */
  measure: "costUsd" | "promptTokens";
  /** The conversations that start with the same message on both sides, by `change`, descending. */
  conversations: (ComparedMeans & { title: string })[];
}

const countProblems = ({ requests }: ConversationReport): number =>
  new Set(requests.flatMap(({ problems }) => problems.flatMap((each) => (each.severity === "info" ? [] : each.rule))))
    .size;

function computeMeans(conversations: readonly ConversationReport[]): ConversationMeans {
  const summary = sumSummaries(conversations.map((each) => each.summary));
  const count = summary.conversationCount || conversations.length || 1;
  return {
    promptTokens: summary.promptTokens / count,
    costUsd: summary.unpricedModels.length > 0 ? undefined : (summary.costUsd ?? 0) / count,
    requestCount: summary.requestCount / count,
    searchCount: summary.searchCount / count,
    cacheHitRate: getCacheHitRate(summary),
    problemCount: sumValues(conversations.map(countProblems)) / count,
  };
}

const computeChange = (before = 0, after = 0): number => (after === before ? 0 : (after - before) / before);

const groupByTitle = ({ conversations }: TrafficReport): Map<string, ConversationReport[]> =>
  Map.groupBy(
    conversations.filter(({ kind, title }) => kind === "main" && title),
    ({ title }) => title,
  );

export function compareTraffic(baseline: TrafficReport, report: TrafficReport): TrafficComparison {
  const isPriced = [baseline, report].every(({ summary }) => summary.costUsd && summary.unpricedModels.length === 0);
  const measure = isPriced ? "costUsd" : "promptTokens";
  function compareMeans(...sides: [ConversationReport[], ConversationReport[]]): ComparedMeans {
    const [before, after] = [computeMeans(sides[0]), computeMeans(sides[1])];
    return { before, after, change: computeChange(before[measure], after[measure]) };
  }
  const baselineByTitle = groupByTitle(baseline);
  const conversations = [...groupByTitle(report)].flatMap(([title, after]) => {
    const before = baselineByTitle.get(title);
    return before ? { title, ...compareMeans(before, after) } : [];
  });
  return {
    measure,
    ...compareMeans(baseline.conversations, report.conversations),
    conversations: conversations.sort((a, b) => b.change - a.change),
  };
}

/** Absorbs floating-point error, so that a rise of exactly the limit passes. */
const CHANGE_TOLERANCE = 1e-9;

/** Whether the mean, or any matched conversation, rose by more than `maxIncreasePercent`. */
export function exceedsIncrease(comparison: TrafficComparison, maxIncreasePercent: number): boolean {
  const limit = maxIncreasePercent / 100 + CHANGE_TOLERANCE;
  return [comparison, ...comparison.conversations].some(({ change }) => change > limit);
}

const formatMean = (mean: number): string => (mean < 100 ? String(Number(mean.toFixed(1))) : formatCount(mean));

const FIGURES: [field: keyof ConversationMeans, label: string, formatValue: (value: number) => string][] = [
  ["costUsd", "Cost", formatDollars],
  ["promptTokens", "Prompt tokens", formatCount],
  ["requestCount", "Requests", formatMean],
  ["searchCount", "Searches", formatMean],
  ["cacheHitRate", "Cache hit rate", formatPercent],
  ["problemCount", "Errors and warnings", formatMean],
];

const formatFigures = (means: ConversationMeans): string[] =>
  FIGURES.map(([field, , formatValue]) => (means[field] === undefined ? "No price" : formatValue(means[field])));

const formatChange = (change: number): string =>
  Number.isFinite(change) ? `${change > 0 ? "+" : change < 0 ? "-" : ""}${formatPercent(change)}` : "";

/** Both tables start with their header row. */
export function buildComparisonTables(comparison: TrafficComparison): Record<"means" | "conversations", string[][]> {
  const { before, after, measure } = comparison;
  const [beforeCells, afterCells] = [formatFigures(before), formatFigures(after)];
  const meanRows = FIGURES.map(([field, label], index) => {
    const hasChange = field !== "cacheHitRate" && (field !== "costUsd" || measure === field);
    const change = hasChange ? formatChange(computeChange(before[field], after[field])) : "";
    return [label, beforeCells[index] ?? "", afterCells[index] ?? "", change];
  });
  const conversationRows = comparison.conversations.map((each) => {
    const cells = formatFigures(each.after);
    const pairs = formatFigures(each.before).map((cell, index) => `${cell} → ${cells[index]}`);
    return [each.title, formatChange(each.change), ...pairs];
  });
  return {
    means: [["Per conversation", "Before", "After", "Change"], ...meanRows],
    conversations: [["Conversation", "Change", ...FIGURES.map(([, label]) => label)], ...conversationRows],
  };
}

/** For example: "The cost per conversation fell by 86%". */
export function describeComparison({ measure, change }: TrafficComparison): string {
  const subject = `The ${measure === "costUsd" ? "cost" : "prompt tokens"} per conversation`;
  if (!Number.isFinite(change)) return "Nothing was billed in the baseline";
  if (Math.abs(change) < 0.005) return `${subject} did not change`;
  return `${subject} ${change < 0 ? "fell" : "rose"} by ${formatPercent(change)}`;
}
