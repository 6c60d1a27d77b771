import { expect, test } from "vitest";
import { writeSharedPage } from "./shared-page";

// Two bytes per character, because the limit is in bytes.
const TEMPLATE = "é".repeat(2_000_000);
const MAX_FRAGMENT_LENGTH = 5_000_000 - writeSharedPage(TEMPLATE, "").size;

test("a page of exactly 5,000,000 bytes is written", () => {
  expect(writeSharedPage(TEMPLATE, "a".repeat(MAX_FRAGMENT_LENGTH)).size).toBe(5_000_000);
});

test.each([
  [1, "5.1 MB"],
  [2_300_000, "7.3 MB"],
])("a page that is %i bytes over the limit is refused as %s", (excessBytes, size) => {
  expect(() => writeSharedPage(TEMPLATE, "a".repeat(MAX_FRAGMENT_LENGTH + excessBytes))).toThrow(
    `The page would be ${size}, over the limit of 5 MB, so it was not downloaded. Leave out`,
  );
});
