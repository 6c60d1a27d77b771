import { defaultRangeExtractor, useVirtualizer, type Range } from "@tanstack/react-virtual";
import { useCallback, useLayoutEffect, type ReactNode, type RefObject } from "react";

const ESTIMATED_ROW_HEIGHT = 160;

export interface VirtualWindow {
  /** Maps the index of each rendered item to the height of the items skipped before it. */
  skipped: Map<number, number>;
  /** The same for the last item, whose index changes as the list grows. */
  skippedAtEnd: number;
  /** The total height, which changes as items are measured. */
  height: number;
  /** A ref for each item, which must have a `data-index`. */
  measureElement(element: Element | null): void;
  scrollTo(index: number): void;
}

interface ListWindowProps {
  scroller: RefObject<HTMLElement | null>;
  last: number;
  /** The focused item's index. It is always rendered, like the first and the last. */
  focused: number;
  gap: number;
  padding: number;
  onChange(virtualWindow?: VirtualWindow): void;
}

/**
 * Reports the visible items through `onChange`. It renders nothing, so it can load lazily without remounting any item.
 */
export default function ListWindow({ scroller, last, focused, gap, padding, onChange }: ListWindowProps): ReactNode {
  // eslint-disable-next-line react-hooks/incompatible-library -- it is read again on every render
  const list = useVirtualizer({
    count: last + 1,
    getScrollElement: () => scroller.current,
    initialOffset: () => scroller.current?.scrollTop ?? 0,
    getItemKey: useCallback((index: number) => (index === last ? "end" : index), [last]),
    estimateSize: () => ESTIMATED_ROW_HEIGHT,
    rangeExtractor: useCallback(
      (range: Range) =>
        [...new Set([0, ...defaultRangeExtractor(range), Math.min(focused, last), last])].sort((a, b) => a - b),
      [last, focused],
    ),
    overscan: 3,
    gap,
    paddingStart: padding,
    paddingEnd: padding,
    scrollPaddingStart: gap,
  });
  const items = list.getVirtualItems();
  useLayoutEffect(() => {
    if (items.length === 0) return;
    const skipped = new Map(
      items.map(({ index, start }, itemIndex) => [index, start - (items[itemIndex - 1]?.end ?? start - gap) - gap]),
    );
    const skippedAtEnd = skipped.get(last) ?? 0;
    skipped.delete(last);
    onChange({
      skipped,
      skippedAtEnd,
      height: list.getTotalSize(),
      measureElement: list.measureElement,
      scrollTo: (index) => list.scrollToIndex(index, { align: "start" }),
    });
  }, [list, items, last, gap, onChange]);
  useLayoutEffect(() => () => onChange(undefined), [onChange]);
  return null;
}
