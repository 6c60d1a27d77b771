import { describe, expect, test } from "vitest";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { generateCatalog } from "@/lib/core/catalog/generate-catalog";
import { joinChunks } from "@/lib/core/json/chunks";
import { insertItems } from "@/lib/core/json/splice";
import { native } from "@/lib/core/methods/native";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { hashText } from "@/lib/core/util/ids";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import { getTurnRef, withDraft } from "./branches";
import { buildRunView } from "./build-run-view";
import { ContentStore } from "./content-store";
import { editRequest } from "./edit-request";
import { buildFirstRequest, resolveIndexLevel } from "./next-request";
import { playRun } from "./play-run";
import { readBranch } from "./read-branch";
import { splitRequest } from "./request-chunks";
import { createRun } from "./run";
import { withSavedResult } from "./saved-results";
import { createSetup } from "./setup";
import { createReplyBody } from "./testing/create-reply-body";

const createTool = (name, description) => ({ name, description, parameters: { type: "object", properties: {} } });
const TOOLS = [
  createTool("get_weather", "Current weather for a city."),
  createTool("get_stock_price", "Latest share price for a ticker."),
  createTool("get_time", "The time of day."),
];
const createSearchCall = (args) => ({ name: "tool_search", args });

function startSession(surface, changes = {}, tools = TOOLS) {
  const text = writeCatalogText(tools);
  const contentStore = new ContentStore({ [hashText(text)]: text });
  const context = { search: DEFAULT_SEARCH, results: [], endpoint: { id: "e", name: "E", provider: "baseten" } };
  const setup = createSetup(hashText(text), {
    surface,
    prompt: "Weather in Tokyo",
    upFront: ["get_time"],
    stream: "off",
    ...changes,
  });
  const readSessionBranch = () => readBranch(contentStore, session.run, context);
  const session = {
    contentStore,
    context,
    run: createRun(setup),
    view: () => buildRunView(contentStore, session.run, context),
    totals: async () => getRunTotals(await session.view()),
    text: async (turnIndex) => joinChunks((await (await readSessionBranch()).getStep(turnIndex)).request),
    /** Sends the next request to a mock that responds with `body`, and returns the turn and the step after it. */
    async answer(body) {
      const { length } = (await session.view()).steps;
      const send = async () => ({ status: 200, body: JSON.stringify(body), headers: {}, from: "endpoint" });
      const { run, texts, view } = await playRun(contentStore, session.run, { ...context, send, until: () => "end" });
      contentStore.storeTexts(texts);
      session.run = run;
      const [turn, next] = view.steps.slice(length - 1);
      return { turn, next };
    },
    reply: (replyContent, overrides) => session.answer({ ...createReplyBody(surface, replyContent), ...overrides }),
    async put(turnIndex, request) {
      const written = (await readSessionBranch()).encodeRequest(turnIndex, request);
      contentStore.storeTexts(written.texts);
      session.run = withDraft(session.run, getTurnRef(session.run, turnIndex).parentId, written);
      return (await session.view()).steps;
    },
    type: async (turnIndex, change) => session.put(turnIndex, splitRequest(change(await session.text(turnIndex)))),
    edit: async (turnIndex, edit) =>
      session.put(turnIndex, editRequest(await (await readSessionBranch()).getStep(turnIndex), native, edit)),
  };
  return session;
}

describe.each(SURFACE_IDS)("%s", (surface) => {
  test("searches, loads, calls, answers and takes a follow-up", async () => {
    const session = startSession(surface);
    const searched = await session.reply({ calls: [createSearchCall('{"query":"weather"}')] });
    expect(searched.next).toMatchObject({ state: "next", loaded: ["get_weather"], tokens: { intact: true } });
    expect((await session.totals()).reachedTool).toBe(false);

    const called = await session.reply({ calls: [{ name: "get_weather", args: '{"city":"Tokyo"}' }] });
    expect(called.turn.calls).toMatchObject([{ kind: "tool", state: "loaded", from: "sample" }]);
    const answered = await session.reply({ text: "Sunny." });
    expect([answered.turn.outcome, answered.next]).toEqual([undefined, undefined]);
    expect(await session.totals()).toMatchObject({
      reachedTool: true,
      run: { requests: 3 },
      everyTool: { requests: 2 },
    });

    session.run = { ...session.run, followUp: "And Paris?" };
    expect((await session.view()).steps.at(-1).said).toEqual(["And Paris?"]);
  });

  test("never loads a tool twice, in one reply or on one branch", async () => {
    const session = startSession(surface);
    const getReturnedNames = ({ matches }) =>
      matches.filter(({ state }) => state === "returned").map(({ name }) => name);
    const first = await session.reply({
      calls: [createSearchCall('{"query":"weather"}'), createSearchCall('{"query":"get_weather get_stock_price"}')],
    });
    expect(first.turn.calls.map(getReturnedNames)).toEqual([["get_weather"], ["get_stock_price"]]);
    const { turn } = await session.reply({ calls: [createSearchCall('{"query":"weather"}')] });
    expect(turn.calls[0].matches[0].state).toBe("already");
    expect(turn.calls[0].result).toBe(surface === "responses" ? "" : "Already loaded: get_weather.");
  });

  test.each([
    ["{}", "conversation", ["get_weather"]],
    ['{"query": "share price', "raw arguments", ["get_stock_price"]],
    ['{"keywords":["ticker"]}', "arguments", ["get_stock_price"]],
    ['{"query":"pizza"}', "arguments", []],
    ['{"query":"get_time"}', "arguments", []],
  ])("searches on the arguments %s", async (args, from, loaded) => {
    const { turn, next } = await startSession(surface).reply({ calls: [createSearchCall(args)] });
    expect([turn.calls[0].query.from, next.loaded]).toEqual([from, loaded]);
  });

  test("selecting other matches changes only that result", async () => {
    const session = startSession(surface);
    const { turn } = await session.reply({ calls: [createSearchCall('{"query":"weather"}')] });
    await session.type(1, (text) => text.replace("{", '{"seed": 1.0,'));
    const { call } = turn.calls[0];
    await session.edit(1, { kind: "match", call, name: "get_stock_price", returned: true });
    const steps = await session.edit(1, { kind: "match", call, name: "get_weather", returned: false });
    expect(steps[1].loaded).toEqual(["get_stock_price"]);
    expect(await session.text(1)).toContain('"seed": 1.0');
  });

  test.each(["call_0", ""])("calls that share the id %j each keep their own result", async (id) => {
    const session = startSession(surface);
    const searched = await session.reply({ calls: [{ ...createSearchCall('{"query":"weather"}'), id }] });
    const createWeatherCall = (city) => ({ id, name: "get_weather", args: JSON.stringify({ city }) });
    const { turn } = await session.reply({ calls: [createWeatherCall("Tokyo"), createWeatherCall("Paris")] });
    expect(turn.calls.map(({ result }) => JSON.parse(result).city)).toEqual(["Tokyo", "Paris"]);

    await session.edit(2, { kind: "result", call: turn.calls[0].call, text: "rain" });
    const { call } = searched.turn.calls[0];
    const steps = await session.edit(2, { kind: "match", call, name: "get_stock_price", returned: true });
    expect(steps[1].calls.map(({ result }) => result)).toEqual(["rain", turn.calls[1].result]);
    expect(steps[2].loaded).toEqual(["get_weather", "get_stock_price"]);
  });

  test("a follow-up that was typed on another branch is not sent with a call's result", async () => {
    const session = startSession(surface);
    session.run = { ...session.run, followUp: "And Paris?" };
    await session.reply({ calls: [{ name: "get_time", args: "{}" }] });
    expect(await session.text(1)).not.toContain("Paris");
    expect((await session.reply({ text: "Noon." })).next.said).toEqual(["And Paris?"]);
  });

  test("a deferred tool can be sent up front in one request", async () => {
    const session = startSession(surface);
    await session.edit(0, { kind: "up-front", name: "get_weather" });
    expect((await session.view()).upFront.sort()).toEqual(["get_time", "get_weather"]);
  });

  test("the same user message is not added twice in a row", async () => {
    const session = startSession(surface);
    await session.reply({ calls: [createSearchCall("{}")] });
    await session.edit(1, { kind: "say", text: "Stop." });
    expect((await session.edit(1, { kind: "say", text: "Stop." }))[1].said).toEqual(["Stop."]);
  });

  test("a model that a hand edit names is counted as if it had been picked", async () => {
    const model = "moonshotai/Kimi-K3";
    const session = startSession(surface);
    await session.type(0, (text) => text.replace(session.run.setup.model, model));
    const picked = startSession(surface, { model });
    const expected = await picked.view();
    expect(await session.view()).toMatchObject({ target: { model }, steps: [{ tokens: expected.steps[0].tokens }] });
  });

  test("a result that the user wrote is offered for the same arguments only", async () => {
    const session = startSession(surface);
    session.context.results = [
      { tool: "get_time", text: "from format 1" },
      ...withSavedResult([], { name: "get_time", arguments: '{"b": 2, "a": 1}' }, "noon"),
    ];
    const calls = ['{"a":1,"b":2}', '{"a":2}'].map((args) => ({ name: "get_time", args }));
    const { turn: unseen } = await session.reply({ calls });
    expect(unseen.calls.map(({ from }) => from)).toEqual(["sample", "sample"]);
    expect((await session.view()).steps[0].calls).toMatchObject([
      { result: "noon", from: "earlier" },
      { from: "sample" },
    ]);
  });

  test.each([
    [{ text: "It is sunny." }, "no-search"],
    [{ text: "Which city?" }, "question"],
    [{ text: "<tool_call>tool_search</tool_call>" }, "markup"],
    [{ calls: [{ name: "get_weather", args: "{}" }] }, "not-loaded"],
    [{ calls: [{ name: "invented", args: "{}" }] }, "not-loaded"],
    [{ reasoning: "Hmm", capped: true }, "cap"],
  ])("names what happened when the model replies %j", async (replyContent, kind) => {
    const session = startSession(surface);
    expect((await session.reply(replyContent)).turn.outcome.kind).toBe(kind);
    expect((await session.totals()).reachedTool).toBe(false);
  });

  test("does not continue from arguments that the output cap truncated", async () => {
    const { turn, next } = await startSession(surface).reply({
      calls: [createSearchCall('{"query":"wea')],
      capped: true,
    });
    expect([turn.calls, next]).toEqual([[], undefined]);
  });

  test("with nothing deferred there is no search tool, index or forced call", async () => {
    const { contentStore, run } = startSession(surface, { upFront: TOOLS.map(({ name }) => name) });
    const text = joinChunks(await buildFirstRequest(contentStore, run.setup));
    expect(text).not.toMatch(/tool_search|tool_choice|defer/i);
    expect(JSON.parse(text).tools).toHaveLength(3);
  });
});

test("selecting a match leaves a hand-edited definition as it is", async () => {
  const session = startSession("responses");
  const { turn } = await session.reply({ calls: [createSearchCall('{"query":"weather"}')] });
  await session.type(1, (text) => text.replace('"name": "get_weather"', '"strict":  true, $&'));
  for (const returned of [true, false]) {
    const steps = await session.edit(1, { kind: "match", call: turn.calls[0].call, name: "get_stock_price", returned });
    expect(steps[1].loaded.includes("get_stock_price")).toBe(returned);
    expect(await session.text(1)).toContain('"strict":  true');
  }
});

test("the search covers a tool that a hand edit added to the request", async () => {
  const session = startSession("messages");
  const added = '"tools": [{"name": "order_pizza", "input_schema": {}, "defer_loading": true},';
  await session.type(0, (text) => text.replace('"tools": [', added));
  expect((await session.reply({ calls: [createSearchCall('{"query":"pizza"}')] })).next.loaded).toEqual([
    "order_pizza",
  ]);
});

/** Edits the first request by hand, and has it answered with a whole body. */
async function answerEdited(surface, edit, body, provider = "baseten") {
  const session = startSession(surface);
  session.context.endpoint.provider = provider;
  const sent = JSON.parse(await session.text(0));
  edit(sent);
  await session.type(0, () => JSON.stringify(sent));
  return (await session.answer(body)).turn;
}

test.each([
  ["baseten", undefined],
  ["vllm", "not-loaded"],
])("on %s, calling a tool whose flag is inside function has the outcome %s", async (provider, kind) => {
  const nestFlag = ({ tools }) => (tools[1] = { type: "function", function: { ...TOOLS[0], defer_loading: true } });
  const body = createReplyBody("chat", { calls: [{ name: "get_weather", args: "{}" }] });
  expect((await answerEdited("chat", nestFlag, body, provider)).outcome?.kind).toBe(kind);
});

test("a tool that the server's own search loads in the same reply is loaded", async () => {
  const tool_references = [{ type: "tool_reference", tool_name: "get_weather" }];
  const content = [
    { type: "server_tool_use", id: "s", name: "tool_search_tool_bm25", input: {} },
    { type: "tool_search_tool_result", tool_use_id: "s", content: { tool_references } },
    { type: "tool_use", id: "c", name: "get_weather", input: {} },
  ];
  const declareHostedSearch = ({ tools }) =>
    (tools[0] = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" });
  const turn = await answerEdited("messages", declareHostedSearch, { content, stop_reason: "tool_use" }, "anthropic");
  expect(turn).toMatchObject({ outcome: undefined, calls: [{ state: "loaded" }] });
});

test("a plain function that searches on Responses is told its matches, not that they are loaded", async () => {
  const replaceSearchTool = ({ tools }) =>
    (tools[0] = { type: "function", ...createTool("find_tools", "Finds tools.") });
  const body = createReplyBody("responses", { calls: [{ name: "find_tools", args: '{"query":"weather"}' }] });
  expect((await answerEdited("responses", replaceSearchTool, body)).calls[0].result).toBe(
    "Matching tools: get_weather.",
  );
});

test("a catalog tool named tool_search does not collide with the search tool", async () => {
  const { contentStore, run } = startSession("chat", {}, [createTool("tool_search", "Finds hardware.")]);
  const { tools } = JSON.parse(joinChunks(await buildFirstRequest(contentStore, run.setup)));
  expect(tools.map((entry) => entry.function.name)).toEqual(["tool_search_", "tool_search"]);
});

test.each([
  [100, "descriptions"],
  [800, "names"],
  [4000, "servers"],
])("the default index for %i tools is %s", async (count, level) => {
  const tools = Array.from({ length: count }, (_, index) =>
    createTool(`tool_${index}`, "Does one useful thing for the person who asks."),
  );
  const { contentStore, run } = startSession("chat", {}, tools);
  expect(resolveIndexLevel(contentStore, run.setup)).toBe(level);
});

describe("a turn never changes", () => {
  const WEATHER = { calls: [createSearchCall('{"query":"weather"}')] };
  const CALL = { calls: [{ name: "get_weather", args: "{}" }] };

  test("with the search's settings, the saved results or the endpoint", async () => {
    const session = startSession("chat");
    session.context.endpoint.listed = [{ slug: session.run.setup.model, prices: { input: 9, cached: 1, output: 9 } }];
    for (const replyContent of [WEATHER, CALL, { text: "Sunny." }]) await session.reply(replyContent);
    const { steps } = await session.view();
    Object.assign(session.context, {
      search: { strategy: "regex", limit: 1 },
      results: [{ tool: "get_weather", text: "Rain." }],
      endpoint: { id: "other", name: "Other", provider: "openai" },
    });
    // A different run id bypasses the step cache.
    session.run = { ...session.run, id: "again" };
    expect((await session.view()).steps).toEqual(steps);
    expect(steps[0].target).toMatchObject({ prices: { input: 9 }, pricesFrom: "E's model list" });
  });

  test("and is not described again when the run goes on", async () => {
    const session = startSession("chat");
    for (const replyContent of [WEATHER, CALL]) await session.reply(replyContent);
    const [first] = (await session.view()).steps;
    await session.reply({ text: "Sunny." });
    expect((await session.view()).steps[0]).toBe(first);
  });

  test("when a later one names another model, whose cache is its own", async () => {
    const session = startSession("chat");
    const { turn } = await session.reply(WEATHER);
    const steps = await session.type(1, (text) => text.replace(session.run.setup.model, "moonshotai/Kimi-K3"));
    expect(steps[0].tokens).toEqual(turn.tokens);
    expect(steps.map(({ target }) => target.family)).toEqual(["glm", "kimi"]);
    expect(steps[1].tokens).toMatchObject({ reusable: 0, intact: false });
  });
});

test("a server that repeats call ids has the same baseline as one that does not", async () => {
  const computeBaseline = async (id) => {
    const session = startSession("chat");
    await session.reply({ calls: [{ ...createSearchCall('{"query":"weather"}'), ...id }] });
    await session.reply({ calls: [{ name: "get_weather", args: '{"city":"Tokyo"}', ...id }] });
    await session.reply({ text: "Sunny." });
    return (await session.totals()).everyTool;
  };
  expect(await computeBaseline({ id: "call_0" })).toEqual(await computeBaseline({}));
});

test("a reference that never restores loads nothing", async () => {
  const session = startSession("messages", { model: "zai-org/GLM-5.3-Fast" });
  const { turn, next } = await session.reply({ calls: [createSearchCall('{"query":"weather"}')] });
  expect([turn.calls[0].matches[0].state, next.loaded]).toEqual(["returned", []]);
});

test("a reference under the wrong key is a match that was found, and can be deselected", async () => {
  const session = startSession("chat");
  await session.reply({ calls: [createSearchCall('{"query":"weather"}')] });
  const [turn, next] = await session.type(1, (text) => text.replace('"tool_name"', '"name"'));
  expect([turn.calls[0].matches[0], next.loaded]).toMatchObject([{ name: "get_weather", state: "misnamed" }, []]);
  const steps = await session.edit(1, {
    kind: "match",
    call: turn.calls[0].call,
    name: "get_weather",
    returned: false,
  });
  expect(steps[0].calls[0].matches[0].state).toBe("left");
});

describe("evidence overrides the support table", () => {
  const MANY = generateCatalog(60);
  const getFirstPromptTokens = async (model) =>
    (await startSession("chat", { model }, MANY).view()).steps[0].tokens.prompt;

  test("a probe's status", async () => {
    const session = startSession("chat", {}, MANY);
    session.context.endpoint.probed = [{ model: session.run.setup.model, surface: "chat", verdict: "ignores" }];
    const { target, steps } = await session.view();
    expect(target).toMatchObject({ support: "ignores", supportFrom: "probe" });
    expect(steps[0].tokens.prompt).toBe(await getFirstPromptTokens("zai-org/GLM-5.2"));
  });

  test.each([
    ["zai-org/GLM-5.3", "zai-org/GLM-5.2", "ignores", "usage"],
    ["zai-org/GLM-5.2", "zai-org/GLM-5.3", "works", "usage"],
    ["zai-org/GLM-5.3", "zai-org/GLM-5.3", "works", "table"],
  ])("%s, counted at 1.3 times %s's prompt, %s by the %s", async (model, like, support, supportFrom) => {
    const session = startSession("chat", { model }, MANY);
    const usage = { prompt_tokens: Math.round(1.3 * (await getFirstPromptTokens(like))) };
    const { turn, next } = await session.reply({ calls: [createSearchCall('{"query":"invoice"}')] }, { usage });
    for (const { target } of [turn, next]) expect(target).toMatchObject({ support, supportFrom });
  });
});

test("answering without a search is pointed out once, and a third search in a row", async () => {
  const session = startSession("chat");
  const searching = { calls: [createSearchCall('{"query":"pizza"}')] };
  for (const replyContent of [{ text: "Hello." }, { text: "Fine." }, ...Array(4).fill(searching)]) {
    await session.reply(replyContent);
    session.run = { ...session.run, followUp: "Go on." };
  }
  const { steps } = await session.view();
  expect(steps[5].outcome.detail).toContain("searched 4 times");
  const kinds = steps.slice(0, 5).map(({ outcome }) => outcome?.kind);
  expect(kinds).toEqual(["no-search", undefined, undefined, undefined, "keeps-searching"]);
});

test("a returned tool that the client also adds to tools is loaded, on its card and in the catalog", async () => {
  const session = startSession("responses");
  await session.reply({ calls: [createSearchCall('{"query":"weather"}')] });
  const joined = { type: "function", ...TOOLS[0] };
  await session.type(1, (text) => insertItems(text, ["tools"], [joined]));
  const { turn } = await session.reply({ calls: [{ name: "get_weather", args: "{}" }] });
  const { upFront } = await session.view();
  expect([turn.calls[0].state, turn.loaded, upFront]).toEqual(["loaded", ["get_weather"], ["get_time"]]);
});
