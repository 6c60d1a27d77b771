import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { buildPrompt } from "@/lib/core/prompt/build-prompt";
import { loadCounter } from "@/lib/core/prompt/counter";
import { MODELS } from "@/lib/core/providers/providers";
import { createTarget } from "@/lib/core/providers/target";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { createSimulator } from "./create-simulator";
import {
  createChatRequest,
  createMessagesRequest,
  createPost,
  createResponsesRequest,
  createToolReference,
  DEFER,
  GLM,
  SEARCH,
  STOCK,
  toChatTool,
  toMessagesTool,
  toResponsesTool,
  USER_MESSAGE,
  WEATHER,
  type SurfacePath,
} from "./testing/wire";

const post = createPost();
const FOUND = [createToolReference("get_weather")];
const SURFACES: [SurfacePath, (found?: unknown) => object, unknown][] = [
  ["chat/completions", createChatRequest, FOUND],
  ["messages", createMessagesRequest, FOUND],
  ["responses", createResponsesRequest, [toResponsesTool(WEATHER)]],
];

describe("each model and surface", () => {
  // The first reply's call, the second's, and whether the search's result made the prompt grow by a schema.
  const WORKS = ["tool_search", "get_weather", true];
  const IGNORES = ["get_weather", "get_weather", false];
  const NEVER_RESTORES = ["tool_search", undefined, false];
  const NOT_CALLABLE = ["tool_search", undefined, true];
  const NEVER_SEARCHES = [undefined];

  test.each([
    ["zai-org/GLM-5.3", WORKS, WORKS, WORKS],
    ["zai-org/GLM-5.3-Fast", WORKS, NEVER_RESTORES, NEVER_SEARCHES],
    ["zai-org/GLM-5.3-Flash", WORKS, WORKS, WORKS],
    ["moonshotai/Kimi-K3", WORKS, WORKS, NOT_CALLABLE],
    ["deepseek-ai/DeepSeek-V4.1-Flash", WORKS, WORKS, NOT_CALLABLE],
    ["deepseek-ai/DeepSeek-V4.1-Flash-Fast", WORKS, WORKS, NOT_CALLABLE],
    ["deepseek-ai/DeepSeek-V4.1-Flash-1017", WORKS, WORKS, NOT_CALLABLE],
    ["deepseek-ai/DeepSeek-V4.1-Flash-1017-Fast", WORKS, WORKS, NOT_CALLABLE],
    ["zai-org/GLM-5.2", IGNORES, IGNORES, WORKS],
    ["moonshotai/Kimi-K3.1-Pro", IGNORES, IGNORES, WORKS],
    ["deepseek-ai/DeepSeek-V4-Pro-0813", IGNORES, IGNORES, WORKS],
    ["deepseek-ai/DeepSeek-V4-Flash-0731", IGNORES, IGNORES, NEVER_SEARCHES],
  ])("%s", async (model, ...expected) => {
    for (const [index, [path, request, found]] of SURFACES.entries()) {
      const send = (result?: unknown) => post(path, { ...request(result), model });
      const [first, second, empty] = [await send(), await send(found), await send([])];
      expect([first.status, second.status, empty.status]).toEqual([200, 200, 200]);
      const observed = first.calls[0]
        ? [first.calls[0], second.calls[0], second.prompt - empty.prompt > 25]
        : [undefined];
      expect(observed, path).toEqual(expected[index]);
    }
  });

  test.each(SURFACES)("an unknown model is a 404 on %s", async (path, request) => {
    const { status, body } = await post(path, { ...request(), model: "acme/unknown" });
    expect([status, body.error.message]).toEqual([404, expect.stringContaining("acme/unknown")]);
  });

  test("the model says why it cannot call a tool", async () => {
    const model = "zai-org/GLM-5.3-Fast";
    expect((await post("messages", { ...createMessagesRequest(FOUND), model })).text).toMatch(
      /get_weather, but no schema/,
    );
    const kimi = { ...createResponsesRequest([toResponsesTool(WEATHER)]), model: "moonshotai/Kimi-K3" };
    expect((await post("responses", kimi)).text).toMatch(/get_weather, but it is not among the tools/);
    const tools = [...createResponsesRequest().tools, toResponsesTool(STOCK)];
    const forced = await post("responses", { ...createResponsesRequest(), model, tools, tool_choice: "required" });
    expect([forced.calls, forced.text]).toEqual([[], "None of my tools can do that."]);
  });
});

describe("the guide's rules", () => {
  test("a flag nested in function is ignored", async () => {
    const send = (tool: object) =>
      post("chat/completions", { ...createChatRequest(), tools: [toChatTool(SEARCH), tool] });
    const [nested, plain] = [await send(toChatTool({ ...WEATHER, ...DEFER })), await send(toChatTool(WEATHER))];
    expect([nested.calls, nested.prompt]).toEqual([["get_weather"], plain.prompt]);
  });

  const cached = toMessagesTool(WEATHER, { ...DEFER, cache_control: { type: "ephemeral" } });
  test.each<[SurfacePath, object, string]>([
    ["chat/completions", createChatRequest([{ type: "tool_reference", name: "get_weather" }]), "needs tool_name"],
    [
      "messages",
      { ...createMessagesRequest(), tools: [toMessagesTool(WEATHER, DEFER)] },
      "At least one tool must have defer_loading=false",
    ],
    ["messages", { ...createMessagesRequest(), tools: [toMessagesTool(SEARCH), cached] }, "cache_control"],
    ["responses", createResponsesRequest([], "call_2"), 'call_id "call_2"'],
    ["responses", createResponsesRequest([toChatTool(WEATHER)]), "input.2.tools.0 must be"],
    ["responses", { ...createResponsesRequest(), previous_response_id: "resp_1" }, "stateless"],
    ["messages", { ...createMessagesRequest(), max_tokens: undefined }, "max_tokens is required"],
    ["messages", { ...createMessagesRequest(), tools: [toChatTool(WEATHER)] }, "input_schema"],
    ["chat/completions", { ...createChatRequest(), tools: [toChatTool(WEATHER), toChatTool(WEATHER)] }, "unique"],
    ["chat/completions", { model: GLM, messages: createChatRequest(FOUND).messages.slice(0, 2) }, "has no result"],
    ["chat/completions", { model: GLM, messages: [{ role: "user", content: 4 }] }, "messages.0.content"],
    ["chat/completions", { model: GLM, messages: [] }, "at least one"],
    ["chat/completions", { ...createChatRequest(), max_tokens: 0 }, "max_tokens"],
    ["chat/completions", { ...createChatRequest(), tool_choice: toChatTool(WEATHER) }, "neither up front nor loaded"],
    ["chat/completions", { model: GLM, messages: [{ role: "user", content: "a ".repeat(1_100_000) }] }, "context"],
  ])("a 400 on %s (%#)", async (path, request, message) => {
    const { status, body } = await post(path, request);
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(message)]);
  });

  test("a server-side search tool is ignored", async () => {
    const hosted = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" };
    const sent = await post("messages", {
      ...createMessagesRequest(),
      tools: [hosted, toMessagesTool(WEATHER, DEFER)],
    });
    const none = await post("messages", { ...createMessagesRequest(), tools: undefined });
    expect([sent.status, sent.calls, sent.prompt]).toEqual([200, [], none.prompt]);
  });

  test("several references load, and a schema counts once", async () => {
    const getPromptTokens = async (...names: string[]) =>
      (await post("chat/completions", createChatRequest(names.map(createToolReference)))).prompt;
    expect(await getPromptTokens("get_weather", "get_weather")).toBe(await getPromptTokens("get_weather"));
    expect(
      (await getPromptTokens("get_stock_price", "get_weather")) - (await getPromptTokens("get_weather")),
    ).toBeGreaterThan(25);
  });

  test.each([[[createToolReference("no_such_tool")]], [JSON.stringify(FOUND)], [[]]])(
    "%j is a 200 that loads nothing",
    async (found) => {
      expect(await post("chat/completions", createChatRequest(found))).toMatchObject({ status: 200, calls: [] });
    },
  );

  test("a bare search tool gets empty arguments, and a described one a query", async () => {
    const { description, parameters } = SEARCH;
    const described = {
      ...createResponsesRequest(),
      tools: [{ ...createResponsesRequest().tools[0], description, parameters }],
    };
    expect((await post("responses", createResponsesRequest())).body.output[0].arguments).toEqual({});
    expect((await post("responses", described)).body.output[0].arguments).toEqual({ query: "weather Tokyo" });
  });

  test("a function named tool_search replaces the search tool", async () => {
    const tools = [...createResponsesRequest().tools, toResponsesTool(SEARCH)];
    const { output } = (await post("responses", { ...createResponsesRequest(), tools })).body;
    expect(output).toMatchObject([{ type: "function_call", name: "tool_search" }]);
  });

  test("usage is the size of the prompt that the playground draws", async () => {
    const request = JSON.stringify(createChatRequest(FOUND));
    const view = readRequest("chat", JSON.parse(request));
    const { total } = buildPrompt(
      view,
      await loadCounter("glm"),
      createTarget(view.model, "chat", { provider: "baseten" }),
    );
    expect((await post("chat/completions", request)).prompt).toBe(total);
  });
});

describe("options", () => {
  const tools = [toChatTool(SEARCH), toChatTool(WEATHER), toChatTool(STOCK)];
  test.each<[object, string[]]>([
    [{ tool_choice: "none" }, []],
    [{ tool_choice: { type: "function", function: { name: "get_stock_price" } } }, ["get_stock_price"]],
    [{ tool_choice: "required", messages: [{ role: "user", content: "hello" }] }, ["tool_search"]],
    [
      { messages: [{ role: "user", content: "Weather in Oslo and Rome" }], parallel_tool_calls: false },
      ["get_weather"],
    ],
  ])("%j", async (options, calls) => {
    expect((await post("chat/completions", { model: GLM, tools, messages: [USER_MESSAGE], ...options })).calls).toEqual(
      calls,
    );
  });

  test("the output cap truncates the reply, with each surface's stop reason", async () => {
    const chat = (await post("chat/completions", { ...createChatRequest(FOUND), max_tokens: 14 })).body;
    expect([chat.choices[0].finish_reason, chat.usage.completion_tokens]).toEqual(["length", 14]);
    expect(chat.choices[0].message.tool_calls[0].function.arguments).toMatch(/^\{"city[^}]*$/);
    expect((await post("messages", { ...createMessagesRequest([]), max_tokens: 2 })).body).toMatchObject({
      stop_reason: "max_tokens",
      content: [{ text: "I searched" }],
    });
    expect((await post("responses", { ...createResponsesRequest(), max_output_tokens: 1 })).body).toMatchObject({
      status: "incomplete",
      incomplete_details: { reason: "max_output_tokens" },
    });
  });

  test("the model list has prices per token, and other routes are rejected", async () => {
    const sendGet = (path: string) => createSimulator()(`http://simulator.invalid/v1/${path}`);
    const { data } = await (await sendGet("models")).json();
    expect(data.map(({ id }) => id)).toEqual(MODELS.map(({ slug }) => slug));
    expect(data[0]).toMatchObject({ id: GLM, context_length: 1_048_576, pricing: { prompt: "0.0000014" } });
    expect([(await sendGet("messages")).status, (await sendGet("embeddings")).status]).toEqual([405, 404]);
  });
});

describe.each(SURFACES)("a malformed body on %s", (path, request, found) => {
  async function expectNoCrash(body: unknown) {
    const reply = await post(path, body);
    expect([200, 400, 404]).toContain(reply.status);
    if (reply.status === 200) return;
    expect(reply.body.error).toMatchObject({ type: expect.any(String), message: expect.any(String) });
    expect(reply.body.type).toBe(path === "messages" ? "error" : undefined);
  }

  test.each(["", "{", "null", "[]", '"text"', "{}", "[".repeat(5000)])("%# is a 400", async (text) => {
    expect((await post(path, text)).status).toBe(400);
  });

  test("any one part replaced by any value is answered or rejected", async () => {
    const validBody = JSON.stringify({ ...request(found), stream: false, tool_choice: null });
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(undefined, "__proto__", "constructor", [null], [[]]),
    );
    await fc.assert(
      fc.asyncProperty(fc.nat(70), value, async (index, replacement) => {
        let visitedCount = 0;
        await expectNoCrash(
          JSON.stringify(JSON.parse(validBody, (_, part) => (visitedCount++ === index ? replacement : part))) ?? "",
        );
      }),
      { numRuns: 400 },
    );
  });
});
