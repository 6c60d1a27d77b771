import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { checkAddressAvailable } from "@/lib/cli/prepare-launch";
import { joinChunks } from "@/lib/core/json/chunks";
import { GLM } from "@/lib/core/simulator/testing/wire";
import { createRecordingReader } from "@/lib/core/traffic/recording-reader";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { findRedis } from "@/scripts/find-program";
import { HELLO_REQUEST_BODY } from "./server-requests";
import { DEFERLAB_COMMAND, startApp } from "./start-app";

const KEY = "sk-marker-Q7wZ3pLx9VbN2mKd8RtY";
const TOKEN = "an-access-token-for-tests";
const AGENT = ["--", process.execPath, "--import", "tsx", "lib/cli/testing/recorded-agent.ts", GLM];
const createScriptArgs = (code) => ["--", process.execPath, "-e", code];

let directory, outputPath, cleanups;
test.beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), "deferlab-"));
  outputPath = join(directory, "run");
  cleanups = [];
});
test.afterEach(async () => {
  await Promise.all(cleanups.map((stop) => stop()));
  rmSync(directory, { recursive: true, force: true });
});

function spawnRecordCommand(args, environment = {}) {
  const env = { PATH: process.env.PATH, DEFERLAB_DATA_DIR: directory, ...environment } as unknown as NodeJS.ProcessEnv;
  const child = spawn(DEFERLAB_COMMAND[0], [DEFERLAB_COMMAND[1], "record", "--port", "0", ...args], { env });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (printed[name] += chunk));
  const ended = once(child, "close").then(([code, signal]) => ({ code, signal, ...printed }));
  cleanups.push(() => (child.kill(), ended));
  return { child, printed, ended };
}

async function readExchanges(bytes) {
  const exchanges = [];
  for await (const exchange of createRecordingReader().read([bytes])) exchanges.push(exchange);
  return exchanges;
}

async function expectAgentsRecorded(running) {
  const { code, stdout, stderr } = await running.ended;
  expect(code, stderr).toBe(0);
  expect(stdout.trim().split("\n")).toEqual(Array(10).fill(expect.stringContaining("temperature: 4")));
  expect(stderr).toMatch(/http:\/\/127\.0\.0\.1:\d+\/record\?recording=\w+#token=/);
  expect(statSync(outputPath).mode & 0o777).toBe(0o600);
  const exchanges = await readExchanges(readFileSync(outputPath));
  expect(exchanges.map(({ status, ended }) => `${status} ${ended}`)).toEqual(Array(20).fill("200 whole"));
  expect(exchanges.filter(({ streamed }) => streamed)).toHaveLength(10);
  const files = readdirSync(directory, { recursive: true }).map((name) => join(directory, String(name)));
  const texts = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, "utf8"));
  expect([stdout, stderr, JSON.stringify(exchanges), ...texts].join()).not.toContain("marker");
  return exchanges;
}

test("agents on three SDKs, with no key, are recorded against the simulator", async () => {
  await expectAgentsRecorded(spawnRecordCommand(["--endpoint", "simulator", "--out", outputPath, ...AGENT]));
});

test("the same agents reach the addresses in their environment, with their own keys", async () => {
  const app = await startApp();
  const upstream = await startEndpoint(async ({ url, body }, response) => {
    const reply = await fetch(`${app.url}/sim${url.slice(2)}`, { method: "POST", body: new Uint8Array(body) });
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type"), "request-id": KEY });
    response.end(await reply.text());
  });
  cleanups.push(app.stop, upstream.stop);
  const addresses = { ANTHROPIC_BASE_URL: `${upstream.url}/a`, OPENAI_BASE_URL: `${upstream.url}/o/v1` };
  const keys = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: `${KEY}2` };
  const exchanges = await expectAgentsRecorded(
    spawnRecordCommand(["--out", outputPath, ...AGENT], { ...addresses, ...keys }),
  );
  expect(exchanges.map(({ request }) => joinChunks(request))).toEqual(
    upstream.requests.map(({ body }) => String(body)),
  );
  expect(
    new Set(upstream.requests.map(({ url, headers }) => `${url} ${headers["x-api-key"] ?? headers.authorization}`)),
  ).toEqual(
    new Set([
      `/a/v1/messages ${KEY}`,
      `/a/v1/messages Bearer ${KEY}`,
      `/o/v1/chat/completions Bearer ${KEY}2`,
      `/o/v1/responses Bearer ${KEY}2`,
    ]),
  );
});

test("the command keeps its input, environment, signals and exit code", async () => {
  const deferlabVariables = { BASETEN_API_KEY: KEY, DEFERLAB_ACCESS_TOKEN: TOKEN };
  const code = `process.on("SIGTERM", () => process.exit(7)); setInterval(() => {}, 99);
    process.stdin.on("data", (typed) => console.log(typed + Object.keys(process.env).sort()))`;
  const running = spawnRecordCommand(["--endpoint", "simulator", ...createScriptArgs(code)], deferlabVariables);
  running.child.stdin.write("typed ");
  await expect
    .poll(() => running.printed.stdout, { timeout: 20_000 })
    .toBe(
      "typed ANTHROPIC_API_KEY,ANTHROPIC_BASE_URL,BASETEN_API_KEY,ENABLE_TOOL_SEARCH,OPENAI_API_KEY,OPENAI_BASE_URL,PATH\n",
    );
  running.child.kill("SIGTERM");
  expect((await running.ended).code).toBe(7);
  const killed = spawnRecordCommand([
    "--endpoint",
    "simulator",
    "--out",
    outputPath,
    ...createScriptArgs("process.kill(process.pid)"),
  ]);
  expect((await killed.ended).signal).toBe("SIGTERM");
  expect((await spawnRecordCommand(["--endpoint", "simulator", "--", join(directory, "missing")]).ended).code).toBe(
    127,
  );
});

const SEND_ONE_REQUEST = `await fetch(process.env.OPENAI_BASE_URL + "/chat/completions",
  { method: "POST", body: ${JSON.stringify(HELLO_REQUEST_BODY)} }); console.log("sent");`;
const spawnWithOutput = (output, code = "") =>
  spawnRecordCommand(["--endpoint", "simulator", "--out", output, ...createScriptArgs(SEND_ONE_REQUEST + code)]);

test("--out writes through a link despite repeated signals, writes to standard output, and names a failure", async () => {
  symlinkSync(join(directory, "target"), outputPath);
  const interrupted = spawnWithOutput(outputPath, "setInterval(() => {}, 99)");
  await expect.poll(() => interrupted.printed.stdout, { timeout: 30_000 }).toBe("sent\n");
  const timer = setInterval(() => ["SIGHUP", "SIGINT"].forEach((signal) => interrupted.child.kill(signal)), 2);
  await interrupted.ended.finally(() => clearInterval(timer));
  expect(lstatSync(outputPath).isSymbolicLink()).toBe(true);
  expect(await readExchanges(readFileSync(join(directory, "target")))).toHaveLength(1);

  const piped = await spawnWithOutput("-").ended;
  expect([piped.code, piped.stderr]).toEqual([0, expect.stringContaining("sent\n")]);
  expect(piped.stdout).toMatch(/^\{"deferlab":"recording"/);
  expect(await readExchanges(Buffer.from(piped.stdout))).toHaveLength(1);

  const blocked = join(directory, "blocked");
  symlinkSync(join(directory, "missing", "run"), blocked);
  const failed = await spawnWithOutput(blocked).ended;
  expect([failed.code, failed.stderr]).toEqual([2, expect.stringMatching(/ENOENT.*still stored.*recording=\w+/)]);
  expect(readdirSync(join(directory, "recordings"))).toHaveLength(2);
});

const callRecordingsApi = (app, path, method = "GET") =>
  fetch(`${app.url}/api/recordings${path}`, { method, headers: { "x-deferlab-token": TOKEN } });
const sendChatRequest = async (app, { basePaths }) =>
  (await fetch(`${app.url}${basePaths.openai}/chat/completions`, { method: "POST", body: HELLO_REQUEST_BODY })).status;
const countExchanges = async (app, { id }) =>
  (await readExchanges(new Uint8Array(await (await callRecordingsApi(app, `/${id}/lines`)).arrayBuffer()))).length;

test("a recording survives a kill and goes on, and a WebSocket gets 426 once pages have been served", async ({
  request,
}) => {
  const settings = { DEFERLAB_ACCESS_TOKEN: TOKEN, DEFERLAB_DATA_DIR: directory };
  const first = await startApp(settings);
  cleanups.push(first.stop);
  const recording = await (await callRecordingsApi(first, "?endpoint=simulator", "POST")).json();
  const headers = { connection: "upgrade", upgrade: "websocket" };
  expect((await request.get(`${first.url}${recording.basePaths.openai}/responses`, { headers })).status()).toBe(426);
  expect(await sendChatRequest(first, recording)).toBe(200);
  await expect.poll(() => countExchanges(first, recording)).toBe(1);
  process.kill(first.pid, "SIGKILL");
  const second = await startApp(settings);
  cleanups.push(second.stop);
  expect(await sendChatRequest(second, recording)).toBe(200);
  await expect.poll(() => countExchanges(second, recording)).toBe(2);
});

test("replicas share a recording, and a Redis outage stops no agent and marks it incomplete @redis", async () => {
  const { port } = await checkAddressAvailable({ host: "127.0.0.1", port: 0 });
  async function startRedis() {
    const server = spawn(findRedis(), [
      "--port",
      String(port),
      "--bind",
      "127.0.0.1",
      "--save",
      "999 1",
      "--dir",
      directory,
    ]);
    cleanups.push(() => server.kill("SIGKILL"));
    await once(server.stdout, "data");
    return server;
  }
  const redis = await startRedis();
  const settings = { DEFERLAB_ACCESS_TOKEN: TOKEN, REDIS_URL: `redis://127.0.0.1:${port}` };
  const [one, two] = await Promise.all([startApp(settings), startApp(settings)]);
  cleanups.push(one.stop, two.stop);
  const [recording, spare] = await Promise.all(
    [1, 2].map(async () => (await callRecordingsApi(one, "", "POST")).json()),
  );
  expect([await sendChatRequest(one, recording), await sendChatRequest(two, recording)]).toEqual([200, 200]);
  await expect.poll(() => countExchanges(two, recording)).toBe(2);
  await callRecordingsApi(two, `/${spare.id}`, "DELETE");
  await expect.poll(() => sendChatRequest(one, spare)).toBe(404);
  redis.kill();
  await once(redis, "exit");
  expect(await sendChatRequest(one, recording)).toBe(200);
  await expect.poll(async () => (await (await callRecordingsApi(one, `/${recording.id}`)).json()).state).toBe("failed");
  expect(await sendChatRequest(one, recording)).toBe(200);
  await startRedis();
  const downloadFromReplica = async () => (await callRecordingsApi(two, `/${recording.id}/lines`)).text();
  await expect.poll(downloadFromReplica, { timeout: 20_000 }).toMatch(/\{"incomplete":"Redis.*"lostCount":2\}\n$/);
});
