import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { computeChunkDelta, createChunk, getChunkTexts } from "@/lib/core/json/chunks";
import { hashText } from "@/lib/core/util/ids";
import { readFile, writeFile } from "./file-codec";
import { readLink, writeLink } from "./link/link-codec";
import { createPlayground, withRun, withTexts } from "./playground";
import { fromStoredForm, toStoredForm } from "./stored-form";
import { requestSequence } from "./testing/arbitrary-playground";
import { getRequestTexts, withDraftText, withTurnText } from "./testing/requests";

const empty = createPlayground("Requests", '[{"name":"ping"}]');
const roundTripUtf8 = (text) => new TextDecoder().decode(new TextEncoder().encode(text));

test("any sequence of requests round-trips byte for byte through a file, a link and storage", async () => {
  const checkRoundTrip = async (steps) => {
    const playground = steps.reduce((before, { text, reply, parent }, index) => {
      const parentId = before.runs[0].turns[parent]?.id ?? null;
      return index === steps.length - 1
        ? withDraftText(before, parentId, text)
        : withTurnText(before, parentId, text, reply);
    }, empty);
    for (const read of [
      readFile(roundTripUtf8(writeFile(playground).value)).value,
      (await readLink((await writeLink(playground)).value)).value,
      fromStoredForm(structuredClone(toStoredForm(playground)), playground),
    ]) {
      expect(getRequestTexts(read)).toEqual(steps.map(({ text }) => text));
      expect(read.runs[0].turns.map(({ response }) => read.texts[response.text])).toEqual(
        steps.slice(0, -1).map(({ reply }) => reply),
      );
    }
  };
  await fc.assert(fc.asyncProperty(requestSequence, checkRoundTrip), { numRuns: 30, seed: 2 });
});

describe("requests from outside", () => {
  const one = withTurnText(empty, null, "{}", "ok");
  const [first] = one.runs[0].turns;
  const withTurns = (turns, texts = {}) => ({
    ...withRun(one, { ...one.runs[0], turns }),
    texts: { ...one.texts, ...texts },
  });
  const getReadError = (turns, texts) => readFile(JSON.stringify(withTurns(turns, texts))).error;
  const createTurn = (request, id = "next", parentId = first.id) => ({ ...first, id, parentId, request });
  const createDoublingTurns = (chunk, count) =>
    Array.from({ length: count }, (_, index) =>
      index === 0
        ? createTurn([chunk], "0", null)
        : createTurn(Array(2).fill([0, 2 ** (index - 1)]), `${index}`, `${index - 1}`),
    );

  test.each([
    [
      "a span past the end",
      [first, createTurn([[1, 1]])],
      /“next” copies chunks that the previous request does not have/,
    ],
    ["a span with no parent", [createTurn([[0, 1]], "next", null)], /copies chunks/],
    ["a negative span", [first, createTurn([[-1, 1]])], /damaged at \/runs\/0\/turns\/1\/request\/0/],
    ["a missing chunk", [first, createTurn(["constructor"])], /needs the text “constructor”, which is missing/],
    ["a missing response", [{ ...first, response: { ...first.response, text: "9" } }], /needs the text “9”/],
    ["a cycle", [createTurn([], "a", "b"), createTurn([], "b", "a")], /cycle/],
    ["a missing parent", [createTurn([])], /one of them is missing/],
    ["one id twice", [first, first], /same id/],
    ["a request that doubles", createDoublingTurns("long", 12), /expands to more than 64 MB/],
    [
      "too many chunks",
      [...createDoublingTurns("none", 15), createTurn(Array(2000).fill([0, 2 ** 14]), "last", "14")],
      /32,000,000 chunks/,
    ],
  ])("%s is rejected", (_, turns, error) => {
    expect(getReadError(turns, { long: "x".repeat(100_000), none: "" })).toMatch(error);
  });

  test("a turn may come before its parent", () => {
    expect(getRequestTexts(readFile(JSON.stringify(withTurns([createTurn([[0, 1]]), first]))).value)).toEqual([
      "{}",
      "{}",
    ]);
  });

  test("a file that could not be opened is not written", () => {
    expect(writeFile(withTurns([first, createTurn(["gone"])])).error).toMatch(/missing/);
  });
});

test("500 turns with 10 kB replies take little more than their distinct text", () => {
  const chunks = [createChunk('{"messages":[')];
  const [turns, texts] = [[], {}];
  const [templateTurn] = withTurnText(empty, null, "{}", "ok").runs[0].turns;
  for (let index = 0, before = []; index < 500; index++) {
    const reply = createChunk(JSON.stringify({ role: "assistant", content: `Line "${index}".\n`.repeat(800) }));
    const added = [createChunk(`{"role":"user","content":"${index}"}`), createChunk(","), reply, createChunk(",")];
    const ids = [...chunks, added[0], createChunk("]}")].map(({ id }) => id);
    const response = { ...templateTurn.response, text: reply.id };
    turns.push({
      ...templateTurn,
      id: `${index}`,
      parentId: turns.at(-1)?.id ?? null,
      request: computeChunkDelta(before, ids),
      response,
    });
    Object.assign(texts, getChunkTexts([chunks[0], ...added]), { [hashText("]}")]: "]}" });
    chunks.push(...added);
    before = ids;
  }
  const long = withTexts(withRun(empty, { ...empty.runs[0], turns, leaf: "499" }), texts);
  const getTotalLength = (record) => Object.values(record).join("").length;
  const { fields, parts } = toStoredForm(long);
  const file = writeFile(long).value;
  expect(file.length).toBeLessThan(getTotalLength(long.texts) * 1.6);
  expect(fields.length + getTotalLength(parts)).toBeLessThan(getTotalLength(long.texts) * 1.1);
  expect(fields.length).toBeLessThan(toStoredForm(empty).fields.length + 50);
  expect(readFile(file).value).toEqual(long);
});
