import type { ReactNode } from "react";
import { useSecondsUntil } from "@/components/shell/task-progress-bar";
import { Button } from "@/components/ui/button";
import { skipRateLimitWait } from "@/lib/browser/backend/endpoint-store";
import { useTaskProgress } from "@/lib/browser/notifications/task-store";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { findCacheLossProblem } from "@/lib/core/diagnostics/problem";
import { getBranch } from "@/lib/core/run/branches";
import { isRebuilt } from "@/lib/core/run/run";
import type { StepView } from "@/lib/core/run/run-view";
import { formatBytes, formatCount, formatPlural, formatWait } from "@/lib/core/util/numbers";
import { useActivity } from "@/lib/features/playground/run/activity-store";
import { discardDraft } from "@/lib/features/playground/run/draft-actions";
import { RUNNING } from "@/lib/features/playground/run/step-actions";
import { ReplyBody } from "./reply-body";
import { StepCard } from "./step-card";

function describeAdditions(step: StepView, previous?: StepView): string {
  if (!previous) {
    const deferredNote =
      step.deferredCount > 0
        ? `, of which ${formatCount(step.deferredCount)} ${step.deferredCount === 1 ? "is" : "are"} marked as deferred`
        : "";
    return `Sends your prompt and ${formatPlural(step.toolCount, "tool")}${deferredNote}.`;
  }
  const callCount = previous.calls.length;
  if (previous.reply?.stop === "pause") return "Adds the reply so far.";
  if (callCount === 0) return "Adds the answer and your follow-up.";
  const loadedCount = step.loaded.filter((name) => !previous.loaded.includes(name)).length;
  const calls = callCount === 1 ? "the call and its result" : `the ${callCount} calls and their results`;
  return `Adds ${calls}${loadedCount > 0 ? `, which loads ${formatPlural(loadedCount, "tool")}` : ""}.`;
}

export function describeToolListGrowth({ joined, problems }: StepView): string {
  const { rule, tokens = 0 } = findCacheLossProblem(problems) ?? {};
  const loss = `, so the cache is lost from there on: ${formatCount(tokens)} tokens are billed in full again`;
  return `The list grows by ${formatPlural(joined.length, "tool")}${rule === "tools-changed" ? loss : ""}.`;
}

function describeCacheReuse(step: StepView, turnIndex: number): string {
  const { tokens } = step;
  if (step.joined.length > 0) return describeToolListGrowth(step);
  if (!tokens || turnIndex === 0) return "";
  if (!tokens.intact) return "The earlier prompt has changed, so the cache is lost from that point.";
  return turnIndex === 1
    ? "Turn 1 is unchanged, so it can be cached."
    : `Turns 1 ${turnIndex === 2 ? "and" : "to"} ${turnIndex} are unchanged, so they can be cached.`;
}

interface DraftCardProps {
  turnIndex: number;
  steps: StepView[];
  selected: boolean;
  sending: boolean;
}

export function DraftCard({ turnIndex, steps, selected, sending }: DraftCardProps): ReactNode {
  const partial = useActivity((activity) => activity.sending?.partial);
  const { waitUntil, endpoint } = useTaskProgress(RUNNING) ?? {};
  const waitSeconds = useSecondsUntil(sending ? waitUntil : undefined);
  const step = steps[turnIndex] as StepView;
  const pasted = useRun((run) => getBranch(run)[turnIndex]?.pasted);
  const afterRebuilt = useRun((run) => isRebuilt(getBranch(run)[turnIndex - 1]));
  const size = [step.tokens && `about ${formatCount(step.tokens.prompt)} prompt tokens`, formatBytes(step.bytes)];
  const title = sending
    ? partial
      ? "The model is replying…"
      : waitSeconds > 0
        ? `Waiting ${formatWait(waitSeconds)}, as the endpoint asked…`
        : "Waiting for the model…"
    : `${turnIndex === 0 ? "First" : "Next"} request, not sent`;
  const summary = step.invalid
    ? `This is not valid JSON: ${step.invalid.message}. It is kept as you typed it, and Step sends it as it is.`
    : [
        describeAdditions(step, steps[turnIndex - 1]),
        ...step.notes,
        afterRebuilt ? "" : describeCacheReuse(step, turnIndex),
      ].join(" ");
  return (
    <StepCard turnIndex={turnIndex} title={title} aside={size.filter(Boolean).join(" · ")} selected={selected} unsent>
      {sending ? (
        partial && <ReplyBody reply={partial} streaming />
      ) : (
        <p className={`text-sm ${step.invalid ? "text-bad" : "text-muted"}`}>{summary}</p>
      )}
      {waitSeconds > 0 && endpoint && (
        <Button data-action small className="self-start" onClick={() => skipRateLimitWait(endpoint)}>
          Send anyway
        </Button>
      )}
      {pasted && !sending && <p className="text-sm text-muted">This request is exactly as you pasted it.</p>}
      {step.state === "edited" && !pasted && !sending && (
        <p className="flex items-center gap-1 text-sm text-muted">
          This request has been edited.
          <Button data-action small look="quiet" className="underline" onClick={discardDraft}>
            Discard the draft
          </Button>
        </p>
      )}
    </StepCard>
  );
}
