import { expect, test } from "vitest";
import { checkRequest, fixRequest } from "@/lib/core/diagnostics/check-request";
import { getCurrentRun, getUsedTextIds, withRun } from "@/lib/core/document/playground";
import { getRequestTexts, withDraftText } from "@/lib/core/document/testing/requests";
import {
  buildPlaygroundView,
  createSimulatorSend,
  getRunArguments,
  simulatePlayground,
} from "@/lib/core/document/testing/simulate-playground";
import { getBestMethodId } from "@/lib/core/methods/methods";
import { getLeaves } from "@/lib/core/run/branches";
import { buildHeadline } from "@/lib/features/decide/headline";
import { readScenario } from "@/lib/features/decide/read-scenario";
import { computeRecommendation } from "@/lib/features/decide/recommendation";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import { presentPlayground } from "@/lib/features/present/testing/presentation-helpers";
import { createExamplePlayground } from "./create-example-playground";
import { PLAYGROUND_EXAMPLES } from "./playground-examples";

const findExample = (id) => PLAYGROUND_EXAMPLES.find((entry) => entry.id === id);

async function runExample(id, setup = {}) {
  const send = createSimulatorSend();
  const entry = findExample(id);
  const opened = await createExamplePlayground({ ...entry, setup: { ...entry.setup, ...setup } }, send);
  const playground = await simulatePlayground(opened, send);
  const view = await buildPlaygroundView(playground);
  const { steps } = view;
  const [contentStore, displayedRun, context] = getRunArguments(playground);
  const scenario = await readScenario(contentStore, { ...playground, run: displayedRun }, context);
  const verdict = buildHeadline(getRunTotals(view)).compares ? computeRecommendation(scenario.value).kind : "no-claim";
  const calls = steps.flatMap((step) => step.calls.map(({ call }) => call.name));
  return { opened, playground, steps, verdict, calls };
}

test.each(PLAYGROUND_EXAMPLES)("$title opens ready to step, with every text that it needs", async (entry) => {
  const playground = await createExamplePlayground(entry, createSimulatorSend());
  const { turns } = getCurrentRun(playground);
  expect(playground).toMatchObject({ example: entry.id, title: entry.title });
  expect(turns).toHaveLength(entry.sent ?? 0);
  expect(new Set(Object.keys(playground.texts))).toEqual(getUsedTextIds(playground));
  expect((await buildPlaygroundView(playground)).steps.at(-1).state).toBe(entry.mistake ? "edited" : "next");
});

test("the basic flow takes three steps and saves", async () => {
  const { playground, steps, calls, verdict } = await runExample("basic");
  expect([steps.length, calls, verdict]).toEqual([3, ["tool_search", "create_refund"], "defer"]);
  expect(getRequestTexts(playground)[1]).toContain('"tool_name": "create_refund"');
});

test("two searches load tools from two servers, and the first stays", async () => {
  const { steps, calls } = await runExample("two-searches");
  expect(calls).toEqual(["tool_search", "track_shipment", "tool_search", "post_message"]);
  expect(steps.at(-1).loaded).toEqual(expect.arrayContaining(["track_shipment", "post_message"]));
});

test("Responses declares no deferred tool, and returns definitions", async () => {
  const { playground, steps, verdict } = await runExample("responses");
  expect([steps[0].deferredCount, steps[0].toolCount, verdict]).toEqual([0, 3, "defer"]);
  expect(getRequestTexts(playground)[1]).toMatch(/"tool_search_output"[^]*"name": "create_refund"/);
});

test("the small catalog works, and is not worth deferring", async () => {
  const { calls, verdict } = await runExample("too-small");
  expect([calls, verdict]).toEqual([["tool_search", "get_weather"], "do-not-defer"]);
});

test("an ignored flag costs more than sending every tool, and Responses defers", async () => {
  const { steps, calls } = await runExample("ignored-flag");
  expect(calls).toEqual(["create_refund"]);
  expect(steps.map(({ outcome }) => outcome)).toEqual([undefined, undefined]);
  expect(steps[0].tokens.prompt).toBeGreaterThan(steps[0].tokens.everyTool.prompt);
  expect((await runExample("ignored-flag", { surface: "responses" })).verdict).toBe("defer");
});

test("a reference that never restores leaves the tool uncalled, and Chat Completions works", async () => {
  const { playground, steps, calls, verdict } = await runExample("never-restores");
  expect(getRequestTexts(playground)[1]).toContain('"tool_name": "create_refund"');
  expect(steps[1].loaded).toEqual([]);
  expect([steps[1].tokens.segments.loaded, new Set(calls), verdict]).toEqual([0, new Set(["tool_search"]), "no-claim"]);
  expect((await runExample("never-restores", { surface: "chat" })).calls).toContain("create_refund");
});

test("the growing list loses the cache at each load and says so in Present, where the native run keeps it", async () => {
  const { playground, steps, calls } = await runExample("growing-list");
  const native = { ...playground, runId: playground.runs[0].id };
  const cachedSteps = (await buildPlaygroundView(native)).steps;
  expect(cachedSteps.flatMap((step) => step.calls.map(({ call }) => call.name))).toEqual(calls);
  expect([steps, cachedSteps].map((each) => each.filter(({ tokens }) => !tokens.intact).length)).toEqual([2, 0]);
  const getCacheLossSlides = async (each) =>
    (await presentPlayground(each)).slides.filter(({ title }) => title === "The cache is lost");
  expect(await getCacheLossSlides(native)).toEqual([]);
  expect((await getCacheLossSlides(playground)).map(({ sentence }) => JSON.stringify(sentence))).toEqual(
    Array(2).fill(expect.stringContaining("Native")),
  );
});

test.each([
  ["not-callable", "dispatcher"],
  ["never-searches", "dispatcher"],
  ["ignored-hosted-search", "native"],
])("%s never reaches the tool, and %s does", async (id, method) => {
  const { calls, steps } = await runExample(id);
  expect(calls).not.toContain("create_refund");
  expect([steps.at(-1).reply.stop, getBestMethodId(steps[0].target)]).toEqual(["end", method]);
  expect((await runExample(id, { method })).calls).toEqual(["tool_search", "create_refund"]);
});

test("a nested flag defers nothing", async () => {
  const { steps, calls } = await runExample("nested-flag");
  expect(calls).toEqual(["create_refund"]);
  expect(steps[0].tokens.prompt).toBeGreaterThan(steps[0].tokens.everyTool.prompt);
});

test("a bare search has no query, and the user's message is the fallback", async () => {
  const { steps, calls } = await runExample("bare-search");
  expect(steps[0].calls[0]).toMatchObject({ call: { arguments: "{}" }, query: { from: "conversation" } });
  expect(calls).toEqual(["tool_search", "create_refund"]);
});

test("a changed time in the system prompt misses the cache that the first branch hits", async () => {
  const { playground, steps } = await runExample("broken-cache");
  const broken = getCurrentRun(playground);
  const { steps: cachedSteps } = await buildPlaygroundView(
    withRun(playground, { ...broken, leaf: getLeaves(broken)[0].id }),
  );
  const first = steps[0].tokens.prompt;
  expect([steps[1].tokens.intact, cachedSteps[1].tokens.intact]).toEqual([false, true]);
  expect(steps[1].tokens.cached).toBeLessThan(first * 0.25);
  expect(cachedSteps[1].tokens.cached).toBeGreaterThan(first * 0.95);
});

test.each([
  ["no-tool-name", 2, /tool_name/],
  ["all-deferred", 1, /At least one tool must have defer_loading=false/],
  ["cache-control", 1, /cache_control/],
])("%s gets its 400, and the inspector's fix clears it", async (id, turns, error) => {
  const { playground, steps, calls } = await runExample(id);
  const rejectedRun = getCurrentRun(playground);
  expect(rejectedRun.turns.map(({ response }) => response.status)).toEqual([...Array(turns - 1).fill(200), 400]);
  expect(steps.at(-1).reply.error).toMatch(error);
  expect(calls).not.toContain("get_weather");

  const { surface } = rejectedRun.setup;
  const options = { metadata: rejectedRun.turns.at(-1).target };
  const text = getRequestTexts(playground).at(-1);
  const [worst] = checkRequest(surface, text, options).value;
  const fixed = fixRequest(surface, text, ({ rule }) => rule === worst.rule, options);
  const after = await buildPlaygroundView(
    await simulatePlayground(withDraftText(playground, rejectedRun.turns.at(-1).parentId, fixed)),
  );
  expect(after.steps.at(-2).calls[0].call.name).toBe("get_weather");
});

test("a simulator that cannot be reached is an error, not a different example", async () => {
  const sendUnreachable = async () => ({
    status: 0,
    body: "Failed to fetch",
    headers: {},
    milliseconds: 0,
    from: "network",
  });
  await expect(createExamplePlayground(findExample("broken-cache"), sendUnreachable)).rejects.toThrow(
    "could not be reached",
  );
});
