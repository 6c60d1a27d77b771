import { describe, expect, test } from "vitest";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { ContentStore } from "@/lib/core/run/content-store";
import { hasProblem } from "@/lib/core/run/run-view";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { convertConversationToRun } from "./conversation-run";
import { readLog } from "./read-log";
import { analyzeTraffic } from "./traffic-analysis";

const createText = (wordCount, word = "word") => ` ${word}`.repeat(wordCount);
const createBlock = (text, ttl?) => ({ type: "text", text, cache_control: { type: "ephemeral", ttl } });
const createClockSystem = (minute, ttl?) => [createBlock(`${createText(4000)} It is 9:0${minute}`, ttl)];
const createUsage = (input, read, written) => ({
  input_tokens: input,
  cache_read_input_tokens: read,
  cache_creation_input_tokens: written,
  output_tokens: 0,
});
const FULL_WRITE = createUsage(10, 0, 4000);

/** Turn `turnIndex` of the conversation about `topic`. */
function createEntry(turnIndex, system, usage, { topic = "Parcel", ...overrides }: Record<string, unknown> = {}) {
  const messages = Array.from({ length: 2 * turnIndex + 1 }, (_, index) =>
    index % 2 ? { role: "assistant", content: "Noted." } : { role: "user", content: `${topic} ${index}` },
  );
  return {
    url: "https://api.anthropic.com/v1/messages",
    request: { model: "claude-sonnet-4-6", max_tokens: 99, system, messages, ...overrides },
    status: 200,
    response: { type: "message", content: [{ type: "text", text: "Noted." }], stop_reason: "end_turn", usage },
  };
}

async function readExchanges(entries) {
  const text = entries.map((entry) => JSON.stringify(entry)).join("\n");
  return (await readLog([{ name: "log", bytes: () => [Buffer.from(text)] }])).value.exchanges;
}
const buildReport = async (entries) => (await analyzeTraffic(await readExchanges(entries))).getReport();
const findRule = ({ findings }, rule) => findings.find((finding) => finding.rule === rule);

async function buildSteps(entries) {
  const { conversations } = await analyzeTraffic(await readExchanges(entries));
  const { run, texts } = (await convertConversationToRun(conversations[0])).value;
  const endpoint = { id: "simulator", name: "Simulator", provider: "baseten" };
  return (await buildRunView(new ContentStore(texts), run, { endpoint, search: DEFAULT_SEARCH, results: [] })).steps;
}

test("refused attempts add nothing to the cache loss of their retry", async () => {
  const [first, second] = [0, 1].map((index) => createEntry(index, createClockSystem(index), FULL_WRITE));
  const refused = [529, 429].map((status) => ({ ...second, status, response: { error: { message: "Busy" } } }));
  expect(findRule(await buildReport([first, ...refused, second]), "system-changed")).toMatchObject({
    tokens: 4000,
    message: expect.stringContaining("usage shows that 4,000 tokens"),
    turns: [{ requestNumber: 4 }],
  });
});

test("a history after the last breakpoint costs the difference from the bill with a final breakpoint", async () => {
  const buildConversation = (getUsage, overrides) =>
    buildReport(
      [0, 1, 2].map((index) =>
        createEntry(index, createClockSystem(0), getUsage(index), { topic: createText(2000), ...overrides }),
      ),
    );
  const uncached = await buildConversation((index) =>
    createUsage(2000 * (index + 1), index ? 4000 : 0, index ? 0 : 4000),
  );
  const cached = await buildConversation((index) => createUsage(0, index && 4000 + 2000 * index, index ? 2000 : 6000), {
    cache_control: { type: "ephemeral" },
  });
  expect(cached.findings).toEqual([]);
  expect(uncached.findings).toMatchObject([{ rule: "uncached-history", severity: "warning", tokens: 6000 }]);
  expect(uncached.findings[0].costUsd).toBeCloseTo(uncached.summary.costUsd - cached.summary.costUsd, 9);
});

describe("the first requests of two conversations", () => {
  const first = createEntry(0, createClockSystem(0), FULL_WRITE);
  const createSecond = (system, overrides = {}, usage = FULL_WRITE) =>
    createEntry(0, system, usage, { topic: "Invoice", ...overrides });

  test("lose the system block that has a clock", async () => {
    const { findings } = await buildReport([first, createSecond(createClockSystem(1))]);
    expect(findings).toMatchObject([{ rule: "system-changed", tokens: 4000, conversation: 2 }]);
    expect(findings[0].costUsd).toBeCloseTo((4000 * (3.75 - 0.3)) / 1e6, 9);
  });

  test.each([
    ["an unrelated system prompt", createSecond([createBlock(createText(4000, "rule"))])],
    ["a side request", createSecond("Write a title.", {}, createUsage(20, 0, 0))],
    ["another model", createSecond(createClockSystem(1), { model: "claude-opus-4-6" })],
    [
      "other tools",
      createSecond(createClockSystem(1), { tools: [{ name: "ping", input_schema: { type: "object" } }] }),
    ],
    ["a reported hit", createSecond(createClockSystem(1), {}, createUsage(10, 4000, 0))],
    ["the same system prompt", createSecond(createClockSystem(0))],
  ])("have no system-changed with %s", async (_, second) => {
    expect(findRule(await buildReport([first, second]), "system-changed")).toBeUndefined();
  });

  test("have no system-changed after the TTL", async () => {
    const second = { ...createSecond(createClockSystem(1)), timestamp: 2000 };
    expect((await buildReport([{ ...first, timestamp: 1000 }, second])).findings).toEqual([]);
  });
});

test("without a cache_creation breakdown, the TTL of each breakpoint decides the write price", async () => {
  const hour = await buildReport([createEntry(0, createClockSystem(0, "1h"), createUsage(0, 0, 4000))]);
  expect(hour.summary.costUsd).toBeCloseTo((4000 * 6) / 1e6, 9);
  const system = [createBlock(createText(2000), "1h"), createBlock(createText(2000))];
  const mixed = await buildReport([createEntry(0, system, createUsage(0, 0, 4000))]);
  expect(mixed.summary.costUsd).toBeCloseTo((2000 * 6 + 2000 * 3.75) / 1e6, 3);
});

test("an unlisted model that reports cache writes loses the whole block that changed", async () => {
  const entries = [0, 1].map((index) => ({
    ...createEntry(index, createClockSystem(index), FULL_WRITE, { model: "house-model" }),
    url: "https://gateway.invalid/v1/messages",
  }));
  expect((await buildReport(entries)).findings).toMatchObject([{ rule: "system-changed", tokens: 4000 }]);
});

describe("a search that the client answers in text", () => {
  const createTool = (name, overrides = {}) => ({ name, input_schema: { type: "object" }, ...overrides });
  const tools = [createTool("tool_search"), createTool("get_rate", { defer_loading: true })];
  const call = { type: "tool_use", id: "a", name: "tool_search", input: { query: "currency" } };
  function createSearchEntries(content) {
    const first = createEntry(0, "Help.", createUsage(600, 0, 0), { tools });
    const messages = [
      ...first.request.messages,
      { role: "assistant", content: [call] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content }] },
    ];
    return [
      { ...first, response: { ...first.response, content: [call] } },
      { ...first, request: { ...first.request, messages } },
    ];
  }

  test("is not missed if the text names a deferred tool", async () => {
    const report = await buildReport(createSearchEntries('{"found":[{"name":"get_rate"}]}'));
    expect(findRule(report, "missed-search")).toBeUndefined();
  });

  test("is one problem of the run if it finds nothing, although the model then calls no tool", async () => {
    const steps = await buildSteps(createSearchEntries("Nothing."));
    expect(steps[1].outcome.kind).toBe("no-call");
    expect(steps.map(hasProblem)).toEqual([true, false]);
  });
});

test("unused tools cost no more tokens than the reported prompt", async () => {
  const tools = [{ name: "ping", description: createText(500), input_schema: { type: "object" } }];
  const report = await buildReport(
    [0, 1].map((index) => createEntry(index, "Help.", createUsage(100, 0, 0), { tools })),
  );
  const { tokens } = findRule(report, "unused-up-front");
  expect(tokens).toBeGreaterThan(100);
  expect(tokens).toBeLessThan(report.summary.promptTokens);
});

test("a request that follows an error event in a stream is its retry", async () => {
  const entry = createEntry(0, createClockSystem(0), FULL_WRITE);
  const response =
    'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n';
  const report = await buildReport([{ ...entry, response }, entry]);
  expect(report.conversations).toMatchObject([{ retries: 1 }]);
  expect(findRule(report, "failed-request").advice).toContain("backoff");
});

test("a request with status 0 is titled as having no reply", async () => {
  const entry = { ...createEntry(0, "Help.", FULL_WRITE), status: 0, response: undefined };
  expect((await buildSteps([entry]))[0].outcome.title).toBe("No reply arrived");
});

test("a reply that was too large to store is not a failure", async () => {
  const [exchange] = await readExchanges([createEntry(0, "Help.", FULL_WRITE)]);
  const oversized = { ...exchange, omitted: "The reply is too large.", response: { id: "empty", text: "" } };
  const { summary, findings } = (await analyzeTraffic([oversized])).getReport();
  expect([summary.requestCount, summary.failedCount, findings]).toEqual([1, 0, []]);
});

test("the simulator's refusal of an unknown model says that it is not served", async () => {
  const tools = ["tool_search", "ping"].map((name, index) => ({ name, input_schema: {}, defer_loading: index > 0 }));
  const entry = {
    ...createEntry(0, "Help.", FULL_WRITE, { model: "house-model", tools }),
    url: "http://127.0.0.1/sim/v1/messages",
    status: 404,
    response: { error: { message: "Unknown model" } },
  };
  for (const { problems } of [(await buildReport([entry])).requests[0], (await buildSteps([entry]))[0]])
    expect(problems.find(({ rule }) => rule === "model-support").message).toContain("is not served");
});
