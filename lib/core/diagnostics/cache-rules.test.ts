import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getReportedUsage, predictUsage } from "@/lib/core/cache/predict-usage";
import { computeCost, computeExcessCost } from "@/lib/core/cost/cost";
import { loadCounter } from "@/lib/core/prompt/counter";
import { findModelVendor, getModelFamily } from "@/lib/core/providers/providers";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { sumValues } from "@/lib/core/util/numbers";
import { findCacheProblems } from "./cache-rules";
import { createCheckContext } from "./check-request";

const CLAUDE = "claude-sonnet-4-6";
const PRICES = { input: 3, cached: 0.3, output: 15 };
const BREAKPOINT = { cache_control: { type: "ephemeral" } };
const MINUTE = 60_000;

const getSurface = (model) => (findModelVendor(model) === "anthropic" ? "messages" : "chat");
const createText = (wordCount, prefix = "") => prefix + " word".repeat(wordCount);
const createBlock = (text, overrides = {}) => ({ type: "text", text, ...overrides });
const createMessages = (wordCounts) =>
  wordCounts.map((count, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: createText(count, `m${index}`),
  }));

/** Request `turnIndex` of a conversation that marks its system prompt and its end. */
const createRequest = (turnIndex, overrides = {}) => ({
  model: CLAUDE,
  max_tokens: 4096,
  system: [createBlock(createText(2700), BREAKPOINT)],
  messages: createMessages(Array(2 * turnIndex + 1).fill(600)),
  ...BREAKPOINT,
  ...overrides,
});

async function analyzeRequest(body, delivery) {
  const metadata = { provider: findModelVendor(body.model) ?? "baseten", prices: PRICES };
  const counter = await loadCounter(getModelFamily(body.model));
  return { ...createCheckContext(getSurface(body.model), body, { metadata, counter }), delivery };
}

/** Sends `bodies` to a new simulator. `changeDelivery` overrides what a turn reports. */
async function simulateTurns(bodies, changeDelivery = () => ({})) {
  const simulator = createSimulator();
  const turns = [];
  for (const [turnIndex, body] of bodies.entries()) {
    const surface = getSurface(body.model);
    const init = { method: "POST", body: JSON.stringify(body), headers: { "anthropic-version": "2023-06-01" } };
    const response = await simulator(`http://simulator.invalid${SURFACE_PATHS[surface]}`, init);
    const { usage, error } = readReply(surface, { status: response.status, body: await response.text() });
    expect(error).toBeUndefined();
    const delivery = { usage, at: 1 + turnIndex, cacheId: "a", passCount: 1, failed: false };
    turns.push(await analyzeRequest(body, { ...delivery, ...changeDelivery(delivery, turnIndex) }));
  }
  return turns;
}

const findProblems = (turns) =>
  turns.slice(1).flatMap((turn, index) => findCacheProblems({ ...turn, previous: { analysis: turns[index] } }));
const predictProblems = async (bodies) => findProblems(await Promise.all(bodies.map((body) => analyzeRequest(body))));
const computeBill = (turns) =>
  sumValues(turns.map((turn) => computeCost({ ...getReportedUsage(turn), output: 0 }, turn.target).total));
const computeProblemCost = (turns) =>
  sumValues(findProblems(turns).map(({ excessCost }) => computeExcessCost(excessCost, turns[0].target) ?? 0));

/** Makes the second turn report a full miss. */
const reportMiss =
  (overrides = {}, usageOverrides = {}) =>
  ({ usage }, turnIndex) =>
    turnIndex === 1 ? { usage: { ...usage, cached: 0, written: usage.prompt, ...usageOverrides }, ...overrides } : {};

test("a one-hour breakpoint on the tools keeps its TTL when the messages have the default one", async () => {
  const cacheControl = { type: "ephemeral", ttl: "1h" };
  const tool = { name: "track", description: createText(2700), input_schema: { type: "object" } };
  const overrides = { system: undefined, tools: [{ ...tool, cache_control: cacheControl }] };
  const [first, second] = await simulateTurns([createRequest(0, overrides), createRequest(1, overrides)]);
  const { writtenForHour, written } = first.delivery.usage;
  expect(writtenForHour).toBeGreaterThan(2700);
  expect(written - writtenForHour).toBeGreaterThan(600);
  const delayed = { ...second, delivery: { ...second.delivery, at: 30 * MINUTE } };
  expect(predictUsage(first, delayed, second.counter).cached).toBe(writtenForHour);
});

test("a clock at the end of a cached system block loses the whole block, as reported and as predicted", async () => {
  const bodies = [0, 1].map((turnIndex) =>
    createRequest(turnIndex, {
      system: [createBlock(`${createText(2700)} It is 10:0${turnIndex}.`, BREAKPOINT)],
      cache_control: undefined,
    }),
  );
  const turns = await simulateTurns(bodies);
  const tokens = turns[0].delivery.usage.written;
  expect(tokens).toBeGreaterThan(2700);
  expect(findProblems(turns)).toMatchObject([{ rule: "system-changed", tokens }]);
  expect(computeProblemCost(turns)).toBeCloseTo((tokens * (3.75 - 0.3)) / 1e6, 9);
  expect(await predictProblems(bodies)).toMatchObject([{ tokens, message: expect.stringContaining("predicted") }]);
});

test("a clock after the last breakpoint loses nothing", async () => {
  const bodies = [0, 1].map((turnIndex) =>
    createRequest(turnIndex, {
      system: [createBlock(createText(2700), BREAKPOINT), createBlock(`It is 10:0${turnIndex}.`)],
      cache_control: undefined,
    }),
  );
  expect(findProblems(await simulateTurns(bodies))).toEqual([]);
  expect(await predictProblems(bodies)).toEqual([]);
});

test("a reported hit cancels a predicted break", async () => {
  const bodies = [createRequest(0), createRequest(1, { system: [createBlock(createText(2700, "x"), BREAKPOINT)] })];
  const [{ delivery }] = await simulateTurns(bodies);
  expect(findProblems(await simulateTurns(bodies, reportMiss({}, { cached: delivery.usage.written - 20 })))).toEqual(
    [],
  );
});

test("a changed system prompt with a reported full hit is a notice with no cost", async () => {
  const bodies = [createRequest(0), createRequest(1, { system: [createBlock(createText(2700, "x"), BREAKPOINT)] })];
  const [{ delivery }] = await simulateTurns(bodies);
  const problems = findProblems(await simulateTurns(bodies, reportMiss({}, { cached: delivery.usage.written })));
  expect(problems).toMatchObject([{ rule: "unexplained-hit" }]);
  expect(problems[0].tokens).toBeUndefined();
});

test("Claude Code's billing header and reordered deferred tools are no break", async () => {
  const createTool = (name, overrides = {}) => ({ name, input_schema: { type: "object" }, ...overrides });
  const deferred = ["a", "b"].map((name) => createTool(name, { defer_loading: true }));
  const bodies = [0, 1].map((turnIndex) =>
    createRequest(turnIndex, {
      system: [createBlock(`x-anthropic-billing-header: cch=${turnIndex};`), ...createRequest(0).system],
      tools: [createTool("ToolSearch"), ...(turnIndex ? deferred.toReversed() : deferred)],
    }),
  );
  expect(findProblems(await simulateTurns(bodies))).toEqual([]);
  expect(await predictProblems(bodies)).toMatchObject([{ rule: "deferred-tools-changed" }]);
});

test.each([
  ["model-changed", { model: "claude-sonnet-4-5" }],
  ["thinking-changed", { thinking: { type: "enabled", budget_tokens: 2000 } }],
  ["speed-changed", { speed: "fast" }],
  ["effort-changed", { output_config: { effort: "low" } }],
  ["no-cache-control", { system: createText(2700), cache_control: undefined }],
  ["breakpoint-out-of-range", { system: createText(2700), messages: createMessages([600, ...Array(22).fill(5)]) }],
])("%s loses the whole previous prompt", async (rule, overrides) => {
  const bodies = [createRequest(0), createRequest(1, overrides)];
  const [previous] = await simulateTurns(bodies.slice(0, 1));
  expect(await predictProblems(bodies)).toMatchObject([{ rule, tokens: previous.delivery.usage.prompt }]);
});

test("stating the default effort, or that thinking is disabled, keeps the cache", async () => {
  const overrides = { output_config: { effort: "high" }, thinking: { type: "disabled" } };
  expect(await predictProblems([createRequest(0), createRequest(1, overrides)])).toEqual([]);
});

describe("a reported miss with an intact prompt", () => {
  const bodies = [createRequest(0), createRequest(1)];

  test.each([
    ["cache-missed", {}],
    ["cache-expired", { at: 6 * MINUTE }],
    ["affinity-changed", { affinity: "other" }],
  ])("is %s", async (rule, overrides) => {
    const turns = await simulateTurns(bodies, reportMiss(overrides));
    expect(findProblems(turns)).toMatchObject([{ rule, tokens: turns[0].delivery.usage.prompt }]);
    expect(computeProblemCost(turns)).toBeGreaterThan(0);
  });

  test("is not an expiry within a one-hour TTL, and is priced as a one-hour write", async () => {
    const overrides = { system: createText(2700), cache_control: { type: "ephemeral", ttl: "1h" } };
    const turns = await simulateTurns([createRequest(0, overrides), createRequest(1, overrides)], (delivery, index) =>
      reportMiss({ at: 30 * MINUTE }, { writtenForHour: delivery.usage.prompt })(delivery, index),
    );
    const { prompt, writtenForHour } = turns[0].delivery.usage;
    expect(writtenForHour).toBe(prompt);
    expect(findProblems(turns)).toMatchObject([{ rule: "cache-missed" }]);
    expect(computeProblemCost(turns)).toBeCloseTo((prompt * (6 - 0.3)) / 1e6, 9);
  });

  test("is no problem on another endpoint", async () => {
    expect(findProblems(await simulateTurns(bodies, reportMiss({ at: 6 * MINUTE, cacheId: "b" })))).toEqual([]);
  });

  test.each([
    ["messages", { content: [], diagnostics: { cache_miss_reason: { type: "tools_changed" } } }],
    ["responses", { output: [], prompt_cache_diagnostics: { type: "cache_miss", reason: "tools_changed" } }],
  ])("quotes the diagnosis of a %s reply", async (surface, reply) => {
    const body = JSON.stringify({ ...reply, usage: { input_tokens: 1 } });
    const { missReason } = readReply(surface, { status: 200, body }).usage;
    const [{ message }] = findProblems(await simulateTurns(bodies, reportMiss({}, { missReason })));
    expect(message).toContain("diagnosis is tools_changed");
  });
});

describe.each([CLAUDE, "gpt-5.4", "gpt-5.6-terra", "zai-org/GLM-5.3", "deepseek-ai/DeepSeek-V4.1-Flash"])(
  "random conversations on %s",
  (model) => {
    const isMessages = getSurface(model) === "messages";
    const conversations = fc.record({
      systemWords: fc.integer({ min: 1100, max: 3000 }),
      turnWords: fc.array(fc.integer({ min: 300, max: 900 }), { minLength: 3, maxLength: 6 }),
      breakIndex: fc.constantFrom(1, 2),
      change: fc.constantFrom("clock", "system", "tools", "history", ...(isMessages ? ["unmarked"] : [])),
      ttl: fc.constantFrom("5m", "1h"),
    });

    /** A change keeps the size of the prompt, so that the two bills differ only by the cache. */
    function createBodies({ systemWords, turnWords, breakIndex, change, ttl }) {
      return turnWords.map((_, turnIndex) => {
        const isChanged = (part) => change === part && turnIndex >= breakIndex;
        const version = change === "clock" ? turnIndex : Number(isChanged("system"));
        const system = createText(systemWords, `Version ${version}.`);
        const messages = createMessages([
          ...turnWords.slice(0, turnIndex).flatMap((count) => [count, 20]),
          turnWords[turnIndex],
        ]);
        if (isChanged("history")) messages[0].content = messages[0].content.replace("m0", "m1");
        const names = isChanged("tools") ? ["beta", "alpha"] : ["alpha", "beta"];
        const [description, parameters] = [createText(200), { type: "object" }];
        if (!isMessages) {
          const tools = names.map((name) => ({ type: "function", function: { name, description, parameters } }));
          return { model, tools, messages: [{ role: "system", content: system }, ...messages] };
        }
        const breakpoint = change === "unmarked" ? {} : { cache_control: { type: "ephemeral", ttl } };
        const tools = names.map((name) => ({ name, description, input_schema: parameters }));
        return { model, max_tokens: 100, tools, system: [createBlock(system, breakpoint)], messages, ...breakpoint };
      });
    }

    test("the cost of a break is within 5% of the difference between the two bills", async () => {
      const property = fc.asyncProperty(conversations, async (conversation) => {
        // A request without cache_control is compared with the default TTL.
        const ttl = conversation.change === "unmarked" ? "5m" : conversation.ttl;
        const intact = await simulateTurns(createBodies({ ...conversation, ttl, change: undefined }));
        const broken = await simulateTurns(createBodies(conversation));
        const difference = computeBill(broken) - computeBill(intact);
        expect(findProblems(intact)).toEqual([]);
        expect(difference).toBeGreaterThan(0);
        expect(Math.abs(computeProblemCost(broken) - difference)).toBeLessThanOrEqual(0.05 * difference);
      });
      await fc.assert(property, { seed: 24, numRuns: 25 });
    });

    test("the predicted cache reads are those that the simulator reports", async () => {
      const property = fc.asyncProperty(conversations, async (conversation) => {
        const bodies = createBodies(conversation);
        const turns = await simulateTurns(bodies);
        const drafts = await Promise.all(bodies.map((body) => analyzeRequest(body)));
        expect(drafts.map((draft, index) => predictUsage(drafts[index - 1], draft, draft.counter).cached)).toEqual(
          turns.map(({ delivery }) => delivery.usage.cached),
        );
      });
      await fc.assert(property, { seed: 24, numRuns: 10 });
    });
  },
);
