import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applyChunkDelta, computeChunkDelta, createChunk, joinChunks } from "@/lib/core/json/chunks";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { setValue } from "@/lib/core/json/splice";
import { buildRequestBody } from "@/lib/core/transport/request-body";
import { parseRequest } from "./parse-request";
import { formatToolsPlaceholder, hasDamagedPlaceholder, spliceRequest, splitRequest } from "./request-chunks";

const messages = fc.array(fc.record({ role: fc.constantFrom("user", "assistant"), content: fc.string() }), {
  maxLength: 6,
});
const request = fc
  .tuple(
    fc.record({
      other: fc.jsonValue(),
      tools: fc.array(fc.jsonValue(), { maxLength: 2 }),
      messages,
      after: fc.constant("$& $1"),
    }),
    fc.boolean(),
    fc.constantFrom(0, 2, "\t"),
  )
  .map(([body, reversed, space]) =>
    JSON.stringify(reversed ? Object.fromEntries(Object.entries(body).reverse()) : body, null, space),
  );
const anyText = fc.oneof(
  request,
  fc.string(),
  fc.tuple(request, fc.nat()).map(([text, offset]) => text.slice(0, offset % text.length)),
);
const getChunkIds = (chunks) => chunks.map(({ id }) => id);

test("any sequence of texts round-trips byte for byte through its deltas", async () => {
  await fc.assert(
    fc.property(fc.array(anyText), (texts) => {
      let before = [];
      for (const text of texts) {
        const chunks = splitRequest(text);
        expect(joinChunks(chunks)).toBe(text);
        before = applyChunkDelta(before, computeChunkDelta(before, getChunkIds(chunks)));
        expect(before).toEqual(getChunkIds(chunks));
      }
    }),
  );
});

test("chunks parse like their full text, however they are split", async () => {
  const parseView = (chunks) => {
    const parsed = parseRequest("chat", chunks);
    return parsed.ok ? parsed.value.view : parsed.error;
  };
  await fc.assert(
    fc.property(anyText, fc.uniqueArray(fc.nat(60), { maxLength: 4 }), (text, splitOffsets) => {
      const edges = [0, ...splitOffsets.sort((a, b) => a - b)];
      const arbitraryChunks = edges.map((edge, index) => createChunk(text.slice(edge, edges[index + 1])));
      for (const chunks of [splitRequest(text), arbitraryChunks])
        expect(parseView(chunks)).toEqual(parseView([createChunk(text)]));
    }),
  );
});

test("a delta grows only with the changes, with a breakpoint that moves and an edit in the middle", () => {
  const createBody = (count, edited) => ({
    messages: Array.from({ length: count }, (_, index) => ({
      content: index === edited ? "Edited" : `Message ${index}`,
      cache_control: index === count - 1 ? { type: "ephemeral" } : undefined,
    })),
    tools: [],
  });
  const [before, after] = [createBody(300), createBody(302, 100)].map((each) =>
    getChunkIds(splitRequest(JSON.stringify(each))),
  );
  expect(computeChunkDelta(before, after).length).toBeLessThan(12);
});

test("a splice sees only the entry that it opens, at its own index", () => {
  const text = '{"messages": [{"n": 0}, {"n": 1}, {"n": 0}], "tools": [1.0]}';
  const applyChange = (placeholderText) => {
    expect(placeholderText).not.toMatch(/"n": 0|1\.0/);
    return setValue(placeholderText, ["messages", 1, "n"], 7);
  };
  expect(getChunkIds(spliceRequest(splitRequest(text), applyChange, 1))).toEqual(
    getChunkIds(splitRequest(text.replace('"n": 1', '"n": 7'))),
  );
});

const isDamaged = (chunks) => hasDamagedPlaceholder(chunks, tryParseJson(joinChunks(chunks)));

test.each([
  '{"tool\\u0073": [1]}',
  '{"input": "What does \\"tools\\": \\"<<tools 0123456789abcd>>\\" mean?", "tools": [1]}',
  '{"input": "<<tools and more", "tools": "a string, to see the 400"}',
  '{"tools": [{"description": "Lists tools automatically"}',
])("%s is not mistaken for a placeholder", (text) => {
  expect(isDamaged(splitRequest(text))).toBe(false);
});

test("deleting a character damages a placeholder only if the character is inside it", () => {
  const tools = createChunk("[1, 2]");
  const name = formatToolsPlaceholder(tools.id);
  const text = `{"model": "m", "tools": ${name}}`;
  const start = text.indexOf(name);
  for (let offset = 0; offset < text.length; offset++) {
    const chunks = splitRequest(text.slice(0, offset) + text.slice(offset + 1), new Map([[name, [tools]]]));
    const inside = offset >= start && offset < start + name.length;
    expect([isDamaged(chunks), joinChunks(chunks).includes(tools.text)]).toEqual([inside, !inside]);
  }
});

test("a request is sent byte for byte, short or long, from turn to turn and as its tools change", async () => {
  for (const [word, times, prompt] of [
    ["é", 1, "a"],
    ["é😀$&", 300_000, "a"],
    ["é😀$&", 300_000, "b"],
    ["查", 1_100_000, "b"],
  ]) {
    const text = `{"input": "${prompt}", "tools" :\r\n["${word.repeat(times)}"] , "n": 1.0}`;
    const body = buildRequestBody(splitRequest(text));
    expect(body instanceof Blob).toBe(times > 1);
    expect((await new Response(body).text()) === text).toBe(true);
  }
});

test("each of any sequence of long requests is sent byte for byte", async () => {
  const long = { role: "user", content: "Größe 天气 🌦 ".repeat(20_000) };
  const word = fc.constantFrom("a", "é", "🌦");
  const messageList = fc.array(fc.oneof(fc.constant(long), fc.record({ content: word })), { maxLength: 4 });
  const property = fc.asyncProperty(fc.array(fc.tuple(word, messageList, messageList, word)), async (requests) => {
    for (const [model, before, after, last] of requests) {
      const text = JSON.stringify({ model, messages: [...before, long, long, ...after], last });
      const body = buildRequestBody(splitRequest(text));
      expect(body instanceof Blob && (await body.text()) === text).toBe(true);
    }
  });
  await fc.assert(property, { numRuns: 10 });
});
