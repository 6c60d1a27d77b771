import {
  CACHED,
  createTokenAxis,
  EVERY_TOOL,
  UNCACHED,
  UNKNOWN_SPLIT,
  type Bar,
  type BarData,
  type Series,
} from "@/components/charts/chart-data";
import { SEGMENT_COLORS, SEGMENT_LABELS, SEGMENTS, SOURCE_LABELS } from "@/lib/core/prompt/segments";
import { describeTargets } from "@/lib/core/cost/pricing";
import { isBilled, type RunView, type StepView } from "@/lib/core/run/run-view";
import { formatCount, sumValues } from "@/lib/core/util/numbers";
import type { RunTotals } from "@/lib/features/decide/run-totals";

export const NOT_NEEDED = "Not needed when every tool is sent";

const SERIES: Series[] = [
  ...SEGMENTS.map((segment) => ({ label: SEGMENT_LABELS[segment], color: SEGMENT_COLORS[segment] })),
  { label: "Difference from the estimate", color: "var(--color-edge)" },
];

export function formatTurnLabel(step: StepView, turnIndex: number): string {
  const state = step.state === "sent" ? (isBilled(step) ? "" : " (failed)") : " (next)";
  return `Turn ${turnIndex + 1}${state}`;
}

export function formatSourceLabel(totals: RunTotals): string {
  const runSourceLabel = SOURCE_LABELS[totals.source];
  if (totals.measured) return `${runSourceLabel}; every tool measured`;
  return runSourceLabel === SOURCE_LABELS.estimated || !totals.defers
    ? runSourceLabel
    : `${runSourceLabel}; every tool estimated`;
}

export const formatEveryToolHeading = (totals: RunTotals): string =>
  `Every tool, ${totals.measured ? "measured" : "estimated"}`;

interface TurnTokenRow {
  label: string;
  /** Undefined if the request is not valid JSON. */
  parts?: number[];
  everyTool?: number;
  source: string;
}

function getTurnRows({ steps }: RunView): TurnTokenRow[] {
  return steps.map((step, turnIndex) => {
    const { tokens } = step;
    return {
      label: formatTurnLabel(step, turnIndex),
      parts: tokens && [...SEGMENTS.map((segment) => tokens.segments[segment]), tokens.remainder],
      everyTool: tokens?.everyTool?.prompt,
      source: tokens ? SOURCE_LABELS[tokens.source] : "Unknown",
    };
  });
}

function buildSegmentChart(title: string, totals: RunTotals, rows: TurnTokenRow[], contextTokens = Infinity): BarData {
  const hasBaseline = totals.defers;
  const series = rows.some(({ parts }) => parts?.at(-1)) ? SERIES : SERIES.slice(0, -1);
  const formatTokens = (tokens: number): string =>
    formatCount(tokens) + (tokens > contextTokens ? ", does not fit" : "");
  const bars = rows.map(({ label, parts, everyTool }): Bar => {
    if (!parts) return { label, parts: [], text: "Not JSON, so not counted" };
    const baseline = { value: everyTool, text: everyTool === undefined ? NOT_NEEDED : formatTokens(everyTool) };
    return { label, parts, text: formatTokens(sumValues(parts)), baseline: hasBaseline ? baseline : undefined };
  });
  const table = {
    columns: [
      "Turn",
      ...series.map(({ label }) => label),
      "Total",
      "Source",
      ...(hasBaseline ? [formatEveryToolHeading(totals)] : []),
    ],
    rows: rows.map(({ label, parts, everyTool, source }) => [
      label,
      ...series.map((_, index) => (parts ? formatCount(parts[index] ?? 0) : "unknown")),
      parts ? formatTokens(sumValues(parts)) : "unknown",
      source,
      ...(hasBaseline ? [everyTool === undefined ? (parts ? "not needed" : "unknown") : formatTokens(everyTool)] : []),
    ]),
  };
  return {
    kind: "bars",
    title,
    source: formatSourceLabel(totals),
    basis: describeTargets(totals.charges.map(({ target }) => ({ ...target, prices: undefined }))),
    axis: createTokenAxis("Tokens"),
    series,
    baseline: EVERY_TOOL,
    bars,
    table,
  };
}

export function buildPerTurnChart(view: RunView, totals: RunTotals, contextTokens?: number): BarData {
  return buildSegmentChart("Prompt tokens per turn", totals, getTurnRows(view), contextTokens);
}

/** A rejected request adds no tokens. */
export function buildCumulativeChart(view: RunView, totals: RunTotals): BarData {
  let parts = SERIES.map(() => 0);
  let everyTool = 0;
  const rows = getTurnRows(view).map((row, turnIndex): TurnTokenRow => {
    const step = view.steps[turnIndex] as StepView;
    if (step.state !== "sent" || isBilled(step)) {
      parts = parts.map((total, index) => total + (row.parts?.[index] ?? 0));
      everyTool += row.everyTool ?? 0;
    }
    return { ...row, parts: row.parts && parts, everyTool: everyTool || undefined };
  });
  return buildSegmentChart("Prompt tokens, cumulative", totals, rows);
}

/** Compares the cached tokens that the endpoint reported with those that a warm cache could serve. */
export function buildCacheChart(view: RunView, totals: RunTotals): BarData {
  const bars = view.steps.map((step, turnIndex): Bar => {
    const label = formatTurnLabel(step, turnIndex);
    if (!step.tokens) return { label, parts: [], text: "Not JSON, so not counted" };
    const { prompt, cached, cacheReported, reusable } = step.tokens;
    const baseline = { value: reusable, text: formatCount(reusable) };
    if (!cacheReported) return { label, parts: [0, 0, prompt], text: formatCount(prompt), baseline };
    return {
      label,
      parts: [cached, prompt - cached],
      text: `${formatCount(cached)} of ${formatCount(prompt)}`,
      baseline,
    };
  });
  const formatOptionalCount = (count?: number): string => (count === undefined ? "unknown" : formatCount(count));
  const rows = view.steps.map(({ tokens }, turnIndex) => [
    bars[turnIndex]?.label ?? "",
    formatOptionalCount(tokens?.cacheReported ? tokens.cached : undefined),
    formatOptionalCount(tokens?.cacheReported ? tokens.prompt - tokens.cached : undefined),
    formatOptionalCount(tokens?.prompt),
    formatOptionalCount(tokens?.reusable),
  ]);
  const warm = { ...EVERY_TOOL, label: "What a warm cache could serve" };
  const runSource = totals.source;
  return {
    kind: "bars",
    title: "Cached and uncached tokens",
    source: SOURCE_LABELS[runSource] + (runSource === "estimated" ? "" : "; warm cache estimated"),
    axis: createTokenAxis("Tokens"),
    series: [CACHED, UNCACHED, UNKNOWN_SPLIT],
    baseline: warm,
    bars,
    table: { columns: ["Turn", CACHED.label, UNCACHED.label, "Total", warm.label], rows },
  };
}
