import { useState, type ReactNode } from "react";
import { Empty } from "@/components/ui/pane";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { hasProblem } from "@/lib/core/search/evaluation/evaluate-query";
import { EVALUATED_STRATEGIES, type EvaluatedStrategy } from "@/lib/core/search/settings";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { useEvaluatedStrategies } from "@/lib/features/search-lab/evaluated-strategies";
import { useEvaluation, type StrategyOutcomes } from "@/lib/features/search-lab/evaluation-store";
import { useLabScope } from "@/lib/features/search-lab/lab-store";
import { ChangeList } from "./change-list";
import { LabSection, PagedList } from "./lab-parts";
import { QueryActions } from "./query-actions";
import { QueryRow } from "./query-row";
import { ScoreProgress, ScoreTable } from "./score-table";

function OutcomeList({ scored: { scope, outcomes }, stale }: { scored: StrategyOutcomes; stale: boolean }): ReactNode {
  const [problemsOnly, setProblemsOnly] = useState(false);
  const problemOutcomes = outcomes.filter(hasProblem);
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-x-3 border-b px-3.5 py-1.5 text-sm text-muted">
        <span>
          {formatPlural(outcomes.length, "query", "queries")}
          {stale ? ", out of date" : ` with ${EVALUATED_STRATEGIES[scope.strategy].label}`}
        </span>
        <label className="flex min-h-6 items-center gap-2">
          <input type="checkbox" checked={problemsOnly} onChange={(event) => setProblemsOnly(event.target.checked)} />
          Only misses and false matches ({formatCount(problemOutcomes.length)})
        </label>
      </div>
      <PagedList items={problemsOnly ? problemOutcomes : outcomes}>
        {(outcome) => <QueryRow key={outcome.query} scope={scope} outcome={outcome} />}
      </PagedList>
    </>
  );
}

export function SavedQueries(): ReactNode {
  const queries = usePlayground(({ playground }) => playground.queries);
  const strategies = useEvaluatedStrategies(queries.some(({ returned }) => returned));
  const evaluation = useEvaluation(useLabScope(), queries, strategies);
  const { current, before, scored, stale } = evaluation;
  const [selectedStrategy, setSelectedStrategy] = useState<EvaluatedStrategy>();
  const requestedStrategy = selectedStrategy && strategies.includes(selectedStrategy) ? selectedStrategy : "own";
  const listed = scored[requestedStrategy] ?? current;
  const searches = strategies.flatMap((strategy) =>
    scored[strategy] ? { strategy, outcomes: scored[strategy].outcomes } : [],
  );

  return (
    <LabSection title="Saved queries" aside={<QueryActions queries={queries} />}>
      {queries.length === 0 ? (
        <Empty>
          <p>
            Save queries with the tools that they should find, and see how often each search finds them. Add one, take
            them from runs or a log, or import JSON Lines or CSV with <code>query</code> and <code>gold</code>.
          </p>
        </Empty>
      ) : (
        <div aria-busy={stale} className="flex flex-col">
          {listed && listed.outcomes.length > 0 && (
            <ScoreTable searches={searches} listed={listed.scope.strategy} onList={setSelectedStrategy} />
          )}
          <ScoreProgress total={queries.length} evaluation={evaluation} />
          {current && before && before.length > 0 && <ChangeList before={before} after={current.outcomes} />}
          {listed && listed.outcomes.length > 0 && <OutcomeList scored={listed} stale={stale} />}
        </div>
      )}
    </LabSection>
  );
}
