import { describe, expect, onTestFinished, test } from "vitest";
import { createPlayground } from "@/lib/core/document/playground";
import { getRunArguments } from "@/lib/core/document/testing/simulate-playground";
import { playRun } from "@/lib/core/run/play-run";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { createSend } from "@/lib/core/transport/send-request";
import { LOCAL_SLUG, startLocalModel, writeCall, writeChunk } from "@/lib/server/testing/start-local-model";
import { AUTH_HEADERS, createTestServices, readRejection } from "@/lib/server/testing/test-services";
import { handleProxy } from "./handle-proxy";

const createTool = (name, description) => ({
  name,
  description,
  inputSchema: { type: "object", properties: { [`${name}_city`]: { type: "string" } } },
});
const CATALOG = JSON.stringify([
  createTool("get_weather", "Get the weather."),
  createTool("book_hotel", "Book a room."),
]);
const ENDPOINT = { id: "local-model", name: "Local model", provider: "baseten", listed: [{ slug: LOCAL_SLUG }] };

async function setUpLocalModel(handleChat) {
  const server = await startLocalModel(handleChat);
  onTestFinished(server.stop);
  const services = await createTestServices({ DEFERLAB_LOCAL_MODEL: `${server.url}/v1` });
  function callProxy(route, init) {
    const method = route === "models" ? "GET" : "POST";
    const request = new Request("http://localhost/", { method, headers: AUTH_HEADERS, ...init });
    return handleProxy(request, { endpoint: "local-model", route }, services);
  }
  async function runConversation(setup) {
    const playground = createPlayground("", CATALOG, { model: LOCAL_SLUG, prompt: "Is it raining?", ...setup });
    const [contentStore, run, context] = getRunArguments(playground);
    const send = createSend(({ surface, body }) => callProxy(surface, { body }));
    return (await playRun(contentStore, run, { ...context, endpoint: ENDPOINT, send })).view.steps;
  }
  return { server, callProxy, runConversation };
}

describe.each(SURFACE_IDS)("a local model on %s", (surface) => {
  const createBody = (fields) =>
    JSON.stringify({
      model: LOCAL_SLUG,
      stream: true,
      ...(surface === "responses" ? { input: "Hi" } : { messages: [{ role: "user", content: "Hi" }], max_tokens: 50 }),
      ...fields,
    });

  test.each(["on", "off"])("receives a schema only after its search loads it, with streaming %s", async (stream) => {
    const { server, runConversation } = await setUpLocalModel((response) => {
      if (server.bodies.length === 1) return writeCall(response, "tool_search", '{"query": "weather"}');
      writeChunk(response, { content: "It " });
      if (server.bodies.length === 2) return writeCall(response, "get_weather", '{"get_weather_city": "Oslo"}');
      writeChunk(response, { content: "rains." }, "stop");
    });
    const steps = await runConversation({ surface, stream });
    expect(server.bodies.map(({ tools }) => tools.map((tool) => tool.function.name))).toEqual([
      ["tool_search"],
      ["tool_search", "get_weather"],
      ["tool_search", "get_weather"],
    ]);
    expect(JSON.stringify(server.bodies)).not.toMatch(/book_hotel_city|defer_loading|tool_reference/);
    const { messages } = server.bodies[2];
    expect(messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool", "assistant", "tool"]);
    expect(messages[3].content).toBe("Loaded tools: get_weather.");
    expect(steps.map(({ reply }) => reply.text)).toEqual(["", "It ", "It rains."]);
    expect(steps.map(({ tokens }) => tokens.source)).toEqual(["simulated", "simulated", "simulated"]);
    expect(steps.flatMap(({ problems }) => problems)).toEqual([]);
  });

  test("relays text before the reply ends, and an abort closes the upstream connection", async () => {
    const { server, callProxy } = await setUpLocalModel((response) => writeChunk(response, { content: "marker" }));
    const controller = new AbortController();
    const response = await callProxy(surface, { body: createBody(), signal: controller.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    while (!text.includes("marker")) text += (await reader.read()).value;
    expect(text).not.toMatch(/\[DONE\]|message_stop|response\.completed/);
    controller.abort();
    await server.requests.at(-1).closed;
  });

  test("shows malformed arguments as the model wrote them", async () => {
    const { runConversation } = await setUpLocalModel((response) => writeCall(response, "get_weather", "{city: Oslo"));
    const [{ reply }] = await runConversation({ surface, upFront: ["get_weather"] });
    if (surface === "messages") expect(reply.error).toMatch(/get_weather .* not a JSON object: \{city: Oslo/);
    else expect(reply.calls[0].arguments).toBe("{city: Oslo");
  });

  test.each([
    [
      "a rejected prompt",
      (response) => response.writeHead(400).end('{"error": {"message": "exceeds the context size"}}'),
      /answered 400: exceeds the context size/,
    ],
    [
      "a silently truncated prompt",
      (response) => writeChunk(response, { content: "Hi" }, "stop", { prompt_tokens: 100 }),
      /read only 100 of about 1,\d+ prompt tokens/,
    ],
    [
      "a context that fills during the reply",
      (response) => writeChunk(response, { content: "Hi" }, "length", { completion_tokens: 7 }),
      /stopped after 7 output tokens/,
    ],
    [
      "a truncated stream",
      (response) => (writeChunk(response, { content: "Hi" }), response.end()),
      /without a finish_reason/,
    ],
  ])("reports %s as a failure", async (_, handleChat, expected) => {
    const { runConversation } = await setUpLocalModel(handleChat);
    const [{ reply }] = await runConversation({ surface, system: "word ".repeat(1000) });
    expect(reply).toMatchObject({ stop: "failed", error: expect.stringMatching(expected) });
  });

  test("rejects a model that the server does not list, and a caller without the token", async () => {
    const { server, callProxy } = await setUpLocalModel(() => undefined);
    const unlisted = await callProxy(surface, { body: createBody({ model: "zai-org/GLM-5.3" }) });
    expect(await readRejection(unlisted)).toMatchObject({ status: 404, message: expect.stringContaining(LOCAL_SLUG) });
    expect((await callProxy(surface, { body: createBody(), headers: {} })).status).toBe(401);
    expect(server.requests.map(({ url }) => url)).toEqual(["/v1/models"]);
  });
});

test("the model list is the server's, and a stopped server is named", async () => {
  const { server, callProxy } = await setUpLocalModel(() => undefined);
  expect((await (await callProxy("models")).json()).data).toEqual([{ id: LOCAL_SLUG, object: "model" }]);
  await server.stop();
  expect(await readRejection(await callProxy("models"))).toMatchObject({
    status: 502,
    message: expect.stringMatching(/^The local model's server could not be reached/),
  });
});
