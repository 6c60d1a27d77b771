import { expect, test } from "vitest";
import { isTypo, splitCompoundWord } from "./spelling";
import { extractContentWords, extractTerms } from "./words";

test.each([
  ["getHTTPStatus", ["get", "http", "status"]],
  ["API-post-page", ["api", "post", "page"]],
  ["GitHub's branches", ["github", "branch"]],
  ["S3Bucket oauth2", ["s3", "bucket", "oauth2"]],
  ["Café ＭＥＮＵ", ["cafe", "menu"]],
  ["查询订单id", ["查询", "询订", "订单", "id"]],
  ["customers of custom fields", ["customer", "custom", "field"]],
])("terms of %s", (text, expected) => expect(extractTerms(text)).toEqual(expected));

test("content words are the user's own, with paths and addresses intact", () => {
  expect(extractContentWords("What's the weather in Tokyo?")).toEqual(["weather", "Tokyo"]);
  expect(extractContentWords("Please mail ada@example.com about octo/app.")).toEqual([
    "mail",
    "ada@example.com",
    "octo/app",
  ]);
});

test.each([
  ["serach", "search", true],
  ["isue", "issue", true],
  ["brranch", "branch", true],
  ["seerch", "search", true],
  ["stock", "stack", false],
  ["saerhc", "search", false],
])("%s as a typo of %s: %s", (typed, word, expected) => expect(isTypo(typed, word)).toBe(expected));

test("a compound word is split only where known words make up most of it", () => {
  const isWord = (word) => ["air", "quality", "tent"].includes(word);
  expect(splitCompoundWord("airquality", isWord)).toEqual(["air", "quality"]);
  expect(splitCompoundWord("inattention", isWord)).toEqual([]);
});
