import { getModelName } from "@/lib/core/providers/providers";
import { getBranch, getLeaves } from "@/lib/core/run/branches";
import { isRebuilt, isTurn, type Run } from "@/lib/core/run/run";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";

export interface ComparableRequest {
  /** The run, with `leaf` set to a branch that contains the request. */
  run: Run;
  id: string;
  turnIndex: number;
  label: string;
  /** The label of its run and branch, as in the Run pane. */
  group: string;
}

const NEIGHBOR_RADIUS = 12;
const SAMPLE_INTERVAL = 25;

/**
 * Lists each stored request once: the current branch's, then the run's other branches', then other runs'. A long branch
 * contributes its first and last turns, the turns around `centerIndex`, every SAMPLE_INTERVAL-th turn, and
 * `selectedId`.
 */
export function listComparableRequests(
  runs: readonly Run[],
  current: Run,
  centerIndex: number,
  selectedId?: string,
): ComparableRequest[] {
  const requestsById = new Map<string, ComparableRequest>();
  for (const run of [current, ...runs.filter((other) => other !== current).reverse()]) {
    const { surface, model } = run.setup;
    const leaves = getLeaves(run).map(({ id }) => id);
    for (const leaf of new Set([run.leaf ?? "", ...leaves])) {
      const isCurrentBranch = run === current && leaf === run.leaf;
      const names = [
        run !== current && `run ${runs.indexOf(run) + 1}`,
        !isCurrentBranch && leaves.length > 1 && `branch ${leaves.indexOf(leaf) + 1}`,
      ].filter(Boolean);
      const location = names.join(", ");
      const group =
        run === current
          ? isCurrentBranch
            ? "This branch"
            : "Other branches"
          : `Run ${runs.indexOf(run) + 1} · ${SURFACE_NAMES[surface]} · ${getModelName(model)}`;
      const branch = { ...run, leaf };
      for (const [turnIndex, node] of getBranch(branch).entries()) {
        const isAlwaysListed =
          turnIndex === 0 || (turnIndex + 1) % SAMPLE_INTERVAL === 0 || node.id === leaf || node.id === selectedId;
        if (!isAlwaysListed && Math.abs(turnIndex - centerIndex) > NEIGHBOR_RADIUS) continue;
        const label = `Turn ${turnIndex + 1}${location && ` of ${location}`}${isTurn(node) ? "" : " (not sent)"}`;
        if (!requestsById.has(node.id))
          requestsById.set(node.id, { id: node.id, turnIndex, label, group, run: branch });
      }
    }
  }
  return [...requestsById.values()];
}

/**
 * The id of the default request to compare with: the parent turn or, if that is missing or was rebuilt from history,
 * the last pasted request.
 */
export function findPreviousRequestId(runs: readonly Run[], current: Run, turnIndex: number): string | undefined {
  const previousNodes = getBranch(current).slice(0, turnIndex);
  const parent = previousNodes.at(-1);
  if (parent && !isRebuilt(parent)) return parent.id;
  const others = runs
    .slice(
      0,
      runs.findIndex(({ id }) => id === current.id),
    )
    .flatMap((run) => getBranch(run));
  return ([...others, ...previousNodes].findLast(({ pasted }) => pasted) ?? parent)?.id;
}
