import { describe, expect, it } from "vitest";
import { getCacheableTokens } from "@/lib/core/cache/cache-model";
import { computeSharedPrefix } from "@/lib/core/cache/shared-prefix";
import { baseten } from "@/lib/core/providers/baseten";
import { createTarget } from "@/lib/core/providers/target";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { buildPrompt } from "./build-prompt";
import { loadCounter } from "./counter";
import { buildEveryToolView } from "./every-tool-view";
import { analyzeRequest } from "./request-analysis";

const glm = await loadCounter("glm");

// The requests of Baseten's Chat Completions example, whose counts by GLM's own template are known.
const declareTool = (name, description, key, deferred, extraFields = {}) =>
  SURFACES.chat.declareTool(
    {
      name,
      description,
      parameters: { type: "object", properties: { [key]: { type: "string", ...extraFields } }, required: [key] },
    },
    deferred,
  );
const search = declareTool("tool_search", "Search the available tools by name or description.", "query", false, {
  description: "What the tool should do.",
});
const declareBothTools = (deferred) => [
  declareTool("get_weather", "Get the current weather for a city.", "city", deferred),
  declareTool("get_stock_price", "Get the latest share price for a ticker symbol.", "ticker", deferred),
];
const index =
  "Deferred tools: get_weather (current weather for a city), get_stock_price (latest share price for a ticker). Call tool_search to find the tool you need.";
const user = { role: "user", content: "What's the weather in Tokyo?" };
const first = {
  model: "zai-org/GLM-5.3",
  tools: [search, ...declareBothTools(true)],
  messages: [{ role: "system", content: index }, user],
};
const createSearchMessages = (id, ...names) => [
  {
    role: "assistant",
    tool_calls: [{ id, type: "function", function: { name: "tool_search", arguments: '{"query": "weather"}' } }],
  },
  { role: "tool", tool_call_id: id, content: names.map((tool_name) => ({ type: "tool_reference", tool_name })) },
];
const second = { ...first, messages: [...first.messages, ...createSearchMessages("a", "get_weather")] };

const getTarget = ({ model }) => createTarget(model, "chat", { provider: "baseten" });
const buildBodyPrompt = (body, counter = glm) => buildPrompt(readRequest("chat", body), counter, getTarget(body));

describe("a prompt", () => {
  it("counts the guide's example as GLM does", () => {
    expect(buildBodyPrompt(first).total).toBe(208);
    expect(buildBodyPrompt(second).total).toBe(278);
    expect(buildBodyPrompt({ model: first.model, tools: declareBothTools(false), messages: [user] }).total).toBe(214);
  });

  it.each([
    ["glm", 115],
    ["kimi", 129],
    ["deepseek", 248],
  ])("counts %s's fixed tokens once", async (family, fixed) => {
    const { total, blocks } = buildBodyPrompt(
      { tools: declareBothTools(false), messages: [user] },
      await loadCounter(family),
    );
    expect(total - blocks.reduce((sum, { kind, tokens }) => sum + (kind === "tool" ? tokens : 0), 0)).toBe(fixed);
  });

  it("has segments and blocks that add up to its total", () => {
    const { segments, blocks, total } = buildBodyPrompt({
      ...second,
      messages: [{ role: "system", content: "Be brief." }, ...second.messages],
    });
    expect(Object.values(segments).every((tokens) => tokens > 0)).toBe(true);
    expect(Object.values(segments).reduce((sum, tokens) => sum + tokens)).toBe(total);
    expect(blocks.reduce((sum, { tokens }) => sum + tokens, 0)).toBe(total);
  });

  it("counts a schema once, however often it is referenced", () => {
    const again = { ...second, messages: [...second.messages, ...createSearchMessages("b", "get_weather")] };
    expect(buildBodyPrompt(again).segments.loaded).toBe(buildBodyPrompt(second).segments.loaded);
  });

  it("puts the tools before the system prompt, except for DeepSeek", async () => {
    const getSegmentOrder = ({ blocks }) =>
      blocks.map(({ segment }) => segment).filter((segment) => segment !== "conversation");
    expect(getSegmentOrder(buildBodyPrompt(first))).toEqual(["upFront", "upFront", "index"]);
    expect(getSegmentOrder(buildBodyPrompt(first, await loadCounter("deepseek")))).toEqual([
      "index",
      "upFront",
      "upFront",
    ]);
  });

  it("holds every schema where the model ignores the flag", () => {
    expect(buildBodyPrompt({ ...first, model: "zai-org/GLM-5.2" }).unloaded).toEqual([]);
    expect(buildBodyPrompt(first).unloaded).toHaveLength(2);
  });

  it("has no search tool, index or search turn with every tool", () => {
    const analysis = analyzeRequest(second, readRequest("chat", second), getTarget(second));
    const { segments, total } = buildPrompt(buildEveryToolView(analysis), glm, analysis.target);
    expect({ total, index: segments.index, loaded: segments.loaded }).toEqual({ total: 214, index: 0, loaded: 0 });
  });
});

describe("a shared prefix", () => {
  const getSharedPrefix = (previous, next) =>
    computeSharedPrefix(buildBodyPrompt(previous).blocks, buildBodyPrompt(next).blocks, glm);

  it("survives loading a tool", () => {
    expect(getSharedPrefix(first, second)).toEqual({ tokens: 208 });
  });

  it("breaks where the tools or the effort change", () => {
    expect(getSharedPrefix(first, { ...second, tools: [search, ...declareBothTools(false)] }).breaksAt).toBe(3);
    expect(getSharedPrefix(first, { ...second, reasoning_effort: "high" })).toEqual({ tokens: 0, breaksAt: 0 });
  });

  it("is cached in whole blocks", () => {
    expect(["glm", "deepseek"].map((slug) => getCacheableTokens(500, baseten.getCachePolicy(slug)))).toEqual([
      448, 256,
    ]);
  });
});
