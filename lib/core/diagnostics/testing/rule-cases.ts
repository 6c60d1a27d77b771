// Requests written by hand, so that they share no bug with the code that builds requests.

const MODEL = "zai-org/GLM-5.3";
const createSchema = (key) => ({ type: "object", properties: { [key]: { type: "string" } }, required: [key] });
const SEARCH = { name: "tool_search", description: "Search for tools.", parameters: createSchema("query") };
const WEATHER = { name: "get_weather", description: "Get the weather for a city.", parameters: createSchema("city") };
const STOCK = { name: "get_stock_price", description: "Get a share price.", parameters: createSchema("ticker") };
const USER_QUESTION = { role: "user", content: "What's the weather in Tokyo?" };
const createReference = (name) => ({ type: "tool_reference", tool_name: name });
const toMessagesTool = ({ parameters, ...rest }) => ({ ...rest, input_schema: parameters });
const createChatCall = (id, name) => ({ id, type: "function", function: { name, arguments: "{}" } });

export const CATALOG = new Map([WEATHER, STOCK].map((tool) => [tool.name, tool]));

/** A second turn with no problem, on each surface. */
export const PASSING = {
  chat: {
    model: MODEL,
    messages: [
      { role: "system", content: "Be brief." },
      USER_QUESTION,
      { role: "assistant", content: null, tool_calls: [createChatCall("call_1", "tool_search")] },
      { role: "tool", tool_call_id: "call_1", content: [createReference("get_weather")] },
    ],
    tools: [
      { type: "function", function: SEARCH },
      { type: "function", function: WEATHER, defer_loading: true },
      { type: "function", function: STOCK, defer_loading: true },
    ],
  },
  messages: {
    model: MODEL,
    max_tokens: 1024,
    system: "Be brief.",
    messages: [
      USER_QUESTION,
      { role: "assistant", content: [{ type: "tool_use", id: "call_1", name: "tool_search", input: {} }] },
      {
        role: "user",
        content: [{ type: "tool_result", tool_use_id: "call_1", content: [createReference("get_weather")] }],
      },
    ],
    tools: [
      toMessagesTool(SEARCH),
      { ...toMessagesTool(WEATHER), defer_loading: true },
      { ...toMessagesTool(STOCK), defer_loading: true },
    ],
  },
  responses: {
    model: MODEL,
    instructions: "Be brief.",
    input: [
      USER_QUESTION,
      { type: "tool_search_call", call_id: "call_1", execution: "client", arguments: { query: "weather" } },
      { type: "tool_search_output", call_id: "call_1", execution: "client", tools: [{ type: "function", ...WEATHER }] },
    ],
    tools: [{ type: "tool_search", execution: "client", description: "Search.", parameters: SEARCH.parameters }],
  },
};

const RESULT_POINTERS = { chat: "/messages/3", messages: "/messages/2/content/0" };
const getResultBlock = (body) => (body.system ? body.messages[2].content[0] : body.messages[3]);
const truncateToFirstTurn = (body) => (body.input ?? body.messages).splice(-2);
const createCallItems = (name) => [
  { type: "function_call", call_id: "call_2", name, arguments: "{}" },
  { type: "function_call_output", call_id: "call_2", output: "ok" },
];

function createProblemCase(surface, rule, path, change, provider = "baseten") {
  const body = JSON.parse(JSON.stringify(PASSING[surface]));
  change(body);
  return { surface, rule, path, provider, text: JSON.stringify(body, null, 2) };
}

const createFlagSurfaceCases = (surface) => {
  const content = `${RESULT_POINTERS[surface]}/content`;
  const withContent = (rule, path, value) =>
    createProblemCase(surface, rule, path, (body) => (getResultBlock(body).content = value));
  const idKey = surface === "chat" ? "tool_call_id" : "tool_use_id";
  const nameKey = surface === "chat" ? "function/name" : "name";
  return [
    withContent("reference-key", `${content}/0/name`, [{ type: "tool_reference", name: "get_weather" }]),
    withContent("reference-key", `${content}/0`, [{ type: "tool_reference" }]),
    withContent("stringified-references", content, JSON.stringify([createReference("get_weather")])),
    withContent("stringified-references", content, "[{'type': 'tool_reference', 'tool_name': 'get_weather'}]"),
    withContent("unknown-reference", `${content}/0/tool_name`, [createReference("get_time")]),
    withContent("unknown-reference", `${content}/0/tool_name`, [createReference("GetWeather")]),
    withContent("repeated-reference", `${content}/1`, [createReference("get_weather"), createReference("get_weather")]),
    withContent("mixed-result", `${content}/0`, [{ type: "text", text: "Found:" }, createReference("get_weather")]),
    createProblemCase(surface, "unknown-reference", `${content}/0/tool_name`, (body) => body.tools.splice(1, 1)),
    createProblemCase(surface, "search-deferred", "/tools/0/defer_loading", (body) => {
      body.tools[0].defer_loading = true;
      delete body.tools[2].defer_loading;
    }),
    createProblemCase(surface, "search-missing", "/tools", (body) => {
      truncateToFirstTurn(body);
      body.tools.shift();
      delete body.tools[1].defer_loading;
    }),
    createProblemCase(
      surface,
      "result-without-call",
      `${RESULT_POINTERS[surface]}/${idKey}`,
      (body) => (getResultBlock(body)[idKey] = "call_9"),
    ),
    createProblemCase(surface, "duplicate-name", `/tools/3/${nameKey}`, (body) => body.tools.push(body.tools[2])),
    createProblemCase(surface, "duplicate-name", `/tools/2/${nameKey}`, ({ tools }) => {
      (tools[2].function ?? tools[2]).name = "get_weather";
    }),
    createProblemCase(surface, "tool-shape", "/tools/2", ({ tools }) => {
      tools[2] = PASSING[surface === "chat" ? "messages" : "chat"].tools[2];
    }),
    createProblemCase(
      surface,
      "mistaken-flag",
      "/tools/2/defer_loading",
      ({ tools }) => (tools[2].defer_loading = "true"),
    ),
    createProblemCase(surface, "mistaken-flag", "/tools/2/deferLoading", ({ tools }) => {
      tools[2] = { ...tools[2], defer_loading: undefined, deferLoading: true };
    }),
    ...["FUNCTION", "tool", 1].map((type) =>
      createProblemCase(surface, "malformed", "/tools/2/type", ({ tools }) => (tools[2].type = type)),
    ),
    withContent("malformed", content, createReference("get_weather")),
    createProblemCase(surface, "model-support", "/model", (body) => (body.model = "zai-org/GLM-5.2")),
  ];
};

/** Each case is a passing request with one problem, and the path at which it must be reported. */
export const PROBLEM_CASES = [
  ...createFlagSurfaceCases("chat"),
  createProblemCase("chat", "nested-flag", "/tools/2/function/defer_loading", ({ tools }) => {
    tools[2] = { type: "function", function: { ...STOCK, defer_loading: true } };
  }),
  createProblemCase("chat", "call-without-result", "/messages/2/tool_calls/0/id", (body) => body.messages.pop()),
  createProblemCase("chat", "result-without-call", "/messages/2/tool_call_id", (body) => body.messages.splice(2, 1)),
  createProblemCase("chat", "unloaded-call", "/messages/4/tool_calls/0/function/name", ({ messages }) => {
    messages.push({ role: "assistant", tool_calls: [createChatCall("call_2", "get_stock_price")] });
    messages.push({ role: "tool", tool_call_id: "call_2", content: "ok" });
  }),
  ...[undefined, null].map((type) =>
    createProblemCase("chat", "missing-type", "/tools/2", ({ tools }) => (tools[2].type = type)),
  ),
  createProblemCase("chat", "malformed", "/tools/3", ({ tools }) => tools.push(7)),
  createProblemCase("chat", "malformed", "/model", (body) => delete body.model),

  ...createFlagSurfaceCases("messages"),
  createProblemCase(
    "messages",
    "all-deferred",
    "/tools/0/defer_loading",
    ({ tools }) => (tools[0].defer_loading = true),
  ),
  createProblemCase("messages", "all-deferred", "/tools", (body) => truncateToFirstTurn(body) && body.tools.shift()),
  createProblemCase("messages", "deferred-cache-control", "/tools/2/cache_control", ({ tools }) => {
    tools[2].cache_control = { type: "ephemeral" };
  }),
  createProblemCase("messages", "hosted-search", "/tools/0/type", (body) => {
    truncateToFirstTurn(body);
    body.tools[0] = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" };
  }),
  createProblemCase("messages", "call-without-result", "/messages/1/content/1/id", ({ messages }) => {
    messages[1].content.push({ type: "tool_use", id: "call_2", name: "tool_search", input: {} });
  }),
  createProblemCase("messages", "result-without-call", "/messages/1/content/0/tool_use_id", (body) =>
    body.messages.splice(1, 1),
  ),
  createProblemCase("messages", "unloaded-call", "/messages/1/content/0/name", (body) => {
    body.messages[1].content[0].name = "get_weather";
    getResultBlock(body).content = "Sunny";
  }),
  createProblemCase("messages", "malformed", "/messages/2/role", ({ messages }) => (messages[2].role = "assistant")),
  createProblemCase("messages", "zero-cap", "/max_tokens", (body) => (body.max_tokens = 0)),
  createProblemCase("messages", "malformed", "/max_tokens", (body) => delete body.max_tokens),

  createProblemCase("responses", "responses-flag", "/tools/1/defer_loading", ({ tools }) => {
    tools.push({ type: "function", ...STOCK, defer_loading: true });
  }),
  createProblemCase("responses", "responses-reference", "/input/2/tools/0", ({ input }) => {
    input[2].tools = [createReference("get_weather")];
  }),
  createProblemCase("responses", "responses-reference", "/input/2/output/0", ({ input }) => {
    input[1] = { type: "function_call", call_id: "call_1", name: "tool_search", arguments: '{"query":"weather"}' };
    input[2] = { type: "function_call_output", call_id: "call_1", output: [createReference("get_weather")] };
  }),
  createProblemCase("responses", "search-execution", "/tools/0/execution", ({ tools }) => delete tools[0].execution),
  ...["max_tokens", "max_completion_tokens"].map((key) =>
    createProblemCase("responses", "cap-field", `/${key}`, (body) => (body[key] = 1024)),
  ),
  createProblemCase("responses", "bare-search", "/tools/0", ({ tools }) => {
    tools[0] = { type: "tool_search", execution: "client" };
  }),
  createProblemCase(
    "responses",
    "result-without-call",
    "/input/2/call_id",
    ({ input }) => (input[2].call_id = "call_9"),
  ),
  createProblemCase("responses", "call-without-result", "/input/1/call_id", ({ input }) => input.pop()),
  createProblemCase(
    "responses",
    "search-arguments",
    "/input/1/arguments",
    ({ input }) => (input[1].arguments = "{}"),
    "openai",
  ),
  createProblemCase(
    "responses",
    "search-arguments",
    "/input/1/arguments",
    ({ input }) => delete input[1].arguments,
    "openai",
  ),
  createProblemCase("responses", "definition-shape", "/input/2/tools/0", ({ input }) => {
    input[2].tools = [{ type: "function", function: WEATHER }];
  }),
  createProblemCase(
    "responses",
    "lost-namespace",
    "/input/3/name",
    ({ input }) => {
      input[2].tools = [{ type: "namespace", name: "weather", tools: input[2].tools }];
      input.push(...createCallItems("get_weather"));
    },
    "openai",
  ),
  ...Object.entries({
    chat: { type: "function", function: { name: STOCK.name } },
    messages: { type: "tool", name: STOCK.name },
    responses: { type: "function", name: STOCK.name },
  }).map(([surface, choice]) =>
    createProblemCase(surface, "forced-unloaded", "/tool_choice", (body) => (body.tool_choice = choice)),
  ),
  createProblemCase("responses", "tool-shape", "/tools/1", ({ tools }) =>
    tools.push({ type: "function", function: STOCK }),
  ),
  createProblemCase("responses", "malformed", "/tools/1/type", ({ tools }) =>
    tools.push({ type: "Function", ...STOCK }),
  ),
  createProblemCase("chat", "mistaken-flag", "/tools/2/function/deferLoading", ({ tools }) => {
    tools[2] = { type: "function", function: { ...STOCK, deferLoading: true } };
  }),
  createProblemCase("responses", "unloaded-call", "/input/3/name", ({ input }) =>
    input.push(...createCallItems("get_stock_price")),
  ),
  createProblemCase("responses", "model-support", "/model", (body) => (body.model = "moonshotai/Kimi-K3")),
];
