import { useOptimistic, useState, useTransition, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Icon } from "@/components/ui/icon";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { METHODS } from "@/lib/core/methods/methods";
import type { MatchView, SearchCallView } from "@/lib/core/run/run-view";
import { formatCount, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { editStep } from "@/lib/features/playground/run/draft-actions";
import { getDisplayedTurnRef } from "@/lib/features/playground/run/run-snapshot-store";
import { ClientCard, NO_RESULT } from "./result-card";

const AddMatchForm = createLazyComponent(() => import("./add-match-form"));

const QUERY_NOTES = {
  arguments: undefined,
  "raw arguments": "The arguments were not JSON, so their text is the query.",
  conversation: "The model sent no query, so your last message is the query.",
};

const REASONS: Partial<Record<MatchView["state"], string>> = {
  already: "already loaded",
  misnamed: "not in tool_name",
};

interface MatchRowProps {
  match: MatchView;
  /** 0 if the search has no ranking. */
  maxScore: number;
  onToggle(name: string, returned: boolean): Promise<void>;
}

function MatchRow({ match: { name, state, score, why, tokens }, maxScore, onToggle }: MatchRowProps): ReactNode {
  const [selected, setSelected] = useOptimistic(state !== "left");
  const [, startTransition] = useTransition();
  const reason =
    REASONS[state] ?? (maxScore > 0 && score === 0 && why.length === 0 ? "not in this ranking" : why.join(", "));
  return (
    <li className="col-span-full grid h-[22px] grid-cols-subgrid items-center text-sm">
      <label className={`flex min-w-0 items-center gap-2.5 font-mono ${selected ? "" : "text-muted"}`} title={name}>
        <input
          type="checkbox"
          className="size-3.5 shrink-0"
          checked={selected}
          disabled={state === "already"}
          onChange={({ target: { checked } }) =>
            startTransition(() => {
              setSelected(checked);
              return onToggle(name, checked);
            })
          }
        />
        <span className="truncate">{name}</span>
      </label>
      <span
        aria-hidden
        className="hidden h-[5px] rounded-full bg-system/70 @md:block"
        style={{ width: `${score && (100 * score) / maxScore}%` }}
      />
      <span className="truncate text-muted @max-[21rem]:invisible" title={reason}>
        {reason}
      </span>
      <span
        className={`text-right tabular-nums ${selected ? "" : "text-muted"}`}
        title="Tokens that it adds to every later turn"
      >
        {tokens !== undefined && state !== "already" && `+${formatCount(tokens)}`}
      </span>
    </li>
  );
}

/** Adds a tool that the search missed to the search result. */
function AddMatch(props: { turnIndex: number; onAdd(name: string): void }): ReactNode {
  const [field, setField] = useState<"open" | "closed">();
  if (field === "open") return <AddMatchForm {...props} onDone={() => setField("closed")} />;
  return (
    <Button
      small
      look="quiet"
      autoFocus={field === "closed"}
      className="-my-0.5 -ml-1.5 gap-2.5 self-start font-normal"
      onClick={() => setField("open")}
    >
      <Icon name="plus" /> Add a tool
    </Button>
  );
}

/** `turnIndex` is the index of the request that contains the result. */
export function SearchCard({ turnIndex, search }: { turnIndex: number; search: SearchCallView }): ReactNode {
  const noun = useRun(({ setup }) => METHODS[setup.method].getMatchNoun(setup.surface));
  const { call, matches, query, result, error, searchedTools, milliseconds = 0 } = search;
  const returnedCount = matches.filter(({ state }) => state === "returned").length;
  const misnamedCount = matches.filter(({ state }) => state === "misnamed").length;
  const maxScore = searchedTools === undefined ? 0 : Math.max(...matches.map(({ score }) => score)) || 1;
  const onToggle = (name: string, returned: boolean): Promise<void> =>
    editStep(getDisplayedTurnRef(turnIndex), { kind: "match", call, name, returned });
  const wrongKey =
    misnamedCount > 0
      ? "A reference must name its tool in tool_name. Under any other key it loads nothing."
      : undefined;
  const note = error ?? wrongKey ?? QUERY_NOTES[query.from];
  const emptyTitle =
    misnamedCount > 0
      ? `Your search finds ${formatPlural(misnamedCount, "tool")}, but the key is wrong`
      : "Your search loads nothing";
  return (
    <ClientCard
      title={returnedCount > 0 ? `Your search returns ${formatPlural(returnedCount, noun)}` : emptyTitle}
      aside={
        searchedTools === undefined
          ? ""
          : `Searched ${formatPlural(searchedTools, "tool")} in ${formatDuration(milliseconds)}`
      }
    >
      {note && <p className="text-sm text-warn">{note}</p>}
      {result === undefined ? (
        <p className="text-sm text-warn">{NO_RESULT}</p>
      ) : (
        <>
          {returnedCount + misnamedCount === 0 && (
            <p className="text-sm text-muted">
              {result ? `The model is told: “${result}”` : "The model gets an empty list of tools."}
            </p>
          )}
          {/* Matches often have similar names, so the name column gets its width before the reason column. */}
          <ul className="grid max-h-72 grid-cols-[minmax(0,max-content)_minmax(0,1fr)_auto] gap-x-2 overflow-y-auto empty:hidden @md:grid-cols-[minmax(0,max-content)_2rem_minmax(3rem,1fr)_auto]">
            {matches.map((match) => (
              <MatchRow key={match.name} match={match} maxScore={maxScore} onToggle={onToggle} />
            ))}
          </ul>
          <AddMatch turnIndex={turnIndex} onAdd={(name) => onToggle(name, true)} />
        </>
      )}
    </ClientCard>
  );
}
