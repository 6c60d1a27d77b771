import { expect, test, vi } from "vitest";
import { loadCounter } from "@/lib/core/prompt/counter";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { findModel, MODELS } from "@/lib/core/providers/providers";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { SURFACE_PATHS, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import type { ProbeResult } from "@/lib/core/transport/probe-result";
import { createRateLimiter, NEW_ACCOUNT_LIMITS } from "@/lib/core/transport/rate-limiter";
import { createSend } from "@/lib/core/transport/send-request";
import { CANARY_TOKENS, createCanary } from "./classify-stage";
import { estimateProbes, PROBE_PROMPT_TOKENS } from "./estimate-probes";
import { createCells, probeCell, probeCells, type ProbeOptions } from "./probe-cell";

const simulator = createSimulator();
type Relay = (body: string) => Promise<Response>;
type Gateway = (body: string, relay: Relay) => Response | Promise<Response>;

function createGatewaySend(gateway: Gateway = (body, relay) => relay(body)) {
  return createSend(async ({ surface, body }) => {
    const response = await gateway(body, (sent) =>
      simulator(`http://simulator.invalid${SURFACE_PATHS[surface]}`, { method: "POST", body: sent }),
    );
    response.headers.set("x-deferlab-origin", "endpoint");
    return response;
  });
}

async function probeAll(models: string[], overrides: Partial<ProbeOptions> = {}) {
  const results: ProbeResult[] = [];
  const stopped = await probeCells(createCells(models), {
    send: createGatewaySend(),
    onResult: (result) => results.push(result),
    ...overrides,
  });
  return { results, stopped };
}

const createTextReply = (content: string, reason = "stop") =>
  Response.json({ choices: [{ message: { content }, finish_reason: reason }] });
const createErrorReply = (status: number, error: string) => Response.json({ error }, { status });
const withoutUsage: Gateway = async (body, relay) =>
  Response.json({ ...(await (await relay(body)).json()), usage: undefined });
const replyWhenBodyIncludes =
  (part: string, reply: () => Response): Gateway =>
  (body, relay) =>
    body.includes(part) ? reply() : relay(body);

test("classifies all 36 simulator cells correctly with aliased model names", async () => {
  const aliases = MODELS.map((_, index) => `model-${index}`);
  const send = createGatewaySend((body, relay) =>
    relay(body.replace(/model-(\d+)/, (_, index) => MODELS[index]!.slug)),
  );
  const { results } = await probeAll(aliases, { send });
  expect(results.map(({ verdict: expectedStatus }) => expectedStatus)).toEqual(
    MODELS.flatMap(({ behavior }) => Object.values(behavior)),
  );

  const counts = results.flatMap(({ evidence }) => evidence.map(({ promptTokens = 0 }) => promptTokens));
  const mean = counts.reduce((sum, count) => sum + count) / counts.length;
  expect(mean / PROBE_PROMPT_TOKENS).toBeGreaterThan(0.8);
  expect(mean / PROBE_PROMPT_TOKENS).toBeLessThan(1);
});

test("the evidence has each request and its token difference", async () => {
  const { evidence, date } = await probeCell({ model: DEFAULT_MODEL, surface: "chat" }, createGatewaySend());
  expect(evidence.map(({ stage, outcome }) => `${stage}: ${outcome}`)).toEqual([
    "up front: Called the canary",
    "deferred: Searched",
    "referenced: Called the canary",
  ]);
  expect(evidence[1]?.difference).toBeLessThan(-350);
  expect(evidence[2]?.difference).toBeGreaterThan(350);
  expect(evidence[2]?.request).toContain("tool_reference");
  expect(Date.now() - Date.parse(date)).toBeLessThan(60_000);
});

test("each canary is unique, and its token count is close to CANARY_TOKENS", async () => {
  const [one, other] = [createCanary(), createCanary()];
  expect(one.secret).not.toBe(other.secret);
  expect(Math.abs((await loadCounter("glm")).tool(one.tool).tokens - CANARY_TOKENS)).toBeLessThan(40);
});

const reportUndeferredUsage: Gateway = async (body, relay) => {
  const { usage } = await (await relay(body.replace('"defer_loading": true', '"other": true'))).json();
  return Response.json({ ...(await (await relay(body)).json()), usage });
};
const ignoreRestoredSchema: Gateway = async (body, relay) => {
  const reply = await (await relay(body)).json();
  return Response.json(
    body.includes("tool_reference") ? { ...(await createTextReply("Done.").json()), usage: reply.usage } : reply,
  );
};
const replaceSecretArgument: Gateway = async (body, relay) => {
  const text = await (await relay(body)).text();
  return new Response(body.includes("tool_search_output") ? text.replace(/sensor_[a-z2-7]{10}/, "sensor") : text);
};

test.each<[string, SurfaceId, Gateway, string, number]>([
  ["never calls a tool", "chat", () => createTextReply("Hello."), "inconclusive", 1],
  ["searches although the schema is in the prompt", "chat", reportUndeferredUsage, "ignores", 2],
  [
    "does not search",
    "chat",
    replyWhenBodyIncludes("defer_loading", () => createTextReply("I cannot.")),
    "inconclusive",
    2,
  ],
  ["does not use a restored schema", "chat", ignoreRestoredSchema, "inconclusive", 3],
  ["guesses the arguments", "responses", replaceSecretArgument, "not-callable", 3],
  ["reports no usage", "messages", withoutUsage, "works", 3],
  [
    "reaches the output cap",
    "chat",
    replyWhenBodyIncludes("tool_reference", () => createTextReply("", "length")),
    "inconclusive",
    3,
  ],
  [
    "writes its call as text",
    "chat",
    replyWhenBodyIncludes("tool_reference", () => createTextReply("<tool_call>read")),
    "inconclusive",
    3,
  ],
  [
    "rejects the flag",
    "messages",
    replyWhenBodyIncludes("defer_loading", () => createErrorReply(400, "Extra inputs")),
    "rejected",
    2,
  ],
  ["has no such route", "responses", () => createErrorReply(404, "Not found"), "rejected", 1],
  [
    "cannot write a reference",
    "chat",
    replyWhenBodyIncludes("tool_reference", () => createErrorReply(500, "Template error")),
    "rejected",
    3,
  ],
  [
    "is overloaded",
    "chat",
    replyWhenBodyIncludes("tool_reference", () => createErrorReply(529, "Overloaded")),
    "inconclusive",
    3,
  ],
  ["responds with HTML", "chat", () => new Response("<html>", { status: 502 }), "inconclusive", 1],
])("an endpoint that %s", async (_, surface, gateway, expectedStatus, requestCount) => {
  const result = await probeCell({ model: DEFAULT_MODEL, surface }, createGatewaySend(gateway));
  expect([result.verdict, result.evidence.length]).toEqual([expectedStatus, requestCount]);
});

test("a rejected key stops the batch at once, with no result", async () => {
  const gateway = vi.fn(() => createErrorReply(401, "Bad key"));
  expect(await probeAll([DEFAULT_MODEL], { send: createGatewaySend(gateway) })).toEqual({
    results: [],
    stopped: expect.stringContaining("Bad key"),
  });
  expect(gateway).toHaveBeenCalledOnce();
});

test("a live batch waits at the rate limit, and can be cancelled there", async () => {
  const gateway = vi.fn<Gateway>((body, relay) => relay(body));
  const controller = new AbortController();
  const onWait = vi.fn(() => queueMicrotask(() => controller.abort()));
  const { results, stopped } = await probeAll([DEFAULT_MODEL, DEFAULT_MODEL], {
    send: createRateLimiter().limit(createGatewaySend(gateway), { batch: NEW_ACCOUNT_LIMITS, onWait }),
    signal: controller.signal,
  });
  expect([gateway.mock.calls.length, onWait.mock.calls.length, results.length, stopped]).toEqual([15, 1, 5, undefined]);
});

test("the estimate gives requests and cost, and never treats an unknown price as zero", () => {
  const getPrices = (slug: string) => findModel(slug)?.prices;
  expect(estimateProbes(createCells([DEFAULT_MODEL], ["chat"]), getPrices)).toEqual([
    "1 cell: up to 3 requests and about 1,950 prompt tokens.",
    "Estimated cost: $0.0054, or $0.03 if every reply reaches the output cap.",
  ]);
  expect(estimateProbes(createCells(["acme/one"]), getPrices)[1]).toContain("unknown");
  expect(estimateProbes(createCells([DEFAULT_MODEL, "acme/one"]), getPrices).join(" ")).toMatch(
    /leaves out 3 cells.*waits about 1 minute;/,
  );
});
