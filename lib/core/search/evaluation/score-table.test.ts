import { expect, test } from "vitest";
import { TOOLS } from "@/lib/core/search/testing/tools";
import { loadEvaluationSubject } from "./create-subject";
import { evaluateQueries } from "./evaluate-query";
import { buildScoreTable } from "./score-table";

// The built-in search finds the first two.
const QUERIES = ["rain", "weather", "kite"].map((query) => ({ query, gold: ["get_weather"] }));

async function scoreExternalSearch(strategy, toolsByQuery) {
  const externalRankings = Object.entries(toolsByQuery).map(([query, tools]) => ({ query, tools }));
  const searches = await Array.fromAsync(["deferlab", strategy], async (id) => {
    const subject = await loadEvaluationSubject(id, { tools: TOOLS, upFront: [] }, { limit: 5, externalRankings });
    return { strategy: id, outcomes: await evaluateQueries(subject, QUERIES) };
  });
  const { rows, notes } = buildScoreTable(searches);
  return [rows.map(({ cells }) => cells[1]), notes.join()];
}

test("a search that returns an unknown tool misses, and one that fails excludes that query from every row", async () => {
  const results = { rain: ["get_weather"], weather: ["forecast"] };
  expect(await scoreExternalSearch("own", { ...results, kite: ["get_weather"] })).toEqual([["66.7%", "66.7%"], ""]);
  expect(await scoreExternalSearch("own", results)).toEqual([
    ["100.0%", "50.0%"],
    'Not scored: 1 of 3 queries. The first is "kite": It has no result for this query.',
  ]);
});

test("a search that fails on every query leaves the other rows unchanged", async () => {
  expect(await scoreExternalSearch("own", {})).toEqual([["66.7%", "–"], expect.stringContaining("3 of 3")]);
});

test("an agent's search has a row only if it has results for every query", async () => {
  expect(await scoreExternalSearch("agent", { rain: [], weather: [], kite: [] })).toEqual([["66.7%", "0.0%"], ""]);
  expect(await scoreExternalSearch("agent", { rain: [] })).toEqual([
    ["66.7%"],
    expect.stringMatching(/On the 1 query .* is 0.0% .* is 100.0%/),
  ]);
});
