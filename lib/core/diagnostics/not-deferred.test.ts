import { expect, test } from "vitest";
import { checkLog } from "@/lib/cli/testing/check-log";

const PROMPT_TOKENS = 20_000;
const parameters = { type: "object", properties: { id: { type: "string", description: "An id. ".repeat(100) } } };
const createTools = (prefix, count = 40) =>
  Array.from({ length: count }, (_, index) => ({
    type: "function",
    name: `${prefix}${index}`,
    description: `Returns the shop record of type ${index} that has the given id.`,
    parameters,
  }));
const MCP_TOOLS = createTools("mcp__shop__tool_");

/** Checks one request whose reply is `output`, and returns its report and its findings by rule. */
async function checkRequest(body, output = []) {
  const request = { model: "zai-org/GLM-5.3", instructions: "You are Codex.", input: "Hi", ...body };
  const response = { status: "completed", output, usage: { input_tokens: PROMPT_TOKENS, output_tokens: 9 } };
  const { report } = await checkLog(JSON.stringify({ url: "http://127.0.0.1/sim/v1/responses", request, response }));
  return { ...report, findings: Object.fromEntries(report.findings.map((finding) => [finding.rule, finding])) };
}

test("an agent that defers nothing gets one notice, with its setting and a saving net of searches", async () => {
  const tools = [...MCP_TOOLS, ...createTools("built_in_", 3)];
  const { findings } = await checkRequest({ tools });
  expect(Object.keys(findings)).toEqual(["not-deferred"]);
  const { severity, message, advice, tokens, costUsd } = findings["not-deferred"];
  expect([severity, costUsd > 0]).toEqual(["info", true]);
  expect(message).toContain("Codex sends 40 tools");
  expect(advice).toMatch(/model_catalog_json.*record --defer -- codex$/);

  const call = { type: "function_call", call_id: "a", name: MCP_TOOLS[0].name, arguments: "{}" };
  const withCall = await checkRequest({ tools }, [call]);
  expect(withCall.findings["not-deferred"].tokens).toBeLessThan(tokens - (PROMPT_TOKENS - tokens));
});

test("an agent's built-in tools are not findings, and another client's tools are", async () => {
  const tools = createTools("tool_");
  expect((await checkRequest({ tools })).findings).toEqual({});
  const { findings } = await checkRequest({ tools, instructions: "Help." });
  expect(findings["not-deferred"].advice).toContain("deferlab/runtime");
});

test("too few tools to pay for a search are not reported as undeferred", async () => {
  expect(Object.keys((await checkRequest({ tools: MCP_TOOLS.slice(0, 2) })).findings)).toEqual(["unused-up-front"]);
});

test("a model that cannot defer is not given the agent's setting", async () => {
  const { findings } = await checkRequest({ tools: MCP_TOOLS, model: "gpt-4.1" });
  expect(findings["not-deferred"].advice).toContain("Use a model that does");
});

test("a replayed call need not name the default namespace", async () => {
  const tools = [{ type: "namespace", name: "functions", description: "", tools: createTools("tool_", 1) }];
  const input = [
    { role: "user", content: "Hi" },
    { type: "function_call", call_id: "a", name: "tool_0", arguments: "{}" },
    { type: "function_call_output", call_id: "a", output: "Done" },
  ];
  expect((await checkRequest({ tools, input, model: "gpt-5.5" })).findings).not.toHaveProperty("lost-namespace");
});

test("code mode counts as deferring, and its code's calls as calls", async () => {
  const tools = [{ type: "custom", name: "exec", description: "Call one with await tools.name()." }];
  const call = { type: "custom_tool_call", call_id: "a", name: "exec", input: "await tools.mcp__shop__get_order({})" };
  const report = await checkRequest({ tools }, [call]);
  expect([report.findings, report.conversations[0].method]).toEqual([{}, "code-mode"]);
  expect(report.tools).toContainEqual(expect.objectContaining({ name: "mcp__shop__get_order", callCount: 1 }));
});
