import { describe, expect, test } from "vitest";
import { createSearch } from "./create-search";
import { createToolSearch } from "./index";
import { createRegexSearch } from "./regex-search";
import { STRATEGY_IDS } from "./settings";
import { createTestTool, TOOLS } from "./testing/tools";
import { getLoadedNames } from "./tool-search";

test.each(STRATEGY_IDS.filter((id) => id !== "hybrid"))(
  "%s respects the limit and the allowed tools",
  async (strategy) => {
    const search = await createSearch(TOOLS, strategy);
    const { matches } = search("pull", { limit: 1, runnersUp: 1, among: (name) => name !== "list_pull_requests" });
    expect(matches.map(({ name }) => name).sort()).toEqual(["create_pull_request", "merge_pull_request"]);
    expect(matches.map(({ loads, why }) => [loads, why])).toEqual([
      [true, ["pull"]],
      [false, ["pull"]],
    ]);
    expect(search(" ", { limit: 5 })).toEqual({ matches: [] });
  },
);

test("plain BM25 gives the textbook score, and does not stem", async () => {
  const search = await createSearch([createTestTool("a", "red red fox"), createTestTool("b", "hen")], "bm25");
  const expected = (Math.log(2) * 2 * 2.2) / (2 + 1.2 * (0.25 + (0.75 * 4) / 3));
  expect(search("red", { limit: 5 }).matches[0].score).toBeCloseTo(expected, 5);
  expect(search("foxes", { limit: 5 }).matches).toEqual([]);
});

test("substring search matches inside words, in the catalog's order", async () => {
  const search = await createSearch(TOOLS, "substring");
  expect(getLoadedNames(search("a pizza", { limit: 2 }))).toEqual(["merge_pull_request", "create_pull_request"]);
});

describe("regular expressions", () => {
  const search = createRegexSearch(TOOLS);

  test("match in any case, names first", () => {
    expect(search("(?i)WEATHER|a repo.*y\\.$", { limit: 2 }).matches.map(({ name, why }) => [name, why])).toEqual([
      ["get_weather", ["weather"]],
      ["merge_pull_request", ["a repository."]],
    ]);
  });

  test("that would backtrack for ever finish", () => {
    expect(createRegexSearch([createTestTool("t", `${"a".repeat(5000)}!`)])("^(a+)+$", { limit: 5 })).toEqual({
      matches: [],
    });
  });

  test.each([
    ["(", /not valid.*missing closing \)/],
    ["(?=a)", /no lookaround/],
    ["a{900}b{900}", /repeats too much/],
    ["a".repeat(501), /limit of 500 characters/],
  ])("%.20s is rejected with the cause", (pattern, cause) => {
    expect(search(pattern, { limit: 5 })).toEqual({ matches: [], error: expect.stringMatching(cause) });
  });

  test("stop at the deadline, with no partial answer", () => {
    let now = 0;
    const slowSearch = createRegexSearch(TOOLS, () => (now += 400));
    expect(slowSearch("pull", { limit: 5 })).toEqual({
      matches: [],
      error: expect.stringContaining("time bound of 1 s"),
    });
  });
});

describe("deferlab/search", () => {
  const parameters = { type: "object", properties: { city: { type: "string" } } };
  const shapes = [
    { type: "function", function: { name: "chat", description: "Weather", parameters } },
    { name: "messages", description: "Weather", input_schema: parameters },
    { type: "function", name: "responses", description: "Weather", parameters },
    { name: "mcp", description: "Weather", inputSchema: parameters },
    { type: "web_search" },
  ];

  test("reads every shape", async () => {
    const search = await createToolSearch(shapes);
    expect(["city"].map(search)).toEqual([["chat", "messages", "responses", "mcp"]]);
    expect(search("city", (name) => name === "mcp")).toEqual(["mcp"]);
  });

  test("takes a strategy, a limit, hints and servers", async () => {
    expect((await createToolSearch(shapes, { strategy: "regex", limit: 1 }))("^m")).toEqual(["messages"]);
    const search = await createToolSearch(shapes, { hints: { mcp: ["kite flying"] }, servers: { chat: "acme" } });
    expect([search("kite"), search("acme")]).toEqual([["mcp"], ["chat"]]);
  });

  test("rejects what it cannot use", async () => {
    await expect(createToolSearch([{ description: "x" }])).rejects.toThrow(
      "tools[0] cannot be searched: it has no name",
    );
    await expect(createToolSearch([shapes[0], shapes[0]])).rejects.toThrow("tools[1] repeats the name chat");
    await expect(createToolSearch([], { strategy: "fuzzy" })).rejects.toThrow("strategy must be one of");
    await expect(createToolSearch([], { limit: 0 })).rejects.toThrow("limit must be");
  });
});
