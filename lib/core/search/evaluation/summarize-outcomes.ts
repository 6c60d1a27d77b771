import { computeMean, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import type { QueryOutcome } from "./evaluate-query";

/** Each mean is absent where no query counts towards it. */
export interface EvaluationSummary {
  /** Of the queries with expected tools, the share that found at least one. */
  hitRate?: number;
  /** Of those queries, the mean share of their expected tools that was found. */
  recall?: number;
  /** The queries that no tool fits, and how many of them loaded nothing. */
  unfit: number;
  unfitEmpty: number;
  /** Loaded for each query, over all of them. */
  tools?: number;
  tokens?: number;
  /** The number of queries that were scored. */
  queryCount: number;
  /** The median time of one search. */
  milliseconds?: number;
}

export interface OutcomeChange {
  query: string;
  verdict: "better" | "worse" | "different";
  gained: string[];
  lost: string[];
}

export function summarizeOutcomes(allOutcomes: readonly QueryOutcome[]): EvaluationSummary {
  const outcomes = allOutcomes.filter(({ unscored }) => !unscored);
  const times = outcomes.flatMap(({ milliseconds }) => milliseconds ?? []).sort((a, b) => a - b);
  const withExpectedTools = outcomes.filter(({ recall }) => recall !== undefined);
  const unfit = outcomes.filter(({ gold }) => gold?.length === 0);
  return {
    hitRate: computeMean(withExpectedTools.map(({ hit }) => Number(hit))),
    recall: computeMean(withExpectedTools.map(({ recall = 0 }) => recall)),
    unfit: unfit.length,
    unfitEmpty: unfit.filter(({ hit }) => hit).length,
    tools: computeMean(outcomes.map(({ loaded }) => loaded.length)),
    tokens: computeMean(outcomes.map(({ tokens }) => tokens)),
    queryCount: outcomes.length,
    milliseconds: times[times.length >> 1],
  };
}

/** Summarizes each list on only the queries that all lists scored. A list that scored none excludes none. */
export function summarizeOnSameQueries(lists: readonly (readonly QueryOutcome[])[]): EvaluationSummary[] {
  const comparedOutcomes = lists.filter((outcomes) => outcomes.some(({ unscored }) => !unscored)).flat();
  const excluded = new Set(comparedOutcomes.flatMap(({ query, unscored }) => (unscored ? query : [])));
  return lists.map((outcomes) => summarizeOutcomes(outcomes.filter(({ query }) => !excluded.has(query))));
}

/** The queries whose loaded tools differ between `before` and `after`, regressions first. */
export function compareOutcomes(before: readonly QueryOutcome[], after: readonly QueryOutcome[]): OutcomeChange[] {
  const getScore = ({ recall, hit }: QueryOutcome): number => recall ?? Number(hit ?? 0);
  const previousByQuery = new Map(before.map((outcome) => [outcome.query, outcome]));
  const changes = after.flatMap((current): OutcomeChange[] => {
    const previous = previousByQuery.get(current.query) ?? current;
    const gained = current.loaded.filter((name) => !previous.loaded.includes(name));
    const lost = previous.loaded.filter((name) => !current.loaded.includes(name));
    const scoreDelta = current.unscored || previous.unscored ? 0 : getScore(current) - getScore(previous);
    if (scoreDelta === 0 && gained.length + lost.length === 0) return [];
    return [
      {
        query: current.query,
        verdict: scoreDelta > 0 ? "better" : scoreDelta < 0 ? "worse" : "different",
        gained,
        lost,
      },
    ];
  });
  return ["worse", "better", "different"].flatMap((verdict) => changes.filter((change) => change.verdict === verdict));
}

export function describeChanges(before: readonly QueryOutcome[], after: readonly QueryOutcome[]): string {
  const [previous, current] = summarizeOnSameQueries([before, after]).map(({ recall }) => formatRate(recall));
  const count = formatPlural(compareOutcomes(before, after).length, "query loads", "queries load");
  return `Recall was ${previous} and is ${current}. ${count} other tools.`;
}

/** To one decimal, since a change of a point matters here. */
export function formatRate(rate: number | undefined): string {
  return rate === undefined ? "–" : `${(rate * 100).toFixed(1)}%`;
}

export function formatLatency(milliseconds: number | undefined): string {
  if (milliseconds === undefined) return "–";
  return milliseconds < 0.05 ? "under 0.1 ms" : formatDuration(milliseconds);
}
