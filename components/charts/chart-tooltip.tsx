import { useLayoutEffect, useRef, type ReactNode } from "react";
import type { TableData } from "./chart-data";

const GAP = 12;

export interface HoveredMark {
  index: number;
  /** Viewport coordinates. */
  x: number;
  y: number;
}

/**
 * Shows row `index` of `table`, in the top layer because a pane would clip it. The mark's accessible name has the same
 * text.
 */
export function ChartTooltip({ table, index, x, y }: HoveredMark & { table: TableData }): ReactNode {
  const tooltip = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = tooltip.current;
    if (!element) return;
    element.togglePopover(true);
    const { width, height } = element.getBoundingClientRect();
    element.style.left = `${Math.max(4, x + GAP + width < innerWidth ? x + GAP : x - GAP - width)}px`;
    element.style.top = `${y - GAP - height > 0 ? y - GAP - height : y + GAP}px`;
  });
  const [name, ...cells] = table.rows[index] ?? [];
  return (
    <div
      ref={tooltip}
      popover="manual"
      role="tooltip"
      className="card pointer-events-none inset-auto w-max px-2.5 py-1.5 text-sm text-ink tabular-nums shadow-lg"
    >
      <p className="font-semibold">{name}</p>
      {cells.map((cell, column) => (
        <p key={column} className="flex justify-between gap-5">
          <span className="text-muted">{table.columns[column + 1]}</span> {cell}
        </p>
      ))}
    </div>
  );
}
