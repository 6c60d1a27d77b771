import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { joinTextChunks, readFile } from "@/lib/core/document/file-codec";
import { getAllRuns } from "@/lib/core/document/playground";
import { getRequestTexts } from "@/lib/core/document/testing/requests";
import { buildPlaygroundView, searchPlayground } from "@/lib/core/document/testing/simulate-playground";
import { getChunkIdsAt } from "@/lib/core/run/branches";
import { getToolsChunk, splitRequest } from "@/lib/core/run/request-chunks";

const format1Document = JSON.parse(readFileSync(new URL("../golden/format-1.deferlab.json", import.meta.url), "utf8"));
const openDocument = (document) => readFile(JSON.stringify(document));
const playground = openDocument(format1Document).value;

const getText = (id) =>
  format1Document.texts[id].pieces
    ? joinTextChunks(format1Document.texts[format1Document.texts[id].from], format1Document.texts[id].pieces)
    : format1Document.texts[id];
const expandPlaceholder = (request) => request.replace(/"<<tools (\w{14})>>"/, (_, id) => getText(id));

test("every request and response keeps its bytes, and every other field its value", () => {
  const getUnchangedFields = (node) => ({
    ...node,
    request: undefined,
    provider: undefined,
    target: undefined,
    response: { ...node.response, body: undefined, text: undefined },
  });
  for (const [runIndex, run] of getAllRuns(playground).entries()) {
    const { setup, turns, drafts } = getAllRuns(format1Document)[runIndex];
    expect(getRequestTexts(playground, run)).toEqual(
      [...turns, ...drafts].map(({ request }) => expandPlaceholder(request)),
    );
    expect(run.turns.map(({ response, target }) => [playground.texts[response.text], target])).toEqual(
      turns.map(({ response, provider }) => [response.body, { provider }]),
    );
    expect([...run.turns, ...run.drafts].map(getUnchangedFields)).toEqual(
      [...turns, ...drafts].map(getUnchangedFields),
    );
    expect([run.setup, playground.texts[setup.catalog]]).toEqual([
      { ...setup, method: "native" },
      format1Document.texts[setup.catalog],
    ]);
  }
  const getOtherFields = (document) =>
    JSON.parse(
      JSON.stringify(document, (key, value) => (/^(version|texts|turns|drafts|setup)$/.test(key) ? undefined : value)),
    );
  expect(getOtherFields(playground)).toEqual({
    ...getOtherFields(format1Document),
    runs: getOtherFields(format1Document).runs.map((run) => ({ ...run, search: format1Document.search })),
  });
});

test("a request is split as a new one would be, and its tools keep their id", () => {
  for (const [runIndex, { turns }] of format1Document.runs.entries()) {
    const chunks = splitRequest(expandPlaceholder(turns[0].request));
    expect(getChunkIdsAt(playground.runs[runIndex].turns, 0)).toEqual(chunks.map(({ id }) => id));
    expect(turns[0].request).toContain(`<<tools ${getToolsChunk(chunks).id}>>`);
  }
});

test("an upgraded run shows its searches", async () => {
  const { steps } = await buildPlaygroundView(await searchPlayground(playground));
  expect(steps[0].calls[0].matches[0]).toMatchObject({ name: "create_refund", score: expect.any(Number) });
});

const [id] = /(?<=<<tools )\w{14}/.exec(format1Document.runs[0].turns[0].request);

test.each([
  ["a damaged placeholder", `{"tools": "<<tools ${id}>"}`, false],
  ["a placeholder for no text", '{"tools": "<<tools 00000000000000>>"}', false],
  ["a renamed key", `{"tool": "<<tools ${id}>>"}`, false],
  ["nothing in it", "", false],
  ["invalid JSON", `{"tools": "<<tools ${id}>>",,\ud83d`, true],
  ["a second placeholder", `{"tools":"<<tools ${id}>>","more":{"tools":"<<tools ${id}>>"}}`, true],
])("a draft with %s keeps its text", (_, request, expands) => {
  const runs = [
    { ...format1Document.runs[0], turns: [], drafts: [{ id: "draft", parentId: null, request, at: 1 }], leaf: "draft" },
  ];
  const { value } = openDocument({ ...format1Document, runs });
  expect(getRequestTexts(value)).toEqual([expands ? expandPlaceholder(request) : request]);
  expect(value.runs[0].search).toBeUndefined();
});

test("an invalid field is reported by its path in the old document", () => {
  const withTurn = (changes) => ({
    ...format1Document,
    runs: [{ ...format1Document.runs[0], turns: [{ ...format1Document.runs[0].turns[0], ...changes }] }],
  });
  expect(openDocument(withTurn({ request: 7 })).error).toMatch(/damaged at \/runs\/0\/turns\/0\/request/);
  expect(openDocument(withTurn({ at: "noon" })).error).toMatch(/damaged at \/runs\/0\/turns\/0\/at/);
  expect(openDocument({ ...format1Document, search: undefined }).error).toMatch(/damaged at \/search/);
});
