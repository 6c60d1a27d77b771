import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Icon } from "@/components/ui/icon";
import { findCacheLossProblem } from "@/lib/core/diagnostics/problem";
import type { Turn } from "@/lib/core/run/run";
import type { StepView } from "@/lib/core/run/run-view";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { getRequestId, parseRateLimit } from "@/lib/core/transport/send-request";
import { formatCount, formatDuration } from "@/lib/core/util/numbers";
import { useActivity } from "@/lib/features/playground/run/activity-store";
import { chooseCall, retryTurn } from "@/lib/features/playground/run/step-actions";
import { ChooseCall, isUnsure } from "./choose-call";
import { describeToolListGrowth } from "./draft-card";
import { OutcomeNote } from "./outcome-note";
import { ReplyBody } from "./reply-body";
import { StepCard } from "./step-card";
import { TurnProblems } from "./turn-problems";

const CALLED_TOOL_LABELS = {
  "up front": "an up-front tool",
  loaded: "a loaded tool",
  deferred: "a deferred tool",
  unknown: "a tool",
};
const RECORDED_LABELS = {
  elsewhere: "Recorded elsewhere",
  history: "From the pasted history",
  traffic: "Sent by an agent",
};

function getTurnTitle({ outcome, reply, calls, hosted }: StepView): string {
  if (outcome) return outcome.title;
  const tools = calls.filter((call) => call.kind === "tool");
  if (calls.length === 0) return reply?.stop === "pause" ? "The endpoint pauses" : "The model answers";
  if (!tools[0]) return calls.length > 1 ? `The model searches ${calls.length} times at once` : "The model searches";
  const called = tools.length > 1 ? `${tools.length} tools at once` : CALLED_TOOL_LABELS[tools[0].state];
  return `The model ${tools.length < calls.length + hosted.length ? "searches and " : ""}calls ${called}`;
}

function formatPromptTokens({ tokens, reply }: StepView): string {
  const prompt = reply?.usage.prompt;
  const cached = reply?.usage.cached;
  if (prompt !== undefined)
    return `${formatCount(prompt)} prompt tokens${cached ? `, ${formatCount(cached)} cached` : ""}`;
  return tokens && reply?.stop !== "failed" ? `about ${formatCount(tokens.prompt)} prompt tokens` : "";
}

function formatTurnMetadata({ response, endpoint, target }: Turn): string {
  const remainingLimits = (["requests", "tokens"] as const).flatMap((unit) => {
    const { remaining } = parseRateLimit(response, unit);
    return remaining === undefined ? [] : `${formatCount(remaining)} ${unit}`;
  });
  const metadata = [
    target.localModel ? "real local model, simulated server and usage" : endpoint,
    response.status ? `HTTP ${response.status}` : "no reply",
    response.milliseconds > 0 && formatDuration(response.milliseconds),
  ];
  return [...metadata, getRequestId(response), remainingLimits.length > 0 && `${remainingLimits.join(" and ")} left`]
    .filter(Boolean)
    .join(" · ");
}

interface TurnCardProps {
  turnIndex: number;
  step: StepView;
  turn: Turn;
  selected: boolean;
  /** Whether it is the branch's last turn, the only one that offers a recovery action. */
  last: boolean;
}

export function TurnCard({ turnIndex, step, turn, selected, last }: TurnCardProps): ReactNode {
  const busy = useActivity((activity) => activity.busy !== undefined);
  const showMetadata = turn.recorded !== "history" && (turn.endpoint !== SIMULATOR_ID || step.reply?.stop === "failed");
  const aside = (
    <span className="flex items-center gap-1">
      <span title={step.tokens && `This count is ${step.tokens.source}.`}>{formatPromptTokens(step)}</span>
      <Button
        data-action
        small
        look="quiet"
        className="-mr-1.5"
        disabled={busy}
        aria-label={`Retry turn ${turnIndex + 1}`}
        title="Send it again, as a new branch"
        onClick={() => retryTurn(turn.id)}
      >
        <Icon name="retry" className="size-3" />
      </Button>
    </span>
  );
  return (
    <StepCard turnIndex={turnIndex} title={getTurnTitle(step)} aside={aside} selected={selected}>
      {step.reply && <ReplyBody reply={step.reply} step={step} />}
      {step.joined.length > 0 && findCacheLossProblem(step.problems)?.rule === "tools-changed" && (
        <p className="text-sm text-warn">{describeToolListGrowth(step)}</p>
      )}
      <TurnProblems step={step} turnIndex={turnIndex} recorded={turn.recorded === "traffic"} />
      {step.outcome && (
        <OutcomeNote turnIndex={turnIndex} outcome={step.outcome} turn={turn} offerRecovery={last && !busy} />
      )}
      <ChooseCall
        key={turn.id}
        turnIndex={turnIndex}
        turn={turn}
        unsure={last && isUnsure(step)}
        onChoose={(call) => chooseCall(turn.id, call, true)}
      />
      {(showMetadata || turn.recorded || turn.chosen) && (
        <p className="flex flex-wrap items-center gap-x-2 text-xs wrap-anywhere text-muted tabular-nums">
          {turn.recorded && <Badge>{RECORDED_LABELS[turn.recorded]}</Badge>}
          {turn.chosen && <Badge>Chosen by hand</Badge>}
          {showMetadata && formatTurnMetadata(turn)}
        </p>
      )}
    </StepCard>
  );
}
