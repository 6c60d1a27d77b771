import { create } from "zustand";
import { interruptSends, markUnloadStart } from "@/lib/browser/backend/page-unload";
import { useTasks } from "@/lib/browser/notifications/task-store";
import { dismissErrorsByCause, notifyError, showToast } from "@/lib/browser/notifications/toast-store";
import { deletePendingSave, writePendingSave } from "@/lib/browser/persistence/pending-save";
import { changePlayground, openPlayground, usePlayground } from "@/lib/browser/persistence/playground-store";
import { writePreference, writeSessionItem } from "@/lib/browser/persistence/preferences";
import { SaveSlot, type PlaygroundOrigin } from "@/lib/browser/persistence/save-slot";
import { readSavedPlayground, type SavedEntry } from "@/lib/browser/persistence/saved-database";
import { withTexts, type PlaygroundDocument } from "@/lib/core/document/playground";
import { hasQueuedEdits } from "@/lib/features/playground/run/draft-actions";

interface AutosaveState {
  activeSlot?: SaveSlot;
  /** The active slot, and any that were closed before they could be saved: those exist only in this tab. */
  slots: SaveSlot[];
}

/** Changes whenever the saved list may have, in this tab or another. */
export const useAutosave = create<AutosaveState>(() => ({ slots: [] }));

export const getActiveSlot = (): SaveSlot | undefined => useAutosave.getState().activeSlot;

let broadcastChannel: BroadcastChannel | undefined;
let pendingOrigin: PlaygroundOrigin | SaveSlot | undefined;

function persistActivePlayground(markLastUsed: boolean): void {
  const slot = getActiveSlot();
  if (!slot) return;
  const id = slot.listed || slot.getPendingSave() ? slot.id : undefined;
  writeSessionItem("tab", { id, view: slot.playground.view });
  if (markLastUsed && id !== undefined) writePreference("playground", id);
}

function pruneSlots(): void {
  useAutosave.setState(({ activeSlot, slots }) => ({
    slots: slots.filter((slot) => slot === activeSlot || slot.getPendingSave()),
  }));
}

/** The written entry, or the id of a deleted or restored playground. */
type SavedListMessage = SavedEntry | { id: string; deleted: boolean };

/** Notifies every tab, including this one, that the saved list has changed. */
export function broadcastChange(message?: SavedListMessage): void {
  broadcastChannel?.postMessage(message);
  pruneSlots();
}

function syncTitle(title: string): void {
  if (usePlayground.getState().playground.title !== title) changePlayground((playground) => ({ ...playground, title }));
}

function onWritten(slot: SaveSlot, entry?: SavedEntry): void {
  if (!entry) return pruneSlots();
  dismissErrorsByCause(slot);
  if (!slot.getPendingSave()) deletePendingSave(slot);
  if (slot === getActiveSlot()) {
    persistActivePlayground(document.hasFocus());
    if (slot.playground.title !== usePlayground.getState().playground.title) {
      showToast({ text: `Another tab changed this playground, so this tab's version is now “${entry.title}”.` });
      syncTitle(entry.title);
    }
  }
  broadcastChange(entry);
}

function onDeleted(slot: SaveSlot, deleted: boolean): void {
  slot.setDeleted(deleted);
  if (!deleted) return dismissErrorsByCause(slot);
  showToast({
    text: `“${slot.playground.title}” was deleted in another tab. Keep it or change it to save it again.`,
    tone: "error",
    action: { label: "Keep it", run: () => void slot.saveAgain() },
    cause: slot,
  });
}

/** Opens the other tab's version of an outdated playground. A tab in the background waits until it has the focus. */
async function refreshOutdated(): Promise<void> {
  const slot = getActiveSlot();
  if (!slot?.outdated || !document.hasFocus()) return;
  const saved = await readSavedPlayground(slot.id);
  const isIdle = !slot.edited && !hasQueuedEdits() && useTasks.getState().all.length === 0;
  if (!saved || slot !== getActiveSlot() || !isIdle) return;
  const view = { ...slot.playground.view, selected: null };
  openWithOrigin({ entry: saved.entry }, { ...saved.playground, view });
}

/**
 * If both tabs have edited this playground, saves this tab's version as a copy immediately, so that a reload still
 * finds it.
 */
function onChanged(slot: SaveSlot, entry: SavedEntry): void {
  slot.acceptDuplicate(entry);
  if (!slot.isReplacedBy(entry)) syncTitle(entry.title);
  else if (slot.edited) void slot.saveAgain();
  else {
    slot.outdated = true;
    refreshOutdated().catch(notifyError);
  }
}

function onBroadcastMessage({ data: message }: MessageEvent<SavedListMessage | undefined>): void {
  const slot = getActiveSlot();
  if (slot && slot.id === message?.id) {
    if ("deleted" in message) onDeleted(slot, message.deleted);
    else onChanged(slot, message);
  }
  pruneSlots();
}

/** Returns a `changePlayground` bound to the playground that is open now, even if another is open when it is called. */
export function bindPlaygroundUpdater(): typeof changePlayground {
  const slot = getActiveSlot();
  return (change, texts) => {
    if (slot?.id === getActiveSlot()?.id) return changePlayground(change, texts);
    if (!slot || slot.deleted) return;
    slot.playground = withTexts(change(slot.playground), texts);
    void slot.save();
  };
}

/** `openPlayground` for a playground with an `origin`: a saved entry, link, file, example or existing slot. */
export function openWithOrigin(origin: PlaygroundOrigin | SaveSlot, playground: PlaygroundDocument): void {
  pendingOrigin = origin;
  openPlayground(playground);
}

/** Stops saving a playground that has been deleted. */
export function removeSlot(id: string): void {
  for (const slot of useAutosave.getState().slots) if (slot.id === id) slot.setDeleted(true);
  useAutosave.setState(({ activeSlot, slots }) => ({
    activeSlot: activeSlot?.id === id ? undefined : activeSlot,
    slots: slots.filter((slot) => slot.id !== id),
  }));
}

/** Writes pending saves, and returns whether the page can unload without data loss. */
function prepareForUnload(): boolean {
  markUnloadStart();
  return useAutosave.getState().slots.map(writePendingSave).every(Boolean) && !hasQueuedEdits();
}

export function startAutosave(): void {
  broadcastChannel = new BroadcastChannel("deferlab:saved");
  broadcastChannel.onmessage = onBroadcastMessage;

  usePlayground.subscribe(({ playground, opened }, previous) => {
    if (opened !== previous.opened) {
      const origin = pendingOrigin ?? { source: playground.example };
      const next = origin instanceof SaveSlot ? origin : new SaveSlot(playground, origin, onWritten);
      pendingOrigin = undefined;
      dismissErrorsByCause(getActiveSlot());
      useAutosave.setState(({ slots }) => ({
        activeSlot: next,
        slots: [next, ...slots.filter((slot) => slot !== next && slot.getPendingSave())],
      }));
    }
    const slot = getActiveSlot();
    if (!slot) return;
    slot.playground = playground;
    persistActivePlayground(opened !== previous.opened || document.hasFocus());
    void slot.save();
  });

  addEventListener("focus", () => {
    persistActivePlayground(true);
    refreshOutdated().catch(notifyError);
  });
  // Only `beforeunload` can prompt before work is lost, and phones send only `pagehide`.
  addEventListener("beforeunload", (event) => prepareForUnload() || event.preventDefault());
  // Promises settle between listeners, so a request that the first listener interrupts is stored as a turn before the
  // second runs.
  addEventListener("pagehide", interruptSends);
  addEventListener("pagehide", prepareForUnload);
}
