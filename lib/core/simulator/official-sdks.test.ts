import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { createSimulator } from "./create-simulator";
import {
  BARE_SEARCH,
  createDefinition,
  createToolReference,
  DEFER,
  GLM,
  SEARCH,
  STOCK,
  toChatTool,
  toMessagesTool,
  toResponsesTool,
  WEATHER,
} from "./testing/wire";

const fetch = createSimulator();
const openai = new OpenAI({ baseURL: "http://simulator.invalid/sim/v1", apiKey: "any", fetch });
const anthropic = new Anthropic({ baseURL: "http://simulator.invalid/sim", authToken: "any", apiKey: null, fetch });

const PARCEL = createDefinition("track_parcel", "Report where a parcel is.", "tracking_number");
const CATALOG = [WEATHER, STOCK, PARCEL];
const system = `Deferred tools: ${CATALOG.map(({ name, description }) => `${name} (${description})`).join(", ")}. Search for the one you need.`;

/** As crude as the guide's: any word of the query, anywhere in the description. */
const searchCatalog = (query: string) =>
  CATALOG.filter(({ description }) =>
    query
      .toLowerCase()
      .split(" ")
      .some((word) => description.includes(word)),
  );

describe.each([false, true])("the guide's three programs, streamed: %s", (streamed) => {
  describe.each([
    [WEATHER, "What's the weather in Tokyo?", "Tokyo", '{"city": "Tokyo"}'],
    [STOCK, "What is the share price of NVDA?", "NVDA", '{"ticker": "NVDA"}'],
    [PARCEL, "Where is my parcel 1Z999AA1?", "1Z999AA1", '{"tracking_number": "1Z999AA1"}'],
  ])("$name", (tool, content, value, expectedArguments) => {
    test("Chat Completions", async () => {
      const tools = [toChatTool(SEARCH), ...CATALOG.map((one) => toChatTool(one, DEFER))];
      const messages: OpenAI.ChatCompletionMessageParam[] = [
        { role: "system", content: system },
        { role: "user", content },
      ];
      async function sendTurn() {
        const request = { model: GLM, messages, tools };
        const { choices, usage } = await (streamed
          ? openai.chat.completions
              .stream({ ...request, stream_options: { include_usage: true } })
              .finalChatCompletion()
          : openai.chat.completions.create(request));
        expect(usage?.completion_tokens).toBeGreaterThan(0);
        const { message } = choices[0]!;
        messages.push(message);
        return { text: message.content, ...(message.tool_calls?.[0] as OpenAI.ChatCompletionMessageFunctionToolCall) };
      }
      const first = await sendTurn();
      const found = searchCatalog(JSON.parse(first.function.arguments).query).map(({ name }) =>
        createToolReference(name),
      );
      messages.push({ role: "tool", tool_call_id: first.id, content: found as never });
      const second = await sendTurn();
      expect(second.function).toMatchObject({ name: tool.name, arguments: expectedArguments });
      messages.push({ role: "tool", tool_call_id: second.id, content: "All is well" });
      expect((await sendTurn()).text).toBe(`I called ${tool.name} for ${value}. It returned "All is well".`);
    });

    test("Messages", async () => {
      const tools = [toMessagesTool(SEARCH), ...CATALOG.map((one) => toMessagesTool(one, DEFER))];
      const messages: Anthropic.MessageParam[] = [{ role: "user", content }];
      async function sendTurn() {
        const request = { model: GLM, max_tokens: 1024, system, tools, messages };
        const reply = await (streamed
          ? anthropic.messages.stream(request).finalMessage()
          : anthropic.messages.create(request));
        messages.push({ role: "assistant", content: reply.content });
        return reply.content[0] as Anthropic.ToolUseBlock;
      }
      const appendToolResult = (id: string, result: unknown) =>
        messages.push({ role: "user", content: [{ type: "tool_result", tool_use_id: id, content: result as never }] });
      const first = await sendTurn();
      appendToolResult(
        first.id,
        searchCatalog((first.input as { query: string }).query).map(({ name }) => createToolReference(name)),
      );
      const second = await sendTurn();
      expect([second.name, second.input]).toEqual([tool.name, JSON.parse(expectedArguments)]);
      appendToolResult(second.id, "All is well");
      expect(await sendTurn()).toMatchObject({ type: "text", text: expect.stringContaining("All is well") });
    });

    test("Responses", async () => {
      const sendTurn = (overrides: Omit<OpenAI.Responses.ResponseCreateParamsNonStreaming, "stream">) => {
        const request = { model: GLM, tools: [BARE_SEARCH], max_output_tokens: 256, ...overrides };
        return streamed ? openai.responses.stream(request).finalResponse() : openai.responses.create(request);
      };
      const prompt = `Find the ${tool.name.split("_")[1]} tool. Call tool_search now.`;
      const call = (await sendTurn({ input: prompt, tool_choice: "required" })).output.find(
        (item) => item.type === "tool_search_call",
      );
      const second = await sendTurn({
        input: [
          { role: "user", content: prompt },
          { type: "tool_search_call", call_id: call?.call_id, arguments: call?.arguments, execution: "client" },
          { type: "tool_search_output", call_id: call?.call_id, execution: "client", tools: [toResponsesTool(tool)] },
          { role: "user", content: `Now call ${tool.name} for ${value}.` },
        ],
      });
      expect(second.output).toMatchObject([{ type: "function_call", name: tool.name, arguments: expectedArguments }]);
      expect((await sendTurn({ input: "hello" })).output).toMatchObject([
        { content: [{ text: expect.stringContaining("Tell me") }] },
      ]);
    });
  });
});

test("the SDKs raise their own errors, and list the models", async () => {
  await expect(openai.responses.create({ model: "acme/unknown", input: "Hi" })).rejects.toBeInstanceOf(
    OpenAI.NotFoundError,
  );
  await expect(anthropic.messages.create({ model: GLM, max_tokens: 9, messages: [] })).rejects.toBeInstanceOf(
    Anthropic.BadRequestError,
  );
  expect((await openai.models.list()).data[0]?.id).toBe(GLM);
  expect((await anthropic.models.list()).data[0]?.id).toBe(GLM);
});
