import { formatCount } from "@/lib/core/util/numbers";

export interface Series {
  label: string;
  color: string;
}

export interface Axis {
  /** What is measured, with its unit. */
  label: string;
  formatValue(value: number): string;
  log?: boolean;
}

/** The first column holds the row headers. */
export interface TableData {
  columns: string[];
  rows: string[][];
}

interface ChartBase {
  title: string;
  /** The source of the chart's values. */
  source: string;
  /** The model, prices and assumptions, which must be included in a saved or printed chart. */
  basis?: string;
  /** A row for each bar or point, in order. A row is also that mark's tooltip. */
  table: TableData;
}

export interface Bar {
  label: string;
  /** One value per series. A negative value is drawn backward from the end of the bar. */
  parts: number[];
  text: string;
  /** The thin comparison bar below this one. Without `value`, only `text` is drawn. */
  baseline?: { value?: number; text: string };
}

export interface BarData extends ChartBase {
  kind: "bars";
  axis: Axis;
  series: Series[];
  baseline?: Series;
  /** One bar per turn, starting at turn 1, unless `named` is set. */
  bars: Bar[];
  /** The bars are identified only by their labels, so each gets its own row regardless of the bar count. */
  named?: boolean;
}

export interface LineData extends ChartBase {
  kind: "lines";
  x: Axis;
  y: Axis;
  series: (Series & { dashed?: boolean })[];
  /** In order of `x`, with a value for each series. */
  points: { x: number; values: number[] }[];
  /** Each is a labelled vertical line. */
  rules: { x: number; label: string }[];
  /** Labels for points of the first series, drawn below its line. */
  crossing?: { x: number; y: number; label: string };
}

export type ChartData = BarData | LineData;

/** The state of an interactive chart. Static charts, as in a report, have none. */
export interface ChartInteraction {
  /** The index of the mark that is in the tab order. */
  active: number;
  selected?: number;
  /** The index of the mark under the pointer. */
  hovered?: number;
  selectable: boolean;
}

export interface ChartProps<Data = ChartData> {
  data: Data;
  width: number;
  interaction?: ChartInteraction;
}

const compactFormat = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const formatCompact = (value: number): string => compactFormat.format(value).replace("K", "k");

export const createTokenAxis = (label: string): Axis => ({ label, formatValue: formatCompact });
export const createDollarAxis = (label: string): Axis => ({
  label,
  formatValue: (value) => `$${formatCompact(value)}`,
});
export const createCountAxis = (label: string): Axis => ({ label, formatValue: formatCount });

export const EVERY_TOOL: Series = { label: "Every tool sent", color: "var(--color-every-tool)" };

// These differ from the prompt segment colors, which are reserved for segments.
export const UNCACHED: Series = { label: "Uncached input", color: "light-dark(#39404e, #c3c8d2)" };
export const CACHED: Series = { label: "Cached input", color: "light-dark(#62b6d4, #3f93b0)" };
export const UNKNOWN_SPLIT: Series = { label: "Cache use not reported", color: "var(--color-edge)" };
export const OUTPUT: Series = { label: "Output", color: "light-dark(#e0703a, #e98a58)" };

export const computeExtent = (parts: number[]): number => parts.reduce((sum, part) => sum + Math.max(0, part), 0);

export interface ChartColumn {
  /** The range of bar indexes that the column represents. `to` is exclusive. */
  from: number;
  to: number;
  parts: number[];
  baseline?: number;
}

/**
 * Returns at most `maxColumns` columns. A column that represents several bars shows the tallest, so that no peak is
 * lost.
 */
export function groupIntoColumns(bars: Bar[], maxColumns: number): ChartColumn[] {
  const count = Math.min(bars.length, maxColumns);
  const getStartIndex = (column: number): number => Math.floor((column * bars.length) / count);
  return Array.from({ length: count }, (_, column) => {
    const [from, to] = [getStartIndex(column), getStartIndex(column + 1)];
    const groupedBars = bars.slice(from, to);
    const { parts } = groupedBars.reduce((tallest, bar) =>
      computeExtent(bar.parts) > computeExtent(tallest.parts) ? bar : tallest,
    );
    const baselines = groupedBars.flatMap(({ baseline }) => baseline?.value ?? []);
    return { from, to, parts, baseline: baselines.length > 0 ? Math.max(...baselines) : undefined };
  });
}
