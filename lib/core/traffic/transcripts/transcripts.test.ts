import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { executeCommand } from "@/lib/cli/commands/check-command";
import { checkLog } from "@/lib/cli/testing/check-log";
import { runCommand } from "@/lib/cli/testing/run-command";
import { readLog } from "@/lib/core/traffic/read-log";
import { findLeaks, MADE_UP_SECRETS } from "@/lib/core/traffic/testing/made-up-secrets";
import {
  createClaudeReply,
  createClaudeRow,
  createCodexMessage,
  createCodexRow,
  createCodexUsage,
  createToolSchema,
  toJsonLines,
} from "@/lib/core/traffic/testing/transcript-rows";
import { buildToolTables } from "@/lib/core/traffic/tool-totals";
import { buildTrafficHeadline, describeTraffic, describeTranscriptLimits } from "@/lib/core/traffic/traffic-summary";
import { readFiles } from "@/lib/features/record/traffic-jobs";

const TEXT = { type: "text", text: "Done." };
const createPrompt = (content, fields = {}) => createClaudeRow("user", { message: { content }, ...fields });
const createCall = (id, name) => ({ type: "tool_use", id, name, input: {} });
const createAttachment = (attachment) => createClaudeRow("attachment", { attachment });
const createItem = (payload) => createCodexRow("response_item", payload);
const checkRows = (rows) => checkLog(toJsonLines(rows));
const readDirectory = async (files) =>
  (
    await readFiles(
      "key",
      Object.entries(files).map(([name, rows]) => new File([toJsonLines(rows)], name, { lastModified: 0 })),
    )
  ).value;

const CLAUDE_ROWS = [
  { type: "permission-mode", sessionId: "session" },
  { type: "mode", sessionId: "session" },
  createPrompt("Caveat.", { isMeta: true }),
  createPrompt("<system-reminder>A note.</system-reminder> Find order 7."),
  createAttachment({ type: "deferred_tools_delta", addedNames: ["mcp__shop__get_order", "mcp__shop__list_orders"] }),
  createAttachment({
    type: "prompt_snapshot",
    tools: ["Read", "ToolSearch"].map((name) => ({ schema: createToolSchema(name) })),
  }),
  createClaudeReply("1", TEXT, { written: 9000, output: 1 }),
  createClaudeReply("1", createCall("a", "ToolSearch"), { written: 9000, output: 30 }),
  createAttachment({
    type: "deferred_tools_record",
    entries: ["mcp__shop__get_order", "mcp__shop__list_orders"].map((name) => createToolSchema(name)),
  }),
  createClaudeReply("2", createCall("b", "mcp__shop__get_order"), { cached: 9000, written: 500 }),
  createClaudeReply("3", TEXT, { cached: 9500, written: 100 }),
];

const CODEX_USAGE = [
  createCodexUsage("1", 7000, { written: 7000 }),
  createCodexUsage("2", 14_300, { cached: 6912, written: 388 }),
];
const CODEX_ROWS = [
  createCodexRow("session_meta", { id: "root" }),
  createCodexRow("turn_context", { model: "gpt-5.5" }),
  createCodexMessage("user", "<environment_context>bash</environment_context>"),
  createCodexMessage("user", "# AGENTS.md instructions"),
  createCodexMessage("user", "Find order 7."),
  createItem({ type: "tool_search_call", arguments: { query: "order" } }),
  CODEX_USAGE[0][0],
  createItem({
    type: "tool_search_output",
    tools: [{ type: "namespace", name: "mcp__shop", tools: [{ type: "function", name: "get_order", parameters: {} }] }],
  }),
  CODEX_USAGE[0][1],
  CODEX_USAGE[0][1],
  createItem({ type: "function_call", name: "get_order", namespace: "mcp__shop" }),
  ...CODEX_USAGE[1],
];
const OLDER_CODEX_ROWS = CODEX_ROWS.filter(({ type }) => type !== "token_usage_record");

test("Claude Code: a reply that spans rows is billed once, with its searches, loaded tools and calls", async () => {
  const { code, report } = await checkRows(CLAUDE_ROWS);
  expect(report.summary).toMatchObject({
    requestCount: 3,
    searchCount: 1,
    promptTokens: 28_109,
    cachedTokens: 18_500,
    outputTokens: 70,
  });
  expect(report.summary.costUsd).toBeCloseTo((9 * 3 + 9600 * 3.75 + 18_500 * 0.3 + 70 * 15) / 1e6, 9);
  expect(report.conversations).toMatchObject([{ title: "Find order 7.", method: "native", transcript: "Claude Code" }]);
  // The user cannot choose what the agent's search loads, so the uncalled tool is not a finding.
  expect(report.findings).toEqual([]);
  expect(buildToolTables(report).tools.at(-1)[0]).toBe("Read (built in)");
  expect(report.servers).toMatchObject([{ name: "shop", toolCount: 2, callCount: 1 }]);
  expect([code, report.omissions]).toEqual([0, []]);
});

test.each([
  ["usage records", CODEX_ROWS],
  ["only token_count events", OLDER_CODEX_ROWS],
])("Codex with %s: each request is billed once", async (_, rows) => {
  const { report } = await checkRows(rows);
  expect(report.summary).toMatchObject({ requestCount: 2, searchCount: 1, promptTokens: 14_300, cachedTokens: 6912 });
  expect(report.conversations).toMatchObject([{ title: "Find order 7.", method: "native", model: "gpt-5.5" }]);
  expect(report.tools).toMatchObject([{ name: "mcp__shop__get_order", server: "shop", callCount: 1 }]);
  expect(report.tools[0].promptTokens).toBe(report.tools[0].schemaTokens);
  expect(report.findings).toEqual([]);
});

test("Codex in code mode: the tools that the code calls are counted", async () => {
  const { report } = await checkRows([
    ...CODEX_ROWS.slice(0, 2),
    createItem({ type: "additional_tools", tools: [{ type: "custom", name: "exec" }] }),
    createItem({ type: "custom_tool_call", name: "exec", input: "await tools.mcp__shop__get_order({})" }),
    ...CODEX_USAGE[0],
  ]);
  expect(report.conversations[0].method).toBe("code-mode");
  expect(report.servers).toMatchObject([{ name: "shop", callCount: 1 }]);
});

test("a resumed or forked session does not repeat its parent's usage, and subagents are not conversations", async () => {
  const report = await readDirectory({
    "1.jsonl": CLAUDE_ROWS,
    "2.jsonl": [...CLAUDE_ROWS, createClaudeReply("4", TEXT, { cached: 9600 })],
    "3.jsonl": [{ ...createClaudeReply("5", TEXT), isSidechain: true, agentId: "helper" }],
    "4.jsonl": OLDER_CODEX_ROWS,
    "5.jsonl": [
      createCodexRow("session_meta", { id: "fork", forked_from_id: "root", source: { subagent: "review" } }),
      ...OLDER_CODEX_ROWS,
      createCodexUsage("3", 22_000, { written: 7700 })[1],
    ],
  });
  expect(report.conversations.map(({ kind, requests }) => `${kind} ${requests.length}`)).toEqual([
    "main 3",
    "main 1",
    "subagent 1",
    "main 2",
    "subagent 1",
  ]);
  expect(report.summary).toMatchObject({ conversationCount: 3, requestCount: 8 });
});

test("usage shows cache losses with their cause, but compaction is not a problem", async () => {
  const { report } = await checkRows([
    createClaudeReply("1", TEXT, { written: 9000 }),
    createClaudeReply("2", TEXT, { written: 9100, seconds: 10 }),
    createClaudeReply("3", TEXT, { written: 9200, seconds: 900 }),
    createClaudeRow("system", { subtype: "compact_boundary" }),
    createClaudeReply("4", TEXT, { written: 4000, seconds: 910 }),
    createClaudeReply("5", TEXT, { written: 4100, seconds: 920, model: "claude-opus-4-5" }),
    {
      ...createClaudeReply("6", { type: "text", text: "API Error: 529" }, { model: "<synthetic>" }),
      isApiErrorMessage: true,
    },
  ]);
  expect(report.requests.map(({ problems }) => problems.map(({ rule, tokens }) => [rule, tokens]))).toEqual([
    [],
    [["cache-missed", 9000]],
    [["cache-expired", 9100]],
    [],
    [["model-changed", 4000]],
    [["failed-request", undefined]],
  ]);
  expect(report.requests[1].problems[0].advice).toContain("deferlab record");
  expect(report.requests[1].problems[0].costUsd).toBeCloseTo((9000 * (3.75 - 0.3)) / 1e6, 9);
  expect([report.requests[3].compacted, report.summary.failedCount]).toEqual([true, 1]);
});

test("Claude Code: side requests are billed, and do not count as cache losses of each other", async () => {
  const createRows = (uuid) =>
    [
      { sent: { model: "claude-sonnet-4-5" } },
      { came: { usage: { input_tokens: 9000, cache_creation_input_tokens: 2000, output_tokens: 5 } } },
    ].map((fields) => ({
      ...createAttachment({ type: "model_call", source: "compact", ...fields }),
      isSidechain: true,
      agentId: "model-calls",
      uuid,
    }));
  const report = await readDirectory({ "1.jsonl": CLAUDE_ROWS, "calls.jsonl.record": ["a", "b"].flatMap(createRows) });
  expect(report.summary).toMatchObject({ conversationCount: 1, promptTokens: 28_109 + 22_000, unpricedModels: [] });
  expect(report.findings).toEqual([]);
  expect(describeTraffic(report)).toContain("That includes 2 side requests.");
  expect(describeTranscriptLimits(report)).not.toContain("Codex");
});

test("Claude Code: a fork that is read first keeps its parent's usage, and is not titled by its summary", async () => {
  const original = createClaudeReply("3", TEXT);
  const copy = { ...original, message: { ...original.message, usage: { input_tokens: 0, output_tokens: 0 } } };
  const summary = createPrompt("A summary.", { isCompactSummary: true });
  const report = await readDirectory({
    "1.jsonl": [summary, copy, createPrompt("Find order 8."), createClaudeReply("4", TEXT, { written: 997 })],
    "2.jsonl": CLAUDE_ROWS,
  });
  expect(report.summary).toMatchObject({ requestCount: 4, promptTokens: 28_109 + 1000 });
  expect(report.conversations[0].title).toBe("Find order 8.");
});

test("Codex: a repeated response id is billed each time, and a summary request is not a cache loss", async () => {
  const createRecord = (turnTotal) => {
    const [record] = createCodexUsage("same", turnTotal, { written: 7000 });
    return { ...record, payload: { ...record.payload, turn_token_usage: { input_tokens: turnTotal } } };
  };
  const compaction = createCodexRow("compacted", { message: "A summary." });
  const rows = [...CODEX_ROWS.slice(0, 2), createRecord(7000), createRecord(14_000), compaction, createRecord(21_000)];
  const { report } = await checkRows(rows);
  expect([report.summary.promptTokens, report.findings]).toEqual([21_000, []]);
  expect(describeTraffic(report)).toContain("That includes 1 compaction.");
  expect(buildTrafficHeadline(report).detail).toContain("run the agent under deferlab record");
  const mixed = await readDirectory({ "1.jsonl": rows, "2.jsonl": CODEX_ROWS });
  expect(buildTrafficHeadline(mixed).title).toBe("This agent defers its tools in 1 conversation of 2");
});

test.each(["\r\n", "\r"])("a transcript with the line ending %j has the same totals", async (lineEnding) => {
  const { report } = await checkLog(toJsonLines(CLAUDE_ROWS).replaceAll("\n", lineEnding));
  expect(report.summary.promptTokens).toBe(28_109);
});

test("unknown rows are counted, and a damaged one makes the input incomplete", async () => {
  const text = toJsonLines([...CLAUDE_ROWS, { type: "novelty" }, { type: "other" }]);
  const { code, report } = await checkLog(text);
  expect([code, report.omissions]).toMatchObject([0, [{ kind: "unknown-row", count: 2, location: 'type "novelty"' }]]);
  const damaged = await checkLog(`${text}{"type":"assist`);
  expect([damaged.code, damaged.report.summary]).toEqual([2, report.summary]);
});

test.each(["GITHUB", "ANTHROPIC", "BASETEN_API_KEY"])(
  "the secret %s is masked wherever a transcript's text is shown",
  async (name) => {
    const secret = `${name}=${MADE_UP_SECRETS[name]}`;
    const report = await readDirectory({
      "1.jsonl": [
        createPrompt(`${"Use this. ".repeat(8)}${secret}`),
        createClaudeReply("1", createCall("a", "ToolSearch")),
        createPrompt([], { toolUseResult: { query: secret, matches: [] } }),
        { ...createClaudeReply("2", { type: "text", text: secret }), isApiErrorMessage: true },
      ],
      "2.jsonl": [CODEX_ROWS[0], createCodexMessage("user", secret), ...CODEX_USAGE[0]],
    });
    expect(report.findings.map(({ rule }) => rule).toSorted()).toEqual(["failed-request", "missed-search"]);
    expect(report.conversations[1].title).toContain("hidden]");
    expect(findLeaks(JSON.stringify(report))).toEqual([]);
  },
);

test("check reads a directory at any depth, and skips the agent's other files", async () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), "deferlab-"));
  const files = {
    "projects/shop/session.jsonl": toJsonLines(CLAUDE_ROWS),
    "projects/shop/empty.jsonl": toJsonLines([{ type: "summary", leafUuid: "x" }]),
    "projects/shop/session/tool-results/image.png": Buffer.from([0x89, 0xff, 0xfe]),
    "sessions/2026/01/01/rollout-1.jsonl": `\ufeff${toJsonLines(CODEX_ROWS).replaceAll("\n", "\r\n")}`,
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory.path, name)), { recursive: true });
    writeFileSync(join(directory.path, name), content);
  }
  const { code, stdout } = await runCommand(executeCommand, directory.path);
  expect(code).toBe(0);
  expect(stdout).not.toContain("skipped");
  expect(stdout).toMatch(
    /^This agent defers its tools[^]*A transcript holds usage[^]*5 requests in 2 conversations took 42,409/,
  );
});

test("reading reports its progress, and stops when it is cancelled", async () => {
  const files = [new File([toJsonLines(CLAUDE_ROWS)], "session.jsonl")];
  const updates = [];
  await expect(readFiles("key", files, (update) => updates.push(update) === 0)).rejects.toThrow("cancelled");
  expect(updates).toEqual([{ phase: "Reading", ratio: 0 }]);
});

test("a row with any value in any field never stops the rest of its file", async () => {
  const withValue = (value, index, replacement) => {
    let count = 0;
    return JSON.stringify(value, (_, member) => (count++ === index ? replacement : member));
  };
  const property = fc.asyncProperty(
    fc.constantFrom(CLAUDE_ROWS, CODEX_ROWS),
    fc.nat(),
    fc.nat(20),
    fc.jsonValue(),
    async (rows, rowIndex, fieldIndex, value) => {
      const text = `${toJsonLines(rows)}${withValue(rows[rowIndex % rows.length], fieldIndex, value)}`;
      const log = await readLog([{ name: "log", bytes: () => [Buffer.from(text)] }]);
      expect(log.value.omissions.map(({ kind }) => kind)).not.toContain("unreadable-file");
      expect(log.value.transcripts[0].turns.length).toBeGreaterThan(1);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
