import { applyChunkDelta, type ChunkDelta } from "@/lib/core/json/chunks";
import { createRandomId } from "@/lib/core/util/ids";
import type { Draft, EncodedRequest, Run, Turn } from "./run";
import type { StepView } from "./run-view";

// A `turnIndex` indexes the active branch. The index one past its end is the next request, which is not stored.

const getNodes = (run: Run): Draft[] => [...run.turns, ...run.drafts];

/** From the first request to `leaf`. Only the last can be a draft. */
export function getBranch(run: Run, leaf = run.leaf): Draft[] {
  const byId = new Map(getNodes(run).map((node) => [node.id, node]));
  const branch: Draft[] = [];
  for (let node = byId.get(leaf ?? ""); node; node = byId.get(node.parentId ?? "")) {
    branch.push(node);
    // A corrupt document could make a turn its own ancestor.
    byId.delete(node.id);
  }
  return branch.reverse();
}

/** The last node of each branch, oldest first. */
export function getLeaves(run: Run): Draft[] {
  const parents = new Set(getNodes(run).map(({ parentId }) => parentId));
  return getNodes(run)
    .filter(({ id }) => !parents.has(id))
    .sort((a, b) => a.at - b.at);
}

const chunkIdCache = new WeakMap<Draft, readonly string[]>();

/** The chunk ids of the request at `turnIndex`; empty if `turnIndex` is negative. */
export function getChunkIdsAt(branch: readonly Draft[], turnIndex: number): readonly string[] {
  let cachedIndex = turnIndex;
  while (cachedIndex >= 0 && !chunkIdCache.has(branch[cachedIndex] as Draft)) cachedIndex--;
  const ids = branch
    .slice(cachedIndex + 1, turnIndex + 1)
    .reduce(
      (before, { request }) => applyChunkDelta(before, request),
      chunkIdCache.get(branch[cachedIndex] as Draft) ?? [],
    );
  if (branch[turnIndex]) chunkIdCache.set(branch[turnIndex], ids);
  return ids;
}

/** The chunk ids of the request of the turn or draft `id`; empty if `id` is null. */
export function getNodeChunkIds(run: Run, id: string | null): readonly string[] {
  const branch = getBranch(run, id);
  return getChunkIdsAt(branch, branch.length - 1);
}

/** Identifies the request that follows the turn `parentId` on the active branch of the run `runId`. */
export interface TurnRef {
  runId: string;
  parentId: string | null;
}

export function getTurnRef(run: Run, turnIndex: number): TurnRef {
  return { runId: run.id, parentId: getBranch(run)[turnIndex - 1]?.id ?? null };
}

/** Returns undefined if the turn `parentId` is not on the active branch. */
export function findTurnIndexAfter(run: Run, parentId: string | null): number | undefined {
  return parentId === null ? 0 : getBranch(run).findIndex(({ id }) => id === parentId) + 1 || undefined;
}

/** Adds a draft after the turn `parentId` and makes it the leaf. An existing turn there stays on its own branch. */
export function withDraft(run: Run, parentId: string | null, { request, results }: Omit<EncodedRequest, "texts">): Run {
  const activeDraft = run.drafts.find((draft) => draft.id === run.leaf && draft.parentId === parentId);
  const { id, at: createdAt } = activeDraft ?? { id: createRandomId(6), at: Date.now() };
  const drafts = [
    ...run.drafts.filter((draft) => draft !== activeDraft),
    { id, parentId, request, results, at: createdAt },
  ];
  return { ...run, drafts, leaf: id };
}

/** The children of `parentId`, except the active draft, which an edit replaces. */
export function getSiblings(run: Run, parentId: string | null): Draft[] {
  return [...run.turns, ...run.drafts.filter(({ id }) => id !== run.leaf)].filter((node) => node.parentId === parentId);
}

/** Whether applying the delta `request` to the request of `parentId` gives exactly `ids`. */
export function hasChunkIds(run: Run, parentId: string | null, request: ChunkDelta, ids: readonly string[]): boolean {
  return applyChunkDelta(getNodeChunkIds(run, parentId), request).join() === ids.join();
}

/**
 * Removes the active draft and activates the newest branch that includes the node `through`. Without one, `parentId`
 * becomes the leaf.
 */
export function withoutEdit(run: Run, parentId: string | null, through?: string): Run {
  const rest = { ...run, drafts: run.drafts.filter((draft) => draft.id !== run.leaf || draft.parentId !== parentId) };
  const includesNode = (leaf: string | null): boolean => getBranch(rest, leaf).some(({ id }) => id === through);
  return includesNode(run.leaf)
    ? rest
    : { ...rest, leaf: getLeaves(rest).findLast(({ id }) => includesNode(id))?.id ?? parentId };
}

/** Removes the draft at the end of the branch, and activates the newest remaining branch through its parent. */
export function withoutDraft(run: Run): Run {
  const parentId = run.drafts.find(({ id }) => id === run.leaf)?.parentId;
  if (parentId === undefined) return run;
  const rest = { ...run, drafts: run.drafts.filter(({ id }) => id !== run.leaf) };
  const leaf = getLeaves(rest).findLast(
    ({ id }) => parentId === null || getBranch(rest, id).some((node) => node.id === parentId),
  );
  return { ...rest, leaf: leaf?.id ?? null };
}

/** Sets the rankings of the turn `turnId`, or removes them if `rankings` is undefined. */
export function withRankings(run: Run, turnId: string | null, rankings: Turn["rankings"]): Run {
  const turns = run.turns.map((turn) => {
    if (turn.id !== turnId || turn.rankings === rankings) return turn;
    const changed = { ...turn, rankings };
    if (!rankings) delete changed.rankings;
    return changed;
  });
  return { ...run, turns };
}

/** Appends `turn` and makes it the leaf. Removes the draft that it was sent from, unless that was edited meanwhile. */
export function withTurn(run: Run, turn: Omit<Turn, "id">): Run {
  const id = createRandomId(6);
  // `results` holds the parent's rankings from now on.
  const { turns } = turn.results ? withRankings(run, turn.parentId, undefined) : run;
  return {
    ...run,
    turns: [...turns, { id, ...turn }],
    drafts: run.drafts.filter(({ parentId, request }) => parentId !== turn.parentId || request !== turn.request),
    leaf: id,
  };
}

/** Like `withTurn`, but preserves the leaf if the user has edited or switched branches since `sentFrom`. */
export function withLateTurn(run: Run, sentFrom: Run, turn: Omit<Turn, "id">): Run {
  const added = withTurn(run, turn);
  const moved = run.leaf !== sentFrom.leaf || getBranch(run).at(-1)?.request !== getBranch(sentFrom).at(-1)?.request;
  return moved && getLeaves(added).some(({ id }) => id === run.leaf) ? { ...added, leaf: run.leaf } : added;
}

/** Empties the follow-up once the step that was made from it is stored. Text typed since then stays. */
export function withoutFollowUp(run: Run, step: StepView | undefined): Run {
  return step?.state === "next" && step.said.includes(run.followUp) ? { ...run, followUp: "" } : run;
}
