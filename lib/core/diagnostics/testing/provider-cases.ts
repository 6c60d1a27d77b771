// Requests to Claude and GPT in the shapes of their documentation, written by hand.

const parameters = { type: "object", properties: { parcel: { type: "string" } } };
export const createUserMessage = (content) => ({ role: "user", content });
export const createAssistantMessage = (...content) => ({ role: "assistant", content });
export const USER_QUESTION = createUserMessage("Where is parcel 12?");
const createTextBlock = (message, overrides = {}) => ({ type: "text", text: message, ...overrides });
const CACHE_BREAKPOINT = { cache_control: { type: "ephemeral" } };

export const createClaudeTool = (name, overrides = {}) => ({
  name,
  description: `Runs ${name}.`,
  input_schema: parameters,
  ...overrides,
});
export const createToolUse = (name, id = "t1") => ({ type: "tool_use", id, name, input: { query: "track parcel" } });
export const createToolResult = (content, id = "t1") => ({ type: "tool_result", tool_use_id: id, content });
export const createClaudeRequest = (tools, messages, overrides = {}) => ({
  model: "claude-opus-5",
  max_tokens: 64,
  tools,
  messages,
  ...overrides,
});
export const TRACK_TOOL = createClaudeTool("track_parcel", { defer_loading: true });
const HOSTED_SEARCH_TOOL = { type: "tool_search_tool_regex_20251119", name: "tool_search_tool_regex" };
const HOSTED_SEARCH_CALL = {
  type: "server_tool_use",
  id: "s1",
  name: HOSTED_SEARCH_TOOL.name,
  input: { pattern: "parcel" },
};
const createSearchResult = (name) => ({
  type: "tool_search_tool_result",
  tool_use_id: "s1",
  content: { type: "tool_search_tool_search_result", tool_references: [{ type: "tool_reference", tool_name: name }] },
});
const createToolAddition = (added) => ({ role: "system", content: [{ type: "tool_addition", tool: added }] });
const trackMessages = [
  createAssistantMessage(createToolUse("track_parcel")),
  createUserMessage([createToolResult("In Leeds.")]),
];

export const createResponsesTool = (name, overrides = {}) => ({
  type: "function",
  name,
  description: `Runs ${name}.`,
  parameters,
  ...overrides,
});
export const createGptRequest = (tools, input, overrides = {}) => ({ model: "gpt-5.4", tools, input, ...overrides });
const createChatRequest = (model, overrides) => ({
  model,
  messages: [USER_QUESTION],
  tools: [{ type: "function", function: { ...createResponsesTool("track_parcel"), type: undefined } }],
  ...overrides,
});
const CHAT_CALL = {
  role: "assistant",
  tool_calls: [{ id: "c1", type: "function", function: { name: "track_parcel", arguments: "{}" } }],
};
const CLIENT_SEARCH_TOOL = { type: "tool_search", execution: "client", description: "Finds tools.", parameters };
const DEFERRED_TOOL = createResponsesTool("track_parcel", { defer_loading: true });
const createCallItems = (name, overrides = {}) => [
  { type: "function_call", call_id: "c1", name, arguments: "{}", ...overrides },
  { type: "function_call_output", call_id: "c1", output: "In Leeds." },
];
const createSearchItems = (execution, tools, id = null) => [
  { type: "tool_search_call", call_id: id, execution, arguments: {} },
  { type: "tool_search_output", call_id: id, execution, tools },
];
const createNamespace = (name) => ({ type: "namespace", name, description: name, tools: [DEFERRED_TOOL] });

/** Each case: a description, the tools that it loads, and the request. */
export const ACCEPTED = [
  [
    "a hosted search on Claude",
    ["track_parcel"],
    createClaudeRequest(
      [HOSTED_SEARCH_TOOL, TRACK_TOOL],
      [
        USER_QUESTION,
        createAssistantMessage(HOSTED_SEARCH_CALL, createSearchResult("track_parcel"), createToolUse("track_parcel")),
        trackMessages[1],
      ],
    ),
  ],
  [
    "a paused search",
    [],
    createClaudeRequest([HOSTED_SEARCH_TOOL, TRACK_TOOL], [USER_QUESTION, createAssistantMessage(HOSTED_SEARCH_CALL)]),
  ],
  [
    "a toolset's tool",
    [],
    createClaudeRequest(
      [HOSTED_SEARCH_TOOL, { type: "mcp_toolset", mcp_server_name: "post", default_config: { defer_loading: true } }],
      [
        USER_QUESTION,
        createAssistantMessage(
          HOSTED_SEARCH_CALL,
          createSearchResult("post_track"),
          { ...createToolUse("post_track"), type: "mcp_tool_use" },
          { ...createToolResult("In Leeds."), type: "mcp_tool_result" },
        ),
        USER_QUESTION,
      ],
    ),
  ],
  [
    "an addition by reference",
    ["track_parcel"],
    createClaudeRequest(
      [createClaudeTool("greet"), TRACK_TOOL],
      [USER_QUESTION, createToolAddition({ type: "tool_reference", name: "track_parcel" }), ...trackMessages],
    ),
  ],
  [
    "an addition by definition",
    ["track_parcel"],
    createClaudeRequest(
      [createClaudeTool("tool_search")],
      [
        USER_QUESTION,
        createToolAddition({ type: "tool_definition", definition: createClaudeTool("track_parcel") }),
        ...trackMessages,
      ],
    ),
  ],
  [
    "a system message and a built-in tool",
    [],
    createClaudeRequest(
      [createClaudeTool("tool_search"), { type: "memory_20250818", name: "memory" }],
      [
        USER_QUESTION,
        { role: "system", content: "Be kind." },
        createAssistantMessage(createToolUse("memory")),
        trackMessages[1],
      ],
    ),
  ],
  ["a request that warms the cache", [], createClaudeRequest([], [USER_QUESTION], { max_tokens: 0 })],
  [
    "a thread that goes on",
    [],
    createClaudeRequest([createClaudeTool("tool_search"), TRACK_TOOL], [trackMessages[1], ...trackMessages], {
      thread: { type: "continue", previous_message_id: "m1" },
    }),
  ],
  [
    "a call to a tool of an earlier agent",
    [],
    createClaudeRequest([createClaudeTool("greet")], [USER_QUESTION, ...trackMessages]),
  ],
  [
    "a hosted search on GPT",
    ["track_parcel"],
    createGptRequest(
      [{ type: "tool_search" }, DEFERRED_TOOL],
      [USER_QUESTION, ...createSearchItems("server", [DEFERRED_TOOL]), ...createCallItems("track_parcel")],
    ),
  ],
  [
    "one name in two namespaces",
    ["track_parcel", "track_parcel"],
    createGptRequest(
      [CLIENT_SEARCH_TOOL],
      [
        USER_QUESTION,
        ...createSearchItems("client", [createNamespace("air"), createNamespace("sea")], "s1"),
        ...createCallItems("track_parcel", { namespace: "sea" }),
      ],
    ),
  ],
  [
    "tools that lead the input",
    [],
    createGptRequest(undefined, [
      { type: "additional_tools", role: "developer", tools: [CLIENT_SEARCH_TOOL, createResponsesTool("greet")] },
      USER_QUESTION,
      ...createCallItems("greet"),
    ]),
  ],
  [
    "tools added later",
    ["greet"],
    createGptRequest(
      [],
      [
        USER_QUESTION,
        { type: "additional_tools", role: "developer", tools: [createResponsesTool("greet")] },
        ...createCallItems("greet"),
      ],
    ),
  ],
  [
    "custom, built-in and hosted calls",
    [],
    createGptRequest(
      [
        CLIENT_SEARCH_TOOL,
        { type: "custom", name: "sql", description: "Runs SQL." },
        { type: "shell" },
        { type: "web_search" },
      ],
      [
        USER_QUESTION,
        { type: "web_search_call", id: "w1", action: { query: "Leeds" } },
        { type: "custom_tool_call", call_id: "c1", name: "sql", input: "select 1" },
        { type: "shell_call", call_id: "c2", action: { commands: ["date"] } },
        { type: "custom_tool_call_output", call_id: "c1", output: "1" },
        { type: "shell_call_output", call_id: "c2", output: [{ stdout: "Monday" }] },
      ],
    ),
  ],
  [
    "a stored conversation",
    [],
    createGptRequest([CLIENT_SEARCH_TOOL], [createCallItems("greet")[1], ...createCallItems("greet")], {
      conversation: "conv_9",
    }),
  ],
  [
    "a hosted search replayed without its output",
    [],
    createGptRequest(
      [{ type: "tool_search" }, DEFERRED_TOOL],
      [USER_QUESTION, createSearchItems("server", [])[0], ...createCallItems("track_parcel")],
    ),
  ],
  ["a stored response with nothing to add", [], createGptRequest([], [], { previous_response_id: "resp_1" })],
  [
    "an earlier model's search",
    ["track_parcel"],
    createGptRequest([], [USER_QUESTION, ...createSearchItems("client", [DEFERRED_TOOL], "s1")], { model: "gpt-4.1" }),
  ],
  [
    "a hosted search whose call alone has an id",
    ["track_parcel"],
    createGptRequest(
      [{ type: "tool_search" }, DEFERRED_TOOL],
      [USER_QUESTION, createSearchItems("server", [], "s1")[0], createSearchItems(undefined, [DEFERRED_TOOL])[1]],
    ),
  ],
  [
    "a tool of Moonshot's own",
    [],
    createChatRequest("moonshotai/Kimi-K3", {
      tools: [{ type: "builtin_function", function: { name: "$web_search" } }],
    }),
  ],
  [
    "a reply in two messages",
    [],
    createClaudeRequest(
      [createClaudeTool("track_parcel")],
      [
        USER_QUESTION,
        trackMessages[0],
        createAssistantMessage(createTextBlock("Looking.")),
        trackMessages[1],
        USER_QUESTION,
      ],
      {
        system: "Be kind.",
      },
    ),
  ],
  ["a stored prompt", [], createGptRequest([], undefined, { prompt: { id: "pmpt_1" } })],
  [
    "Kimi's system tools",
    ["track_parcel"],
    { model: "moonshotai/Kimi-K3", messages: [USER_QUESTION, { role: "system", tools: createChatRequest().tools }] },
  ],
];

/** Each case: the one rule that it violates, whether that has a fix, and the request. */
export const REJECTED = [
  ...[{ temperature: 0 }, { top_k: 5 }, { thinking: { type: "enabled", budget_tokens: 1024 } }].map((overrides) => [
    "removed-parameter",
    true,
    createClaudeRequest([], [USER_QUESTION], { model: "claude-sonnet-5", ...overrides }),
  ]),
  ...["claude-opus-5-6", "claude-mythos-5-1"].map((model) => [
    "forced-choice",
    true,
    createClaudeRequest([createClaudeTool("weigh")], [USER_QUESTION], { model, tool_choice: { type: "any" } }),
  ]),
  [
    "later-system",
    false,
    createClaudeRequest([], [USER_QUESTION, { role: "system", content: "Be brief." }], { model: "claude-sonnet-5" }),
  ],
  [
    "ttl-order",
    true,
    createClaudeRequest([createClaudeTool("weigh", CACHE_BREAKPOINT)], [USER_QUESTION], {
      cache_control: { type: "ephemeral", ttl: "1h" },
    }),
  ],
  ["foreign-field", true, createGptRequest([], [USER_QUESTION], { reasoning_effort: "low" })],
  ["foreign-field", true, createGptRequest([], [USER_QUESTION], { response_format: { type: "json_object" } })],
  [
    "reserved-name",
    false,
    createGptRequest(
      [{ type: "tool_search" }, createResponsesTool("python", { defer_loading: true })],
      [USER_QUESTION],
    ),
  ],
  [
    "search-id",
    true,
    createGptRequest(
      [CLIENT_SEARCH_TOOL],
      [
        USER_QUESTION,
        ...createSearchItems("client", [], "c1").map((item, index) => (index === 0 ? { ...item, id: "ts_1" } : item)),
      ],
    ),
  ],
  [
    "hosted-without-result",
    false,
    createClaudeRequest(
      [HOSTED_SEARCH_TOOL, TRACK_TOOL],
      [USER_QUESTION, createAssistantMessage(HOSTED_SEARCH_CALL, createToolUse("track_parcel")), trackMessages[1]],
    ),
  ],
  [
    "hosted-without-result",
    false,
    createClaudeRequest(
      [HOSTED_SEARCH_TOOL, TRACK_TOOL],
      [USER_QUESTION, createAssistantMessage(HOSTED_SEARCH_CALL, createTextBlock("None.")), USER_QUESTION],
    ),
  ],
  [
    "answered-hosted-call",
    false,
    createClaudeRequest(
      [HOSTED_SEARCH_TOOL, TRACK_TOOL],
      [USER_QUESTION, createAssistantMessage(HOSTED_SEARCH_CALL), createUserMessage([createToolResult("x", "s1")])],
    ),
  ],
  [
    "unknown-reference",
    false,
    createClaudeRequest(
      [createClaudeTool("greet")],
      [USER_QUESTION, createToolAddition({ type: "tool_reference", name: "track_parcel" })],
    ),
  ],
  [
    "text-before-result",
    true,
    createClaudeRequest(
      [createClaudeTool("track_parcel")],
      [
        USER_QUESTION,
        trackMessages[0],
        createUserMessage([createTextBlock("One."), createTextBlock("Two."), createToolResult("x")]),
      ],
    ),
  ],
  [
    "too-many-breakpoints",
    true,
    createClaudeRequest(
      [createClaudeTool("a", CACHE_BREAKPOINT), createClaudeTool("b", CACHE_BREAKPOINT)],
      [
        createUserMessage([
          createTextBlock("c", CACHE_BREAKPOINT),
          createTextBlock("d", CACHE_BREAKPOINT),
          createTextBlock("e"),
        ]),
      ],
      CACHE_BREAKPOINT,
    ),
  ],
  [
    "forced-choice",
    true,
    createClaudeRequest([createClaudeTool("greet")], [USER_QUESTION], {
      model: "claude-opus-5-5",
      tool_choice: { type: "any" },
    }),
  ],
  [
    "tool-name",
    true,
    createClaudeRequest(
      [createClaudeTool("post.track")],
      [USER_QUESTION, createAssistantMessage(createToolUse("post.track")), trackMessages[1]],
      {
        tool_choice: { type: "tool", name: "post.track" },
      },
    ),
  ],
  [
    "model-support",
    true,
    createClaudeRequest([HOSTED_SEARCH_TOOL, TRACK_TOOL], [USER_QUESTION], { model: "claude-3-5-haiku-latest" }),
  ],
  ["model-support", true, createGptRequest([CLIENT_SEARCH_TOOL], [USER_QUESTION], { model: "gpt-5.2" })],
  ["flag-without-search", true, createGptRequest([DEFERRED_TOOL], [USER_QUESTION])],
  [
    "search-without-deferred",
    false,
    createGptRequest([{ type: "tool_search" }, createResponsesTool("greet")], [USER_QUESTION]),
  ],
  ["bare-search", true, createGptRequest([{ type: "tool_search", execution: "client" }], [USER_QUESTION])],
  ["bare-search", true, createGptRequest([{ ...CLIENT_SEARCH_TOOL, description: undefined }], [USER_QUESTION])],
  ["bare-search", true, createGptRequest([{ ...CLIENT_SEARCH_TOOL, parameters: undefined }], [USER_QUESTION])],
  [
    "mistaken-flag",
    true,
    createGptRequest(
      [{ type: "tool_search" }, createResponsesTool("greet", { defer_loading: "true" })],
      [USER_QUESTION],
    ),
  ],
  ["tool-shape", true, createGptRequest([HOSTED_SEARCH_TOOL, DEFERRED_TOOL], [USER_QUESTION])],
  [
    "tool-shape",
    true,
    createClaudeRequest([{ type: "tool_search" }, TRACK_TOOL], [USER_QUESTION], { system: "Be kind." }),
  ],
  [
    "tool-shape",
    true,
    createGptRequest(
      [],
      [USER_QUESTION, { type: "additional_tools", role: "developer", tools: createChatRequest().tools }],
    ),
  ],
  [
    "malformed",
    true,
    createGptRequest(
      [CLIENT_SEARCH_TOOL],
      [USER_QUESTION, ...createSearchItems("client", [createResponsesTool("greet", { type: "FUNCTION" })], "s1")],
    ),
  ],
  [
    "malformed",
    false,
    createClaudeRequest([createClaudeTool("greet")], [{ role: "system", content: "Be kind." }, USER_QUESTION]),
  ],
  [
    "later-system",
    false,
    createClaudeRequest([], [USER_QUESTION, { role: "system", content: "Be kind." }], { model: "claude-haiku-4-5" }),
  ],
  [
    "result-without-call",
    false,
    createClaudeRequest(
      [HOSTED_SEARCH_TOOL, TRACK_TOOL],
      [
        USER_QUESTION,
        createAssistantMessage(createSearchResult("track_parcel"), createToolUse("track_parcel")),
        trackMessages[1],
      ],
    ),
  ],
  [
    "text-before-result",
    true,
    createClaudeRequest(
      [createClaudeTool("track_parcel")],
      [USER_QUESTION, trackMessages[0], createUserMessage("Hurry."), trackMessages[1]],
    ),
  ],
  [
    "text-before-result",
    false,
    createClaudeRequest(
      [createClaudeTool("track_parcel")],
      [
        USER_QUESTION,
        trackMessages[0],
        createUserMessage("Hurry."),
        createAssistantMessage(createTextBlock("Yes.")),
        trackMessages[1],
      ],
    ),
  ],
  [
    "text-before-result",
    true,
    createChatRequest("gpt-4o", {
      messages: [
        USER_QUESTION,
        CHAT_CALL,
        createUserMessage("Hurry."),
        { role: "tool", tool_call_id: "c1", content: "In Leeds." },
      ],
    }),
  ],
  [
    "lost-namespace",
    true,
    createGptRequest(
      [{ type: "tool_search" }, createNamespace("air"), createNamespace("sea")],
      [USER_QUESTION, ...createSearchItems("server", [createNamespace("sea")]), ...createCallItems("track_parcel")],
    ),
  ],
  [
    "lost-namespace",
    false,
    createGptRequest(
      [CLIENT_SEARCH_TOOL],
      [
        USER_QUESTION,
        ...createSearchItems("client", [createNamespace("air"), createNamespace("sea")], "s1"),
        ...createCallItems("track_parcel"),
      ],
    ),
  ],
  ["cap-field", true, createChatRequest("gpt-5", { max_tokens: 64, max_completion_tokens: 64 })],
  ["cap-field", true, createChatRequest("gpt-5", { max_tokens: 64 })],
  ["cap-field", true, createGptRequest([], [USER_QUESTION], { max_tokens: 64 })],
  ["cap-field", true, createGptRequest([], [USER_QUESTION], { max_tokens: 64, max_output_tokens: 64 })],
  ["missing-type", true, createChatRequest("gpt-4o", { tools: [{ function: createChatRequest().tools[0].function }] })],
  [
    "malformed",
    false,
    createClaudeRequest(
      [createClaudeTool("track_parcel")],
      [USER_QUESTION, createAssistantMessage(createToolUse("track_parcel"), createToolResult("In Leeds."))],
    ),
  ],
  ["tools-with-effort", false, createChatRequest("gpt-5.6", { reasoning_effort: "low" })],
  [
    "chat-reference",
    false,
    createChatRequest("gpt-4o", {
      messages: [
        USER_QUESTION,
        CHAT_CALL,
        { role: "tool", tool_call_id: "c1", content: [{ type: "tool_reference", tool_name: "track_parcel" }] },
      ],
    }),
  ],
];
