import type { ReactNode } from "react";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { computeExcessCost } from "@/lib/core/cost/cost";
import { applyPriceEdits, formatExcessCost } from "@/lib/core/cost/pricing";
import { isNoteworthy, type Problem } from "@/lib/core/diagnostics/problem";
import type { StepView } from "@/lib/core/run/run-view";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";

/** Whether the card already reports `problem` as its outcome or as tool list growth. */
function isAlreadyReported({ rule, refused, tokens }: Problem, { outcome, joined }: StepView): boolean {
  return (
    rule === "refused" ||
    rule === "failed-request" ||
    (refused === true && outcome?.kind === "failed") ||
    (rule === "unloaded-call" && outcome?.kind === "not-loaded") ||
    (rule === "hosted-search" && outcome?.kind === "no-search") ||
    (rule === "tools-changed" && tokens !== undefined && joined.length > 0)
  );
}

interface TurnProblemsProps {
  step: StepView;
  turnIndex: number;
  /** Whether the turn is from an agent's traffic, whose findings link to it however little they cost. */
  recorded: boolean;
}

/** The problems that are new at this turn. */
export function TurnProblems({ step, turnIndex, recorded }: TurnProblemsProps): ReactNode {
  const edits = usePlayground(({ playground }) => playground.costing?.prices);
  const unusedTools = useRunSnapshot(({ snapshot }) => snapshot?.view.unusedTools);
  const unused = unusedTools?.flatMap(([first, problem]) => (first === turnIndex ? problem : [])) ?? [];
  return [...step.problems, ...unused].map((problem, index) => {
    const { severity, title, message, advice, tokens, excessCost, lasting } = problem;
    const costUsd = computeExcessCost(excessCost, applyPriceEdits(step.target, edits));
    if (lasting || isAlreadyReported(problem, step) || !(recorded || isNoteworthy({ ...problem, costUsd })))
      return null;
    const cost = formatExcessCost(tokens, costUsd);
    return (
      <p key={index} className="text-sm wrap-anywhere text-muted tabular-nums">
        <span className={severity === "info" ? undefined : "font-medium text-warn"}>
          {title}
          {cost && ` (${cost})`}.
        </span>{" "}
        {message} {advice}
      </p>
    );
  });
}
