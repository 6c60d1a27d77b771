import type { ReactNode } from "react";
import type { Axis, ChartProps, LineData } from "./chart-data";
import { Canvas, INK, layOutLegend, LINE, Mark, MUTED, SURFACE } from "./chart-parts";
import { createLinearScale, createLogScale, estimateTextWidth, type Scale } from "./scale";

const TOP_MARGIN = 22;
const PLOT_HEIGHT = 116;

function createScale({ log }: Axis, values: number[], range: [number, number], ticks: number): Scale {
  return log ? createLogScale(values, range) : createLinearScale(Math.max(...values), range, ticks);
}

interface LabelProps {
  x: number;
  y: number;
  /** Whether the label is drawn to the left of `x`. */
  flipped: boolean;
  strong?: boolean;
  children: string;
}

/** Outlined, so that it is legible where it crosses a line. */
function Label({ x, y, flipped, strong, children }: LabelProps): ReactNode {
  return (
    <text
      x={x + (flipped ? -6 : 6)}
      y={y}
      textAnchor={flipped ? "end" : "start"}
      fill={strong ? INK : MUTED}
      fontWeight={strong ? 600 : 400}
      stroke={SURFACE}
      strokeWidth={3}
      strokeLinejoin="round"
      paintOrder="stroke"
    >
      {children}
    </text>
  );
}

export function LineChart(props: ChartProps<LineData>): ReactNode {
  const { data, width } = props;
  const { points, series, rules, crossing } = data;
  const bottom = TOP_MARGIN + PLOT_HEIGHT;
  const paddingValues = crossing ? [crossing.y / 4] : [];
  const y = createScale(data.y, [...points.flatMap(({ values }) => values), ...paddingValues], [bottom, TOP_MARGIN], 4);
  const left = Math.max(...y.ticks.map((tick) => estimateTextWidth(data.y.formatValue(tick), 10))) + 8;
  const right = width - 18;
  const x = createScale(
    data.x,
    points.map((point) => point.x),
    [left, right],
    (right - left) / 60,
  );
  const xCoordinates = points.map((point) => x.toCoordinate(point.x));
  const isLabelOverflowing = (xValue: number, label: string): boolean =>
    x.toCoordinate(xValue) + estimateTextWidth(label) + 12 > width;
  const { legend, height } = layOutLegend(series, width - estimateTextWidth(data.x.label) - 24, bottom + 17);

  return (
    <Canvas {...props} height={height}>
      <text y={10}>{data.y.label}</text>
      <text x={right} y={bottom + 29.5} textAnchor="end">
        {data.x.label}
      </text>
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${y.toCoordinate(tick)})`}>
          <line x1={left} x2={right} stroke={LINE} />
          <text x={left - 6} y={3.5} fontSize={10} textAnchor="end">
            {data.y.formatValue(tick)}
          </text>
        </g>
      ))}
      {x.ticks.map((tick) => (
        <text key={tick} x={x.toCoordinate(tick)} y={bottom + 13} fontSize={10} textAnchor="middle">
          {data.x.formatValue(tick)}
        </text>
      ))}
      {series.map(({ label, color, dashed }, index) => (
        <polyline
          key={label}
          points={points
            .map(({ values }, point) => `${xCoordinates[point]},${y.toCoordinate(values[index] ?? 0)}`)
            .join(" ")}
          fill="none"
          stroke={color}
          strokeWidth={2}
          strokeLinejoin="round"
          strokeDasharray={dashed ? "5 3" : undefined}
        />
      ))}
      {rules.map((rule, index) => (
        <g key={rule.label}>
          <line
            x1={x.toCoordinate(rule.x)}
            x2={x.toCoordinate(rule.x)}
            y1={TOP_MARGIN - 4}
            y2={bottom}
            stroke={MUTED}
            strokeDasharray="1 3"
          />
          <Label
            x={x.toCoordinate(rule.x)}
            y={TOP_MARGIN + 6 + 14 * index}
            flipped={x.toCoordinate(rule.x) - left > estimateTextWidth(rule.label) + 12}
          >
            {rule.label}
          </Label>
        </g>
      ))}
      {crossing && (
        <>
          <circle
            cx={x.toCoordinate(crossing.x)}
            cy={y.toCoordinate(crossing.y)}
            r={4}
            fill={SURFACE}
            stroke={INK}
            strokeWidth={1.5}
          />
          <Label
            x={x.toCoordinate(crossing.x)}
            y={y.toCoordinate(crossing.y) + (y.toCoordinate(crossing.y) > bottom - 20 ? -10 : 17)}
            flipped={isLabelOverflowing(crossing.x, crossing.label)}
            strong
          >
            {crossing.label}
          </Label>
        </>
      )}
      {points.map(({ values }, index) => {
        const centerX = xCoordinates[index] ?? left;
        const [start, end] = [
          (centerX + (xCoordinates[index - 1] ?? centerX - 8)) / 2,
          (centerX + (xCoordinates[index + 1] ?? centerX + 8)) / 2,
        ];
        return (
          <Mark key={index} {...props} index={index}>
            <rect x={start} y={TOP_MARGIN} width={end - start} height={bottom - TOP_MARGIN} fill="transparent" />
            {values.map((value, line) => (
              <circle
                key={line}
                cx={centerX}
                cy={y.toCoordinate(value)}
                r={3.5}
                fill={series[line]?.color}
                opacity={0}
                className="group-hover:opacity-100 group-focus:opacity-100"
              />
            ))}
          </Mark>
        );
      })}
      {legend}
    </Canvas>
  );
}
