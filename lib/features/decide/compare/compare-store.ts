import { proxy } from "comlink";
import { create } from "zustand";
import { createEndpointSender, getSelectedEndpoint } from "@/lib/browser/backend/endpoint-store";
import { runTask, type TaskContext } from "@/lib/browser/notifications/task-store";
import { dismissErrorsByCause, notifyError } from "@/lib/browser/notifications/toast-store";
import { changeUndoably } from "@/lib/browser/notifications/undo";
import { changePlayground, getPlayground, getRun, usePlayground } from "@/lib/browser/persistence/playground-store";
import {
  createTrialRun,
  type Comparison,
  type ComparisonColumn,
  type ComparisonTrial,
} from "@/lib/core/document/comparison";
import { withRun, type PlaygroundDocument } from "@/lib/core/document/playground";
import type { TextsById } from "@/lib/core/json/chunks";
import { withTurn } from "@/lib/core/run/branches";
import { createTurn, type PendingTurn } from "@/lib/core/run/engine";
import type { Run } from "@/lib/core/run/run";
import { EMPTY_RESPONSE } from "@/lib/core/transport/send-request";
import { createRandomId } from "@/lib/core/util/ids";
import { getAccountLimits } from "@/lib/features/decide/cost-settings-store";
import { getRunContext } from "@/lib/features/playground/run/run-snapshot-store";
import { getRunSearchUrl, prepareRunSearch } from "@/lib/features/playground/run/search-store";
import { showRun } from "@/lib/features/playground/run/setup-actions";
import { bindPlaygroundUpdater } from "@/lib/features/playground/saved/autosave";
import { loadJobs } from "@/lib/features/worker-client";
import { countTrials, playComparison } from "./play-comparison";
import type { TrialSummary } from "./summarize-trial";

interface CompareState {
  /** The id of the running comparison. */
  running?: string;
  /** The id of the run that was current when a trial was last opened. */
  openedFrom?: string;
  /** The id of the displayed comparison; defaults to the newest. */
  selectedId?: string;
  summaries: ReadonlyMap<ComparisonTrial, TrialSummary>;
}

/** Few enough to summarize without keeping other jobs waiting. */
const SUMMARY_BATCH_SIZE = 20;

export const COMPARING = "Comparing";

export const useCompare = create<CompareState>(() => ({ summaries: new Map() }));

usePlayground.subscribe((state, previous) => {
  if (state.opened === previous.opened) return;
  useCompare.setState({ selectedId: undefined, summaries: new Map() });
});

function withComparisons(
  playground: PlaygroundDocument,
  change: (comparisons: Comparison[]) => Comparison[],
): PlaygroundDocument {
  const comparisons = change(playground.comparisons ?? []);
  return { ...playground, comparisons: comparisons.length > 0 ? comparisons : undefined };
}

type ChangeComparisons = (change: (comparisons: Comparison[]) => Comparison[], texts?: TextsById) => void;

function addSummaries(added: [ComparisonTrial, TrialSummary][]): void {
  useCompare.setState(({ summaries }) => ({ summaries: new Map([...summaries, ...added]) }));
}

async function runComparisonTrials(
  comparison: Comparison,
  changeComparisons: ChangeComparisons,
  { signal, incrementDone, onWait }: TaskContext,
): Promise<void> {
  const { id, kind, endpoint } = comparison;
  for (const catalog of new Set(comparison.columns.map(({ setup }) => setup.catalog)))
    if (!(await prepareRunSearch(catalog, signal))) return;
  const { requests, tokens } = getAccountLimits(getPlayground().costing ?? {}, getRun());
  const send = createEndpointSender(endpoint, { batch: { requests, tokens }, onWait });
  const context = { ...getRunContext(), search: { ...comparison.search, url: getRunSearchUrl() }, kind };
  function saveTrial(column: number, trial: ComparisonTrial, texts: TextsById): void {
    const withTrial = (old: ComparisonColumn, index: number): ComparisonColumn =>
      index === column ? { ...old, trials: [...old.trials.filter((other) => other.id !== trial.id), trial] } : old;
    changeComparisons(
      (all) => all.map((old) => (old.id === id ? { ...old, columns: old.columns.map(withTrial) } : old)),
      texts,
    );
  }
  const trials = playComparison(comparison, async (run, column, trial) => {
    const { texts } = getPlayground();
    let inFlight: [Run, PendingTurn] | undefined;
    const proxiedSend = proxy<typeof send>(async (options) => {
      const response = await send({ ...options, signal }).catch((error: unknown) => {
        // A trial that is stopped between requests retains the turns already paid for.
        if (!signal.aborted || !inFlight?.[0].turns.length) throw error;
        return { ...EMPTY_RESPONSE, interrupted: "stopped" as const };
      });
      // An unloading page cannot wait for the worker.
      if (response.interrupted === "left" && inFlight) {
        const last = createTurn(inFlight[1], response);
        saveTrial(column, { ...trial, turns: withTurn(inFlight[0], last.turn).turns }, last.texts);
      }
      return response;
    });
    const onPendingTurn = proxy((...args: [Run, PendingTurn]) => void (inFlight = args));
    const jobs = await loadJobs("compare");
    const trialResult = await jobs.executeTrial(
      run,
      { ...context, cachedTextIds: Object.keys(texts) },
      proxiedSend,
      onPendingTurn,
    );
    return { ...trialResult, texts: { ...texts, ...trialResult.texts } };
  });
  for await (const { column, trial, summary, texts, searchFailure } of trials) {
    addSummaries([[trial, summary]]);
    saveTrial(column, trial, texts);
    incrementDone();
    if (searchFailure) throw new Error(`${searchFailure} The comparison was stopped.`);
    signal.throwIfAborted();
  }
}

/** Runs `plan` on the selected endpoint. Each trial is saved when it ends, including one that is interrupted. */
export async function startComparison(
  plan: Pick<Comparison, "kind" | "prompts" | "repeats" | "columns">,
): Promise<void> {
  if (useCompare.getState().running) return;
  const comparison = {
    ...plan,
    id: createRandomId(6),
    at: Date.now(),
    endpoint: getSelectedEndpoint().id,
    search: getPlayground().search,
  };
  const controller = new AbortController();
  const unsubscribe = usePlayground.subscribe(
    (state, previous) => state.opened !== previous.opened && controller.abort(),
  );
  const changeOwningPlayground = bindPlaygroundUpdater();
  const changeComparisons: ChangeComparisons = (change, texts) =>
    changeOwningPlayground((playground) => withComparisons(playground, change), texts);
  dismissErrorsByCause(COMPARING);
  useCompare.setState({ running: comparison.id, selectedId: undefined });
  changeComparisons((all) => [...all, comparison]);
  await runTask(
    { name: COMPARING, endpoint: comparison.endpoint, unit: "run", total: countTrials(comparison) },
    (taskContext) => runComparisonTrials(comparison, changeComparisons, taskContext),
    controller,
  ).catch((error: unknown) => notifyError(error, undefined, COMPARING));
  unsubscribe();
  changeComparisons((all) =>
    all.filter(({ id, columns }) => id !== comparison.id || columns.some(({ trials }) => trials.length > 0)),
  );
  useCompare.setState({ running: undefined });
}

/**
 * Summarizes up to `SUMMARY_BATCH_SIZE` trials that were loaded from storage or a link, and so are not in `existing`.
 */
export async function summarizeNextBatch(comparison: Comparison, existing: CompareState["summaries"]): Promise<void> {
  const batch = comparison.columns
    .flatMap(({ setup, trials }) => trials.flatMap((trial) => (existing.has(trial) ? [] : { setup, trial })))
    .slice(0, SUMMARY_BATCH_SIZE);
  const runs = batch.map(({ setup, trial }) => createTrialRun(comparison, setup, trial));
  const jobs = await loadJobs("compare");
  const summaries = await jobs.summarizeRuns(runs, { ...getRunContext(), search: comparison.search });
  addSummaries(batch.map(({ trial }, index) => [trial, summaries[index] as TrialSummary]));
}

export function deleteComparison(comparison: Comparison): void {
  changeUndoably("Deleted the comparison.", (playground) =>
    withComparisons(playground, (all) => all.filter(({ id }) => id !== comparison.id)),
  );
}

/** On returning to Compare, reselects the run that was compared instead of a trial's variant of it. */
export function leaveTrial(): void {
  const { runs, runId, comparisons = [] } = getPlayground();
  const trials = new Set(
    comparisons.flatMap(({ columns }) => columns.flatMap((column) => column.trials.map(({ id }) => id))),
  );
  const others = runs.filter(({ id }) => !trials.has(id));
  const sourceRun = others.find(({ id }) => id === useCompare.getState().openedFrom) ?? others.at(-1);
  if (sourceRun && trials.has(runId)) showRun(sourceRun.id);
}

/** Adds `trial` to the playground's runs and selects it. The comparison retains its own copy. */
export function openTrial(comparison: Comparison, { setup }: ComparisonColumn, trial: ComparisonTrial): void {
  useCompare.setState({ openedFrom: getRun().id });
  if (getPlayground().runs.some(({ id }) => id === trial.id)) showRun(trial.id);
  else changePlayground((playground) => withRun(playground, createTrialRun(comparison, setup, trial)));
}
