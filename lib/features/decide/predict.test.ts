import { describe, expect, it } from "vitest";
import { generateCatalog } from "@/lib/core/catalog/generate-catalog";
import { computeChargesCost } from "@/lib/core/cost/pricing";
import { computeCostAtHitRate } from "@/lib/core/cost/usage-totals";
import { METHOD_IDS } from "@/lib/core/methods/methods";
import { hashArguments } from "@/lib/core/run/saved-results";
import { predictConversationUsage } from "./predict";
import {
  buildScenario,
  COMPANY,
  computeRelativeError,
  REFUND,
  simulateRun,
  withEveryToolUpFront,
} from "./testing/simulate";

const TWO_TOOL_PROMPT = 'Track the shipment of order 4812, then post the message "It ships today" to channel #support.';
const text = JSON.stringify({
  status: "ok",
  notes: Array.from({ length: 40 }, (_, index) => `Note ${index} is on file.`),
});
const LOOKUP_PROMPT = "Look up the customer ana@example.com, then list her invoices.";

/** Runs a task under each plan, and predicts each of those runs from every other. */
async function expectPredicted(tools, task, plans) {
  const calls = (await simulateRun(tools, { ...task, ...plans[0] })).view.steps.flatMap((step) => step.calls);
  const results = calls.map(({ call }) => ({ tool: call.name, argumentsHash: hashArguments(call), text }));
  const runs = [];
  for (const change of plans) runs.push({ change, ...(await simulateRun(tools, { ...task, ...change }, { results })) });
  const formatRunLabel = ({ change }) => JSON.stringify(change).slice(0, 70);
  for (const from of runs) {
    // Only a run that searched has a measured search output size.
    const searched = from.view.steps.some(({ calls, hosted }) => hosted.length > 0 || calls[0]?.kind === "search");
    const assumptions = searched ? {} : { searchOutput: runs[0].view.steps[0].tokens.output };
    const { profile, conversation, basis, plan } = await buildScenario(from, { costing: { assumptions } });
    expect(basis).toEqual({ of: "this run", samples: 0 });
    for (const real of runs) {
      const { totals, prices, view, setup } = real;
      const { method, upFront, index } = setup;
      const predictedUsage = predictConversationUsage(
        profile,
        conversation,
        view.defers ? { ...plan, method, upFront, index } : undefined,
      );
      const errors = ["cold", "warm"].map((cache) =>
        computeRelativeError(
          computeCostAtHitRate(predictedUsage.requestUsages, { ...view.target, prices }, Number(cache === "warm"))
            .total,
          computeChargesCost(totals.charges, [], cache).total,
        ),
      );
      const name = `${formatRunLabel(real)} from ${formatRunLabel(from)}`;
      expect.soft(predictedUsage.requests, name).toBe(totals.run.requests);
      expect
        .soft(Math.max(computeRelativeError(predictedUsage.prompt, totals.run.prompt), ...errors), name)
        .toBeLessThan(0.05);
    }
  }
}

it("counts the matches that a run's own search returned, whatever the search is now", async () => {
  const simulation = await simulateRun(COMPANY, { prompt: REFUND });
  const playOptions = { ...simulation.playing, search: { strategy: "substring", limit: 20 } };
  const [search] = (await buildScenario({ ...simulation, playing: playOptions })).conversation.turns[0].searches;
  const { ranked, limit } = search.matches.client;
  expect(ranked.slice(0, limit).map(({ tool }) => tool)).toEqual(simulation.view.steps[1].loaded);
});

describe("a prediction is within 5 percent of really running it, in tokens and in cold and warm cost", () => {
  const PORTABLE_METHODS = ["growing-list", "dispatcher"];
  describe.each([
    ["zai-org/GLM-5.3", "chat", ["native", ...PORTABLE_METHODS]],
    ["zai-org/GLM-5.3", "responses", ["native", ...PORTABLE_METHODS]],
    ["moonshotai/Kimi-K3", "messages", ["native", ...PORTABLE_METHODS]],
    ["deepseek-ai/DeepSeek-V4.1-Flash", "chat", ["native", ...PORTABLE_METHODS]],
    ["claude-sonnet-5", "messages", METHOD_IDS],
    ["gpt-5.4", "responses", METHOD_IDS],
    ["gpt-5.4", "chat", PORTABLE_METHODS],
  ])("on %s and %s", (model, surface, methods) => {
    it.each([
      [REFUND, "create_refund"],
      [TWO_TOOL_PROMPT, "track_shipment"],
      [LOOKUP_PROMPT, "get_customer"],
    ])("for %s", (prompt, called) =>
      expectPredicted(COMPANY, { prompt, model, surface }, [
        ...methods.map((method) => ({ method })),
        ...methods.slice(0, 2).map((method) => ({ method, upFront: [called] })),
        { method: "dispatcher", index: "names" },
        { method: "dispatcher", ...withEveryToolUpFront(COMPANY) },
      ]),
    );
  });

  it("where a tool that only pads the hosted search's matches is up front", () =>
    expectPredicted(COMPANY, { prompt: REFUND, model: "claude-sonnet-5", surface: "messages" }, [
      { method: "native" },
      { method: "hosted" },
      { method: "hosted", upFront: ["list_charges", "get_refund_policy"] },
    ]));

  it.each([5, 500])("at %d tools", (size) => {
    const all = generateCatalog(1152);
    const tools = Array.from({ length: size }, (_, index) => all[(5 + index * 89) % all.length]);
    const plans = ["native", ...PORTABLE_METHODS].map((method) => ({ method }));
    return expectPredicted(tools, { prompt: "Delete invoice INV-7." }, [...plans, withEveryToolUpFront(tools)]);
  });

  it("where the flag is ignored", () =>
    expectPredicted(COMPANY, { prompt: REFUND, model: "zai-org/GLM-5.2" }, [{ method: "native" }]));
});
