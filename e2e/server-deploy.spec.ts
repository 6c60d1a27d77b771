import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { Redis } from "ioredis";
import { checkAddressAvailable } from "@/lib/cli/prepare-launch";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { findProgram, findRedis } from "@/scripts/find-program";
import { createPausedStream, HELLO_REQUEST_BODY, postRequest, readNextChunk } from "./server-requests";
import { startApp } from "./start-app";

const LIVE_PATH = "/api/proxy/baseten/chat";
const TOKEN = "one-token-for-every-replica";

let directory, cleanups;
test.beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), "deferlab-"));
  cleanups = [];
});
test.afterEach(async () => {
  await Promise.all(cleanups.map((stop) => stop()));
  rmSync(directory, { recursive: true, force: true });
});

async function trackServer(serverPromise) {
  const server = await serverPromise;
  cleanups.push(server.stop);
  return server;
}

function startProgram(program, args) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(child, "exit");
  function stopProgram() {
    child.kill("SIGTERM");
    child.kill("SIGCONT");
    return exited;
  }
  cleanups.push(stopProgram);
  return { child, stop: stopProgram };
}

const findFreePort = async () => (await checkAddressAvailable({ host: "127.0.0.1", port: 0 })).port;
const getStatus = (reply) => reply.then(({ status }) => status, String);
const createLiveSettings = ({ url }) => ({
  BASETEN_BASE_URL: url,
  BASETEN_API_KEY: "a-key",
  DEFERLAB_ACCESS_TOKEN: TOKEN,
});

test("behind the documented nginx, streams are unbuffered, Stop aborts the upstream request and the access rule applies @nginx", async () => {
  const stream = createPausedStream();
  const endpoint = await trackServer(startEndpoint(stream.answer));
  const app = await trackServer(startApp(createLiveSettings(endpoint)));
  const port = await findFreePort();
  const recipe = /```nginx\n([^`]+)```/
    .exec(readFileSync(new URL("../docs/deploying.md", import.meta.url), "utf8"))[1]
    .replace("listen 80;", `listen 127.0.0.1:${port};`)
    .replace("http://127.0.0.1:3000", app.url);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const http = `access_log off; gzip on; gzip_types *; gzip_proxied any; ${paths.join(" ")} ${recipe}`;
  writeFileSync(join(directory, "nginx.conf"), `daemon off; pid nginx.pid; events {} http { ${http} }`);
  // Started by root, nginx's workers run as nobody.
  chmodSync(directory, 0o755);
  startProgram(findProgram("nginx"), ["-p", directory, "-c", "nginx.conf", "-e", "stderr"]);
  const proxy = { url: `http://127.0.0.1:${port}`, token: TOKEN };
  await expect.poll(() => getStatus(fetch(proxy.url))).toBe(200);

  expect(await getStatus(postRequest(proxy, LIVE_PATH, "{}", { headers: {} }))).toBe(401);
  expect(await getStatus(postRequest(proxy, "/api/proxy/simulator/chat", HELLO_REQUEST_BODY, { headers: {} }))).toBe(
    200,
  );

  const controller = new AbortController();
  expect(await readNextChunk(await postRequest(proxy, LIVE_PATH, "{}", { signal: controller.signal }))).toBe(
    "data: first\n\n",
  );
  controller.abort();
  await endpoint.requests[0].closed;

  const large = Buffer.alloc(20_000_000, "x");
  const reply = await postRequest(proxy, LIVE_PATH, large);
  expect(await readNextChunk(reply)).toBe("data: first\n\n");
  stream.finish();
  expect(await readNextChunk(reply)).toBe("data: last\n\n");
  expect(endpoint.requests[1].body.equals(large)).toBe(true);
});

test.describe("two replicas @redis", () => {
  async function startReplicas(settings = {}) {
    const port = await findFreePort();
    const options = ["--port", port, "--bind", "127.0.0.1", "--dir", directory, "--appendonly", "yes"].map(String);
    const startRedis = () => startProgram(findRedis(), options);
    const endpoint = await trackServer(startEndpoint());
    const REDIS_URL = `redis://127.0.0.1:${port}`;
    // They start before Redis does, as they may after a reboot.
    const replicas = await Promise.all(
      [0, 1].map(() => trackServer(startApp({ ...createLiveSettings(endpoint), REDIS_URL, ...settings }))),
    );
    const waitForStoreStatus = async (store) => {
      for (const { url } of replicas) {
        await expect.poll(async () => (await fetch(`${url}/api/health`)).json()).toEqual({ status: "ok", store });
      }
    };
    await waitForStoreStatus("unavailable");
    const redis = startRedis();
    await waitForStoreStatus("ok");
    return { replicas, endpoint, redis, startRedis, waitForStoreStatus: waitForStoreStatus, REDIS_URL };
  }

  test("share short links and rate limits", async () => {
    const { replicas, endpoint, REDIS_URL } = await startReplicas({ DEFERLAB_LIMITS: '{"live": {"perMinute": 3}}' });
    const [one, two] = replicas;
    const bytes = Buffer.from([0, 255, 128, 10]);
    const { id, deleteSecret } = await (await postRequest(one, "/api/links?expiresIn=600", bytes)).json();
    expect(Buffer.from(await (await fetch(`${two.url}/api/links/${id}`)).arrayBuffer())).toEqual(bytes);

    const client = new Redis(REDIS_URL);
    cleanups.unshift(() => client.disconnect());
    expect(await client.ttl(`deferlab:link:${id}`)).toBeGreaterThan(500);
    const headers = { "x-deferlab-token": TOKEN, "x-deferlab-delete-secret": deleteSecret };
    expect(await getStatus(fetch(`${two.url}/api/links/${id}`, { method: "DELETE", headers }))).toBe(204);
    expect(await getStatus(fetch(`${one.url}/api/links/${id}`))).toBe(404);

    const statuses = await Promise.all(
      [one, two, one, two, one, two].map((app) => getStatus(postRequest(app, LIVE_PATH, "{}"))),
    );
    expect(statuses.sort()).toEqual([200, 200, 200, 429, 429, 429]);
    expect(endpoint.requests).toHaveLength(3);

    await client.config("SET", "maxmemory", "1");
    expect((await (await postRequest(one, "/api/links", bytes)).json()).error.type).toBe("store_full");
  });

  test("reject live calls while Redis hangs or is gone, keep the simulator, and recover", async () => {
    const { replicas, endpoint, redis, startRedis, waitForStoreStatus: waitForStoreStatus } = await startReplicas();
    const { id } = await (await postRequest(replicas[0], "/api/links", "kept")).json();
    async function expectStatuses(expectedStatus) {
      endpoint.requests.length = 0;
      for (const app of replicas) {
        expect(await getStatus(postRequest(app, LIVE_PATH, "{}"))).toBe(expectedStatus);
        expect(await getStatus(fetch(`${app.url}/api/links/${id}`))).toBe(expectedStatus);
        expect(await getStatus(postRequest(app, "/api/proxy/simulator/chat", HELLO_REQUEST_BODY))).toBe(200);
        expect(await getStatus(postRequest(app, "/sim/v1/chat/completions", HELLO_REQUEST_BODY))).toBe(200);
      }
      expect(endpoint.requests).toHaveLength(expectedStatus === 200 ? 2 : 0);
    }

    redis.child.kill("SIGSTOP");
    await expectStatuses(503);
    redis.child.kill("SIGCONT");
    await waitForStoreStatus("ok");
    await expectStatuses(200);

    await redis.stop();
    await expectStatuses(503);
    startRedis();
    await waitForStoreStatus("ok");
    await expectStatuses(200);
  });
});
