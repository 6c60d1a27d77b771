import { useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/lib/core/util/numbers";
import { editToolWording, tryQuery } from "@/lib/features/search-lab/lab-store";

const PAGE_SIZE = 25;

export function LabSection({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={title} className="card flex min-w-0 flex-col">
      <div className="flex min-h-11 flex-wrap items-center gap-2 border-b px-3.5 py-1.5">
        <h2 className="mr-auto font-semibold">{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function ToolButton({ name, className = "" }: { name: string; className?: string }): ReactNode {
  return (
    <button
      type="button"
      aria-haspopup="dialog"
      title={`Edit the description and hints of ${name}`}
      onClick={() => editToolWording(name)}
      className={`min-h-6 min-w-0 truncate rounded-sm text-left font-mono text-sm underline-offset-2 hover:underline ${className}`}
    >
      {name}
    </button>
  );
}

export function QueryButton({ query, className = "" }: { query: string; className?: string }): ReactNode {
  return (
    <button
      type="button"
      title="Try this query"
      onClick={() => tryQuery(query)}
      className={`min-h-6 min-w-6 rounded-sm text-left wrap-anywhere underline-offset-2 hover:underline ${className}`}
    >
      <span className="line-clamp-3">{query.trim() || "(empty)"}</span>
    </button>
  );
}

/** A paginated list, because `items` may be as long as a catalog. */
export function PagedList<Item>({
  items,
  children,
}: {
  items: Item[];
  children: (item: Item) => ReactNode;
}): ReactNode {
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  return (
    <>
      <ul className="divide-y">{items.slice(0, visibleCount).map(children)}</ul>
      {items.length > visibleCount && (
        <Button small className="mx-3.5 my-2 self-start" onClick={() => setVisibleCount(visibleCount * 2)}>
          Show more ({formatCount(items.length - visibleCount)} left)
        </Button>
      )}
    </>
  );
}
