import { expect, test } from "vitest";
import { formatToolResult } from "./result-text";

const createTextBlocks = (texts) => texts.map((text) => ({ type: "text", text }));

test.each([
  [["Found 2 orders."], { ids: [4, 7] }, 'Found 2 orders.\n{"ids": [4, 7]}'],
  [["ok"], { status: "ok", id: 4 }, 'ok\n{"status": "ok", "id": 4}'],
  [[], { ids: [] }, '{"ids": []}'],
  [['{"b":2,"a":1}'], { a: 1, b: 2 }, '{"b":2,"a":1}'],
  [["Line one."], { content: "Line one." }, "Line one."],
  [["1", "2"], { result: [1, 2] }, "1\n2"],
  [["Done."], null, "Done."],
])("the texts %j with structuredContent %j lose nothing and repeat nothing", (texts, structuredContent, expected) => {
  expect(formatToolResult({ content: createTextBlocks(texts), structuredContent })).toBe(expected);
});

test("an image that structuredContent repeats is not passed on as base64", () => {
  const content = [{ type: "image", mimeType: "image/png", data: "AAAA" }];
  expect(formatToolResult({ content, structuredContent: { content } })).not.toContain("AAAA");
});
