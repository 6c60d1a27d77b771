import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applySplices } from "@/lib/core/json/rewrites";
import { detectObservedMethod } from "@/lib/core/methods/methods";
import { loadCounter } from "@/lib/core/prompt/counter";
import { inferProvider, PROVIDER_IDS } from "@/lib/core/providers/providers";
import { detectSurface } from "@/lib/core/surfaces/detect-surface";
import { formatCount, sumValues } from "@/lib/core/util/numbers";
import { createCheckContext, fixRequest } from "./check-request";
import { appliesToProvider } from "./problem";
import { findRequestProblems } from "./request-problems";
import {
  ACCEPTED,
  createAssistantMessage,
  createClaudeRequest,
  createClaudeTool,
  createGptRequest,
  createResponsesTool,
  createToolResult,
  createToolUse,
  createUserMessage,
  REJECTED,
  TRACK_TOOL,
  USER_QUESTION,
} from "./testing/provider-cases";
import { CATALOG, PROBLEM_CASES } from "./testing/rule-cases";

const counter = await loadCounter("glm");

function createContext(request, options = {}) {
  const body = JSON.parse(JSON.stringify(request));
  return createCheckContext(detectSurface(body), body, { metadata: { provider: inferProvider({ body }) }, ...options });
}
function getProblems(request, options) {
  const checked = createContext(request, options);
  return findRequestProblems(checked).filter((problem) => appliesToProvider(checked.target.provider, problem));
}
const getErrors = (request) => getProblems(request).filter(({ severity }) => severity === "error");
const withPreviousRequest = (previousRequest) => ({
  counter,
  previous: { analysis: createContext(previousRequest), getText: () => JSON.stringify(previousRequest) },
});

test.each(ACCEPTED)("%s is accepted, and loads %j", (_, loaded, request) => {
  expect(getProblems(request).filter(({ rule }) => rule !== "stored-state")).toEqual([]);
  expect(getErrors(request)).toEqual([]);
  expect(createContext(request).visibility.loaded.map(({ name }) => name)).toEqual(loaded);
});

test.each(REJECTED)("%s is the one error", (rule, fixable, request) => {
  const errors = getErrors(request);
  expect(errors.map((each) => [each.rule, each.splice !== undefined])).toEqual([[rule, fixable]]);
  if (fixable) expect(getProblems(JSON.parse(applySplices(JSON.stringify(request), errors[0].splices)))).toEqual([]);
});

test("repeats are one problem, with the tokens of all", () => {
  const tools = Array.from({ length: 117 }, (_, index) =>
    createResponsesTool(`tool_${index}`, { defer_loading: true }),
  );
  const problems = getProblems(createGptRequest(tools, [USER_QUESTION], { model: "zai-org/GLM-5.3" }), { counter });
  const tokens = sumValues(tools.map((each) => counter.tool(each).tokens));
  expect(problems).toMatchObject([{ rule: "responses-flag", count: 117, tokens, fix: undefined }]);
  expect(problems[0].message).toContain(`${formatCount(tokens)} tokens stay in the prompt`);
});

const createSearchRequest = (content, tools = [TRACK_TOOL]) =>
  createClaudeRequest(
    [createClaudeTool("tool_search"), ...tools],
    [
      USER_QUESTION,
      createAssistantMessage(createToolUse("tool_search")),
      createUserMessage([createToolResult(content)]),
    ],
  );

test("an empty search is a problem only where a tool matches by name", () => {
  for (const content of [[], "", "Nothing found."]) {
    expect(getProblems(createSearchRequest(content))).toMatchObject([
      { rule: "empty-search", message: expect.stringContaining("track_parcel") },
    ]);
  }
  expect(getProblems(createSearchRequest([], [createClaudeTool("weigh_parcel", { defer_loading: true })]))).toEqual([]);
  expect(getProblems(createSearchRequest("Already loaded: track_parcel."))).toEqual([]);
});

test("a result for the server's own search is one problem, and no empty search", () => {
  const request = REJECTED.find(([rule]) => rule === "answered-hosted-call")[2];
  expect(getProblems(request).map(({ rule }) => rule)).toEqual(["answered-hosted-call"]);
});

test("a call to a tool that was never loaded is named, though another namespace's was", () => {
  const flagged = createResponsesTool("track", { defer_loading: true });
  const [air, sea] = ["air", "sea"].map((name) => ({ type: "namespace", name, tools: [flagged] }));
  const createCallItems = (namespace) => [
    { type: "function_call", call_id: "c1", name: "track", namespace, arguments: "{}" },
    { type: "function_call_output", call_id: "c1", output: "In Leeds." },
  ];
  const output = { type: "tool_search_output", execution: "server", call_id: null, tools: [sea] };
  const createCallRequest = (namespace) =>
    createGptRequest([{ type: "tool_search" }, air, sea], [USER_QUESTION, output, ...createCallItems(namespace)]);
  expect(getProblems(createCallRequest("sea"))).toEqual([]);
  expect(getProblems(createCallRequest("air"))).toMatchObject([{ rule: "unloaded-call", fix: undefined }]);
  // Sending the last deferred tool up front would leave a hosted search that OpenAI rejects.
  expect(
    getProblems(createGptRequest([{ type: "tool_search" }, flagged], [USER_QUESTION, ...createCallItems()])),
  ).toMatchObject([{ rule: "unloaded-call", fix: undefined }]);
});

test("a hosted search that is made the client's is also described", () => {
  const request = createGptRequest([{ type: "tool_search" }], [USER_QUESTION], { model: "zai-org/GLM-5.3" });
  const [{ splices }] = getProblems(request);
  expect(getProblems(JSON.parse(applySplices(JSON.stringify(request), splices)))).toEqual([]);
});

test("a rewritten history breaks the cache, and a moved breakpoint does not", () => {
  const reference = [{ type: "tool_reference", tool_name: "track_parcel" }];
  const marked = createSearchRequest(reference);
  marked.messages[0] = createUserMessage([
    { type: "text", text: USER_QUESTION.content, cache_control: { type: "ephemeral" } },
  ]);
  expect(getProblems(createSearchRequest(reference), withPreviousRequest(marked))).toEqual([]);
  const [problem, ...rest] = getProblems(createSearchRequest("track_parcel is away."), withPreviousRequest(marked));
  expect([problem, rest]).toMatchObject([{ rule: "history-changed", path: ["messages", 2, "content", 0] }, []]);
  // The change comes after the only breakpoint.
  expect(problem.tokens).toBeUndefined();
  expect(getProblems({ ...marked, output_config: { effort: "low" } }, withPreviousRequest(marked))).toMatchObject([
    { rule: "effort-changed" },
  ]);
});

test("a new tool_choice loses Claude's cached messages, where any were marked", () => {
  const plain = createClaudeRequest([createClaudeTool("greet")], [USER_QUESTION]);
  const marked = { ...plain, cache_control: { type: "ephemeral" } };
  const forced = { ...marked, tool_choice: { type: "any" } };
  expect(getProblems(forced, withPreviousRequest(marked))).toMatchObject([
    { rule: "choice-changed", path: ["tool_choice"] },
  ]);
  expect(getProblems(forced, withPreviousRequest(plain))).toEqual([]);
  expect(getProblems({ ...marked, tool_choice: { type: "auto" } }, withPreviousRequest(marked))).toEqual([]);
});

test("the previous tools are not offered where they lack a tool in calls, or had a problem", () => {
  const grown = createClaudeRequest(
    [createClaudeTool("greet"), createClaudeTool("track_parcel")],
    [USER_QUESTION, createAssistantMessage(createToolUse("track_parcel")), createUserMessage([createToolResult("ok")])],
  );
  const unfixable = [{ rule: "tools-changed", fix: undefined }];
  expect(
    getProblems(grown, withPreviousRequest(createClaudeRequest([createClaudeTool("greet")], [USER_QUESTION]))),
  ).toMatchObject(unfixable);
  const fixedProblems = getProblems(
    createClaudeRequest([createClaudeTool("greet")], [USER_QUESTION]),
    withPreviousRequest(createClaudeRequest([createClaudeTool("greet"), createClaudeTool("greet")], [USER_QUESTION])),
  );
  expect(fixedProblems).toMatchObject(unfixable);
  expect(fixedProblems[0].message).toContain("greet was here");
});

test("no fix introduces an error or removes message text", async () => {
  const requests = [
    ...PROBLEM_CASES.map(({ text }) => JSON.parse(text)),
    ...[...ACCEPTED, ...REJECTED].map((each) => each[2]),
  ];
  const getMessageTexts = ({ view }) =>
    view.items.flatMap((item) => (["system", "user", "assistant"].includes(item.kind) ? item.text : []));
  // Entries of one request's lists are dropped, or repeated at the end.
  const edits = fc.array(fc.tuple(fc.constantFrom("tools", "messages", "input"), fc.nat(), fc.boolean()), {
    maxLength: 3,
  });
  await fc.assert(
    fc.property(fc.constantFrom(...requests), fc.constantFrom(...PROVIDER_IDS), edits, (request, provider, changes) => {
      const body = JSON.parse(JSON.stringify(request));
      for (const [key, index, drops] of changes) {
        const list = body[key];
        if (list?.length > 1 && drops) list.splice(index % list.length, 1);
        else if (list?.length > 0) list.push(list[index % list.length]);
      }
      const options = { metadata: { provider }, catalog: CATALOG };
      const [surface, text] = [detectSurface(body), JSON.stringify(body)];
      const getRejections = (checked) =>
        findRequestProblems(checked).filter((each) => each.refused && appliesToProvider(provider, each));
      const before = createCheckContext(surface, JSON.parse(text), options);
      for (const problem of findRequestProblems(before).filter(
        (each) => each.splice && appliesToProvider(provider, each),
      )) {
        const fixed = createCheckContext(surface, JSON.parse(applySplices(text, [problem.splice])), options);
        expect(getMessageTexts(fixed), problem.rule).toEqual(expect.arrayContaining(getMessageTexts(before)));
        if (getRejections(before).length === 0) expect(getRejections(fixed), problem.rule).toEqual([]);
      }
      const fullyFixed = createCheckContext(
        surface,
        JSON.parse(fixRequest(surface, text, (each) => appliesToProvider(provider, each), options)),
        options,
      );
      expect(getRejections(before).map(({ rule }) => rule)).toEqual(
        expect.arrayContaining(getRejections(fullyFixed).map(({ rule }) => rule)),
      );
    }),
    { numRuns: 1000 },
  );
});

test.each([
  ["a hosted search on Claude", "hosted"],
  ["an addition by reference", "addition"],
  ["tools added later", "addition"],
  ["Kimi's system tools", "addition"],
  ["tools that lead the input", "native"],
  ["a request that warms the cache", "none"],
])("%s shows the method %s", (description, method) => {
  expect(detectObservedMethod(createContext(ACCEPTED.find(([each]) => each === description)[2]).view)).toBe(method);
});
