import type { ReactNode } from "react";
import { useSecondsUntil } from "@/components/shell/task-progress-bar";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { skipRateLimitWait } from "@/lib/browser/backend/endpoint-store";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import type { Turn } from "@/lib/core/run/run";
import type { RecoveryAction, TurnOutcome } from "@/lib/core/run/run-view";
import { getRetryTime } from "@/lib/core/transport/send-request";
import { formatCount, formatWait } from "@/lib/core/util/numbers";
import { applyRecoveryAction } from "@/lib/features/playground/run/step-actions";
import { FOLLOW_UP_ID } from "./user-cards";

const RejectionCause = createLazyComponent(() => import("@/components/playground/inspector/rejection-cause"));

const LABELS = {
  retry: "Retry",
  "require-call": "Require a call and retry",
  reply: "Reply",
  "stop-searching": "Tell it to stop searching",
};

function getRecoveryLabel(action: RecoveryAction): string {
  if (action.kind === "raise-cap") return `Raise the cap to ${formatCount(action.cap)} and retry`;
  return action.kind === "load" ? `Load ${action.tool} and retry` : LABELS[action.kind];
}

interface OutcomeNoteProps {
  turnIndex: number;
  outcome: TurnOutcome;
  turn: Turn;
  offerRecovery: boolean;
}

export function OutcomeNote({
  turnIndex,
  outcome: { kind, detail, move: action },
  turn,
  offerRecovery,
}: OutcomeNoteProps): ReactNode {
  const { response } = turn;
  const waitSeconds = useSecondsUntil(getRetryTime(response, turn.at));
  const body = usePlayground(({ playground }) => playground.texts[response.text] ?? "");
  const failed = kind === "failed";
  return (
    <Callout tone={failed ? "bad" : "warn"} className="mt-0.5">
      <p className="grow whitespace-pre-wrap">{detail}</p>
      {failed && response.from === "endpoint" && <RejectionCause turnIndex={turnIndex} turn={turn} />}
      {failed && response.status > 0 && body.trim() !== detail && (
        <details className="w-full">
          <summary className="w-fit rounded-sm">The whole response</summary>
          <pre className="text-xs whitespace-pre-wrap">{body}</pre>
        </details>
      )}
      {action && offerRecovery && (
        <Button
          data-action
          small
          className="max-w-full tabular-nums"
          disabled={waitSeconds > 0}
          onClick={() =>
            action.kind === "reply" ? document.getElementById(FOLLOW_UP_ID)?.focus() : applyRecoveryAction(turn, action)
          }
        >
          <span className="truncate">
            {waitSeconds > 0 ? `Retry in ${formatWait(waitSeconds)}` : getRecoveryLabel(action)}
          </span>
        </Button>
      )}
      {action?.kind === "retry" && offerRecovery && waitSeconds > 0 && (
        <Button small once onClick={() => (skipRateLimitWait(turn.endpoint), applyRecoveryAction(turn, action))}>
          Send anyway
        </Button>
      )}
    </Callout>
  );
}
