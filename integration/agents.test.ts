import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { AGENTS } from "@/lib/core/agents/agents";
import { sumValues } from "@/lib/core/util/numbers";
import { installAgents } from "./install-agents";
import { createSandbox } from "./sandbox";

const DEFERLAB = ["node", "/checkout/scripts/deferlab.js"];
const MODEL = "zai-org/GLM-5.3";
const SHOP = { command: "node", args: ["/checkout/integration/shop-server.ts"] };
/** Each agent's own settings name this address. Nothing listens on it, except in a run with `usesOwnUrl`. */
const OWN_URL = "http://127.0.0.1:8123/sim";
/** An agent must wait for its MCP server, however loaded the machine is. */
const STARTUP_SECONDS = 150;

const createPrompt = (tool) => `call ${tool} {"id": "4812"}`;

beforeAll(installAgents);

/** Records `command` against the simulator, asserts that it reached the tool with no warning, and returns the report. */
async function recordAgent(sandbox, command, { defer = false, usesOwnUrl = false, input = "" } = {}) {
  // On the port of OWN_URL, the recording server's own /sim route is the agent's upstream.
  const upstream = usesOwnUrl ? ["--port", new URL(OWN_URL).port] : ["--endpoint", "simulator"];
  const options = [...upstream, "--out", "../recording.jsonl", ...(defer ? ["--defer"] : [])];
  const run = await sandbox.runCommand([...DEFERLAB, "record", ...options, "--", ...command], input);
  expect(run.stdout, run.stderr).toContain("shop ran get_order on 4812");
  expect(run.code, run.stderr).toBe(0);
  const report = await checkTraffic(sandbox, "../recording.jsonl");
  return { ...report, stderr: run.stderr };
}

async function checkTraffic(sandbox, path) {
  const { code, stdout, stderr } = await sandbox.runCommand([...DEFERLAB, "check", path, "--json", "--strict"]);
  expect(stderr).toBe("");
  const { summary, requests } = JSON.parse(stdout);
  const problems = requests.flatMap((request) => request.problems);
  expect(problems.filter(({ severity }) => severity !== "info")).toEqual([]);
  expect(code).toBe(0);
  return {
    summary,
    methods: [...new Set(requests.map(({ method }) => method))].filter((method) => method !== "none"),
    rules: [...new Set(problems.map(({ rule }) => rule))],
    notDeferred: problems.find(({ rule }) => rule === "not-deferred"),
  };
}

/** Asserts that the transcripts in `directory` have the same totals as the `recordings` of those runs. */
async function expectSameTotals(sandbox, directory, ...recordings) {
  const { summary } = await checkTraffic(sandbox, directory);
  for (const key of ["requestCount", "promptTokens", "cachedTokens", "outputTokens"])
    expect(summary[key], key).toBe(sumValues(recordings.map((recording) => recording.summary[key])));
}

const readHomeFile = ({ home }, path) => readFileSync(join(home, path), "utf8");

const OPENCODE_CONFIG = {
  $schema: "https://opencode.ai/config.json",
  autoupdate: false,
  share: "disabled",
  enabled_providers: ["own"],
  model: `own/${MODEL}`,
  provider: {
    own: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${OWN_URL}/v1`, apiKey: "dummy" },
      models: { [MODEL]: {} },
    },
  },
  mcp: { shop: { type: "local", command: [SHOP.command, ...SHOP.args], timeout: STARTUP_SECONDS * 1000 } },
};

test.concurrent.for([
  { defer: false, methods: [], rules: ["not-deferred"] },
  { defer: true, methods: ["code-mode"], rules: [] },
])("opencode is recorded, with defer $defer", async ({ defer, methods, rules }, { signal }) => {
  const path = ".config/opencode/opencode.json";
  using sandbox = createSandbox({ [path]: OPENCODE_CONFIG }, signal);
  // opencode quotes a prompt that is an argument.
  const input = createPrompt("shop_get_order");
  const report = await recordAgent(sandbox, ["opencode", "run", "--pure"], { defer, usesOwnUrl: !defer, input });
  expect(report).toMatchObject({ methods, rules });
  expect(JSON.parse(readHomeFile(sandbox, path))).toEqual(OPENCODE_CONFIG);
});

test.concurrent("Qwen Code is recorded, and calls a tool through its dispatcher", async ({ signal }) => {
  const settings = {
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false },
    telemetry: { enabled: false },
    security: { auth: { selectedType: "openai" } },
    model: { name: MODEL, catalogRefresh: false },
    env: { OWN_KEY: "dummy" },
    modelProviders: { openai: [{ id: MODEL, baseUrl: `${OWN_URL}/v1`, envKey: "OWN_KEY" }] },
    tools: { toolSearch: { enabled: false } },
    mcpServers: { shop: { ...SHOP, trust: true, discoveryTimeoutMs: STARTUP_SECONDS * 1000 } },
  };
  using sandbox = createSandbox({ ".qwen/settings.json": settings }, signal);
  // The default approval mode asks the model to classify each call, which the scripted model cannot do.
  const command = ["qwen", "--approval-mode", "default", "-p", createPrompt("mcp__shop__get_order")];
  const report = await recordAgent(sandbox, command, { defer: true });
  expect(report).toMatchObject({ methods: ["dispatcher"], rules: [] });
  expect(JSON.parse(readHomeFile(sandbox, ".qwen/settings.json"))).toMatchObject(settings);
});

test.concurrent("Claude Code is recorded, and --defer outranks its settings", async ({ signal }) => {
  const env = {
    ANTHROPIC_BASE_URL: OWN_URL,
    ANTHROPIC_AUTH_TOKEN: "dummy",
    ENABLE_TOOL_SEARCH: "false",
    MCP_TIMEOUT: String(STARTUP_SECONDS * 1000),
  };
  const files = { ".claude/settings.json": { env }, "mcp.json": { mcpServers: { shop: SHOP } } };
  using sandbox = createSandbox(files, signal);
  const command = ["claude", "-p", createPrompt("mcp__shop__get_order"), "--model", MODEL];
  command.push("--mcp-config", "../mcp.json", "--allowedTools", "mcp__shop");

  const before = await recordAgent(sandbox, command, { usesOwnUrl: true });
  expect(before).toMatchObject({ methods: [], rules: ["not-deferred"] });
  expect(before.notDeferred.advice).toContain("ENABLE_TOOL_SEARCH");
  const after = await recordAgent(sandbox, command, { defer: true });
  expect(after).toMatchObject({ methods: ["native"], rules: [] });
  await expectSameTotals(sandbox, "../.claude/projects", before, after);
  expect(JSON.parse(readHomeFile(sandbox, ".claude/settings.json"))).toEqual({ env });
});

test.concurrent(
  "a resumed and compacted Claude Code session has no warning, and the same totals",
  async ({ signal }) => {
    const env = { MCP_TIMEOUT: String(STARTUP_SECONDS * 1000) };
    const files = { ".claude/settings.json": { env }, "mcp.json": { mcpServers: { shop: SHOP } } };
    using sandbox = createSandbox(files, signal);
    const claude = `claude --model ${MODEL} --mcp-config ../mcp.json --allowedTools mcp__shop`;
    const script = `${claude} -p "$0" && ${claude} -c -p /compact && ${claude} -c -p "$0"`;
    const report = await recordAgent(sandbox, ["sh", "-c", script, createPrompt("mcp__shop__get_order")]);
    await expectSameTotals(sandbox, "../.claude/projects", report);
    const { stdout } = await sandbox.runCommand([...DEFERLAB, "check", "../.claude/projects"]);
    expect(stdout).toContain("1 compaction");
    expect(stdout).not.toContain("skipped");
  },
);

const CODEX_CONFIG = `
model_provider = "own"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.own]
name = "Own"
base_url = "${OWN_URL}/v1"

[mcp_servers.shop]
command = "${SHOP.command}"
args = ${JSON.stringify(SHOP.args)}
default_tools_approval_mode = "approve"
required = true
startup_timeout_sec = ${STARTUP_SECONDS}
`;
const CODEX_EXEC = ["codex", "exec", "--skip-git-repo-check"];

test.concurrent("Codex is recorded, and --defer saves about what not-deferred estimated", async ({ signal }) => {
  using sandbox = createSandbox({ ".codex/config.toml": CODEX_CONFIG }, signal);
  const command = [...CODEX_EXEC, "-m", MODEL, "-c", "model_provider=own", createPrompt("get_order")];

  const before = await recordAgent(sandbox, command, { usesOwnUrl: true });
  expect(before).toMatchObject({ methods: [], rules: ["not-deferred"] });
  const after = await recordAgent(sandbox, command, { defer: true });
  expect(after).toMatchObject({ methods: ["native"], rules: [] });
  expect(after.summary.promptTokens).toBeLessThan(before.summary.promptTokens / 2);
  const savedTokens = before.summary.promptTokens - after.summary.promptTokens;
  expect(Math.abs(before.notDeferred.tokens / savedTokens - 1)).toBeLessThan(0.2);

  const [, catalog] = /^model_catalog_json="\/home\/user\/(.+)"$/m.exec(after.stderr);
  expect(JSON.parse(readHomeFile(sandbox, catalog)).models.at(-1).slug).toBe(MODEL);
  expect(readHomeFile(sandbox, ".codex/config.toml")).toBe(CODEX_CONFIG);
  await expectSameTotals(sandbox, "../.codex/sessions", before, after);
});

test.concurrent("Codex's default model calls a tool in code mode", async ({ signal }) => {
  using sandbox = createSandbox({ ".codex/config.toml": CODEX_CONFIG }, signal);
  const report = await recordAgent(sandbox, [...CODEX_EXEC, createPrompt("mcp__shop__get_order")], { defer: true });
  expect(report).toMatchObject({ methods: ["code-mode"], rules: [] });
  expect(report.stderr).toContain("--defer changed nothing");
  await expectSameTotals(sandbox, "../.codex/sessions", report);
});

test.concurrent("Codex's built-in provider is recorded", async ({ signal }) => {
  const config = CODEX_CONFIG.replace('model_provider = "own"', `openai_base_url = "${OWN_URL}/v1"`);
  const files = { ".codex/config.toml": config, ".codex/auth.json": { OPENAI_API_KEY: "dummy" } };
  using sandbox = createSandbox(files, signal);
  await recordAgent(sandbox, [...CODEX_EXEC, "-m", MODEL, createPrompt("get_order")], { usesOwnUrl: true });
});

test.concurrent.for([
  ["codex", `exec --skip-git-repo-check -m ${MODEL} Hi`],
  ["claude", `--model ${MODEL} -p Hi`],
])("the Record page's command for %s is recorded", async ([id, args], { signal }) => {
  using sandbox = createSandbox({ ".codex/config.toml": CODEX_CONFIG }, signal);
  const [port, placeholder] = [new URL(OWN_URL).port, "a".repeat(32)];
  const anthropic = `http://127.0.0.1:${port}/r/${placeholder}`;
  const command = `${AGENTS[id].formatCommand({ anthropic, openai: `${anthropic}/v1` })} ${args}`;
  // The secret exists only once the recording has started.
  const script = `eval "$(echo "$0" | sed "s/${placeholder}/\${ANTHROPIC_BASE_URL##*/}/")"`;
  const options = ["--endpoint", "simulator", "--port", port, "--out", "../recording.jsonl"];
  const run = await sandbox.runCommand([...DEFERLAB, "record", ...options, "--", "sh", "-c", script, command]);
  expect(run.code, run.stderr).toBe(0);
  expect((await checkTraffic(sandbox, "../recording.jsonl")).summary.requestCount).toBeGreaterThan(0);
});

test.concurrent.for([
  { args: ["--", "codex", "exec", "--oss", "Hi"], code: 2, message: "Codex was not started" },
  { args: ["--defer", "--", "true"], code: 2, message: "--defer needs one of these commands" },
  { args: ["--", "true"], code: 0, message: "Nothing was recorded from true. Check that" },
])("record $args says $message", async ({ args, code, message }, { signal }) => {
  using sandbox = createSandbox({}, signal);
  const run = await sandbox.runCommand([...DEFERLAB, "record", "--endpoint", "simulator", "--out", "run", ...args]);
  expect(run).toMatchObject({ code, stderr: expect.stringContaining(message) });
});
