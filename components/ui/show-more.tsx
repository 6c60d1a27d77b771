import { useState, type ReactNode } from "react";
import { formatCount } from "@/lib/core/util/numbers";
import { Button } from "./button";

interface ShowMoreProps<Item> {
  items: readonly Item[];
  first: number;
  children(item: Item, index: number): ReactNode;
}

const PAGE_SIZE = 200;

/** Renders the `first` items of a list that may have thousands, and a button that shows more. */
export function ShowMore<Item>({ items, first, children }: ShowMoreProps<Item>): ReactNode {
  const [visibleCount, setVisibleCount] = useState(first);
  const remainingCount = items.length - visibleCount;
  return (
    <>
      {items.slice(0, visibleCount).map(children)}
      {remainingCount > 0 && (
        <Button small look="quiet" className="w-fit" onClick={() => setVisibleCount(visibleCount + PAGE_SIZE)}>
          {remainingCount > PAGE_SIZE
            ? `Show ${PAGE_SIZE} of ${formatCount(remainingCount)} more`
            : `Show ${remainingCount} more`}
        </Button>
      )}
    </>
  );
}
