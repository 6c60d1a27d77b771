import { expect, test } from "vitest";
import { checkLog } from "@/lib/cli/testing/check-log";
import { computeExcessCost } from "@/lib/core/cost/cost";
import { getBranch, getChunkIdsAt, getLeaves } from "@/lib/core/run/branches";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { ContentStore } from "@/lib/core/run/content-store";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { buildHeadline } from "@/lib/features/decide/headline";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import { convertConversationToRun } from "./conversation-run";
import { readLog } from "./read-log";
import { analyzeTraffic } from "./traffic-analysis";
import { describeTraffic } from "./traffic-summary";

const model = "claude-sonnet-4-5";
const schema = { type: "object", properties: { id: { type: "string", description: "An id. ".repeat(900) } } };
const createTool = (name, overrides = {}) => ({
  name,
  description: `Does ${name}.`,
  input_schema: schema,
  ...overrides,
});
const TOOLS = [
  createTool("tool_search"),
  createTool("idle_tool"),
  createTool("get_issue", { defer_loading: true }),
  createTool("close_issue", { defer_loading: true }),
];
const createUserMessage = (content) => ({ role: "user", content });
const createToolCall = (id, name = "tool_search", input = { query: "issue" }) => ({
  role: "assistant",
  content: [{ type: "tool_use", id, name, input }],
});
const createAssistantMessage = (text) => ({ role: "assistant", content: [{ type: "text", text }] });
const createToolResult = (id, content) => createUserMessage([{ type: "tool_result", tool_use_id: id, content }]);
const createToolReferences = (...names) => names.map((tool_name) => ({ type: "tool_reference", tool_name }));

function createLogLine(messages, reply, { status = 200, headers, timestamp, ...body }: Record<string, unknown> = {}) {
  const response =
    status === 200
      ? reply && {
          type: "message",
          ...reply,
          stop_reason: "end_turn",
          usage: { input_tokens: 5600, cache_read_input_tokens: 0, output_tokens: 20 },
        }
      : { error: { message: reply } };
  const request = {
    model,
    max_tokens: 99,
    cache_control: { type: "ephemeral" },
    system: "Help.",
    tools: TOOLS,
    messages,
    ...body,
  };
  return JSON.stringify({
    url: "https://api.anthropic.com/v1/messages",
    headers,
    timestamp,
    request,
    status,
    response,
  });
}

async function loadTraffic(...lines) {
  await checkLog(lines.join("\n"));
  const log = await readLog([{ name: "log", bytes: () => [Buffer.from(lines.join("\n"))] }]);
  return analyzeTraffic(log.value.exchanges);
}
const getConversationShapes = ({ conversations }) =>
  conversations.map(({ requests }) => requests.map(({ position: turnIndex }) => turnIndex).join(""));
const getProblemTurns = (traffic) =>
  Object.fromEntries(
    traffic
      .getReport()
      .findings.map(({ rule, turns }) => [rule, turns.map(({ position: turnIndex }) => turnIndex + 1)]),
  );
async function buildFirstRunView(traffic, attached = []) {
  const opened = await convertConversationToRun(traffic.conversations[0], { attached });
  if (opened.ok === false) throw new Error(opened.error);
  const { run, texts } = opened.value;
  const endpoint = { id: "simulator", name: "Simulator", provider: "baseten" as const };
  return {
    run,
    texts,
    view: await buildRunView(new ContentStore(texts), run, { endpoint, search: DEFAULT_SEARCH, results: [] }),
  };
}

const first = [createUserMessage("Close issue 7.")];
const second = [...first, createToolCall("a"), createToolResult("a", createToolReferences("get_issue", "close_issue"))];
const third = [...second, createToolCall("b", "get_issue"), createToolResult("b", "Open.")];
const fourth = [...third, createToolCall("c", "get_issue"), createToolResult("c", "Still open.")];
const opening = [createLogLine(first, createToolCall("a")), createLogLine(second, createToolCall("b", "get_issue"))];

test("interleaved conversations with one opening are distinguished by their replies", async () => {
  const other = [...first, createToolCall("z"), createToolResult("z", createToolReferences("get_issue"))];
  const traffic = await loadTraffic(
    createLogLine(first, createToolCall("a")),
    createLogLine(first, createToolCall("z")),
    createLogLine(second, createToolCall("b", "get_issue")),
    createLogLine(other, createAssistantMessage("No.")),
    createLogLine(third, createAssistantMessage("Done.")),
  );
  expect(getConversationShapes(traffic)).toEqual(["012", "01"]);
  expect(getProblemTurns(traffic)).not.toHaveProperty("history-changed");
});

test("a retry is a branch, and a rejection names its rule", async () => {
  const bad = [...first, createToolCall("a"), createToolResult("a", createToolReferences("nothing"))];
  const traffic = await loadTraffic(
    createLogLine(first, "Overloaded", { status: 529 }),
    createLogLine(first, createToolCall("a")),
    createLogLine(bad, "Tool reference 'nothing' not found", { status: 400 }),
    opening[1],
  );
  expect(getConversationShapes(traffic)).toEqual(["0011"]);
  const refusals = traffic.getReport().findings.filter(({ rule }) => rule === "refused");
  expect(refusals.map(({ turns }) => turns.map(({ position }) => position))).toEqual([[0], [1]]);
  expect(getProblemTurns(traffic)).toMatchObject({ "unknown-reference": [2] });
  expect(getLeaves((await buildFirstRunView(traffic)).run)).toHaveLength(3);
});

test.each([
  ["system-changed", createLogLine(fourth, createAssistantMessage("Done."), { system: "Help now." })],
  [
    "tools-changed",
    createLogLine(fourth, createAssistantMessage("Done."), { tools: [createTool("new_tool"), ...TOOLS] }),
  ],
  [
    "history-changed",
    createLogLine(
      fourth.with(2, createToolResult("a", createToolReferences("get_issue"))),
      createAssistantMessage("Done."),
    ),
  ],
  [
    "history-changed",
    createLogLine([createUserMessage("A summary."), ...fourth.slice(-2)], createAssistantMessage("Done.")),
  ],
])("%s stays in its conversation, and is the same on the run's card", async (rule, last) => {
  const traffic = await loadTraffic(...opening, createLogLine(third, createToolCall("c", "get_issue")), last);
  expect(getConversationShapes(traffic)).toEqual(["0123"]);
  const listed = traffic.getReport().findings.find((problem) => problem.rule === rule);
  expect(listed).toMatchObject({ turns: [{ position: 3 }] });
  expect(listed.costUsd).toBeGreaterThan(0);
  expect((await buildFirstRunView(traffic)).view.steps[3].problems[0]).toMatchObject({ rule, tokens: listed.tokens });
});

test("headers separate subagents and side requests, and keep a compacted conversation together", async () => {
  const headers = { "x-claude-code-session-id": "s" };
  const traffic = await loadTraffic(
    createLogLine(first, createToolCall("a"), { headers }),
    createLogLine([createUserMessage("Write a title.")], createAssistantMessage("Issues"), { headers, tools: [] }),
    createLogLine(first, createAssistantMessage("Found."), { headers: { ...headers, "x-claude-code-agent-id": "x" } }),
    createLogLine(second, createAssistantMessage("Loaded."), { headers }),
    createLogLine([createUserMessage("So far: a search.")], createAssistantMessage("Done."), { headers }),
  );
  expect(getConversationShapes(traffic)).toEqual(["012", "0", "0"]);
  expect(traffic.getReport().conversations.map(({ kind }) => kind)).toEqual(["main", "side", "subagent"]);
});

test("searches, calls, unused tools and expiry are found, costliest first", async () => {
  const missed = [...first, createToolCall("a"), createToolResult("a", "Nothing.")];
  const loaded = [...missed, createToolCall("b"), createToolResult("b", createToolReferences("get_issue"))];
  const again = [...loaded, createToolCall("c"), createToolResult("c", createToolReferences("get_issue"))];
  const traffic = await loadTraffic(
    createLogLine(first, createToolCall("a"), { timestamp: 1000 }),
    createLogLine(missed, createToolCall("b"), { timestamp: 1001 }),
    createLogLine(loaded, createToolCall("c"), { timestamp: 1002 }),
    createLogLine(again, createToolCall("d", "close_issue"), { timestamp: 2000 }),
  );
  expect(getProblemTurns(traffic)).toEqual({
    "empty-search": [1],
    "repeated-search": [3],
    "cache-missed": [2, 3],
    "cache-expired": [4],
    "unloaded-call": [4],
    "unused-loaded": [3],
    "unused-up-front": [1],
  });
  const costs = traffic.getReport().findings.map(({ costUsd = 0 }) => costUsd);
  expect(costs).toEqual(costs.toSorted((a, b) => b - a));

  const listed = traffic.getReport().findings.filter(({ rule }) => rule.startsWith("unused"));
  const { unusedTools, target } = (await buildFirstRunView(traffic)).view;
  expect(
    unusedTools.map(([first, { title, tokens, excessCost }]) => [
      title,
      tokens,
      computeExcessCost(excessCost, target),
      first,
    ]),
  ).toEqual(listed.map(({ title, tokens, costUsd, turns }) => [title, tokens, costUsd, turns[0].position]));
});

test("without replies, a log's histories supply them and its last request is a draft", async () => {
  const { view } = await buildFirstRunView(
    await loadTraffic(createLogLine(first, undefined), createLogLine(second, undefined)),
  );
  expect(view.steps).toMatchObject([{ state: "sent", calls: [{ kind: "search" }] }, { state: "edited" }]);
});

test("traffic without its catalog has no recommendation until one is attached", async () => {
  const tools = [createTool("ToolSearch"), createTool("DeferredToolPlaceholder", { defer_loading: true })];
  const searched = [
    ...first,
    createToolCall("a", "ToolSearch"),
    createToolResult("a", createToolReferences("get_issue")),
  ];
  const traffic = await loadTraffic(
    createLogLine(first, createToolCall("a", "ToolSearch"), { tools }),
    createLogLine(searched, createToolCall("b", "get_issue"), { tools: [...tools, TOOLS[2]] }),
  );
  expect(traffic.getReport().conversations[0].partialCatalog).toBe(true);
  expect(buildHeadline(getRunTotals((await buildFirstRunView(traffic)).view))).toMatchObject({
    compares: false,
    lead: "No verdict",
  });
  const attached = ["x", "y", "z"].map((name) => ({ name, description: name, parameters: schema }));
  expect(buildHeadline(getRunTotals((await buildFirstRunView(traffic, attached)).view)).compares).toBe(true);
});

test("a request that was sent as one line opens pretty-printed, with the same value", async () => {
  const { run, texts } = await buildFirstRunView(await loadTraffic(...opening));
  const text = getChunkIdsAt(getBranch(run), 1)
    .map((id) => texts[id])
    .join("");
  expect(text).toContain('\n  "messages": [\n    {');
  expect(JSON.stringify(JSON.parse(text))).toBe(JSON.stringify(JSON.parse(opening[1]).request));
});

const createHar = (...responses) =>
  JSON.stringify({
    log: {
      entries: responses.map(([status, text, mimeType = "application/json"], index) => ({
        startedDateTime: new Date(index * 1000).toISOString(),
        request: {
          method: "POST",
          url: "https://api.openai.com/v1/chat/completions",
          headers: [],
          postData: { text: JSON.stringify({ model: "gpt-5.4", messages: [createUserMessage(`Task ${index}`)] }) },
        },
        response: { status, headers: [], content: { text, mimeType } },
      })),
    },
  });

test.each([
  ["refused", "a 401", [401, '{"error":{"message":"Bad key"}}']],
  ["refused", "a gateway timeout", [504, "<html><title>Timeout</title></html>", "text/html"]],
  ["failed-request", "status 0", [0, ""]],
  ["failed-request", "a cut body", [200, '{"choices":[{"mess']],
  ["failed-request", "a cut stream", [200, 'data: {"choices":[{"delta":{"content":"He"}}]}\n\n', "text/event-stream"]],
])("%s: %s is a warning and is not billed", async (rule, _, response) => {
  const { code, report } = await checkLog(createHar(response, response));
  expect(report.findings).toMatchObject([{ rule, severity: "warning", conversationCount: 2 }]);
  expect(report.summary).toMatchObject({ requestCount: 2, failedCount: 2, promptTokens: 0, costUsd: 0 });
  expect(code).toBe(1);
});

test("each distinct failure is its own finding", async () => {
  const { report } = await checkLog(createHar([401, "{}"], [500, "{}"], [0, ""], [500, "{}"]));
  expect(report.findings.map(({ message, turns }) => `${message.split(":")[0]} × ${turns.length}`)).toEqual([
    "HTTP 401 × 1",
    "HTTP 500 × 2",
    "No reply arrived × 1",
  ]);
});

test("a reply that the log saved empty is not a failure", async () => {
  const { code, report } = await checkLog(createHar([200, ""], [200, ""]));
  expect([code, report.findings, report.summary.source]).toEqual([0, [], "estimated"]);
});

test("a call to an unloaded tool is one problem, whether or not a later request repeats it", async () => {
  const called = [...first, createToolCall("a", "get_issue"), createToolResult("a", "Open.")];
  const last = createLogLine(first, createToolCall("a", "get_issue"));
  expect((await checkLog(last)).code).toBe(1);
  for (const lines of [[last], [last, createLogLine(called, createAssistantMessage("Open."))]])
    expect(getProblemTurns(await loadTraffic(...lines))["unloaded-call"]).toEqual([1]);
});

test("a call that was made while its tool was up front is no problem once the tool is deferred", async () => {
  const called = [...first, createToolCall("a", "get_issue"), createToolResult("a", "Open.")];
  const traffic = await loadTraffic(
    createLogLine(first, createToolCall("a", "get_issue"), { tools: TOOLS.map(({ name }) => createTool(name)) }),
    createLogLine(called, createAssistantMessage("Open.")),
    createLogLine(
      [...called, createAssistantMessage("Open."), createUserMessage("Thanks.")],
      createAssistantMessage("OK."),
    ),
  );
  expect(getProblemTurns(traffic)).toHaveProperty("tools-changed");
  expect(getProblemTurns(traffic)).not.toHaveProperty("unloaded-call");
});

test("a model with no price is named, and the rest is priced", async () => {
  const unpriced = createLogLine([createUserMessage("Other")], createAssistantMessage("Hi."), { model: "house-model" });
  const [alone, mixed, none] = [
    await checkLog(opening[0]),
    await checkLog(`${opening[0]}\n${unpriced}`),
    await checkLog(unpriced),
  ];
  expect(alone.report.summary.costUsd).toBeCloseTo((5600 * 3 + 20 * 15) / 1e6, 9);
  expect(mixed.report.summary).toMatchObject({
    costUsd: alone.report.summary.costUsd,
    unpricedModels: ["house-model"],
  });
  expect(describeTraffic(mixed.report)).toContain("No price is known for house-model, which the cost omits.");
  expect(none.report.summary.costUsd).toBeUndefined();
});

test("a damaged log gives what could be read, names the loss and exits 2", async () => {
  const { code, report } = await checkLog([opening[0], '{"request":', opening[1]].join("\n"));
  expect([code, report.summary.requestCount]).toEqual([2, 2]);
  expect(report.omissions).toMatchObject([{ kind: "damaged-line", count: 1, location: "line 2", incomplete: true }]);
});

test("a change to a prompt that is too short to cache is reported, without a cost", async () => {
  const messages = [...first, createAssistantMessage("Done."), createUserMessage("Thanks.")];
  const lines = [first, messages].map((each, minute) =>
    createLogLine(each, createAssistantMessage("Done."), { tools: [], system: `It is 9:0${minute}.` }).replace(
      "5600",
      "40",
    ),
  );
  expect((await checkLog(lines.join("\n"))).report.findings).toMatchObject([
    { rule: "system-changed", tokens: undefined },
  ]);
});

test("an opened run has the problems of its report, and every one says what to do", async () => {
  const missed = [...first, createToolCall("a"), createToolResult("a", "Nothing.")];
  const traffic = await loadTraffic(
    opening[0],
    createLogLine(missed, createToolCall("b", "get_issue"), { system: "Now." }),
  );
  const { steps, unusedTools } = (await buildFirstRunView(traffic)).view;
  const listRules = (problems) => problems.map(({ rule, tokens }) => `${rule} ${tokens}`).toSorted();
  for (const { position, problems } of traffic.getReport().requests) {
    const unused = unusedTools.flatMap(([turnIndex, problem]) => (turnIndex === position ? problem : []));
    expect(listRules([...steps[position].problems, ...unused])).toEqual(listRules(problems));
    for (const { title, fix, advice } of problems) expect(title && (fix ?? advice)).toBeTruthy();
  }
});
