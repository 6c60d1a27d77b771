import type { ReactNode } from "react";
import { DataTable } from "@/components/charts/data-table";
import { Button } from "@/components/ui/button";
import { buildScoreTable, type ScoredSearch } from "@/lib/core/search/evaluation/score-table";
import { EVALUATED_STRATEGIES, type EvaluatedStrategy } from "@/lib/core/search/settings";
import { formatCount } from "@/lib/core/util/numbers";
import { useProgress, type EvaluationController } from "@/lib/features/search-lab/evaluation-store";

interface ScoreTableProps {
  searches: ScoredSearch[];
  /** The strategy whose queries are listed. */
  listed: EvaluatedStrategy;
  onList(strategy: EvaluatedStrategy): void;
}

export function ScoreTable({ searches, listed, onList }: ScoreTableProps): ReactNode {
  const { columns, rows, notes } = buildScoreTable(searches);
  return (
    <div className="flex flex-col gap-1 border-b px-2 py-2 sm:px-3.5">
      <DataTable
        label="Results by strategy"
        columns={columns}
        rows={rows.map(({ strategy, cells }) => [
          <button
            key={strategy}
            type="button"
            aria-pressed={strategy === listed}
            title="List the queries with this search"
            className="min-h-6 rounded-sm text-left font-normal underline-offset-4 hover:underline aria-pressed:font-semibold aria-pressed:underline"
            onClick={() => onList(strategy)}
          >
            {EVALUATED_STRATEGIES[strategy].label}
          </button>,
          ...cells,
        ])}
        className="max-sm:[&_tr]:flex max-sm:[&_tr]:flex-wrap max-sm:[&_tr]:items-end max-sm:[&_tr>*+*]:flex-1 max-sm:[&_tr>*+*]:pt-0! max-sm:[&_tr>*+*]:pl-1! max-sm:[&_tr>:first-child]:w-full max-sm:[&_tr>:first-child]:pb-0!"
      />
      <p className="text-xs text-muted">
        Every row is scored on the same queries. A hit loads at least one expected tool. Recall is the share of the
        expected tools that load. Tokens are estimated.
      </p>
      {notes.map((note) => (
        <p key={note} className="text-sm wrap-anywhere">
          {note}
        </p>
      ))}
    </div>
  );
}

export function ScoreProgress({
  total,
  evaluation: { cancelled, cancel, resume },
}: {
  total: number;
  evaluation: EvaluationController;
}): ReactNode {
  const progress = useProgress((state) => state.progress);
  if (!progress && !cancelled) return null;
  return (
    <div className="flex items-center gap-3 border-b px-3.5 py-1.5 text-sm text-muted tabular-nums">
      {cancelled || !progress ? (
        <span className="flex-1">Cancelled, so some figures are missing or out of date.</span>
      ) : (
        <>
          <span>
            {EVALUATED_STRATEGIES[progress.strategy].label}: {formatCount(progress.done)} of {formatCount(total)}
          </span>
          <progress aria-label="Queries run" className="h-1.5 min-w-0 flex-1" max={total} value={progress.done} />
        </>
      )}
      <Button small onClick={cancelled ? resume : cancel}>
        {cancelled ? "Resume" : "Cancel"}
      </Button>
    </div>
  );
}
