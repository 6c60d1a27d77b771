import { useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { dismissErrorsByCause, notifyError } from "@/lib/browser/notifications/toast-store";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { getAgentRankings } from "@/lib/core/search/evaluation/create-subject";
import type { QueryOutcome } from "@/lib/core/search/evaluation/evaluate-query";
import type { EvaluatedStrategy, SavedQuery } from "@/lib/core/search/settings";
import { useExternalSearch, type ExternalSearch } from "@/lib/features/playground/run/search-store";
import { createExternalRanker } from "./evaluated-strategies";
import { filterScope } from "./lab-store";
import { evaluateQueryBatch } from "./search-lab-client";
import type { LabScope } from "./search-lab-jobs";

interface EvaluationInput {
  opened: number;
  scope: LabScope;
  queries: SavedQuery[];
}

export interface StrategyOutcomes {
  /** Includes the rankings if the search is external. */
  scope: LabScope;
  outcomes: QueryOutcome[];
  externalSearch?: ExternalSearch;
}

interface Evaluation {
  /** The result for the selected strategy. It stays displayed until the next result is complete. */
  current?: EvaluationInput & StrategyOutcomes;
  /** The outcomes on the previous catalog, if nothing else about the search has changed since. */
  before?: QueryOutcome[];
  /** Each strategy's outcomes for `current`, added as they complete. */
  scored: Partial<Record<EvaluatedStrategy, StrategyOutcomes>>;
}

/** A module-level store that outlives the page, so that an edit made in the playground is compared too. */
const useEvaluationStore = create<Evaluation>(() => ({ scored: {} }));

/** A separate store, so that progress updates do not rerender the list. */
export const useProgress = create<{ progress?: { strategy: EvaluatedStrategy; done: number } }>(() => ({}));

const BATCH_SIZE = 200;

async function scoreQueries(
  scope: LabScope,
  queries: SavedQuery[],
  signal: AbortSignal,
  externalSearch?: ExternalSearch,
): Promise<StrategyOutcomes> {
  function reportProgress(done: number): void {
    signal.throwIfAborted();
    useProgress.setState({ progress: { strategy: scope.strategy, done } });
  }
  const externalRankings = scope.strategy === "agent" ? getAgentRankings(queries) : [];
  const getRanking = externalSearch && createExternalRanker(externalSearch, scope.limit, signal);
  for (const { query } of queries) {
    if (!getRanking) break;
    reportProgress(externalRankings.length);
    externalRankings.push(await getRanking(query));
  }
  const outcomes: QueryOutcome[] = [];
  while (outcomes.length < queries.length) {
    reportProgress(getRanking ? queries.length : outcomes.length);
    const batch = queries.slice(outcomes.length, outcomes.length + BATCH_SIZE);
    outcomes.push(...(await evaluateQueryBatch(filterScope({ ...scope, externalRankings }, batch), batch)));
  }
  signal.throwIfAborted();
  return { scope: { ...scope, externalRankings }, outcomes, externalSearch };
}

function getPreviousOutcomes({ opened, scope, queries }: EvaluationInput): QueryOutcome[] | undefined {
  const { current: last, before } = useEvaluationStore.getState();
  if (last?.opened !== opened || last.scope.strategy !== scope.strategy || last.scope.limit !== scope.limit) return;
  if (last.scope.catalog !== scope.catalog) return last.outcomes;
  return last.queries === queries && last.scope.upFront === scope.upFront ? before : undefined;
}

/** Scores the `strategies` that have no result yet. */
async function scoreStrategies(
  input: EvaluationInput,
  strategies: EvaluatedStrategy[],
  externalSearch: ExternalSearch | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { scope, queries } = input;
  const { current: last } = useEvaluationStore.getState();
  if (last?.scope !== scope || last.queries !== queries || last.opened !== input.opened) {
    const first = await scoreQueries(scope, queries, signal);
    useEvaluationStore.setState({
      current: { ...first, ...input },
      before: getPreviousOutcomes(input),
      scored: { [scope.strategy]: first },
    });
  }
  for (const strategy of strategies) {
    const [done, source] = [
      useEvaluationStore.getState().scored[strategy],
      strategy === "own" ? externalSearch : undefined,
    ];
    if (done && done.externalSearch === source) continue;
    const result = await scoreQueries({ ...scope, strategy }, queries, signal, source);
    useEvaluationStore.setState(({ scored }) => ({ scored: { ...scored, [strategy]: result } }));
  }
}

export interface EvaluationController extends Evaluation {
  stale: boolean;
  cancelled: boolean;
  cancel(): void;
  resume(): void;
}

export function useEvaluation(
  scope: LabScope,
  queries: SavedQuery[],
  strategies: EvaluatedStrategy[],
): EvaluationController {
  const opened = usePlayground((state) => state.opened);
  const externalSearch = useExternalSearch((state) => state.externalSearch);
  const activeController = useRef<AbortController>(undefined);
  const [attempt, setAttempt] = useState(0);
  const [cancelled, setCancelled] = useState(false);
  useEffect(() => {
    const abortController = (activeController.current = new AbortController());
    const { signal } = abortController;
    const retryEvaluation = (): void => setAttempt(attempt + 1);
    scoreStrategies({ opened, scope, queries }, strategies, externalSearch, signal)
      .catch((error: unknown) => signal.aborted || notifyError(error, retryEvaluation))
      .finally(() => activeController.current === abortController && useProgress.setState({ progress: undefined }));
    return () => (abortController.abort(), dismissErrorsByCause(retryEvaluation), setCancelled(false));
  }, [opened, scope, queries, strategies, externalSearch, attempt]);

  const { current, before, scored } = useEvaluationStore();
  const controls = {
    cancelled,
    cancel: () => (activeController.current?.abort(), setCancelled(true)),
    resume: () => setAttempt(attempt + 1),
  };
  if (current?.opened !== opened) return { ...controls, scored: {}, stale: true };
  const stale = current.scope !== scope || current.queries !== queries;
  return {
    ...controls,
    current,
    before,
    stale,
    scored: { ...scored, own: scored.own?.externalSearch === externalSearch ? scored.own : undefined },
  };
}
