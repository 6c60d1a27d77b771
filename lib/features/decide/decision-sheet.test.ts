import { expect, test } from "vitest";
import { createRun } from "@/lib/core/run/run";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { writeDecision } from "@/lib/features/present/write-markdown";
import { buildDecisionSheet } from "./decision-sheet";
import { buildCostTable, buildIndexTable } from "./decision-tables";
import { measureRecall } from "./measure-recall";
import { readScenario } from "./read-scenario";
import { computeRecommendation, formatAmount } from "./recommendation";
import { computePlanMetrics, withHitRate } from "./scenario";
import {
  buildScenario,
  COMPANY,
  prepareSimulation,
  REFUND,
  simulateRun,
  withEveryToolUpFront,
} from "./testing/simulate";

const demo = await simulateRun(COMPANY, { prompt: REFUND });
const scenario = await buildScenario(demo);
const getText = (sentence) => sentence.map(({ text }) => text).join("");
const getRecall = (queries) => measureRecall(COMPANY, { queries, search: DEFAULT_SEARCH });

test("a decision is against every tool, states one latency, explains each method and ends with the next step", () => {
  const recommendation = computeRecommendation(scenario);
  const options = { otherScenarios: [], monthlyConversations: 50_000, recallLines: [] };
  const sheet = buildDecisionSheet(scenario, recommendation, options);
  const markdown = writeDecision("Shop", sheet);
  const [before, after] = [computePlanMetrics(scenario), recommendation.metrics].map(formatAmount);
  expect(sheet.rest).toContain(`from ${before} to ${after} per 1,000 conversations`);
  expect(markdown.match(/[\d.]+ s\b/g)).toEqual(["1.5 s"]);
  expect(markdown).not.toMatch(/today/i);
  expect(markdown).toMatch(/\*\*Tool index:\*\* Names[^]*### Next step\n\n.*deferlab\.config\.json.*\n\nMade with/);
  const { rows } = sheet.sections.methods.table;
  expect(rows.map(({ name, cells }) => [getText(name), cells[0]]).slice(0, 2)).toEqual([
    ["Every tool", before],
    ["Native (recommended)", after],
  ]);
  expect(rows.filter(({ note }) => note.length > 40)).toHaveLength(5);
});

test("the monthly cost is a range over hit rates, for each model on a surface that serves it", async () => {
  const input = { run: demo.run, runs: [demo.run], queries: [] };
  const claude = (await readScenario(demo.contentStore, input, demo.playing, "claude-sonnet-5")).value;
  const { rows } = buildCostTable([scenario, claude], 50_000);
  expect(rows.map(({ note }) => note.split(" on ")[1])).toEqual(["Chat Completions", "Messages"]);
  for (const [index, each] of [scenario, claude].entries()) {
    const expected = [1, 0.5].map((rate) =>
      Number((50_000 * computePlanMetrics(withHitRate(each, rate)).cost).toPrecision(2)),
    );
    expect(rows[index].cells[0]).toBe(expected.map((dollars) => `$${dollars.toLocaleString("en-US")}`).join(" to "));
  }
  expect(claude.profile.breakpoints.map(({ section }) => section)).toEqual(["system", "history"]);
});

test("a missed search costs another search, at the measured recall", async () => {
  const { recall } = await getRecall([
    { query: "Refund a charge", gold: ["create_refund"] },
    { query: "Sing a lullaby", gold: ["void_invoice"] },
  ]);
  const [perfect, measured] = [scenario, await buildScenario(demo, { recall })].map((each) =>
    computePlanMetrics(each, scenario.plan),
  );
  expect([recall, perfect.searches, measured.searches, measured.requests]).toEqual([0.5, 1, 1.5, 3.5]);
  expect(measured.cost).toBeGreaterThan(perfect.cost * 1.1);
});

test("an expected tool that the catalog lacks is not scored", async () => {
  const { recall, lines } = await getRecall([
    { query: "Refund a charge", gold: ["create_refund"] },
    { query: "Sing a lullaby", gold: ["no_such_tool"] },
  ]);
  expect(recall).toBe(1);
  expect(lines.map(getText)).toEqual([expect.stringContaining("on 1 saved query. 1 more could not be scored.")]);
});

test("a hint that was made from a query does not raise its recall", async () => {
  const query = "Sing a lullaby";
  const tools = COMPANY.map((tool) => (tool.name === "void_invoice" ? { ...tool, hints: [query] } : tool));
  const { recall } = await measureRecall(tools, {
    queries: [{ query, gold: ["void_invoice"] }],
    search: DEFAULT_SEARCH,
  });
  expect(recall).toBe(0);
});

test("hybrid search's recall is measured with the embedding model, or labeled as not measured", async () => {
  const options = {
    queries: [{ query: "Sing a lullaby", gold: ["void_invoice"] }],
    search: { strategy: "hybrid", limit: 5 },
  };
  const patterns = [/lullaby|void invoice/, /bread/, /tax return/, /goalkeeper/, /Glacier/];
  const embed = async (texts) => texts.map((text) => patterns.map((pattern) => Number(pattern.test(text))));
  const getFirstLine = async (embed) => getText((await measureRecall(COMPANY, { ...options, embed })).lines[0]);
  expect(await getFirstLine(embed)).toMatch(/^Recall is 100.0% for the built-in search “Hybrid”.*another search\.$/);
  expect(await getFirstLine()).toMatch(/^Recall is 0.0% for the built-in search “Deferlab”.*Hybrid.*was not measured/);
});

test("a predicted search loads the matches of hybrid search", async () => {
  const run = await simulateRun(COMPANY, { prompt: REFUND, ...withEveryToolUpFront(COMPANY) });
  const playing = { ...run.playing, search: { strategy: "hybrid", limit: 5 } };
  const patterns = [/refund|merge tickets/i, /bread/, /tax return/, /goalkeeper/, /Glacier/];
  const embed = async (texts) => texts.map((text) => patterns.map((pattern) => Number(pattern.test(text))));
  const getMatches = async (embed) =>
    (await buildScenario({ ...run, playing }, { embed })).conversation.turns[0].searches[0].matches.client.ranked;
  expect(await getMatches(embed)).toContainEqual(expect.objectContaining({ tool: "merge_tickets" }));
  expect(await getMatches()).not.toContainEqual(expect.objectContaining({ tool: "merge_tickets" }));
});

test("the up-front choices outlast a run with every tool", async () => {
  const simulation = await prepareSimulation(COMPANY, { upFront: ["get_order"] });
  const runs = [simulation.setup, { ...simulation.setup, ...withEveryToolUpFront(COMPANY) }].map((each) =>
    createRun(each),
  );
  const { plan } = computeRecommendation(await buildScenario({ ...simulation, run: runs[1] }, { runs }));
  expect(plan.upFront).toEqual(["get_order"]);
});

test("selecting a tool index on Growing list changes only the index", async () => {
  const { rows, columns } = buildIndexTable(
    await buildScenario(await prepareSimulation(COMPANY, { method: "growing-list" })),
  );
  expect([columns[0], rows[1].changes]).toEqual(["Tool index, with Growing list", { index: "names" }]);
});
