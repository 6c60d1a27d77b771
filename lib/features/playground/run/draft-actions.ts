import { notifyError } from "@/lib/browser/notifications/toast-store";
import { changeUndoably } from "@/lib/browser/notifications/undo";
import {
  changePlayground,
  changeRun,
  changeView,
  getPlayground,
  getRun,
  usePlayground,
} from "@/lib/browser/persistence/playground-store";
import { readSessionItem, writeSessionItem } from "@/lib/browser/persistence/preferences";
import { withRun } from "@/lib/core/document/playground";
import { computeChunkDelta, type RequestChunk } from "@/lib/core/json/chunks";
import {
  findTurnIndexAfter,
  getBranch,
  getNodeChunkIds,
  getSiblings,
  hasChunkIds,
  withDraft,
  withoutDraft,
  withoutEdit,
  type TurnRef,
} from "@/lib/core/run/branches";
import type { RequestEdit } from "@/lib/core/run/edit-request";
import type { EncodedRequest, Run } from "@/lib/core/run/run";
import { isCatalogCounted } from "@/lib/features/playground/catalog/catalog-store";
import { applyRequestEdit, isComputedRequest } from "./run-client";
import { getCurrentSnapshot, getRunContext, resolveRequestTexts, useRunSnapshot } from "./run-snapshot-store";

let editQueue: Promise<void> = Promise.resolve();
let queuedEditCount = 0;

/** Edits apply in the order that they were made, each to the result of the last. */
function enqueueEdit(edit: () => Promise<void>): Promise<void> {
  const { opened } = usePlayground.getState();
  queuedEditCount++;
  editQueue = editQueue
    .then(() => (usePlayground.getState().opened === opened ? edit() : undefined))
    .catch(notifyError)
    .finally(() => queuedEditCount--);
  return editQueue;
}

export const waitForEdits = (): Promise<void> => editQueue;

/** Whether the worker is still processing an edit, which is therefore not yet in the document. */
export const hasQueuedEdits = (): boolean => queuedEditCount > 0;

/**
 * An edit that equals a sibling or the computed request needs no draft. Returns the sibling, `{}` for the computed
 * request, or undefined.
 */
async function findDuplicateRequest(
  run: Run,
  parentId: string | null,
  { request }: EncodedRequest,
): Promise<{ id?: string } | undefined> {
  const siblings = getSiblings(run, parentId);
  if (siblings.length === 0) {
    return (await isComputedRequest(run, getRunContext(), isCatalogCounted(run.setup), parentId, request))
      ? {}
      : undefined;
  }
  return siblings.find(({ id }) => hasChunkIds(run, parentId, request, getNodeChunkIds(run, id)));
}

/**
 * Stores the request that `write` builds from the run's state when the edit is dequeued. The run need not be current
 * any longer.
 */
export function rewriteRequest(
  turnRef: TurnRef,
  write: (run: Run) => Promise<EncodedRequest | undefined>,
  change = changePlayground,
): Promise<void> {
  const { runId, parentId } = turnRef;
  return enqueueEdit(async () => {
    const { runs, texts } = getPlayground();
    const before = runs.find(({ id }) => id === runId);
    const written = before && (await write(before));
    if (!before || !written) return;
    const duplicate = await findDuplicateRequest(before, parentId, written);
    change(
      (playground) => {
        const run = playground.runs.find(({ id }) => id === runId);
        // The first request is derived from the setup, so an edit based on another setup is stale.
        if (run?.setup !== before.setup) return playground;
        if (duplicate) return withRun(playground, withoutEdit(run, parentId, duplicate.id));
        // Editing the request that a follow-up produced moves the follow-up into the draft.
        const followUp =
          before.leaf === parentId && run.followUp === before.followUp && isAwaitingFollowUp(before)
            ? ""
            : run.followUp;
        return withRun(playground, withDraft({ ...run, followUp }, parentId, written));
      },
      { ...texts, ...written.texts },
    );
    if (getRun().id === runId) changeView({ selected: duplicate?.id ? getBranch(before, parentId).length : null });
  });
}

/** Whether the run's last turn called nothing, so that only a follow-up can come next. */
function isAwaitingFollowUp({ id, leaf }: Run): boolean {
  const { snapshot } = useRunSnapshot.getState();
  const turnIndex = snapshot?.run.id === id ? findTurnIndexAfter(snapshot.run, leaf) : undefined;
  return snapshot?.view.steps[(turnIndex ?? 0) - 1]?.calls.length === 0;
}

/** Sets the request at `turnRef` to the editor's content. On a turn that was sent, this starts a branch. */
export function setRequest(turnRef: TurnRef, request: readonly RequestChunk[]): Promise<void> {
  const computed = useRunSnapshot.getState().snapshot?.view.next?.results;
  return rewriteRequest(turnRef, async (run) => {
    const turnIndex = findTurnIndexAfter(run, turnRef.parentId);
    if (turnIndex === undefined) return undefined;
    const branch = getBranch(run);
    return {
      request: computeChunkDelta(
        getNodeChunkIds(run, turnRef.parentId),
        request.map(({ id }) => id),
      ),
      results: branch[turnIndex] ? branch[turnIndex].results : computed,
      texts: await resolveRequestTexts(request, run.setup),
    };
  });
}

const pendingEdits = new Set<[TurnRef, RequestEdit]>();

/**
 * An edit that the worker is processing is not yet in the document, so it is stored in sessionStorage in case of a
 * reload.
 */
function persistPendingEdits(): void {
  writeSessionItem("pending-edits", [...pendingEdits]);
}

/** Reapplies the edits that a reload interrupted. Edits are idempotent. */
export function resumeEdits(): void {
  const edits = readSessionItem<[TurnRef, RequestEdit][]>("pending-edits") ?? [];
  for (const [turnRef, edit] of edits) void editStep(turnRef, edit);
}

/** Settles once the screen shows the edit. */
export async function editStep(turnRef: TurnRef, edit: RequestEdit): Promise<void> {
  const entry: [TurnRef, RequestEdit] = [turnRef, edit];
  pendingEdits.add(entry);
  persistPendingEdits();
  await rewriteRequest(turnRef, (run) =>
    applyRequestEdit(run, getRunContext(), isCatalogCounted(run.setup), turnRef.parentId, edit),
  );
  pendingEdits.delete(entry);
  persistPendingEdits();
  await getCurrentSnapshot().catch(notifyError);
}

export function discardDraft(): void {
  const run = withoutDraft(getRun());
  if (run !== getRun()) changeUndoably("Draft discarded.", (playground) => withRun(playground, run));
}

/** Queued edits are applied first, to the branch that they were made on. */
export function showBranch(leaf: string): void {
  const { id } = getRun();
  function selectBranch(): void {
    if (getRun().id !== id) return;
    changeRun((run) => ({ ...run, leaf }));
    changeView({ selected: null });
  }
  if (hasQueuedEdits()) void enqueueEdit(async () => selectBranch());
  else selectBranch();
}
