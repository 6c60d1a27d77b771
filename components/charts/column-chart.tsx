import { useId, type ReactNode } from "react";
import { formatCount } from "@/lib/core/util/numbers";
import { computeExtent, groupIntoColumns, type BarData, type ChartColumn, type ChartProps } from "./chart-data";
import { Canvas, getUsedSeries, Hatch, INK, layOutLegend, LINE, Mark, MUTED } from "./chart-parts";
import { createLinearScale, estimateTextWidth } from "./scale";

const TOP_MARGIN = 20;

const roundCoordinate = (coordinate: number): number => Math.round(coordinate * 10) / 10;

/** One column per turn. Each series is a single path, with at most one column per pixel. */
export function ColumnChart(props: ChartProps<BarData>): ReactNode {
  const { data, width, interaction } = props;
  const { bars, axis } = data;
  const hatchId = useId();
  const bottom = TOP_MARGIN + Math.round(Math.max(80, Math.min(140, width / 5)));
  const maxValue = bars.reduce(
    (maxValue, bar) => Math.max(maxValue, computeExtent(bar.parts), bar.baseline?.value ?? 0),
    0,
  );
  const y = createLinearScale(maxValue, [bottom, TOP_MARGIN], 4);
  const left =
    Math.ceil(
      Math.max(estimateTextWidth("Turn"), ...y.ticks.map((tick) => estimateTextWidth(axis.formatValue(tick), 10))),
    ) + 8;
  const length = Math.max(40, width - left - 10);
  const x = createLinearScale(bars.length, [left, left + length], Math.min(bars.length, length / 50));
  const pitch = length / bars.length;
  const gap = pitch >= 5 ? 1 : 0;
  const columns = groupIntoColumns(bars, length);
  const { legend, height } = layOutLegend(getUsedSeries(data), width, bottom + 17);

  const getHorizontalPath = ({ from, to }: ChartColumn, value: number): string =>
    `M${roundCoordinate(x.toCoordinate(from))} ${roundCoordinate(y.toCoordinate(value))}H${roundCoordinate(x.toCoordinate(to) - gap)}`;
  const getRectanglePath = (column: ChartColumn, start: number, size = 0): string =>
    size === 0
      ? ""
      : `${getHorizontalPath(column, start)}V${roundCoordinate(y.toCoordinate(start + size))}H${roundCoordinate(x.toCoordinate(column.from))}Z`;
  const buildPath = (drawColumn: (column: ChartColumn) => string): string => columns.map(drawColumn).join("");
  const getColumnRect = (index: number) => ({
    x: x.toCoordinate(index),
    y: TOP_MARGIN,
    width: Math.max(1, pitch - gap),
    height: bottom - TOP_MARGIN,
  });

  const lastIndex = bars.length - 1;
  const { active = lastIndex, selected, hovered } = interaction ?? {};
  const captionBar = bars[selected ?? lastIndex];
  // Only the turns that one key press can reach are rendered as elements. Pointer events compute the turn from the x
  // coordinate.
  const marks = [...new Set(interaction ? [0, active - 1, active, active + 1, selected ?? active, lastIndex] : [])]
    .filter((index) => bars[index])
    .sort((a, b) => a - b);

  return (
    <Canvas {...props} height={height}>
      <Hatch id={hatchId} color={data.baseline?.color} />
      <text y={10}>{axis.label}</text>
      {captionBar && (
        <text x={left + length} y={10} textAnchor="end">
          {`${captionBar.label}: `}
          <tspan fontWeight={600} fill={INK}>
            {captionBar.text}
          </tspan>
          {captionBar.baseline?.value ? `, against ${captionBar.baseline.text}` : ""}
        </text>
      )}
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${y.toCoordinate(tick)})`}>
          <line x1={left} x2={left + length} stroke={LINE} />
          <text x={left - 6} y={3.5} fontSize={10} textAnchor="end">
            {axis.formatValue(tick)}
          </text>
        </g>
      ))}
      <text y={bottom + 14}>Turn</text>
      {x.ticks.map((tick) => (
        <text key={tick} x={x.toCoordinate((tick || 1) - 0.5)} y={bottom + 14} fontSize={10} textAnchor="middle">
          {formatCount(tick || 1)}
        </text>
      ))}
      <g shapeRendering="crispEdges">
        <path
          d={buildPath((column) => getRectanglePath(column, 0, column.baseline))}
          fill={`url(#${hatchId})`}
          shapeRendering="auto"
        />
        {data.series.map(({ label, color }, index) => (
          <path
            key={label}
            d={buildPath((column) =>
              getRectanglePath(column, computeExtent(column.parts.slice(0, index)), column.parts[index]),
            )}
            style={{ fill: color }}
          />
        ))}
        {/* The baseline's top edge stays visible where a column covers its fill. */}
        <path
          d={buildPath((column) => (column.baseline ? getHorizontalPath(column, column.baseline) : ""))}
          stroke={MUTED}
        />
      </g>
      {hovered !== undefined && bars[hovered] && (
        <rect {...getColumnRect(hovered)} fill={INK} fillOpacity={pitch > 3 ? 0.15 : 0.6} />
      )}
      {interaction && (
        <rect
          {...getColumnRect(0)}
          width={length}
          data-marks={bars.length}
          fill="transparent"
          className={interaction.selectable ? "cursor-pointer" : undefined}
        />
      )}
      {marks.map((index) => (
        <Mark key={index} {...props} index={index}>
          <rect {...getColumnRect(index)} fill="transparent" stroke={index === selected ? INK : undefined} />
        </Mark>
      ))}
      {legend}
    </Canvas>
  );
}
