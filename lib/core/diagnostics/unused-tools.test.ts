import { expect, it } from "vitest";
import { loadCounter } from "@/lib/core/prompt/counter";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { COMPANY, REFUND, simulateRun } from "@/lib/features/decide/testing/simulate";
import { createCheckContext } from "./check-request";
import { findTurnProblems } from "./turn-problems";
import { getToolUse } from "./unused-tools";

it.each(["native", "growing-list", "dispatcher"])(
  "reports unused tools once a run by %s has answered",
  async (method) => {
    const played = await simulateRun(COMPANY, { prompt: REFUND, method, upFront: ["track_shipment"] });
    const { run, view, contentStore, playing, counter } = played;
    const countToolTokens = (name) => counter.tool(COMPANY.find((tool) => tool.name === name)).tokens;
    const loadedTokens = countToolTokens("list_charges") + countToolTokens("get_refund_policy");
    expect(view.unusedTools).toMatchObject([
      [0, { title: "1 tool sent up front and never called", tokens: 3 * countToolTokens("track_shipment") }],
      [1, { title: "2 tools loaded and never called", tokens: 2 * loadedTokens, severity: "info" }],
    ]);
    const { paid, needed } = view.unusedTools[1][1].excessCost;
    const cachedTokens = paid.map(({ cached }, index) => cached - needed[index].cached);
    expect(cachedTokens, "uncached when loaded, and cached in the next request").toEqual([0, loadedTokens]);
    expect((await buildRunView(contentStore, { ...run, leaf: run.turns[1].id }, playing)).unusedTools).toEqual([]);
  },
);

it.each([
  ["nested-flag", { defer_loading: true }],
  ["mistaken-flag", { deferLoading: true }],
  ["flag-in-schema", { parameters: { type: "object", defer_loading: true } }],
])("prices the schema that %s leaves in the prompt, and does not count it as unused too", async (rule, fields) => {
  const tool = { type: "function", function: { name: "track_parcel", description: "Tracks a parcel.", ...fields } };
  const body = { model: DEFAULT_MODEL, messages: [{ role: "user", content: "Hello." }], tools: [tool] };
  const options = { metadata: { provider: "baseten" }, counter: await loadCounter("glm") };
  const checked = { ...createCheckContext("chat", body, options), usage: { prompt: 500, cached: 0, output: 5 } };
  const { tokens, excessCost } = findTurnProblems(checked).find((problem) => problem.rule === rule);
  expect(tokens).toBeGreaterThan(0);
  expect(excessCost?.needed).toMatchObject([{ prompt: 500 - tokens }]);
  expect(getToolUse(checked).schemas).toEqual([]);
});
