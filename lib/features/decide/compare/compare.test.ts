import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { sumUsage } from "@/lib/core/cost/usage-totals";
import { createTrialRun } from "@/lib/core/document/comparison";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import {
  COMPANY,
  computeRelativeError,
  prepareSimulation,
  REFUND,
  TOKYO,
  WEATHER,
  withEveryToolUpFront,
} from "@/lib/features/decide/testing/simulate";
import { aggregateColumn, computeTrialMetrics, formatConclusion } from "./column-results";
import { computeForecast, forecastTrial } from "./forecast";
import { planColumns, resolveExpectedTools } from "./plan-columns";
import { playComparison, playTrial } from "./play-comparison";
import { summarizeTrial } from "./summarize-trial";
import { writeCsv } from "./write-csv";

async function runComparison(tools, plan, { prompts, kind = "prompt", repeats = 1, setup: changes = {}, ...options }) {
  const prepared = await prepareSimulation(tools, changes, options);
  const { contentStore, setup, playing: playOptions } = prepared;
  const columns = planColumns(
    setup,
    withEveryToolUpFront(tools).upFront,
    { models: [], everyTool: false, ...plan },
    playOptions.endpoint,
  );
  const comparison = {
    id: "c",
    at: 0,
    endpoint: playOptions.endpoint.id,
    kind,
    prompts,
    repeats,
    search: DEFAULT_SEARCH,
    columns,
  };
  const summaries = new Map();
  for await (const { column, trial, summary, texts } of playComparison(comparison, (run) =>
    playTrial(contentStore, run, kind, playOptions),
  )) {
    contentStore.storeTexts(texts);
    columns[column].trials.push(trial);
    summaries.set(trial, summary);
  }
  const columnResults = columns.map((column) => aggregateColumn(comparison, column, summaries));
  return { ...prepared, comparison, tallies: columnResults, conclusion: formatConclusion(comparison, columnResults) };
}

const DEFERRAL = { mode: "deferral" };
const refund = { prompts: [{ query: REFUND }] };

describe("one prompt", () => {
  it("runs deferred against every tool", async () => {
    const { tallies: columnResults, conclusion } = await runComparison(COMPANY, DEFERRAL, refund);
    expect(columnResults.map(({ mean }) => [mean.usage.requests, mean.source, mean.milliseconds])).toEqual([
      [3, "simulated", undefined],
      [2, "simulated", undefined],
    ]);
    expect(conclusion).toMatch(/^Every column called create_refund\. “Deferred” cost \d+% less than “Every tool”/);
  });

  it("finds that two tools are cheaper without deferral", async () => {
    const { conclusion } = await runComparison(WEATHER, DEFERRAL, { prompts: [{ query: TOKYO }] });
    expect(conclusion).toMatch(/“Every tool” cost \d+% less than “Deferred”/);
  });

  it("varies the surface or the index and nothing else", async () => {
    const surfaces = await runComparison(WEATHER, { mode: "surfaces" }, { prompts: [{ query: TOKYO }] });
    expect(surfaces.tallies.map(({ column, trials }) => [column.setup.surface, trials[0].summary.called])).toEqual(
      ["chat", "messages", "responses"].map((surface) => [surface, [["get_weather"]]]),
    );
    const prompts = (await runComparison(COMPANY, { mode: "index" }, refund)).tallies.map(
      ({ mean }) => mean.usage.prompt,
    );
    expect(prompts).toEqual([...new Set(prompts)].sort((a, b) => b - a));
    expect(prompts).toHaveLength(4);
  });

  it("does not rank a column that failed", async () => {
    const plan = { mode: "models", models: ["acme/unknown", "zai-org/GLM-5.3"] };
    const { tallies: columnResults, conclusion } = await runComparison(COMPANY, plan, refund);
    expect(columnResults[0]).toMatchObject({ failed: 1, mean: undefined });
    expect(columnResults[0].trials[0].summary.problem.detail).toContain("does not exist");
    expect(conclusion).toBe("GLM 5.3 called create_refund.");
  });

  it("runs each model on a surface where it defers", async () => {
    const plan = { mode: "models", models: ["zai-org/GLM-5.3", "claude-sonnet-5", "gpt-5.4"] };
    const { tallies: columnResults } = await runComparison(COMPANY, plan, refund);
    expect(columnResults.map(({ column }) => column.setup.surface)).toEqual(["chat", "messages", "responses"]);
    for (const { mean } of columnResults) expect([mean.usage.requests, mean.usage.prompt < 15_000]).toEqual([3, true]);
  });

  it("compares each model with its own every-tool column", async () => {
    const plan = { mode: "models", models: ["zai-org/GLM-5.3", "moonshotai/Kimi-K3"], everyTool: true };
    const { conclusion } = await runComparison(COMPANY, plan, refund);
    const pairs = conclusion.matchAll(/“(.*?)” cost \d+% less than “(.*?)”/g);
    expect(Array.from(pairs, (match) => match.slice(1))).toEqual([
      ["GLM 5.3", "Every tool, GLM 5.3"],
      ["Kimi K3", "Every tool, Kimi K3"],
    ]);
  });

  it("reads and prices a saved trial as it was when it ran, whichever endpoint is selected", async () => {
    const endpointMetadata = { listed: [{ slug: "zai-org/GLM-5.3", prices: { input: 100, cached: 100, output: 0 } }] };
    const {
      contentStore,
      comparison,
      tallies: columnResults,
      playing: playOptions,
    } = await runComparison(COMPANY, DEFERRAL, {
      ...refund,
      endpoint: "live",
      known: endpointMetadata,
    });
    const [{ trial, summary }] = columnResults[0].trials;
    const run = createTrialRun(comparison, columnResults[0].column.setup, structuredClone(trial));
    const endpoint = { id: "simulator", name: "Simulator", provider: "baseten" };
    const savedSummary = summarizeTrial(
      { ...run, id: "saved" },
      await buildRunView(contentStore, { ...run, id: "saved" }, { ...playOptions, endpoint }),
    );
    expect(savedSummary).toEqual(summary);
    expect(computeTrialMetrics([savedSummary]).cost.total).toBeCloseTo(summary.usage.prompt / 1e4, 9);
  });
});

describe("a list of prompts", () => {
  const prompts = [
    { query: TOKYO, gold: ["get_weather"] },
    { query: "What's the stock price of NVDA?", gold: ["get_weather"] },
    { query: "Sing a lullaby.", gold: [] },
    { query: "=SUM(A1)\nWhat's the weather in Zürich?" },
  ];

  it("stops at the first call that is not a search, and scores it", async () => {
    const { tallies: columnResults, conclusion } = await runComparison(WEATHER, DEFERRAL, {
      prompts,
      kind: "list",
      repeats: 2,
      endpoint: "baseten",
    });
    expect(columnResults.map(({ trials }) => trials[0].trial.turns.length)).toEqual([2, 1]);
    expect(columnResults[0].trials.map(({ isCorrect }) => isCorrect)).toEqual([
      true,
      false,
      true,
      undefined,
      true,
      false,
      true,
      undefined,
    ]);
    expect(conclusion).toBe("Picked the right tool: 4 of 6 for “Deferred”, 4 of 6 for “Every tool”.");
  });

  it("scores neither the simulator's script nor a tool that the catalog lacks", async () => {
    const { tallies: columnResults, conclusion } = await runComparison(WEATHER, DEFERRAL, { prompts, kind: "list" });
    expect([columnResults[0].scoredCount, conclusion]).toEqual([
      0,
      "The choice of tool is scored only on a live endpoint.",
    ]);
    const planned = resolveExpectedTools(
      [["gone"], ["gone", "a"], []].map((gold) => ({ query: "", gold })),
      ["a"],
    );
    expect(planned.map(({ gold }) => gold)).toEqual([undefined, ["a"], []]);
  });

  it("says that it was interrupted, where no run finished", async () => {
    const { comparison, tallies: columnResults } = await runComparison(WEATHER, DEFERRAL, {
      prompts: prompts.slice(0, 1),
      kind: "list",
    });
    columnResults[0].trials[0].summary.interrupted = true;
    expect(formatConclusion(comparison, columnResults.slice(0, 1))).toMatch(/interrupted/);
  });

  it("skips a column after consecutive failures, and scores none of its runs", async () => {
    const plan = { mode: "models", models: ["acme/unknown", "zai-org/GLM-5.3"] };
    const { tallies: columnResults } = await runComparison(WEATHER, plan, {
      prompts,
      kind: "list",
      repeats: 2,
      endpoint: "baseten",
    });
    expect(columnResults.map(({ trials, scoredCount }) => [trials.length, scoredCount])).toEqual([
      [3, 0],
      [8, 6],
    ]);
  });

  it("exports one row per run, with formulas as text and unknown as empty", async () => {
    const transformBody = (body) => ({ ...body, usage: { ...body.usage, prompt_tokens_details: undefined } });
    const { comparison, tallies: columnResults } = await runComparison(WEATHER, DEFERRAL, {
      prompts,
      kind: "list",
      alter: transformBody,
      endpoint: "baseten",
    });
    const { data } = Papa.parse(writeCsv(comparison, columnResults), { header: true, skipEmptyLines: true });
    expect(data).toHaveLength(8);
    expect(data[0]).toMatchObject({
      column: "Deferred",
      called: "get_weather",
      right: "true",
      requests: "2",
      cached_tokens: "",
      source: "reported",
    });
    expect(data[0].latency_ms).toMatch(/^\d+$/);
    expect(data[3]).toMatchObject({ prompt: `'${prompts[3].query}`, right: "" });
  });
});

describe("a forecast", () => {
  it("has the requests of the real run, and about its prompt tokens", async () => {
    const {
      contentStore,
      tallies: columnResults,
      playing: playOptions,
    } = await runComparison(COMPANY, DEFERRAL, refund);
    for (const { column, mean } of columnResults) {
      const { usage } = await forecastTrial(contentStore, { ...column.setup, prompt: REFUND }, "prompt", playOptions);
      expect(usage.requests).toBe(mean.usage.requests);
      expect(computeRelativeError(usage.prompt, mean.usage.prompt)).toBeLessThan(0.15);
    }
  });

  it("sends every schema where a probe or reported usage shows that the flag is ignored", async () => {
    const { contentStore, setup, playing: playOptions } = await prepareSimulation(COMPANY, { prompt: REFUND });
    const forecastOnEndpoint = (endpoint, observedTarget?) =>
      forecastTrial(contentStore, setup, "prompt", { ...playOptions, endpoint }, observedTarget);
    const defaultForecast = await forecastOnEndpoint(playOptions.endpoint);
    const probed = await forecastOnEndpoint({
      ...playOptions.endpoint,
      probed: [{ ...defaultForecast.target, verdict: "ignores" }],
    });
    const usageForecast = await forecastOnEndpoint(playOptions.endpoint, {
      ...defaultForecast.target,
      support: "ignores",
      supportFrom: "usage",
    });
    expect(probed.usage.prompt).toBeGreaterThan(3 * defaultForecast.usage.prompt);
    expect([usageForecast.usage, usageForecast.target.supportFrom]).toEqual([probed.usage, "usage"]);
  });

  it("allows for the rate limits, and has no cost without every price", () => {
    const column = {
      usage: sumUsage([{ prompt: 50_000, cached: 0, reusable: 0, output: 0 }]),
      target: { prices: { input: 2, cached: 1, output: 1 } },
    };
    const limits = { requests: 15, tokens: 100_000 };
    expect(computeForecast([column], 10, limits)).toEqual({
      requests: 10,
      maxRequests: 120,
      tokens: 500_000,
      cost: 1,
      milliseconds: 243_000,
    });
    expect(computeForecast([column, { usage: column.usage, target: {} }], 1, limits)).toMatchObject({
      cost: undefined,
      milliseconds: 6000,
    });
  });
});
