import * as fc from "fast-check";
import { expect, test } from "vitest";
import { joinChunks } from "@/lib/core/json/chunks";
import { splitRequest } from "@/lib/core/run/request-chunks";
import { FIRST_LINE, isRecording } from "./recording-format";
import { createRecordingReader } from "./recording-reader";
import { createRecordingWriter } from "./recording-writer";

const METADATA = {
  at: 1,
  path: "/v1/messages",
  host: "h",
  status: 200,
  streamed: false,
  duration: 1,
  ended: "whole" as const,
  headers: {},
  responseHeaders: {},
};
const encodeText = (text) => new TextEncoder().encode(text);

function buildRecording(requests, getResponse: (index: number) => string = () => "{}", streamed = false) {
  const writeExchange = createRecordingWriter();
  return (
    FIRST_LINE +
    requests
      .map((request, index) => writeExchange({ ...METADATA, streamed, request, response: getResponse(index) }))
      .join("")
  );
}

async function readExchanges(chunks, reader = createRecordingReader()) {
  const exchanges = [];
  for await (const exchange of reader.read(chunks)) exchanges.push(exchange);
  return exchanges;
}

const long = fc.constantFrom("a", "é😀", '"},{', "\n\n").map((word) => word.repeat(150));
const entry = fc.oneof(
  long,
  long.map((content) => ({ content })),
  fc.array(long, { maxLength: 2 }),
  fc.nat(),
);
const body = fc.record(
  { tools: fc.array(entry), messages: fc.array(entry), nested: fc.record({ messages: fc.array(entry) }) },
  { requiredKeys: [] },
);
const request = fc.oneof(
  body.map((value) => JSON.stringify(value)),
  body.map((value) => JSON.stringify(value, null, 1)),
  body.map((value) => JSON.stringify(value).slice(0, -1)),
);

test("any requests come back as splitRequest splits them, however the bytes arrive", () =>
  fc.assert(
    fc.asyncProperty(fc.array(request, { maxLength: 8 }), fc.nat(), async (requests, splitOffset) => {
      const file = encodeText(buildRecording(requests, (index) => requests[index], true));
      const reader = createRecordingReader();
      const first = await readExchanges([file.subarray(0, splitOffset % file.length)], reader);
      const rest = file.subarray(reader.offset);
      const exchanges = [...first, ...(await readExchanges([rest.subarray(0, 99), rest.subarray(99)], reader))];
      expect(exchanges.map((each) => each.request)).toEqual(requests.map((text) => splitRequest(text)));
      expect(exchanges.map((each) => each.response.text)).toEqual(requests);
      expect(reader.omissions).toEqual([]);
    }),
  ));

test("a value that an earlier request had under another key is split by its new key", async () => {
  const requests = ["tools", "messages"].map((key) => JSON.stringify({ [key]: ["a".repeat(99), "b"] }));
  const exchanges = await readExchanges([encodeText(buildRecording(requests))]);
  expect(exchanges.map((each) => each.request)).toEqual(requests.map((text) => splitRequest(text)));
});

test("interleaved conversations with changing tools and echoing streams take under twice their distinct text", async () => {
  const generateWords = (seed, count) =>
    Array.from({ length: count }, (_, index) => ((seed * 7919 + index * 104729) % 99991).toString(36)).join(" ");
  const createTool = (index) => ({
    name: `tool_${index}`,
    description: generateWords(index, 120),
    parameters: { type: "object" },
  });
  const createTools = (turn) => Array.from({ length: 60 + (turn >> 1) }, (_, index) => createTool(index));
  const createUserMessage = (turn) => ({ role: "user", content: generateWords(1000 + turn, 300) });
  const turns = Array.from({ length: 80 }, (_, turn) => turn);
  const requests = turns.map((turn) =>
    JSON.stringify({
      input: turns.filter((index) => index <= turn && index % 2 === turn % 2).map(createUserMessage),
      tools: createTools(turn),
    }),
  );
  const createEventStream = (turn) =>
    [
      { response: { id: turn, tools: createTools(turn) } },
      ...generateWords(turn, 50)
        .split(" ")
        .map((delta) => ({ type: "response.output_text.delta", delta })),
    ]
      .map((event) => `data: ${JSON.stringify(event)}\n\n`)
      .join("");
  const file = buildRecording(requests, createEventStream, true);
  expect(file.length).toBeLessThan(
    2 *
      JSON.stringify([createTools(80), turns.map(createUserMessage), turns.map((turn) => generateWords(turn, 50))])
        .length,
  );
  const exchanges = await readExchanges([encodeText(file)]);
  expect(exchanges.map((each) => [joinChunks(each.request), each.response.text])).toEqual(
    turns.map((turn) => [requests[turn], createEventStream(turn)]),
  );
});

test("a line truncated by a killed process loses nothing before it, nor what a later writer adds", async () => {
  const reader = createRecordingReader();
  const file = `${buildRecording(['{"a":1}', '{"a":2}']).slice(0, -9)}\n${buildRecording(['{"a":3}'])}`;
  expect((await readExchanges([encodeText(file)], reader)).map((each) => joinChunks(each.request))).toEqual([
    '{"a":1}',
    '{"a":3}',
  ]);
  expect(reader.omissions).toMatchObject([{ kind: "damaged-line", count: 1, incomplete: true }]);
});

test("a recording cut at any byte yields the exchanges before the cut, and reports a cut inside an exchange", async () => {
  const file = buildRecording(['{"a":1}', '{"a":2}']);
  for (let length = FIRST_LINE.length; length <= file.length; length++) {
    const [reader, text] = [createRecordingReader(), file.slice(0, length)];
    const completeLines = text.match(/^\{"exchange".*"response":"\w+"\}$/gm) ?? [];
    expect(await readExchanges([encodeText(text)], reader)).toHaveLength(completeLines.length);
    const isAtBoundary = text.trimEnd().endsWith(completeLines.at(-1) ?? FIRST_LINE.trimEnd());
    expect(reader.omissions.map(({ incomplete }) => incomplete)).toEqual(isAtBoundary ? [] : [true]);
  }
});

test("a damaged text loses only the requests that contain it, and a damaged reply keeps its request", async () => {
  const requests = [["a"], ["a", "lost"], ["a", "lost", "b"], ["a", "b"]].map((messages) =>
    JSON.stringify({ messages }),
  );
  const file = buildRecording(requests, (index) => `reply ${index}`).replaceAll(/(lost|reply 3).*/g, "");
  const reader = createRecordingReader();
  const exchanges = await readExchanges([encodeText(file)], reader);
  expect(exchanges.map((each) => joinChunks(each.request))).toEqual([requests[0], requests[3]]);
  expect(reader.omissions.map(({ kind, count }) => [kind, count])).toEqual([
    ["damaged-line", 2],
    ["lost-exchange", 2],
    ["missing-body", 1],
  ]);
});

test("a file saved with a byte order mark, CRLF and no last newline reads the same", async () => {
  const file = buildRecording(['{"a":1}']);
  const saved = `\uFEFF${file.trimEnd().replaceAll("\n", "\r\n")}`;
  expect(isRecording(saved)).toBe(true);
  expect(await readExchanges([encodeText(saved)])).toEqual(await readExchanges([encodeText(file)]));
});

test("a newer format version is rejected with its number", async () => {
  await expect(readExchanges([encodeText('{"deferlab":"recording","version":2}\n')])).rejects.toThrow("version 2");
});
