import { create } from "zustand";
import { shallow } from "zustand/shallow";
import { getEndpointMetadata, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { useProbeResults } from "@/lib/browser/backend/probe-results";
import { dismissErrorsByCause, notifyError } from "@/lib/browser/notifications/toast-store";
import { getPlayground, getRun, usePlayground } from "@/lib/browser/persistence/playground-store";
import { applyChunkDelta, getChunkTexts, type RequestChunk, type TextsById } from "@/lib/core/json/chunks";
import { getBranch, getChunkIdsAt, getTurnRef, type TurnRef } from "@/lib/core/run/branches";
import type { RunContext } from "@/lib/core/run/read-branch";
import { formatToolsPlaceholder, isToolsPlaceholder } from "@/lib/core/run/request-chunks";
import type { Run } from "@/lib/core/run/run";
import { findPendingSearchIndex, type RunSnapshot, type StepView } from "@/lib/core/run/run-view";
import type { Setup } from "@/lib/core/run/setup";
import { isCatalogCounted, syncCatalog, useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { getRunSearchUrl, storeSearches, useExternalSearch, usesHybridSearch } from "./search-store";
import { getDeclaredToolTexts, getRunViewUpdate } from "./run-client";

export interface RunSnapshotWithTexts extends RunSnapshot {
  /** The document's texts when the view was built. */
  texts: TextsById;
}

/** The run with the worker's view of it. The two always match, and briefly lag the document. */
export const useRunSnapshot = create<{ snapshot?: RunSnapshotWithTexts }>(() => ({}));

export function getRunContext(): RunContext {
  return { search: getPlayground().search, results: getPlayground().results, endpoint: getEndpointMetadata() };
}

const getSnapshotInputs = (): object => ({
  run: getRun(),
  weighed: isCatalogCounted(getRun().setup),
  searchUrl: getRunSearchUrl(),
  ...getRunContext(),
});

let snapshotInputs: object | undefined;
let pendingSnapshot: Promise<RunSnapshotWithTexts> | undefined;

/** One job at a time; a result whose inputs have changed by the time it arrives is discarded and requested again. */
async function refreshSnapshot(): Promise<RunSnapshotWithTexts> {
  for (;;) {
    const [requestInputs, run, { texts }] = [getSnapshotInputs(), getRun(), getPlayground()];
    const cachedSteps = new Map(useRunSnapshot.getState().snapshot?.view.steps.map((step) => [step.key, step]));
    const [result] = await Promise.allSettled([
      getRunViewUpdate(run, getRunContext(), isCatalogCounted(run.setup), [...cachedSteps.keys()]),
    ]);
    if (!shallow(requestInputs, getSnapshotInputs())) continue;
    if (result.status === "rejected") throw result.reason;
    const steps = result.value.steps.map((step) =>
      typeof step === "string" ? (cachedSteps.get(step) as StepView) : step,
    );
    const view = { ...result.value, steps };
    // A lexical strategy sends nothing, so it needs no click. Its ranking is stored before the turn is displayed.
    const turnIndex = getRunSearchUrl() || usesHybridSearch() ? undefined : findPendingSearchIndex(view);
    if (turnIndex !== undefined) {
      const failure = await storeSearches({ run, view }, getRunContext(), turnIndex);
      if (failure) throw new Error(failure);
      continue;
    }
    snapshotInputs = requestInputs;
    useRunSnapshot.setState({ snapshot: { run, view, texts } });
    return { run, view, texts };
  }
}

/** Resolves to a snapshot that matches the current document. */
export async function getCurrentSnapshot(): Promise<RunSnapshotWithTexts> {
  const { snapshot } = useRunSnapshot.getState();
  if (snapshot && shallow(snapshotInputs, getSnapshotInputs())) return snapshot;
  pendingSnapshot ??= refreshSnapshot().finally(() => (pendingSnapshot = undefined));
  await pendingSnapshot;
  return getCurrentSnapshot();
}

/** Subscribes to the stores, to keep the snapshot and the catalog's tool list up to date. */
export function startSnapshotSync(): void {
  const syncSnapshot = (): void => {
    if (usePlayground.getState().opened === 0) return;
    // The tool list is requested first: after an import it is what the user is waiting for.
    Promise.all([syncCatalog(getCurrentSnapshot), getCurrentSnapshot()]).then(
      () => dismissErrorsByCause(syncSnapshot),
      (error: unknown) => notifyError(error, syncSnapshot),
    );
  };
  for (const store of [usePlayground, useEndpoints, useProbeResults, useCatalog, useExternalSearch])
    store.subscribe(syncSnapshot);
  syncSnapshot();
}

/** The step selected in the inspector. */
export function useSelectedStep(): { turnIndex: number; step?: StepView } {
  const selected = usePlayground(({ playground }) => playground.view.selected);
  const steps = useRunSnapshot(({ snapshot }) => snapshot?.view.steps);
  const last = (steps?.length ?? 1) - 1;
  const turnIndex = Math.min(selected ?? last, last);
  return { turnIndex, step: steps?.[turnIndex] };
}

/** The request's model, if a hand edit has made it differ from `setup.model`. */
export function useEditedModel(): string | undefined {
  return useRunSnapshot(({ snapshot }) =>
    snapshot?.view.target.model === snapshot?.run.setup.model ? undefined : snapshot?.view.target.model,
  );
}

/**
 * The chunks of the request at `turnIndex`: the document's, which is ahead of `snapshot` while the user types, or else
 * the computed request's. A long `tools` chunk that the page lacks is returned as a placeholder.
 */
export function getRequestChunks(
  run: Run,
  turnIndex: number,
  texts: TextsById,
  snapshot: RunSnapshotWithTexts | undefined,
): RequestChunk[] | undefined {
  const branch = getBranch(run);
  const next =
    snapshot?.run.id === run.id && snapshot.run.leaf === run.leaf && turnIndex === branch.length
      ? snapshot.view.next
      : undefined;
  if (!branch[turnIndex] && !next) return undefined;
  const ids = next
    ? applyChunkDelta(getChunkIdsAt(branch, turnIndex - 1), next.request)
    : getChunkIdsAt(branch, turnIndex);
  return ids.map((id) => ({
    id,
    text: texts[id] ?? next?.texts[id] ?? snapshot?.texts[id] ?? formatToolsPlaceholder(id),
  }));
}

/** The texts of `request`, with a `tools` placeholder replaced by the full text. */
export async function resolveRequestTexts(request: readonly RequestChunk[], setup: Setup): Promise<TextsById> {
  const { texts } = getPlayground();
  const localTexts = getChunkTexts(request.filter((chunk) => !isToolsPlaceholder(chunk)));
  const placeholderId = request.find(isToolsPlaceholder)?.id;
  if (placeholderId === undefined) return localTexts;
  return {
    ...localTexts,
    ...(texts[placeholderId] === undefined
      ? await getDeclaredToolTexts(setup)
      : { [placeholderId]: texts[placeholderId] }),
  };
}

/**
 * A stable reference to the displayed request at `turnIndex`, for an edit that may be applied after the screen has
 * changed.
 */
export function getDisplayedTurnRef(turnIndex: number): TurnRef {
  return getTurnRef(useRunSnapshot.getState().snapshot?.run ?? getRun(), turnIndex);
}
