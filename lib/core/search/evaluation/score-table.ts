import type { EvaluatedStrategy } from "@/lib/core/search/settings";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import type { QueryOutcome } from "./evaluate-query";
import { formatLatency, formatRate, summarizeOnSameQueries, type EvaluationSummary } from "./summarize-outcomes";

export interface ScoredSearch {
  strategy: EvaluatedStrategy;
  outcomes: readonly QueryOutcome[];
}

/** The comparison that both the page and the command line show. */
export interface ScoreTable {
  columns: string[];
  rows: { strategy: EvaluatedStrategy; cells: string[] }[];
  notes: string[];
}

const COLUMNS = Object.entries<(summary: EvaluationSummary) => string>({
  "Hit rate": ({ hitRate }) => formatRate(hitRate),
  Recall: ({ recall }) => formatRate(recall),
  "Rightly empty": ({ unfit, unfitEmpty }) => (unfit > 0 ? `${unfitEmpty} of ${unfit}` : "–"),
  "Tools a query": ({ tools }) => tools?.toFixed(1) ?? "–",
  "Tokens a query": ({ tokens }) => (tokens === undefined ? "–" : formatCount(tokens)),
  "Median latency": ({ milliseconds }) => formatLatency(milliseconds),
});

const formatQueryCount = (count: number): string => formatPlural(count, "query", "queries");

/** Counts the queries that any of `outcomes` leaves unscored, and gives the first one's cause. */
export function describeUnscored(outcomes: readonly QueryOutcome[], queryCount: number): string | undefined {
  const unscored = outcomes.filter((outcome) => outcome.unscored);
  const count = new Set(unscored.map(({ query }) => query)).size;
  const [first] = unscored;
  return (
    first &&
    `Not scored: ${formatCount(count)} of ${formatQueryCount(queryCount)}. The first is "${first.query.slice(0, 80)}": ${first.error}`
  );
}

/**
 * Scores every row on the same queries: one that a search failed on is excluded from all rows. The first of `searches`
 * must be built in. A search that failed on every query has an empty row. An agent's search that has results for only
 * some queries is compared in a note, since it would otherwise exclude all the rest.
 */
export function buildScoreTable(searches: readonly ScoredSearch[]): ScoreTable {
  const { outcomes: baseline = [] } = searches[0] ?? {};
  const partialAgent = searches.find(
    ({ strategy, outcomes }) => strategy === "agent" && outcomes.some(({ unscored }) => unscored === "search failed"),
  );
  const rows = searches.filter((search) => search !== partialAgent);
  const summaries = summarizeOnSameQueries(rows.map(({ outcomes }) => outcomes));
  const isTimed = rows.some(({ strategy }, row) => strategy === "own" && summaries[row]?.milliseconds !== undefined);
  const columns = isTimed ? COLUMNS : COLUMNS.slice(0, -1);
  const hintedCount = baseline.filter(({ hintedTools }) => hintedTools).length;
  const [agent, builtIn] = partialAgent ? summarizeOnSameQueries([partialAgent.outcomes, baseline]) : [];
  const notes = [
    describeUnscored(
      rows.flatMap(({ outcomes }) => outcomes),
      baseline.length,
    ),
    hintedCount > 0 &&
      `${formatPlural(hintedCount, "query is also a hint, and is", "queries are also hints, and each is")} scored without that hint.`,
    agent?.recall !== undefined &&
      `On the ${formatQueryCount(agent.queryCount)} with the agent’s own results, its recall is ${formatRate(agent.recall)} and the first row’s is ${formatRate(builtIn?.recall)}.`,
  ];
  return {
    columns: ["Strategy", ...columns.map(([label]) => label)],
    rows: rows.map(({ strategy }, row) => ({
      strategy,
      cells: columns.map(([, formatValue]) => formatValue(summaries[row] as EvaluationSummary)),
    })),
    notes: notes.filter((note) => typeof note === "string"),
  };
}
