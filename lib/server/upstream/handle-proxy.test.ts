import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { createChunk } from "@/lib/core/json/chunks";
import { buildRequestBody, postWithCachedPart } from "@/lib/core/transport/request-body";
import { readStatus } from "@/lib/server/http/handle-status";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { AUTH_HEADERS, createTestServices, readRejection } from "@/lib/server/testing/test-services";
import { handleProxy } from "./handle-proxy";
import { handleSimulator } from "./simulator";

const KEY = "a-marker-key/0123456789";
const SURFACES = ["chat", "messages", "responses"];
const EVENT_STREAM_HEADERS = { "content-type": "text/event-stream" };

async function setUpProxy(answer, createEnvironment = () => ({})) {
  const endpoint = await startEndpoint(answer);
  onTestFinished(endpoint.stop);
  const environment = { BASETEN_BASE_URL: endpoint.url, BASETEN_API_KEY: KEY, ...createEnvironment(endpoint.url) };
  const services = await createTestServices(environment);
  function callProxy(path, init) {
    const [id, route] = path.split("/");
    const sent = route === "models" ? {} : { method: "POST", body: "{}" };
    const request = new Request("http://localhost/", { ...sent, headers: AUTH_HEADERS, ...init });
    return handleProxy(request, { endpoint: id, route }, services);
  }
  return { endpoint, services, call: callProxy };
}

describe.each(SURFACES)("on %s", (surface) => {
  const path = `baseten/${surface}`;

  test.each([
    [400, "application/json", '{"error":  "text", "id": 18446744073709551615}'],
    [429, "application/json", '{"error": {"message": "slow down"}}'],
    [502, "text/html", "<html><h1>Bad gateway</h1></html>"],
    [529, "text/plain", ""],
  ])("a %i is relayed unchanged, and is not retried", async (status, type, body) => {
    const { endpoint, call: callProxy } = await setUpProxy((_, response) =>
      response.writeHead(status, { "content-type": type, "x-should-retry": "true" }).end(body),
    );
    const reply = await callProxy(path);
    expect([reply.status, reply.headers.get("content-type"), await reply.text()]).toEqual([status, type, body]);
    expect(reply.headers.get("x-deferlab-origin")).toBe("endpoint");
    expect(endpoint.requests).toHaveLength(1);
  });

  test.each([[""], ["{not json"], [Buffer.from([0xef, 0xbb, 0xbf, 0xff, 0x00])]])(
    "the body %j is sent",
    async (body) => {
      const { endpoint, call: callProxy } = await setUpProxy();
      await callProxy(path, { body });
      expect(endpoint.requests[0].body).toEqual(Buffer.from(body));
    },
  );

  test("a redirect is not followed", async () => {
    const { endpoint, call: callProxy } = await setUpProxy((_, response) =>
      response.writeHead(307, { location: "/moved" }).end(),
    );
    expect(await readRejection(await callProxy(path))).toMatchObject({
      status: 502,
      message: expect.stringContaining("307"),
    });
    expect(endpoint.requests).toHaveLength(1);
  });

  test("an echoed key is masked in errors, headers and streams", async () => {
    const { call: callProxy } = await setUpProxy(({ headers, body }, response) =>
      response
        .writeHead(body.length ? 401 : 200, { "x-request-id": KEY, ...(body.length ? {} : EVENT_STREAM_HEADERS) })
        .end(`bad ${headers.authorization}`),
    );
    for (const reply of [await callProxy(path), await callProxy(path, { body: "" })]) {
      expect([reply.headers.get("x-request-id"), await reply.text()]).toEqual([
        "[key hidden]",
        "bad Bearer [key hidden]",
      ]);
    }
  });

  test("a broken stream delivers the events received, even to a slow reader", async () => {
    const events = "data: 1\n\n".repeat(50_000);
    const { endpoint, call: callProxy } = await setUpProxy((_, response) =>
      response.writeHead(200, EVENT_STREAM_HEADERS).write(events, () => response.socket.end()),
    );
    const reply = await callProxy(path);
    await endpoint.requests[0].closed;
    expect(await reply.text()).toHaveLength(events.length);
  });
});

test("only allowlisted headers are relayed, in each direction", async () => {
  const relayedHeaders = {
    "retry-after": "7",
    "request-id": "a",
    "x-request-id": "b",
    "x-baseten-request-id": "c",
    "x-ratelimit-remaining-tokens": "9",
    "anthropic-ratelimit-requests-limit": "50",
  };
  const dropped = { "set-cookie": "a=b", "access-control-allow-origin": "*", "content-encoding": "gzip" };
  const { endpoint, call: callProxy } = await setUpProxy((_, response) =>
    response.writeHead(200, { ...relayedHeaders, ...dropped, "x-deferlab-origin": "deferlab" }).end(gzipSync("{}")),
  );
  const headers = {
    ...AUTH_HEADERS,
    "x-session-affinity": "one",
    "x-deferlab-call": "{}",
    cookie: "c=d",
    authorization: "Bearer other",
  };
  const reply = await callProxy("baseten/chat", { headers });
  expect(Object.fromEntries(reply.headers)).toEqual({
    ...relayedHeaders,
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
    "x-deferlab-origin": "endpoint",
  });
  expect(await reply.text()).toBe("{}");
  const sent = endpoint.requests[0].headers;
  expect(sent).toMatchObject({ "x-session-affinity": "one", authorization: `Bearer ${KEY}` });
  expect(Object.keys(sent).filter((name) => /cookie|deferlab/.test(name))).toEqual([]);
});

test("each configured endpoint gets its own key, in its provider's header", async () => {
  const { endpoint, call: callProxy } = await setUpProxy(undefined, (url) => ({
    DEFERLAB_ENDPOINTS: JSON.stringify([
      { id: "claude", url, keyVariable: "CLAUDE_KEY", provider: "anthropic" },
      { id: "local", url: `${url}/team/v1`, provider: "vllm" },
    ]),
    CLAUDE_KEY: "claude-key",
  }));
  for (const path of ["claude/messages", "claude/models", "local/messages", "local/chat", "baseten/models"]) {
    await callProxy(path);
  }
  expect(
    endpoint.requests.map(({ method, url, headers }) => [method, url, headers["x-api-key"], headers.authorization]),
  ).toEqual([
    ["POST", "/v1/messages", "claude-key", undefined],
    ["GET", "/v1/models", "claude-key", undefined],
    ["POST", "/team/v1/messages", undefined, undefined],
    ["POST", "/team/v1/chat/completions", undefined, undefined],
    ["GET", "/v1/models", undefined, `Bearer ${KEY}`],
  ]);
});

test.each([
  [{}, "baseten/chat", { headers: {} }, 401, "locked"],
  [{}, "baseten/models", { headers: { "x-deferlab-token": "wrong" } }, 401, "locked"],
  [{ DEFERLAB_ACCESS_TOKEN: "" }, "baseten/chat", { headers: { "x-deferlab-token": "" } }, 403, "access_off"],
  [{ BASETEN_API_KEY: "" }, "baseten/chat", {}, 503, "no_key"],
  [{}, "openai/chat", {}, 404, "not_found"],
  [{}, "baseten/files", {}, 404, "not_found"],
  [{}, "baseten/constructor", {}, 404, "not_found"],
  [{}, "baseten/chat", { body: "x".repeat(32 * 1024 * 1024 + 1) }, 413, "too_large"],
])("rejected request %# reaches no endpoint", async (environment, path, init, status, type) => {
  const { endpoint, call: callProxy } = await setUpProxy(undefined, () => environment);
  expect(await readRejection(await callProxy(path, init))).toMatchObject({ status, type, origin: "deferlab" });
  expect(endpoint.requests).toEqual([]);
});

test("a truncated or missing response gives a 502 from Deferlab, with the cause and without the address", async () => {
  const { endpoint, call: callProxy } = await setUpProxy((_, response) =>
    response.write("{", () => response.socket.end()),
  );
  const broken = await readRejection(await callProxy("baseten/chat"));
  expect(broken).toMatchObject({ status: 502, origin: "deferlab", message: expect.stringContaining("in the middle") });
  await endpoint.stop();
  const { message } = await readRejection(await callProxy("baseten/chat"));
  expect(message).toContain("ECONNREFUSED");
  expect(message).not.toContain("127.0.0.1");
});

test("a simulator thread exit is reported, through the proxy and on its own routes", async () => {
  const { services, call: callProxy } = await setUpProxy();
  const message = "The simulator stopped. Retry, or send less.";
  services.simulator = () => Promise.reject(new Error(message));
  const direct = new Request("http://localhost/sim/v1/messages", { method: "POST", body: "{}" });
  for (const reply of [await callProxy("simulator/chat"), await handleSimulator(direct, services)])
    expect(await readRejection(reply)).toEqual({ status: 502, origin: "deferlab", type: "endpoint_failed", message });
});

test("a placeholder key is not masked in a successful response", async () => {
  const { call: callProxy } = await setUpProxy(
    (_, response) => response.end("The list is EMPTY"),
    () => ({ BASETEN_API_KEY: "EMPTY" }),
  );
  expect(await (await callProxy("baseten/chat")).text()).toBe("The list is EMPTY");
});

test("the status names endpoints without their addresses or keys", async () => {
  const { services } = await setUpProxy();
  expect(await (await readStatus(new Request("http://localhost/"), services)).json()).toEqual({
    access: "locked",
    endpoints: [{ id: "baseten", name: "Baseten", provider: "baseten", keyVariable: "BASETEN_API_KEY", hasKey: true }],
  });
});

describe("a body's long part", () => {
  const PART_NAME = "a".repeat(26);
  const withHeader = (body, part) => ({ body, headers: { ...AUTH_HEADERS, "x-deferlab-part": part } });

  test("is uploaded once, again if the server lacks it, and reaches the endpoint byte for byte", async () => {
    const { endpoint, call: callProxy } = await setUpProxy();
    const text = fc.string({ unit: "grapheme" });
    let runCount = 0;
    const property = fc.asyncProperty(
      text,
      fc.array(fc.tuple(text, text, fc.boolean()), { maxLength: 4 }),
      async (word, turns) => {
        const long = `${word} ${runCount++}`.padEnd(1_000_001);
        for (const [turn, [before, after, evicted]] of turns.entries()) {
          endpoint.requests.length = 0;
          const uploads = [];
          const reply = await postWithCachedPart(
            buildRequestBody([before, long, after].map(createChunk)),
            (body, headers) => {
              const isFullUpload = uploads.push(body) > 1 || turn === 0;
              const partHeader = headers["x-deferlab-part"];
              return callProxy(
                "baseten/chat",
                withHeader(body, evicted && !isFullUpload ? partHeader.replace(/\w+/, "z".repeat(26)) : partHeader),
              );
            },
          );
          expect([reply.status, ...endpoint.requests.map(({ body }) => String(body))]).toEqual([
            200,
            before + long + after,
          ]);
          expect(uploads.map((body) => body.size > 1_000_000)).toEqual(
            turn === 0 ? [true] : evicted ? [false, true] : [false],
          );
        }
      },
    );
    await fc.assert(property, { numRuns: 20 });
  });

  test("counts towards the limit, and must lie within the body", async () => {
    const { endpoint, call: callProxy } = await setUpProxy();
    const half = Buffer.alloc(17 * 2 ** 20);
    await callProxy("baseten/chat", withHeader(half, `${PART_NAME} 0 ${half.length}`));
    const getRejectionType = async (...sent) =>
      (await readRejection(await callProxy("baseten/chat", withHeader(...sent)))).type;
    expect(await getRejectionType(half, `${PART_NAME} 0`)).toBe("too_large");
    for (const part of [`${PART_NAME} 3`, `${PART_NAME} 1 2`, "tools"])
      expect(await getRejectionType("{}", part)).toBe("bad_request");
    expect(endpoint.requests).toHaveLength(1);
  });
});
