import { describe, expect, test } from "vitest";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { ContentStore } from "@/lib/core/run/content-store";
import { hashArguments } from "@/lib/core/run/saved-results";
import { AGENT_CASES, recordAgent } from "@/lib/core/runtime/testing/record-agent";
import { convertConversationToRun } from "@/lib/core/traffic/conversation-run";
import { summarizeDeferral } from "@/lib/core/traffic/traffic-summary";
import { computeRecommendation } from "./recommendation";
import { getRunTotals } from "./run-totals";
import { computeBaseline, computePlanMetrics } from "./scenario";
import {
  buildScenario,
  COMPANY,
  computeRelativeError,
  prepareSimulation,
  REFUND,
  simulateRun,
  withEveryToolUpFront,
} from "./testing/simulate";

const TOOL_RESULT = JSON.stringify({ notes: Array.from({ length: 40 }, (_, index) => `Note ${index} is on file.`) });
const CLAUDE = { model: "claude-sonnet-4-6", surface: "messages" };

/** Records an agent, and opens its conversation as the Decide page does. */
async function decideFromRecording(changes, options = {}) {
  const { setup, playing } = await prepareSimulation(COMPANY, { prompt: REFUND, ...changes });
  const { traffic } = await recordAgent(COMPANY, setup, { stream: false, runTool: () => TOOL_RESULT, ...options });
  const { run, texts } = (await convertConversationToRun(traffic.conversations[0], { attached: COMPANY })).value;
  const contentStore = new ContentStore(texts);
  const scenario = await buildScenario({ contentStore, setup, playing, run });
  const totals = getRunTotals(await buildRunView(contentStore, run, playing));
  return { scenario, totals, ...traffic.getReport([]).summary, ...computeRecommendation(scenario) };
}

describe.each(AGENT_CASES)(
  "for an SDK agent that defers by $method on $surface with $model",
  ({ method, ...target }) => {
    test.each([false, true])(
      "the predicted cost is within 5 percent of the recorded one (stream: %s)",
      async (stream) => {
        const { scenario, totals, costUsd, cachedTokens } = await decideFromRecording(
          { ...target, method },
          { stream },
        );
        expect(scenario.recording.plan.method).toBe(method);
        expect(computeBaseline(scenario)).toMatchObject({ label: "Today", cost: expect.closeTo(costUsd, 9) });
        expect(computeRelativeError(computePlanMetrics(scenario, scenario.recording.plan).cost, costUsd)).toBeLessThan(
          0.05,
        );
        expect(computeRelativeError(computePlanMetrics(scenario).cost, totals.costs.everyTool.total)).toBeLessThan(
          0.05,
        );

        // This prediction is from a playground run by Native, and takes only the cache hit rate from the recording.
        const task = { ...target, prompt: REFUND };
        const calls = (await simulateRun(COMPANY, task)).view.steps.flatMap((step) => step.calls);
        const results = calls.map(({ call }) => ({
          tool: call.name,
          argumentsHash: hashArguments(call),
          text: TOOL_RESULT,
        }));
        const costing = { assumptions: { cacheHitRate: cachedTokens / totals.run.reusable } };
        const played = await buildScenario(await simulateRun(COMPANY, task, { results }), { costing });
        expect(computeRelativeError(computePlanMetrics(played, { ...played.plan, method }).cost, costUsd)).toBeLessThan(
          0.05,
        );
      },
    );
  },
);

test.each([
  { model: "zai-org/GLM-5.3", surface: "chat" },
  CLAUDE,
  // This first request is too short for Claude to cache.
  { ...CLAUDE, index: "none" },
  { model: "gpt-5.4", surface: "responses", method: "hosted" },
])("the saving of conversations that share a cache is that of a recording with every tool (%j)", async (target) => {
  const { setup, playing } = await prepareSimulation(COMPANY, target);
  const prompts = ["4812", "4813", "4814"].map((orderId) => `call create_refund {"charge_id": "${orderId}"}`);
  const record = async (each) =>
    (await recordAgent(COMPANY, each, { stream: false, runTool: () => TOOL_RESULT, prompts })).traffic;
  const before = (await record({ ...setup, ...withEveryToolUpFront(COMPANY) })).getReport();
  const traffic = await record(setup);
  const after = traffic.getReport();
  expect(after.summary).toMatchObject({ conversationCount: 3, searchCount: 3 });
  const estimatedCost = after.summary.costUsd + summarizeDeferral(after).saved.costUsd;
  expect(computeRelativeError(estimatedCost, before.summary.costUsd)).toBeLessThan(0.05);
  if (target.index) return;

  const { run, texts } = (await convertConversationToRun(traffic.conversations[1], { attached: COMPANY })).value;
  const { costs } = getRunTotals(await buildRunView(new ContentStore(texts), run, playing));
  expect(computeRelativeError(costs.everyTool.total, before.conversations[1].summary.costUsd)).toBeLessThan(0.05);
});

const withBreakpoints = (systemMark, historyMark) => (request) => ({
  ...request,
  system: request.system.map((block) => ({ ...block, cache_control: systemMark })),
  cache_control: historyMark,
});
const [MINUTES, HOUR] = [{ type: "ephemeral" }, { type: "ephemeral", ttl: "1h" }];

test.each([
  ["one-hour breakpoints", withBreakpoints(HOUR, HOUR)],
  ["a one-hour system prompt", withBreakpoints(HOUR, MINUTES)],
  ["only a top-level breakpoint", withBreakpoints(undefined, MINUTES)],
])("the prediction bills %s", async (_, editRequest) => {
  const { scenario, costUsd } = await decideFromRecording(CLAUDE, { editRequest });
  expect(scenario.blockingProblem).toBeUndefined();
  expect(computeRelativeError(computePlanMetrics(scenario, scenario.recording.plan).cost, costUsd)).toBeLessThan(0.01);
});

test("a recording with no breakpoint has that fault, and is compared with a working cache", async () => {
  const { scenario, costUsd, lead } = await decideFromRecording(CLAUDE, { editRequest: withBreakpoints() });
  expect(lead).toMatch(/cache/i);
  expect(computeBaseline(scenario).cost).toBeCloseTo(costUsd, 9);
  expect(computePlanMetrics(scenario, scenario.recording.plan).cost).toBeLessThan(0.8 * costUsd);
});

test.each([
  ["sends every tool", withEveryToolUpFront(COMPANY)],
  ["uses OpenAI's hosted search", { model: "gpt-5.4", surface: "responses", method: "hosted" }],
])("an agent that %s has no tool index, but another method is predicted with one", async (_, changes) => {
  const { scenario } = await decideFromRecording(changes);
  expect(computePlanMetrics(scenario, { ...scenario.plan, method: "native" }).level).toBe("descriptions");
});

test("the assumed conversation of a recording that calls no tool is not labeled as its bill", async () => {
  const { scenario, costUsd, notes } = await decideFromRecording({ prompt: "Hello." });
  expect(computeBaseline(scenario).label).toBe("Current config");
  expect(notes[0]).toContain(`As recorded, 1,000 conversations cost $${(1000 * costUsd).toFixed(2)}.`);
});
