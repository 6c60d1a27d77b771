import { describe, expect, it } from "vitest";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { buildBaselineRequest } from "@/lib/features/decide/baseline-request";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import {
  buildScenario,
  COMPANY,
  computeRelativeError,
  createTransformingSend,
  REFUND,
  simulateRun,
  TOKYO,
  WEATHER,
  withEveryToolUpFront,
} from "@/lib/features/decide/testing/simulate";
import { buildRunView } from "./build-run-view";

const TWO_STEPS = 'Track the shipment of order 4812, then post the message "It ships today" to channel #support.';
const sum = (values) => values.reduce((total, value) => total + value, 0);

describe.each(SURFACE_IDS)("the every-tool baseline on %s", (surface) => {
  it.each([
    ["one call", COMPANY, { prompt: REFUND, upFront: ["get_ticket"] }],
    ["two searches", COMPANY, { prompt: TWO_STEPS }],
    ["no system prompt", WEATHER, { prompt: TOKYO, system: "" }],
    ["parallel calls", WEATHER, { prompt: "What's the weather in Tokyo and Paris?" }],
    ["DeepSeek", WEATHER, { prompt: TOKYO, model: "deepseek-ai/DeepSeek-V4-Pro-0813" }],
  ])("is within 1 percent of really running it: %s", async (_, tools, setup) => {
    const derived = (await simulateRun(tools, { ...setup, surface })).totals;
    const real = (await simulateRun(tools, { ...setup, surface, ...withEveryToolUpFront(tools) })).totals;
    expect([derived.reachedTool, real.source]).toEqual([true, "simulated"]);
    expect(derived.everyTool.requests).toBe(real.run.requests);
    for (const key of ["prompt", "output"])
      expect(computeRelativeError(derived.everyTool[key], real.run[key])).toBeLessThan(0.01);
  });

  it("is measured at just its estimate by the simulator", async () => {
    const { first, setup, view, counter } = await simulateRun(COMPANY, { prompt: REFUND, surface });
    const { body, estimate } = buildBaselineRequest(first, setup, counter).value;
    expect(body).not.toMatch(/defer_loading|tool_search|Deferred tools/);
    expect(
      readReply(surface, await createTransformingSend()({ surface, body, affinity: "baseline" })).usage.prompt,
    ).toBe(estimate);
    expect(view.steps[1].tokens.everyTool.prompt).toBe(estimate);
  });
});

describe("a live turn", () => {
  const addPromptTokens = (extraTokens) => (body) => ({
    ...body,
    usage: { ...body.usage, prompt_tokens: body.usage.prompt_tokens + extraTokens },
  });
  const simulateLiveRun = (alter) => simulateRun(COMPANY, { prompt: REFUND }, { alter, endpoint: "baseten" });

  it.each([1.3, 0.8])("keeps its saving where the endpoint counts %d times the estimate", async (scale) => {
    const scalePromptTokens = (body) => ({
      ...body,
      usage: { ...body.usage, prompt_tokens: Math.round(body.usage.prompt_tokens * scale) },
    });
    const [reported, simulated] = [
      await simulateLiveRun(scalePromptTokens),
      await simulateRun(COMPANY, { prompt: REFUND }),
    ];
    for (const [index, { tokens }] of reported.view.steps.entries()) {
      const { segments } = simulated.view.steps[index].tokens;
      expect(tokens).toMatchObject({ source: "reported", remainder: 0, estimated: segments });
      expect(sum(Object.values(tokens.segments))).toBe(tokens.prompt);
      expect(Math.abs(tokens.segments.upFront - segments.upFront * scale)).toBeLessThan(2);
    }
    const getTokenRatio = ({ totals }) => totals.run.prompt / totals.everyTool.prompt;
    expect(getTokenRatio(reported)).toBeCloseTo(getTokenRatio(simulated), 3);
    expect((await buildScenario(reported)).profile.scale).toBeCloseTo(scale);
  });

  it("takes a difference that no tokenizer explains as text that every tool would be sent with too", async () => {
    const [reported, simulated] = [
      await simulateLiveRun(addPromptTokens(3200)),
      await simulateRun(COMPANY, { prompt: REFUND }),
    ];
    const [tokens, expected] = [reported, simulated].map(({ view }) => view.steps[1].tokens);
    expect(tokens).toMatchObject({ remainder: 3200, segments: expected.segments, reusable: expected.reusable + 3200 });
    expect(tokens.everyTool.prompt).toBe(expected.everyTool.prompt + 3200);
  });

  it("is an estimate where the endpoint gives no usage, and its cache use is predicted", async () => {
    const { totals, view } = await simulateLiveRun((body) => ({ ...body, usage: undefined }));
    expect(totals.source).toBe("estimated");
    expect(view.steps[1].tokens).toMatchObject({
      remainder: 0,
      cached: view.steps[1].tokens.reusable,
      cacheReported: false,
    });
    expect(totals.run.output).toBeGreaterThan(0);
  });

  it("takes a measured baseline only from the same endpoint and the same tools", async () => {
    const { contentStore, setup, run, first, counter, playing, totals } = await simulateLiveRun(addPromptTokens(0));
    const { sent, estimate } = buildBaselineRequest(first, setup, counter).value;
    let timestamp = 0;
    const baseline = { endpoint: "baseten", sent, estimate, prompt: estimate + 500 };
    const getTotalsWithBaseline = async (changes) =>
      getRunTotals(
        await buildRunView(contentStore, { ...run, baseline: { ...baseline, at: timestamp++, ...changes } }, playing),
      );
    expect(totals.measured).toBe(false);
    expect(await getTotalsWithBaseline({})).toMatchObject({
      measured: true,
      everyTool: { prompt: totals.everyTool.prompt + 1000 },
    });
    expect(await getTotalsWithBaseline({ endpoint: "simulator" })).toEqual(totals);
    expect(await getTotalsWithBaseline({ sent: "other tools" })).toEqual(totals);
  });
});
