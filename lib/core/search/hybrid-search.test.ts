import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createDeferral } from "@/lib/core/runtime";
import { cacheEmbeddings } from "./cache-embeddings";
import { createAsyncSearch, createSearch } from "./create-search";
import { loadEvaluationSubject } from "./evaluation/create-subject";
import { explainMisses } from "./evaluation/evaluate-query";
import { createTestTool, TOOLS } from "./testing/tools";
import { getLoadedNames } from "./tool-search";

const CONCEPTS = [/weather|brolly/i, /email|missive/i, /issue|gripe/i, /bread/, /tax/, /goalkeeper/, /glacier/i];
const embed = async (texts) => texts.map((text) => CONCEPTS.map((concept) => Number(concept.test(text))));

async function findLoaded(query, { tools = TOOLS, embedWith = embed, ...options } = {}) {
  const search = await createAsyncSearch(tools, "hybrid", embedWith);
  return getLoadedNames(await search(query, { limit: 5, ...options }));
}

test("a paraphrase loads a tool that shares no word with it, and an unrelated query loads nothing", async () => {
  expect(getLoadedNames((await createSearch(TOOLS, "deferlab"))("brolly", { limit: 5 }))).toEqual([]);
  expect(await findLoaded("brolly")).toEqual(["get_weather"]);
  expect(await findLoaded("order pizza")).toEqual([]);
});

test("a lexical match loads although the model sees no similarity", async () => {
  expect(await findLoaded("screenshot")).toEqual(["takeScreenshot"]);
});

test("names, +word and `among` restrict the similar tools too", async () => {
  expect(await findLoaded("select:get_weather,gripe")).toEqual(["get_weather"]);
  expect(await findLoaded("create_issue")).toEqual(["create_issue"]);
  expect(await findLoaded("use get_me for the brolly")).toEqual(["get_me", "get_weather"]);
  expect(await findLoaded("+search gripe")).toEqual(["search_issues"]);
  expect(await findLoaded("brolly", { among: (name) => name !== "get_weather" })).toEqual([]);
});

test("a similar tool of another product does not load", async () => {
  const tools = [createTestTool("create_issue", "Create a GitHub issue.")];
  expect(await findLoaded("gripe", { tools })).toEqual(["create_issue"]);
  expect(await findLoaded("jira gripe", { tools })).toEqual([]);
});

test("each hint is embedded by itself", async () => {
  const tools = [createTestTool("notify", "Tells a person.", {}, { hints: ["an issue", "an email"] })];
  expect(await findLoaded("missive", { tools })).toEqual(["notify"]);
});

test("a model whose cosines are all high gives the same results", async () => {
  const embedWith = async (texts) => (await embed(texts)).map((vector) => [...vector, Number(!vector.includes(1)), 2]);
  expect(await findLoaded("brolly", { embedWith })).toEqual(["get_weather"]);
  expect(await findLoaded("bread", { embedWith })).toEqual([]);
});

test("what loads is within the limit, comes first and does not depend on `runnersUp`", async () => {
  const search = await createAsyncSearch(TOOLS, "hybrid", embed);
  const word = fc.constantFrom("brolly", "gripe", "pull request", "list", "click", "then", "page", "", "?", "+create");
  const property = fc.asyncProperty(fc.array(word), fc.integer({ min: 1, max: 6 }), async (words, limit) => {
    const loaded = getLoadedNames(await search(words.join(" "), { limit }));
    const { matches } = await search(words.join(" "), { limit, runnersUp: 20 });
    expect(matches.slice(0, loaded.length).map(({ name }) => name)).toEqual(loaded);
    expect(matches.filter(({ loads }) => loads)).toHaveLength(loaded.length);
    expect(new Set(matches.map(({ name }) => name)).size).toBe(matches.length);
    expect(matches.filter(({ loads, why }) => loads && !why.includes("exact name")).length).toBeLessThanOrEqual(limit);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("cacheEmbeddings embeds each distinct text once", async () => {
  const embedSpy = vi.fn(embed);
  const embedCached = cacheEmbeddings(embedSpy);
  await embedCached(["tax", "tax"]);
  expect(await embedCached(["bread", "tax"])).toEqual(await embed(["bread", "tax"]));
  expect(embedSpy.mock.calls).toEqual([[["tax"]], [["bread"]]]);
});

const CONFIG = { surface: "messages", method: "native", search: { strategy: "hybrid" } };
const SEARCH_CALL = { type: "tool_use", id: "a", name: "tool_search", input: { query: "brolly" } };

test("the runtime searches with `embed`, and indexes again after it fails", async () => {
  const embedSpy = vi.fn(embed).mockRejectedValueOnce(new Error("Rate limited"));
  const deferral = await createDeferral(TOOLS, CONFIG, { embed: embedSpy });
  expect(embedSpy).not.toHaveBeenCalled();
  await expect(deferral.resolveToolCall(SEARCH_CALL, [])).rejects.toThrow("Rate limited");
  expect((await deferral.resolveToolCall(SEARCH_CALL, [])).item.content).toEqual([
    { type: "tool_reference", tool_name: "get_weather" },
  ]);
});

test("the runtime rejects a missing or invalid `embed`", async () => {
  await expect(createDeferral(TOOLS, CONFIG)).rejects.toThrow("must have an `embed` function");
  await expect(findLoaded("brolly", { embedWith: async () => [[1]] })).rejects.toThrow("one vector for each text");
  await expect(findLoaded("brolly", { embedWith: async (texts) => texts.map(() => [NaN]) })).rejects.toThrow("finite");
});

test("a miss's explanation does not quote the similarity as a matched word", async () => {
  const subject = await loadEvaluationSubject("hybrid", { tools: TOOLS, upFront: [] }, { limit: 1, embed });
  const [miss] = await explainMisses(subject, { query: "issue brolly", missed: ["get_weather"] });
  expect(miss.reason).toMatch(/^It matches no word and has similarity 0\.\d\d, but .* with “issue”/);
  expect(miss.reason).not.toContain("“similarity");
});

test("a reason lists each matched word once", async () => {
  const tools = [{ name: "create_repository", description: "Create a repository.", parameters: {} }];
  expect((await createSearch(tools, "deferlab"))("repo", { limit: 1 }).matches[0].why).toEqual(["repo → repository"]);
});
