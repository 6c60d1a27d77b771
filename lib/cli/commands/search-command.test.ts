import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { InferenceSession } from "onnxruntime-web";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { runCommand } from "@/lib/cli/testing/run-command";
import { TOOLS } from "@/lib/core/search/testing/tools";
import { createTemporaryDirectory } from "@/lib/server/testing/test-services";
import { writeTinyModel } from "@/lib/server/testing/write-tiny-model";
import { executeCommand } from "./search-command";

const directory = mkdtempSync(join(tmpdir(), "deferlab-search-"));
afterAll(() => rmSync(directory, { recursive: true }));

function writeTestFile(name, content) {
  writeFileSync(join(directory, name), typeof content === "string" ? content : JSON.stringify(content));
  return join(directory, name);
}

const catalog = writeTestFile("tools.json", TOOLS);
const queries = writeTestFile("queries.csv", "query,gold\nrain,get_weather\nkite,click\norder pizza,[]\n");
const runSearch = (...args) => runCommand(executeCommand, catalog, ...args);

test("--json prints what a run would load, a line for each query", async () => {
  expect(await runSearch("--queries", queries, "--json")).toMatchObject({
    code: 0,
    stdout: '{"query":"rain","tools":["get_weather"]}\n{"query":"kite","tools":[]}\n{"query":"order pizza","tools":[]}',
  });
});

test("tools that were set aside or are on another page are named on standard error", async () => {
  const page = writeTestFile("page.json", {
    tools: [{ name: "a", inputSchema: { type: "array" } }, ...TOOLS],
    nextCursor: "2",
  });
  const { stdout, stderr } = await runCommand(executeCommand, page, "--query", "rain", "--json");
  expect(stdout).toBe('{"query":"rain","tools":["get_weather"]}');
  expect(stderr).toMatch(/\(a\) was set aside.*\nThe list.* is partial/);
});

test("a tool that is up front is not loaded", async () => {
  const flagged = writeTestFile(
    "flagged.json",
    TOOLS.map((tool) => ({ ...tool, defer_loading: tool.name !== "get_weather" })),
  );
  expect((await runCommand(executeCommand, flagged, "--query", "rain", "--json")).stdout).toBe(
    '{"query":"rain","tools":[]}',
  );
});

test("takes a strategy and a limit, and reports a bad pattern on its line", async () => {
  const { stdout } = await runSearch(
    "--query",
    "^create",
    "--query",
    "(",
    "--strategy",
    "regex",
    "--limit",
    "2",
    "--json",
  );
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual([
    { query: "^create", tools: ["create_pull_request", "create_issue"] },
    { query: "(", tools: [], error: expect.stringContaining("not valid") },
  ]);
});

test("the report has each miss, and each strategy's figures", async () => {
  const { stdout } = await runSearch("--queries", queries, "--compare");
  expect(stdout).toContain("kite\n  loads nothing\n  misses click: No word of the query matches it.");
  expect(stdout).toMatch(/Deferlab +50\.0% +50\.0% +1 of 1 +0\.3 +\d+\nPlain BM25 +0\.0% +0\.0% +0 of 1/);
});

test("one query shows why each tool matched", async () => {
  expect((await runSearch("--query", "rain")).stdout).toMatch(/get_weather +yes +[\d.]+ +\d+ +rain → weather topic/);
});

test("--min-recall fails below the minimum only", async () => {
  expect((await runSearch("--queries", queries, "--min-recall", "0.5", "--json")).code).toBe(0);
  expect(await runSearch("--queries", queries, "--min-recall", "0.9", "--json")).toMatchObject({
    code: 1,
    stderr: "Recall is 50.0%, below the minimum of 90.0%.",
  });
});

test("--before shows what an edit changed", async () => {
  const edited = writeTestFile(
    "edited.json",
    TOOLS.map((tool) => (tool.name === "click" ? { ...tool, hints: ["fly a kite"] } : tool)),
  );
  const { stdout } = await runCommand(executeCommand, edited, "--queries", queries, "--before", catalog);
  expect(stdout).toContain("Recall was 50.0% and is 100.0%. 1 query loads other tools.\n  better: kite  +click");
});

test("--min-recall ignores a query's own hint, and --json shows what a run loads with it", async () => {
  const hinted = writeTestFile(
    "hinted.json",
    TOOLS.map((tool) => (tool.name === "click" ? { ...tool, hints: ["Kite"] } : tool)),
  );
  expect(await runCommand(executeCommand, hinted, "--queries", queries, "--min-recall", "0.9", "--json")).toMatchObject(
    {
      code: 1,
      stdout: expect.stringContaining('{"query":"kite","tools":["click"]}'),
      stderr: "Recall is 50.0%, below the minimum of 90.0%.",
    },
  );
});

test("a query that expects an unknown tool is named and not scored", async () => {
  const runQueries = (text) =>
    runSearch("--queries", writeTestFile("unknown.csv", `query,gold\n${text}`), "--min-recall", "1");
  expect(await runQueries("rain,get_weather\nkite,fly")).toMatchObject({
    code: 0,
    stderr: 'Not scored: 1 of 2 queries. The first is "kite": It expects fly, which the catalog does not have.',
  });
  expect((await runQueries("kite,fly")).code).toBe(2);
});

test("--audit lists the tools that are hard to find", async () => {
  const { stdout } = await runCommand(
    executeCommand,
    writeTestFile("blank.json", [{ name: "x_y", parameters: {} }]),
    "--audit",
  );
  expect(stdout).toContain('x_y is hard to find ("x_y")');
});

test.each([
  [[], /Give --queries/],
  [["--query", "a", "--strategy", "fuzzy"], /--strategy is one of/],
  [["--query", "a", "--limit", "0"], /--limit is a whole number/],
  [["--queries", queries, "--min-recall", "90"], /from 0 to 1/],
  [["--query", "a", "--min-recall", "0.9"], /needs --queries with expected tools/],
  [["--queries", queries, "--json", "--compare"], /one kind of line/],
  [["--queries", writeTestFile("bad.jsonl", '{"query": "a"}\n{')], /bad\.jsonl: .*line 2/i],
])("rejects %j", (args, cause) => expect(runSearch(...args)).rejects.toThrow(cause));

test("--results is scored beside Deferlab, and gated", async () => {
  const lines = ['{"query":"rain","tools":["click"]}', '{"query":"kite","tools":["click"]}'];
  const completeResults = writeTestFile("results.jsonl", [...lines, '{"query":"order pizza","tools":[]}'].join("\n"));
  const { code, stdout } = await runSearch("--queries", queries, "--results", completeResults, "--min-recall", "0.6");
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /misses get_weather: That search did not return it[^]*Deferlab.*\nPlain BM25.*\nYour search +50.0%/,
  );
  const partialArgs = ["--queries", queries, "--results", writeTestFile("part.jsonl", lines[1])];
  expect(await runSearch(...partialArgs)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Deferlab +0.0%[^]*Your search +100.0%[^]*Not scored: 2 of 3/),
  });
  expect(await runSearch(...partialArgs, "--min-recall", "0.6")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Not scored: 2 of 3"),
  });
});

test("--url scores the documented server, on a loopback embeddings endpoint", async () => {
  const topicPatterns = [/rain|weather/i, /kite|click/i];
  const embeddings = createServer(async (request, response) => {
    const { input } = await json(request);
    const data = input.map((text, index) => ({
      index,
      embedding: topicPatterns.map((each) => Number(each.test(text))),
    }));
    response.end(JSON.stringify({ data: data.reverse() }));
  });
  await once(embeddings.listen(0, "127.0.0.1"), "listening");
  const env = { OPENAI_BASE_URL: `http://127.0.0.1:${embeddings.address().port}/v1`, PORT: "0" };
  const server = spawn(process.execPath, ["docs/search-server.mjs", catalog], { env });
  onTestFinished(() => void (server.kill(), embeddings.close()));
  const url = String(await once(server.stdout, "data")).trim();
  const { code, stdout } = await runSearch("--queries", queries, "--url", url, "--min-recall", "1");
  expect(code).toBe(0);
  expect(stdout).toMatch(/Median latency[^]*Your search +100.0% +100.0% +1 of 1 .*s\n/);
});

test("--strategy hybrid uses the model in DEFERLAB_EMBEDDING_MODEL, and --compare alone does not load it", async () => {
  const modelDirectory = createTemporaryDirectory();
  vi.stubEnv("DEFERLAB_EMBEDDING_MODEL", modelDirectory);
  vi.stubEnv("DEFERLAB_DATA_DIR", createTemporaryDirectory());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await runSearch("--query", "brolly", "--compare")).stdout).not.toContain("Hybrid");
  await expect(runSearch("--query", "brolly", "--strategy", "hybrid")).rejects.toThrow(modelDirectory);
  writeTinyModel(modelDirectory, [["weather", "brolly"]]);
  expect(await runSearch("--query", "brolly", "--strategy", "hybrid", "--json")).toEqual({
    code: 0,
    stdout: '{"query":"brolly","tools":["get_weather"]}',
    stderr: "",
  });
  expect((await runSearch("--audit", "--strategy", "hybrid")).stderr).toBe("");
});

test("--strategy hybrid embeds a tool again only if its text or the model changed, or the cache is corrupt", async () => {
  const [modelDirectory, dataDirectory] = [createTemporaryDirectory(), createTemporaryDirectory()];
  vi.stubEnv("DEFERLAB_EMBEDDING_MODEL", writeTinyModel(modelDirectory, [["weather", "brolly"]]));
  vi.stubEnv("DEFERLAB_DATA_DIR", dataDirectory);
  const runSpy = vi.spyOn(InferenceSession.prototype, "run");
  onTestFinished(() => void (vi.unstubAllEnvs(), runSpy.mockRestore()));
  async function countInferences(path = catalog) {
    runSpy.mockClear();
    const { stdout } = await runCommand(executeCommand, path, "--query", "brolly", "--strategy", "hybrid", "--json");
    expect(stdout).toBe('{"query":"brolly","tools":["get_weather"]}');
    return runSpy.mock.calls.length;
  }
  const coldCount = await countInferences();
  const warmCount = await countInferences();
  expect(coldCount - warmCount).toBe(TOOLS.length);
  // The file name is the server name, which is part of the embedded text.
  const extended = join(createTemporaryDirectory(), "tools.json");
  writeFileSync(extended, JSON.stringify([...TOOLS, { ...TOOLS[0], name: "ping", description: "Pings." }]));
  expect(await countInferences(extended)).toBe(warmCount + 1);
  const cacheDirectory = join(dataDirectory, "embeddings");
  writeFileSync(join(cacheDirectory, readdirSync(cacheDirectory)[0]), "corrupt");
  expect(await countInferences()).toBe(coldCount);
  writeTinyModel(modelDirectory, [["kite"], ["weather", "brolly"]]);
  expect(await countInferences()).toBe(coldCount);
});

test("--audit names its strategy if that is not --strategy", async () => {
  expect((await runSearch("--audit", "--strategy", "substring")).stderr).toBe(
    "--audit uses the strategy deferlab, not substring.",
  );
});
