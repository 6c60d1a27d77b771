import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { createAgent } from "@/lib/core/simulator/testing/create-agent";
import {
  createChatRequest,
  createDefinition,
  createMessagesRequest,
  createPost,
  createToolReference,
  STOCK,
  WEATHER,
} from "@/lib/core/simulator/testing/wire";
import { splitSteps } from "./split-steps";

const CATALOG = [
  WEATHER,
  STOCK,
  createDefinition("get_order", "Look up an order.", "order_id"),
  createDefinition("cancel_order", "Cancel an order.", "order_id"),
  createDefinition("get_order_invoice", "Fetch the invoice of an order.", "order_id"),
  createDefinition("create_ticket", "Open a support ticket.", "subject"),
  createDefinition("close_ticket", "Close a support ticket.", "ticket_id"),
  createDefinition("delete_ticket", "Delete a support ticket.", "ticket_id"),
];
const runAgent = createAgent(CATALOG, { upFront: ["get_order"], results: { create_ticket: '{"id": 55}' } });
const filterCalls = (replies: string[]) => replies.filter((reply) => /^\w+ \{/.test(reply));
const getCalledNames = (replies: string[]) => filterCalls(replies).map((reply) => reply.split(" ")[0]);

test("it searches, calls and answers from the result", async () => {
  const results = { get_weather: '{"city": "Tokyo", "temperature": 18, "sky": "cloudy"}' };
  expect(await createAgent(CATALOG, { results })("What's the weather in Tokyo?")).toEqual([
    'tool_search {"query": "weather Tokyo"}',
    'get_weather {"city": "Tokyo"}',
    "I called get_weather for Tokyo. It returned temperature: 18, sky: cloudy.",
  ]);
});

test.each([
  ["Show order 12", ["get_order"]],
  ["Cancel order 12", ["tool_search", "cancel_order"]],
  ["Get the invoice for order 12", ["tool_search", "get_order_invoice"]],
  ["Get the weather in Oslo, then the price of AAPL", ["tool_search", "get_weather", "tool_search", "get_stock_price"]],
  ["Get the weather in Oslo, then get the weather in Rome", ["tool_search", "get_weather", "get_weather"]],
  ["Close ticket 5, then delete the branch", ["tool_search", "close_ticket", "tool_search"]],
  ["Hello!", []],
])("%s", async (prompt, expected) => {
  expect(getCalledNames(await runAgent(prompt))).toEqual(expected);
});

test("it says when it found nothing, or a call failed", async () => {
  expect((await runAgent("Translate this poem")).at(-1)).toBe(
    'I searched for "Translate poem" and found no tool that can do that.',
  );
  const runFailingAgent = createAgent(CATALOG, {
    upFront: "all",
    results: { get_order: '{"error": "No such order"}' },
  });
  expect(await runFailingAgent("Get order 1, then cancel it")).toEqual([
    'get_order {"order_id": "1"}',
    "I called get_order for 1, but it failed: No such order.\nI stopped there.",
  ]);
  expect(
    (await createPost()("chat/completions", createChatRequest([createToolReference("get_stock_price")]))).text,
  ).toMatch(/^To call get_stock_price I need ticker/);
});

test("with no search tool, one that the request only mentions does not fit", async () => {
  const [reply] = await createAgent(CATALOG, { upFront: "all" })("Track the shipment of order 12");
  expect(reply).toBe("None of my tools can do that.");
});

test("a tool's name can be any text", async () => {
  const catalog = ["(", "a".repeat(40_000), "__proto__"].map((name, index) => ({ ...(index ? STOCK : WEATHER), name }));
  const replies = await createAgent(catalog, { upFront: "all" })("Weather in Oslo", "yes");
  expect(replies.join()).toContain('{"city": "Oslo"}');
});

test("follow-ups use previous calls and results", async () => {
  expect(filterCalls(await runAgent("Weather in Tokyo?", "And in Paris?")).at(-1)).toBe(
    'get_weather {"city": "Paris"}',
  );
  expect(filterCalls(await runAgent("Show order 12", "Cancel it")).at(-1)).toBe('cancel_order {"order_id": "12"}');
  expect(filterCalls(await runAgent('Create a ticket "Late", then close it')).at(-1)).toBe(
    'close_ticket {"ticket_id": "55"}',
  );
});

test("a list makes parallel calls, or one call a turn where those are off", async () => {
  const [oslo, rome] = ['get_weather {"city": "Oslo"}', 'get_weather {"city": "Rome"}'];
  const runSerialAgent = createAgent(CATALOG, { request: { parallel_tool_calls: false } });
  expect(filterCalls(await runAgent("Weather in Oslo and Rome")).slice(1)).toEqual([`${oslo} + ${rome}`]);
  expect(filterCalls(await runSerialAgent("Weather in Oslo and Rome")).slice(1)).toEqual([oslo, rome]);
});

test("a client's note beside a result does not replace the request", async () => {
  const request = createMessagesRequest([createToolReference("get_weather")]);
  const messages = [...request.messages, { role: "user", content: "Tool loaded." }];
  expect((await createPost()("messages", { ...request, messages })).body.content[0].input).toEqual({ city: "Tokyo" });
});

test.each([
  ["Do A, then do B. Finally, do C.", 3],
  ["1. Get order 5\n2. Cancel it", 2],
  ["Go to example.com and take a screenshot", 2],
  ["What's the weather in Oslo and the stock price of AAPL?", 2],
  ["I am off to Lisbon. What's the weather there?", 1],
  ['Post "Stop, then go" to #general', 1],
  ["Create an issue with title Crash and label bug", 1],
  ["Email Bo saying come at noon, and check the slides", 1],
])("%j has %i steps", (request, count) => {
  expect(splitSteps(request)).toHaveLength(count);
});

test("every conversation ends, the same way each time", async () => {
  const word = fc.constantFrom(
    ..."get weather order cancel it then and , . ticket 12 Oslo Rome tool_search call again close".split(" "),
  );
  const prompt = fc.array(word, { maxLength: 12 }).map((words) => words.join(" "));
  await fc.assert(
    fc.asyncProperty(prompt, prompt, async (first, second) => {
      expect(await runAgent(first, second)).toEqual(await runAgent(first, second));
    }),
    { numRuns: 40 },
  );
});

describe.each(Object.values(EXAMPLE_CATALOGS))("the prompts of $title", async ({ prompts, upFront, load }) => {
  const catalog = JSON.parse(await load());
  const runDeferredAgent = createAgent(catalog, { upFront, index: "descriptions" });
  const runUpFrontAgent = createAgent(catalog, { upFront: "all" });

  test.each(prompts)("%s reaches the same calls deferred and up front", async (prompt) => {
    const expected = filterCalls(await runUpFrontAgent(prompt));
    expect(expected.join()).toMatch(/^[^<]+$/);
    expect(filterCalls(await runDeferredAgent(prompt)).filter((call) => !call.startsWith("tool_search"))).toEqual(
      expected,
    );
  });
});
