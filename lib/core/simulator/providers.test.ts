import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, isStepCount, jsonSchema, streamText, tool } from "ai";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { createSimulator } from "./create-simulator";
import { DEFER, SEARCH, STOCK, toMessagesTool, toResponsesTool, WEATHER } from "./testing/wire";

const fetch = createSimulator();
const options = { baseURL: "http://simulator.invalid/sim/v1", apiKey: "any", fetch };
const openai = new OpenAI(options);
const anthropic = new Anthropic({ ...options, baseURL: "http://simulator.invalid/sim" });
const [CLAUDE, GPT, PROMPT] = ["claude-sonnet-4-5", "gpt-5.4", "What's the weather in Tokyo?"];

const declareDeferredTools = (declare) => [WEATHER, STOCK].map((each) => ({ ...declare(each), ...DEFER }));
const createHostedSearchTool = (kind) => ({
  type: `tool_search_tool_${kind}_20251119`,
  name: `tool_search_tool_${kind}`,
});
const createClaudeRequest = (overrides) => ({
  model: CLAUDE,
  max_tokens: 256,
  tools: [createHostedSearchTool("bm25"), ...declareDeferredTools(toMessagesTool)],
  messages: [{ role: "user", content: PROMPT }],
  ...overrides,
});
const createGptRequest = (overrides) => ({
  model: GPT,
  input: PROMPT,
  tools: [{ type: "tool_search" }, ...declareDeferredTools(toResponsesTool)],
  ...overrides,
});

describe.each([false, true])("hosted search, streamed: %s", (streamed) => {
  test.each(["bm25", "regex"])("through Anthropic's SDK, with %s", async (kind) => {
    const send = (body) =>
      streamed ? anthropic.messages.stream(body).finalMessage() : anthropic.messages.create(body);
    const request = createClaudeRequest({
      tools: [createHostedSearchTool(kind), ...declareDeferredTools(toMessagesTool)],
    });
    const { content } = await send(request);
    expect(content).toMatchObject([
      { type: "server_tool_use", name: `tool_search_tool_${kind}` },
      { type: "tool_search_tool_result", content: { tool_references: [{ tool_name: "get_weather" }] } },
      { type: "tool_use", name: "get_weather", input: { city: "Tokyo" } },
    ]);
    const result = { role: "user", content: [{ type: "tool_result", tool_use_id: content[2].id, content: "Sunny" }] };
    const answer = await send({ ...request, messages: [...request.messages, { role: "assistant", content }, result] });
    expect(answer).toMatchObject({ stop_reason: "end_turn", content: [{ text: expect.stringContaining("Sunny") }] });
  });

  test("through OpenAI's SDK", async () => {
    const { output } = await (streamed
      ? openai.responses.stream(createGptRequest()).finalResponse()
      : openai.responses.create(createGptRequest()));
    expect(output).toMatchObject([
      { type: "tool_search_call", execution: "server", call_id: null, arguments: { paths: ["get_weather"] } },
      { type: "tool_search_output", tools: [{ name: "get_weather" }] },
      { type: "function_call", name: "get_weather", namespace: "get_weather" },
    ]);
  });

  const [claude, gpt] = [createAnthropic(options), createOpenAI(options)];
  test.each([
    ["anthropic", claude(CLAUDE), claude.tools.toolSearchBm25_20251119()],
    ["openai", gpt.responses(GPT), gpt.tools.toolSearch()],
  ])("through the AI SDK, on %s", async (provider, model, search) => {
    const get_weather = tool({
      description: WEATHER.description,
      inputSchema: jsonSchema(WEATHER.parameters),
      execute: ({ city }) => ({ city, sky: "clear" }),
      providerOptions: { [provider]: { deferLoading: true } },
    });
    const request = {
      model,
      tools: { search, get_weather },
      prompt: PROMPT,
      stopWhen: isStepCount(3),
      providerOptions: { openai: { store: false } },
    };
    const result = streamed ? streamText(request) : await generateText(request);
    expect(await result.text).toMatch(/get_weather.*clear/);
    expect(await result.steps).toHaveLength(2);
  });
});

test("Claude caches only what is marked, and counts a request for free", async () => {
  const text = "Answer briefly and politely. ".repeat(400);
  const plain = createClaudeRequest({
    system: text,
    tools: [toMessagesTool(SEARCH), ...declareDeferredTools(toMessagesTool)],
  });
  const marked = { ...plain, system: [{ type: "text", text, cache_control: { type: "ephemeral" } }] };
  const usages = [];
  for (const body of [plain, plain, marked, marked]) usages.push((await anthropic.messages.create(body)).usage);
  const written = usages[2].cache_creation_input_tokens;
  expect(written).toBeGreaterThan(1024);
  expect(usages.map((usage) => usage.cache_read_input_tokens)).toEqual([0, 0, 0, written]);
  const counted = await anthropic.messages.countTokens({ ...plain, max_tokens: undefined });
  expect(counted.input_tokens).toBe(usages[0].input_tokens);
});

const SEARCH_HISTORY = [
  { role: "user", content: PROMPT },
  { role: "assistant", content: [{ type: "tool_use", id: "a", name: "tool_search", input: {} }] },
  {
    role: "user",
    content: [{ type: "tool_result", tool_use_id: "a", content: [{ type: "tool_reference", tool_name: "lost" }] }],
  },
];

test.each([
  [() => anthropic.messages.create(createClaudeRequest({ messages: SEARCH_HISTORY })), /400.*'lost' not found/],
  [
    () => anthropic.messages.create(createClaudeRequest({ model: "claude-3-haiku" })),
    /400.*does not support tool search/,
  ],
  [
    () => openai.responses.create(createGptRequest({ tools: declareDeferredTools(toResponsesTool) })),
    /400.*needs tool_search/,
  ],
  [() => openai.responses.create(createGptRequest({ tools: [{ type: "tool_search" }] })), /400.*at least one deferred/],
  [
    () => openai.chat.completions.create({ model: GPT, max_tokens: 9, messages: SEARCH_HISTORY.slice(0, 1) }),
    /400.*max_completion_tokens/,
  ],
  [() => openai.responses.create(createGptRequest({ max_tokens: 64 })), /400.*max_output_tokens/],
  [() => openai.responses.create({ model: CLAUDE, input: PROMPT }), /404.*on Messages/],
])("rejection %# is the provider's own", (send, message) => expect(send()).rejects.toThrow(message));
