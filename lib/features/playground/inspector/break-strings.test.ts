import * as fc from "fast-check";
import { expect, test } from "vitest";
import { breakStrings } from "./break-strings";

const writeRequest = (system) => JSON.stringify({ system }, null, 2);

test("one changed word in a long paragraph changes one short line", () => {
  const getLines = (time) =>
    breakStrings(writeRequest(`${"Be kind. ".repeat(99)}It is ${time}. ${"word ".repeat(999)}`)).split("\n");
  const before = new Set(getLines("9:41"));
  expect(getLines("10:42").filter((line) => !before.has(line))).toEqual(['    "It is 10:42. "']);
  expect(Math.max(...[...before].map((line) => line.length))).toBeLessThan(200);
});

test("only breaks are added, and none inside an escape", async () => {
  const text = fc.string({ unit: fc.constantFrom("a".repeat(53), ". ", " ", "\\", '"', "\n", "n"), size: "medium" });
  await fc.assert(
    fc.property(text, (system) => {
      const parts = breakStrings(writeRequest(system)).replace('"system": ', "").split("\n").slice(1, -1);
      expect(parts.map((part) => JSON.parse(part)).join("")).toBe(system);
    }),
  );
});
