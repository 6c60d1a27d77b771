import type { ReactNode } from "react";
import { useInlineTaskProgress } from "@/components/shell/task-progress-bar";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { hasPendingSearch } from "@/lib/core/run/run-view";
import { LIMITS } from "@/lib/core/util/limits";
import { useActivity } from "@/lib/features/playground/run/activity-store";
import { useRunSnapshot, useSelectedStep } from "@/lib/features/playground/run/run-snapshot-store";
import { restartRun } from "@/lib/features/playground/run/setup-actions";
import { RUNNING, runToEnd, stepRun, stopRun } from "@/lib/features/playground/run/step-actions";
import { showTurn } from "./turn-scroll";

const PAUSE_MESSAGES = {
  limit: `Paused after ${LIMITS.steps} steps. Keep going?`,
  tool: "Paused at a tool that can be run. Run it, or keep going with the result shown.",
  result:
    "Paused so that you can enter the tool’s result. A live model would take this sample or earlier result as real. Edit it, or keep going.",
};

export const STEP_ID = "step";

/** A ref callback for an element that a step unmounts: moves the focus to the Step button so that it is not lost. */
export function passFocusToStep(element: HTMLElement | null): () => void {
  return () => {
    if (element?.contains(document.activeElement)) document.getElementById(STEP_ID)?.focus();
  };
}

export function RunControls(): ReactNode {
  const { busy, pause } = useActivity();
  useInlineTaskProgress(RUNNING);
  const leaf = useRun((run) => run.leaf);
  const steps = useRunSnapshot(({ snapshot }) => snapshot?.view.steps);
  const { turnIndex } = useSelectedStep();
  const last = steps?.at(-1);
  const isComplete = last?.state === "sent" && last.reply?.stop === "end" && !hasPendingSearch(last);
  const blocked = !last || busy !== undefined || isComplete;
  const createTurnSelector = (offset: number) => (): void =>
    showTurn(Math.max(0, Math.min(turnIndex + offset, (steps?.length ?? 1) - 1)));
  // The stop shortcut is bound only while busy; otherwise its key is left to the editor's Quick Fix.
  useShortcuts({
    step: stepRun,
    runToEnd,
    ...(busy && { stop: stopRun }),
    previousTurn: createTurnSelector(-1),
    nextTurn: createTurnSelector(1),
  });

  return (
    <div className="flex shrink-0 flex-col gap-2 border-t px-4 py-[9.5px] max-sm:px-3">
      {pause?.leaf === leaf && (
        <Callout tone="info">
          <p className="flex-1">{PAUSE_MESSAGES[pause.reason]}</p>
          <Button ref={passFocusToStep} small onClick={runToEnd}>
            Keep going
          </Button>
        </Callout>
      )}
      <div className="flex gap-2">
        <Button
          id={STEP_ID}
          look="primary"
          focusableWhenDisabled
          disabled={blocked}
          onClick={stepRun}
          aria-keyshortcuts="Control+Enter Meta+Enter"
          title="Ctrl or ⌘, and Enter"
          className="px-5"
        >
          Step
        </Button>
        <Button focusableWhenDisabled disabled={blocked} onClick={runToEnd}>
          Run to end
        </Button>
        {busy && (
          <Button ref={passFocusToStep} onClick={stopRun}>
            Stop
          </Button>
        )}
        <Button className="ml-auto" onClick={() => restartRun().catch(notifyError)}>
          Start over
        </Button>
      </div>
    </div>
  );
}
