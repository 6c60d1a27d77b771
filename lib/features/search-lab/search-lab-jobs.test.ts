import { expect, test } from "vitest";
import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { createChunk } from "@/lib/core/json/chunks";
import { DEFAULT_SEARCH } from "@/lib/core/search/settings";
import { TOOLS } from "@/lib/core/search/testing/tools";
import { findQueriesInLog } from "./search-lab-jobs";

const createToolDeclaration = (name, overrides) => ({
  name,
  description: "Does it.",
  input_schema: { type: "object", properties: {} },
  ...overrides,
});
const createToolExchange = (id, name, input, content) => [
  { role: "assistant", content: [{ type: "tool_use", id, name, input }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
];
const createToolReferences = (...names) => names.map((name) => ({ type: "tool_reference", tool_name: name }));

test("a log gives each query, what the agent's search returned, and the tool that it then called", async () => {
  const request = {
    model: "zai-org/GLM-5.3",
    max_tokens: 100,
    tools: [
      createToolDeclaration("tool_search"),
      ...["click", "get_weather", "fly"].map((name) => createToolDeclaration(name, { defer_loading: true })),
    ],
    messages: [
      { role: "user", content: "Do I need an umbrella?" },
      ...createToolExchange("a", "tool_search", { query: "umbrella " }, createToolReferences("click")),
      ...createToolExchange("b", "tool_search", { query: "weather" }, createToolReferences("get_weather", "fly")),
      ...createToolExchange("c", "get_weather", {}, "Rain"),
      ...createToolExchange("d", "tool_search", { query: "select:fly" }, createToolReferences("fly")),
      ...createToolExchange("e", "fly", {}, "Done"),
    ],
  };
  const log = new File([`${JSON.stringify({ url: "/v1/messages", request })}\n`], "log.jsonl");
  const context = { search: DEFAULT_SEARCH, results: [], endpoint: { id: "simulator", name: "", provider: "baseten" } };
  const { value } = await findQueriesInLog(log, context, contentStore.intern(createChunk(writeCatalogText(TOOLS))).id);
  expect(value).toEqual([
    { query: "umbrella", gold: ["get_weather"], returned: ["click"], absent: [] },
    { query: "weather", gold: ["get_weather"], returned: ["get_weather", "fly"], absent: [] },
    { query: "select:fly", gold: ["fly"], returned: ["fly"], absent: ["fly"] },
  ]);
});

test("a call that is only in a log's last reply is the expected tool", async () => {
  const tools = [createToolDeclaration("tool_search"), createToolDeclaration("get_weather", { defer_loading: true })];
  const userMessage = { role: "user", content: "Rain?" };
  const [search, result] = createToolExchange(
    "a",
    "tool_search",
    { query: "weather" },
    createToolReferences("get_weather"),
  );
  const formatLogLine = (messages, { content }) =>
    JSON.stringify({
      request: { model: "zai-org/GLM-5.3", max_tokens: 9, tools, messages },
      status: 200,
      response: { content, stop_reason: "tool_use" },
    });
  const log = new File(
    [
      `${formatLogLine([userMessage], search)}\n${formatLogLine([userMessage, search, result], createToolExchange("b", "get_weather", {}, "")[0])}`,
    ],
    "log",
  );
  const context = { search: DEFAULT_SEARCH, results: [], endpoint: { id: "simulator", name: "", provider: "baseten" } };
  const { value } = await findQueriesInLog(log, context, contentStore.intern(createChunk(writeCatalogText(TOOLS))).id);
  expect(value).toMatchObject([{ query: "weather", gold: ["get_weather"] }]);
});
