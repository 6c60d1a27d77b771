import { describe, expect, test } from "vitest";
import { createSearch } from "@/lib/core/search/create-search";
import { createRankedSearch } from "@/lib/core/search/ranked-search";
import { createTestTool, TOOLS } from "@/lib/core/search/testing/tools";
import { auditTool } from "./audit-tool";
import { createEvaluationSubject, loadEvaluationSubject } from "./create-subject";
import { evaluateQueries, evaluateQuery, explainMisses } from "./evaluate-query";
import { compareOutcomes, summarizeOutcomes } from "./summarize-outcomes";

const createTestSubject = (tools, limit = 5, upFront = []) =>
  createEvaluationSubject({ tools, upFront }, createRankedSearch(tools), limit, () => 10);
const getFirstMiss = async (query, name, subject = createTestSubject(TOOLS)) =>
  (await explainMisses(subject, await evaluateQuery(subject, { query, gold: [name] })))[0];

describe("a miss has its rank and its cause", () => {
  test.each([
    ["weather", "click", undefined, /No word of the query matches/],
    [
      "screenshot page",
      "click",
      2,
      /matches “page”, but was dropped as a weak tail. takeScreenshot comes first with “screenshot”/,
    ],
    ["order pizza", "list_pull_requests", 1, /no tool fits the query well enough/],
  ])("%s for %s", async (query, name, rank, reason) => {
    expect(await getFirstMiss(query, name)).toEqual({ name, rank, reason: expect.stringMatching(reason) });
  });

  test("past the limit", async () => {
    const miss = await getFirstMiss("merge PR", "list_pull_requests", createTestSubject(TOOLS, 1));
    expect(miss.reason).toMatch(/before it and the limit is 1. merge_pull_request comes first with “merge”/);
  });

  test("at a low rank", async () => {
    const similarTools = Array.from({ length: 120 }, (_, index) => createTestTool(`t${index}`, "Weather"));
    expect((await getFirstMiss("weather", "t90", createTestSubject(similarTools))).rank).toBe(91);
    expect(await getFirstMiss("weather", "t119", createTestSubject(similarTools))).toEqual({
      name: "t119",
      reason: expect.stringContaining("over 100"),
    });
  });
});

test("a tool that is up front is never loaded, and never missed", async () => {
  const outcome = await evaluateQuery(createTestSubject(TOOLS, 5, ["get_weather"]), {
    query: "weather",
    gold: ["get_weather"],
  });
  expect(outcome).toMatchObject({ loaded: [], tokens: 0, hit: true, recall: 1 });
});

test("a summary keeps queries that no tool fits, and unlabelled ones, out of the rates", async () => {
  const queries = [
    { query: "get_me", gold: ["get_me", "click"] },
    { query: "get_me", gold: ["click"] },
    { query: "order pizza", gold: [] },
    { query: "click", gold: [] },
    { query: "click get_me" },
    { query: "weather", gold: ["get_weather", "no_such_tool"] },
  ];
  const outcomes = await evaluateQueries(createTestSubject(TOOLS), queries);
  expect(summarizeOutcomes(outcomes)).toEqual({
    queryCount: 5,
    milliseconds: expect.any(Number),
    hitRate: 0.5,
    recall: 0.25,
    unfit: 2,
    unfitEmpty: 1,
    tools: 1,
    tokens: 10,
  });
  expect(summarizeOutcomes([]).recall).toBeUndefined();
});

test.each(["deferlab", "bm25"])("%s scores a query without its own hint, and with the others", async (strategy) => {
  const tools = TOOLS.map((tool) => (tool.name === "click" ? { ...tool, hints: ["Launch  kite!", "zorb"] } : tool));
  const subject = await loadEvaluationSubject(strategy, { tools, upFront: [] }, { limit: 5 });
  const [own, other, unlabeled] = await evaluateQueries(subject, [
    { query: "launch kite", gold: ["click"] },
    { query: "kite", gold: ["click"] },
    { query: "launch kite" },
  ]);
  expect(own).toMatchObject({ recall: 0, hintedTools: ["click"] });
  expect((await explainMisses(subject, own))[0].reason).toMatch(/^No word/);
  expect([other.recall, unlabeled.loaded]).toEqual([1, ["click"]]);
});

test("100 hinted queries need 20 more indexes, and none is scored with its own hint", async () => {
  const queries = Array.from({ length: 100 }, (_, index) => ({ query: `word${index}`, gold: [`tool${index}`] }));
  const tools = queries.map(({ query, gold }) => ({ ...createTestTool(gold[0], ""), hints: [query] }));
  const indexedLists = new Set();
  const loadSearch = (list, strategy) => (indexedLists.add(list), createSearch(list, strategy));
  const subject = await loadEvaluationSubject("bm25", { tools, upFront: [] }, { limit: 5, loadSearch });
  expect(summarizeOutcomes(await evaluateQueries(subject, queries)).recall).toBe(0);
  expect(indexedLists.size).toBe(21);
});

test("changes list what an edit gained and lost, worst first", async () => {
  const queries = ["kite", "yoyo", "top"].map((query) => ({ query, gold: ["a"] }));
  const evaluateDescription = (description) =>
    evaluateQueries(createTestSubject([createTestTool("a", description)]), queries);
  expect(compareOutcomes(await evaluateDescription("yoyo top"), await evaluateDescription("kite top"))).toEqual([
    { query: "yoyo", verdict: "worse", gained: [], lost: ["a"] },
    { query: "kite", verdict: "better", gained: ["a"], lost: [] },
  ]);
});

test("the audit finds tools with no description, outranked, or ambiguous", async () => {
  const tools = [
    createTestTool("blank", ""),
    createTestTool("one", "Bake a loaf."),
    createTestTool("two", "Bake a loaf."),
    createTestTool("own", "Fly a kite."),
  ];
  const subject = createTestSubject(tools, 1);
  expect(
    (await Array.fromAsync(tools, (each) => auditTool(subject, each))).map(
      (issue) => issue && [issue.kind, issue.rivals],
    ),
  ).toEqual([["hard to find", []], ["easily confused", ["two"]], ["hard to find", ["one"]], undefined]);
});
