import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { executeCommand } from "@/lib/cli/commands/check-command";
import { checkLog } from "@/lib/cli/testing/check-log";
import { runCommand } from "@/lib/cli/testing/run-command";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { ContentStore } from "@/lib/core/run/content-store";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { sumValues } from "@/lib/core/util/numbers";
import { openConversation } from "@/lib/features/record/traffic-jobs";
import { compareTraffic } from "./compare-traffic";
import { recordAgent } from "./testing/record-agent";
import { buildTrafficHeadline, summarizeDeferral } from "./traffic-summary";

const TASKS = [1, 2, 3, 4, 5, 6].map((number) => `Check order ${number}.`);

async function checkAgainstBaseline(after, before, ...args) {
  using directory = mkdtempDisposableSync(join(tmpdir(), "deferlab-"));
  const paths = ["after", "before"].map((name) => join(directory.path, name));
  [after, before].forEach((text, index) => writeFileSync(paths[index], text));
  const { code, stdout } = await runCommand(executeCommand, paths[0], "--baseline", paths[1], ...args);
  return { code, stdout, ...(args.includes("--json") && JSON.parse(stdout)) };
}

test("six conversations that carry the same unused tools have one finding, with the cost of all", async () => {
  const { report } = await checkLog(recordAgent(TASKS));
  const one = (await checkLog(recordAgent(TASKS.slice(0, 1)))).report;
  const [findings, [single]] = [report, one].map((each) =>
    each.findings.filter(({ rule }) => rule === "unused-up-front"),
  );
  expect(findings).toMatchObject([
    { title: "39 tools sent up front and never called", conversationCount: 6, tokens: 6 * single.tokens },
  ]);
  expect(findings[0].costUsd).toBeCloseTo(6 * single.costUsd, 9);
  expect(buildTrafficHeadline(report)).toEqual({
    title: "This agent does not defer its tools",
    detail: expect.stringMatching(
      /^Deferring would save about \$[\d.]+, \d+% of the bill\. The cache hit rate is 6\d%\.$/,
    ),
  });
  expect(report.servers).toMatchObject([{ name: "shop", toolCount: 40, callCount: 12 }]);
  const [called, ...others] = report.tools.toSorted((a, b) => b.callCount - a.callCount);
  expect(called).toMatchObject({
    name: "mcp__shop__tool_0",
    promptTokens: 18 * called.schemaTokens,
    keepUpFront: true,
  });
  expect(others.filter(({ keepUpFront }) => keepUpFront)).toEqual([]);
});

test("an agent that defers is shown its saving, which is that of the opened run", async () => {
  const { report } = await checkLog(recordAgent(TASKS.slice(0, 1), { defer: true }));
  expect(buildTrafficHeadline(report).title).toMatch(/^This agent defers its tools, which saved \d\d% of the bill$/);
  const { run, texts } = (await openConversation(1, undefined, [])).value;
  const endpoint = { id: "simulator", name: "Simulator", provider: "baseten" };
  const { steps } = await buildRunView(new ContentStore(texts), run, { endpoint, search: DEFAULT_SEARCH, results: [] });
  const expected = sumValues(steps.map(({ tokens }) => (tokens?.everyTool?.prompt ?? 0) - (tokens?.prompt ?? 0)));
  expect(summarizeDeferral(report).saved.tokens / expected).toBeCloseTo(1, 2);
});

test("following the advice and recording again shows the saving, the same in check as on the page", async () => {
  const [before, after] = [recordAgent(TASKS), recordAgent(TASKS.slice(0, 2), { defer: true })];
  const [baseline, { report }] = [(await checkLog(before)).report, await checkLog(after)];
  const output = await checkAgainstBaseline(after, before, "--json");
  expect(output).toMatchObject({ code: 0, baseline: baseline.summary, comparison: compareTraffic(baseline, report) });
  expect(output.comparison).toMatchObject({
    measure: "costUsd",
    before: { requestCount: 3, searchCount: 0, costUsd: baseline.summary.costUsd / 6 },
    after: { requestCount: 4, searchCount: 1, costUsd: report.summary.costUsd / 2 },
    conversations: [{ title: TASKS[0] }, { title: TASKS[1] }],
  });
  expect((await checkAgainstBaseline(after, before)).stdout).toMatch(/^The cost per conversation fell by \d\d%\./);
  expect(await checkAgainstBaseline(before, after)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("limit of 10%"),
  });
});

test("the limit applies per conversation, and to tokens if a model has no price", async () => {
  const record = (tasks, scale) => recordAgent(tasks, { model: "house-model", scale });
  const before = record(TASKS.slice(0, 2), 10);
  const getExitCode = async (after, ...args) => (await checkAgainstBaseline(after, before, ...args)).code;
  expect((await checkAgainstBaseline(before, before, "--json")).comparison.measure).toBe("promptTokens");
  expect(await getExitCode(record(TASKS, 11))).toBe(0);
  expect(await getExitCode(record(TASKS.slice(2), 12))).toBe(1);
  expect(await getExitCode(record(TASKS, 12), "--max-increase", "20")).toBe(0);
  expect(await getExitCode(record([TASKS[0]], 12) + record([TASKS[1]], 1))).toBe(1);
  expect((await checkAgainstBaseline(before, `${before}{"request":`)).code).toBe(2);
});

test.each([
  [["--max-increase", "5"], "--max-increase needs --baseline."],
  [["--baseline", "before", "--max-increase", "much"], 'not "much"'],
])("check %j is refused", async (args, message) => {
  await expect(executeCommand(["after", ...args])).rejects.toThrow(message);
});

test("two MCP servers' tools of one name are counted apart in Codex's traffic", async () => {
  const tool = { type: "function", name: "search", description: "Searches.", parameters: { type: "object" } };
  const tools = ["mcp__shop", "mcp__wiki"].map((name) => ({ type: "namespace", name, description: "", tools: [tool] }));
  const request = { model: "gpt-5.5", instructions: "You are Codex, in a test.", input: "Find order 7.", tools };
  const call = { type: "function_call", call_id: "a", namespace: "mcp__wiki", name: "search", arguments: "{}" };
  const response = {
    object: "response",
    status: "completed",
    output: [call],
    usage: { input_tokens: 90, output_tokens: 9 },
  };
  const { report } = await checkLog(
    JSON.stringify({ url: "https://api.openai.com/v1/responses", request, status: 200, response }),
  );
  expect(Object.fromEntries(report.tools.map(({ name, callCount }) => [name, callCount]))).toEqual({
    mcp__shop__search: 0,
    mcp__wiki__search: 1,
  });
});

test("tasks with a long common preamble are compared separately", async () => {
  const tasks = TASKS.slice(0, 2).map((task) => `${"Be brief. ".repeat(20)}${task}`);
  const { report } = await checkLog(recordAgent(tasks));
  expect(compareTraffic(report, report).conversations).toHaveLength(2);
});

test("an agent that only searches claims no saving", async () => {
  const [searchExchange] = recordAgent(TASKS, { defer: true }).split("\n");
  expect(buildTrafficHeadline((await checkLog(searchExchange)).report)).toEqual({
    title: "This agent defers its tools",
    detail: expect.stringContaining("no search led to a tool call"),
  });
});
