import { describe, expect, it } from "vitest";
import { computeCost } from "@/lib/core/cost/cost";
import { computeConversationsPerMinute, computeCostAtHitRate } from "@/lib/core/cost/usage-totals";
import { buildHeadline } from "./headline";
import { getRunTotals } from "./run-totals";
import { COMPANY, REFUND, simulateRun, TOKYO, WEATHER, withEveryToolUpFront } from "./testing/simulate";

const prices = { input: 2, cached: 0.2, output: 10 };

describe("usage totals", () => {
  const usage = { requests: 3, prompt: 10_000, reusable: 8000, output: 100 };

  it("are priced according to the hit rate", () => {
    const computeTotal = (hitRate) => computeCostAtHitRate([{ ...usage, cached: 0 }], { prices }, hitRate).total;
    expect(computeTotal(0)).toBeCloseTo(0.021, 9);
    expect(computeTotal(1)).toBeCloseTo(0.004 + 0.0016 + 0.001, 9);
    expect(computeTotal(0.5)).toBeCloseTo(0.012 + 0.0008 + 0.001, 9);
  });

  it("give conversations per minute by the tighter limit, with cached tokens in full", () => {
    expect(computeConversationsPerMinute(usage, { tokens: 101_000, requests: 120 })).toEqual({
      count: 10,
      limitedBy: "tokens",
    });
    expect(computeConversationsPerMinute(usage, { tokens: 101_000, requests: 15 })).toEqual({
      count: 5,
      limitedBy: "requests",
    });
  });
});

it("prices each turn under its own model, and a typed price only that model's turns", async () => {
  const { view } = await simulateRun(COMPANY, { prompt: REFUND });
  const other = { ...view.target, model: "acme/other", prices, pricesFrom: "Acme" };
  const mixed = { ...view, steps: view.steps.with(2, { ...view.steps[2], target: other }) };
  const [first, second, third] = view.steps.map(({ tokens }) => tokens);
  const expectedCost = computeCost(first, view.target).total + computeCost(second, view.target).total;
  expect(getRunTotals(mixed).costs.run.total).toBeCloseTo(expectedCost + computeCost(third, other).total, 9);
  const edited = getRunTotals(mixed, [
    { model: "acme/other", input: 0, cached: 0, output: 0, at: Date.UTC(2026, 9, 15) },
  ]);
  expect(edited.costs.run.total).toBeCloseTo(expectedCost, 9);
  expect(edited.pricesFrom).toMatch(/^models\.dev.* and an edit on 1[45] October 2026$/);
});

describe("a headline", () => {
  const simulateHeadline = async (tools, setup) => buildHeadline((await simulateRun(tools, setup)).totals);

  it("gives tokens, cost and extra requests together", async () => {
    const { compares, lead, rest, cost } = await simulateHeadline(COMPANY, { prompt: REFUND });
    expect(compares).toBe(true);
    expect(`${lead} ${rest}`).toMatch(/^[78]\d% fewer prompt tokens than sending every tool, for one more request$/);
    expect(cost).toMatch(/^This run cost \d+% less than the estimate for sending every tool\.$/);
  });

  it("says that deferring took more for two tools, or for a model that ignores the flag", async () => {
    expect((await simulateHeadline(WEATHER, { prompt: TOKYO })).lead).toMatch(/^\d+% more$/);
    expect((await simulateHeadline(COMPANY, { prompt: REFUND, model: "zai-org/GLM-5.2" })).lead).toMatch(/^\d+% more$/);
  });

  it("claims nothing where no tool was reached, or nothing was deferred", async () => {
    const neverRestores = { prompt: REFUND, model: "zai-org/GLM-5.3-Fast", surface: "messages" };
    expect(await simulateHeadline(COMPANY, neverRestores)).toMatchObject({
      compares: false,
      lead: "No saving to show",
    });
    expect((await simulateHeadline(WEATHER, { prompt: TOKYO, ...withEveryToolUpFront(WEATHER) })).lead).toBe(
      "Nothing is deferred",
    );
  });

  it("distinguishes a run whose every request failed from one that has sent none", async () => {
    const { view } = await simulateRun(COMPANY, { prompt: REFUND, model: "claude-sonnet-5", surface: "chat" });
    expect(view.steps[0].reply.stop).toBe("failed");
    expect(buildHeadline(getRunTotals(view)).lead).toBe("Every request failed");
    const unsent = { ...view, steps: [{ ...view.steps[0], state: "next", reply: undefined }] };
    expect(buildHeadline(getRunTotals(unsent)).lead).toBe("Not run yet");
  });

  it("does not take unknown prices for zero", async () => {
    const { view } = await simulateRun(COMPANY, { prompt: REFUND });
    const steps = view.steps.with(1, { ...view.steps[1], target: { ...view.target, prices: undefined } });
    const totals = getRunTotals({ ...view, steps });
    expect(buildHeadline(totals).cost).toBeUndefined();
    expect(totals.costs.run.unpricedModels).toEqual([view.target.model]);
    const pricedTurns = getRunTotals({ ...view, steps: view.steps.toSpliced(1, 1) });
    expect(totals.costs.run.total).toBe(pricedTurns.costs.run.total);
  });
});
