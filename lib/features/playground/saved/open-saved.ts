import { showToast } from "@/lib/browser/notifications/toast-store";
import { flushPendingSaves } from "@/lib/browser/persistence/pending-save";
import { readPreference, readTabSession } from "@/lib/browser/persistence/preferences";
import { readSavedPlayground } from "@/lib/browser/persistence/saved-database";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { createPlayground, type View } from "@/lib/core/document/playground";
import { getErrorMessage } from "@/lib/core/util/result";
import { openWithOrigin, useAutosave } from "./autosave";

/** Opens the default example. It is saved only once it is changed. */
export async function openSample(view?: View): Promise<void> {
  const { title, prompts, upFront, load } = EXAMPLE_CATALOGS.company;
  const playground = createPlayground(title, await load(), { prompt: prompts[0], upFront });
  openWithOrigin({ sample: true }, { ...playground, view: view ?? playground.view });
}

/** Resolves to whether playground `id` still exists. */
export async function openSavedPlayground(id: string, view?: View): Promise<boolean> {
  const existingSlot = useAutosave.getState().slots.find((slot) => slot.id === id);
  if (existingSlot) {
    openWithOrigin(existingSlot, existingSlot.playground);
    return true;
  }
  const saved = await readSavedPlayground(id);
  if (saved) openWithOrigin({ entry: saved.entry }, { ...saved.playground, view: view ?? saved.playground.view });
  return saved !== undefined;
}

/** A reloaded tab reopens its own playground, and a new tab opens the most recently used one. */
export async function openLastPlayground(): Promise<void> {
  const tab = readTabSession();
  const id = tab ? tab.id : readPreference("playground");
  const savedIds = await flushPendingSaves();
  try {
    if (id !== undefined && (await openSavedPlayground(savedIds.get(id) ?? id, tab?.view))) return;
  } catch (error) {
    showToast({
      text: `Your last playground cannot be opened, and is left as it is. ${getErrorMessage(error)}`,
      tone: "error",
    });
  }
  await openSample(id === undefined ? tab?.view : undefined);
}
