import { useEffect, useMemo, useRef, useState, type ReactNode, type RefObject } from "react";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { Empty } from "@/components/ui/pane";
import { handleRowNavigation } from "@/components/ui/row-navigation";
import type { ToolSummary } from "@/lib/core/catalog/tool";
import { useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { useSelectedStep } from "@/lib/features/playground/run/run-snapshot-store";
import { ServerRow, ToolRow } from "./tool-rows";

type IndexedTool = { catalogIndex: number; tool: ToolSummary };
type ToolListRow = IndexedTool | { server: string; names: string[] };

const RenameServerDialog = createLazyComponent(() => import("./rename-server-dialog"));

const ROW_HEIGHT = 27;

function filterTools(tools: ToolSummary[], filter: string): IndexedTool[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  return tools
    .map((tool, catalogIndex) => ({ catalogIndex, tool }))
    .filter(({ tool }) => {
      const text = words.length > 0 ? `${tool.name} ${tool.server} ${tool.about}`.toLowerCase() : "";
      return words.every((word) => text.includes(word));
    });
}

function groupByServer(visibleTools: IndexedTool[], collapsedServers: ReadonlySet<string>): ToolListRow[] {
  const servers = Map.groupBy(visibleTools, ({ tool }) => tool.server);
  if (servers.size === 1 && servers.has("")) return visibleTools;
  return [...servers].flatMap(([server, rows]): ToolListRow[] => [
    { server, names: rows.map(({ tool }) => tool.name) },
    ...(collapsedServers.has(server) ? [] : rows),
  ]);
}

interface ToolListProps {
  filter: string;
  sortByTokens: boolean;
  upFront: ReadonlySet<string>;
}

export function ToolList({ filter, sortByTokens, upFront }: ToolListProps): ReactNode {
  const { tools, tokenCounts } = useCatalog();
  const loaded = useSelectedStep().step?.loaded;
  const [collapsedServers, setCollapsedServers] = useState<ReadonlySet<string>>(new Set());
  const [serverToRename, setServerToRename] = useState<string>();
  const visibleTools = useMemo(() => filterTools(tools, filter), [tools, filter]);
  const filtering = filter.trim() !== "";
  const sortKeys = sortByTokens ? tokenCounts : undefined;
  const rows = useMemo(
    (): ToolListRow[] =>
      sortKeys
        ? visibleTools.toSorted((a, b) => (sortKeys[b.catalogIndex] ?? 0) - (sortKeys[a.catalogIndex] ?? 0))
        : groupByServer(visibleTools, filtering ? new Set() : collapsedServers),
    [visibleTools, sortKeys, filtering, collapsedServers],
  );
  const maxTokenCount = useMemo(
    () => tokenCounts.reduce((max, tokenCount) => Math.max(max, tokenCount), 1),
    [tokenCounts],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const { start, end } = useVisibleRows(scroller, ROW_HEIGHT);

  useEffect(() => void scroller.current?.scrollTo(0, 0), [filter, sortByTokens]);

  const toggleServer = (server: string): void =>
    setCollapsedServers(collapsedServers.symmetricDifference(new Set([server])));
  return (
    <div ref={scroller} className="flex min-h-0 flex-1 flex-col overflow-y-auto [scrollbar-gutter:stable]">
      {rows.length === 0 && <Empty>No tool matches “{filter}”. Try fewer words.</Empty>}
      <ul
        aria-label="Tools"
        aria-keyshortcuts="ArrowUp ArrowDown"
        onKeyDown={handleRowNavigation}
        className="relative shrink-0"
        style={{ height: rows.length * ROW_HEIGHT }}
      >
        {rows.slice(start, end).map((row, offset) => (
          <li
            // A server's key is its first tool, so that its row keeps the focus when it is renamed.
            key={"tool" in row ? `tool ${row.tool.name}` : `server ${row.names[0]}`}
            className="absolute inset-x-0 top-0"
            aria-posinset={start + offset + 1}
            aria-setsize={rows.length}
            style={{ height: ROW_HEIGHT, transform: `translateY(${(start + offset) * ROW_HEIGHT}px)` }}
          >
            {"tool" in row ? (
              <ToolRow
                tool={row.tool}
                tokenCount={tokenCounts[row.catalogIndex]}
                maxTokenCount={maxTokenCount}
                state={
                  upFront.has(row.tool.name) ? "up front" : loaded?.includes(row.tool.name) ? "loaded" : "deferred"
                }
              />
            ) : (
              <ServerRow
                {...row}
                collapsed={collapsedServers.has(row.server)}
                allUpFront={row.names.every((name) => upFront.has(name))}
                onToggle={() => toggleServer(row.server)}
                onRename={() => setServerToRename(row.server)}
              />
            )}
          </li>
        ))}
      </ul>
      {serverToRename !== undefined && (
        <RenameServerDialog server={serverToRename} onClose={() => setServerToRename(undefined)} />
      )}
    </div>
  );
}

/** Rows rendered beyond each edge, so that scrolling and the arrow keys find them already mounted. */
const OVERSCAN_ROWS = 8;

/** The rows of equal height that a scrolling element shows, from `start` up to but not including `end`. */
function useVisibleRows(scroller: RefObject<HTMLElement | null>, rowHeight: number): { start: number; end: number } {
  const [start, setStart] = useState(0);
  const [count, setCount] = useState(0);
  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const onScroll = (): void => setStart(Math.max(0, Math.floor(element.scrollTop / rowHeight) - OVERSCAN_ROWS));
    const observer = new ResizeObserver(() =>
      setCount(Math.ceil(element.clientHeight / rowHeight) + 2 * OVERSCAN_ROWS),
    );
    observer.observe(element);
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [scroller, rowHeight]);
  return { start, end: start + count };
}
