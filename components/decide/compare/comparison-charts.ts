import {
  CACHED,
  createDollarAxis,
  createTokenAxis,
  OUTPUT,
  UNCACHED,
  UNKNOWN_SPLIT,
  type BarData,
  type Series,
} from "@/components/charts/chart-data";
import { sumLineItems } from "@/lib/core/cost/cost";
import { applyPriceEdits, describeTargets } from "@/lib/core/cost/pricing";
import { getLeastReliableSource, SOURCE_LABELS } from "@/lib/core/prompt/segments";
import { formatCount, formatDollars, sumValues } from "@/lib/core/util/numbers";
import type { ColumnResult, TrialMetrics } from "@/lib/features/decide/compare/column-results";
import { CONVERSATION_COUNT } from "@/lib/features/decide/scenario";

interface ChartMetric extends Pick<BarData, "title" | "axis"> {
  series: Series[];
  formatValue(value: number): string;
  getParts(figures: TrialMetrics): number[] | undefined;
}

const CHART_METRICS: ChartMetric[] = [
  {
    title: "Prompt tokens of a run",
    axis: createTokenAxis("Tokens"),
    series: [CACHED, UNCACHED, UNKNOWN_SPLIT],
    formatValue: formatCount,
    getParts: ({ usage, cached }) => (cached === undefined ? [0, 0, usage.prompt] : [cached, usage.prompt - cached, 0]),
  },
  {
    title: "Cost of 1,000 runs",
    axis: createDollarAxis("US dollars"),
    series: [CACHED, UNCACHED, OUTPUT],
    formatValue: formatDollars,
    getParts: ({ cost }) =>
      cost &&
      [
        sumLineItems(cost, "cached"),
        sumLineItems(cost, "input", "write", "writeForHour"),
        sumLineItems(cost, "output"),
      ].map((part) => CONVERSATION_COUNT * part),
  },
];

export function buildComparisonCharts(tallies: readonly ColumnResult[]): BarData[] {
  const source = SOURCE_LABELS[getLeastReliableSource(tallies.flatMap(({ mean }) => mean?.source ?? []))];
  const basis = describeTargets(
    tallies.flatMap(({ trials, edits }) =>
      trials.slice(0, 1).map(({ summary }) => applyPriceEdits(summary.target, edits)),
    ),
  );
  return CHART_METRICS.map(({ title, axis, series, formatValue, getParts }) => {
    const bars = tallies.map(({ column, mean, trials }) => {
      // A column that called no tool is misleadingly cheap, so its label says so.
      const hasToolCall = trials.some(({ summary }) => summary.called.length > 0);
      const parts = mean && getParts(mean);
      return {
        label: column.label,
        parts: parts ?? [],
        text: parts ? formatValue(sumValues(parts)) + (hasToolCall ? "" : ", no tool") : "unknown",
      };
    });
    const rows = bars.map(({ label, parts, text }) => [
      label,
      ...series.map((_, index) => (parts[index] === undefined ? text : formatValue(parts[index]))),
      text,
    ]);
    return {
      kind: "bars",
      title,
      source,
      basis,
      axis,
      series,
      bars,
      named: true,
      table: { columns: ["Column", ...series.map(({ label }) => label), "Total"], rows },
    };
  });
}
