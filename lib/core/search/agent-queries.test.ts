import { describe, expect, test } from "vitest";
import { createRankedSearch } from "./ranked-search";
import { createTestTool } from "./testing/tools";
import { getLoadedNames } from "./tool-search";

const SERVERS = {
  github: { get_me: "Get the signed-in user.", create_issue: "Open an issue.", search_code: "Search for code." },
  notion: { query_database: "Query a database.", retrieve_database: "Read a database.", search: "Search pages." },
  playwright: { browser_run_code: "Run code in the page.", click: "Click.", get_message: "Get a console message." },
};
const stripServerPrefix = (name) => name.split("__").at(-1);

describe.each([
  ["in its name", (server, name, description) => createTestTool(`mcp__${server}__${name}`, description)],
  ["beside it", (server, name, description) => createTestTool(name, description, {}, { server })],
])("with a tool's server %s", (_, createServerTool) => {
  const search = createRankedSearch(
    Object.entries(SERVERS).flatMap(([server, tools]) =>
      Object.entries(tools).map((each) => createServerTool(server, ...each)),
    ),
  );
  test.each([
    ["select:get_me", "get_me"],
    ["select:mcp__github__get_me, click,nothing_here", "get_me click"],
    ["Select: github.get_me search", "get_me search"],
    ["select:mcp__gitlab__get_me", ""],
    ["select:get_user", ""],
    [
      "get_me create_issue search_code query_database get_message browser_run_code",
      "get_me create_issue search_code query_database get_message browser_run_code",
    ],
    ["use mcp__github__get_me", "get_me"],
    ["mcp__acme__create_issue", ""],
    ["mcp__acme__create_issue, mcp__gitlab__search_code", ""],
    ["mcp__github__open_issue", "create_issue"],
    ["+github code", "search_code"],
    ["+notion", "query_database retrieve_database search"],
    ["+slack message", ""],
    ["+github pizza", ""],
    ["postgres query database", ""],
    ["run shell command execute code python", ""],
    ["create jira issue", ""],
    ["create issue slack outage", "create_issue"],
    ["python code search", "search_code"],
    ["sql query", ""],
    ["issues vercel/next.js", "create_issue"],
    ["click facebook.com", "click"],
    ["vercel create issue", ""],
    ["launch terminal process", ""],
    ["search python code", "search_code"],
  ])("%s loads “%s”", (query, names) => {
    expect(
      getLoadedNames(search(query, { limit: 5 }))
        .map(stripServerPrefix)
        .join(" "),
    ).toBe(names);
  });
});

test("a tool that names no system, or the right kind, may serve the requested system", () => {
  const search = createRankedSearch([
    createTestTool("send_message", "Send a message."),
    createTestTool("run_query", "Query a Supabase database in SQL."),
  ]);
  expect(getLoadedNames(search("slack send message", { limit: 1 }))).toEqual(["send_message"]);
  expect(getLoadedNames(search("postgres query database", { limit: 1 }))).toEqual(["run_query"]);
});
