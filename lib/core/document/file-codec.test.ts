import * as fc from "fast-check";
import { expect, test } from "vitest";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { hashText } from "@/lib/core/util/ids";
import { joinTextChunks, readFile, splitIntoTextChunks, writeFile } from "./file-codec";
import { createPlayground } from "./playground";
import { arbitraryEdgeCaseText, arbitraryPlayground } from "./testing/arbitrary-playground";
import { createFullPlayground } from "./testing/full-playground";
import { simulatePlayground } from "./testing/simulate-playground";

const small = createPlayground("Small", '[{"name":"ping"}]');
const { catalog } = small.runs[0].setup;
const getReadError = (value) => readFile(JSON.stringify(value)).error;
const roundTripUtf8 = (text) => new TextDecoder().decode(new TextEncoder().encode(text));

test("any playground round-trips through a file", async () => {
  const checkRoundTrip = (playground) =>
    void expect(readFile(roundTripUtf8(writeFile(playground).value))).toEqual({ ok: true, value: playground });
  checkRoundTrip(await createFullPlayground());
  await fc.assert(fc.property(arbitraryPlayground, checkRoundTrip));
});

test("any text round-trips through its chunks", async () => {
  const checkRoundTrip = (source, before, after) => {
    const text = before + source.slice(1) + after + source;
    return joinTextChunks(source, splitIntoTextChunks(source, text)) === text;
  };
  await fc.assert(fc.property(arbitraryEdgeCaseText, arbitraryEdgeCaseText, arbitraryEdgeCaseText, checkRoundTrip), {
    numRuns: 40,
  });
});

test("a large catalog is not written again for each `tools` text", async () => {
  const tools = Array.from({ length: 200 }, (_, toolIndex) => ({
    name: `tool_${toolIndex}`,
    description: `Does job ${toolIndex}.`,
    parameters: {
      description: Array.from({ length: 200 }, (_, word) => (toolIndex * 7919 + word * 104729).toString(36)).join(" "),
    },
  }));
  const text = writeCatalogText(tools);
  const playground = await simulatePlayground(createPlayground("Large", text, { prompt: "Use tool_7" }));
  const file = writeFile(playground).value;
  expect(Object.values(playground.texts).filter(({ length }) => length > 200_000)).toHaveLength(2);
  expect(file.length).toBeLessThan(text.length * 1.5);
  expect(readFile(file).value).toEqual(playground);
});

test("each rejection names its cause", () => {
  expect(readFile(writeFile(small).value.slice(0, 300)).error).toMatch(/not JSON\. Line \d+/);
  expect(getReadError([{ name: "ping" }])).toMatch(/use Import/);
  expect(getReadError({ version: 1, tools: [] })).toMatch(/use Import/);
  expect(getReadError({ version: 4, chapters: [] })).toMatch(/newer Deferlab \(format 4/);
  expect(getReadError({ ...small, view: { ...small.view, selected: -1 } })).toMatch(/damaged at \/view\/selected/);
  expect(getReadError({ ...small, version: "1" })).toMatch(/damaged at \/version/);
  expect(getReadError({ ...small, texts: {} })).toMatch(/catalog is missing/);
  expect(getReadError({ ...small, texts: { [catalog]: { from: catalog, pieces: [] } } })).toMatch(/damaged at \/texts/);
  expect(getReadError(createPlayground("", "{}"))).toMatch(/not a JSON array/);
  expect(getReadError(createPlayground("", JSON.stringify(Array(20_001).fill({}))))).toMatch(/20,000 tools/);
});

test("a text that was changed in the file opens under its own id", () => {
  const { runs, texts } = readFile(JSON.stringify({ ...small, texts: { [catalog]: "[]" } })).value;
  expect([runs[0].setup.catalog, texts]).toEqual([hashText("[]"), { [hashText("[]")]: "[]" }]);
});

test("an unknown tab falls back to the first tab of its pane", () => {
  const view = { ...small.view, catalogTab: "later", tokensTab: "cost" };
  expect(readFile(JSON.stringify({ ...small, view })).value.view).toEqual({ ...view, catalogTab: "tools" });
});

test("chunks that would exceed the size limit are rejected before they are joined", () => {
  const texts = { big: "x".repeat(1e6), bomb: { from: "big", pieces: Array(1000).fill([0, 1e6]) } };
  expect(getReadError({ ...small, texts: { ...small.texts, ...texts } })).toMatch(/256 MB/);
});

test("no text makes the reader throw", async () => {
  const withAny = fc.tuple(fc.constantFrom(...Object.keys(small)), fc.jsonValue());
  const texts = fc.oneof(
    arbitraryEdgeCaseText,
    fc.json(),
    withAny.map(([key, value]) => JSON.stringify({ ...small, [key]: value })),
  );
  await fc.assert(fc.property(texts, (text) => typeof readFile(text).ok === "boolean"));
});
