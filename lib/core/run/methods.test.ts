import { describe, expect, test } from "vitest";
import { computeChargesCost } from "@/lib/core/cost/pricing";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { createPlayground, withRun, withTexts } from "@/lib/core/document/playground";
import { getRequestTexts } from "@/lib/core/document/testing/requests";
import {
  buildPlaygroundView,
  getRunArguments,
  simulatePlayground,
} from "@/lib/core/document/testing/simulate-playground";
import { joinChunks } from "@/lib/core/json/chunks";
import { METHODS } from "@/lib/core/methods/methods";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { openRequests } from "@/lib/core/traffic/open-request";
import { parsePastedRequests } from "@/lib/core/traffic/pasted-requests";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import { buildPresentation } from "@/lib/features/present/build-presentation";
import { getTurnRef, withDraft } from "./branches";
import { findArgumentProblems } from "@/lib/core/runtime/check-arguments";
import { loadPatternEngine } from "@/lib/core/runtime/schema-pattern";
import { ContentStore } from "./content-store";
import { editRequest } from "./edit-request";
import { playRun } from "./play-run";
import { readBranch } from "./read-branch";

const { upFront, prompts, load } = EXAMPLE_CATALOGS.company;
const createTestPlayground = async (setup) =>
  createPlayground("", await load(), { upFront, prompt: prompts[1], ...setup });
const formatCalls = ({ steps }) =>
  steps.flatMap(({ calls }) => calls.map(({ call }) => `${call.name} ${JSON.stringify(JSON.parse(call.arguments))}`));

async function runSetup(setup) {
  const playground = await simulatePlayground(await createTestPlayground(setup));
  return { playground, view: await buildPlaygroundView(playground) };
}

async function applyEdit(playground, turnIndex, change) {
  const branch = await readBranch(...getRunArguments(playground), false);
  const request = editRequest(await branch.getStep(turnIndex), METHODS[branch.run.setup.method], change);
  const written = branch.encodeRequest(turnIndex, request);
  return withTexts(
    withRun(playground, withDraft(branch.run, getTurnRef(branch.run, turnIndex).parentId, written)),
    written.texts,
  );
}

/** Answers each request with the next of `bodies`. */
function createMockSend(...bodies) {
  return async () => ({
    status: 200,
    body: JSON.stringify(bodies.shift()),
    headers: {},
    milliseconds: 1,
    from: "endpoint",
  });
}

describe.each(["growing-list", "dispatcher"])("%s", (method) => {
  test.each(SURFACE_IDS)(
    "on %s, makes native's calls on a model that cannot defer, against the same baseline",
    async (surface) => {
      const native = (await runSetup({ surface })).view;
      const { view, playground } = await runSetup({
        surface,
        method,
        model: surface === "responses" ? "zai-org/GLM-5.3-Fast" : "zai-org/GLM-5.2",
      });
      expect(formatCalls(view)).toEqual(formatCalls(native));
      expect(view.steps.map(({ loaded }) => loaded)).toEqual(native.steps.map(({ loaded }) => loaded));
      expect([view.upFront, view.steps.flatMap(({ outcome }) => outcome ?? [])]).toEqual([native.upFront, []]);
      expect(getRequestTexts(playground).join()).not.toMatch(
        /defer_loading|tool_reference|tool_search_output|tool_choice/,
      );
      expect(getRunTotals(view).everyTool.prompt / getRunTotals(native).everyTool.prompt).toBeCloseTo(1, 2);
      expect(getRunTotals(view).everyTool.output / getRunTotals(native).everyTool.output).toBeCloseTo(1, 1);
      const loses = method === "growing-list";
      expect(view.steps.map(({ tokens }) => tokens.intact)).toEqual([true, !loses, true, !loses, true]);
      expect(view.steps.map(({ joined }) => joined.length > 0)).toEqual([false, loses, false, loses, false]);
    },
  );

  test.each(SURFACE_IDS)("on %s, a match can be deselected and selected again, and another added", async (surface) => {
    const { playground, view } = await runSetup({ surface, method });
    const { call } = view.steps[0].calls[0];
    const setMatch = (from, name, returned) => applyEdit(from, 1, { kind: "match", call, name, returned });
    const without = await setMatch(playground, "track_shipment", false);
    expect((await buildPlaygroundView(without)).steps[1].loaded).toEqual(
      view.steps[1].loaded.filter((name) => name !== "track_shipment"),
    );
    expect(getRequestTexts(without).at(-1)).not.toMatch(/"track_shipment/);

    const again = await setMatch(await setMatch(without, "track_shipment", true), "create_refund", true);
    const { steps } = await buildPlaygroundView(again);
    expect(steps[1].loaded.toSorted()).toEqual([...view.steps[1].loaded, "create_refund"].toSorted());
    expect(steps[0].calls[0].matches.at(-1)).toMatchObject({ name: "create_refund", state: "returned" });
    expect(formatCalls(await buildPlaygroundView(await simulatePlayground(again)))).toEqual(formatCalls(view));
  });

  test.each(SURFACE_IDS)("on %s, an opened request has its method, its loaded tools and its calls", async (surface) => {
    const { playground, view } = await runSetup({ surface, method });
    const pasted = (await parsePastedRequests(getRequestTexts(playground).at(-1))).value;
    const { runs, texts } = (await openRequests(new ContentStore(), pasted, "baseten")).value;
    const opened = await buildPlaygroundView(withTexts(withRun(playground, runs[0]), texts));
    expect(runs[0].setup).toMatchObject({ method, upFront });
    expect([opened.steps.at(-1).loaded, formatCalls(opened)]).toEqual([view.steps.at(-1).loaded, formatCalls(view)]);
    expect(opened.steps.flatMap(({ outcome }) => outcome ?? [])).toEqual([]);
  });

  test("a tool is loaded once, however often it is found", async () => {
    const search = createChatCallReply("tool_search", { query: "track_shipment" });
    const { steps } = await buildPlaygroundView(
      await simulatePlayground(await createTestPlayground({ method }), createMockSend(search, search, ANSWER)),
    );
    expect(steps[2].loaded).toEqual(steps[1].loaded);
    expect([steps[2].tokens.intact, steps[1].calls[0].matches[0].state]).toEqual([true, "already"]);
  });
});

const ANSWER = { choices: [{ message: { role: "assistant", content: "Done." }, finish_reason: "stop" }] };
function createChatCallReply(name, values) {
  const tool_calls = [{ id: "1", type: "function", function: { name, arguments: JSON.stringify(values) } }];
  return { choices: [{ message: { role: "assistant", tool_calls }, finish_reason: "tool_calls" }] };
}

test.each([
  ["growing-list", 1],
  ["dispatcher", 4],
])("Present draws what %s loads where it stands in the prompt", async (method, expectedIndex) => {
  const { slides } = await buildPresentation(...getRunArguments((await runSetup({ method })).playground));
  expect(slides.at(-1).diagram.rows.findIndex(({ segment }) => segment === "loaded")).toBe(expectedIndex);
});

test("the growing list's lost cache shows in what is cached and in the warm cost", async () => {
  const [native, growing] = [(await runSetup({})).view, (await runSetup({ method: "growing-list" })).view];
  expect(growing.steps[1].tokens.cached).toBeLessThan(native.steps[1].tokens.cached / 2);
  const getWarmCost = (view) => computeChargesCost(getRunTotals(view).charges, [], "warm").total;
  expect(getWarmCost(growing)).toBeGreaterThan(getWarmCost(native) * 1.3);
});

test.each([
  [{ name: "create_refund", arguments: { colour: 1 } }, "bad-arguments", /^\{"error": .*required property/],
  [{ name: "create_refund", arguments: "{" }, "bad-arguments", /not a JSON object/],
  [{ name: "nothing", arguments: {} }, "not-loaded", /no tool named nothing/],
  [{ arguments: {} }, "bad-arguments", /required property \\"name/],
])("a dispatched call of %j is rejected", async (values, kind, result) => {
  const replies = createMockSend(
    createChatCallReply("tool_search", { query: "create_refund" }),
    createChatCallReply("call_tool", values),
    ANSWER,
  );
  const { steps } = await buildPlaygroundView(
    await simulatePlayground(await createTestPlayground({ method: "dispatcher" }), replies),
  );
  expect(steps[1].outcome.kind).toBe(kind);
  expect(steps[1].calls[0].result).toMatch(result);
});

test.each([
  [{ id: 1, tags: ["a"], code: "aaa", name: "x_1", x_1: 1 }, []],
  [{ id: 1, code: `${"a".repeat(100)}!` }, [/^code must match the pattern \^\(a\+\)\+\$\.$/]],
  [{ id: 1, name: 1, x_1: "" }, [/^name must be a string\.$/, /^x_1 must be a number\.$/]],
  [{ id: 1.5 }, [/^id must be an integer\.$/]],
  [{ id: 1, tags: [2] }, [/^tags\.0 must be a string\.$/]],
  [{ extra: 1 }, [/required property "id"/, /"extra"/]],
])("the arguments %j have each problem reported once", async (values, expectedProblems) => {
  await loadPatternEngine();
  const properties = {
    id: { type: "integer" },
    tags: { items: { type: "string" } },
    code: { pattern: "^(a+)+$", format: "date" },
    name: { type: "string", pattern: "^(?!y)" },
  };
  const schema = {
    type: "object",
    required: ["id"],
    additionalProperties: false,
    properties,
    patternProperties: { "^x_\\d$": { type: "number" } },
  };
  expect(findArgumentProblems(JSON.stringify(values), schema)).toEqual(
    expectedProblems.map((pattern) => expect.stringMatching(pattern)),
  );
});

describe("hosted search", () => {
  const refund = { type: "function", name: "create_refund", description: "Refund.", parameters: {} };
  const REPLIES = {
    messages: [
      {
        stop_reason: "tool_use",
        content: [
          { type: "server_tool_use", id: "s", name: "tool_search_tool_bm25", input: { query: "refund" } },
          {
            type: "tool_search_tool_result",
            tool_use_id: "s",
            content: {
              type: "tool_search_tool_search_result",
              tool_references: [{ type: "tool_reference", tool_name: "create_refund" }],
            },
          },
          { type: "tool_use", id: "c", name: "create_refund", input: {} },
        ],
      },
      { stop_reason: "end_turn", content: [{ type: "text", text: "Done." }] },
    ],
    responses: [
      {
        output: [
          { type: "tool_search_call", execution: "server", call_id: null, arguments: { paths: ["refund"] } },
          { type: "tool_search_output", execution: "server", call_id: null, tools: [refund] },
          { type: "function_call", call_id: "c", name: "create_refund", arguments: "{}" },
        ],
      },
      { output: [{ type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }] },
    ],
  };

  test.each([
    ["messages", "anthropic", "claude-sonnet-4-5", "tool_search_tool_bm25_20251119"],
    ["responses", "openai", "gpt-5.4", "tool_search"],
  ])("on %s, one reply searches and calls", async (surface, provider, model, type) => {
    const [contentStore, start, base] = getRunArguments(
      await createTestPlayground({ surface, model, method: "hosted" }),
    );
    const context = { ...base, endpoint: { id: "live", name: "Live", provider } };
    const { run, view, texts } = await playRun(contentStore, start, {
      ...context,
      send: createMockSend(...REPLIES[surface]),
    });
    contentStore.storeTexts(texts);
    const first = JSON.parse(joinChunks((await (await readBranch(contentStore, run, context)).getStep(0)).request));
    expect([first.tools[0].type, first.tool_choice]).toEqual([type, undefined]);
    expect(first.tools.filter((tool) => !tool.defer_loading)).toHaveLength(1 + upFront.length);

    const [searchStep, answerStep] = view.steps;
    expect(searchStep.hosted).toEqual([{ query: "refund", found: ["create_refund"] }]);
    expect(searchStep.calls).toMatchObject([{ kind: "tool", state: "loaded" }]);
    expect([searchStep.outcome, answerStep.outcome, answerStep.loaded]).toEqual([
      undefined,
      undefined,
      ["create_refund"],
    ]);
    expect(getRunTotals(view).everyTool.requests).toBe(2);
    const { slides } = await buildPresentation(contentStore, run, context);
    expect(slides.map(({ title }) => title)).toEqual([
      "Without deferring",
      "Defer the schemas",
      "The endpoint searches",
      "The model calls a loaded tool",
      "The model answers",
    ]);
    expect(slides.filter(({ isProblem }) => isProblem)).toEqual([]);
  });

  test("on a Baseten model nothing is loaded, and the outcome says why", async () => {
    const { view } = await runSetup({ surface: "messages", method: "hosted", prompt: prompts[0] });
    expect(view.steps.at(-1).outcome).toMatchObject({
      kind: "no-search",
      detail: expect.stringContaining("never runs it"),
    });
  });
});
