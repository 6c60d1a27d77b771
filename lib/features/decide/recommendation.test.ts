import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { clampAssumptions } from "@/lib/core/cost/cost-settings";
import { createRun } from "@/lib/core/run/run";
import { computeCurve } from "./break-even";
import { describeBasis } from "./decision-sheet";
import { buildMethodTable } from "./decision-tables";
import { readCounts } from "./read-counts";
import { computeRecommendation, formatAmount } from "./recommendation";
import { computePlanMetrics } from "./scenario";
import {
  buildScenario,
  COMPANY,
  prepareSimulation,
  REFUND,
  simulateRun,
  TOKYO,
  WEATHER,
  withEveryToolUpFront,
} from "./testing/simulate";

const demo = await simulateRun(COMPANY, { prompt: REFUND });
const fiveTools = await prepareSimulation(COMPANY.slice(0, 5), {});
const getRecommendation = async (simulation, costing = {}) =>
  computeRecommendation(await buildScenario(simulation, { costing }));
const formatSentence = ({ lead, rest, notes }) => [lead, rest, ...notes].join(" ");

it("agrees with its sentence, the chart and the table, and advice gives what it promised, for any assumptions", async () => {
  const setups = [
    demo,
    fiveTools,
    await simulateRun(WEATHER, { prompt: TOKYO }),
    await prepareSimulation(COMPANY, withEveryToolUpFront(COMPANY)),
  ];
  const assumptions = fc.record(
    {
      requests: fc.integer({ min: 1, max: 250 }),
      searches: fc.nat(30),
      toolsLoaded: fc.nat(100),
      turnTokens: fc.nat(9000),
      cacheHitRate: fc.nat(100).map((percent) => percent / 100),
      searchOutput: fc.nat(2000),
    },
    { requiredKeys: [] },
  );
  const counts = fc.array(
    fc.record({ tool: fc.constantFrom(...COMPANY.slice(0, 6).map(({ name }) => name)), count: fc.nat(50) }),
  );
  const kinds = new Set();
  const property = fc.asyncProperty(
    fc.constantFrom(0, 1, 2, 3),
    assumptions,
    counts,
    async (setupIndex, overrides, callCounts) => {
      const [simulation, costing] = [setups[setupIndex], { assumptions: overrides, callCounts }];
      const scenario = await buildScenario(simulation, { costing });
      const recommendation = computeRecommendation(scenario);
      const { kind, plan, rest, notes, metrics: deferred } = recommendation;
      const all = computePlanMetrics(scenario);
      kinds.add(kind);
      const { rows } = buildMethodTable(scenario, recommendation);
      if (deferred.fits && all.fits) {
        const amounts = [rows[0], rows.find(({ changes }) => changes?.method === plan.method)].map(
          ({ cells }) => cells[0],
        );
        expect(amounts).toEqual([all, deferred].map(formatAmount));
        expect(rest).toContain(rest.includes("leave") ? amounts[1] : `from ${amounts.join(" to ")}`);
      }
      for (const dimension of ["size", "length"]) {
        const { current, crossing } = computeCurve(scenario, plan, dimension);
        expect(current).toMatchObject({ deferred, everyTool: all, isBeneficial: kind === "defer" });
        if (crossing?.isBeneficial) expect(crossing.xValue <= current.xValue).toBe(kind === "defer");
        const statedSize = /from about ([\d,]+)/.exec(notes.join())?.[1].replace(",", "");
        if (statedSize && dimension === "size") expect(Number(statedSize)).toBe(crossing.xValue);
      }

      for (const offer of [plan, { ...plan, index: "servers" }, rows.at(-1).changes]) {
        const run = createRun({ ...simulation.setup, ...offer });
        const after = await buildScenario({ ...simulation, run }, { costing, runs: [simulation.run ?? run, run] });
        expect(computePlanMetrics(after, after.plan).amount).toBeCloseTo(computePlanMetrics(scenario, offer).amount, 9);
      }
    },
  );
  await fc.assert(property, { seed: 16, numRuns: 80 });
  expect(kinds.size).toBe(3);
}, 60_000);

describe("the recommendation", () => {
  it("is to defer 84 tools but not two", async () => {
    expect(formatSentence(await getRecommendation(demo))).toMatch(
      /^Defer your tools\. Deferring would cut the cost by about \d+%, from \$[\d.]+ to \$[\d.]+ per 1,000 conversations, and add about 1\.5 s to each\.$/,
    );
    const small = await getRecommendation(await simulateRun(WEATHER, { prompt: TOKYO }));
    expect(formatSentence(small)).toMatch(
      /^Do not defer\. Deferring would raise .*would pay from about \d+ tools of this size\.$/,
    );
  });

  it("never uses the size of a sample result, and says what it assumes", async () => {
    expect((await buildScenario(demo)).conversation.turns[0].addedTokens).toBe(800);
    expect(describeBasis(await buildScenario(demo))).toContain("assuming that a real tool result has 800 tokens");
    expect(describeBasis(await buildScenario(fiveTools))).toContain("an assumed conversation of 8 requests");
  });

  it("says when neither fits", async () => {
    const assumptions = { toolsLoaded: 5, turnTokens: 5000, requests: 220 };
    expect((await getRecommendation(fiveTools, { assumptions })).lead).toBe("Neither fits.");
  });

  it("pays for tools that are loaded with no search", async () => {
    expect((await getRecommendation(fiveTools, { assumptions: { searches: 0, toolsLoaded: 5 } })).kind).toBe(
      "do-not-defer",
    );
  });

  it("finds a crossing past the chart's usual end", async () => {
    const { notes } = await getRecommendation(fiveTools, {
      assumptions: { searches: 100, searchOutput: 300, requests: 2 },
    });
    expect(notes[0]).toMatch(/would pay from about \d+,\d{3} tools/);
  });

  it("compares tokens where every price is zero", async () => {
    const prices = [{ model: demo.setup.model, at: 0, input: 0, cached: 0, output: 0 }];
    const { kind, rest } = await getRecommendation(demo, { prices });
    expect(kind).toBe("defer");
    expect(rest).toMatch(/cut the prompt tokens by about \d+%, from [\d,]+ to [\d,]+ per conversation/);
  });

  it("selects a smaller index only where that increases the saving by a quarter", async () => {
    const [large, small] = [demo, await simulateRun(COMPANY.slice(0, 20), { prompt: REFUND })];
    const plans = [(await getRecommendation(large)).plan, (await getRecommendation(small)).plan];
    expect(plans.map(({ index }) => index)).toEqual(["auto", "names"]);
  });

  it("offers another method where reported usage shows that the flag is ignored", async () => {
    const transformBody = (body) => ({
      ...body,
      usage: { ...body.usage, prompt_tokens: body.usage.prompt_tokens + 18_000 },
    });
    const recommendation = await getRecommendation(
      await simulateRun(COMPANY, { prompt: REFUND }, { endpoint: "gateway", alter: transformBody }),
    );
    expect(recommendation).toMatchObject({ kind: "defer", plan: { method: "dispatcher" } });
    expect(recommendation.notes).toContainEqual(expect.stringContaining("reported usage (“Ignores the flag”)"));
  });

  it("says at which hit rate it changes, where the cache decides", async () => {
    const simulation = await simulateRun(COMPANY.slice(0, 14), { prompt: REFUND });
    const rate =
      Number(/only at a cache hit rate below (\d+)%/.exec((await getRecommendation(simulation)).notes.at(-1))[1]) / 100;
    const getKindAtHitRate = async (cacheHitRate) =>
      (await getRecommendation(simulation, { assumptions: { cacheHitRate } })).kind;
    expect([await getKindAtHitRate(rate - 0.06), await getKindAtHitRate(rate + 0.06)]).toEqual([
      "defer",
      "do-not-defer",
    ]);
  });

  it("takes latency and cache hits from live turns only", async () => {
    const transformBody = (body) => {
      body.usage.prompt_tokens_details.cached_tokens /= 2;
      return body;
    };
    const live = await buildScenario(
      await simulateRun(COMPANY, { prompt: REFUND }, { alter: transformBody, endpoint: "baseten" }),
    );
    expect([live.assumptions.cacheHitRate, live.sources.cacheHitRate]).toEqual([0.5, "reported"]);
    expect(Object.keys((await buildScenario(demo)).sources)).toEqual([
      "requests",
      "searches",
      "toolsLoaded",
      "searchOutput",
    ]);
  });

  it("keeps a stored assumption within its range", () => {
    expect(clampAssumptions({ requests: 1e12, searches: -3, toolsLoaded: 2.4 })).toEqual({
      requests: 500,
      searches: 0,
      toolsLoaded: 2,
    });
  });
});

describe("up-front advice", () => {
  const queries = [...Array(30).fill("get_order"), "create_invoice", "no_such_tool"].map((name, index) => ({
    query: `${index}`,
    gold: [name],
  }));
  async function getAdvisedTools(costing) {
    const scenario = await buildScenario(demo, { queries, costing });
    return computeRecommendation(scenario).plan.upFront;
  }

  it("comes from the sources that were picked, and no others", async () => {
    expect(await getAdvisedTools({})).toEqual([]);
    expect(await getAdvisedTools({ callSources: ["recordings"] })).toEqual([]);
    expect(await getAdvisedTools({ callSources: ["runs"] })).toEqual(["create_refund"]);
    expect(await getAdvisedTools({ callSources: ["queries"] })).toEqual(["get_order"]);
    expect(await getAdvisedTools({ callCounts: [{ tool: "void_invoice", count: 3 }] })).toEqual(["void_invoice"]);
  });

  it.each([
    "tool,count\na,1.2E+03\nb,3.0",
    "a\t1200\r\nb\t3\r\n",
    'Calls\n\nCount;Tool name\n"1,200";a\n1;b\n2;b\n1203;Total',
  ])("reads the counts in %j", (file) =>
    expect(readCounts(file).value).toEqual([
      { tool: "a", count: 1200 },
      { tool: "b", count: 3 },
    ]),
  );

  it.each([
    ["tool,count\na,1.200", "Row 2 has the count “1.200”"],
    ["tool,count\na,1,200", "Row 2 has too many cells"],
    ["[]", "headings tool and count"],
  ])("rejects %j", (file, error) => expect(readCounts(file).error).toContain(error));
});
