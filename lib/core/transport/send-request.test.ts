import * as fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { formatWait } from "@/lib/core/util/numbers";
import { createRateLimiter, NEW_ACCOUNT_LIMITS } from "./rate-limiter";
import { createSend, getRequestId, getRetryTime, parseRateLimit } from "./send-request";

const sendOptions = { surface: "chat", body: "{}", affinity: "a" };

function createStreamResponse(chunks, breaks = false) {
  const body = new ReadableStream({
    async pull(controller) {
      await Promise.resolve();
      if (chunks.length > 0) controller.enqueue(chunks.shift());
      else if (breaks) setTimeout(() => controller.error(new Error("reset")));
      else controller.close();
    },
  });
  return new Response(body, { headers: { "content-type": "text/event-stream; charset=utf-8" } });
}

test("a stream's text is the same wherever its bytes are split", async () => {
  const text = 'data: {"a":"天气 🌦"}\r\n\r\ndata: [DONE]\n\n';
  const bytes = new TextEncoder().encode(text);
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(bytes.length)), async (splitOffsets) => {
      const edges = [0, ...splitOffsets.sort((a, b) => a - b), bytes.length];
      const chunks = edges.slice(1).map((edge, index) => bytes.slice(edges[index], edge));
      expect(await createSend(async () => createStreamResponse(chunks))(sendOptions)).toMatchObject({
        body: text,
        streamed: true,
      });
    }),
  );
});

test("a broken connection keeps what had arrived", async () => {
  const send = createSend(async () => createStreamResponse([new TextEncoder().encode("data: 1\n\n")], true));
  expect((await send(sendOptions)).body).toBe("data: 1\n\n");
});

test("says who answered, and keeps only the headers that it shows", async () => {
  const headers = {
    "x-baseten-request-id": "r1",
    "retry-after": "7",
    "x-ratelimit-remaining-tokens": "90",
    "set-cookie": "s=1",
  };
  const sendWithHeaders = (extraHeaders) =>
    createSend(async () => new Response("", { status: 429, headers: { ...headers, ...extraHeaders } }))(sendOptions);
  const response = await sendWithHeaders({ "x-deferlab-origin": "endpoint" });
  expect([response.from, getRequestId(response), getRetryTime(response, 1000)]).toEqual(["endpoint", "r1", 8000]);
  expect(parseRateLimit(response, "tokens").remaining).toBe(90);
  expect(Object.keys(response.headers)).toHaveLength(3);
  expect((await sendWithHeaders({})).from).toBe("host");
  expect(await createSend(() => Promise.reject(new Error("down")))(sendOptions)).toMatchObject({
    from: "network",
    status: 0,
  });
});

describe("a rate limiter", () => {
  afterEach(() => vi.useRealTimers());

  /** The time, in seconds, at which each request is sent. */
  async function measureSendTimes(tokens, respond, options = { batch: NEW_ACCOUNT_LIMITS }) {
    vi.useFakeTimers({ now: 0 });
    const times = [];
    const limitRate = createRateLimiter().limit;
    const send = async () => ({
      status: 200,
      headers: {},
      ...respond?.(times.length),
      at: times.push(Date.now() / 1000),
    });
    const all = (async () => {
      for (const count of tokens) await limitRate(send, options)({ ...sendOptions, tokens: count });
    })();
    await vi.runAllTimersAsync();
    await all;
    return times;
  }

  test("applies a new account's limits until headers report others", async () => {
    expect((await measureSendTimes(Array(16).fill(10))).slice(-2)).toEqual([0, 60]);
    expect(await measureSendTimes([50_000, 50_000, 1, 200_000])).toEqual([0, 0, 60, 120]);
    const respondAsVerified = () => ({ headers: { "x-ratelimit-limit-requests": "120" } });
    expect((await measureSendTimes(Array(16).fill(10), respondAsVerified)).at(-1)).toBe(0);
  });

  test("delays a single step only for the endpoint's retry-after", async () => {
    const rejectFirstRequest = (headers) => (index) => index === 0 && { status: 429, headers };
    expect((await measureSendTimes(Array(16).fill(50_000), undefined, {})).at(-1)).toBe(0);
    expect(await measureSendTimes([1, 1], rejectFirstRequest({ "retry-after": "9" }), {})).toEqual([0, 9]);
    expect(await measureSendTimes([1, 1], rejectFirstRequest({}), {})).toEqual([0, 0]);
  });

  test("a 429 does not shorten the retry-after of a concurrent request", async () => {
    vi.useFakeTimers({ now: 0 });
    const limitRate = createRateLimiter().limit;
    const sendWithStatus = (status, headers = {}) =>
      limitRate(async () => ({ status, headers, at: Date.now() }))(sendOptions);
    await Promise.all([
      sendWithStatus(429, { "retry-after": "30" }),
      sendWithStatus(429, { "retry-after": "2" }),
      sendWithStatus(429),
    ]);
    const next = sendWithStatus(200);
    await vi.runAllTimersAsync();
    expect((await next).at).toBe(30_000);
  });

  test("skipWait sends a waiting request at once, and the next 429 delays requests again", async () => {
    vi.useFakeTimers({ now: 0 });
    const { limit, skipWait } = createRateLimiter();
    const send = limit(async () => ({ status: 429, headers: { "retry-after": "3600" }, at: Date.now() }), {
      retryAt: 3_600_000,
    });
    const first = send(sendOptions);
    await vi.advanceTimersByTimeAsync(5000);
    skipWait(3_600_000);
    expect((await first).at).toBe(5000);
    const second = send(sendOptions);
    await vi.runAllTimersAsync();
    expect((await second).at).toBe(3_605_000);
  });

  test("a wait is shown in seconds, minutes or hours", () => {
    expect([9, 119, 120, 3000, 3580, 3600, 5400, 86_400].map(formatWait).join(", ")).toBe(
      "9 s, 119 s, 2 min, 50 min, 1 h, 1 h, 1 h 30 min, 24 h",
    );
  });

  test("waits after a 429 without retrying the request", async () => {
    expect(
      await measureSendTimes([1, 1], (index) => index === 0 && { status: 429, headers: { "retry-after": "9" } }),
    ).toEqual([0, 9]);
  });
});
