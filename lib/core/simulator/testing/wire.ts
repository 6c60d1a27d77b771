import { createSimulator } from "@/lib/core/simulator/create-simulator";

// Requests are written out here by hand, so that a mistake in lib/core/surfaces cannot hide on both sides of a test.

export const GLM = "zai-org/GLM-5.3";
export const USER_MESSAGE = { role: "user", content: "What's the weather in Tokyo?" } as const;

export function createDefinition(name: string, description: string, key: string) {
  const parameters = { type: "object" as const, properties: { [key]: { type: "string" as const } }, required: [key] };
  return { name, description, parameters };
}

export const SEARCH = createDefinition("tool_search", "Look through the other tools.", "query");
export const WEATHER = createDefinition("get_weather", "Report the weather in a city.", "city");
export const STOCK = createDefinition("get_stock_price", "Report the share price of a ticker.", "ticker");

type TestToolDefinition = {
  name: string;
  description: string;
  parameters: ReturnType<typeof createDefinition>["parameters"];
};

export const toChatTool = (tool: TestToolDefinition, overrides = {}) => ({
  type: "function" as const,
  function: tool,
  ...overrides,
});
export const toMessagesTool = ({ parameters, ...tool }: TestToolDefinition, overrides = {}) => ({
  ...tool,
  input_schema: parameters,
  ...overrides,
});
export const toResponsesTool = (tool: TestToolDefinition) => ({ type: "function" as const, ...tool, strict: false });
export const createToolReference = (name: string) => ({ type: "tool_reference", tool_name: name });
export const DEFER = { defer_loading: true };
export const BARE_SEARCH = { type: "tool_search", execution: "client" } as const;

/** With `searchResult`, builds the second request, which includes the model's search call and that result. */
export function createChatRequest(searchResult?: unknown) {
  const call = { id: "call_1", type: "function", function: { name: "tool_search", arguments: '{"query": "weather"}' } };
  const history = [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: "call_1", content: searchResult },
  ];
  const tools = [toChatTool(SEARCH), toChatTool(WEATHER, DEFER), toChatTool(STOCK, DEFER)];
  return { model: GLM, tools, messages: [USER_MESSAGE, ...(searchResult ? history : [])] };
}

export function createMessagesRequest(searchResult?: unknown) {
  const history = [
    {
      role: "assistant",
      content: [{ type: "tool_use", id: "toolu_1", name: "tool_search", input: { query: "weather" } }],
    },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "toolu_1", content: searchResult }] },
  ];
  const tools = [toMessagesTool(SEARCH), toMessagesTool(WEATHER, DEFER), toMessagesTool(STOCK, DEFER)];
  return { model: GLM, max_tokens: 1024, tools, messages: [USER_MESSAGE, ...(searchResult ? history : [])] };
}

export function createResponsesRequest(searchResult?: unknown, callId = "call_1") {
  const history = [
    { type: "tool_search_call", call_id: "call_1", execution: "client", arguments: {} },
    { type: "tool_search_output", call_id: callId, execution: "client", tools: searchResult },
  ];
  return { model: GLM, tools: [BARE_SEARCH], input: [USER_MESSAGE, ...(searchResult ? history : [])] };
}

export type SurfacePath = "chat/completions" | "messages" | "responses";
type ReplyBlock = { type: string; name?: string; text?: string; content?: ReplyBlock[] };

/** Creates a function that posts to a new simulator and returns the reply's calls, text and total prompt tokens. */
export function createPost() {
  const simulator = createSimulator();
  return async (path: SurfacePath, request: unknown, headers = {}) => {
    const text = typeof request === "string" ? request : JSON.stringify(request);
    const response = await simulator(`http://simulator.invalid/v1/${path}`, { method: "POST", body: text, headers });
    const raw = await response.text();
    const body = raw.startsWith("{") ? JSON.parse(raw) : {};
    const { usage = {}, choices, content, output } = body;
    const message = choices?.[0].message;
    const blocks: ReplyBlock[] = content ?? output?.flatMap((item: ReplyBlock) => item.content ?? item) ?? [];
    const calls: string[] =
      message?.tool_calls?.map((call: { function: ReplyBlock }) => call.function.name) ??
      blocks.filter((block) => block.text === undefined).map(({ name }) => name ?? "tool_search");
    return {
      status: response.status,
      raw,
      body,
      calls,
      text: message?.content ?? blocks.map((block) => block.text).join(""),
      prompt: usage.prompt_tokens ?? usage.input_tokens + (usage.cache_read_input_tokens ?? 0),
      cached:
        usage.cache_read_input_tokens ?? (usage.prompt_tokens_details ?? usage.input_tokens_details)?.cached_tokens,
    };
  };
}
