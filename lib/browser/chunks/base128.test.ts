import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeBase128, encodeBase128 } from "./base128";

test("any bytes round-trip, through text that the HTML parser leaves unchanged", async () => {
  const property = fc.property(fc.uint8Array({ maxLength: 300, size: "max" }), (bytes) => {
    const text = encodeBase128(bytes);
    expect(text).not.toMatch(/[\0\r<]/);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(Math.ceil((bytes.length * 8) / 7) + 1);
    expect(decodeBase128(text)).toEqual(bytes);
  });
  await fc.assert(property, { seed: 1, examples: [[Uint8Array.of(0)], [Uint8Array.of(2)], [new Uint8Array(7)]] });
});
