import { useCallback, type ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Icon } from "@/components/ui/icon";
import { useJob } from "@/components/ui/use-job";
import type { QueryOutcome } from "@/lib/core/search/evaluation/evaluate-query";
import { isStrategy } from "@/lib/core/search/settings";
import { formatPlural } from "@/lib/core/util/numbers";
import { addHint, deleteQueries, editQuery, filterScope } from "@/lib/features/search-lab/lab-store";
import { explainOutcome } from "@/lib/features/search-lab/search-lab-client";
import type { LabScope } from "@/lib/features/search-lab/search-lab-jobs";
import { QueryButton, ToolButton } from "./lab-parts";

interface QueryRowProps {
  scope: LabScope;
  outcome: QueryOutcome;
}

function getOutcomeBadge({ gold, hit, missed, unscored }: QueryOutcome): [Tone, string] {
  if (unscored) return ["plain", "not scored"];
  if (!gold) return ["plain", "unlabelled"];
  if (gold.length === 0) return hit ? ["good", "empty"] : ["bad", "false match"];
  if (missed.length === 0) return ["good", "hit"];
  return hit ? ["warn", `${gold.length - missed.length} of ${gold.length}`] : ["bad", "miss"];
}

function Misses({ scope, outcome }: QueryRowProps): ReactNode {
  const { value: misses } = useJob(
    useCallback(() => explainOutcome(filterScope(scope, [outcome]), outcome), [scope, outcome]),
  );
  return outcome.missed.map((name) => {
    const miss = misses?.find((each) => each.name === name);
    return (
      <p key={name} className="flex flex-wrap items-center gap-x-2 text-sm wrap-anywhere">
        <ToolButton name={name} className="text-bad" />
        {miss?.rank && <Badge>rank {miss.rank}</Badge>}
        <span>{miss?.reason}</span>
        {outcome.hintedTools?.includes(name) ? (
          <span className="text-muted">This query is also a hint. Runs use the hint, but this score ignores it.</span>
        ) : (
          isStrategy(scope.strategy) && (
            <Button small aria-label={`Add as hint to ${name}`} onClick={() => addHint(name, outcome.query)}>
              Add as hint
            </Button>
          )
        )}
      </p>
    );
  });
}

export function QueryRow({ scope, outcome }: QueryRowProps): ReactNode {
  const { query, gold, loaded, tokens, missed, upFront, unscored, error } = outcome;
  const [tone, badgeLabel] = getOutcomeBadge(outcome);
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto] items-start gap-x-2 px-3.5 py-2 sm:grid-cols-[4.75rem_minmax(0,1fr)_auto]">
      <Badge tone={tone} className="mt-[3px] justify-self-start">
        {badgeLabel}
      </Badge>
      <div className="min-w-0 max-sm:order-last max-sm:col-span-2">
        <QueryButton query={query} className="font-medium" />
        <p className="text-sm wrap-anywhere text-muted">
          {gold?.length === 0 && "No tool fits. "}
          {upFront.length > 0 && (
            <>
              <span className="font-mono text-good">{upFront.join(", ")}</span> {upFront.length > 1 ? "are" : "is"} up
              front, so no search is needed.{" "}
            </>
          )}
          {loaded.length > 0 ? "Loads " : !unscored && upFront.length === 0 && "Loads nothing"}
          {loaded.map((name, index) => (
            <span key={name}>
              {index > 0 && ", "}
              <span className={`font-mono ${gold?.includes(name) ? "text-good" : ""}`}>{name}</span>
            </span>
          ))}
          {loaded.length > 0 && ` · ${formatPlural(tokens, "token")}`}
        </p>
        {missed.length > 0 ? (
          <Misses scope={scope} outcome={outcome} />
        ) : (
          error && <p className="text-sm text-warn">{error}</p>
        )}
      </div>
      <div className="flex">
        <Button
          small
          look="quiet"
          aria-haspopup="dialog"
          aria-label={`Edit ${query}`}
          onClick={() => editQuery({ query, gold })}
        >
          Edit
        </Button>
        <Button
          small
          look="quiet"
          aria-label={`Delete ${query}`}
          onClick={() => deleteQueries([query], "Query deleted.")}
        >
          <Icon name="close" />
        </Button>
      </div>
    </li>
  );
}
