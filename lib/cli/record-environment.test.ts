import { expect, test } from "vitest";
import { readSettings, type Settings } from "@/lib/server/read-settings";
import { resolveDestination } from "@/lib/server/relay/upstream";
import { buildCommandEnvironment, chooseUpstream } from "./record-environment";

const deferlabVariables = {
  DEFERLAB_ENDPOINTS: '[{"id":"mine","url":"http://127.0.0.1:1","keyVariable":"MINE"}]',
  MINE: "a",
  BASETEN_API_KEY: "b",
};
const { value: settings } = readSettings(deferlabVariables) as { value: Settings };
const URLS = { anthropic: "A", openai: "O" };

function getDestinationUrls(environment) {
  const upstream = chooseUpstream({}, environment, settings);
  const paths = ["/v1/messages", "/messages", "/openai/v1/responses", "/openai/v1/models"];
  return paths.map((path) => resolveDestination(upstream, path)).map(({ url, path }) => url + path);
}

test("each protocol goes where its variable pointed, else to its vendor", () => {
  expect(getDestinationUrls({ OPENAI_BASE_URL: "" })).toEqual([
    "https://api.anthropic.com/v1/messages",
    "https://api.anthropic.com/v1/messages",
    "https://api.openai.com/v1/responses",
    "https://api.openai.com/v1/models",
  ]);
  expect(
    getDestinationUrls({ ANTHROPIC_BASE_URL: "http://a.invalid/x/v1/", OPENAI_BASE_URL: "http://o.invalid/v2" }),
  ).toEqual([
    "http://a.invalid/x/v1/messages",
    "http://a.invalid/x/v1/messages",
    "http://o.invalid/v2/responses",
    "http://o.invalid/v2/models",
  ]);
});

test.each([
  [{ endpoint: "simulator", to: "http://a.invalid" }, "not both"],
  [{ endpoint: "nope" }, "simulator, baseten, mine"],
  [{ to: "a.invalid" }, "--to must be an address"],
  [{ to: "http://me:secret@a.invalid" }, "--to must have no credentials"],
])("%j is rejected", (options, message) => {
  expect(() => chooseUpstream(options, {}, settings)).toThrow(message);
});

test("the command gets the base URLs and its own keys, and none of Deferlab's settings", () => {
  const environment = {
    ...deferlabVariables,
    DEFERLAB_ACCESS_TOKEN: "t",
    OPENAI_API_KEY: "theirs",
    ENABLE_TOOL_SEARCH: "auto",
  };
  const expected = {
    ANTHROPIC_BASE_URL: "A",
    OPENAI_BASE_URL: "O",
    MINE: "a",
    BASETEN_API_KEY: "b",
    OPENAI_API_KEY: "theirs",
    ENABLE_TOOL_SEARCH: "auto",
  };
  expect(buildCommandEnvironment(environment, URLS, { name: "" }, settings)).toEqual(expected);
  expect(
    buildCommandEnvironment({ HTTP_PROXY: "p" }, URLS, { name: "", endpoint: "simulator" }, settings),
  ).toMatchObject({
    ANTHROPIC_API_KEY: "unused",
    OPENAI_API_KEY: "unused",
    ENABLE_TOOL_SEARCH: "true",
    NO_PROXY: "127.0.0.1",
  });
});

test.each([
  [{ to: "http://127.0.0.1:1" }, { MINE: "a", BASETEN_API_KEY: "b" }],
  [{ endpoint: "simulator" }, { MINE: "a", BASETEN_API_KEY: "b" }],
  [{ endpoint: "mine" }, { MINE: "unused", BASETEN_API_KEY: "b" }],
  [{ endpoint: "baseten" }, { MINE: "a", BASETEN_API_KEY: "unused" }],
])("with %j, only a key that Deferlab supplies is replaced", (options, expected) => {
  const upstream = chooseUpstream(options, {}, settings);
  expect(buildCommandEnvironment(deferlabVariables, URLS, upstream, settings)).toMatchObject(expected);
});

test("a key from Deferlab's own .env file does not reach the command", () => {
  const environment = { ...deferlabVariables, DEFERLAB_FILE_VARIABLES: "BASETEN_API_KEY" };
  const { MINE, BASETEN_API_KEY } = buildCommandEnvironment(environment, URLS, { name: "" }, settings);
  expect([MINE, BASETEN_API_KEY]).toEqual(["a", undefined]);
});

test("a coding agent is relayed to its own address, and its variables keep their values", () => {
  const environment = { OPENAI_BASE_URL: "http://other.invalid/v1" };
  const upstream = chooseUpstream({}, environment, settings, { openai: "http://own.invalid/v2" });
  expect(resolveDestination(upstream, "/openai/v1/responses")).toEqual({
    url: "http://own.invalid/v2",
    path: "/responses",
  });
  const expected = { ...environment, ENABLE_TOOL_SEARCH: "true" };
  expect(buildCommandEnvironment(environment, undefined, upstream, settings)).toEqual(expected);
});
