import { Fragment, useState, useSyncExternalStore, type KeyboardEvent, type PointerEvent, type ReactNode } from "react";
import { readPreference, writePreference } from "@/lib/browser/persistence/preferences";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject } from "@/lib/core/json/value";
import { sumValues } from "@/lib/core/util/numbers";

interface Panel {
  id: string;
  /** A percentage. */
  size: number;
  /** The minimum size, in pixels. */
  minSize: number;
  content: ReactNode;
}

interface SplitProps {
  /** Selects the axis, and the preference key under which the sizes are stored. */
  name: keyof typeof AXES;
  panels: Panel[];
}

type Sizes = Record<string, number>;

const AXES = {
  columns: {
    ...({ start: "left", length: "width", minSize: "minWidth", pointer: "clientX", line: "vertical" } as const),
    keys: { ArrowLeft: -1, ArrowRight: 1 },
    group: "flex-row",
    handle: "w-px cursor-col-resize before:-inset-x-1 before:inset-y-0",
  },
  rows: {
    ...({ start: "top", length: "height", minSize: "minHeight", pointer: "clientY", line: "horizontal" } as const),
    keys: { ArrowUp: -1, ArrowDown: 1 },
    group: "flex-col",
    handle: "h-px cursor-row-resize before:inset-x-0 before:-inset-y-1",
  },
};
const KEYBOARD_STEP_PIXELS = 40;

/** Panes with draggable separators. The browser lays them out, so nothing is measured until a separator moves. */
export function Split({ name, panels }: SplitProps): ReactNode {
  const axis = AXES[name];
  const saved = useSyncExternalStore(
    () => () => undefined,
    () => readPreference(`layout-${name}`),
    () => undefined,
  );
  const [customSizes, setCustomSizes] = useState<Sizes>();
  const sizes = customSizes ?? asObject(tryParseJson(saved ?? "{}"));
  const getPanelSize = ({ id, size }: Panel): number => Number(sizes?.[id]) || size;

  function saveSizes(next: Sizes): void {
    setCustomSizes(next);
    writePreference(`layout-${name}`, JSON.stringify(next));
  }

  /** Moves the separator before `panelIndex` by `pixels`, clamped to the minimum sizes of the two adjacent panels. */
  function moveSeparator(separator: Element, panelIndex: number, pixels: number): void {
    const boxes = [...(separator.parentElement?.querySelectorAll(":scope > :not([role=separator])") ?? [])];
    const lengths = boxes.map((box) => box.getBoundingClientRect()[axis.length]);
    const getShrinkablePixels = (index: number): number => (lengths[index] ?? 0) - (panels[index]?.minSize ?? 0);
    const delta = Math.max(-getShrinkablePixels(panelIndex - 1), Math.min(pixels, getShrinkablePixels(panelIndex)));
    const nextLengths = lengths.map(
      (length, index) => length + (index === panelIndex - 1 ? delta : index === panelIndex ? -delta : 0),
    );
    saveSizes(
      Object.fromEntries(panels.map(({ id }, index) => [id, (100 * (nextLengths[index] ?? 0)) / sumValues(lengths)])),
    );
  }

  function onDrag(event: PointerEvent, panelIndex: number): void {
    const separator = event.currentTarget;
    if (separator.hasPointerCapture(event.pointerId))
      moveSeparator(separator, panelIndex, event[axis.pointer] - separator.getBoundingClientRect()[axis.start]);
  }

  function onKey(event: KeyboardEvent, panelIndex: number): void {
    const direction = (axis.keys as Sizes)[event.key];
    if (direction) moveSeparator(event.currentTarget, panelIndex, direction * KEYBOARD_STEP_PIXELS);
  }

  return (
    <div className={`flex size-full ${axis.group}`}>
      {panels.map((panel, panelIndex) => (
        <Fragment key={panel.id}>
          {panelIndex > 0 && (
            <div
              role="separator"
              tabIndex={0}
              aria-label={`Resize the ${panel.id} pane`}
              aria-orientation={axis.line}
              aria-valuenow={Math.round(sumValues(panels.slice(0, panelIndex).map(getPanelSize)))}
              className={`relative z-10 shrink-0 touch-none bg-line outline-offset-0 select-none before:absolute hover:bg-up-front focus-visible:bg-up-front ${axis.handle}`}
              onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
              onPointerMove={(event) => onDrag(event, panelIndex)}
              onDoubleClick={() => saveSizes({})}
              onKeyDown={(event) => onKey(event, panelIndex)}
            />
          )}
          <div className="overflow-auto" style={{ flex: `${getPanelSize(panel)} 1 0`, [axis.minSize]: panel.minSize }}>
            {panel.content}
          </div>
        </Fragment>
      ))}
    </div>
  );
}
