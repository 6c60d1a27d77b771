import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import * as fc from "fast-check";
import ts from "typescript";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { readCurl } from "@/lib/core/catalog/import/read-curl";
import { checkRequest } from "@/lib/core/diagnostics/check-request";
import { appliesToProvider } from "@/lib/core/diagnostics/problem";
import { createPlayground, getCurrentRun, withRun } from "@/lib/core/document/playground";
import { getRequestTexts } from "@/lib/core/document/testing/requests";
import { getRunArguments, simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import { parseJson } from "@/lib/core/json/parse-json";
import { setValue } from "@/lib/core/json/splice";
import { ExactNumber } from "@/lib/core/json/value";
import { CONFIG_FILE } from "@/lib/core/runtime/config";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { editRequestText } from "@/lib/features/present/testing/presentation-helpers";
import { bundleLibrary } from "@/lib/server/bundle-library";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { getRuntimeFiles } from "./code-file";
import { getDestination } from "./destination";
import { exportCode, writeCurl } from "./export-code";
import { findPython } from "./testing/find-python";

const SPECIAL_CHARACTERS = `It's "quoted", \`touch ticked\`, $(touch expanded), \${HOME}, """, \\n, */ and\na second line: 天气 🌧 \u2028.`;
const MAX_INT64 = "9223372036854775807";
const BASETEN = getDestination({ id: "simulator", provider: "baseten" });
const appliesToBaseten = (problem) => appliesToProvider("baseten", problem);
const WEATHER = {
  name: "get_weather",
  server: "sky",
  description: `Get the current weather for a city. ${SPECIAL_CHARACTERS}`,
  parameters: parseJson(`{"type": "object", "required": ["city"], "additionalProperties": false, "properties":
    {"city": {"type": "string"}, "__proto__": {"type": "integer", "maximum": ${MAX_INT64}, "default": null}}}`).value,
};
const createFillerTools = (count) =>
  Array.from({ length: count }, (_, index) => ({
    name: `read_ledger_${index}`,
    server: "books",
    description: `Read ledger ${index}.`,
    parameters: { type: "object", properties: { page: { type: "number", minimum: new ExactNumber("1.0") } } },
  }));

const root = mkdtempSync(join(tmpdir(), "deferlab-code-"));
const simulator = createSimulator();
const python = findPython();
/** Queued replies that are returned before the simulator is called. */
const scriptedReplies = [];
let endpoint;
let runtimeModule;

beforeAll(async () => {
  symlinkSync(resolve("node_modules"), join(root, "node_modules"), "junction");
  runtimeModule = await bundleLibrary(["runtime"]);
  endpoint = await startEndpoint(async ({ url, headers, body }, response) => {
    const reply =
      scriptedReplies.length > 0
        ? Response.json(scriptedReplies.shift())
        : await simulator(`http://simulator${url}`, { method: "POST", headers, body });
    response.writeHead(reply.status, { "content-type": "application/json" }).end(await reply.text());
  });
});
afterAll(async () => {
  await endpoint.stop();
  rmSync(root, { recursive: true });
});

async function exportProgram(language, surface, { tools = [WEATHER], search = DEFAULT_SEARCH, ...changes } = {}) {
  const prompt = "What's the weather in Tokyo?";
  const fresh = createPlayground("", writeCatalogText(tools), {
    surface,
    prompt,
    system: SPECIAL_CHARACTERS,
    ...changes,
  });
  let body;
  const traced = await editRequestText(
    fresh,
    0,
    (text) => (body = setValue(text, ["x_trace"], { id: new ExactNumber(MAX_INT64) })),
  );
  return { ...(await writeProgramFiles(language, { ...traced, search })), body };
}

async function writeProgramFiles(language, playground) {
  const [contentStore, run, context] = getRunArguments(playground);
  const code = (await exportCode(contentStore, { language, run, context, position: 0, destination: BASETEN })).value;
  const directory = mkdtempSync(join(root, "program-"));
  for (const { name, text } of [...code.files, ...(code.needsRuntime ? getRuntimeFiles(runtimeModule) : [])]) {
    writeFileSync(join(directory, name), text);
  }
  return { ...code, folder: directory };
}

async function runCommand(directory, command, args, env = { BASETEN_API_KEY: "marker-key" }) {
  const before = endpoint.requests.length;
  const ambient = { OPENAI_API_KEY: "ambient", ANTHROPIC_API_KEY: "ambient", BASETEN_BASE_URL: endpoint.url };
  const output = await promisify(execFile)(command, args, {
    cwd: directory,
    env: { PATH: process.env.PATH, NODE_COMPILE_CACHE: join(root, "compile-cache"), ...ambient, ...env },
  });
  return { ...output, requests: endpoint.requests.slice(before) };
}
const runProgram = ({ folder }, env) => runCommand(folder, process.execPath, ["agent.mts"], env);

/** Parses `body` and converts a string `input` to a list, as the exported programs send it. */
function normalizeRequestBody(body) {
  const value = JSON.parse(body);
  return typeof value.input === "string" ? { ...value, input: [{ role: "user", content: value.input }] } : value;
}

describe.each(SURFACE_IDS)("%s", (surface) => {
  const sizes = [
    ["a small catalog", [WEATHER]],
    ["a large catalog", [...createFillerTools(200), WEATHER]],
  ];

  test.each(sizes)("curl sends the request byte for byte, with %s", async (_, tools) => {
    const code = await exportProgram("curl", surface, { tools, upFront: tools.slice(1).map(({ name }) => name) });
    const { stdout, requests } = await runCommand(code.folder, "sh", ["request.sh"]);
    expect(code.files).toHaveLength(tools.length > 1 ? 2 : 1);
    expect(requests.map(({ body }) => String(body))).toEqual([code.body]);
    expect(requests[0].headers.authorization).toBe("Bearer marker-key");
    expect(JSON.parse(stdout)).toHaveProperty("usage");
  });

  test.each(sizes)("the TypeScript searches, calls and answers, with %s", async (_, tools) => {
    const code = await exportProgram("typescript", surface, { tools });
    const { stdout, stderr, requests } = await runProgram(code);
    expect(stderr).toContain('Call get_weather({"city":"Tokyo"})');
    expect(stdout).not.toBe("");
    const bodies = requests.map(({ body }) => String(body));
    expect(bodies).toHaveLength(3);
    expect(JSON.parse(bodies[0])).toEqual(normalizeRequestBody(code.body));
    expect(bodies[2]).toContain(`"__proto__":{"type":"integer","maximum":${MAX_INT64},`);
    expect(bodies[2]).toContain(JSON.stringify(WEATHER.description));
    expect(
      bodies
        .flatMap((body) => checkRequest(surface, body, { metadata: { provider: "baseten" } }).value)
        .filter(appliesToBaseten),
    ).toEqual([]);
    expect(JSON.stringify(requests.map(({ headers }) => headers))).not.toContain("ambient");
    expect(new Set(requests.map(({ headers }) => headers["x-session-affinity"])).size).toBe(1);
  });

  test("with nothing deferred, the TypeScript calls the tool and declares no search", async () => {
    const code = await exportProgram("typescript", surface, { upFront: ["get_weather"], stream: "on" });
    const { stderr, requests } = await runProgram(code);
    expect(requests.map(({ body }) => JSON.parse(String(body)).tools.length)).toEqual([1, 1]);
    expect(stderr).toContain("Call get_weather");
  });
});

describe.each(["typescript", "python"])("the %s program", (language) => {
  const it = test.skipIf(language === "python" && !python);
  const executeProgram = (code) =>
    language === "python" ? runCommand(code.folder, python, ["agent.py"]) : runProgram(code);
  const getRequestBodies = ({ requests }) => requests.map(({ body }) => String(body));
  const methods = ["native", "growing-list", "dispatcher"];

  it.each(methods.flatMap((method) => SURFACE_IDS.map((surface) => [method, surface])))(
    "for %s on %s starts as the run did, and searches, calls and answers",
    async (method, surface) => {
      const setup = { surface, method, prompt: "What's the weather in Tokyo?", upFront: ["read_ledger_0"] };
      const playground = await simulatePlayground(
        createPlayground("", writeCatalogText([...createFillerTools(30), WEATHER]), setup),
      );
      const output = await executeProgram(await writeProgramFiles(language, playground));
      const [bodies, sent] = [getRequestBodies(output), getRequestTexts(playground)];
      expect(output.stderr).toMatch(/Call get_weather\(\{"city": ?"Tokyo"\}\)/);
      expect(bodies.map((body) => JSON.parse(body).tools)).toEqual(sent.map((body) => JSON.parse(body).tools));
      expect(JSON.parse(bodies[0])).toEqual(normalizeRequestBody(sent[0]));
      expect(bodies[2]).toMatch(new RegExp(`"maximum\\\\?": ?${MAX_INT64},`));
      expect(JSON.stringify(output.requests.map(({ headers }) => headers))).not.toContain("ambient");
    },
  );

  it.each([
    ["claude-sonnet-4-6", "messages", "native", "names"],
    ["gpt-5.4", "responses", "native", "servers"],
    ["gpt-5.4", "responses", "growing-list", "auto"],
  ])("for %s on %s by %s adds the provider's fields and the index %s", async (model, surface, method, index) => {
    const setup = { model, surface, method, index, prompt: "What's the weather in Tokyo?" };
    const tools = [...createFillerTools(3), WEATHER];
    const playground = await simulatePlayground(createPlayground("", writeCatalogText(tools), setup));
    const code = await writeProgramFiles(language, playground);
    // Without the playground's own breakpoints, the runtime must add them.
    const request = JSON.parse(code.files.find(({ name }) => name === "request.json").text);
    const unmarked = { ...request, cache_control: undefined, system: request.system?.[0].text };
    writeFileSync(join(code.folder, "request.json"), JSON.stringify(unmarked));
    const config = JSON.parse(code.files.find(({ name }) => name === CONFIG_FILE).text);
    expect(config.toolIndex).toBe(index === "auto" ? "descriptions" : index);
    writeFileSync(join(code.folder, CONFIG_FILE), JSON.stringify({ ...config, toolIndex: index }));

    const [bodies, sent] = [getRequestBodies(await executeProgram(code)), getRequestTexts(playground)];
    const omitIds = (body) => JSON.parse(JSON.stringify(normalizeRequestBody(body)).replace(/id":"[^"]+"/g, 'id":""'));
    expect(bodies.slice(0, 2).map(omitIds)).toEqual(sent.slice(0, 2).map(omitIds));
  });

  it.each([
    ["deferlab", "Will it rain in Tokyo?", ["get_weather"]],
    ["bm25", "Will it rain in Tokyo?", []],
    ["hybrid", "Find brolly", ["get_weather"]],
  ])("searches with the strategy %s", async (strategy, prompt, expectedNames) => {
    const tools = [...createFillerTools(2), { ...WEATHER, description: "Get the current weather." }];
    const code = await exportProgram(language, "chat", { tools, prompt, search: { strategy, limit: 5 } });
    const packageDirectory = join(code.folder, "node_modules", "deferlab");
    mkdirSync(packageDirectory, { recursive: true });
    writeFileSync(join(packageDirectory, "package.json"), '{"exports": {"./embedding": "./embedding.mjs"}}');
    writeFileSync(
      join(packageDirectory, "embedding.mjs"),
      "export const loadEmbedder = async () => async (texts) => texts.map((text) => [+/brolly|weather/.test(text)]);",
    );
    const result = JSON.parse(getRequestBodies(await executeProgram(code))[1]).messages.at(-1);
    expect(JSON.stringify(result).match(/get_weather|read_ledger/g) ?? []).toEqual(expectedNames);
    expect(code.install.includes("deferlab")).toBe(strategy === "hybrid");
  });

  const createMessage = (stop_reason, ...content) => ({
    role: "assistant",
    stop_reason,
    content,
    usage: { input_tokens: 9 },
  });
  const createToolUse = (name, input) => ({ type: "tool_use", id: "c", name, input });
  const DONE = { type: "text", text: "Done." };
  const DONE_ITEM = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };

  it("for a dispatcher rejects arguments that do not match the schema, and runs no tool", async () => {
    const code = await exportProgram(language, "messages", { method: "dispatcher" });
    const calls = [
      createToolUse("call_tool", { name: "get_weather", arguments: { city: 1 } }),
      createToolUse("call_tool", { name: "no" }),
    ];
    scriptedReplies.push(createMessage("tool_use", ...calls), createMessage("end_turn", DONE));
    const output = await executeProgram(code);
    const results = JSON.parse(getRequestBodies(output)[1]).messages.at(-1).content;
    expect(results.map(({ content }) => JSON.parse(content).error)).toEqual([
      expect.stringContaining("string"),
      "There is no tool named no.",
    ]);
    expect(output.stderr).not.toContain("Call ");
  });

  it("for hosted search on Messages replays the endpoint's search, and continues after a pause", async () => {
    const code = await exportProgram(language, "messages", { method: "hosted" });
    const tool_references = [{ type: "tool_reference", tool_name: "get_weather" }];
    const search = [
      { type: "server_tool_use", id: "s", name: "tool_search_tool_bm25", input: { query: "weather" } },
      {
        type: "tool_search_tool_result",
        tool_use_id: "s",
        content: { type: "tool_search_tool_search_result", tool_references },
      },
    ];
    scriptedReplies.push(
      createMessage("pause_turn", ...search),
      createMessage("tool_use", createToolUse("get_weather", {})),
      createMessage("end_turn", DONE),
    );
    const output = await executeProgram(code);
    const bodies = getRequestBodies(output).map((body) => JSON.parse(body));
    expect([bodies[0], bodies[2].messages[1].content, output.stdout]).toEqual([
      normalizeRequestBody(code.body),
      search,
      "Done.\n",
    ]);
    expect(output.stderr).toContain("Call get_weather");
  });

  it("for hosted search on Responses replays the endpoint's search, and answers only the call", async () => {
    const code = await exportProgram(language, "responses", { method: "hosted" });
    const items = [
      { type: "tool_search_call", id: "s", execution: "server", call_id: null, arguments: { paths: ["get_weather"] } },
      { type: "tool_search_output", id: "o", execution: "server", call_id: null, tools: [] },
      { type: "function_call", call_id: "c", name: "get_weather", arguments: "{}" },
    ];
    scriptedReplies.push({ object: "response", output: items }, { object: "response", output: [DONE_ITEM] });
    const bodies = getRequestBodies(await executeProgram(code)).map((body) => JSON.parse(body));
    expect(bodies[0]).toEqual(normalizeRequestBody(code.body));
    expect(bodies[1].input.slice(1)).toEqual([...items, expect.objectContaining({ type: "function_call_output" })]);
  });
});

test("under tsx, as its instructions say, the TypeScript uses the chosen strategy and number of results", async () => {
  const search = { strategy: "substring", limit: 2 };
  const code = await exportProgram("typescript", "chat", {
    tools: createFillerTools(5),
    search,
    prompt: "Read a ledger",
  });
  const { requests } = await runCommand(code.folder, process.execPath, ["--import", "tsx", "agent.mts"]);
  const references = JSON.parse(String(requests[1].body)).messages.at(-1).content;
  expect(references.map(({ tool_name }) => tool_name)).toEqual(["read_ledger_0", "read_ledger_1"]);
});

test.skipIf(!python)("the Python module keeps long numbers, and survives an error, a crash and a fork", async () => {
  const { folder } = await exportProgram("python", "messages");
  const script = `import os
from deferlab_runtime import Deferral
deferral = Deferral([{"name": "get_post"}], {"surface": "messages", "method": "dispatcher"})
def print_arguments():
    call = {"type": "tool_use", "id": "a", "name": "call_tool", "input": {"name": "get_post", "arguments": {"id": ${MAX_INT64}}}}
    print(deferral.resolve_tool_call(call, [])["arguments"], flush=True)
try:
    deferral.resolve_tool_call({}, [])
except ValueError as error:
    print(error, flush=True)
print_arguments()
deferral._process.kill()
deferral._process.wait()
print_arguments()
parent_process = deferral._process
if os.fork() == 0:
    print_arguments()
    print(deferral._process is parent_process)
else:
    os.wait()`;
  const { stdout } = await runCommand(folder, python, ["-c", script]);
  expect(stdout.trim().split("\n")).toEqual([
    "call must be a Messages tool call that the client answers.",
    ...Array(3).fill(`{'id': ${MAX_INT64}}`),
    "False",
  ]);
});

test.skipIf(!python)("the Python module keeps a request's other tools and a tool's provider settings", async () => {
  const { folder } = await exportProgram("python", "messages");
  const weather = { name: "get_weather", input_schema: { type: "object" }, input_examples: [{ city: "Oslo" }] };
  const extraTools = [
    { type: "web_search_20250305", name: "web_search" },
    { name: "get_time", input_schema: { type: "object" } },
  ];
  const script = `import json, sys
from deferlab_runtime import Deferral
tools, extra_tools = json.loads(sys.argv[1])
deferral = Deferral(tools, {"surface": "messages"})
first = deferral.prepare_request({"messages": [], "tools": extra_tools})
action = deferral.resolve_tool_call({"type": "tool_use", "id": "a", "name": "get_time", "input": {}}, [])
print(json.dumps([first["tools"], deferral.prepare_request(first)["tools"], action]))`;
  const { stdout } = await runCommand(folder, python, ["-c", script, JSON.stringify([[weather], extraTools])]);
  const [firstTools, secondTools, action] = JSON.parse(stdout);
  expect(firstTools).toMatchObject([{ name: "tool_search" }, { ...weather, defer_loading: true }, ...extraTools]);
  expect(secondTools).toEqual(firstTools);
  expect(action).toEqual({ type: "execute", name: "get_time", arguments: {} });
});

test("after a history is opened, edited and run, the program reproduces the edited loop", async () => {
  const setup = { surface: "chat", prompt: "hi" };
  const greetingRun = await simulatePlayground(createPlayground("", writeCatalogText([WEATHER]), setup));
  const turns = getCurrentRun(greetingRun).turns.map((turn) => ({ ...turn, recorded: "history" }));
  const opened = withRun(greetingRun, {
    ...getCurrentRun(greetingRun),
    turns,
    followUp: "What's the weather in Tokyo?",
  });
  const fixed = await simulatePlayground(
    await editRequestText(opened, turns.length, (text) => setValue(text, ["temperature"], 0.5)),
  );
  const editedAgain = await editRequestText(fixed, turns.length + 1, (text) =>
    setValue(
      setValue(text, ["model"], "moonshotai/Kimi-K3"),
      ["tools", 0, "function", "description"],
      "Find the weather.",
    ),
  );
  const finished = await simulatePlayground(editedAgain);

  const { stderr, requests } = await runProgram(await writeProgramFiles("typescript", finished));
  const first = JSON.parse(String(requests[0].body));
  expect(first).toMatchObject({ model: "moonshotai/Kimi-K3", temperature: 0.5 });
  expect(first.tools[0].function.description).toBe("Find the weather.");
  expect(first.messages.at(-1).content).toBe("What's the weather in Tokyo?");
  expect(stderr).toContain('Call get_weather({"city":"Tokyo"})');
});

test("without its own key a program stops, and sends no other", async () => {
  const before = endpoint.requests.length;
  await expect(runProgram(await exportProgram("typescript", "chat"), {})).rejects.toThrow("Set BASETEN_API_KEY.");
  expect(endpoint.requests).toHaveLength(before);
});

test("every TypeScript program passes a strict type check", async () => {
  const codes = SURFACE_IDS.flatMap((surface) =>
    [[WEATHER], createFillerTools(1)].map((tools) => exportProgram("typescript", surface, { tools })),
  );
  const program = ts.createProgram(
    (await Promise.all(codes)).map(({ folder }) => join(folder, "agent.mts")),
    { strict: true, skipLibCheck: true, module: ts.ModuleKind.NodeNext, types: ["node"] },
  );
  const messages = ts
    .getPreEmitDiagnostics(program)
    .map((each) => ts.flattenDiagnosticMessageText(each.messageText, "\n"));
  expect(messages).toEqual([]);
});

test.each([
  ["curl", "sh", "request.sh"],
  ["typescript", process.execPath, "agent.mts"],
  ...(python ? [["python", python, "agent.py"]] : []),
])("%s sends the original API version and betas, and those that the body needs", async (language, command, file) => {
  const setup = { surface: "messages", model: "claude-opus-5", prompt: "What's the weather in Tokyo?" };
  const playground = await editRequestText(createPlayground("", writeCatalogText([WEATHER]), setup), 0, (text) =>
    setValue(text, ["context_management"], { edits: [] }),
  );
  const headers = { "anthropic-version": "2026-10-21", "anthropic-beta": "made-up-2027-01-01" };
  const runs = playground.runs.map((run) => ({ ...run, headers }));
  const code = await writeProgramFiles(language, { ...playground, runs });
  const { requests } = await runCommand(code.folder, command, [file]);
  expect(requests[0].headers).toMatchObject({
    "anthropic-version": "2026-10-21",
    "anthropic-beta": "made-up-2027-01-01,context-management-2025-06-27",
  });
});

test("another endpoint's code has no address to fall back on", () => {
  const destination = getDestination({ id: "mine", provider: "anthropic", keyVariable: "MY_KEY" });
  const [{ text }] = writeCurl("messages", "{}", "run", destination).files;
  expect(text).toContain('"${ENDPOINT_URL:?}/v1/messages"');
  expect(text).toContain('"x-api-key: $MY_KEY"');
});

test("any body round-trips through its curl command", async () => {
  await fc.assert(
    fc.property(fc.json(), (body) => {
      const [command, file] = writeCurl("chat", body, "run", BASETEN).files;
      expect(file?.text ?? readCurl(command.text).value.body).toBe(body);
    }),
  );
});
