import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createSetup } from "@/lib/core/run/setup";
import { setupToConfig } from "@/lib/core/run/setup-config";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { createDeferral } from "./index";

const createTool = (name, description, argument = "city") => ({
  name,
  description,
  inputSchema: { type: "object", properties: { [argument]: { type: "string" } }, required: [argument] },
});
const TOOLS = [
  createTool("get_me", "Get the current user."),
  createTool("get_weather", "Get the weather for a city."),
  createTool("send_email", "Send an email.", "to"),
];
const PROMPT = { role: "user", content: "What is the weather in Oslo?" };

function freezeDeep(value) {
  if (typeof value === "object" && value) Object.values(Object.freeze(value)).forEach(freezeDeep);
  return value;
}

/** How each surface writes a call, a reply and a result. */
const WIRES = {
  chat: {
    createCall: (id, name, values) => ({ id, type: "function", function: { name, arguments: JSON.stringify(values) } }),
    createReply: (calls) => [{ role: "assistant", content: null, tool_calls: calls }],
    createResults: (items) => items,
    createRequest: (messages) => ({ messages }),
  },
  messages: {
    createCall: (id, name, input) => ({ type: "tool_use", id, name, input }),
    createReply: (content) => [{ role: "assistant", content }],
    createResults: (content) => [{ role: "user", content }],
    createRequest: (messages) => ({ messages }),
  },
  responses: {
    createCall: (call_id, name, values, method) =>
      name === "tool_search" && method === "native"
        ? { type: "tool_search_call", call_id, execution: "client", arguments: values }
        : { type: "function_call", call_id, name, arguments: JSON.stringify(values) },
    createReply: (calls) => calls,
    createResults: (items) => items,
    createRequest: (input) => ({ input }),
  },
};
const CASES = Object.keys(WIRES).flatMap((surface) =>
  ["native", "dispatcher", "growing-list"].map((method) => ({ surface, method })),
);
const getToolNames = ({ tools }) => tools.map((tool) => tool.function?.name ?? tool.name ?? tool.type);

/** Every argument that it passes is frozen, so a mutation throws. */
async function startConversation({ surface, method }) {
  const wire = WIRES[surface];
  const deferral = await createDeferral(freezeDeep(TOOLS), { surface, method, upFront: ["get_me"] });
  const history = [PROMPT];
  const prepare = () =>
    deferral.prepareRequest(freezeDeep({ model: "zai-org/GLM-5.3", ...wire.createRequest(structuredClone(history)) }));
  async function reply(...pairs) {
    const calls = pairs.map(([name, values], index) => wire.createCall(`call_${index}`, name, values, method));
    history.push(...wire.createReply(calls));
    const snapshot = freezeDeep(structuredClone(history));
    const actions = await Promise.all(calls.map((call) => deferral.resolveToolCall(freezeDeep(call), snapshot)));
    history.push(...wire.createResults(actions.flatMap(({ item }) => item ?? [])));
    return actions;
  }
  return { deferral, history, prepare, reply };
}

/** Whether `action` loads the tool, as opposed to naming it as already loaded. */
const loadsTool = ({ item }, name) =>
  JSON.stringify(item)
    .split(/already.loaded/i)[0]
    .includes(name);

describe.each(CASES)("$method on $surface", (config) => {
  const SEARCH = ["tool_search", { query: "weather" }];

  test("parallel and repeated searches load a tool once, and compaction lets it load again", async () => {
    const { history, prepare, reply } = await startConversation(config);
    const initialNames = getToolNames(prepare());
    const actions = [...(await reply(SEARCH, SEARCH)), ...(await reply(SEARCH))];
    expect(actions.map((action) => loadsTool(action, "get_weather"))).toEqual([true, false, false]);
    expect(getToolNames(prepare())).toEqual(initialNames.concat(config.method === "growing-list" ? "get_weather" : []));
    history.length = 1;
    expect(getToolNames(prepare())).toEqual(initialNames);
    expect(loadsTool((await reply(SEARCH))[0], "get_weather")).toBe(true);
  });

  test("a search with no match loads nothing, and one with no arguments uses the user's message", async () => {
    const { reply } = await startConversation(config);
    const [unmatched, empty] = await reply(["tool_search", { query: "zebra" }], ["tool_search", {}]);
    expect(JSON.stringify(unmatched.item)).toMatch(/No matching tools|tools\\?":\[\]/);
    expect(loadsTool(empty, "get_weather")).toBe(true);
  });

  test("a call to an unloaded tool runs only with valid arguments, and an unknown tool never", async () => {
    const { reply } = await startConversation(config);
    const actions = await reply(["send_email", { to: "a" }], ["send_email", { to: 1 }], ["constructor", {}]);
    expect(actions[0]).toEqual({ type: "execute", name: "send_email", arguments: { to: "a" } });
    expect(JSON.stringify(actions[1].item)).toContain("Call tool_search to load send_email first.");
    expect(JSON.stringify(actions[2].item)).toContain("There is no tool named constructor.");
  });

  test("each request extends the previous one, and preparing it again changes nothing", async () => {
    const queries = fc.array(
      fc.array(fc.constantFrom("weather", "email", "zebra", ""), { minLength: 1, maxLength: 3 }),
    );
    const property = fc.asyncProperty(queries, async (turns) => {
      const { deferral, prepare, reply } = await startConversation(config);
      for (const turn of turns) {
        const previous = prepare();
        await reply(...turn.map((query) => ["tool_search", { query }]));
        const next = prepare();
        for (const key of Object.keys(previous)) {
          const grows = ["messages", "input"].includes(key) || (key === "tools" && config.method === "growing-list");
          expect(JSON.stringify(grows ? next[key].slice(0, previous[key].length) : next[key])).toBe(
            JSON.stringify(previous[key]),
          );
        }
        expect(new Set(getToolNames(next)).size).toBe(next.tools.length);
        expect(JSON.stringify(deferral.prepareRequest(next))).toBe(JSON.stringify(next));
      }
    });
    await fc.assert(property, { seed: 27, numRuns: 8 });
  });
});

test("a dispatcher unwraps valid arguments, and rejects the rest", async () => {
  const { reply } = await startConversation({ surface: "chat", method: "dispatcher" });
  await reply(["tool_search", { query: "weather" }]);
  const [valid, ...rejected] = await reply(
    ["call_tool", { name: "get_weather", arguments: '{"city": "Oslo"}' }],
    ["call_tool", { name: "get_weather", arguments: { city: 1 } }],
    ["call_tool", { name: "get_nothing" }],
    ["call_tool", {}],
    ["call_tool", { name: "", arguments: {} }],
    ["get_me", "text"],
  );
  expect(valid).toEqual({ type: "execute", name: "get_weather", arguments: { city: "Oslo" } });
  expect(rejected.map(({ item }) => JSON.parse(item.content).error)).toEqual([
    "city must be a string.",
    "There is no tool named get_nothing.",
    expect.stringContaining('"name"'),
    "name must be the name of a tool.",
    "The arguments are not a JSON object.",
  ]);
});

test("a growing list follows a result that is cleared in place, and ignores other tools' results", async () => {
  const { deferral, history, reply } = await startConversation({ surface: "chat", method: "growing-list" });
  const getNames = () => getToolNames(deferral.prepareRequest({ messages: history }));
  await reply(["tool_search", { query: "weather" }], ["get_me", {}]);
  history.push({ role: "tool", tool_call_id: "call_1", content: '{"tools":["send_email"]}' });
  expect(getNames()).toEqual(["tool_search", "get_me", "get_weather"]);
  history[2].content = '{"tools":["get_wea';
  expect(getNames()).toEqual(["tool_search", "get_me"]);
});

test("a growing list rejects a history that is stored on the server", async () => {
  const deferral = await createDeferral(TOOLS, { surface: "responses", method: "growing-list" });
  expect(() => deferral.prepareRequest({ input: [], previous_response_id: "r" })).toThrow("whole history");
});

test("Claude gets cache breakpoints unless the caller sets one", async () => {
  const deferral = await createDeferral(TOOLS, { surface: "messages", toolIndex: "names" });
  const request = { model: "claude-sonnet-4-6", system: "Be brief.", messages: [PROMPT] };
  const text = expect.stringMatching(/^Be brief\.\n\nDeferred tools.*\nget_me, get_weather, send_email$/);
  const cache_control = { type: "ephemeral" };
  expect(deferral.prepareRequest(request)).toMatchObject({ cache_control, system: [{ text, cache_control }] });
  const block = { type: "text", text: "Be brief.", cache_control: { type: "ephemeral", ttl: "1h" } };
  const marked = deferral.prepareRequest({ ...request, system: [block] });
  expect([marked.cache_control, marked.system]).toEqual([undefined, [{ ...block, text }]]);
});

test("a tool's settings, a provider's tools and the request's own tools are sent", async () => {
  const strictTool = { type: "function", name: "pay", parameters: { type: "object", properties: {} }, strict: true };
  const config = { surface: "responses", upFront: ["pay"] };
  const deferral = await createDeferral([...TOOLS, strictTool, { type: "web_search" }], config);
  const extraTool = { type: "function", name: "finish", parameters: {} };
  const { tools } = deferral.prepareRequest({ model: "gpt-5.4", input: "Hi", tools: [strictTool, extraTool] });
  expect(tools.slice(1)).toMatchObject([strictTool, { type: "web_search" }, extraTool]);
  const call = WIRES.responses.createCall("c", "finish", {});
  expect(await deferral.resolveToolCall(call, "Hi")).toMatchObject({ type: "execute", name: "finish" });
});

test("with nothing deferred there is no search tool and no index", async () => {
  const deferral = await createDeferral(TOOLS, { surface: "chat", upFront: TOOLS.map(({ name }) => name) });
  const request = deferral.prepareRequest({ messages: [PROMPT] });
  expect([request.messages, getToolNames(request)]).toEqual([[PROMPT], ["get_me", "get_weather", "send_email"]]);
});

test("hints reach the search, and names that the tools lack are reported", async () => {
  const warnings = [];
  const config = { surface: "chat", upFront: ["get_mee"], hints: { send_email: ["ping a colleague"], gone: [] } };
  const deferral = await createDeferral(TOOLS, config, { onWarning: (message) => warnings.push(message) });
  expect(warnings).toEqual(["The config names tools that are not in the tool list: get_mee, gone."]);
  const call = WIRES.chat.createCall("c", "tool_search", { query: "ping a colleague" });
  expect(loadsTool(await deferral.resolveToolCall(call, []), "send_email")).toBe(true);
});

test.each([
  [TOOLS, undefined, "must be a JSON object"],
  [TOOLS, {}, '"surface"'],
  [TOOLS, { surface: "chat", method: "lazy" }, "method must be one of"],
  [TOOLS, { surface: "chat", upfront: [] }, '"upfront"'],
  [TOOLS, { surface: "chat", search: { limit: 0 } }, "search.limit: "],
  [TOOLS, { surface: "chat", method: "hosted" }, "needs the surface messages or responses"],
  [[TOOLS[0], TOOLS[0]], { surface: "chat" }, "tools[1] repeats the name get_me"],
  [[{}], { surface: "chat" }, "tools[0] is invalid: it has no name"],
  [{ tools: TOOLS }, { surface: "chat" }, "tools must be an array"],
])("invalid input %# is rejected with its cause", async (tools, config, message) => {
  await expect(createDeferral(tools, config)).rejects.toThrow(message);
});

test("the config of a one-server catalog lists no tool names, and covers tools that are added later", async () => {
  const catalog = TOOLS.slice(0, 2).map((tool) => ({ ...tool, server: "office" }));
  const config = setupToConfig(createSetup("", { index: "servers" }), DEFAULT_SEARCH, catalog);
  expect(config.servers).toEqual({ office: ["*"] });
  const deferral = await createDeferral(TOOLS, config, { onWarning: expect.unreachable });
  expect(deferral.prepareRequest({ messages: [PROMPT] }).messages[0].content).toContain("3 tools from office");
});
