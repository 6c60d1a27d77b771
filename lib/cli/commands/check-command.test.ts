import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { checkLog } from "@/lib/cli/testing/check-log";
import { runCommand } from "@/lib/cli/testing/run-command";
import { executeCommand } from "./check-command";

const directory = mkdtempSync(join(tmpdir(), "deferlab-check-"));
afterAll(() => rmSync(directory, { recursive: true }));

function runCheck(content, ...args) {
  const file = join(directory, "tools.json");
  writeFileSync(file, Array.isArray(content) || content.model ? JSON.stringify(content) : content);
  return runCommand(executeCommand, file, ...args);
}

const parameters = { type: "object", properties: { city: { type: "string" } } };
const weather = { name: "get_weather", description: "Get the weather.", parameters };

test("a clean catalog exits 0, with each tool's tokens", async () => {
  const { code, stdout } = await runCheck([weather], "--json");
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ kind: "catalog", tools: [weather], problems: [] });
  expect(JSON.parse(stdout).tools[0].tokens).toBeGreaterThan(30);
});

test("problems point into the output, and an error exits 1 where it matters", async () => {
  const tools = [7, weather, { name: "a.b", description: "d", parameters: { ...parameters, required: ["x"] } }];
  const { code, stdout } = await runCheck(tools, "--json");
  expect(code).toBe(1);
  expect(JSON.parse(stdout).problems).toMatchObject([
    { rule: "tool-name", severity: "error", tool: "a.b", path: "/tools/1/name" },
    { rule: "required-missing", severity: "warning", tool: "a.b", path: "/tools/1/parameters/required/0" },
    { rule: "set-aside", severity: "error", tool: null, path: "/tools" },
  ]);
  expect((await runCheck(tools.slice(1), "--provider", "baseten")).code).toBe(0);
});

test("the table keeps a terminal's control codes out", async () => {
  const { stdout } = await runCheck([{ ...weather, name: "a\u001b[2Jb" }]);
  expect(stdout).toMatch(/error +tool-name +a \[2Jb +\/tools\/0\/name/);
  expect(stdout).not.toContain("\u001b");
});

test("the budget is for the first request, so it counts only what is up front", async () => {
  const largeTool = { ...weather, description: `Get it. ${"Many more words. ".repeat(500)}` };
  const { promptTokens } = JSON.parse((await runCheck([largeTool], "--json")).stdout);
  expect(promptTokens).toBeLessThan(400);
  expect((await runCheck([largeTool], "--budget", `${promptTokens}`)).code).toBe(0);
  expect((await runCheck([largeTool], "--budget", `${promptTokens - 1}`)).code).toBe(1);
  expect((await runCheck([{ ...largeTool, defer_loading: false }], "--budget", "1,000")).stdout).toContain(
    "over the budget",
  );
  expect((await runCheck([largeTool], "--budget", "1000", "--model", "zai-org/GLM-5.2")).code).toBe(1);
});

test("a request is checked by the request rules, with paths into it", async () => {
  const tools = [{ name: "get_weather", description: "d", input_schema: parameters, defer_loading: true }];
  const request = { model: "zai-org/GLM-5.3", max_tokens: 9, messages: [{ role: "user", content: "Hi" }], tools };
  const { code, stdout } = await runCheck(request, "--json");
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ kind: "request", surface: "messages", tools: [{ name: "get_weather" }] });
  expect(JSON.parse(stdout).problems[0].path).toMatch(/^\/tools/);
});

const model = "zai-org/GLM-5.3";
const user = { role: "user", content: "Hi" };
const getProblems = async (...args) => JSON.parse((await runCheck(...args, "--json")).stdout).problems;

test("a problem with a missing field points at the parent object", async () => {
  expect(await getProblems({ model, input: "Hi", tools: [{ type: "tool_search" }] })).toMatchObject([
    { rule: "search-execution", path: "/tools/0" },
  ]);
  expect(await getProblems({ model, messages: [user] }, "--surface", "messages")).toMatchObject([
    { rule: "malformed", path: "" },
  ]);
});

test("a request's tool that is left out of the report, or renamed in it, is named", async () => {
  const tools = [{ ...weather, name: "a", parameters: { type: "array" } }, weather, { ...weather, description: "d" }];
  const request = { model, messages: [user], tools: tools.map((tool) => ({ type: "function", function: tool })) };
  expect(await getProblems(request)).toMatchObject([
    { rule: "duplicate-name" },
    { rule: "set-aside", tool: "a", path: "/tools/0" },
    { rule: "same-name", tool: "get_weather_2", path: "/tools" },
  ]);
});

const time = { name: "get_time", description: "Get the time.", parameters };
const toMessagesTool = ({ parameters: input_schema, ...tool }) => ({ ...tool, input_schema });
const toChatTool = (tool) => ({ type: "function", function: tool });
const toResponsesTool = (tool) => ({ type: "function", ...tool });
const addition = { type: "tool_addition", tool: { type: "tool_definition", definition: toMessagesTool(time) } };
const createAdditionalTools = (...tools) => ({
  type: "additional_tools",
  role: "developer",
  tools: tools.map(toResponsesTool),
});

test.each([
  { max_tokens: 9, tools: [toMessagesTool(weather)], messages: [user, { role: "system", content: [addition] }] },
  { tools: [toChatTool(weather)], messages: [user, { role: "system", tools: [toChatTool(time)] }] },
  {
    tools: [toResponsesTool(weather)],
    input: [user, createAdditionalTools(time), user, createAdditionalTools(weather, time)],
  },
  { input: [createAdditionalTools(weather), user, createAdditionalTools(time)] },
])("a request's tools include those added in the conversation, once each (%#)", async (request) => {
  const report = JSON.parse((await runCheck({ model, ...request }, "--json")).stdout);
  expect(report).toMatchObject({ kind: "request", method: "addition", tools: [weather, time] });
});

test("a reported token count of zero is ignored, so it cannot pass a budget", async () => {
  const choices = [{ message: { role: "assistant", content: "Hello." }, finish_reason: "stop" }];
  const response = { choices, usage: { prompt_tokens: 0, completion_tokens: 0 } };
  const line = JSON.stringify({ request: { model, messages: [user] }, status: 200, response });
  const { code, stdout } = await runCheck(`${line}\n${line}\n`, "--json", "--budget", "1");
  expect([code, JSON.parse(stdout).requests[0].source]).toEqual([1, "estimated"]);
});

test("a reference that is not in a list is malformed on every surface", async () => {
  const content = { type: "tool_reference", tool_name: "get_weather" };
  const cases = {
    "/messages/1/content": { messages: [user, { role: "tool", tool_call_id: "c", content }] },
    "/messages/0/content/0/content": {
      max_tokens: 9,
      messages: [{ role: "user", content: [{ type: "tool_result", tool_use_id: "c", content }] }],
    },
    "/input/0/tools": { input: [{ type: "tool_search_output", call_id: "c", tools: content }] },
  };
  for (const [path, request] of Object.entries(cases)) {
    expect(await getProblems({ model, ...request })).toContainEqual(
      expect.objectContaining({ rule: "malformed", path }),
    );
  }
});

test("several requests are checked as traffic, rather than passed as a catalog", async () => {
  const request = JSON.stringify({ model, messages: [user], tools: [{ ...weather, defer_loading: true }] });
  for (const args of [[`${request}\n${request}\n`], [request, join(directory, "tools.json")]]) {
    const { code, stdout } = await runCheck(args[0], ...args.slice(1), "--json");
    expect(JSON.parse(stdout)).toMatchObject({
      kind: "traffic",
      requests: [{ conversation: 1, source: "estimated" }, { conversation: 2 }],
    });
    expect(code).toBe(1);
  }
});

test("a cache break in a log is a problem of the request that causes it, and fails only with --strict", async () => {
  const createLogLine = (system, ...more) =>
    JSON.stringify({ request: { model, messages: [{ role: "system", content: system }, user, ...more] } });
  const log = `${createLogLine("It is 9:00.")}\n${createLogLine("It is 9:01.", { role: "assistant", content: "Hello." }, user)}`;
  const { code, stdout } = await runCheck(log, "--json");
  expect(JSON.parse(stdout).requests).toMatchObject([
    { problems: [] },
    { conversation: 1, problems: [{ rule: "system-changed" }] },
  ]);
  expect([code, (await checkLog(log)).code]).toEqual([0, 1]);
  expect(await runCheck(log.replace("\n", '\n{"request":\n'))).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/system-changed[^]*could not be read \(line 2\)[^]*The input is incomplete/),
  });
  await expect(runCheck('{"deferlab":"recording","version":1}\n')).rejects.toThrow("No request");
});

test("a catalog checked for a model that cannot defer has a warning", async () => {
  expect(await getProblems([weather], "--model", "zai-org/GLM-5.2")).toMatchObject([
    { rule: "model-support", severity: "warning", message: "zai-org/GLM-5.2 on Chat Completions: ignores the flag." },
  ]);
});

test("unreadable input is reported with its cause", async () => {
  await expect(runCheck('[{"name": "a"')).rejects.toThrow("Line 1, column 14: the text ends too early");
  await expect(runCheck(Buffer.from('[{"name":"é"}]', "latin1"))).rejects.toThrow("not UTF-8");
  await expect(runCheck([weather], "--budget", "5k")).rejects.toThrow("whole number");
  await expect(runCommand(executeCommand, join(directory, "none.json"))).rejects.toThrow("no such file");
});

test("the command reads standard input, keeps digits, and exits 2 on unreadable text", () => {
  const spawnCheck = (input) =>
    spawnSync(process.execPath, ["--import", "tsx", "lib/cli/main.ts", "check", "-", "--json"], {
      input,
      encoding: "utf8",
    });
  const schema = '{"type":"object","properties":{"n":{"maximum":9223372036854775807}}}';
  expect(spawnCheck(`{"name":"a","inputSchema":${schema}}`)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(schema),
  });
  expect(spawnCheck("[")).toMatchObject({ status: 2, stdout: "" });
});

test("a request is checked by its own provider's rules, unless another is named", async () => {
  const tools = [{ type: "tool_search" }, { type: "function", ...weather, defer_loading: true }];
  const request = { model: "gpt-5.4", input: "Hi", tools };
  const report = JSON.parse((await runCheck(request, "--json")).stdout);
  expect(report).toMatchObject({ provider: "openai", method: "hosted", problems: [] });
  expect(await getProblems(request, "--provider", "baseten")).toContainEqual(
    expect.objectContaining({ rule: "responses-flag", tokens: report.tools[0].tokens }),
  );
});

test("a custom tool is no problem in a request", async () => {
  const tools = [{ type: "custom", name: "sql", description: "Runs one SQL statement." }];
  expect(await getProblems({ model: "gpt-5.4", input: [user], tools })).toEqual([]);
});

const LONG_TEXT = "tide ".repeat(3000);
const claude = { model: "claude-opus-5", max_tokens: 9, messages: [user] };
const createToolset = (settings) => ({ type: "mcp_toolset", mcp_server_name: "sea", ...settings });
const HOSTED = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" };
const deferredRequest = { ...claude, tools: [HOSTED, createToolset({ default_config: { defer_loading: true } })] };
const searchBlocks = [
  { type: "server_tool_use", id: "s1", name: HOSTED.name, input: { query: "tides" } },
  {
    type: "tool_search_tool_result",
    tool_use_id: "s1",
    content: { tool_references: [{ type: "tool_reference", tool_name: "sea_tides" }] },
  },
];
const grammar = {
  type: "custom",
  name: "sql",
  description: "Runs SQL.",
  format: { type: "grammar", definition: LONG_TEXT },
};

test.each([
  ["over the budget of", { ...claude, tools: [{ ...toMessagesTool(weather), input_examples: [{ city: LONG_TEXT }] }] }],
  ["over the budget of", { model: "gpt-5.4", input: [user], tools: [grammar] }],
  ["1 encoded part", { model: "gpt-5.4", input: [{ type: "compaction", encrypted_content: "gAAAA" }, user] }],
  [
    "1 encoded part",
    {
      ...claude,
      messages: [
        user,
        {
          role: "assistant",
          content: [
            { type: "redacted_thinking", data: "Ew" },
            { type: "text", text: "Hi" },
          ],
        },
        user,
      ],
    },
  ],
  ["the tools of functions", { model: "gpt-4o", messages: [user], functions: [weather] }],
  ["the tools of mcp_servers", { ...claude, mcp_servers: [{ type: "url", name: "sea" }] }],
  [
    "the mcp_toolset tool",
    { ...claude, tools: [HOSTED, createToolset({ configs: { tides: { defer_loading: true } } })] },
  ],
  [
    "1 tool loaded from the provider",
    { ...deferredRequest, messages: [user, { role: "assistant", content: searchBlocks }] },
  ],
])("a budget does not pass on an incomplete token count: %s (%#)", async (expectedMessage, request) => {
  expect(await runCheck(request, "--budget", "2000")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(expectedMessage),
  });
});

test("a budget passes a toolset of which nothing is loaded", async () => {
  expect((await runCheck(deferredRequest, "--budget", "2000")).code).toBe(0);
});
