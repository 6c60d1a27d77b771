import {
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type SyntheticEvent,
} from "react";
import { Button } from "@/components/ui/button";
import { Icon } from "@/components/ui/icon";
import { Menu } from "@/components/ui/menu";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { BarChart } from "./bar-chart";
import { type ChartData, type ChartProps } from "./chart-data";
import { ChartTooltip, type HoveredMark } from "./chart-tooltip";
import { ColumnChart } from "./column-chart";
import { PagedTable } from "./data-table";
import { LineChart } from "./line-chart";
import { saveChart } from "./save-chart";

const KEY_INDEX_DELTAS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
  Home: -Infinity,
  End: Infinity,
};

interface ChartFrameProps {
  data: ChartData;
  /** Controls that select the chart. They replace its title and are placed below it. */
  picker?: ReactNode;
  /** Omits the title, the table view and the downloads. */
  hideCaption?: boolean;
  selected?: number;
  onSelect?(index: number): void;
}

function findTargetMark({ target }: SyntheticEvent): { mark: Element; index: number } | undefined {
  const mark = (target as Element).closest("[data-mark]");
  return mark ? { mark, index: Number(mark.getAttribute("data-mark")) } : undefined;
}

/**
 * With too many marks for one element each, a single `data-marks` element covers them all and the index is computed
 * from `clientX`.
 */
function findHoveredMarkIndex(event: MouseEvent): number | undefined {
  const strip = (event.target as Element).closest("[data-marks]");
  if (!strip) return findTargetMark(event)?.index;
  const count = Number(strip.getAttribute("data-marks"));
  const { x, width } = strip.getBoundingClientRect();
  return Math.max(0, Math.min(count - 1, Math.floor(((event.clientX - x) / width) * count)));
}

/** A chart that fills its container's width, with its source, tooltips, keyboard access, table view and downloads. */
export function ChartFrame({ data, picker, hideCaption, selected, onSelect }: ChartFrameProps): ReactNode {
  const plot = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [asTable, setAsTable] = useState(false);
  const [focused, setFocused] = useState<number>();
  const [hovered, setHovered] = useState<HoveredMark>();
  const lastIndex = data.table.rows.length - 1;

  useLayoutEffect(() => {
    const measureWidth = (): void => setWidth((previousWidth) => plot.current?.clientWidth || previousWidth);
    const observer = new ResizeObserver(measureWidth);
    observer.observe(plot.current as Element);
    measureWidth();
    return () => observer.disconnect();
  }, []);

  function onFocus(event: SyntheticEvent): void {
    const found = findTargetMark(event);
    if (!found) return;
    setFocused(found.index);
    const { x, y, width: markWidth } = found.mark.getBoundingClientRect();
    if (found.mark.matches(":focus-visible")) setHovered({ index: found.index, x: x + markWidth / 2, y: y + 8 });
  }
  function onKeyDown(event: KeyboardEvent): void {
    const index = findTargetMark(event)?.index ?? 0;
    const delta = KEY_INDEX_DELTAS[event.key];
    if (event.metaKey || event.ctrlKey || event.altKey) return;
    if (delta)
      plot.current
        ?.querySelector<SVGElement>(`[data-mark="${Math.max(0, Math.min(lastIndex, index + delta))}"]`)
        ?.focus();
    else if (event.key === "Enter" || event.key === " ") onSelect?.(index);
    else if (event.key === "Escape" && hovered) setHovered(undefined);
    else return;
    event.preventDefault();
  }
  function downloadChart(format: "png" | "svg"): void {
    const chart = plot.current?.querySelector("svg");
    if (chart) saveChart(chart, data, format).catch(notifyError);
  }

  const interaction = {
    active: Math.min(focused ?? selected ?? 0, lastIndex),
    selected,
    hovered: hovered?.index,
    selectable: onSelect !== undefined,
  };
  return (
    <figure aria-label={data.title} className="flex min-w-0 flex-col gap-1">
      <figcaption hidden={hideCaption} className={`flex items-center gap-1 ${picker ? "order-last" : ""}`}>
        <span className="flex min-w-0 grow flex-wrap items-center gap-x-2">
          {picker ?? <span className="font-medium">{data.title}</span>}
          <span className="text-xs text-muted">{data.source}</span>
        </span>
        <Button
          look="quiet"
          small
          aria-pressed={asTable}
          onClick={() => setAsTable(!asTable)}
          className="aria-pressed:bg-fill aria-pressed:text-ink"
        >
          Table
        </Button>
        <Menu
          look="quiet"
          small
          aria-label="Save chart"
          title="Save as PNG or SVG"
          items={[
            { label: "Save as PNG", onSelect: () => downloadChart("png") },
            { label: "Save as SVG", onSelect: () => downloadChart("svg") },
          ]}
        >
          <Icon name="download" />
        </Menu>
      </figcaption>
      <div
        ref={plot}
        hidden={asTable}
        onPointerMove={(event) => {
          const index = findHoveredMarkIndex(event);
          setHovered(index === undefined ? index : { index, x: event.clientX, y: event.clientY });
        }}
        onPointerLeave={() => setHovered(undefined)}
        onFocus={onFocus}
        onBlur={() => setHovered(undefined)}
        onKeyDown={onKeyDown}
        onClick={(event) => {
          const index = findHoveredMarkIndex(event);
          if (index === undefined) return;
          setFocused(index);
          onSelect?.(index);
        }}
      >
        {width > 0 && <Chart data={data} width={width} interaction={interaction} />}
      </div>
      {asTable && (
        <PagedTable
          label={`${data.title}, as a table`}
          {...data.table}
          initialRowIndex={selected}
          className="max-h-72"
        />
      )}
      {hovered && hovered.index <= lastIndex && <ChartTooltip table={data.table} {...hovered} />}
    </figure>
  );
}

/** With more turns than this, one row per turn does not fit on a screen. */
const MAX_BARS = 12;

/** Renders plain SVG from `data` alone, so it can also be rendered to a string. */
export function Chart({ data, ...props }: ChartProps): ReactNode {
  if (data.kind === "lines") return <LineChart data={data} {...props} />;
  const hasTooManyBars = !data.named && data.bars.length > MAX_BARS;
  return hasTooManyBars ? <ColumnChart data={data} {...props} /> : <BarChart data={data} {...props} />;
}
