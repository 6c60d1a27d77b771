import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hashText } from "@/lib/core/util/ids";
import { formatBytes, formatDollars, formatPercent } from "@/lib/core/util/numbers";
import { parseJson, tryParseJson } from "./parse-json";
import { getTextAtPath } from "./scan";
import { computeMinimalEdit, insertItems, removeValue, renameKey, setValue } from "./splice";
import { getValueAtPath } from "./value";
import { toCompactJson, toPrettyJson, toSortedJson, toSpacedJson } from "./write-json";

const json = fc.jsonValue({ stringUnit: "binary" }).map((value) => JSON.parse(JSON.stringify(value)));
const spacing = fc.constantFrom(undefined, 1, 4, "\t");

describe("parseJson", () => {
  test.each(["9223372036854775807", "1.0", "-0", "1e400", "1E2", "0.10"])("keeps the digits of %s", (digits) => {
    const text = `{"__proto__":[${digits}],"quoted":"${digits}"}`;
    expect(toCompactJson(tryParseJson(text))).toBe(text);
  });

  test("agrees with JSON.parse on what is valid", async () => {
    const chunks = fc.constantFrom(...'{}[],:" \\-.0e'.split(""), "1.0", '"a"', "null", "01");
    await fc.assert(
      fc.property(fc.string({ unit: chunks }), (text) => {
        let valid = true;
        try {
          JSON.parse(text);
        } catch {
          valid = false;
        }
        expect(parseJson(text).ok).toBe(valid);
      }),
      { numRuns: 3000 },
    );
  });

  test("names the line, column and cause", () => {
    expect(parseJson('{\n  "a": 1\n  "b": 2\n}').error).toMatchObject({
      line: 3,
      column: 3,
      message: "a comma is expected",
    });
    expect(parseJson('[{"a": 1}').error.message).toMatch(/ends too early/);
  });

  test("rejects nesting past the limit", () => {
    expect(parseJson("[".repeat(200) + "]".repeat(200)).ok).toBe(true);
    expect(parseJson("[".repeat(100_000)).error.message).toMatch(/200 levels/);
  });
});

test("every style reads back as the same value", async () => {
  await fc.assert(
    fc.property(json, (value) => {
      for (const write of [toCompactJson, toSpacedJson, toSortedJson, toPrettyJson])
        expect(tryParseJson(write(value))).toEqual(value);
    }),
  );
});

describe("splices", () => {
  test("change the value and preserve the text of its siblings", async () => {
    await fc.assert(
      fc.property(fc.array(json), json, json, fc.nat(6), spacing, (list, neighbour, added, index, space) => {
        const text = JSON.stringify({ list, neighbour }, null, space);
        const cases = [
          [insertItems(text, ["list"], [added], index), list.toSpliced(index, 0, added)],
          [removeValue(text, ["list", index]), list.toSpliced(index, 1)],
          [setValue(text, ["list"], added), added],
          [setValue(text, ["more"], added), list],
        ];
        for (const [changed, expected] of cases) {
          expect(JSON.parse(changed).list).toEqual(expected);
          expect(getTextAtPath(changed, ["neighbour"])).toBe(getTextAtPath(text, ["neighbour"]));
        }
      }),
    );
  });

  test("follow escaped and repeated keys as JSON.parse does", () => {
    expect(renameKey('{"a":1,"\\u0061":2}', ["a"], "b")).toBe('{"a":1,"b":2}');
    expect(getValueAtPath({}, ["constructor"])).toBeUndefined();
  });

  test("computeMinimalEdit turns one text into the other", async () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b") });
    await fc.assert(
      fc.property(text, text, (before, after) => {
        const edit = computeMinimalEdit(before, after);
        expect(before.slice(0, edit.start) + edit.text + before.slice(edit.end)).toBe(after);
      }),
    );
  });
});

test("text ids are stable and distinguish similar texts", () => {
  expect(hashText("Deferlab")).toMatchInlineSnapshot(`"0odkjko0xrstqh"`);
  const ids = Array.from({ length: 50_000 }, (_, index) => hashText(`{"name":"tool_${index}"}`));
  expect(new Set(ids).size).toBe(ids.length);
});

test("numbers are formatted for display", () => {
  expect([formatPercent(0.997), formatPercent(-1.5), formatPercent(0.81)]).toEqual(["99%", "150%", "81%"]);
  expect([formatBytes(512), formatBytes(88_400), formatBytes(9_200_000)]).toEqual(["512 B", "88 kB", "9.2 MB"]);
  expect([formatDollars(0.004321), formatDollars(1234.5), formatDollars(0)]).toEqual(["$0.0043", "$1,234.50", "$0.00"]);
});
