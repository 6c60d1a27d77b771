import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { readSettings } from "@/lib/server/read-settings";
import { createEncoder } from "@/lib/server/recordings/encode-exchange";
import { createRecorder } from "@/lib/server/recordings/recorder";
import { serveRelay } from "@/lib/server/relay/serve-relay";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { createTemporaryDirectory, TOKEN } from "@/lib/server/testing/test-services";
import { executeCommand as check } from "./commands/check-command";
import { buildCommandEnvironment, chooseUpstream } from "./record-environment";
import { runCommand } from "./testing/run-command";

const page = ["ai-sdk", "runtime"].map((name) => readFileSync(`docs/${name}.md`, "utf8")).join("");
const files = [...page.matchAll(/```js\n\/\/ (\S+)\n(.*?)```/gs)].map(([, name, code]) => ({ name, code }));
const RECIPES = [
  { name: "runtime.mjs", surface: "messages", method: "native", count: 3 },
  { name: "runtime.mjs", surface: "messages", method: "dispatcher", count: 3, upFrontCount: 2 },
  { name: "claude.mjs", surface: "messages", method: "hosted", count: 2 },
  { name: "gpt.mjs", surface: "responses", method: "hosted", count: 2 },
  { name: "messages.mjs", surface: "messages", method: "native", count: 3 },
  { name: "responses.mjs", surface: "responses", method: "native", count: 3 },
  ...["chat", "responses", "messages"].map((surface) => ({
    name: `sdk-${surface}.mjs`,
    surface,
    method: "native",
    count: 3,
  })),
];

/** `directory` is outside the checkout, so `program` is bundled with its dependencies. */
async function bundleProgram(directory, { name: program, surface, method }) {
  writeFileSync(join(directory, "deferlab.config.json"), JSON.stringify({ surface, method }));
  for (const { name, code } of files) writeFileSync(join(directory, name), code);
  const outfile = join(directory, "bundle.mjs");
  await build({
    entryPoints: [join(directory, program)],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    nodePaths: [resolve("node_modules")],
    alias: {
      "deferlab/search": resolve("lib/core/search/index.ts"),
      "deferlab/runtime": resolve("lib/core/runtime/index.ts"),
    },
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  });
  return outfile;
}

async function startRecording(directory) {
  vi.spyOn(console, "log").mockImplementation(() => undefined);
  const simulate = createSimulator();
  const simulator = await startEndpoint(async ({ url, body }, response) => {
    const reply = await simulate(`http://simulator.invalid/sim${url}`, { method: "POST", body: String(body) });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  const settings = readSettings({
    DEFERLAB_ACCESS_TOKEN: TOKEN,
    DEFERLAB_DATA_DIR: directory,
    DEFERLAB_ENDPOINTS: JSON.stringify([{ id: "local", url: simulator.url }]),
  });
  if (!settings.ok) throw new Error(settings.error);
  const recorder = createRecorder(settings.value, createEncoder());
  const relay = createServer((incoming, response) => serveRelay(incoming, response, recorder));
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    relay.close().closeAllConnections();
    await simulator.stop();
  });

  const upstream = chooseUpstream({ endpoint: "local" }, {}, settings.value);
  const started = await recorder.start(upstream);
  if (!started.ok) throw new Error(started.error.message);
  const { id, basePaths } = started.value;
  const origin = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const baseUrls = { anthropic: origin + basePaths.anthropic, openai: origin + basePaths.openai };
  return {
    env: buildCommandEnvironment({}, baseUrls, upstream, settings.value) as NodeJS.ProcessEnv,
    sent: simulator.requests,
    async save() {
      await recorder.flush();
      await recorder.stop(id);
      await writeFile(join(directory, "run"), recorder.read(await recorder.describe(id), 0));
      return join(directory, "run");
    },
  };
}

test("every program on the two pages is run here", () => {
  const expectedNames = ["tools.mjs", "catalog.mjs", ...RECIPES.map(({ name }) => name)];
  expect(new Set(files.map(({ name }) => name))).toEqual(new Set(expectedNames));
});

test.each(RECIPES)("$name defers by $method, answers, and its recording passes a strict check", async (recipe) => {
  const directory = createTemporaryDirectory();
  const [program, { env, sent, save }] = await Promise.all([
    bundleProgram(directory, recipe),
    startRecording(directory),
  ]);
  const answer = await promisify(execFile)(process.execPath, [program, "What's the weather in Oslo?"], { env });
  expect(answer.stdout).toContain("celsius: 4");

  const { code, stdout } = await runCommand(check, await save(), "--strict", "--json");
  expect(code, stdout).toBe(0);
  const { surface, method, count } = recipe;
  expect(JSON.parse(stdout).requests).toMatchObject(Array(count).fill({ surface, method, conversation: 1 }));

  const tools = sent.map(({ body }) => JSON.parse(String(body)).tools);
  expect(tools).toEqual(Array(count).fill(tools[0]));
  expect(tools[0].filter((each) => !each.defer_loading)).toHaveLength(recipe.upFrontCount ?? 1);
});
