import type { SavedQuery } from "@/lib/core/search/settings";
import { getBranch, getLeaves } from "./branches";
import { buildRunView } from "./build-run-view";
import type { ContentStore } from "./content-store";
import type { RunContext } from "./read-branch";
import { isTurn, type Run } from "./run";
import type { StepView } from "./run-view";

/** A search that no call has followed yet. */
interface PendingSearch {
  query: string;
  returned?: string[];
  /** Whether it was its turn's only search, so that the next tools called are its expected results. */
  isOnlySearch: boolean;
  byAgent: boolean;
}

function getPendingSearches({ calls }: StepView, byAgent: boolean): PendingSearch[] {
  const searches = calls.filter((call) => call.kind === "search");
  return searches.map(({ query, matches, result }) => ({
    query: query.text.trim(),
    returned:
      result === undefined ? undefined : matches.flatMap(({ name, state }) => (state === "returned" ? name : [])),
    isOnlySearch: searches.length === 1,
    byAgent,
  }));
}

/** A search that was retried with a different query expects the tools called after the last retry. */
function getExpectedTools({ returned, isOnlySearch }: PendingSearch, called: string[]): string[] | undefined {
  const returnedAndCalled = called.filter((name) => returned?.includes(name));
  return returnedAndCalled.length > 0 ? returnedAndCalled : isOnlySearch && called.length > 0 ? called : undefined;
}

/** Each query that a model sent, with the tools that it then called and, in an agent's traffic, the tools returned. */
export async function collectRunQueries(
  contentStore: ContentStore,
  runs: readonly Run[],
  context: RunContext,
): Promise<SavedQuery[]> {
  const found = new Map<string, SavedQuery>();
  function flushSearches(searches: PendingSearch[], called: string[]): void {
    for (const search of searches.splice(0).filter(({ query }) => query !== "")) {
      const { query, returned, byAgent } = search;
      const [gold, existing] = [getExpectedTools(search, called), found.get(query)];
      const saved = { query, ...(gold && { gold }), ...(byAgent && returned && { returned }) };
      // The first occurrence that led to a call takes precedence, since a repeated search omits tools that are already
      // loaded.
      found.set(query, existing?.gold || !gold ? { ...saved, ...existing } : { ...existing, ...saved });
    }
  }

  for (const run of runs) {
    for (const leaf of getLeaves(run)) {
      const branch = { ...run, leaf: leaf.id };
      const nodes = getBranch(branch);
      const { steps } = await buildRunView(contentStore, branch, context, false);
      const pending: PendingSearch[] = [];
      for (const [turnIndex, step] of steps.entries()) {
        if (step.said.length > 0 && steps[turnIndex - 1]?.calls.length === 0) flushSearches(pending, []);
        const called = step.calls.flatMap((call) =>
          call.kind === "tool" && (call.state === "loaded" || call.state === "deferred") ? call.call.name : [],
        );
        if (called.length > 0) flushSearches(pending, [...new Set(called)]);
        const node = nodes[turnIndex];
        // A result that Deferlab wrote has a `ResultSource`, even if it answers an agent's turn.
        const written = turnIndex + 1 >= nodes.length || nodes[turnIndex + 1]?.results !== undefined;
        pending.push(
          ...getPendingSearches(
            step,
            isTurn(node) && node.recorded !== undefined && node.recorded !== "elsewhere" && !written,
          ),
        );
      }
      flushSearches(pending, []);
    }
  }
  return [...found.values()];
}
