import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { getCleanEnvironment, startApp } from "@/e2e/start-app";
import { METHOD_IDS, METHODS } from "@/lib/core/methods/methods";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { createSetup } from "@/lib/core/run/setup";
import { setupToConfig } from "@/lib/core/run/setup-config";
import { CONFIG_FILE, writeConfig } from "@/lib/core/runtime/config";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import manifest from "@/package.json" with { type: "json" };

// Installs Deferlab as users do, from a tarball of the checkout and from a git URL of its last commit, and runs each
// outside the checkout. Only the git install builds from scratch.
// Arguments are paths of additional Node executables to run the package with.

const MARKER = `key-that-must-not-ship-${process.pid}`;
const MCP_SERVER = "node_modules/@modelcontextprotocol/server-everything/dist/index.js";
const CATALOG = [
  { name: "get_weather", description: "Get the weather for a city.", inputSchema: { type: "object", properties: {} } },
  { name: "send_email", description: "Send an email.", inputSchema: { type: "object", properties: {} } },
];

const checkout = process.cwd();
const TSC = join(checkout, "node_modules/typescript/bin/tsc");
const scratch = mkdtempSync(join(tmpdir(), "deferlab-package-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

function runCommand(cwd: string, [command = "", ...args]: string[]): string {
  const env = getCleanEnvironment();
  return execFileSync(command, args, { cwd, env, encoding: "utf8", maxBuffer: 1 << 26, stdio: "pipe" });
}

/** Packs the checkout, which reuses its build if that is current. */
function createTarball(): string {
  const output = runCommand(checkout, ["npm", "pack", "--json", "--pack-destination", scratch]);
  const [{ filename, files }] = JSON.parse(output) as [{ filename: string; files: { path: string }[] }];
  const tarball = join(scratch, filename);
  const { size } = statSync(tarball);
  assert.ok(size < 25e6, `The package is ${size} bytes.`);
  console.log(`Packed ${files.length} files in ${(size / 1e6).toFixed(1)} MB.`);
  return tarball;
}

/** Clones the last commit and commits `.env` files, so that the build of a git install runs beside a key. */
function createGitUrl(): string {
  const clone = join(scratch, "clone");
  runCommand(scratch, ["git", "clone", checkout, clone]);
  const names = [".env", ".env.local"];
  for (const name of names) writeFileSync(join(clone, name), `BASETEN_API_KEY=${MARKER}\n`);
  runCommand(clone, ["git", "add", "--force", ...names]);
  runCommand(clone, ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Add a key"]);
  return `git+${pathToFileURL(clone)}`;
}

function checkPackageFiles(directory: string): void {
  for (const path of ["LICENSE", "dist/THIRD-PARTY-NOTICES.txt"]) assert.ok(existsSync(join(directory, path)), path);
  checkForSecrets(directory);
}

function checkForSecrets(directory: string): void {
  for (const entry of readdirSync(directory, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    assert.ok(!entry.name.startsWith(".env"), `${path} is in the package.`);
    assert.ok(!entry.isFile() || !readFileSync(path).includes(MARKER), `${path} holds a key from a .env file.`);
  }
}

function installPackage(name: string, source: string): string {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  runCommand(project, ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source]);
  checkPackageFiles(join(project, "node_modules/deferlab"));
  writeFileSync(join(project, "tools.json"), JSON.stringify(CATALOG));
  writeFileSync(join(project, "queries.jsonl"), '{"query": "weather in Tokyo"}\n');
  writeFileSync(
    join(project, "search.ts"),
    `import { createToolSearch } from "deferlab/search";
     export const names: string[] = (await createToolSearch([], { strategy: "bm25" }))("weather");`,
  );
  runCommand(project, [process.execPath, TSC, "--strict", "--noEmit", "--module", "nodenext", "search.ts"]);
  return project;
}

const AGENT_RUNNER = `import { readFileSync } from "node:fs";
import { createDeferral } from "deferlab/runtime";
import config from "./deferlab.config.json" with { type: "json" };
import { AGENTS } from "./sdk-agent.ts";

const [surface, model] = process.argv.slice(2) as [keyof typeof AGENTS, string];
const deferral = await createDeferral(JSON.parse(readFileSync("tools.json", "utf8")), config);
const origin = process.env.OPENAI_BASE_URL!.replace(/\\/v1$/, "");
for (const stream of [false, true]) {
  const [system, prompt] = ["Be brief.", \`Get the weather for \${stream ? "Oslo" : "Tokyo"}.\`];
  await AGENTS[surface]({ deferral, model, system, prompt, stream, origin, runTool: (name) => (console.log(name), "{}") });
}`;
const AGENT_MODELS = { chat: DEFAULT_MODEL, messages: "claude-sonnet-4-6", responses: "gpt-5.4" };

/** Type-checks an agent on each official SDK, and records it, streamed and not, as it defers by each method. */
function checkAgents(project: string): void {
  const packages = ["openai", "@anthropic-ai/sdk", "@types/node"] as const;
  const specifiers = packages.map((name) => `${name}@${manifest.devDependencies[name]}`);
  runCommand(project, ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...specifiers]);
  const agentSource = readFileSync("lib/core/runtime/testing/sdk-agent.ts", "utf8");
  writeFileSync(join(project, "sdk-agent.ts"), agentSource.replace("@/lib/core/runtime", "deferlab/runtime"));
  writeFileSync(join(project, "agent.ts"), AGENT_RUNNER);
  const configPath = join(project, CONFIG_FILE);
  const { $schema } = setupToConfig(createSetup(""), DEFAULT_SEARCH, []);
  assert.ok($schema && existsSync(join(project, $schema)), "An exported config's $schema is not in the package.");
  writeFileSync(configPath, writeConfig({ $schema, surface: "chat", upFront: [], search: { strategy: "bm25" } }));
  const flags = "--strict --noEmit --module nodenext --types node --allowImportingTsExtensions";
  runCommand(project, [process.execPath, TSC, ...flags.split(" "), "agent.ts"]);

  const deferlab = [process.execPath, join(project, "node_modules/.bin/deferlab")];
  for (const method of METHOD_IDS) {
    for (const surface of METHODS[method].surfaces) {
      writeFileSync(configPath, writeConfig({ surface, method }));
      const recording = `${method}-${surface}`;
      const record = ["record", "--endpoint", "simulator", "--port", "0", "--out", recording, "--"];
      const agent = [process.execPath, "agent.ts", surface, AGENT_MODELS[surface]];
      assert.match(runCommand(project, [...deferlab, ...record, ...agent]), /^get_weather\nget_weather$/m);
      // A growing list loses the cache by design, which is a warning.
      const strictFlag = method === "growing-list" ? [] : ["--strict"];
      const report = runCommand(project, [...deferlab, "check", recording, "--json", ...strictFlag]);
      const { requests } = JSON.parse(report) as { requests: { method: string }[] };
      assert.deepEqual([...new Set(requests.map((request) => request.method))], [method]);
    }
  }
  console.log("  An agent on each SDK defers by each method.");
}

async function checkServing(deferlab: string[], catalog: string): Promise<void> {
  const start = performance.now();
  const app = await startApp({}, [catalog], deferlab);
  const fetchText = async (path: string, init?: RequestInit): Promise<string> => {
    const reply = await fetch(app.url + path, { ...init, headers: { "x-deferlab-token": app.token } });
    assert.ok(reply.ok, `${path} answered ${reply.status}.\n${app.getOutput()}`);
    return reply.text();
  };
  const page = await fetchText("/");
  console.log(`  Served the page ${Math.round(performance.now() - start)} ms after launch.`);
  for (const [asset] of page.matchAll(/\/_next\/static\/[^"\\]+/g)) await fetchText(asset);
  assert.match(await fetchText("/page-template.txt"), /chunk-manifest/);
  assert.match(await fetchText("/api/catalogs"), /get_weather/);
  assert.match(await fetchText("/api/status"), /"hasKey":false/);
  const messages = [{ role: "user", content: "Hello" }];
  for (const [surface, path] of Object.entries(SURFACE_PATHS)) {
    const input = surface === "responses" ? { input: "Hello" } : { messages, max_tokens: 64 };
    const request = { method: "POST", body: JSON.stringify({ model: DEFAULT_MODEL, ...input }) };
    assert.match(await fetchText(`/api/proxy/simulator/${surface}`, request), /"usage"/);
    assert.match(await fetchText(`/sim${path}`, request), /"usage"/);
  }
  const { id } = JSON.parse(await fetchText("/api/links", { method: "POST", body: "bytes" })) as { id: string };
  assert.equal(await fetchText(`/api/links/${id}`), "bytes");
  assert.equal(await app.stop(), 0);
}

async function checkInstallation(project: string, node: string): Promise<void> {
  console.log(`Using ${project} on Node ${runCommand(project, [node, "--version"]).trim()}.`);
  const deferlab = [node, join(project, "node_modules/.bin/deferlab")];
  const runDeferlab = (...args: string[]): string => runCommand(project, [...deferlab, ...args]);
  assert.match(runDeferlab("check", "tools.json", "--json"), /"tokens":\s*[1-9]/);
  assert.match(runDeferlab("search", "tools.json", "--queries", "queries.jsonl", "--json"), /\["get_weather"/);
  assert.match(runDeferlab("probe", "--endpoint", "simulator", "--model", DEFAULT_MODEL, "--json"), /"works"/);
  assert.match(runDeferlab("import", "--", node, join(checkout, MCP_SERVER)), /"echo"/);
  const program = `const { createToolSearch } = await import("deferlab/search");
    console.log((await createToolSearch(${JSON.stringify(CATALOG)}))("send an email")[0]);`;
  assert.equal(runCommand(project, [node, "--input-type=module", "--eval", program]), "send_email\n");
  const request = JSON.stringify({ model: "gpt-5.4", input: "Hello." });
  const agent = `await fetch(process.env.OPENAI_BASE_URL + "/responses", { method: "POST", body: ${JSON.stringify(request)} });`;
  runDeferlab(
    "record",
    "--endpoint",
    "simulator",
    "--port",
    "0",
    "--out",
    "run",
    "--",
    node,
    "--input-type=module",
    "--eval",
    agent,
  );
  assert.match(runDeferlab("check", "run", "--strict", "--json"), /"kind":"traffic".*"source":"simulated"/);
  runDeferlab("site", "site");
  assert.match(readFileSync(join(project, "site/index.html"), "utf8"), /Content-Security-Policy/);
  checkForSecrets(join(project, "site"));
  await checkServing(deferlab, join(project, "tools.json"));
}

const fromTarball = installPackage("from-tarball", createTarball());
for (const node of [process.execPath, ...process.argv.slice(2)]) await checkInstallation(fromTarball, resolve(node));
checkAgents(fromTarball);
await checkInstallation(installPackage("from-git", createGitUrl()), process.execPath);
console.log("The package works from a tarball and from a git URL.");
