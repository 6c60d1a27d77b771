import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createRankedSearch } from "./ranked-search";
import { createTestTool, TOOLS } from "./testing/tools";
import { getLoadedNames } from "./tool-search";

const search = createRankedSearch(TOOLS);
const searchNames = (query, options = {}) => getLoadedNames(search(query, { limit: 5, ...options }));

describe("ranking", () => {
  test.each([
    ["inflections", "merging pull requests", "merge_pull_request"],
    ["shorthand and a verb's synonym", "open a PR", "create_pull_request"],
    ["a shell command", "mkdir", "create_directory"],
    ["a typo", "serach isues", "search_issues"],
    ["a phrase", "who am I", "get_me"],
    ["a topic", "Will it rain in Oslo?", "get_weather"],
    ["a name with no separators", "stock", "stockquote"],
    ["words written apart", "screen shot", "takeScreenshot"],
    ["an enum's value", "webp", "takeScreenshot"],
    ["the server", "postbox", "send_email"],
    ["Chinese in the catalog", "我要申请退款", "create_refund"],
    ["Chinese against English", "北京天气怎么样", "get_weather"],
    ["accents in another language", "météo à Lyon", "get_weather"],
    ["literal values", "Merge pull request 42 octo app", "merge_pull_request"],
    ["a value from a foreign topic", "create issue hotel booking pizza", "create_issue"],
  ])("reads %s", (_, query, first) => {
    expect(searchNames(query)[0]).toBe(first);
  });

  test("gives each step of a request a tool", () => {
    const query = "Create a pull request in the repository for these pull requests. Then email Ada. Is it sunny?";
    expect(searchNames(query, { limit: 5 })).toEqual(expect.arrayContaining(["create_pull_request", "send_email"]));
  });

  test("reads hints and the definitions in a schema", () => {
    const pager = createTestTool("pd", "Calls the rota.", {}, { hints: ["wake the on-call engineer"] });
    const defined = { ...createTestTool("x", ""), parameters: { $defs: { Kind: { enum: ["marzipan"] } } } };
    const extended = createRankedSearch([...TOOLS, pager, defined]);
    expect(getLoadedNames(extended("wake an engineer", { limit: 5 }))).toEqual(["pd"]);
    expect(getLoadedNames(extended("marzipan", { limit: 5 }))).toEqual(["x"]);
  });

  test("an argument that every tool has does not hide the tool that is about it", () => {
    const names = ["get_user", "get_users", "retrieve_page", "list_blocks", "query_table", "delete_block"];
    const paged = createRankedSearch(names.map((name) => createTestTool(name, "", { page: {} })));
    expect(getLoadedNames(paged("get a page", { limit: 5 }))[0]).toBe("retrieve_page");
  });

  test("says why in the user's words", () => {
    expect(search("Open a PR", { limit: 1 }).matches[0].why).toEqual(["Open → create", "PR → pull request"]);
    expect(search("rain", { limit: 1 }).matches[0].why).toEqual(["rain → weather topic"]);
  });

  test("does not treat an inflected word as shorthand, and finds the topic of a plural", () => {
    const other = createRankedSearch([
      createTestTool("a", "Buy an advertisement."),
      createTestTool("b", "Times at the cinema."),
    ]);
    expect(other("added", { limit: 5, runnersUp: 5 }).matches).toEqual([]);
    expect(getLoadedNames(other("movies", { limit: 5 }))).toEqual(["b"]);
  });
});

describe("exact names", () => {
  test.each([
    "create_issue",
    "CREATE-ISSUE",
    "createIssue",
    "createissue",
    "create/issue",
    "Create.Issue",
    "`create_issue`",
  ])("%s loads that tool alone", (query) => expect(searchNames(query)).toEqual(["create_issue"]));

  test("a name that is also plain English comes first, and leaves room for others", () => {
    const weather = createRankedSearch([
      createTestTool("weather_today", "The weather, and more weather."),
      createTestTool("weather", ""),
    ]);
    expect(getLoadedNames(weather("Weather", { limit: 5 }))).toEqual(["weather", "weather_today"]);
    expect(searchNames("Create Issue")[0]).toBe("create_issue");
  });

  test("a name in a sentence comes first", () => {
    expect(searchNames("weather forecast for a city, then list_branches")).toEqual(["list_branches", "get_weather"]);
  });

  test.each([
    ["weather forecast for a city with the click tool", "click"],
    ["weather forecast for a city, and list pull requests", "list_pull_requests"],
  ])("%s names a tool", (query, name) => expect(searchNames(query)[0]).toBe(name));

  test("a name made of words is found in a sentence too", () => {
    expect(searchNames("weather forecast for a city and then list branches")).toContain("list_branches");
  });

  test("several all load, in the query's order and past the limit", () => {
    expect(searchNames("select:get_me,click, take_screenshot", { limit: 2 })).toEqual([
      "get_me",
      "click",
      "takeScreenshot",
    ]);
  });

  test("of two that differ only in style, the exact spelling loads", () => {
    const similarNameSearch = createRankedSearch([createTestTool("getUser", ""), createTestTool("get_user", "")]);
    expect(getLoadedNames(similarNameSearch("get_user", { limit: 5 }))).toEqual(["get_user"]);
  });

  test("any name finds its tool", async () => {
    await fc.assert(
      fc.property(
        fc.string({ unit: "grapheme", minLength: 1 }).filter((name) => name.trim() === name),
        (name) => {
          const tools = [...TOOLS.filter((each) => each.name !== name), createTestTool(name, "")];
          expect(getLoadedNames(createRankedSearch(tools)(name, { limit: 1 }))[0]).toBe(name);
        },
      ),
    );
  });
});

describe("what loads", () => {
  test.each(["order pizza", "book a flight", "play music", "", "?!", "the of"])("nothing for %j", (query) => {
    expect(searchNames(query)).toEqual([]);
  });

  test("a tool that matches only a synonym of the verb loads only if the query has no subject", () => {
    const verbSearch = createRankedSearch([
      createTestTool("start_trace", "Start a trace."),
      createTestTool("cancel_job", "Stop a job."),
      createTestTool("get_rocket", "Describe a rocket."),
    ]);
    const queries = ["launch rocket", "launch", "open terminal", "terminate"];
    expect(queries.map((query) => getLoadedNames(verbSearch(query, { limit: 5 })))).toEqual([
      ["get_rocket"],
      ["start_trace"],
      [],
      ["cancel_job"],
    ]);
  });

  test("a weak tail is listed only as a runner-up", () => {
    const { matches } = search("repository branches", { limit: 5, runnersUp: 2 });
    expect(matches.map(({ loads }) => loads)).toEqual([true, false, false]);
    expect(matches[0].name).toBe("list_branches");
  });

  test("only tools among those allowed, even when named", () => {
    expect(searchNames("create_issue", { among: (name) => name !== "create_issue" })).not.toContain("create_issue");
  });

  test("an empty catalog loads nothing", () => {
    expect(createRankedSearch([])("weather", { limit: 5 })).toEqual({ matches: [] });
  });

  test("runners-up never change it, and scores only fall", async () => {
    const words = fc.constantFrom(
      ..."create list issue pull request repo page email. then weather user file".split(" "),
    );
    const texts = await fc.sample(fc.array(words, { minLength: 2, maxLength: 8 }), { numRuns: 150 });
    const generatedTools = texts.map((text, index) => createTestTool(`t${index}`, text.join(" ")));
    const largeSearch = createRankedSearch(generatedTools);
    await fc.assert(
      fc.property(fc.array(words, { maxLength: 10 }), fc.nat(120), (query, runnersUp) => {
        const deepResult = largeSearch(query.join(" "), { limit: 5, runnersUp });
        const scores = deepResult.matches.map(({ score }) => score);
        expect(getLoadedNames(deepResult)).toEqual(getLoadedNames(largeSearch(query.join(" "), { limit: 5 })));
        expect(scores).toEqual(scores.toSorted((a, b) => b - a));
        expect(new Set(deepResult.matches.map(({ name }) => name)).size).toBe(scores.length);
      }),
      { numRuns: 40 },
    );
  });

  test("any text is a query", async () => {
    await fc.assert(
      fc.property(
        fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("constructor", "__proto__", "a ".repeat(50_000))),
        (query) => {
          for (const { score } of search(query, { limit: 5, runnersUp: 3 }).matches) expect(score).toBeGreaterThan(0);
        },
      ),
    );
  });
});
