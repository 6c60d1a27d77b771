import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { runCommand } from "@/lib/cli/testing/run-command";
import { startMcpServer } from "@/lib/core/catalog/testing/start-mcp-server";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { executeCommand } from "./import-command";

const directory = mkdtempSync(join(tmpdir(), "deferlab-import-"));
afterAll(() => rmSync(directory, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

const FIXTURE = "lib/core/catalog/testing/mcp-fixture.mjs";
const createRealServerConfig = (name, ...args) => ({
  command: process.execPath,
  args: [`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, ...args],
});
const createFixtureConfig = (mode, overrides = {}) => ({
  command: process.execPath,
  args: [FIXTURE, mode],
  ...overrides,
});
const runImport = (...args) => runCommand(executeCommand, ...args);
const parseToolNames = (stdout) => JSON.parse(stdout).map(({ server, name }) => `${server}/${name}`);

function writeConfig(mcpServers) {
  writeFileSync(join(directory, "mcp.json"), `// Servers\n${JSON.stringify({ mcpServers })}`);
  return ["--config", join(directory, "mcp.json")];
}

async function startTestServer(...args) {
  const server = await startMcpServer(...args);
  onTestFinished(server.stop);
  return server;
}

test("reads real servers from a config", async () => {
  const { code, stdout } = await runImport(
    ...writeConfig({
      all: createRealServerConfig("everything"),
      files: createRealServerConfig("filesystem", directory),
    }),
  );
  expect(code).toBe(0);
  expect(parseToolNames(stdout)).toEqual(expect.arrayContaining(["all/echo", "files/read_text_file"]));
  expect(stdout).toMatch(/"outputSchema":.*"readOnlyHint":true/);
});

test.each(["a process", "JSON", "frames"])(
  "follows pages to a null cursor and keeps digits, from %s",
  async (transport) => {
    const target =
      transport === "a process"
        ? ["--", process.execPath, FIXTURE, "paged"]
        : [(await startTestServer("paged", { framed: transport === "frames" })).url];
    const { code, stdout } = await runImport(...target);
    expect(code).toBe(0);
    expect(parseToolNames(stdout)).toEqual(["paged/page_0", "paged/page_1", "paged/page_2"]);
    expect(stdout).toContain('"maximum":9223372036854775807,"default":1.0');
  },
);

test("stops on a repeated cursor, and says that the list is partial", async () => {
  const { stdout, stderr } = await runImport("--name", "loop", (await startTestServer("looping")).url);
  expect(parseToolNames(stdout)).toEqual(["loop/page_first", "loop/page_again"]);
  expect(stderr).toContain("The list of loop is partial");
});

test("invalid tools are reported, and the rest load", async () => {
  const { stdout, stderr } = await runImport((await startTestServer("awkward")).url);
  expect(parseToolNames(stdout)).toEqual(["awkward/fine", "awkward/no_schema"]);
  expect(stderr).toMatch(/Entry 3 of awkward \(listy\) was set aside.*\nEntry 4/);
});

test("servers that fail or hang are reported and terminated, and the others load", async () => {
  vi.stubEnv("BASETEN_API_KEY", "marker");
  vi.stubEnv("GIVEN", "given");
  const servers = {
    good: createFixtureConfig("paged"),
    crashing: createFixtureConfig("crashing", { env: { TOKEN: "${GIVEN}" } }),
    hanging: createFixtureConfig("hanging"),
    silent: { url: (await startTestServer("hanging")).url },
    failing: { url: (await startTestServer("failing")).url },
    missing: { command: "deferlab-no-such-command" },
    unset: createFixtureConfig("paged", { env: { A: "${env:DEFERLAB_NOT_SET}" } }),
    off: { command: "x", disabled: true },
  };
  const { code, stdout, stderr } = await runImport(...writeConfig(servers), "--timeout", "4");
  expect(code).toBe(1);
  expect(parseToolNames(stdout)).toHaveLength(3);
  expect(stderr).toMatch(/crashing failed: .*exit code 3.*TOKEN is given, BASETEN_API_KEY is undefined/);
  expect(stderr).toContain("silent failed: it did not answer within 4 s");
  expect(stderr).toMatch(/failing failed: .*The database is down/);
  expect(stderr).toContain("missing failed: the command deferlab-no-such-command was not found");
  expect(stderr).toContain("unset failed: it needs the environment variable DEFERLAB_NOT_SET");
  expect(stderr).toContain("off: disabled");
  const pid = Number(/hanging failed: it did not answer.*pid (\d+)/.exec(stderr)[1]);
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"));
});

test("a server that requires sign-in suggests the bridge command, and a header authenticates", async () => {
  const { url } = await startTestServer("paged", { token: "marker" });
  const rejected = await runImport(url);
  expect(rejected.code).toBe(2);
  expect(rejected.stderr).toContain(`deferlab import --timeout 300 -- npx -y mcp-remote ${url} --allow-http`);
  const allowed = await runImport(url, "--header", "Authorization: Bearer marker");
  expect(allowed.code).toBe(0);
  expect(allowed.stdout + allowed.stderr).not.toContain("marker");
});

test("reads an official server that supports only the 2026 protocol", async () => {
  const createModernServer = () => {
    const server = new McpServer({ name: "modern", version: "1" });
    server.registerTool("ping", { description: "Ping." }, () => ({ content: [] }));
    return server;
  };
  const handler = createMcpHandler(createModernServer, { legacy: "reject" });
  const server = await startEndpoint(async ({ method, headers, body }, response) => {
    const reply = await handler.fetch(
      new Request(server.url, { method, headers, body: body.length ? body : undefined }),
    );
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  onTestFinished(server.stop);
  const { stdout, stderr } = await runImport(server.url);
  expect(stderr).toBe("modern: 1 tool");
  expect(parseToolNames(stdout)).toEqual(["modern/ping"]);
});

test("bad usage names the cause", async () => {
  await expect(runImport()).rejects.toThrow("Give a URL");
  await expect(runImport("npx", "server")).rejects.toThrow("Put a command after --");
  await expect(runImport("http://127.0.0.1", "--header", "secret")).rejects.toThrow("Header 1 is not written as");
});

test.each(["a process", "JSON", "frames"])(
  "an empty cursor is followed, and a page's failure is named, from %s",
  async (transport) => {
    const importFixture = async (mode) =>
      runImport(
        ...(transport === "a process"
          ? ["--", process.execPath, FIXTURE, mode]
          : [(await startTestServer(mode, { framed: transport === "frames" })).url]),
      );
    expect(parseToolNames((await importFixture("emptyCursor")).stdout)).toEqual(["emptyCursor/one", "emptyCursor/two"]);
    expect((await importFixture("endsEmpty")).stderr).toMatch(/endsEmpty: 1 tool$/);
    expect(await importFixture("breaking")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/page 2 .*The database is down/),
    });
  },
);

test("alwaysLoad keeps a server's tools up front", async () => {
  const { stdout } = await runImport(
    ...writeConfig({ a: createFixtureConfig("endsEmpty", { alwaysLoad: true }), b: createFixtureConfig("paged") }),
  );
  expect(JSON.parse(stdout).map((tool) => tool.defer_loading)).toEqual([false, true, true, true]);
});
