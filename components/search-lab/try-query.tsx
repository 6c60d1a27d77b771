import { useEffect, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { usePlayground, useRun } from "@/lib/browser/persistence/playground-store";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { useEvaluatedStrategies } from "@/lib/features/search-lab/evaluated-strategies";
import { editQuery, QUERY_INPUT_ID, useLab } from "@/lib/features/search-lab/lab-store";
import { StrategyColumn } from "./strategy-column";

/** The query that the user typed. Defaults to the run's last search query, then to its prompt. */
function useQuery(): string {
  const input = useLab((state) => state.queryText);
  const lastSearchCall = useRunSnapshot(({ snapshot }) =>
    snapshot?.view.steps.flatMap(({ calls }) => calls).findLast((call) => call.kind === "search"),
  );
  const prompt = useRun(({ setup }) => setup.prompt);
  const query = input ?? lastSearchCall?.query.text ?? prompt;
  // Editing a tool starts a new run, which has not searched yet.
  const rewording = useLab((state) => state.rewording !== undefined);
  useEffect(() => void (rewording && useLab.setState({ queryText: query })), [rewording, query]);
  return query;
}

export function TryQuery(): ReactNode {
  const input = useQuery();
  const query = input.trim();
  const saved = usePlayground(({ playground }) => playground.queries.find((each) => each.query.trim() === query));
  const strategies = useEvaluatedStrategies(saved?.returned !== undefined);
  return (
    <section aria-label="Try a query" className="card overflow-hidden">
      <h2 className="sr-only">Try a query</h2>
      <form
        className="flex flex-wrap items-center gap-2 border-b px-3.5 py-2.5"
        onSubmit={(event) => event.preventDefault()}
      >
        <label htmlFor={QUERY_INPUT_ID} className="font-semibold">
          Query
        </label>
        <input
          id={QUERY_INPUT_ID}
          className="input min-w-56 flex-1"
          placeholder="What a model might search for"
          autoComplete="off"
          spellCheck={false}
          value={input}
          onChange={(event) => useLab.setState({ queryText: event.target.value })}
        />
        <Button look="primary" aria-haspopup="dialog" disabled={!query} onClick={() => editQuery(saved ?? { query })}>
          {saved ? "Edit expected" : "Save query"}
        </Button>
      </form>
      <div className="flex flex-wrap gap-px bg-line *:grow *:basis-72">
        {strategies.map((strategy) => (
          <StrategyColumn key={strategy} strategy={strategy} query={query} saved={saved} />
        ))}
      </div>
    </section>
  );
}
