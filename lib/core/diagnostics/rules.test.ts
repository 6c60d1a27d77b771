import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applySplices } from "@/lib/core/json/rewrites";
import { toPointer } from "@/lib/core/json/value";
import { loadCounter } from "@/lib/core/prompt/counter";
import { getPrompt } from "@/lib/core/prompt/request-analysis";
import { PROVIDER_IDS } from "@/lib/core/providers/providers";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { detectSurface } from "@/lib/core/surfaces/detect-surface";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { SURFACE_IDS, SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { checkRequest, createCheckContext, fixRequest } from "./check-request";
import { explainRejection } from "./failure-rules";
import { appliesToProvider } from "./problem";
import { RULES } from "./rules";
import { REJECTED } from "./testing/provider-cases";
import { CATALOG, PASSING, PROBLEM_CASES } from "./testing/rule-cases";

const formatBody = (body) => JSON.stringify(body, null, 2);
const clonePassingBody = (surface) => JSON.parse(formatBody(PASSING[surface]));
const metadata = { provider: "baseten" };
const getAllProblems = (surface, text, { provider = "baseten", probed, ...options } = {}) =>
  checkRequest(surface, text, { metadata: { provider, probed }, catalog: CATALOG, ...options }).value;
const getProviderProblems = (surface, text, options = {}) =>
  getAllProblems(surface, text, options).filter((problem) => appliesToProvider(options.provider ?? "baseten", problem));
const getRuleIds = (problems) => problems.map(({ rule }) => rule);

async function simulateRequest(surface, body) {
  const headers = { authorization: "Bearer any", "content-type": "application/json" };
  const url = `http://simulator${SURFACE_PATHS[surface]}`;
  const response = await createSimulator()(url, { method: "POST", body, headers });
  return { status: response.status, ...readReply(surface, { status: response.status, body: await response.text() }) };
}

test.each(SURFACE_IDS)("a correct %s request has no problem for any provider", (surface) => {
  for (const provider of ["baseten", "anthropic", "openai"])
    expect(getAllProblems(surface, formatBody(PASSING[surface]), { provider })).toEqual([]);
  for (const provider of ["vllm", "sglang", "gateway"]) {
    expect(getAllProblems(surface, formatBody(PASSING[surface]), { provider })).toMatchObject([
      { rule: "model-support", severity: "info" },
    ]);
    expect(getAllProblems(surface, formatBody(PASSING[surface]), { provider, probed: "works" })).toEqual([]);
  }
});

describe.each(PROBLEM_CASES)("$rule on $surface at $path", ({ surface, rule, path, provider, text }) => {
  test("is the one problem, and its fix clears it", () => {
    const problems = getProviderProblems(surface, text, { provider });
    expect(problems.map((problem) => [problem.rule, toPointer(problem.path)])).toEqual([[rule, path]]);
    expect(getProviderProblems(surface, applySplices(text, [problems[0].splice]), { provider })).toEqual([]);
  });

  test("the simulator rejects it exactly when the rule says that Baseten does, and accepts the fixed request", async () => {
    const problems = getAllProblems(surface, text);
    const reply = await simulateRequest(surface, text);
    const refused = problems.some((problem) => problem.refused && appliesToProvider("baseten", problem));
    expect(reply.status).toBe(refused ? 400 : 200);
    if (refused) expect(explainRejection(problems, reply.error, "baseten").problem.rule).toBe(rule);
    const { splice } = problems.find((problem) => problem.rule === rule);
    expect((await simulateRequest(surface, applySplices(text, [splice]))).status).toBe(200);
  });

  test("does not hide its surface", () => {
    expect(detectSurface(JSON.parse(text))).toBe(surface);
  });
});

test("every rule has a case", () => {
  const testedSeparately = [
    "too-many-tools",
    "too-many-deferred",
    "tools-changed",
    "deferred-tools-changed",
    "system-changed",
    "stored-state",
    "unknown-entry",
    "history-changed",
    "effort-changed",
    "choice-changed",
    "model-changed",
    "thinking-changed",
    "speed-changed",
    "affinity-changed",
    "no-cache-control",
    "breakpoint-out-of-range",
    "cache-expired",
    "uncached-history",
    "cache-missed",
    "unexplained-hit",
    "empty-search",
    ...[
      "missed-search",
      "repeated-search",
      "refused",
      "failed-request",
      "unused-up-front",
      "unused-loaded",
      "not-deferred",
    ],
    ...["stripped-blocks", "edited-prefix", "empty-namespace", "flag-in-schema", "mangled-search"],
  ];
  expect(new Set([...getRuleIds(PROBLEM_CASES), ...REJECTED.map(([rule]) => rule), ...testedSeparately])).toEqual(
    new Set([...Object.keys(RULES), "tool-name"]),
  );
});

test.each([
  ["/previous_response_id", (body) => (body.previous_response_id = "resp_1")],
  ["/input/3", (body) => body.input.push({ type: "item_reference", id: "msg_1" })],
])("%s needs stored state, which OpenAI has and Baseten has not", async (path, change) => {
  const body = clonePassingBody("responses");
  change(body);
  const problems = getProviderProblems("responses", formatBody(body));
  expect(problems.map((problem) => [problem.rule, toPointer(problem.path)])).toEqual([["stored-state", path]]);
  expect(getProviderProblems("responses", formatBody(body), { provider: "openai" })).toMatchObject([
    { rule: "stored-state", severity: "info" },
  ]);
  expect((await simulateRequest("responses", formatBody(body))).status).toBe(400);
});

describe("the simulator shows the effect that a rule names", () => {
  const findCaseText = (surface, rule) =>
    PROBLEM_CASES.find((each) => each.surface === surface && each.rule === rule).text;
  const fixAllProblems = (surface, text) => fixRequest(surface, text, () => true, { metadata, catalog: CATALOG });

  test.each([
    ["chat", "nested-flag"],
    ["chat", "model-support"],
    ["responses", "responses-flag"],
  ])("%s, %s: the schema stays in the prompt", async (surface, rule) => {
    const text = findCaseText(surface, rule);
    const [before, after] = [
      await simulateRequest(surface, text),
      await simulateRequest(surface, fixAllProblems(surface, text)),
    ];
    expect(before.usage.prompt).toBeGreaterThan(after.usage.prompt + 20);
  });

  test.each([
    ["chat", "stringified-references", "get_weather"],
    ["messages", "reference-key", "get_weather"],
    ["messages", "hosted-search", "tool_search"],
    ["chat", "search-missing", "tool_search"],
    ["responses", "responses-reference", "get_weather"],
    ["responses", "model-support", "get_weather"],
  ])("%s, %s: only the fixed request gets to %s", async (surface, rule, tool) => {
    const text = findCaseText(surface, rule);
    const getCalledNames = async (body) => (await simulateRequest(surface, body)).calls.map(({ name }) => name);
    expect(await getCalledNames(text)).not.toContain(tool);
    expect(await getCalledNames(fixAllProblems(surface, text))).toContain(tool);
  });
});

test("an effect is the chosen provider's", () => {
  const getCaseText = (rule) => PROBLEM_CASES.find((each) => each.rule === rule).text;
  expect(getProviderProblems("chat", getCaseText("nested-flag"), { provider: "vllm", probed: "works" })).toEqual([]);
  expect(getProviderProblems("messages", getCaseText("hosted-search"), { provider: "anthropic" })).toEqual([]);
  expect(getProviderProblems("responses", getCaseText("search-arguments"))).toEqual([]);
  expect(getAllProblems("responses", getCaseText("search-arguments"))).toMatchObject([
    { providers: ["openai"], grade: "reported" },
  ]);
  expect(getProviderProblems("chat", getCaseText("mixed-result"))).toMatchObject([{ severity: "warning" }]);
  expect(getProviderProblems("chat", getCaseText("mixed-result"), { provider: "anthropic" })).toMatchObject([
    { refused: true },
  ]);
  expect(getProviderProblems("chat", formatBody(PASSING.chat), { model: "acme/new" })).toMatchObject([
    { rule: "model-support" },
  ]);
});

test.each([
  ["chat", "openai", 128, "too-many-tools"],
  ["messages", "anthropic", 10_001, "too-many-deferred"],
])("%s on %s takes %i tools", (surface, provider, maxTools, rule) => {
  const body = clonePassingBody(surface);
  const createToolEntry = (index) =>
    JSON.parse(JSON.stringify(body.tools[2]).replace("get_stock_price", `tool_${index}`));
  while (body.tools.length < maxTools) body.tools.push(createToolEntry(body.tools.length));
  expect(getProviderProblems(surface, JSON.stringify(body), { provider })).toEqual([]);
  body.tools.push(createToolEntry(maxTools));
  expect(getRuleIds(getProviderProblems(surface, JSON.stringify(body), { provider }))).toEqual([rule]);
});

describe.each(SURFACE_IDS)("against the previous %s request", (surface) => {
  const before = formatBody(PASSING[surface]);
  const previous = { analysis: createCheckContext(surface, PASSING[surface], { metadata }), getText: () => before };
  const changes = [
    ["system-changed", before.replace("Be brief.", "Be brief. It is 09:41.")],
    ["tools-changed", before.replace('"Search', '"Look')],
    ...(surface === "responses" ? [] : [["deferred-tools-changed", before.replace("share price", "quote")]]),
  ];
  test.each(changes)("%s is found, and its fix restores the text", (rule, text) => {
    expect(getRuleIds(getProviderProblems(surface, text, { previous }))).toEqual([rule]);
    expect(fixRequest(surface, text, () => true, { metadata, previous })).toBe(before);
  });
  test("the same tools and system prompt pass", () =>
    expect(getProviderProblems(surface, before, { previous })).toEqual([]));
});

test("a call that has lost its name is malformed", () => {
  const body = clonePassingBody("chat");
  delete body.messages[2].tool_calls[0].function.name;
  expect(getProviderProblems("chat", formatBody(body))).toMatchObject([
    { rule: "malformed", path: ["messages", 2, "tool_calls", 0] },
  ]);
});

test("a tool with no type is not a problem where the server supplies one, and its fix keeps its kind", () => {
  const body = clonePassingBody("chat");
  delete body.tools[2].type;
  for (const provider of ["vllm", "sglang"])
    expect(getProviderProblems("chat", formatBody(body), { provider, probed: "works" })).toEqual([]);
  body.tools[2] = { custom: { name: "run_sql", description: "Runs SQL." } };
  expect(JSON.parse(fixRequest("chat", formatBody(body), () => true, { metadata })).tools[2].type).toBe("custom");
});

test.each([
  ["plain text", { messages: PASSING.chat.messages.slice(0, 2) }, "Rename it to input"],
  ["calls", { messages: PASSING.chat.messages }, undefined],
  ["an input beside it", { messages: PASSING.chat.messages.slice(0, 2), input: "Hi" }, undefined],
])("messages on Responses, with %s, is one problem", async (_, fields, fix) => {
  const text = formatBody({ model: PASSING.responses.model, ...fields });
  expect(getProviderProblems("responses", text)).toMatchObject([{ rule: "malformed", path: ["messages"], fix }]);
  expect(await simulateRequest("responses", text)).toMatchObject({
    status: 400,
    error: expect.stringContaining("as input"),
  });
  const fixed = fixRequest("responses", text, () => true, { metadata });
  expect(fixed).toBe(fix ? text.replace('"messages"', '"input"') : text);
});

test("a fix changes only its own text", () => {
  const text = `{"model":"zai-org/GLM-5.3",  "seed": 9223372036854775807, "messages":[{"role":"user","content":"\\u0041"}],
 "tools":[{"type":"function","function":{"name":"tool_search","description":"x"}},
  {"type":"function","function":{"name":"a.b","defer_loading":true,"description":"y","parameters":{"type":"object","properties":{"n":{"type":"number","maximum":1.0}}}}}]}`;
  expect(fixRequest("chat", text, () => true, { metadata })).toBe(
    text.replace('"a.b","defer_loading":true,', '"a_b",').replace("}}}}}]}", '}}}}, "defer_loading": true}]}'),
  );
});

test("one problem in thousands of tools is fixed in all of them", () => {
  const body = clonePassingBody("responses");
  const tools = Array.from({ length: 2000 }, (_, index) => ({ ...CATALOG.get("get_weather"), name: `tool_${index}` }));
  body.tools.push(...tools.map((tool) => ({ type: "function", ...tool, defer_loading: true })));
  const catalog = new Map(tools.map((tool) => [tool.name, tool]));
  expect(fixRequest("responses", formatBody(body), () => true, { metadata, catalog })).toBe(
    formatBody(PASSING.responses),
  );
});

test.each([
  ["Tool reference 'get_time' not found in available tools", "unknown-reference", true],
  ["tools.2.custom.input_schema.properties: Property keys should match pattern", "property-key", true],
  ["Bad request", undefined, undefined],
])("a gateway's %j is explained by %s", (error, rule, named) => {
  const text = formatBody(PASSING.messages).replace('"tool_name": "get_weather"', '"tool_name": "get_time"');
  const found = explainRejection(
    getAllProblems("messages", text.replaceAll('"ticker"', '"$ticker"')),
    error,
    "gateway",
  );
  expect([found?.problem.rule, found?.named]).toEqual([rule, named]);
});

test("the path that a request was posted to decides its surface", () => {
  expect(detectSurface(PASSING.chat, "/anthropic/v1/messages")).toBe("messages");
  expect(detectSurface({ messages: [] })).toBe("chat");
});

test("any corrupted request is checked and fixed into valid JSON", async () => {
  const listMembers = (value) =>
    value && typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[value, key], ...listMembers(value[key])])
      : [];
  const damage = fc.array(fc.tuple(fc.nat(), fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined, freq: 2 })));
  await fc.assert(
    fc.property(fc.constantFrom(...PROBLEM_CASES), damage, ({ surface, text }, changes) => {
      const body = JSON.parse(text);
      for (const [index, value] of changes) {
        const [parent, key] = listMembers(body)[index % listMembers(body).length];
        parent[key] = structuredClone(value);
      }
      const fixed = fixRequest(surface, formatBody(body), () => true, { metadata, catalog: CATALOG });
      expect(getAllProblems(surface, fixed).filter(({ splice }) => splice)).toEqual([]);
    }),
    { numRuns: 300 },
  );
});

describe("unknown entries", () => {
  const image = `data:image/png;base64,${"iVBORw0K".repeat(5000)}`;
  const cases = [
    ["chat", "/messages/4", (body) => body.messages.push({ role: "function", name: "old", content: "marzipan" })],
    [
      "chat",
      "/messages/1/content/0",
      (body) => (body.messages[1].content = [{ type: "hologram", alt: "marzipan", image_url: { url: image } }]),
    ],
    ["messages", "/messages/1/content/1", (body) => body.messages[1].content.push({ type: "memo", note: "marzipan" })],
    ["responses", "/input/3", (body) => body.input.push({ type: "future_call", command: "marzipan" })],
  ];

  test.each(cases)("on %s, %s is named and counted, and silences no rule", async (surface, path, change) => {
    const body = clonePassingBody(surface);
    change(body);
    const problems = getProviderProblems(surface, formatBody(body));
    expect(problems.map((each) => [each.rule, each.severity, toPointer(each.path)])).toEqual([
      ["unknown-entry", "info", path],
    ]);
    const { blocks } = getPrompt(createCheckContext(surface, body, { metadata }), await loadCounter("glm"));
    const block = blocks.find(({ kind }) => kind === "unknown");
    expect(block.text).toContain("marzipan");
    expect(block.tokens).toBeLessThan(60);
    const broken = formatBody(body).replace('"call_1"', '"call_0"');
    expect(getRuleIds(getProviderProblems(surface, broken))).toEqual(["result-without-call", "unknown-entry"]);
  });

  test("a mistyped role is one error, which hides no other", () => {
    const text = formatBody(PASSING.chat).replace('"user"', '"usr"').replace('"call_1"', '"call_0"');
    expect(getRuleIds(getProviderProblems("chat", text))).toEqual(["malformed", "result-without-call"]);
  });

  test("many of a kind are one problem", () => {
    const body = clonePassingBody("responses");
    body.input.push(...Array(3).fill({ type: "future_call" }));
    expect(getProviderProblems("responses", formatBody(body))).toMatchObject([
      { message: expect.stringContaining("2 later places") },
    ]);
  });
});

test("a probe overrules the support table, either way and for any provider", () => {
  const text = formatBody(PASSING.chat);
  for (const provider of PROVIDER_IDS) {
    expect(getProviderProblems("chat", text, { provider, probed: "never-restores" })).toMatchObject([
      {
        rule: "model-support",
        severity: "error",
        grade: "reported",
        fix: undefined,
        message: expect.stringContaining("probe"),
      },
    ]);
  }
  expect(getProviderProblems("chat", text, { model: "zai-org/GLM-5.2" })).toMatchObject([{ grade: "documented" }]);
  expect(getProviderProblems("chat", text, { model: "zai-org/GLM-5.2", probed: "works" })).toEqual([]);
});

test("each wrong id of a long conversation is matched with its own turn's call", () => {
  const body = clonePassingBody("responses");
  for (let turn = 0; turn < 500; turn++) {
    body.input.push(
      { role: "user", content: "Again." },
      { type: "function_call", call_id: `call_${turn}_`, name: "get_weather", arguments: "{}" },
      { type: "function_call_output", call_id: `wrong_${turn}_`, output: "Sunny" },
    );
  }
  expect(fixRequest("responses", formatBody(body), () => true, { metadata })).toBe(
    formatBody(body).replaceAll("wrong_", "call_"),
  );
});
