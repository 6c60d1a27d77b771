import { getEndpointMetadata, selectEndpoint } from "@/lib/browser/backend/endpoint-store";
import { requestConfirmation } from "@/lib/browser/notifications/toast-store";
import { changeUndoably } from "@/lib/browser/notifications/undo";
import { changePlayground, changeView, getPlayground, getRun } from "@/lib/browser/persistence/playground-store";
import { getCurrentRun, withRun } from "@/lib/core/document/playground";
import type { TextsById } from "@/lib/core/json/chunks";
import { LOCAL_MODEL_ID } from "@/lib/core/providers/provider";
import { selectDeferringModel } from "@/lib/core/providers/target";
import { createRun, type Run } from "@/lib/core/run/run";
import type { Setup } from "@/lib/core/run/setup";
import { loadJobs } from "@/lib/features/worker-client";
import { useActivity } from "./activity-store";
import { hasQueuedEdits, waitForEdits } from "./draft-actions";

const hasSent = (run: Run): boolean => run.turns.length > 0 || useActivity.getState().sending?.runId === run.id;

/**
 * After a send, this starts a new run and retains the old one; if a hand edit would be lost, it asks for confirmation.
 * Otherwise it takes effect synchronously. Resolves to whether the change was made.
 */
export async function changeSetup(changes: Partial<Setup>, texts?: TextsById): Promise<boolean> {
  // An edit that the worker is still processing counts as a hand edit too.
  if (hasQueuedEdits()) await waitForEdits();
  const before = getRun();
  if (JSON.stringify({ ...before.setup, ...changes }) === JSON.stringify(before.setup)) return true;
  if (!hasSent(before) && before.drafts.length > 0) {
    const replace = await requestConfirmation({
      title: "Replace your edited request?",
      text: "Changing the setup rebuilds the first request, which discards your edits to it.",
      confirm: "Replace it",
    });
    if (!replace) return false;
  }
  changePlayground((playground) => {
    const run = getCurrentRun(playground);
    const setup = { ...run.setup, ...changes };
    return withRun(playground, hasSent(run) ? createRun(setup) : { ...run, setup, drafts: [], leaf: null });
  }, texts);
  return true;
}

/** Selects endpoint `id`, with a model and a surface that support deferral there. */
export async function chooseEndpoint(id: string): Promise<void> {
  const modelList = selectEndpoint(id);
  // No built-in table has a local server's models.
  if (id === LOCAL_MODEL_ID) await modelList;
  const { setup, drafts } = getRun();
  // An edited request specifies its own model.
  if (drafts.length > 0) return;
  await changeSetup(selectDeferringModel(getEndpointMetadata(), setup.model, setup.surface));
}

export function setDeferred(names: readonly string[], deferred: boolean): Promise<boolean> {
  const upFront = new Set(getRun().setup.upFront);
  for (const name of names) {
    if (deferred) upFront.delete(name);
    else upFront.add(name);
  }
  return changeSetup({ upFront: [...upFront] });
}

/**
 * A new run on the same setup. The old one stays in the list of runs. An opened request's setup was read from its
 * original text, so it takes the edits that were made since.
 */
export async function restartRun(): Promise<void> {
  useActivity.getState().busy?.abort();
  if (hasQueuedEdits()) await waitForEdits();
  const run = getRun();
  if (run.leaf === null) return;
  const isOpened = run.provider !== undefined || run.turns.some(({ recorded }) => recorded === "traffic");
  const { setup, texts } = isOpened
    ? await (await loadJobs("document")).getEditedSetup(run)
    : { ...run, texts: undefined };
  if (getRun() === run) changePlayground((playground) => withRun(playground, createRun(setup)), texts);
}

export function showRun(runId: string): void {
  changePlayground((playground) => ({ ...playground, runId }));
  changeView({ selected: null });
}

/** Deletes the current run, unless it is the only one. */
export function deleteRun(): void {
  const { runs } = getPlayground();
  const run = getRun();
  const runIndex = runs.indexOf(run);
  const neighbor = runs[runIndex - 1] ?? runs[runIndex + 1];
  if (!neighbor) return;
  if (useActivity.getState().sending?.runId === run.id) useActivity.getState().busy?.abort();
  changeView({ selected: null });
  changeUndoably(`Run ${runIndex + 1} deleted.`, (playground) => ({
    ...playground,
    runs: playground.runs.filter(({ id }) => id !== run.id),
    runId: neighbor.id,
  }));
}
