import { expect, test } from "vitest";
import { createTarget } from "@/lib/core/providers/target";
import { chat } from "@/lib/core/surfaces/chat/chat";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import { getClientLoading, getInlineTools } from "./client-loading";
import { unwrapDispatchedCall } from "./dispatcher";
import { detectMethodId, getBestMethodId } from "./methods";

const createTool = (name, properties = {}) =>
  chat.declareTool({ name, description: "", parameters: { properties } }, false);
const SEARCH = chat.declareSearch(DEFAULT_SEARCH_TOOL);
const manyTools = Array.from({ length: 30 }, (_, index) => createTool(`tool_${index}`));

function createView(tools, content?, name = "tool_search") {
  const call = { role: "assistant", tool_calls: [{ id: "1", type: "function", function: { name, arguments: "{}" } }] };
  const searchMessages = content === undefined ? [] : [call, { role: "tool", tool_call_id: "1", content }];
  return readRequest("chat", { tools, messages: [{ role: "user", content: "Hi" }, ...searchMessages] });
}

test.each([
  ["plain tools", createView(manyTools), undefined, []],
  ["a search beside many tools with no flags", createView([SEARCH, ...manyTools]), undefined, []],
  ["a search alone", createView([SEARCH]), "growing-list", []],
  [
    "matches as objects",
    createView([SEARCH, ...manyTools], '{"tools":[{"name":"tool_3","description":"Not tool_4."}]}'),
    "growing-list",
    ["tool_3"],
  ],
  [
    "matches in prose",
    createView([SEARCH, ...manyTools], "Found tool_3, tool_12."),
    "growing-list",
    ["tool_3", "tool_12"],
  ],
  [
    "a search with any name",
    createView([createTool("ask"), ...manyTools], '{"tools":["tool_3"]}', "ask"),
    "growing-list",
    ["tool_3"],
  ],
  ["matches that never join the list", createView([SEARCH], '{"tools":["tool_3"]}'), undefined, []],
  ["flags", createView([SEARCH, { ...manyTools[0], defer_loading: true }], "tool_0"), "native", []],
  [
    "a hosted search",
    createView([{ type: "tool_search_tool_regex_20251119", name: "tool_search_tool_regex" }]),
    "hosted",
    [],
  ],
  ["another hosted tool", createView([{ type: "web_search" }]), undefined, []],
  [
    "a dispatcher",
    createView(
      [SEARCH, createTool("invoke_tool", { tool_name: {}, args: {} })],
      '[{"name":"a","inputSchema":{}},{"name":"b"}]',
    ),
    "dispatcher",
    ["a"],
  ],
  ["a catalog's own call_tool", createView([createTool("call_tool", { name: {}, arguments: {} })]), undefined, []],
])("detects %s", (_, view, method, loaded) => {
  expect([detectMethodId(view), getInlineTools(getClientLoading(view)).map(({ name }) => name)]).toEqual([
    method,
    loaded,
  ]);
});

test.each([
  ['{"name":"a","arguments":{"id":9223372036854775807}}', "a", '{"id":9223372036854775807}'],
  ['{"name":"a","arguments":"{\\"id\\":1}"}', "a", '{"id":1}'],
  ['{"name":"a"}', "a", "{}"],
  ['{"name":', "call_tool", '{"name":'],
])("a dispatched call of %s unwraps to %s", (rawArguments, name, expectedArguments) => {
  const { dispatch } = getClientLoading(createView([SEARCH, createTool("call_tool", { name: {}, arguments: {} })]));
  const call = { id: "1", kind: "function", name: "call_tool", arguments: rawArguments };
  expect(unwrapDispatchedCall(call, dispatch)).toEqual({ ...call, name, arguments: expectedArguments });
});

test("the best method is native where that works, and otherwise one that keeps the cache", () => {
  const getBestMethod = (model) => getBestMethodId(createTarget(model, "chat", { provider: "baseten" }));
  expect(["zai-org/GLM-5.3", "zai-org/GLM-5.2", "local"].map(getBestMethod)).toEqual([
    "native",
    "dispatcher",
    "dispatcher",
  ]);
});
