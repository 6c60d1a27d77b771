import { changePlayground } from "@/lib/browser/persistence/playground-store";
import { describeStorageFailure, toSave, type SaveSlot } from "@/lib/browser/persistence/save-slot";
import {
  deleteSavedPlayground,
  listSavedEntries,
  readSavedPlayground,
  renameSavedPlayground,
  writeSavedPlayground,
  type SavedEntry,
} from "@/lib/browser/persistence/saved-database";
import { FORMAT_VERSION, type PlaygroundDocument } from "@/lib/core/document/playground";
import { createRandomId } from "@/lib/core/util/ids";
import { broadcastChange, getActiveSlot, openWithOrigin, removeSlot, useAutosave } from "./autosave";
import { openSample, openSavedPlayground } from "./open-saved";

export interface SavedRow extends SavedEntry {
  shown: boolean;
  /** Its latest changes are only in this tab. */
  unsaved: boolean;
  newer: boolean;
}

const findSlot = (id: string): SaveSlot | undefined => useAutosave.getState().slots.find((slot) => slot.id === id);

/** This browser's playgrounds. Those that this tab failed to save are listed first. */
export async function listRows(): Promise<{ rows: SavedRow[]; failure?: string }> {
  const failed = useAutosave.getState().slots.filter(({ failure }) => failure);
  const unsavedEntries = failed.map(({ id, playground }) => toSave(id, playground).entry);
  let failure: string | undefined;
  const stored = await listSavedEntries().catch((error: unknown) => {
    failure = describeStorageFailure(error);
    return [];
  });
  const rows = [...unsavedEntries, ...stored.filter(({ id }) => !findSlot(id)?.failure)].map((entry) => ({
    ...entry,
    shown: entry.id === getActiveSlot()?.id,
    unsaved: unsavedEntries.includes(entry),
    newer: entry.version > FORMAT_VERSION,
  }));
  return { rows, failure };
}

export async function loadPlayground(id: string): Promise<PlaygroundDocument> {
  const playground = findSlot(id)?.playground ?? (await readSavedPlayground(id))?.playground;
  if (!playground) throw new Error("It has been deleted in another tab.");
  return playground;
}

export async function renamePlayground(id: string, title: string): Promise<void> {
  const slot = findSlot(id);
  if (!slot) return broadcastChange(await renameSavedPlayground(id, title));
  if (slot === getActiveSlot()) changePlayground((playground) => ({ ...playground, title }));
  else slot.playground = { ...slot.playground, title };
  await slot.save();
}

export async function duplicatePlayground(id: string): Promise<void> {
  const playground = await loadPlayground(id);
  broadcastChange(
    await writeSavedPlayground(toSave(createRandomId(12), { ...playground, title: `${playground.title} (copy)` })),
  );
}

/** Resolves to the undo function. If the active playground is deleted, the newest remaining one opens. */
export async function deletePlayground(id: string): Promise<() => Promise<void>> {
  const slot = findSlot(id);
  const wasActive = slot !== undefined && slot === getActiveSlot();
  await slot?.save();
  const restore = await deleteSavedPlayground(id);
  removeSlot(id);
  broadcastChange({ id, deleted: true });
  if (wasActive) {
    const next = (await listSavedEntries()).find(({ version }) => version <= FORMAT_VERSION);
    if (!next || !(await openSavedPlayground(next.id))) await openSample();
  }
  broadcastChange();
  return async () => {
    await restore();
    if (slot && (wasActive || slot.failure)) openWithOrigin(slot, slot.playground);
    slot?.setDeleted(false);
    broadcastChange({ id, deleted: false });
  };
}
