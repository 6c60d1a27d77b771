import { expect, test } from "vitest";
import { detectObservedMethod, METHODS } from "@/lib/core/methods/methods";
import { createTarget } from "@/lib/core/providers/target";
import { detectSurface } from "@/lib/core/surfaces/detect-surface";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { createCheckContext, fixRequest } from "./check-request";
import { appliesToProvider } from "./problem";
import { findRequestProblems } from "./request-problems";
import {
  createAssistantMessage,
  createClaudeRequest,
  createClaudeTool,
  createGptRequest,
  createResponsesTool,
  createToolResult,
  createToolUse,
  createUserMessage,
  TRACK_TOOL,
  USER_QUESTION,
} from "./testing/provider-cases";

const createContext = (body, provider) => createCheckContext(detectSurface(body), body, { metadata: { provider } });
const getRules = (checked) =>
  findRequestProblems(checked)
    .filter((problem) => problem.severity !== "info" && appliesToProvider(checked.target.provider, problem))
    .map(({ rule }) => rule);
const fixAllProblems = (body, provider) =>
  JSON.parse(fixRequest(detectSurface(body), JSON.stringify(body), () => true, { metadata: { provider } }));

const HOSTED_SEARCH = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" };
const SEARCH_CALL = { type: "server_tool_use", id: "s1", name: HOSTED_SEARCH.name, input: { query: "parcel" } };
const SEARCH_RESULT = {
  type: "tool_search_tool_result",
  tool_use_id: "s1",
  content: { type: "tool_search_tool_search_result", tool_references: [] },
};
const CLOCK_TOOL = createClaudeTool("read_clock");
const createThinking = (signature) => ({ type: "thinking", thinking: "", signature });
const createClockTurn = (blocks, ...extraBlocks) => [
  USER_QUESTION,
  createAssistantMessage(...blocks, createToolUse("read_clock")),
  createUserMessage([createToolResult("Noon."), ...extraBlocks]),
];

test.each([
  [[], []],
  [[{ type: "text", text: "Be quick." }], ["hosted-without-result"]],
  [[{ type: "image", source: { type: "url", url: "https://example.com/a.png" } }], ["hosted-without-result"]],
])("a pending hosted search followed by a result and %j has the problems %j", (blocks, expected) => {
  const request = createClaudeRequest(
    [HOSTED_SEARCH, CLOCK_TOOL, TRACK_TOOL],
    createClockTurn([SEARCH_CALL], ...blocks),
  );
  for (const provider of ["anthropic", "bedrock", "vertex"])
    expect(getRules(createContext(request, provider))).toEqual(expected);
});

test.each([
  [2, [SEARCH_CALL, SEARCH_RESULT], false],
  [2, [], true],
  [1, [], false],
])(
  "a reply of %i passes replayed with %j between its thinking blocks is stripped: %s",
  (passCount, blocks, expected) => {
    const tools = [HOSTED_SEARCH, CLOCK_TOOL, TRACK_TOOL];
    const first = createContext(createClaudeRequest(tools, [USER_QUESTION]), "anthropic");
    const messages = createClockTurn([createThinking("a"), ...blocks, createThinking("b")]);
    const previous = { analysis: { ...first, delivery: { passCount, usage: { addends: [] } } } };
    const checked = { ...createContext(createClaudeRequest(tools, messages), "anthropic"), previous };
    expect(getRules(checked).includes("stripped-blocks")).toBe(expected);
  },
);

const SCALE_TOOL = createClaudeTool("read_scale");
const DROP_BLOCKS = { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } };
test.each([
  ["an added tool", true, { tools: [CLOCK_TOOL, SCALE_TOOL, createClaudeTool("ring_bell")] }],
  ["a changed system prompt", true, { system: "It is Tuesday." }],
  ["a changed question", true, { messages: createClockTurn([createThinking("a")]).with(0, createUserMessage("Hi")) }],
  ["no change", false, {}],
  ["reordered tools and a new deferred one", false, { tools: [SCALE_TOOL, CLOCK_TOOL, TRACK_TOOL] }],
  ["a change with no thinking block", false, { system: "It is Tuesday.", messages: createClockTurn([]) }],
  ["a change with drop_block", false, { system: "It is Tuesday.", thinking: DROP_BLOCKS }],
])("%s is an edited prefix, on the newest models only: %s", (_, expected, overrides) => {
  for (const model of ["claude-opus-5-6", "claude-fable-5-2", "claude-opus-5"]) {
    const first = createClaudeRequest([CLOCK_TOOL, SCALE_TOOL], [USER_QUESTION], { model, system: "It is Monday." });
    const second = { ...first, messages: createClockTurn([createThinking("a")]), ...overrides };
    const checked = {
      ...createContext(second, "anthropic"),
      previous: { analysis: createContext(first, "anthropic") },
    };
    expect(getRules(checked).includes("edited-prefix"), model).toBe(expected && model !== "claude-opus-5");
  }
});

test("a growing list is unsupported on a model that rejects an edited prefix", () => {
  const getReason = (model) =>
    METHODS["growing-list"].getUnsupportedReason(createTarget(model, "messages", { provider: "anthropic" }));
  expect(getReason("claude-sonnet-5-6")).toMatchObject({ label: "Rejected" });
  expect(getReason("claude-sonnet-5")).toBeUndefined();
});

test("an empty namespace description is an error only on Azure", () => {
  const namespace = { type: "namespace", name: "post", description: "", tools: [createResponsesTool("weigh")] };
  for (const request of [
    createGptRequest([namespace], [USER_QUESTION]),
    createGptRequest([], [USER_QUESTION, { type: "additional_tools", role: "developer", tools: [namespace] }]),
  ]) {
    expect(getRules(createContext(request, "azure"))).toEqual(["empty-namespace"]);
    expect(getRules(createContext(request, "openai"))).toEqual([]);
    expect(getRules(createContext(fixAllProblems(request, "azure"), "azure"))).toEqual([]);
  }
});

test("a flag inside a schema is moved to the tool's entry", () => {
  const misflagged = createClaudeTool("track_parcel");
  misflagged.input_schema = { ...misflagged.input_schema, defer_loading: true };
  const request = createClaudeRequest([HOSTED_SEARCH, misflagged], [USER_QUESTION]);
  expect(getRules(createContext(request, "anthropic"))).toEqual(["flag-in-schema"]);
  expect(fixAllProblems(request, "anthropic").tools[1]).toEqual(TRACK_TOOL);
});

test("Chat Completions' fields are converted for Responses", () => {
  const format = { name: "place", schema: { type: "object" }, strict: true };
  const request = createGptRequest([], [USER_QUESTION], {
    reasoning: { summary: "auto" },
    reasoning_effort: "low",
    response_format: { type: "json_schema", json_schema: format },
  });
  expect(fixAllProblems(request, "openai")).toEqual(
    createGptRequest([], [USER_QUESTION], {
      reasoning: { summary: "auto", effort: "low" },
      text: { format: { type: "json_schema", ...format } },
    }),
  );
});

test("OpenRouter's own search is a valid hosted search", () => {
  const tools = [{ type: "openrouter:tool_search" }, createResponsesTool("weigh", { defer_loading: true })];
  const input = [
    USER_QUESTION,
    { type: "function_call", call_id: "c1", name: "weigh", arguments: "{}" },
    { type: "function_call_output", call_id: "c1", output: "2 kg" },
  ];
  const checked = createContext(createGptRequest(tools, input, { model: "openai/gpt-5.1" }), "openrouter");
  expect(getRules(checked)).toEqual([]);
  expect(detectObservedMethod(checked.view)).toBe("hosted");
});

const { parameters } = createResponsesTool("any");
const CLIENT_SEARCH = { type: "tool_search", execution: "client", description: "Finds tools.", parameters };
const FUNCTION_CALL = { type: "function_call", name: "tool_search", arguments: '{"parcel":"12"}' };
test.each([
  [CLIENT_SEARCH, FUNCTION_CALL, true],
  [CLIENT_SEARCH, { type: "tool_search_call", arguments: '{"parcel":"12"}' }, true],
  [CLIENT_SEARCH, { type: "tool_search_call", execution: "client", arguments: { parcel: "12" } }, false],
  [createResponsesTool("tool_search"), FUNCTION_CALL, false],
])("with the tool %j, the reply %j is mangled: %s", (tool, item, expected) => {
  const body = JSON.stringify({ status: "completed", output: [{ ...item, call_id: "c1" }] });
  const checked = createContext(createGptRequest([tool], [USER_QUESTION]), "gateway");
  const reply = readReply("responses", { status: 200, body });
  expect(getRules({ ...checked, reply }).includes("mangled-search")).toBe(expected);
});

test("a finished reply that lacks its hosted search's result is mangled", () => {
  const checked = createContext(createClaudeRequest([HOSTED_SEARCH, TRACK_TOOL], [USER_QUESTION]), "gateway");
  const isMangled = (reason) => {
    const body = JSON.stringify({ content: [SEARCH_CALL], stop_reason: reason });
    return getRules({ ...checked, reply: readReply("messages", { status: 200, body }) }).includes("mangled-search");
  };
  expect([isMangled("end_turn"), isMangled("pause_turn")]).toEqual([true, false]);
});
