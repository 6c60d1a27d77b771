import { useCallback, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Icon } from "@/components/ui/icon";
import { useJob } from "@/components/ui/use-job";
import { getAgentRankings } from "@/lib/core/search/evaluation/create-subject";
import { formatLatency } from "@/lib/core/search/evaluation/summarize-outcomes";
import { EVALUATED_STRATEGIES, type EvaluatedStrategy, type SavedQuery } from "@/lib/core/search/settings";
import { formatPlural } from "@/lib/core/util/numbers";
import { useExternalSearch } from "@/lib/features/playground/run/search-store";
import { createExternalRanker, useActiveStrategy } from "@/lib/features/search-lab/evaluated-strategies";
import { useLabScope } from "@/lib/features/search-lab/lab-store";
import { tryQuery } from "@/lib/features/search-lab/search-lab-client";
import type { QueryResult } from "@/lib/features/search-lab/search-lab-jobs";
import { ToolButton } from "./lab-parts";

interface StrategyColumnProps {
  strategy: EvaluatedStrategy;
  query: string;
  /** Defined if the query is saved. */
  saved?: SavedQuery;
}

function MatchRow({ match, expected }: { match: QueryResult["matches"][number]; expected: boolean }): ReactNode {
  const { name, loads, tokens, why } = match;
  return (
    <li className={`grid grid-cols-[0.875rem_minmax(0,1fr)_auto] items-center gap-x-2 ${loads ? "" : "text-muted"}`}>
      {loads ? <Icon name="check" className="text-good" /> : <span />}
      <span className="flex min-w-0 items-center gap-2">
        <ToolButton name={name} />
        {expected && <Badge tone={loads ? "good" : "warn"}>expected</Badge>}
      </span>
      <span className="text-sm tabular-nums">{loads ? `+${formatPlural(tokens, "token")}` : "not loaded"}</span>
      <span
        className="col-span-2 col-start-2 -mt-1 line-clamp-2 text-xs wrap-anywhere text-muted"
        title={why.join(", ")}
      >
        Match: {why.join(", ")}
      </span>
    </li>
  );
}

/** Debounces requests to a search URL while the user types. */
const DEBOUNCE_MILLISECONDS = 400;

export function StrategyColumn({ strategy, query, saved }: StrategyColumnProps): ReactNode {
  const scope = useLabScope(strategy);
  const inUse = useActiveStrategy() === strategy;
  const externalSearch = useExternalSearch((state) => (strategy === "own" ? state.externalSearch : undefined));
  const fromUrl = externalSearch !== undefined && "address" in externalSearch;
  const returned = strategy === "agent" ? saved?.returned : undefined;
  const { value: trial, fresh } = useJob(
    useCallback(async () => {
      const externalRankings =
        externalSearch && query
          ? [await createExternalRanker(externalSearch, scope.limit)(query)]
          : getAgentRankings([{ query, returned }]);
      return tryQuery({ ...scope, externalRankings }, query);
    }, [scope, query, externalSearch, returned]),
    fromUrl ? DEBOUNCE_MILLISECONDS : undefined,
  );
  const loaded = trial?.matches.filter(({ loads }) => loads) ?? [];
  const tokens = loaded.reduce((sum, match) => sum + match.tokens, 0);
  const { label, summary } = EVALUATED_STRATEGIES[strategy];
  return (
    <section aria-label={label} aria-busy={!fresh} className="flex min-w-0 flex-col gap-1.5 bg-surface px-3.5 py-3">
      <div className="flex items-center gap-2">
        <h3 className="font-semibold" title={summary}>
          {label}
        </h3>
        {inUse && <Badge tone="info">in use</Badge>}
        {trial?.milliseconds !== undefined && query && (
          <span className="ml-auto text-sm text-muted tabular-nums">{formatLatency(trial.milliseconds)}</span>
        )}
      </div>
      {!query || !trial || (fromUrl && !fresh) ? (
        <p className="text-sm text-muted">{!query ? summary : fromUrl ? "Asking the URL…" : "Indexing the catalog…"}</p>
      ) : (
        <>
          <p className={`text-sm wrap-anywhere tabular-nums ${trial.error ? "text-warn" : ""}`}>
            {trial.error ??
              (loaded.length > 0
                ? `Loads ${formatPlural(loaded.length, "tool")}, about ${formatPlural(tokens, "token")}`
                : "Loads nothing")}
          </p>
          {trial.matches.length === 0 && !trial.error && <p className="text-sm text-muted">{summary}</p>}
          <ol className="flex flex-col gap-0.5 empty:hidden">
            {trial.matches.map((match) => (
              <MatchRow key={match.name} match={match} expected={saved?.gold?.includes(match.name) ?? false} />
            ))}
          </ol>
        </>
      )}
    </section>
  );
}
