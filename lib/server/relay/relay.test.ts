import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { joinChunks } from "@/lib/core/json/chunks";
import {
  handleDelete,
  handleDescribe,
  handleLines,
  handleList,
  handleStart,
  handleStop,
} from "@/lib/server/recordings/handle-recordings";
import { openRecordingStore } from "@/lib/server/recordings/recording-store";
import { BODY, createApiRequest, createTestRecorder, OWN_KEY, setUpRelay } from "@/lib/server/testing/set-up-relay";
import { AUTH_HEADERS } from "@/lib/server/testing/test-services";
import { handleRelay } from "./serve-relay";

const KEY = "sk-marker-Q7wZ3pLx9VbN2mKd8RtY";
const EVENT_STREAM_HEADERS = { "content-type": "text/event-stream" };
const START_EVENT = 'data: {"type":"message_start","message":{"role":"assistant","content":[]}}\n\n';
const END_EVENTS =
  'data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}\n\ndata: {"type":"message_stop"}\n\n';

test("bytes, paths, queries, headers and errors pass unchanged, compressed or not", async () => {
  const errorBody = gzipSync('{"error":{"message":"slow down"}}');
  const responseHeaders = { "content-encoding": "gzip", "retry-after": "3", "x-codex-turn-state": "down" };
  const { upstream, sendRequest, waitForExchanges } = await setUpRelay((_, response) =>
    response.writeHead(429, responseHeaders).end(errorBody),
  );
  const headers = { "content-encoding": "gzip", "x-api-key": KEY, "anthropic-beta": "a,b", "thread-id": "t1" };
  const reply = await sendRequest("/v1/messages?beta=true&q='a'", gzipSync(BODY), { ...headers, ...AUTH_HEADERS });
  expect(reply).toMatchObject({ status: 429, headers: responseHeaders, body: errorBody });
  expect(upstream.requests[0]).toMatchObject({
    url: "/base/v1/messages?beta=true&q='a'",
    headers,
    body: gzipSync(BODY),
  });
  expect(upstream.requests[0].headers).not.toHaveProperty("x-deferlab-token");
  await sendRequest("/v1/messages/count_tokens");
  await sendRequest("//api/hello/", "", {}, "HEAD");
  expect(upstream.requests.slice(1).map(({ url }) => url)).toEqual([
    "/base/v1/messages/count_tokens",
    "/base//api/hello/",
  ]);

  // A zstd frame of one raw block.
  const size = Buffer.byteLength(BODY);
  const frame = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, size, ((size << 3) | 1) & 255, size >> 5, 0]);
  await sendRequest("/v1/responses", Buffer.concat([frame, Buffer.from(BODY)]), { "content-encoding": "zstd" });
  await sendRequest("/v1/responses", "not gzip", { "content-encoding": "gzip" });
  const exchanges = await waitForExchanges(3);
  expect(exchanges.map((each) => joinChunks(each.request))).toEqual([BODY, BODY, ""]);
  expect(exchanges[0]).toMatchObject({
    status: 429,
    ended: "whole",
    headers: { "thread-id": "t1" },
    responseHeaders: { "retry-after": "3" },
  });
  expect(exchanges[0].response.text).toContain("slow down");
  expect(exchanges[2].omitted).toContain("could not be decompressed");
});

test.each([
  ["the agent disconnects", START_EVENT, "cancelled", (reply) => reply.destroy()],
  ["the agent disconnects after the last event", START_EVENT + END_EVENTS, "whole", (reply) => reply.destroy()],
  [
    "the upstream breaks",
    START_EVENT,
    "cut",
    (reply, response) => (response.destroy(), expect(buffer(reply)).rejects.toThrow()),
  ],
  ["the upstream ends early", START_EVENT, "cut", (reply, response) => (response.end(), buffer(reply))],
])("events pass as they come, and when %s that is stored", async (_, events, ended, finish) => {
  let upstreamResponse;
  const { upstream, openRequest, waitForExchanges } = await setUpRelay((_, response) =>
    (upstreamResponse = response.writeHead(200, EVENT_STREAM_HEADERS)).write(events),
  );
  const reply = await openRequest();
  await once(reply, "readable");
  expect(String(reply.read())).toBe(events);
  await finish(reply, upstreamResponse);
  await upstream.requests[0].closed;
  expect(await waitForExchanges(1)).toMatchObject([{ ended, streamed: true, response: { text: events } }]);
});

test("an upstream that is down gives 502, and the request is stored", async () => {
  const { upstream, sendRequest, waitForExchanges } = await setUpRelay();
  await upstream.stop();
  expect((await sendRequest()).status).toBe(502);
  const [exchange] = await waitForExchanges(1);
  expect([exchange.ended, exchange.status, joinChunks(exchange.request)]).toEqual(["cut", undefined, BODY]);
});

test("an upload that is aborted in the route handler ends the exchange, and raises nothing", async () => {
  const { recorder, base, waitForExchanges } = await setUpRelay();
  const body = new ReadableStream({
    start: (controller) => controller.enqueue(Buffer.from(BODY.slice(0, 9))),
    pull: (controller) => controller.error(new Error("aborted")),
  });
  const sent = new Request(`http://app.invalid${base}/v1/messages`, { method: "POST", body, duplex: "half" });
  expect((await handleRelay(sent, recorder)).status).toBe(502);
  expect(await waitForExchanges(1)).toMatchObject([{ ended: "cancelled" }]);
});

test("a placeholder key is not masked in the headers of an error response", async () => {
  const responseHeaders = { "retry-after": "12", "content-type": "text/plain" };
  const { sendRequest } = await setUpRelay(
    (_, response) => response.writeHead(429, responseHeaders).end(),
    { OWN_KEY: "x" },
    "keyed",
  );
  expect(await sendRequest()).toMatchObject({ status: 429, headers: responseHeaders });
});

test("a failed metadata write leaves no temporary file", async () => {
  const { recorder, directory } = await setUpRelay();
  mkdirSync(join(directory, "blocked.json"));
  const store = await openRecordingStore(recorder.settings);
  await expect(store.create("blocked", { startedAt: "", upstream: "open" })).rejects.toThrow();
  expect(readdirSync(directory).filter((file) => !/\.jsonl?$/.test(file))).toEqual([]);
});

test("no credential is stored, whole or in part, and the files are private", async () => {
  const { sendRequest, waitForExchanges, directory, id, base } = await setUpRelay((_, response) =>
    response
      .writeHead(401, { "request-id": KEY })
      .end(`{"error":"${KEY}, ${KEY.slice(0, 12)}****${KEY.slice(-4)}, ends in ${KEY.slice(-4)}."}`),
  );
  const body = JSON.stringify({
    extra: { api_key: "in-a-field" },
    messages: [{ content: `env\n${KEY} ${KEY.slice(5, 25)} ${base}` }],
  });
  await sendRequest("/v1/messages?key=in-the-query-1", body, {
    authorization: `Bearer ${KEY}`,
    cookie: "a=in-a-cookie-1",
  });
  const [exchange] = await waitForExchanges(1);
  expect(JSON.parse(joinChunks(exchange.request)).messages[0].content).toBe(
    "env\n[key hidden] [key hidden] /r/[key hidden]",
  );
  for (const file of readdirSync(directory)) {
    expect(statSync(join(directory, file)).mode & 0o777).toBe(0o600);
    expect(file + readFileSync(join(directory, file), "utf8")).not.toMatch(
      new RegExp(`marker|Q7|8RtY|in-a-|in-the-|${id}|${base.slice(3)}`),
    );
  }
});

test("Deferlab's key replaces the agent's, on model calls only, and never comes back", async () => {
  const { upstream, sendRequest, waitForExchanges } = await setUpRelay(
    ({ headers }, response) => response.end(`${headers.authorization}`),
    {},
    "keyed",
  );
  const reply = await sendRequest(`/v1/messages?beta=true&api_key=${KEY}`, BODY, { "x-api-key": KEY, cookie: KEY });
  expect(String(reply.body)).toBe("Bearer [key hidden]");
  expect(String((await sendRequest("/v1/files", "", { authorization: KEY }, "GET")).body)).toBe("undefined");
  expect(upstream.requests[0]).toMatchObject({
    url: "/base/v1/messages?beta=true",
    headers: { authorization: `Bearer ${OWN_KEY}` },
  });
  expect(JSON.stringify(upstream.requests)).not.toContain(KEY);
  expect(JSON.stringify(await waitForExchanges(1))).not.toContain(OWN_KEY);
});

test("a WebSocket gets 426, a path cannot leave the endpoint's, and the operator's limit holds", async () => {
  const { upstream, sendRequest } = await setUpRelay(undefined, { DEFERLAB_LIMITS: '{"live":{"perMinute":1}}' });
  expect((await sendRequest("/v1/responses", "", { connection: "upgrade", upgrade: "websocket" }, "GET")).status).toBe(
    426,
  );
  expect((await sendRequest("/v1/%2e%2e/../x")).status).toBe(400);
  expect([(await sendRequest()).status, (await sendRequest()).status, upstream.requests.length]).toEqual([200, 429, 1]);
});

test.each([
  ["full", () => undefined, "store is full"],
  [
    "gone",
    (directory) =>
      rmSync(
        join(
          directory,
          readdirSync(directory).find((file) => file.endsWith("l")),
        ),
      ),
    "cannot be used",
  ],
])("a store that is %s stops the recording and not the agent", async (_, corruptStore, failure) => {
  const { sendRequest, getRecordingInfo, directory } = await setUpRelay(undefined, {
    DEFERLAB_RECORDING_STORE_MB: "1",
  });
  corruptStore(directory);
  expect(
    (await sendRequest(undefined, JSON.stringify({ input: "x".repeat(failure === "store is full" ? 2e6 : 9) }))).status,
  ).toBe(200);
  await expect.poll(getRecordingInfo).toMatchObject({ state: "failed", failure: expect.stringContaining(failure) });
  expect((await sendRequest()).status).toBe(200);
});

test("the routes need the token and the id; a base URL outlives a restart, but not a stop", async () => {
  const { recorder, id, base, sendRequest, waitForExchanges } = await setUpRelay();
  for (const handle of [handleDescribe, handleLines, handleStop, handleDelete]) {
    expect((await handle(createApiRequest("", {} as typeof AUTH_HEADERS), id, recorder)).status).toBe(401);
  }
  expect((await handleStart(createApiRequest("", {} as typeof AUTH_HEADERS), recorder)).status).toBe(401);
  expect((await handleStart(createApiRequest("endpoint=http://127.0.0.1"), recorder)).status).toBe(404);
  expect((await handleLines(createApiRequest(), base.slice(3), recorder)).status).toBe(404);
  expect(await (await handleList(createApiRequest(), recorder)).json()).toEqual([]);
  expect(await (await handleList(createApiRequest(`id=${id}&id=other`), recorder)).json()).toMatchObject([
    { id, state: "recording" },
  ]);

  await sendRequest();
  const restarted = createTestRecorder(recorder.settings);
  const again = new Request(`http://app.invalid${base}/v1/messages`, { method: "POST", body: BODY });
  expect(await (await handleRelay(again, restarted)).text()).toBe("{}");
  await waitForExchanges(2);
  expect(await (await handleStop(createApiRequest(), id, recorder)).json()).toMatchObject({ state: "stopped" });
  expect((await sendRequest()).status).toBe(404);
  await expect.poll(() => restarted.find(base.slice(3)), { timeout: 5000 }).toBeUndefined();
  await handleDelete(createApiRequest(), id, recorder);
  expect((await handleLines(createApiRequest(), id, recorder)).status).toBe(404);
});

test("the secret may start a header that the path names, and the upstream gets only the rest of that header", async () => {
  const { upstream, origin, base, waitForExchanges } = await setUpRelay();
  const secret = base.slice("/r/".length);
  const sendWithHeader = async (value) => {
    const init = { method: "POST", body: BODY, headers: value ? { "openai-project": value } : {} };
    return (await fetch(`${origin}/r/@openai-project/v1/responses`, init)).status;
  };
  const values = [undefined, "0".repeat(32), secret, `${secret}proj_own`];
  expect(await Array.fromAsync(values, sendWithHeader)).toEqual([404, 404, 200, 200]);
  expect(upstream.requests.map(({ headers }) => headers["openai-project"])).toEqual([undefined, "proj_own"]);
  expect(JSON.stringify(await waitForExchanges(2))).not.toContain(secret);
});
