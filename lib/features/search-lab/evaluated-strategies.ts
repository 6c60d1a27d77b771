import { useMemo } from "react";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { getQueryKey, type ExternalRanking } from "@/lib/core/search/external/external-search";
import { createRankingFetcher } from "@/lib/core/search/external/fetch-external-ranking";
import { getOfferedStrategies, type EvaluatedStrategy } from "@/lib/core/search/settings";
import { createWeakMemo } from "@/lib/core/util/memo";
import { useIsHybridSearchOn } from "@/lib/features/playground/run/hybrid-store";
import { setExternalSearch, useExternalSearch, type ExternalSearch } from "@/lib/features/playground/run/search-store";

/** The built-in strategies that the page offers, followed by the user's search and the agent's, if there are any. */
export function useEvaluatedStrategies(withAgent: boolean): EvaluatedStrategy[] {
  const activeStrategy = usePlayground(({ playground }) => playground.search.strategy);
  const hasExternalSearch = useExternalSearch((state) => state.externalSearch !== undefined);
  const isHybridOn = useIsHybridSearchOn();
  return useMemo(
    () => [
      ...getOfferedStrategies(activeStrategy).filter((id) => id !== "hybrid" || isHybridOn),
      ...(hasExternalSearch ? ["own" as const] : []),
      ...(withAgent ? ["agent" as const] : []),
    ],
    [activeStrategy, isHybridOn, hasExternalSearch, withAgent],
  );
}

/** The strategy that a run would use. */
export function useActiveStrategy(): EvaluatedStrategy {
  const strategy = usePlayground(({ playground }) => playground.search.strategy);
  return useExternalSearch(({ inRuns }) => (inRuns ? "own" : strategy));
}

/** Each search URL's rankings by limit and query, so that saving one more query does not refetch them all. */
const rankingCaches = createWeakMemo<Map<string, ExternalRanking>>();

/** Returns a function that gets the external ranking for a query, from the user's results file or search URL. */
export function createExternalRanker(
  externalSearch: ExternalSearch,
  limit: number,
  signal?: AbortSignal,
): (query: string) => Promise<ExternalRanking> {
  if ("file" in externalSearch) {
    const byQuery = new Map(externalSearch.rankings.map((ranking) => [getQueryKey(ranking.query), ranking]));
    return async (query) =>
      byQuery.get(getQueryKey(query)) ?? {
        query,
        tools: [],
        error: `${externalSearch.file} has no result for this query.`,
      };
  }
  const [cache, fetchRanking] = [
    rankingCaches(externalSearch, [], () => new Map()),
    createRankingFetcher(externalSearch.address, { limit, signal }),
  ];
  return async (query) => {
    const ranking = cache.get(`${limit} ${query}`) ?? (await fetchRanking(query));
    if (ranking.error === undefined) cache.set(`${limit} ${query}`, ranking);
    return ranking;
  };
}

/** Discards the search URL's cached and unsent rankings, so that every displayed query is requested again. */
export function invalidateExternalRankings(): void {
  setExternalSearch(structuredClone(useExternalSearch.getState().externalSearch));
}
