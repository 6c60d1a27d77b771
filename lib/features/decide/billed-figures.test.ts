import { expect, test } from "vitest";
import { createSimulatorSend } from "@/lib/core/document/testing/simulate-playground";
import { joinChunks } from "@/lib/core/json/chunks";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { ContentStore } from "@/lib/core/run/content-store";
import { readBranch } from "@/lib/core/run/read-branch";
import { createRun } from "@/lib/core/run/run";
import { createBlobLogFile } from "@/lib/core/traffic/log-file";
import { openLog } from "@/lib/core/traffic/open-log";
import { readLog } from "@/lib/core/traffic/read-log";
import { analyzeTraffic } from "@/lib/core/traffic/traffic-analysis";
import { sumValues } from "@/lib/core/util/numbers";
import { buildHeadline } from "./headline";
import { observeRun } from "./observe-run";
import { readScenario } from "./read-scenario";
import { computeRecommendation } from "./recommendation";
import { getRunTotals } from "./run-totals";
import { computeBaseline } from "./scenario";
import { buildScenario, COMPANY, REFUND, simulateRun } from "./testing/simulate";

const { run, view, contentStore, playing } = await simulateRun(COMPANY, { prompt: REFUND });
const branch = await readBranch(contentStore, run, playing, true);
/** The request and reply bodies of a search, a tool call and an answer. */
const EXCHANGES = await Promise.all(
  run.turns.map(async (_, turnIndex) => {
    const { request, sent } = await branch.getStep(turnIndex);
    return { request: JSON.parse(joinChunks(request)), reply: sent.body };
  }),
);

function writeHar(exchanges) {
  const entries = exchanges.map(({ request, reply, headers = [] }, index) => ({
    startedDateTime: new Date(Date.UTC(2026, 9, 1, 0, 0, index)).toISOString(),
    request: {
      method: "POST",
      url: "https://inference.baseten.co/v1/chat/completions",
      headers,
      postData: { text: JSON.stringify(request) },
    },
    response: { status: 200, headers: [], content: { text: reply ? JSON.stringify(reply) : "" } },
  }));
  return JSON.stringify({ log: { version: "1.2", entries } });
}

async function getReport(exchanges) {
  const log = await readLog([createBlobLogFile("test.har", new Blob([writeHar(exchanges)]))]);
  return (await analyzeTraffic(log.value.exchanges)).getReport([]);
}

async function openExchanges(exchanges) {
  const { runs, texts } = (await openLog(writeHar(exchanges))).value;
  const contentStore = new ContentStore(texts);
  return { run: runs[0], contentStore, view: await buildRunView(contentStore, runs[0], playing) };
}

const getRunCost = (runView) => getRunTotals(runView).costs.run.total;

test("a run's cost is that of its reported usage, in the Tokens pane and in a report", async () => {
  const { input, cached, output } = view.target.prices;
  const expectedCost = sumValues(
    EXCHANGES.map(({ reply: { usage } }) => {
      const hits = usage.prompt_tokens_details.cached_tokens;
      return ((usage.prompt_tokens - hits) * input + hits * cached + usage.completion_tokens * output) / 1e6;
    }),
  );
  expect(getRunCost(view)).toBeCloseTo(expectedCost, 9);
  expect(getRunCost((await openExchanges(EXCHANGES)).view)).toBeCloseTo(expectedCost, 9);
  expect((await getReport(EXCHANGES)).summary).toMatchObject({ costUsd: expect.closeTo(expectedCost, 9) });
});

test.each([
  ["no usage", ({ request, reply }) => ({ request, reply: { ...reply, usage: undefined } })],
  ["empty replies", ({ request }) => ({ request })],
])("traffic with %s is estimated with a predicted cache", async (_, changeExchange) => {
  const [{ summary }, reported] = [await getReport(EXCHANGES.map(changeExchange)), await getReport(EXCHANGES)];
  const { promptTokens, cachedTokens, costUsd } = reported.summary;
  expect(summary).toMatchObject({ source: "estimated", promptTokens, cachedTokens, failedCount: 0 });
  expect(Math.abs(summary.costUsd / costUsd - 1)).toBeLessThan(0.15);
});

test("a model with no prices is named, and the other requests are priced", async () => {
  const last = EXCHANGES.at(-1);
  const { summary } = await getReport(EXCHANGES.with(-1, { ...last, request: { ...last.request, model: "acme/one" } }));
  const { costUsd } = (await getReport(EXCHANGES.slice(0, -1))).summary;
  expect(summary).toMatchObject({ costUsd: expect.closeTo(costUsd, 9), unpricedModels: ["acme/one"] });
});

const withCacheMiss = (reply) => ({ ...reply, usage: { ...reply.usage, prompt_tokens_details: { cached_tokens: 0 } } });

test("a new affinity value on every request is one conversation that loses its cache", async () => {
  const { conversations, findings } = await getReport(
    EXCHANGES.map(({ request, reply }, index) => ({
      request,
      reply: withCacheMiss(reply),
      headers: [{ name: "x-session-affinity", value: `value-${index}` }],
    })),
  );
  const tokens = (await getReport(EXCHANGES)).summary.cachedTokens;
  expect(conversations).toHaveLength(1);
  expect(findings[0]).toMatchObject({ rule: "affinity-changed", severity: "warning", tokens });
});

test("the prediction includes the reported tokens that the estimate lacks", async () => {
  const addTokens = ({ usage, ...reply }) => ({
    ...reply,
    usage: { ...usage, prompt_tokens: usage.prompt_tokens + 50_000 },
  });
  const opened = await openExchanges(EXCHANGES.map(({ request, reply }) => ({ request, reply: addTokens(reply) })));
  const input = { run: opened.run, runs: [opened.run], queries: [] };
  const { prompt } = computeBaseline({
    ...(await readScenario(opened.contentStore, input, playing)).value,
    blockingProblem: undefined,
  });
  expect(prompt / getRunTotals(opened.view).run.prompt).toBeCloseTo(1, 2);
});

test("a search whose result does not name its matches is counted once, with the tools that it loaded", async () => {
  const steps = view.steps.with(0, { ...view.steps[0], calls: [{ ...view.steps[0].calls[0], matches: [] }] });
  const { profile } = await buildScenario({ contentStore, playing, run });
  const { observedAssumptions } = await observeRun(
    { run, view: { ...view, steps } },
    profile,
    () => ({ client: { ranked: [] } }),
    {},
  );
  expect(observedAssumptions).toMatchObject({ searches: 1, toolsLoaded: view.steps[1].loaded.length });
});

test("a turn that continues an old log on another endpoint has no cache problem", async () => {
  const opened = await openExchanges(EXCHANGES.with(-1, { ...EXCHANGES[2], reply: withCacheMiss(EXCHANGES[2].reply) }));
  const findEvents = async (changes) => {
    const turns = opened.run.turns.with(-1, { ...opened.run.turns[2], at: Date.UTC(2026, 9, 2), ...changes });
    const id = JSON.stringify(changes);
    const { steps } = await buildRunView(opened.contentStore, { ...opened.run, id, turns }, playing);
    return steps[2].problems.filter(({ event }) => event);
  };
  expect(await findEvents({})).toMatchObject([{ rule: "cache-expired", severity: "info" }]);
  expect(await findEvents({ endpoint: "simulator", recorded: undefined })).toEqual([]);
});

test("one logged request opens with the search turn of its history", async () => {
  const opened = await openExchanges([EXCHANGES[1]]);
  expect(opened.run.turns.map(({ recorded }) => recorded)).toEqual(["history", "traffic"]);
  expect(opened.view.steps[1].tokens.prompt).toBe(view.steps[1].tokens.prompt);
  expect(buildHeadline(getRunTotals(opened.view)).rest).toContain("for one more request");
});

async function getNestedFlagExchanges() {
  const { request } = EXCHANGES[0];
  const tools = request.tools.map(({ defer_loading, ...tool }) => ({
    ...tool,
    function: { ...tool.function, defer_loading },
  }));
  const body = JSON.stringify({ ...request, tools });
  const response = await createSimulatorSend()({ surface: "chat", body, affinity: "a" });
  return [{ request: JSON.parse(body), reply: JSON.parse(response.body) }];
}

function getDroppedReferenceExchanges() {
  const [search, { request }, answer] = structuredClone(EXCHANGES);
  for (const message of [search.reply.choices[0].message, request.messages.at(-2)])
    message.tool_calls[0].function.arguments = '{"query": "create refund"}';
  request.messages.at(-1).content = [];
  return [search, { request, reply: { ...answer.reply, usage: undefined } }];
}

test.each([
  ["Deferral is silently off.", getNestedFlagExchanges, "Today"],
  ["A search lost its matches.", getDroppedReferenceExchanges, "Every tool"],
])("a log whose deferral fails gives its real cost and the fix: %s", async (lead, getExchanges, baselineLabel) => {
  const opened = await openExchanges(await getExchanges());
  const input = { run: opened.run, runs: [opened.run], queries: [] };
  const scenario = (await readScenario(opened.contentStore, input, playing)).value;
  const cost = (1000 * getRunCost(opened.view)).toFixed(2);
  expect(scenario.blockingProblem.advice).toBeTypeOf("string");
  expect(computeRecommendation(scenario)).toMatchObject({
    lead,
    rest: `Today, 1,000 conversations cost $${cost}. ${scenario.blockingProblem.advice}`,
  });
  // A run that called no tool has an assumed conversation, whose cost is not comparable with the run's.
  const baseline = computeBaseline(scenario);
  expect([baseline.label, baseline.cost === getRunCost(opened.view)]).toEqual([
    baselineLabel,
    baselineLabel === "Today",
  ]);
});

test("a recording that loses its cache is compared at its real cost, also after a config is applied", async () => {
  const opened = await openExchanges(
    EXCHANGES.map(({ request, reply }, index) => {
      // The first request finds a warm cache, so the measured hit rate cannot explain the later misses.
      const usage = { ...reply.usage, prompt_tokens_details: { cached_tokens: index ? 0 : reply.usage.prompt_tokens } };
      return { request: { ...request, reasoning_effort: index === 1 ? "high" : "low" }, reply: { ...reply, usage } };
    }),
  );
  const applied = createRun({ ...opened.run.setup, method: "dispatcher" });
  for (const run of [opened.run, applied]) {
    const input = { run, runs: [opened.run, applied], queries: [] };
    const scenario = (await readScenario(opened.contentStore, input, playing)).value;
    expect(computeBaseline(scenario)).toMatchObject({ label: "Today", cost: getRunCost(opened.view) });
  }
});
