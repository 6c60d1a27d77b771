import { memo, type ReactNode } from "react";
import { NextStage } from "@/components/shell/next-stage";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { Empty } from "@/components/ui/pane";
import { getBranch } from "@/lib/core/run/branches";
import { isTurn, type Turn } from "@/lib/core/run/run";
import type { RunSnapshot, StepView } from "@/lib/core/run/run-view";
import { useActivity } from "@/lib/features/playground/run/activity-store";
import { useRunSnapshot, useSelectedStep } from "@/lib/features/playground/run/run-snapshot-store";
import { DraftCard } from "./draft-card";
import { ResultCard } from "./result-card";
import { passFocusToStep, RunControls } from "./run-controls";
import { RunHeader } from "./run-header";
import { SearchCard } from "./search-card";
import { TurnCard } from "./turn-card";
import { TurnList } from "./turn-list";
import { FollowUpCard, PromptCard, UserMessageCard } from "./user-cards";
import { Welcome } from "./welcome";

const UnansweredSearch = createLazyComponent(() => import("./unanswered-search"));

/** The first request's messages are in the prompt's card. */
function UserMessages({ turnIndex, step }: { turnIndex: number; step: StepView }): ReactNode {
  return turnIndex > 0 && step.said.map((text, index) => <UserMessageCard key={index} text={text} />);
}

interface TurnRowProps {
  turnIndex: number;
  step: StepView;
  turn: Turn;
  selected: boolean;
  last: boolean;
}

const TurnRow = memo(function TurnRow(props: TurnRowProps): ReactNode {
  const { turnIndex, step, turn } = props;
  return (
    <>
      <UserMessages turnIndex={turnIndex} step={step} />
      <TurnCard {...props} />
      {step.calls.map((call, index) =>
        call.kind === "search" && call.pending ? (
          <UnansweredSearch key={`${turn.id} ${index}`} turnId={turn.id} />
        ) : call.kind === "search" ? (
          <SearchCard key={`${turn.id} ${index}`} turnIndex={turnIndex + 1} search={call} />
        ) : (
          <ResultCard
            key={`${turn.id} ${index}`}
            turnIndex={turnIndex + 1}
            index={index}
            result={call}
            last={props.last}
            hasMultipleCalls={step.calls.length > 1}
          />
        ),
      )}
    </>
  );
});

/** The turn index of the request in flight, if it is on this branch. */
function useInFlight({ run }: RunSnapshot, turns: Turn[]): number | undefined {
  return useActivity(({ sending }) => {
    if (sending?.runId !== run.id || sending.turnCount !== run.turns.length) return undefined;
    const parentIndex = turns.findLastIndex(({ id }) => id === sending.parentId);
    return parentIndex >= 0 || sending.parentId === null ? parentIndex + 1 : undefined;
  });
}

function Timeline(snapshot: RunSnapshot): ReactNode {
  const { run, view } = snapshot;
  const { steps } = view;
  const { turnIndex: selected } = useSelectedStep();
  const branch = getBranch(run);
  const turns = branch.filter(isTurn);
  const inFlight = useInFlight(snapshot, turns);
  // A retry replaces its turn and the following turns until it ends or is stopped.
  const sentCount = Math.min(inFlight ?? turns.length, steps.length);
  const [previous, draft] = [steps[sentCount - 1], steps[sentCount]];
  const acceptsFollowUp = previous?.reply?.stop === "end" && previous.calls.length === 0 && sentCount === branch.length;

  return (
    <TurnList
      runId={run.id}
      turnCount={run.turns.length}
      rowCount={sentCount}
      start={
        <>
          {branch.length === 0 && <Welcome />}
          <PromptCard said={branch.length > 0 ? steps[0]?.said : undefined} />
        </>
      }
      renderRow={(turnIndex) => (
        <TurnRow
          turnIndex={turnIndex}
          step={steps[turnIndex] as StepView}
          turn={turns[turnIndex] as Turn}
          selected={turnIndex === selected}
          last={turnIndex === turns.length - 1}
        />
      )}
      end={
        <>
          {acceptsFollowUp && (
            <div ref={passFocusToStep}>
              <FollowUpCard sending={inFlight !== undefined} />
            </div>
          )}
          {draft && branch[sentCount] && <UserMessages turnIndex={sentCount} step={draft} />}
          {draft && (
            <DraftCard
              turnIndex={sentCount}
              steps={steps}
              selected={sentCount === selected}
              sending={sentCount === inFlight}
            />
          )}
          {acceptsFollowUp && (
            <NextStage stage="decide" summary="See what deferring saves at your volume." href="/decide">
              Get a recommendation
            </NextStage>
          )}
        </>
      }
    />
  );
}

export function RunPane(): ReactNode {
  const { snapshot } = useRunSnapshot();
  return (
    <>
      <RunHeader />
      {snapshot ? (
        <Timeline {...snapshot} />
      ) : (
        <div className="flex min-h-0 flex-1 bg-sunken">
          <Empty>Opening the playground…</Empty>
        </div>
      )}
      <RunControls />
    </>
  );
}
