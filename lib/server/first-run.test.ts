import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { PRICE_LIST } from "@/lib/core/providers/list-prices";
import { readModelList } from "@/lib/core/providers/read-model-list";
import { selectDeferringModel } from "@/lib/core/providers/target";
import { playRun } from "@/lib/core/run/play-run";
import { createRun } from "@/lib/core/run/run";
import { createSend } from "@/lib/core/transport/send-request";
import { buildBaselineRequest } from "@/lib/features/decide/baseline-request";
import { COMPANY, prepareSimulation, REFUND } from "@/lib/features/decide/testing/simulate";
import { analyzeFirstTurn } from "@/lib/features/decide/token-profile";
import { startEndpoint } from "./testing/start-endpoint";
import { createStrictProvider } from "./testing/strict-providers";
import { callEndpoint } from "./upstream/call-endpoint";

async function connectTestEndpoint(provider, answer) {
  const server = await startEndpoint(answer);
  onTestFinished(server.stop);
  const endpoint = { id: provider, name: provider, provider, url: server.url, key: "a-marker-key-0123" };
  const callRoute = (route, body = undefined) => callEndpoint(endpoint, { route, body });
  const send = createSend(async ({ surface, body }) => callRoute(surface, await new Response(body).text()));
  return { server, call: callRoute, send };
}

async function playFirstRun(provider, replies, changes = {}) {
  const {
    server,
    send,
    call: callRoute,
  } = await connectTestEndpoint(provider, createStrictProvider(provider, replies));
  const choice = selectDeferringModel({ provider }, DEFAULT_MODEL, "chat");
  const options = { endpoint: provider, known: { provider } };
  const prepared = await prepareSimulation(COMPANY, { prompt: REFUND, ...choice, ...changes }, options);
  const { run, view, texts } = await playRun(prepared.contentStore, createRun(prepared.setup), {
    ...prepared.playing,
    send,
  });
  prepared.contentStore.storeTexts(texts);
  expect(view.steps.map(({ reply }) => reply.error)).toEqual(view.steps.map(() => undefined));
  return { ...prepared, run, view, call: callRoute, bodies: server.requests.map(({ body }) => JSON.parse(body)) };
}

const createClaudeReply = (stop_reason, ...content) => ({ role: "assistant", content, stop_reason });
const createToolUse = (name, input, type = "tool_use", id = `toolu_${name}`) => ({ type, id, name, input });
const DONE = createClaudeReply("end_turn", { type: "text", text: "Done." });
const GPT_DONE = {
  output: [{ type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }],
};

test("a first run on Anthropic searches, calls and answers, with its cache marked and its prices kept", async () => {
  const search = createClaudeReply("tool_use", createToolUse("tool_search", { query: "refund" }));
  const { run, view, bodies } = await playFirstRun("anthropic", [
    search,
    createClaudeReply("tool_use", createToolUse("create_refund", {})),
    DONE,
  ]);
  expect(view.steps[1].loaded).toContain("create_refund");
  expect(bodies.map(({ cache_control }) => cache_control)).toEqual(Array(3).fill({ type: "ephemeral" }));
  expect(view.steps[2].tokens).toMatchObject({ intact: true, reusable: view.steps[1].tokens.prompt });
  expect(run.turns[0].target.pricesFrom).toBe(PRICE_LIST.from);
});

test("a paused turn is sent back, and its passes do not scale the baseline", async () => {
  const search = createToolUse("tool_search_tool_bm25", { query: "refund" }, "server_tool_use", "srvtoolu_1");
  const content = { type: "tool_search_tool_search_result", tool_references: [] };
  const paused = createClaudeReply("pause_turn", search, {
    type: "tool_search_tool_result",
    tool_use_id: search.id,
    content,
  });
  const plain = await playFirstRun("anthropic", [DONE], { method: "hosted" });
  const usage = { input_tokens: Math.round(plain.view.steps[0].tokens.prompt * 1.9) };
  const { view, bodies } = await playFirstRun("anthropic", [{ ...paused, usage }, DONE], { method: "hosted" });
  expect(bodies[1].messages.at(-1)).toEqual({ role: "assistant", content: paused.content });
  expect(view.steps[0].outcome).toBeUndefined();
  expect(view.steps[0].tokens).toMatchObject({ scale: 1, severalPasses: true, prompt: usage.input_tokens });
  expect(view.steps[0].tokens.everyTool.prompt).toBe(plain.view.steps[0].tokens.everyTool.prompt);
});

test("a first run on OpenAI loads tools that are not strict", async () => {
  const search = { type: "tool_search_call", execution: "client", call_id: "a", arguments: { query: "refund" } };
  const { view } = await playFirstRun("openai", [{ output: [search] }, GPT_DONE], { upFront: ["list_charges"] });
  expect(view.steps[1].loaded).toContain("create_refund");
});

test.each([
  [{ method: "hosted" }, GPT_DONE],
  [{ method: "dispatcher" }, GPT_DONE],
  [
    { method: "growing-list", surface: "chat" },
    { choices: [{ message: { content: "Done." }, finish_reason: "stop" }] },
  ],
])("OpenAI accepts %j", async (changes, reply) => {
  expect((await playFirstRun("openai", [reply], changes)).view.steps[0].reply.text).toBe("Done.");
});

test.each([
  ["anthropic", DONE],
  ["openai", GPT_DONE],
])("%s counts the baseline without answering it", async (provider, reply) => {
  const {
    contentStore,
    setup,
    run,
    playing,
    counter,
    call: callRoute,
  } = await playFirstRun(provider, [reply, { input_tokens: 7 }]);
  const { body, count } = buildBaselineRequest(
    await analyzeFirstTurn(contentStore, setup, run.turns[0], playing),
    setup,
    counter,
    true,
  ).value;
  expect(count).toBe(true);
  expect(await (await callRoute(`${setup.surface}-tokens`, body)).json()).toEqual({ input_tokens: 7 });
});

test("a field that needs a beta is sent with its header", async () => {
  const { call: callRoute } = await connectTestEndpoint("anthropic", createStrictProvider("anthropic", [DONE]));
  const body = { model: "claude-opus-5", max_tokens: 9, messages: [], context_management: { edits: [] } };
  expect((await callRoute("messages", JSON.stringify(body))).status).toBe(200);
});

test("Anthropic's model list is read to its last page, and an error response is relayed", async () => {
  let status = 200;
  const { call: callRoute } = await connectTestEndpoint("anthropic", ({ url }, response) => {
    const id = url.includes("after_id=one") ? "two" : "one";
    const page = { data: [{ id, max_input_tokens: 9 }], has_more: id === "one", last_id: id };
    response.writeHead(status).end(JSON.stringify(status === 200 ? page : { error: "no" }));
  });
  expect(readModelList(await (await callRoute("models")).text())).toEqual(
    ["one", "two"].map((slug) => ({ slug, contextTokens: 9 })),
  );
  status = 401;
  const rejected = await callRoute("models");
  expect([rejected.status, await rejected.json()]).toEqual([401, { error: "no" }]);
});
