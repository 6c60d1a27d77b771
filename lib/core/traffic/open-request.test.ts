import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PASSING } from "@/lib/core/diagnostics/testing/rule-cases";
import { joinChunks } from "@/lib/core/json/chunks";
import { getBranch, getChunkIdsAt } from "@/lib/core/run/branches";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { ContentStore } from "@/lib/core/run/content-store";
import { readBranch } from "@/lib/core/run/read-branch";
import { withOpenedProvider } from "@/lib/core/run/run";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { openRequests } from "./open-request";
import { parsePastedRequests } from "./pasted-requests";

const formatJson = (body) => JSON.stringify(body, null, 2);
const CHAT = formatJson(PASSING.chat);
const createCurlCommand = (body, path = "/v1/chat/completions") =>
  `curl https://marker-host.example${path} \\\n -H 'Authorization: Bearer marker-key' \\\n -d '${body.replaceAll("'", "'\\''")}'`;

async function openPastedText(text) {
  const { value: opened } = await openRequests(new ContentStore(), (await parsePastedRequests(text)).value);
  const contentStore = new ContentStore(opened.texts);
  const run = opened.runs.at(-1);
  const context = {
    search: DEFAULT_SEARCH,
    results: [],
    endpoint: { id: "simulator", name: "Simulator", provider: "baseten" },
  };
  const { steps } = await buildRunView(contentStore, run, context);
  const texts = steps.map((_, turnIndex) =>
    joinChunks(getChunkIdsAt(getBranch(run), turnIndex).map(contentStore.getChunk)),
  );
  return {
    ...opened,
    run,
    steps,
    texts,
    stored: JSON.stringify(opened),
    catalog: contentStore.getCatalog(run.setup.catalog),
  };
}

describe.each(SURFACE_IDS)("a %s request", (surface) => {
  const body = PASSING[surface];
  const key = surface === "responses" ? "input" : "messages";

  test("gives its surface, catalog and history, and stays byte for byte", async () => {
    const text = formatJson(body).replace("{", '{ "seed":  9223372036854775807,');
    const { run, steps, texts, catalog } = await openPastedText(text);
    expect(run.setup).toMatchObject({
      surface,
      system: "Be brief.",
      prompt: "What's the weather in Tokyo?",
      upFront: [],
    });
    expect(catalog.tools.map(({ name }) => name)).toEqual([
      "get_weather",
      ...(key === "input" ? [] : ["get_stock_price"]),
    ]);
    expect(steps.map(({ state }) => state)).toEqual(["sent", "edited"]);
    expect(steps[0].calls).toMatchObject([{ kind: "search" }]);
    expect(steps[0].tokens.source).toBe("estimated");
    expect(steps[1].tokens.segments.loaded).toBeGreaterThan(20);
    expect(texts[1]).toBe(text);
    expect(JSON.parse(texts[0])[key]).toEqual(body[key].slice(0, -2));
  });

  test("joins the run of the request that it continues, which keeps its own text", async () => {
    const first = formatJson({ ...body, [key]: body[key].slice(0, -2) }).replace("Be brief.", "Be brief. It is 09:41.");
    const { runs, run, steps, texts, earlierId } = await openPastedText(`${first}\n${formatJson(body)}`);
    expect([runs.length, earlierId]).toEqual([1, run.turns[0].id]);
    expect(texts[0]).toContain("09:41");
    expect(steps[1].tokens.intact).toBe(false);
  });
});

test("requests of two conversations become two runs, to be compared", async () => {
  const { runs, earlierId } = await openPastedText(
    `${createCurlCommand(CHAT)}\n\n${createCurlCommand(formatJson(PASSING.messages), "/v1/messages")}`,
  );
  expect(runs.map(({ setup }) => setup.surface)).toEqual(["chat", "messages"]);
  expect(earlierId).toBe(runs[0].leaf);
});

const secrets = { api_key: "marker-key", api_base: "https://marker-host.example", extra_headers: { a: "marker-key" } };
test.each([
  ["a curl command", `export KEY=marker-key\n${createCurlCommand(CHAT)}`],
  ["one line", JSON.stringify(PASSING.chat)],
  ["a BOM and CRLF", `\uFEFF${CHAT.replaceAll("\n", "\r\n")}`],
  ["a Markdown fence", `It fails:\n\n\`\`\`json\n${CHAT}\n\`\`\`\n`],
  ["a gateway's log, with credentials in the body", formatJson({ ...secrets, ...PASSING.chat })],
  ["a fetch log", formatJson({ url: "https://marker-host.example/v1/chat/completions", headers: secrets, body: CHAT })],
  [
    "the Python SDK's debug line",
    `DEBUG:openai._base_client:Request options: {'headers': {'Authorization': 'marker-key'}, 'files': None, 'json_data': ${JSON.stringify(PASSING.chat).replaceAll("true", "True")}}`,
  ],
])("%s opens as the same request, without its key or address", async (_, text) => {
  const { texts, stored } = await openPastedText(text);
  expect(JSON.parse(texts.at(-1))).toEqual(PASSING.chat);
  expect(stored).not.toContain("marker-");
});

test("a hosted MCP server's token is dropped with a note, and an argument named api_key stays", async () => {
  const body = { ...PASSING.messages, mcp_servers: [{ name: "docs", authorization_token: "marker-key" }] };
  const { stored, notes, texts } = await openPastedText(formatJson(body).replaceAll('"city"', '"api_key"'));
  expect(stored).not.toContain("marker-");
  expect(notes).toEqual(["Dropped from the body: mcp_servers.0.authorization_token."]);
  expect(texts.at(-1)).toContain('"api_key": {');
});

test("tools that the request does not defer stay up front", async () => {
  const { run } = await openPastedText(
    formatJson({ ...PASSING.chat, tools: PASSING.chat.tools.map(({ type, function: f }) => ({ type, function: f })) }),
  );
  expect(run.setup.upFront).toEqual(["get_weather", "get_stock_price"]);
});

test("a long history becomes all its turns", async () => {
  const messages = Array.from({ length: 201 }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: `${index}`,
  }));
  const text = formatJson({ model: "any", messages });
  const { run, texts, notes } = await openPastedText(text);
  expect([run.turns.length, texts.at(-1)]).toEqual([100, text]);
  expect(texts[40]).toBe(formatJson({ model: "any", messages: messages.slice(0, 81) }));
  expect(notes).toEqual([]);
});

test("a search tool under another name is no tool call", async () => {
  const { run, steps } = await openPastedText(CHAT.replaceAll("tool_search", "get_capability"));
  expect([run.setup.searchTool.name, steps[0].calls[0].kind]).toEqual(["get_capability", "search"]);
});

test.each([
  [CHAT.slice(0, 300), /^Line \d+, column \d+: .*ends too early/],
  [formatJson(PASSING.chat.tools), /^No request was found/],
  [`${createCurlCommand(CHAT)}\ncurl x -d '{"a": }'`, new RegExp(`^Line ${CHAT.split("\n").length + 3}, column`)],
])("text that is not a request is rejected with the cause", async (text, cause) => {
  expect((await parsePastedRequests(text)).error).toMatch(cause);
});

test("any body opens as itself", async () => {
  const key = fc.constantFrom("role", "content", "type", "tool_calls", "name", "id", "function", "tools");
  const entries = fc.array(
    fc.dictionary(key, fc.oneof(fc.constantFrom("user", "assistant", "tool"), fc.jsonValue({ maxDepth: 1 }))),
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("messages", "input"), entries, entries, async (field, conversation, tools) => {
      const text = formatJson({ model: "any", [field]: conversation, tools });
      expect((await openPastedText(text)).texts.at(-1)).toBe(text);
    }),
  );
});

test("an opened run is read by its inferred provider, or by one chosen since, whatever the endpoint", async () => {
  const contentStore = new ContentStore();
  const text = JSON.stringify({ ...PASSING.messages, model: "claude-opus-5" });
  const { runs, texts } = (await openRequests(contentStore, (await parsePastedRequests(text)).value)).value;
  contentStore.storeTexts(texts);
  const endpoint = { id: "simulator", name: "Simulator", provider: "baseten" };
  async function getProviders(run) {
    const branch = await readBranch(contentStore, run, { search: DEFAULT_SEARCH, results: [], endpoint }, false);
    return Promise.all([0, 1].map(async (turnIndex) => (await branch.getStep(turnIndex)).target.provider));
  }
  expect(await getProviders(runs[0])).toEqual(["anthropic", "anthropic"]);
  expect(await getProviders(withOpenedProvider(runs[0], "vllm"))).toEqual(["vllm", "vllm"]);
});

test("a curl command's host outranks its model", async () => {
  const command = `curl https://api.anthropic.com/v1/messages -d '${JSON.stringify({ model: "ours", messages: [] })}'`;
  expect((await parsePastedRequests(command)).value).toMatchObject([{ provider: "anthropic", surface: "messages" }]);
});

test("a first request keeps the provider of its address, though it has no turn to hold it", async () => {
  const command = `curl https://api.anthropic.com/v1/messages -d '{"model":"m","messages":[{"role":"user","content":"hi"}]}'`;
  const contentStore = new ContentStore();
  const { runs, texts } = (await openRequests(contentStore, (await parsePastedRequests(command)).value)).value;
  contentStore.storeTexts(texts);
  const context = { search: DEFAULT_SEARCH, results: [], endpoint: { id: "live", name: "Live", provider: "baseten" } };
  expect((await buildRunView(contentStore, runs[0], context)).target.provider).toBe("anthropic");
});
