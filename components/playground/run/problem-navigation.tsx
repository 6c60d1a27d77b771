import { useMemo, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Icon } from "@/components/ui/icon";
import { hasProblem } from "@/lib/core/run/run-view";
import { formatCount } from "@/lib/core/util/numbers";
import { useRunSnapshot, useSelectedStep } from "@/lib/features/playground/run/run-snapshot-store";
import { showTurn } from "./turn-scroll";

/** Navigates from the selected turn to the previous or next turn with a problem, wrapping around at the ends. */
export function ProblemNavigation(): ReactNode {
  const steps = useRunSnapshot(({ snapshot }) => snapshot?.view.steps);
  const { turnIndex } = useSelectedStep();
  const problemIndexes = useMemo(() => steps?.flatMap((step, index) => (hasProblem(step) ? index : [])) ?? [], [steps]);
  const [first, last] = [problemIndexes[0], problemIndexes.at(-1)];
  if (first === undefined || last === undefined) return null;
  const renderJumpButton = (name: string, targetIndex: number, icon: "left" | "right"): ReactNode => (
    <Button small look="quiet" aria-label={name} title={name} onClick={() => showTurn(targetIndex)}>
      <Icon name={icon} className="rotate-90" />
    </Button>
  );
  const ordinal = problemIndexes.indexOf(turnIndex) + 1;
  return (
    <div role="group" aria-label="Turns with a problem" className="flex shrink-0 items-center text-sm tabular-nums">
      <Icon name="warning" className="mr-1 text-warn" />
      <span aria-live="polite" className="mr-0.5 text-muted">
        {ordinal > 0 && problemIndexes.length > 1 && `${formatCount(ordinal)} of `}
        {formatCount(problemIndexes.length)}
        <span className="@max-md:sr-only">{problemIndexes.length > 1 ? " problems" : " problem"}</span>
      </span>
      {renderJumpButton(
        "Previous turn with a problem",
        problemIndexes.findLast((index) => index < turnIndex) ?? last,
        "left",
      )}
      {renderJumpButton(
        "Next turn with a problem",
        problemIndexes.find((index) => index > turnIndex) ?? first,
        "right",
      )}
    </div>
  );
}
