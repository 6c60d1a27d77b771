import { once } from "node:events";
import { text } from "node:stream/consumers";
import { Worker } from "node:worker_threads";
import { brotliCompressSync, deflateSync, gzipSync, zstdCompressSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { chooseUpstream } from "@/lib/cli/record-environment";
import { joinChunks } from "@/lib/core/json/chunks";
import { BODY, downloadRecording, OWN_KEY, setUpRelay } from "@/lib/server/testing/set-up-relay";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";

const MEGABYTE = 1024 * 1024;
const createCommandUpstream = (url) => ({ name: "upstream", url });
const createLargeBody = (bytes) => JSON.stringify({ model: "m", input: "x".repeat(bytes) });

test.each([
  [307, "open", "POST", BODY],
  [308, "keyed", "POST", BODY],
  [303, "open", "GET", ""],
])("a %i within the %s upstream is followed, and stored as one exchange", async (status, endpoint, method, body) => {
  const { upstream, sendRequest, waitForExchanges } = await setUpRelay(
    ({ url }, response) =>
      url === "/moved?a=1" ? response.end("{}") : response.writeHead(status, { location: "/moved?a=1" }).end(),
    {},
    endpoint,
  );
  expect((await sendRequest(undefined, BODY, { authorization: "Bearer agent" })).status).toBe(200);
  const authorization = `Bearer ${endpoint === "keyed" ? OWN_KEY : "agent"}`;
  expect(upstream.requests[1]).toMatchObject({ method, body: Buffer.from(body), headers: { authorization } });
  const [exchange] = await waitForExchanges(1);
  expect([exchange.status, joinChunks(exchange.request)]).toEqual([200, BODY]);
});

test.each([
  ["a command's agent", createCommandUpstream, 200],
  ["a command with Deferlab's key", (url) => ({ ...createCommandUpstream(url), key: OWN_KEY }), 307],
  ["a shared server", "open", 307],
])("a redirect to another origin, for %s", async (_, endpoint, status) => {
  const other = await startEndpoint();
  onTestFinished(other.stop);
  const { sendRequest, waitForExchanges } = await setUpRelay(
    (_, response) => response.writeHead(307, { location: `${other.url}/v1/messages` }).end(),
    {},
    endpoint,
  );
  expect((await sendRequest(undefined, BODY, { authorization: "Bearer agent" })).status).toBe(status);
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual(status === 200 ? [undefined] : []);
  expect(await waitForExchanges(1)).toMatchObject([{ status }]);
});

test("a redirect loop ends", async () => {
  const { upstream, sendRequest } = await setUpRelay((_, response) =>
    response.writeHead(307, { location: "/loop" }).end(),
  );
  expect(await sendRequest()).toMatchObject({ status: 307, headers: { location: `${upstream.url}/loop` } });
  expect(upstream.requests).toHaveLength(21);
});

/** Runs on its own thread, so that its connection reset races with the relay's upload. */
async function startRefusingUpstream() {
  const worker = new Worker(
    `const server = require("node:http").createServer((request, response) =>
      response.writeHead(413, { connection: "close", "content-length": 9 }).end("too large", () => request.socket.destroy()),
    ).listen(0, "127.0.0.1", () => require("node:worker_threads").parentPort.postMessage(server.address().port));`,
    { eval: true },
  );
  onTestFinished(() => worker.terminate());
  return `http://127.0.0.1:${(await once(worker, "message"))[0]}`;
}

test("a refusal before the body is read reaches the agent, and is stored with the whole request", async () => {
  const url = await startRefusingUpstream();
  const { origin, base, waitForExchanges } = await setUpRelay(undefined, {}, () => createCommandUpstream(url));
  const body = createLargeBody(4 * MEGABYTE);
  for (let count = 0; count < 20; count++) {
    const reply = await fetch(`${origin}${base}/v1/responses`, { method: "POST", body });
    expect([reply.status, await reply.text()]).toEqual([413, "too large"]);
  }
  for (const { status, ended, request } of await waitForExchanges(20))
    expect([status, ended, joinChunks(request).length]).toEqual([413, "whole", body.length]);
});

test("a refusal is stored when the agent abandons its upload", async () => {
  const url = await startRefusingUpstream();
  const { startRequest, waitForExchanges } = await setUpRelay(undefined, {}, () => createCommandUpstream(url));
  const sent = startRequest(undefined, { "content-length": 1000 });
  sent.write("{");
  expect(await text((await once(sent, "response"))[0])).toBe("too large");
  sent.destroy();
  expect(await waitForExchanges(1)).toMatchObject([
    { status: 413, omitted: "The request was not uploaded completely." },
  ]);
});

test.each([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
  ["zstd", zstdCompressSync],
])("with Deferlab's key, a reply compressed with %s is readable and masked", async (encoding, compress) => {
  const { sendRequest } = await setUpRelay(
    (_, response) => response.writeHead(200, { "content-encoding": encoding }).end(compress(`echo ${OWN_KEY}`)),
    {},
    "keyed",
  );
  const { headers, body } = await sendRequest();
  expect([headers["content-encoding"], String(body)]).toEqual([undefined, "echo [key hidden]"]);
});

test.each([
  ["/api/paas/v4", "/api/paas/v4/chat/completions"],
  ["/v1beta/openai/", "/v1beta/openai/chat/completions"],
  ["/api/v1", "/api/v1/chat/completions"],
  ["/team", "/team/v1/chat/completions"],
])("--to with the path %s sends to %s", async (path, expected) => {
  const { upstream, origin, basePaths, waitForExchanges } = await setUpRelay(undefined, {}, (url) =>
    chooseUpstream({ to: url + path }, {}, undefined),
  );
  await fetch(`${origin}${basePaths.openai}/chat/completions`, { method: "POST", body: BODY });
  expect(upstream.requests[0].url).toBe(expected);
  await waitForExchanges(1);
});

test("held streams count towards the 256 MB limit, and the rejected request is recorded", async () => {
  const { upstream, openRequest, waitForExchanges } = await setUpRelay((_, response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n"),
  );
  const body = Buffer.alloc(30 * MEGABYTE, " ");
  for (let count = 0; count < 8; count++) expect((await openRequest("/v1/files", body)).statusCode).toBe(200);
  const rejected = await openRequest(undefined, body);
  expect([rejected.statusCode, await text(rejected)]).toEqual([429, expect.stringContaining("256 MB")]);
  expect(await waitForExchanges(1)).toMatchObject([
    { ended: "cut", response: { text: expect.stringContaining("256 MB") } },
  ]);
  expect((await openRequest()).statusCode).toBe(200);
  expect(upstream.requests).toHaveLength(9);
});

test("a stalled upload gets 408 and releases its slot, and a call that the limit rejected is named", async () => {
  const { recorder, id, startRequest, sendRequest } = await setUpRelay(undefined, {
    DEFERLAB_LIMITS: '{"live":{"concurrent":1}}',
  });
  vi.useFakeTimers({ toFake: ["setTimeout", "Date"] });
  onTestFinished(vi.useRealTimers);
  const stalled = startRequest(undefined, { "content-length": 1000, expect: "100-continue" });
  await once(stalled, "continue");
  expect((await sendRequest()).status).toBe(429);
  vi.advanceTimersByTime(20_000);
  expect((await once(stalled, "response"))[0].statusCode).toBe(408);
  await recorder.flush(true);
  expect((await sendRequest()).status).toBe(200);
  expect((await downloadRecording(id, recorder)).omissions).toMatchObject([
    { kind: "lost-exchange", count: 1, reason: expect.stringContaining("POST /v1/messages with status 429") },
    { kind: "missing-body", count: 1 },
  ]);
});

test("oversized bodies and calls on other paths are relayed, counted and named", async () => {
  const { recorder, id, sendRequest } = await setUpRelay(({ url, body }, response) =>
    response.end(url.endsWith("large") ? Buffer.alloc(33 * MEGABYTE) : String(body.length)),
  );
  expect((await sendRequest("/v1/messages?large")).body.length).toBe(33 * MEGABYTE);
  expect(String((await sendRequest(undefined, Buffer.alloc(33 * MEGABYTE))).body)).toBe(String(33 * MEGABYTE));
  for (const path of ["/v1/embeddings", "/v1/messages/count_tokens", "/v1/embeddings", "/v1/models/m:generateContent"])
    await sendRequest(path);
  await recorder.flush(true);
  expect((await downloadRecording(id, recorder)).omissions).toMatchObject([
    { kind: "missing-body", count: 1, reason: "The reply was over the limit of 32 MB.", incomplete: true },
    { kind: "missing-body", count: 1, reason: "The request was over the limit of 32 MB.", incomplete: true },
    { kind: "other-call", count: 3, location: "POST /v1/embeddings", incomplete: false },
    { kind: "unread-call", count: 1, location: "POST /v1/models/m:generateContent", incomplete: true },
  ]);
});
