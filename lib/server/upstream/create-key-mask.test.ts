import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createKeyMask } from "./create-key-mask";

const KEY = "ab/ab.secret+1";

function maskInChunks(bytes, splitOffsets) {
  const mask = createKeyMask(KEY);
  const boundaries = [
    0,
    ...splitOffsets.map((offset) => offset % (bytes.length + 1)).sort((a, b) => a - b),
    bytes.length,
  ];
  return Buffer.concat([
    ...boundaries.slice(1).map((end, index) => mask.write(bytes.subarray(boundaries[index], end))),
    mask.end(),
  ]);
}

test("bytes without the key pass unchanged, however they are split", async () => {
  await fc.assert(
    fc.property(fc.uint8Array(), fc.array(fc.nat()), (bytes, splitOffsets) => {
      expect(maskInChunks(bytes, splitOffsets)).toEqual(Buffer.from(bytes));
    }),
  );
});

test("the key is hidden in each encoding, however it is split", async () => {
  const between = fc.array(fc.constantFrom("ab/", "a", "密钥", " ", "ab/ab.secret"), { minLength: 2 });
  const encodedKey = fc.constantFrom(KEY, "ab\\/ab.secret+1", "ab%2Fab.secret%2B1");
  await fc.assert(
    fc.property(between, encodedKey, fc.array(fc.nat()), (parts, key, splitOffsets) => {
      expect(maskInChunks(Buffer.from(parts.join(key)), splitOffsets).toString()).toBe(parts.join("[key hidden]"));
    }),
  );
});

test("a complete event is not buffered", () => {
  expect(createKeyMask(KEY).write(Buffer.from("data: ab\n\n")).toString()).toBe("data: ab\n\n");
});
