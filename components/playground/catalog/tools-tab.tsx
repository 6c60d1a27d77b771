import { useMemo, useRef, useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/pane";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { formatCount, formatPlural, sumValues } from "@/lib/core/util/numbers";
import { useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { changeSetupUndoably } from "@/lib/features/playground/catalog/undo-setup";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { openImport } from "@/lib/features/share/import-store";
import { ListBar } from "./list-bar";
import { ToolList } from "./tool-list";

function Footer({ upFront }: { upFront: ReadonlySet<string> }): ReactNode {
  const { tools, tokenCounts } = useCatalog();
  const deferredCount = tools.filter(({ name }) => !upFront.has(name)).length;
  const counted = tokenCounts.length === tools.length;
  return (
    <div className="relative flex min-h-[52px] shrink-0 flex-wrap items-center justify-between gap-1.5 border-t py-1.5 pr-2.5 pl-3.5 text-sm tabular-nums">
      {!counted && (
        <progress
          aria-label="Counting tokens"
          max={tools.length}
          value={tokenCounts.length}
          className="absolute inset-x-0 -top-0.5 h-1 w-full"
        />
      )}
      <p className="leading-4">
        <b className="font-semibold">{formatCount(deferredCount)}</b> of {formatCount(tools.length)} deferred
        <br />
        <span className="text-muted" title="Estimated for this model">
          {counted ? `~${formatCount(sumValues(tokenCounts))} tokens in all` : "counting tokens…"}
        </span>
      </p>
      <div className="flex gap-1.5">
        <Button
          small
          focusableWhenDisabled
          disabled={deferredCount === 0}
          onClick={() =>
            changeSetupUndoably(
              { upFront: tools.map(({ name }) => name) },
              `All ${formatPlural(tools.length, "tool")} are sent up front.`,
            )
          }
        >
          Send all up front
        </Button>
        <Button
          small
          focusableWhenDisabled
          disabled={deferredCount === tools.length}
          onClick={() =>
            changeSetupUndoably({ upFront: [] }, `All ${formatPlural(tools.length, "tool")} are deferred.`)
          }
        >
          Defer all
        </Button>
      </div>
    </div>
  );
}

export function ToolsTab(): ReactNode {
  const { id, tools } = useCatalog();
  const names = useRunSnapshot(({ snapshot }) => snapshot?.view.upFront);
  const upFront = useMemo(() => new Set(names), [names]);
  const [filter, setFilter] = useState("");
  const [sortByTokens, setSortByTokens] = useState(false);
  const filterInput = useRef<HTMLInputElement>(null);
  useShortcuts({ filter: () => filterInput.current?.focus() });
  return (
    <>
      <div className="flex shrink-0 gap-2 px-3.5 pt-2.5 pb-1.5">
        <input
          ref={filterInput}
          type="search"
          aria-label="Filter tools"
          placeholder="Filter tools"
          className="input flex-1"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        <Button aria-haspopup="dialog" onClick={() => openImport()}>
          Import
        </Button>
      </div>
      <ListBar sortByTokens={sortByTokens} onSort={setSortByTokens} />
      {tools.length > 0 ? (
        <>
          <div className="flex shrink-0 gap-2 overflow-y-hidden border-b pr-2.5 pb-1 pl-3.5 text-xs text-muted [scrollbar-gutter:stable]">
            <span className="flex-1">Tool</span>
            <span>Tokens</span>
            <span className="w-15 text-center">Status</span>
          </div>
          <ToolList filter={filter} sortByTokens={sortByTokens} upFront={upFront} />
        </>
      ) : (
        <Empty>{id ? "The catalog is empty. Import tools to begin." : "Reading the catalog…"}</Empty>
      )}
      <Footer upFront={upFront} />
    </>
  );
}
