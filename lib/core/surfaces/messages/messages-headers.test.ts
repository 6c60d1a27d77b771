import { expect, test } from "vitest";
import { buildMessagesHeaders, getRequiredBetas, pickMessagesHeaders } from "./messages-headers";

test.each([
  [{ name: "weigh" }, "mid-conversation-tool-changes-2026-07-01"],
  [{ definition: { name: "weigh" } }, "inline-tools-2026-09-15"],
])("adding the tool %j needs the beta %s", (tool, beta) => {
  expect(getRequiredBetas({ messages: [{ role: "system", content: [{ type: "tool_addition", tool }] }] })).toEqual([
    beta,
  ]);
});

test("only well-formed version and beta headers are kept", () => {
  const headers = { "x-api-key": "key", "anthropic-beta": "a, b", "anthropic-version": "$(date)" };
  expect(pickMessagesHeaders(headers)).toEqual({ "anthropic-beta": "a,b" });
  expect(pickMessagesHeaders({})).toBeUndefined();
});

test("a request that was not opened has the default version, and a beta is sent once", () => {
  expect(buildMessagesHeaders([])).toEqual({ "anthropic-version": "2023-06-01" });
  expect(buildMessagesHeaders(["b", "c"], { "anthropic-beta": "a,b" })["anthropic-beta"]).toBe("a,b,c");
});
