import { FORMAT_VERSION } from "@/lib/core/document/playground";
import type { SaveSlot } from "./save-slot";
import { writeSavedPlayground, type SaveRecord } from "./saved-database";

// An unloading page cannot wait for IndexedDB, so unwritten changes go to localStorage, which is synchronous. The next
// page load completes the write.

const PREFIX = "deferlab:unsaved:";

/** The approximate localStorage quota. A longer part is skipped without being serialized. */
const MAX_STORAGE_LENGTH = 5e6;

/** Writes the unsaved changes of `slot` to localStorage. Returns whether the page can unload without data loss. */
export function writePendingSave(slot: SaveSlot): boolean {
  const save = slot.getPendingSave();
  if (!save) return true;
  if (slot.failure) return false;
  const key = slot.pendingSaveKey ?? `${PREFIX}${slot.id}:${save.entry.revision}`;
  const parts = Object.fromEntries(Object.entries(save.parts).filter(([id]) => !slot.hasStored(id)));
  // With all parts, the save can become a copy if another tab has changed the original. They may exceed the quota, so
  // the fallback has only the new parts.
  for (const candidate of [save, { ...save, parts }]) {
    try {
      if (Object.values(candidate.parts).some(({ length }) => length > MAX_STORAGE_LENGTH)) continue;
      localStorage.setItem(key, JSON.stringify(candidate));
      slot.pendingSaveKey = key;
      return true;
    } catch {
      continue;
    }
  }
  return false;
}

/** Called after a successful write, in case the page did not unload after all. */
export function deletePendingSave(slot: SaveSlot): void {
  if (slot.pendingSaveKey !== undefined) localStorage.removeItem(slot.pendingSaveKey);
  slot.pendingSaveKey = undefined;
}

function listPendingSaveKeys(): string[] {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  } catch {
    // Storage is blocked, so there are no pending saves.
    return [];
  }
}

/**
 * Writes pending saves to IndexedDB, and maps each original id to the id it was saved under. A failed write is retried
 * on the next page load.
 */
export async function flushPendingSaves(): Promise<Map<string, string>> {
  const savedIds = new Map<string, string>();
  for (const key of listPendingSaveKeys()) {
    try {
      const save = JSON.parse(localStorage.getItem(key) ?? "") as SaveRecord;
      if (save.entry.version > FORMAT_VERSION) continue;
      savedIds.set(save.entry.id, (await writeSavedPlayground(save)).id);
      localStorage.removeItem(key);
    } catch {
      continue;
    }
  }
  return savedIds;
}
