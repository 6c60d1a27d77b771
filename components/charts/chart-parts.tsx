import type { ReactNode } from "react";
import type { BarData, ChartProps, Series } from "./chart-data";
import { estimateTextWidth } from "./scale";

export const INK = "var(--color-ink)";
export const MUTED = "var(--color-muted)";
export const LINE = "var(--color-line)";
export const SURFACE = "var(--color-surface)";

const LEGEND_LINE_HEIGHT = 18;

export function Canvas({
  data,
  width,
  height,
  children,
}: ChartProps & { height: number; children: ReactNode }): ReactNode {
  return (
    <svg
      role="group"
      aria-label={data.title}
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      fontSize={11}
      fill={MUTED}
      className="h-auto max-w-full overflow-visible tabular-nums"
    >
      {children}
    </svg>
  );
}

/** A bar or a point. Its accessible name is built from row `index` of the table. */
export function Mark({
  data,
  interaction,
  index,
  children,
}: ChartProps & { index: number; children: ReactNode }): ReactNode {
  const [name, ...cells] = data.table.rows[index] ?? [];
  const label = `${name}: ${cells.map((cell, column) => `${data.table.columns[column + 1]} ${cell}`).join("; ")}`;
  return (
    <g
      role={interaction?.selectable ? "button" : "img"}
      aria-label={label}
      aria-current={interaction?.selected === index || undefined}
      tabIndex={interaction && (interaction.active === index ? 0 : -1)}
      data-mark={index}
      className={`group ${interaction?.selectable ? "cursor-pointer" : ""}`}
    >
      {!interaction && <title>{label}</title>}
      {children}
    </g>
  );
}

/** The fill pattern of baseline bars. */
export function Hatch({ id, color }: { id: string; color?: string }): ReactNode {
  return (
    <pattern id={id} width={5} height={5} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
      <rect width={5} height={5} fill="var(--color-fill)" />
      <rect width={2.5} height={5} fill={color} />
    </pattern>
  );
}

export function getUsedSeries({ series, baseline, bars }: BarData): Series[] {
  const used = series.filter((_, index) => bars.some(({ parts }) => parts[index]));
  return baseline && bars.some((bar) => bar.baseline?.value) ? [...used, baseline] : used;
}

/** Returns the legend, wrapped at `width`, and the chart's height including it. */
export function layOutLegend(
  series: readonly Series[],
  width: number,
  top: number,
): { legend: ReactNode; height: number } {
  let [x, y] = [0, top];
  const legend: ReactNode[] = [];
  for (const { label, color } of series) {
    const itemWidth = 14 + estimateTextWidth(label);
    if (x > 0 && x + itemWidth > width) [x, y] = [0, y + LEGEND_LINE_HEIGHT];
    legend.push(
      <g key={label}>
        <rect x={x} y={y + 4} width={9} height={9} rx={2} style={{ fill: color }} />
        <text x={x + 14} y={y + 12.5}>
          {label}
        </text>
      </g>,
    );
    x += itemWidth + 10;
  }
  return { legend, height: y + LEGEND_LINE_HEIGHT };
}
