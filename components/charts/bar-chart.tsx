import { useId, type ReactNode } from "react";
import { computeExtent, type Bar, type BarData, type ChartProps } from "./chart-data";
import { Canvas, getUsedSeries, Hatch, INK, layOutLegend, LINE, Mark, MUTED, SURFACE } from "./chart-parts";
import { createLinearScale, estimateTextWidth, type Scale } from "./scale";

const BAR_HEIGHT = 15;
const AXIS_HEIGHT = 19;

function StackedBar({ bar, data, scale }: { bar: Bar; data: BarData; scale: Scale }): ReactNode {
  return bar.parts.map((part, index) => {
    if (part === 0) return undefined;
    const start = computeExtent(bar.parts.slice(0, index));
    const x = scale.toCoordinate(Math.min(start, start + part));
    const width = scale.toCoordinate(Math.abs(part)) - scale.toCoordinate(0);
    const fill = data.series[index]?.color;
    return part > 0 ? (
      <rect key={index} x={x} width={Math.max(1, width - 1)} height={BAR_HEIGHT} style={{ fill }} />
    ) : (
      <rect
        key={index}
        x={x}
        width={width}
        height={BAR_HEIGHT}
        fillOpacity={0.75}
        stroke={MUTED}
        strokeDasharray="2 2"
        style={{ fill }}
      />
    );
  });
}

/** Stacked bars, each with an optional thin bar under it to compare with. */
export function BarChart(props: ChartProps<BarData>): ReactNode {
  const { data, width, interaction } = props;
  const { bars, axis } = data;
  const hatchId = useId();
  const rowHeight = bars.some(({ baseline }) => baseline) ? 38 : 26;
  const left = Math.max(estimateTextWidth(axis.label), ...bars.map(({ label }) => estimateTextWidth(label, 12))) + 10;
  const ends = bars.flatMap(({ parts, text, baseline }) => [
    { value: computeExtent(parts), room: estimateTextWidth(text, 12) + 10 },
    { value: baseline?.value ?? 0, room: estimateTextWidth(baseline?.text ?? "") + 8 },
  ]);
  const maxValue = Math.max(...ends.map(({ value }) => value));
  // The maximum plot length at which every label fits after the end of its bar.
  const lengths = ends.flatMap(({ value, room: labelWidth }) =>
    value > 0 ? ((width - left - labelWidth) * maxValue) / value : [],
  );
  const length = Math.max(40, Math.min(width - left, ...lengths));
  const scale = createLinearScale(maxValue, [left, left + length], length / 70);
  const bottom = bars.length * rowHeight;
  const { legend, height } = layOutLegend(getUsedSeries(data), width, bottom + AXIS_HEIGHT);

  return (
    <Canvas {...props} height={height}>
      <Hatch id={hatchId} color={data.baseline?.color} />
      <line x1={left} x2={left + length} y1={bottom} y2={bottom} stroke={LINE} />
      <text y={bottom + 14}>{axis.label}</text>
      {scale.ticks.map((tick) => (
        <g key={tick} transform={`translate(${scale.toCoordinate(tick)} ${bottom})`}>
          <line y2={3} stroke="var(--color-edge)" />
          <text y={14} fontSize={10} textAnchor={tick === 0 ? "start" : "middle"}>
            {axis.formatValue(tick)}
          </text>
        </g>
      ))}
      {bars.map((bar, index) => {
        const { value, text } = bar.baseline ?? {};
        const selected = interaction?.selected === index;
        return (
          <g key={index} transform={`translate(0 ${index * rowHeight + 3})`}>
            <Mark {...props} index={index}>
              <rect
                x={-4}
                y={-3}
                width={width + 8}
                height={rowHeight - 2}
                rx={4}
                fill={SURFACE}
                className="group-hover:fill-sunken"
              />
            </Mark>
            <g aria-hidden pointerEvents="none">
              <text y={rowHeight / 2 - 1} fontSize={12} fill={selected ? INK : MUTED} fontWeight={selected ? 600 : 400}>
                {bar.label}
              </text>
              <StackedBar bar={bar} data={data} scale={scale} />
              <text
                x={scale.toCoordinate(computeExtent(bar.parts)) + 6}
                y={12}
                fontSize={12}
                fontWeight={600}
                fill={INK}
              >
                {bar.text}
              </text>
              {value !== undefined && (
                <rect
                  x={left}
                  y={BAR_HEIGHT + 5}
                  width={scale.toCoordinate(value) - left}
                  height={7}
                  rx={1.5}
                  fill={`url(#${hatchId})`}
                />
              )}
              <text x={value === undefined ? left : scale.toCoordinate(value) + 6} y={BAR_HEIGHT + 12.5}>
                {text}
              </text>
            </g>
          </g>
        );
      })}
      {legend}
    </Canvas>
  );
}
