import { useCallback, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { useJob } from "@/components/ui/use-job";
import { changeView } from "@/lib/browser/persistence/playground-store";
import type { Turn } from "@/lib/core/run/run";
import {
  fixProblem,
  getRejectionCause,
  useInspected,
  useInspector,
} from "@/lib/features/playground/inspector/inspector-store";
import { ProblemText } from "./problem-list";

/** The rule and the tool that explain why the endpoint rejected `turn`. Renders nothing if no cause is found. */
export default function RejectionCause({ turnIndex, turn }: { turnIndex: number; turn: Turn }): ReactNode {
  const inspected = useInspected(turnIndex);
  const findCause = useCallback(() => getRejectionCause(inspected), [inspected]);
  const { value, fresh } = useJob(turn.response.status >= 400 ? findCause : undefined);
  if (!fresh || !value) return null;
  const { problem, named } = value;

  function revealProblem(): void {
    useInspector.setState({ problemToReveal: problem.key, isProblemListOpen: true });
    changeView({ selected: turnIndex, inspectorTab: "request" });
  }
  return (
    <div role="group" aria-label="Cause" className="card flex w-full flex-col gap-1.5 px-3 py-2 text-sm">
      <p className="font-semibold text-ink">{named ? "The cause" : "The likely cause"}</p>
      <ProblemText problem={problem} />
      <div className="flex flex-wrap gap-2">
        {problem.fix && (
          <Button data-action small className="max-w-full" onClick={() => fixProblem(inspected, { key: problem.key })}>
            <span className="truncate">{problem.fix}</span>
          </Button>
        )}
        <Button data-action small className="max-lg:hidden" onClick={revealProblem}>
          Show in the request
        </Button>
      </div>
    </div>
  );
}
