import * as fc from "fast-check";
import { expect, it } from "vitest";
import { hashText, RANGE_HASH_MIN_LENGTH } from "@/lib/core/util/ids";
import { getByteLength } from "@/lib/core/util/limits";
import { joinList } from "./chunks";

const BRACKETS = ["[\n", "\n]"] as const;
const long = "x".repeat(RANGE_HASH_MIN_LENGTH);

it("returns the same text, id and size as a plain join, for short, long and cached chunks", async () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom(",", "\n", ",\n", "a", "é", "😀") }), { minLength: 1 });
  await fc.assert(
    fc.property(texts, fc.boolean(), (items, isLong) => {
      const chunks = [...items, ...(isLong ? [long] : [])].map((text) => ({ text }));
      for (const list of [chunks, chunks.toReversed()]) {
        const text = `[\n${list.map((chunk) => chunk.text).join(",\n")}\n]`;
        const joined = joinList(list, BRACKETS);
        expect([joined.text === text, joined.id, joined.bytes]).toEqual([true, hashText(text), getByteLength(text)]);
      }
    }),
    { numRuns: 40 },
  );
});

it("hashes long texts by the order and count of their ranges, with stable ids", () => {
  const ids = ["a,\nb", "b,\na", "a,\n,\nb", "a,\nb,\n", "ab"].map((end) => hashText(`${long},\n${end}`));
  expect(new Set(ids).size).toBe(5);
  expect(ids[0]).toMatchInlineSnapshot(`"04j2gws14249s5"`);
});
