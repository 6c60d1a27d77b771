import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { findCodeCalls, findCodeTool, unwrapCodeCall, wrapCodeCall } from "./code-mode";
import { detectObservedMethod } from "./methods";

const createView = (tool) => readRequest("responses", { input: "Hi", tools: [tool] });
const CUSTOM_TOOL = { type: "custom", name: "exec", description: "Call one with await tools.name()." };
const FUNCTION_TOOL = {
  type: "function",
  name: "execute",
  description: "Call one with await tools.shop.get_order().",
  parameters: { type: "object", properties: { code: { type: "string" } } },
};

test("a tool that runs code is code mode only if that code can call tools", () => {
  const tools = [CUSTOM_TOOL, FUNCTION_TOOL, { ...FUNCTION_TOOL, description: "Runs Python." }];
  expect(tools.map((tool) => detectObservedMethod(createView(tool)))).toEqual(["code-mode", "code-mode", "none"]);
});

test("the calls in code are named as they are outside code mode", () => {
  const code = `const found = await tools.$codemode.search({ query: "order" });
    ALL_TOOLS.filter(Boolean); other.tools.push(1); tools[found.name]();
    await Promise.all([tools.mcp__shop__get_order({}), tools.shop['list-orders'] ({})]);`;
  expect(findCodeCalls(code)).toEqual(["mcp__shop__get_order", "shop_list-orders"]);
});

test("a call survives being wrapped in code", async () => {
  const name = fc.stringMatching(/^(shop_)?[a-z][\w-]*$/);
  const values = fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.string());
  await fc.assert(
    fc.property(fc.constantFrom(CUSTOM_TOOL, FUNCTION_TOOL), name, values, (tool, name, values) => {
      const codeTool = findCodeTool(createView(tool));
      const call = unwrapCodeCall(wrapCodeCall(name, values, codeTool), codeTool);
      expect([call.name, JSON.parse(call.arguments)]).toEqual([name, { ...values }]);
    }),
  );
});
