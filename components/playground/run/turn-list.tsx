import { useRef, useState, type ReactNode } from "react";
import { createLazyComponent } from "@/components/ui/lazy-component";
import type { VirtualWindow } from "./list-window";
import { useTurnScroll } from "./turn-scroll";

const ListWindow = createLazyComponent(() => import("./list-window"));

/** Up to this many turns are all rendered, so that the browser's Find and a screen reader reach them. */
const MAX_UNVIRTUALIZED_TURNS = 20;
const GAP = 8;
const PADDING = 12;

interface TurnListProps {
  runId: string;
  /** The number of turns on all branches. It increases when a turn arrives. */
  turnCount: number;
  rowCount: number;
  renderRow(turnIndex: number): ReactNode;
  /** Content before and after the rows. Both are always rendered, since they contain inputs. */
  start: ReactNode;
  end: ReactNode;
}

/** A virtualized list that renders the visible turns and the focused turn. */
export function TurnList({ runId, turnCount, rowCount, renderRow, start, end }: TurnListProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [focused, setFocused] = useState(0);
  const [virtualWindow, setVirtualWindow] = useState<VirtualWindow>();
  const virtualized = rowCount > MAX_UNVIRTUALIZED_TURNS;
  const last = rowCount + 1;
  const renderedIndexes = virtualWindow
    ? [...virtualWindow.skipped.keys()].filter((index) => index > 0 && index < last)
    : Array.from({ length: rowCount }, (_, rowIndex) => rowIndex + 1).slice(-MAX_UNVIRTUALIZED_TURNS);

  function scrollToTurn(turnIndex: number): boolean {
    const index = Math.min(turnIndex + 1, last);
    const viewportRect = scroller.current?.getBoundingClientRect();
    const rowRect = scroller.current?.querySelector(`[data-index="${index}"]`)?.getBoundingClientRect();
    if (!viewportRect || (rowRect && rowRect.top >= viewportRect.top && rowRect.bottom <= viewportRect.bottom))
      return false;
    if (virtualWindow) virtualWindow.scrollTo(turnIndex === 0 ? 0 : index);
    else if (rowRect) scroller.current?.scrollBy({ top: rowRect.top - viewportRect.top - GAP });
    return true;
  }
  const onScroll = useTurnScroll(scroller, {
    runId,
    turnCount,
    estimatedHeight: virtualWindow?.height,
    ready: !virtualized || virtualWindow !== undefined,
    scrollTo: scrollToTurn,
  });

  // Rows stay in normal flow, with a margin for the skipped rows, so that a row that grows never overlaps the next.
  return (
    <>
      <div
        ref={scroller}
        onScroll={onScroll}
        className="min-h-0 flex-1 overflow-y-auto bg-sunken px-4 max-sm:px-3"
        style={{ overflowAnchor: virtualized ? "none" : undefined }}
      >
        <div className="flex flex-col" style={{ gap: GAP, paddingBlock: PADDING }}>
          {[0, ...renderedIndexes, last].map((index) => (
            <div
              key={index === last ? "end" : index}
              ref={virtualWindow?.measureElement}
              data-index={index}
              onFocus={() => setFocused(index)}
              className="flex flex-col"
              style={{
                gap: GAP,
                marginTop: index === last ? virtualWindow?.skippedAtEnd : virtualWindow?.skipped.get(index),
              }}
            >
              {index === 0 ? start : index === last ? end : renderRow(index - 1)}
            </div>
          ))}
        </div>
      </div>
      {virtualized && (
        <ListWindow
          scroller={scroller}
          last={last}
          focused={focused}
          gap={GAP}
          padding={PADDING}
          onChange={setVirtualWindow}
        />
      )}
    </>
  );
}
