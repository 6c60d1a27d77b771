import { expect, test } from "vitest";
import { getReportedUsage } from "@/lib/core/cache/predict-usage";
import { withListPrices } from "@/lib/core/providers/list-prices";
import { createTarget } from "@/lib/core/providers/target";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { computeCost, sumCosts } from "./cost";
import { applyPriceEdits, changeOnePrice, describeTargets } from "./pricing";

const loadTarget = (model, provider = "anthropic") =>
  withListPrices(createTarget(model, "messages", { provider }), model, provider);

function readUsage(surface, usage, fields = {}) {
  const body = JSON.stringify({
    content: [],
    output: [],
    stop_reason: "end_turn",
    status: "completed",
    usage,
    ...fields,
  });
  return getReportedUsage({ delivery: readReply(surface, { status: 200, body }) });
}

const listItems = ({ items }) => items.map(({ kind, tokens, price }) => [kind, tokens, price]);

test("every usage field of a Messages reply is a line item", async () => {
  const usage = readUsage("messages", {
    input_tokens: 100,
    cache_read_input_tokens: 2000,
    cache_creation_input_tokens: 700,
    cache_creation: { ephemeral_1h_input_tokens: 400, ephemeral_5m_input_tokens: 300 },
    output_tokens: 50,
  });
  const cost = computeCost(usage, await loadTarget("claude-sonnet-4-6"));
  expect(listItems(cost)).toEqual([
    ["input", 100, 3],
    ["cached", 2000, 0.3],
    ["write", 300, 3.75],
    ["writeForHour", 400, 6],
    ["output", 50, 15],
  ]);
  expect(cost.total).toBeCloseTo(0.005175, 9);
});

test("the price of a cache write is listed wherever it is charged", async () => {
  const target = await loadTarget("claude-sonnet-5");
  const cost = computeCost({ prompt: 12_388, cached: 0, written: 12_388, output: 0 }, target);
  expect(listItems(cost)).toEqual([["write", 12_388, 2.5]]);
  expect(describeTargets([target])).toContain("$2.00 input, $0.20 cached, $2.50 cache write, $4.00 one-hour");
});

test("OpenAI bills writes only from GPT-5.6", async () => {
  const usage = readUsage("responses", { input_tokens: 2000, input_tokens_details: { cache_write_tokens: 1920 } });
  const getKinds = async (model) => computeCost(usage, await loadTarget(model, "openai")).items.map(({ kind }) => kind);
  expect([await getKinds("gpt-5.6-terra"), await getKinds("gpt-5.4")]).toEqual([["input", "write"], ["input"]]);
});

test("fast mode multiplies every price", async () => {
  const target = await loadTarget("claude-opus-5-5");
  const [standard, fast] = ["standard", "fast"].map((speed) =>
    computeCost(readUsage("messages", { input_tokens: 1000, output_tokens: 100, speed }), target),
  );
  expect(standard.total).toBeGreaterThan(0);
  expect(fast.total).toBeCloseTo(2 * standard.total, 9);
});

test("a tier is chosen per request, and an unpriced model is named beside the total", () => {
  const prices = { input: 2, cached: 0.2, output: 10, long: { above: 1.5e6, input: 4, cached: 0.4, output: 20 } };
  const computeRequestCost = (prompt, target) => computeCost({ prompt, cached: 0, output: 0 }, target);
  const costs = [1e6, 1e6, 2e6].map((prompt) => computeRequestCost(prompt, { model: "a", prices }));
  expect(sumCosts([...costs, computeRequestCost(1e6, { model: "b" })])).toMatchObject({
    total: 12,
    items: [
      { tokens: 2e6, price: 2, above: undefined },
      { tokens: 2e6, price: 4, above: 1.5e6 },
    ],
    unpricedModels: ["b"],
  });
});

test("editing a price keeps the tier, and restoring it removes the edit", async () => {
  const target = await loadTarget("gpt-5.4", "openai");
  const edit = changeOnePrice(target, target.prices, "input", 5);
  const { prices } = applyPriceEdits(target, [{ ...edit, model: target.model, at: 0 }]);
  expect(prices).toMatchObject({ input: 5, long: { above: target.prices.long.above } });
  expect(changeOnePrice(target, prices, "input", target.prices.input)).toBeUndefined();
});

test("each web search of a Messages reply is billed, and the fees of several replies add up", async () => {
  const usage = { input_tokens: 1000, output_tokens: 0, server_tool_use: { web_search_requests: 3 } };
  const cost = computeCost(readUsage("messages", usage), await loadTarget("claude-sonnet-4-6"));
  expect(sumCosts([cost, cost])).toMatchObject({
    total: expect.closeTo(0.066, 9),
    fees: [{ tool: "web_search", calls: 6, price: 10 }],
    unpricedModels: [],
  });
});

test("a Responses reply's searches are billed, and a tool with no price is named beside the total", async () => {
  const output = [
    ...["search", "open_page", "search"].map((type) => ({ type: "web_search_call", action: { type } })),
    { type: "file_search_call" },
    { type: "code_interpreter_call" },
  ];
  const usage = readUsage("responses", { input_tokens: 1000, output_tokens: 0 }, { output });
  expect(computeCost(usage, await loadTarget("gpt-5.5", "openai"))).toMatchObject({
    total: expect.closeTo(0.005 + 0.02 + 0.0025, 9),
    unpricedModels: ["code_interpreter calls"],
  });
});

test.each([
  ["gpt-5.5", "default", 0.035, []],
  ["gpt-5.5", "flex", 0.0175, []],
  ["gpt-5.5", "priority", 0.0875, []],
  ["gpt-3.5-turbo", "flex", 0, ["gpt-3.5-turbo in the flex tier"]],
])("%s in the %s service tier costs $%f", async (model, tier, total, unpricedModels) => {
  const usage = readUsage("responses", { input_tokens: 1000, output_tokens: 1000 }, { service_tier: tier });
  const cost = computeCost(usage, await loadTarget(model, "openai"));
  expect(cost).toMatchObject({ total: expect.closeTo(total, 9), unpricedModels });
});

test("a one-hour write keeps its price when a five-minute write costs as much as input", () => {
  const prices = { input: 3, cached: 0.3, write: 3, writeForHour: 6, output: 15 };
  const usage = { prompt: 1000, cached: 0, written: 700, writtenForHour: 700, output: 0 };
  expect(listItems(computeCost(usage, { prices }))).toEqual([
    ["input", 300, 3],
    ["writeForHour", 700, 6],
  ]);
});
