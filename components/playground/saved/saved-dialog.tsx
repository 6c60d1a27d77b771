import { useEffect, useState, type ReactNode } from "react";
import { create } from "zustand";
import { downloadBackup } from "@/components/share/download-playground";
import { useAsyncAction } from "@/components/share/use-async-action";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { OneFileButton } from "@/components/ui/file-button";
import { Empty } from "@/components/ui/pane";
import { useAutosave } from "@/lib/features/playground/saved/autosave";
import { openSample, openSavedPlayground } from "@/lib/features/playground/saved/open-saved";
import * as saved from "@/lib/features/playground/saved/saved-actions";
import { openFile } from "@/lib/features/share/open-shared";
import { SavedRow, type RowActions } from "./saved-row";

interface DeletedRow {
  row: saved.SavedRow;
  /** Resolves, once the playground is deleted, to the function that restores it. */
  deleting: Promise<() => Promise<void>>;
}

/**
 * A deleted playground retains its row, so that the list does not shift, and its Undo button while this tab is open.
 */
const useDeleted = create<{ deleted: DeletedRow[] }>(() => ({ deleted: [] }));

const removeDeletedRow = (deletion: DeletedRow): void =>
  useDeleted.setState(({ deleted }) => ({ deleted: deleted.filter((other) => other !== deletion) }));

export default function SavedDialog({ onClose }: { onClose(): void }): ReactNode {
  const saving = useAutosave();
  const [list, setList] = useState<Awaited<ReturnType<typeof saved.listRows>>>();
  const { deleted } = useDeleted();
  const { busy, failure, attempt } = useAsyncAction();

  useEffect(() => {
    let active = true;
    void saved.listRows().then((result) => active && setList(result));
    return () => void (active = false);
  }, [saving]);

  const actions: RowActions = {
    open: ({ id }) =>
      attempt(async () => ((await openSavedPlayground(id)) ? onClose() : "It has been deleted in another tab.")),
    rename: ({ id }, title) => attempt(() => saved.renamePlayground(id, title)),
    duplicate: ({ id }) => attempt(() => saved.duplicatePlayground(id)),
    download: ({ id }) => attempt(async () => downloadBackup(await saved.loadPlayground(id))),
    remove(row) {
      const deletion = { row, deleting: saved.deletePlayground(row.id) };
      useDeleted.setState({ deleted: [...deleted, deletion] });
      deletion.deleting.catch(() => removeDeletedRow(deletion));
      attempt(async () => void (await deletion.deleting));
    },
  };
  async function undoDeletion(deletion: DeletedRow): Promise<void> {
    const restore = await deletion.deleting;
    await restore();
    setList(await saved.listRows());
    removeDeletedRow(deletion);
  }
  // A playground that another tab has saved since its deletion is listed with its current data.
  const deletedRows = deleted.filter(
    ({ row }) => !list?.rows.some(({ id, at: savedAt }) => id === row.id && savedAt > row.at),
  );
  const rows = [
    ...(list?.rows ?? []).filter(({ id }) => !deletedRows.some(({ row }) => row.id === id)),
    ...deletedRows.map(({ row }) => row),
  ].sort((a, b) => b.at - a.at);

  const footer = (
    <>
      <OneFileButton
        label="Playground file"
        accept=".json,application/json"
        onFile={(file) => attempt(async () => (await openFile(file)) ?? onClose())}
      >
        Open a file
      </OneFileButton>
      <Button onClick={() => attempt(() => openSample().then(onClose))}>New playground</Button>
    </>
  );
  return (
    <Dialog title="Saved in this browser" onClose={onClose} footer={footer}>
      {failure && <Callout tone="bad">{failure}</Callout>}
      {list?.failure && <Callout tone="bad">The saved playgrounds cannot be listed. {list.failure}</Callout>}
      {list && rows.length === 0 ? (
        <Empty>Nothing is saved yet. A playground is saved here as soon as you change it or take a step.</Empty>
      ) : (
        <ul aria-label="Playgrounds" aria-busy={busy || !list} className="-m-2 divide-y">
          {rows.map((row) => {
            const deletion = deletedRows.find((other) => other.row === row);
            return (
              <SavedRow
                key={row.id}
                row={row}
                actions={actions}
                onUndo={deletion && (() => attempt(() => undoDeletion(deletion)))}
              />
            );
          })}
        </ul>
      )}
      {rows.length > 0 && (
        <p className="text-sm text-muted">
          Download saves a full backup, which includes secrets and text that you edited out. To send a playground to
          someone, use Share.
        </p>
      )}
    </Dialog>
  );
}
