import { create } from "zustand";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import type { ImportWarning } from "@/lib/core/catalog/problems/problem";
import type { Setup } from "@/lib/core/run/setup";
import type { CatalogChange, TruncatedList } from "./catalog-change";

/** A setup with its catalog's text. */
export interface CatalogSnapshot {
  setup: Setup;
  text: string;
}

export interface CatalogDelta {
  before: CatalogSnapshot;
  after: CatalogSnapshot;
  renames: Map<string, string>;
}

interface AppliedChange {
  /** The resulting catalog's id, and the playground's `opened` counter at the time. */
  catalog: string;
  opened: number;
  notices: TruncatedList<ImportWarning>;
  delta?: CatalogDelta;
  undo?(): void;
}

/** Each change retains the catalog that it replaced, so only a few are stored for Revert. */
const UNDO_DEPTH = 5;

export const useAppliedChanges = create<{ changes: AppliedChange[] }>(() => ({ changes: [] }));

/** The change that produced `catalog`, if it was made in this session. */
export function useLastChange(catalog: string): AppliedChange | undefined {
  const opened = usePlayground((state) => state.opened);
  return useAppliedChanges(({ changes }) =>
    changes.findLast((change) => change.catalog === catalog && change.opened === opened),
  );
}

export function recordChange({ id, notices }: CatalogChange, undoInfo?: Pick<AppliedChange, "delta" | "undo">): void {
  const change = { catalog: id, opened: usePlayground.getState().opened, notices, ...undoInfo };
  useAppliedChanges.setState(({ changes }) => ({ changes: [...changes, change].slice(-UNDO_DEPTH) }));
}

/** The removed and skipped tools of `setup` after `change`. A skipped tool is forgotten once it has been imported. */
export function getImportHistory(change: CatalogChange, setup?: Setup): Pick<Setup, "removedTools" | "skippedTools"> {
  const previous = change.isReplacement ? undefined : setup;
  const names = new Set(previous?.skippedTools && change.tools.map(({ name }) => name));
  const skipped = [
    ...(previous?.skippedTools ?? []).filter(({ tool }) => tool === undefined || !names.has(tool)),
    ...change.notices.items.flatMap(({ rule, tool, message }) => (rule === "set-aside" ? { tool, message } : [])),
  ];
  const skippedTools = [...new Map(skipped.map((entry) => [entry.message, entry])).values()];
  const removedTools = [...new Set([...(previous?.removedTools ?? []), ...(change.removedTools ?? [])])];
  return {
    removedTools: removedTools.length > 0 ? removedTools : undefined,
    skippedTools: skippedTools.length > 0 ? skippedTools : undefined,
  };
}
