import { describe, expect, test } from "vitest";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { CATALOG, PASSING, PROBLEM_CASES } from "@/lib/core/diagnostics/testing/rule-cases";
import { getChunkTexts } from "@/lib/core/json/chunks";
import { withDraft } from "@/lib/core/run/branches";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { ContentStore } from "@/lib/core/run/content-store";
import { playRun } from "@/lib/core/run/play-run";
import { splitRequest } from "@/lib/core/run/request-chunks";
import { createRun } from "@/lib/core/run/run";
import { createSetup } from "@/lib/core/run/setup";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { SURFACE_IDS, SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { openRequests } from "@/lib/core/traffic/open-request";
import { parsePastedRequests } from "@/lib/core/traffic/pasted-requests";
import { createSend } from "@/lib/core/transport/send-request";
import { compareRequests } from "./compare-requests";
import { findToolEntries, getToolEntryText, replaceToolEntry } from "./edit-tool";
import { collapseRequest } from "./editor-placeholders";
import { fixProblems, inspectRequest } from "./inspect-request";
import { readInspectedTurn } from "./inspected-turn";
import { buildModelView, getBlockText } from "./model-view";

const contentStore = new ContentStore({
  two: writeCatalogText([...CATALOG.values()]),
  company: await EXAMPLE_CATALOGS.company.load(),
});
const formatJson = (body) => JSON.stringify(body, null, 2);
const context = {
  search: DEFAULT_SEARCH,
  results: [],
  endpoint: { id: "simulator", name: "Simulator", provider: "baseten" },
};
function createInspectedTurn(surface, text) {
  const request = splitRequest(text);
  contentStore.storeTexts(getChunkTexts(request));
  const run = withDraft(createRun(createSetup("two", { surface })), null, { request: request.map(({ id }) => id) });
  return { run, context, turnIndex: 0, counting: true };
}
const getRequestText = ({ request, texts }) =>
  request.map((id) => texts[id] ?? contentStore.getChunk(id).text).join("");
async function inspectTurn(inspected, rulesProvider) {
  const { text } = collapseRequest((await readInspectedTurn(contentStore, inspected)).request);
  return { text, ...(await inspectRequest(contentStore, inspected, text, rulesProvider)) };
}
const longHistory = Array.from({ length: 400 }, (_, index) => ({
  role: index % 2 ? "assistant" : "user",
  content: `${index} ${"word ".repeat(200)}`,
}));
const getLinesInRange = (text, range) => text.split("\n").slice(range.startLineNumber - 1, range.endLineNumber);
const CHAT = formatJson(PASSING.chat);

async function simulateTurns(surface, changes = {}) {
  const simulator = createSimulator();
  const headers = { authorization: "Bearer any" };
  const send = createSend(({ body }) =>
    simulator(`http://simulator${SURFACE_PATHS[surface]}`, { method: "POST", body, headers }),
  );
  const { prompts, upFront } = EXAMPLE_CATALOGS.company;
  const setup = createSetup("company", { surface, upFront, prompt: prompts[0], ...changes });
  const { run, view, texts } = await playRun(contentStore, createRun(setup), { ...context, send });
  contentStore.storeTexts(texts);
  return view.steps.map((step, turnIndex) => ({
    step,
    inspected: { run, context, turnIndex, counting: true },
  }));
}

describe.each(SURFACE_IDS)("on %s", (surface) => {
  const searchTool = { name: "ask", description: "What is there?", parameters: '{"type":"object","properties":{}}' };
  test.each([{}, { stream: "on", index: "none" }, { searchTool }, { prompt: "Xylophone" }])(
    "the playground's own requests have no problem, with %j",
    async (changes) => {
      const steps = await simulateTurns(surface, changes);
      for (const { inspected } of steps) expect((await inspectTurn(inspected)).problems).toEqual([]);
    },
  );

  test("the model's view adds up to what the simulator counts, with each schema after its result", async () => {
    const [, { step, inspected }] = await simulateTurns(surface);
    const view = await buildModelView(contentStore, inspected);
    expect(view.blocks.reduce((sum, { tokens }) => sum + tokens, 0)).toBe(step.reply.usage.prompt);
    const loadedBlocks = view.blocks.slice(view.blocks.findIndex(({ title }) => title === "Tool result") + 1);
    expect(loadedBlocks.map(({ title }) => title)).toEqual(step.loaded);
    expect(await getBlockText(contentStore, inspected, loadedBlocks[0].index)).toContain(
      `{"name": "${step.loaded[0]}", `,
    );
    expect(view.unloaded.tools).toHaveLength(82 - step.loaded.length);
    expect(view.bytes.unloaded / view.bytes.total > 0.7).toBe(surface !== "responses");
  });

  test("a next request marks only what it adds, and leaves the earlier prompt intact", async () => {
    const [, { inspected }] = await simulateTurns(surface);
    const { text, newLines } = await inspectTurn(inspected);
    const marked = newLines.flatMap((range) => getLinesInRange(text, range)).join("\n");
    expect(marked).toContain("create_refund");
    expect(marked).not.toMatch(/helpful assistant|"content": "Refund the|<<tools/);
    const { verdict } = await compareRequests(contentStore, { ...inspected, turnIndex: 0 }, inspected);
    expect(verdict).toMatchObject({ intact: true, lead: "The earlier prompt is intact." });
  });
});

test("a mark covers the mistaken member, and its fix is the only change", async () => {
  const { text } = PROBLEM_CASES.find(({ rule }) => rule === "reference-key");
  const [{ range, key }] = (await inspectTurn(createInspectedTurn("chat", text))).problems;
  expect(getLinesInRange(text, range)[0].slice(range.startColumn - 1, range.endColumn - 1)).toBe(
    '"name": "get_weather"',
  );
  expect(getRequestText(await fixProblems(contentStore, createInspectedTurn("chat", text), { key }))).toBe(CHAT);
});

test("behind a placeholder, a tool's problem is marked there and still fixed", async () => {
  const fullText = PROBLEM_CASES.find(({ rule }) => rule === "nested-flag").text;
  const inspected = createInspectedTurn("chat", fullText.replace('"tools": [', `"tools": [${" ".repeat(200_000)}`));
  const { text, problems, tools } = await inspectTurn(inspected);
  expect([tools.placeholder, getLinesInRange(text, problems[0].range)[0]]).toEqual([
    true,
    expect.stringContaining("<<tools"),
  ]);
  expect(JSON.parse(getRequestText(await fixProblems(contentStore, inspected, { rule: "nested-flag" })))).toEqual(
    PASSING.chat,
  );
});

test("a problem after a collapsed history is marked on its line, and one inside it on the placeholder", async () => {
  const body = JSON.parse(PROBLEM_CASES.find(({ rule }) => rule === "reference-key").text);
  const [system, ...rest] = body.messages;
  for (const [messages, folded, line] of [
    [[system, ...longHistory, ...rest], false, '"name": "get_weather"'],
    [[system, ...rest, ...longHistory], true, "<<397 earlier entries>>"],
  ]) {
    const { text, problems } = await inspectTurn(createInspectedTurn("chat", formatJson({ ...body, messages })));
    const problem = problems.find(({ rule }) => rule === "reference-key");
    expect([problem.folded, getLinesInRange(text, problem.range)[0]]).toEqual([folded, expect.stringContaining(line)]);
    expect(text).toContain("Be brief.");
    expect(text.length).toBeLessThan(10_000);
  }
});

test("a history stays collapsed once the text around it is no longer JSON", () => {
  const { text, placeholders } = collapseRequest(splitRequest(formatJson({ ...PASSING.chat, messages: longHistory })));
  const broken = splitRequest(text.slice(1), placeholders);
  expect(collapseRequest(broken).text.length).toBeLessThan(20_000);
});

test("another provider's rules change the list alone", async () => {
  const inspected = createInspectedTurn(
    "responses",
    PROBLEM_CASES.find(({ rule }) => rule === "search-arguments").text,
  );
  expect((await inspectTurn(inspected, "openai")).counts.protocol).toBe(1);
  expect((await inspectTurn(inspected)).counts.protocol).toBe(0);
});

test("one tool is edited in place", async () => {
  const inspected = createInspectedTurn("chat", CHAT);
  const [{ index }] = await findToolEntries(contentStore, inspected, "STOCK");
  const entry = (await getToolEntryText(contentStore, inspected, index)).replace("share", "stock");
  expect(getRequestText(await replaceToolEntry(contentStore, inspected, index, entry))).toBe(
    CHAT.replace("share", "stock"),
  );
});

const compareTexts = (before, after) =>
  compareRequests(contentStore, createInspectedTurn("chat", before), createInspectedTurn("chat", after));

test("of a long history, the diff shows the entries that differ", async () => {
  const text = formatJson({ ...PASSING.chat, messages: longHistory });
  const { before, after, same } = await compareTexts(text, text.replace('"200 word', '"changed word'));
  expect([same, before.length < 10_000]).toEqual([false, true]);
  expect(after).toBe(before.replace('"200 word', '"changed word'));
  expect(JSON.parse(after).messages[1]).toBe("… 198 entries not shown …");
});

test.each([
  ["Be brief.", "Be short.", "The cached prefix breaks at the system prompt (messages.0)."],
  [/\{\s*"role": "system",[^}]*\},/, "", "The cached prefix breaks at the system prompt, which is gone."],
  ["Search for tools.", "Find tools.", "The cached prefix breaks at the up-front schema of tool_search."],
  [
    '"model"',
    '"reasoning_effort": "low", "model"',
    "The cached prefix breaks at the very start, because the reasoning effort, thinking or speed differs.",
  ],
  ["GLM-5.3", "GLM-5.3-Flash", "The model differs: GLM 5.3 and GLM 5.3 Flash share no cache."],
  ["share price", "quote", "The earlier prompt is intact."],
  [
    '"tool_name": "get_weather"',
    '"tool_name": "get_stock_price"',
    "The cached prefix breaks at the loaded schema of get_stock_price, which takes the place of get_weather.",
  ],
])("changing %s to %s: %s", async (from, to, lead) => {
  expect((await compareTexts(CHAT, CHAT.replace(from, to))).verdict.lead).toBe(lead);
});

test("a break costs the whole cache blocks after it", async () => {
  const long = CHAT.replace("Be brief.", `Be brief.${" word".repeat(6400)}`);
  const { verdict } = await compareTexts(long, long.replace("Be brief.", "Be short."));
  expect(verdict.rest).toMatch(/^That costs about 6,464 tokens. About 128 of/);
});

test("of thousands of tools, the diff shows those that differ", async () => {
  const tools = Array.from({ length: 2000 }, (_, index) => ({ ...PASSING.chat.tools[2], id: index }));
  const text = formatJson({ ...PASSING.chat, tools });
  const { before, after } = await compareTexts(text, text.replace('"id": 1500', '"id": -1'));
  expect(JSON.parse(before).tools).toEqual(["… 1,500 tools not shown …", tools[1500], "… 499 tools not shown …"]);
  expect(JSON.parse(after).tools[1].id).toBe(-1);
});

test("fixing a pasted request's tools leaves no problem, since its history was never sent", async () => {
  const { text } = PROBLEM_CASES.find(({ surface, rule }) => surface === "chat" && rule === "nested-flag");
  const { runs, texts } = (await openRequests(contentStore, (await parsePastedRequests(text)).value)).value;
  contentStore.storeTexts(texts);
  const pasted = { run: runs[0], context, turnIndex: 1, counting: true };
  const fixed = await fixProblems(contentStore, pasted, { rule: "nested-flag" });
  contentStore.storeTexts(fixed.texts);
  const run = withDraft(runs[0], runs[0].turns[0].id, fixed);
  expect([runs[0].drafts[0].pasted, run.drafts[0].pasted]).toEqual([true, undefined]);
  expect((await inspectTurn({ ...pasted, run })).counts.protocol).toBe(0);
  expect((await buildRunView(contentStore, run, context)).steps[1].tokens.intact).toBe(true);
});

test("another image breaks the cache, and a prompt with nothing cached reports no cached tokens", async () => {
  const withImage = (url) =>
    createInspectedTurn(
      "chat",
      formatJson({
        ...PASSING.chat,
        tools: [],
        messages: [{ role: "user", content: [{ type: "image_url", image_url: { url } }] }],
      }),
    );
  const { verdict } = await compareRequests(
    contentStore,
    withImage("data:image/png;base64,AAAA"),
    withImage("data:image/png;base64,BBBB"),
  );
  expect(verdict).toMatchObject({
    intact: false,
    rest: expect.stringContaining("None of this prompt's"),
  });
});
