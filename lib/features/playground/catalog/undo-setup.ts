import { dismissErrorsByCause, notifyError, notifyUndoable } from "@/lib/browser/notifications/toast-store";
import { changePlayground, getPlayground, getRun, usePlayground } from "@/lib/browser/persistence/playground-store";
import { getCurrentRun, withRun, type PlaygroundDocument } from "@/lib/core/document/playground";
import type { RequestChunk } from "@/lib/core/json/chunks";
import type { Setup } from "@/lib/core/run/setup";
import { revertChange } from "@/lib/core/util/revert-change";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";
import { loadJobs } from "@/lib/features/worker-client";
import { useAppliedChanges, type CatalogDelta, type CatalogSnapshot } from "./applied-changes";

export function getCatalogSnapshot(): CatalogSnapshot {
  const { setup } = getRun();
  return { setup, text: getPlayground().texts[setup.catalog] as string };
}

export const invertRenames = (renames: Map<string, string>): Map<string, string> =>
  new Map([...renames].map(([from, to]) => [to, from]));

const withRenamedUpFront = (setup: Setup, renames: Map<string, string>): Setup => ({
  ...setup,
  upFront: setup.upFront.map((name) => renames.get(name) ?? name),
});

async function revertDelta(
  { before, after, renames }: CatalogDelta,
  current: CatalogSnapshot,
): Promise<CatalogSnapshot> {
  const toCatalogChunk = ({ setup, text }: CatalogSnapshot): RequestChunk => ({ id: setup.catalog, text });
  const { id, text } =
    before.setup.catalog === after.setup.catalog
      ? toCatalogChunk(current)
      : current.setup.catalog === after.setup.catalog
        ? toCatalogChunk(before)
        : await (
            await loadJobs("catalog")
          ).reverseChange(toCatalogChunk(before), toCatalogChunk(after), toCatalogChunk(current), renames);
  const setup = withRenamedUpFront(
    revertChange(withRenamedUpFront(before.setup, renames), after.setup, current.setup),
    invertRenames(renames),
  );
  return { setup: { ...setup, catalog: id }, text };
}

/**
 * If nothing has changed since, restores the previous run as it was. Otherwise the undo is applied as a new setup
 * change.
 */
async function restoreSetup(delta: CatalogDelta, previous: PlaygroundDocument, resultRunId: string): Promise<boolean> {
  const [current, before] = [getRun(), getCurrentRun(previous)];
  const { setup, text } = await revertDelta(delta, getCatalogSnapshot());
  if (getRun().setup !== current.setup) return restoreSetup(delta, previous, resultRunId);
  const texts = { ...previous.texts, [setup.catalog]: text };
  const untouched = current.id === resultRunId && current.turns.length + current.drafts.length === 0;
  if (!untouched || JSON.stringify(setup) !== JSON.stringify(before.setup)) {
    // A member that the change added must be set to undefined; omitting it would preserve it.
    const cleared = Object.fromEntries(Object.keys(current.setup).map((key) => [key, undefined]));
    return changeSetup({ ...cleared, ...setup }, texts);
  }
  changePlayground((playground) => {
    const others = playground.runs.filter(({ id }) => id !== current.id);
    const forkedFrom = others.some(({ id }) => id === before.id);
    if (forkedFrom) return { ...playground, runs: others, runId: before.id };
    return withRun(playground, current.id === before.id ? before : { ...current, setup });
  }, texts);
  return true;
}

/** Removes `undone` from every later change, so that undoing in any order ends in the initial state. */
async function rebaseLaterChanges(undone: CatalogDelta): Promise<void> {
  const { changes } = useAppliedChanges.getState();
  const changeIndex = changes.findIndex(({ delta }) => delta === undone);
  if (changeIndex < 0) return;
  for (const laterChange of changes.slice(changeIndex + 1)) {
    if (!laterChange.delta) continue;
    laterChange.delta.before = await revertDelta(undone, laterChange.delta.before);
    laterChange.delta.after = await revertDelta(undone, laterChange.delta.after);
    laterChange.catalog = laterChange.delta.after.setup.catalog;
  }
  useAppliedChanges.setState((state) => ({ changes: state.changes.filter(({ delta }) => delta !== undone) }));
}

let undoQueue: Promise<void> = Promise.resolve();

/** Offers to undo the setup change `delta`, and calls `onUndone` afterward. Undos are serialized. */
export function offerUndo(
  message: string,
  delta: CatalogDelta,
  previous: PlaygroundDocument,
  onUndone?: () => void,
): () => Promise<void> {
  const [{ id }, { opened }] = [getRun(), usePlayground.getState()];
  let undone = false;
  async function applyUndo(): Promise<void> {
    if (undone || usePlayground.getState().opened !== opened || !(await restoreSetup(delta, previous, id))) return;
    undone = true;
    dismissErrorsByCause(undo);
    onUndone?.();
    await rebaseLaterChanges(delta);
  }
  const undo = (): Promise<void> =>
    (undoQueue = undoQueue.then(applyUndo).catch((error) => void notifyError(error, undo)));
  notifyUndoable(message, undo);
  return undo;
}

/** `changeSetup` with undo, for a change that replaces many choices at once. */
export async function changeSetupUndoably(changes: Partial<Setup>, message: string): Promise<void> {
  const [previous, before] = [getPlayground(), getCatalogSnapshot()];
  if (!(await changeSetup(changes)) || getRun().setup === before.setup) return;
  offerUndo(message, { before, after: getCatalogSnapshot(), renames: new Map() }, previous);
}
