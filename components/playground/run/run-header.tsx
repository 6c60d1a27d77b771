import type { ReactNode } from "react";
import { IconButton } from "@/components/ui/button";
import { PaneHeader } from "@/components/ui/pane";
import { Select } from "@/components/ui/field";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { getCurrentRun } from "@/lib/core/document/playground";
import { METHODS } from "@/lib/core/methods/methods";
import { getModelName } from "@/lib/core/providers/providers";
import { getLeaves } from "@/lib/core/run/branches";
import type { Run } from "@/lib/core/run/run";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { formatPlural } from "@/lib/core/util/numbers";
import { showBranch } from "@/lib/features/playground/run/draft-actions";
import { deleteRun, showRun } from "@/lib/features/playground/run/setup-actions";
import { ProblemNavigation } from "./problem-navigation";
import { passFocusToStep } from "./run-controls";

function BranchSwitch({ run }: { run: Run }): ReactNode {
  const leaves = getLeaves(run);
  const branchIndex = leaves.findIndex(({ id }) => id === run.leaf);
  const createBranchSelector = (offset: number) => (): void => {
    const leaf = leaves[branchIndex + offset];
    if (leaf) showBranch(leaf.id);
  };
  useShortcuts({ previousBranch: createBranchSelector(-1), nextBranch: createBranchSelector(1) });
  if (leaves.length < 2) return null;
  return (
    <div className="flex shrink-0 items-center text-sm text-muted tabular-nums">
      <IconButton
        icon="left"
        small
        label="Previous branch"
        focusableWhenDisabled
        disabled={branchIndex <= 0}
        onClick={createBranchSelector(-1)}
      />
      <span aria-live="polite">
        Branch {branchIndex + 1} of {leaves.length}
      </span>
      <IconButton
        icon="right"
        small
        label="Next branch"
        focusableWhenDisabled
        disabled={branchIndex === leaves.length - 1}
        onClick={createBranchSelector(1)}
      />
    </div>
  );
}

export function RunHeader(): ReactNode {
  const runs = usePlayground(({ playground }) => playground.runs);
  const run = usePlayground(({ playground }) => getCurrentRun(playground));
  return (
    <PaneHeader>
      <h2 className="font-semibold">Run</h2>
      <div className="flex min-w-0 flex-1 items-center justify-end gap-1.5">
        {runs.length > 1 && (
          <>
            <Select
              small
              aria-label="Runs"
              className="max-w-60"
              value={run.id}
              onChange={(event) => showRun(event.target.value)}
            >
              {runs.map(({ id, setup, turns }, runIndex) => (
                <option key={id} value={id}>
                  {[
                    `Run ${runIndex + 1}`,
                    ...(runs.some((other) => other.setup.method !== setup.method) ? [METHODS[setup.method].name] : []),
                    SURFACE_NAMES[setup.surface],
                    formatPlural(turns.length, "turn"),
                    getModelName(setup.model),
                    setup.prompt.slice(0, 40),
                  ].join(" · ")}
                </option>
              ))}
            </Select>
            <IconButton
              ref={passFocusToStep}
              icon="close"
              small
              once
              label="Delete this run"
              title="Delete this run"
              onClick={deleteRun}
            />
          </>
        )}
        <BranchSwitch run={run} />
        <ProblemNavigation />
      </div>
    </PaneHeader>
  );
}
