import { expect, test, vi } from "vitest";
import { AUTH_HEADERS, createTestServices, readRejection } from "@/lib/server/testing/test-services";

const createTestLimiter = async (simulator) =>
  (await createTestServices({ DEFERLAB_LIMITS: JSON.stringify({ simulator }) })).limit.simulator;
const createRequest = (init) => new Request("http://localhost/", init);
const respondWithText = async () => new Response("done");
const createStreamResponder = (source) => async () =>
  new Response(new ReadableStream(source), { headers: { "content-type": "text/event-stream" } });

test("over the rate limit, the rejection names the limit and when to retry", async () => {
  const limit = await createTestLimiter({ perMinute: 2 });
  expect([
    (await limit(createRequest(), respondWithText)).status,
    (await limit(createRequest(), respondWithText)).status,
  ]).toEqual([200, 200]);
  const rejected = await limit(createRequest(), respondWithText);
  expect(Number(rejected.headers.get("retry-after"))).toBeGreaterThan(0);
  expect(await readRejection(rejected)).toMatchObject({
    status: 429,
    message: expect.stringContaining("2 simulator calls a minute"),
  });
});

test("unauthenticated requests never consume the authenticated quota", async () => {
  const limit = await createTestLimiter({ perMinute: 1, concurrent: 1 });
  await limit(createRequest(), createStreamResponder({}));
  expect((await limit(createRequest({ headers: { "x-deferlab-token": "wrong" } }), respondWithText)).status).toBe(429);
  expect((await limit(createRequest({ headers: AUTH_HEADERS }), respondWithText)).status).toBe(200);
});

test.each([
  ["ends", ({ source }) => source.close()],
  ["fails", ({ source }) => source.error(new Error("broken"))],
  ["is cancelled", ({ response }) => response.body.cancel()],
  ["is never read, because its client disconnected", ({ client }) => client.abort()],
])("a stream holds its concurrency slot until it %s", async (_, finish) => {
  const limit = await createTestLimiter({ concurrent: 1 });
  const client = new AbortController();
  let source;
  const response = await limit(
    createRequest({ signal: client.signal }),
    createStreamResponder({ start: (controller) => (source = controller) }),
  );
  expect((await limit(createRequest(), respondWithText)).status).toBe(429);
  await finish({ source, response, client });
  await vi.waitFor(async () => expect((await limit(createRequest(), createStreamResponder({}))).status).toBe(200));
  expect((await limit(createRequest(), respondWithText)).status).toBe(429);
});

test("a handler that throws releases its concurrency slot", async () => {
  const limit = await createTestLimiter({ concurrent: 1 });
  await expect(limit(createRequest(), () => Promise.reject(new Error("broken")))).rejects.toThrow("broken");
  expect((await limit(createRequest(), respondWithText)).status).toBe(200);
});

test("large bodies are rejected while 256 MB are buffered, and small ones still pass", async () => {
  const limit = await createTestLimiter({});
  const large = Buffer.alloc(32 * 1024 * 1024);
  const sendBody = (body, respond) =>
    limit(createRequest({ method: "POST", body }), async (readBody) => (await readBody()).error ?? respond());
  const openResponses = [];
  for (let call = 0; call < 8; call++) openResponses.push(await sendBody(large, createStreamResponder({})));
  expect(await readRejection(await sendBody(large, respondWithText))).toMatchObject({
    status: 429,
    message: expect.stringContaining("256 MB"),
  });
  expect((await sendBody("small", respondWithText)).status).toBe(200);
  await openResponses[0].body.cancel();
  expect((await sendBody(large, respondWithText)).status).toBe(200);
});
