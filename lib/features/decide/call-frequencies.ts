import { LRUCache } from "lru-cache";
import type { CallSource, CostSettings } from "@/lib/core/cost/cost-settings";
import { buildRunView } from "@/lib/core/run/build-run-view";
import type { ContentStore } from "@/lib/core/run/content-store";
import type { RunContext } from "@/lib/core/run/read-branch";
import type { Run } from "@/lib/core/run/run";
import { getCalledToolNames } from "@/lib/core/run/run-view";
import { resolveCatalogName } from "@/lib/core/search/external/external-search";
import type { SavedQuery } from "@/lib/core/search/settings";
import { getOrCreatePromise } from "@/lib/core/util/memo";
import { sumValues } from "@/lib/core/util/numbers";

/** How often each of the catalog's tools is called. */
export interface CallFrequencies {
  shares: ReadonlyMap<string, number>;
  calls: number;
  /** The names that are not in the catalog, which are ignored. */
  unknown: string[];
  /** The sources that contributed at least one call. */
  from: (CallSource | "counts")[];
}

export interface CallInput {
  run: Run;
  runs: readonly Run[];
  queries: readonly SavedQuery[];
  costing?: CostSettings;
}

export const CALL_SOURCE_LABELS: Record<CallFrequencies["from"][number], string> = {
  runs: "runs on this catalog",
  recordings: "recordings and opened requests",
  queries: "saved queries",
  counts: "a file of counts",
};

export const isAgentRun = ({ turns }: Run): boolean =>
  turns.some(({ recorded }) => recorded === "traffic" || recorded === "history");

const calledToolsCache = new LRUCache<string, Promise<string[]>>({ max: 2000 });

/**
 * Each tool counts once per conversation, because it is searched for once. Branches are immutable, so results are
 * cached.
 */
async function getCalledTools(
  contentStore: ContentStore,
  runs: readonly Run[],
  context: RunContext,
): Promise<string[]> {
  async function readCalledTools(run: Run): Promise<string[]> {
    // With the run's real id, this would evict the cached, tokenized view of the displayed run.
    const { steps } = await buildRunView(contentStore, { ...run, id: "calls" }, context, false);
    return [...new Set(steps.flatMap(getCalledToolNames))];
  }
  const names: string[] = [];
  for (const run of runs)
    names.push(
      ...(await getOrCreatePromise(calledToolsCache, `${run.id} ${run.leaf} ${run.turns.length}`, () =>
        readCalledTools(run),
      )),
    );
  return names;
}

/** Uses only the sources that the user selected in `costing`. Returns undefined if they name no tool of the catalog. */
export async function computeCallFrequencies(
  contentStore: ContentStore,
  { run, runs, queries, costing = {} }: CallInput,
  context: RunContext,
): Promise<CallFrequencies | undefined> {
  const { tools, byName } = contentStore.getCatalog(run.setup.catalog);
  const localRuns = runs.filter(
    (each) => !isAgentRun(each) && each.turns.length > 0 && each.setup.catalog === run.setup.catalog,
  );
  const readersBySource: Record<CallSource, () => Promise<string[]> | string[]> = {
    // A prompt counts once, however often it was run.
    runs: () =>
      getCalledTools(contentStore, [...new Map(localRuns.map((each) => [each.setup.prompt, each])).values()], context),
    recordings: () => getCalledTools(contentStore, runs.filter(isAgentRun), context),
    queries: () => queries.flatMap(({ gold = [] }) => gold),
  };
  const counts = new Map<string, number>();
  const unknown = new Set<string>();
  const from = new Set<CallFrequencies["from"][number]>();
  function addCalls(source: CallFrequencies["from"][number], inputName: string, count: number): void {
    const name = byName.has(inputName) ? inputName : resolveCatalogName(tools, inputName);
    if (name === undefined) unknown.add(inputName);
    if (name === undefined || !(count > 0)) return;
    counts.set(name, (counts.get(name) ?? 0) + count);
    from.add(source);
  }
  for (const source of new Set(costing.callSources))
    for (const name of await readersBySource[source]()) addCalls(source, name, 1);
  for (const { tool, count } of costing.callCounts ?? []) addCalls("counts", tool, count);
  const calls = sumValues([...counts.values()]);
  if (calls === 0) return undefined;
  return {
    shares: new Map(Array.from(counts, ([name, count]) => [name, count / calls])),
    calls,
    unknown: [...unknown],
    from: [...from],
  };
}
