import { describe, expect, test } from "vitest";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { generateCatalog } from "@/lib/core/catalog/generate-catalog";
import { SYNTHETIC_PROMPT } from "@/lib/core/catalog/tool";
import { createPlayground, getCurrentRun, withRun } from "@/lib/core/document/playground";
import {
  buildPlaygroundView,
  createSimulatorSend,
  getRunArguments,
  searchPlayground,
  simulatePlayground,
} from "@/lib/core/document/testing/simulate-playground";
import { setValue } from "@/lib/core/json/splice";
import { MODELS } from "@/lib/core/providers/providers";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import { createExamplePlayground } from "@/lib/features/playground/examples/create-example-playground";
import { PLAYGROUND_EXAMPLES } from "@/lib/features/playground/examples/playground-examples";
import { compareRequests } from "@/lib/features/playground/inspector/compare-requests";
import { buildPresentation } from "./build-presentation";
import { editRequestText, presentPlayground } from "./testing/presentation-helpers";
import { writeMarkdown } from "./write-markdown";

const getSentenceText = ({ sentence }) => sentence.map((phrase) => phrase.text).join("");
const getTitles = ({ slides }) => slides.map(({ title }) => title);
const getMarkedText = ({ excerpt }) => excerpt.lines.flatMap((line) => (line.marked ? line.text : [])).join("\n");
const findRow = ({ diagram }, segment) => diagram.rows.find((row) => row.segment === segment);
const updateCurrentRun = (playground, change) => withRun(playground, change(getCurrentRun(playground)));

function loadExample(id, setup = {}) {
  const entry = PLAYGROUND_EXAMPLES.find((each) => each.id === id);
  return createExamplePlayground({ ...entry, setup: { ...entry.setup, ...setup } }, createSimulatorSend());
}

const presentFinishedExample = async (id, setup?) =>
  presentPlayground(await simulatePlayground(await loadExample(id, setup)));

/** Runs the basic example against a mock live endpoint that returns `replies`. */
async function runWithLiveReplies(replies, setup = {}) {
  const send = async () => {
    const { prompt_tokens, ...reply } = replies.shift();
    const body = JSON.stringify({ ...createReplyBody("chat", reply), usage: { prompt_tokens } });
    return { status: 200, body, headers: {}, milliseconds: 1, from: "endpoint" };
  };
  const playground = await simulatePlayground(await loadExample("basic", setup), send);
  return updateCurrentRun(playground, (run) => ({
    ...run,
    turns: run.turns.map((turn) => ({ ...turn, endpoint: "baseten" })),
  }));
}

describe.each(SURFACE_IDS)("on %s", (surface) => {
  test("the tool is deferred, found, loaded and called", async () => {
    const presentation = await presentFinishedExample("basic", { surface });
    const [every, deferred, searched, moved, called, answered] = presentation.slides;
    expect(presentation.slides).toHaveLength(6);
    expect([every.diagram.enclosed, deferred.diagram.enclosed]).toEqual([true, false]);
    expect(getSentenceText(every)).toContain("84 tools");
    expect(deferred.diagram).toMatchObject({ movedTools: [], groupTotals: { tools: 82 } });
    expect(getMarkedText(deferred)).toContain(surface === "responses" ? '"tool_search"' : '"defer_loading": true');
    expect(searched.diagram.focus).toEqual({ kind: "found", tools: expect.arrayContaining(["create_refund"]) });
    expect(searched.diagram.movedTools).toEqual([]);
    expect(moved.diagram.movedTools).toContain("create_refund");
    expect(findRow(moved, "loaded").tools).toContain("create_refund");
    expect(findRow(moved, "loaded").tokens + moved.diagram.groupTotals.tokens).toBe(
      deferred.diagram.groupTotals.tokens,
    );
    expect(getMarkedText(moved)).toContain('"create_refund"');
    expect(called.diagram.focus).toEqual({ kind: "called", tools: ["create_refund"] });
    expect(getSentenceText(answered)).toContain("sample result");
    expect(presentation.summary.rows.map(({ change }) => change.saves)).toEqual([true, true, false]);
  });

  test.each(
    MODELS.filter(
      (model, index) => MODELS.findIndex((other) => other.behavior[surface] === model.behavior[surface]) === index,
    ),
  )("$name's diagrams add up to its counts, and only a working run claims a saving", async ({ slug, behavior }) => {
    const { slides, summary } = await presentFinishedExample("basic", { surface, model: slug });
    for (const { diagram, count } of slides) {
      const inside = diagram.rows.reduce(
        (sum, { tokens }) => sum + tokens,
        diagram.enclosed ? diagram.groupTotals.tokens : 0,
      );
      expect(inside).toBe(count.prompt);
    }
    const works = behavior[surface] === "works";
    expect(summary.rows[0].change?.saves ?? false).toBe(works);
    expect(slides.some(({ isProblem }) => isProblem)).toBe(!works);
  });
});

test("a slide keeps its number as a new run is sent", async () => {
  const completeRun = await simulatePlayground(await loadExample("two-searches"));
  const all = getTitles(await presentPlayground(completeRun));
  const { turns } = getCurrentRun(completeRun);
  for (let sent = 0; sent < turns.length; sent++) {
    const part = await presentPlayground(
      await searchPlayground(updateCurrentRun(completeRun, (run) => ({ ...run, leaf: turns[sent - 1]?.id ?? null }))),
    );
    expect(part.unsent).toBe(true);
    expect(getTitles(part)).toEqual(all.slice(0, part.slides.length));
  }
});

test("the totals are the playground's own", async () => {
  const playground = await simulatePlayground(await loadExample("basic"));
  const [totals, { summary }] = [
    getRunTotals(await buildPlaygroundView(playground)),
    await presentPlayground(playground),
  ];
  expect(summary.rows[0]).toMatchObject({
    run: { value: totals.run.prompt },
    everyTool: { value: totals.everyTool.prompt },
  });
  expect(summary.rows.at(-1).change.text).toBe("1 more");
  expect(getSentenceText({ sentence: summary.sources })).toContain("simulated");
});

test("a small catalog is not presented as a saving", async () => {
  const { slides, summary } = await presentFinishedExample("too-small");
  expect(getSentenceText(slides[1])).toContain("no smaller");
  expect(summary.headline.lead).toMatch(/^\d+% more$/);
});

test("a reference that never restores leaves its tool unloaded", async () => {
  const { slides, summary } = await presentFinishedExample("never-restores");
  expect(slides[3].diagram).toMatchObject({ movedTools: [], focus: { kind: "stuck" } });
  expect(summary.rows.map(({ everyTool }) => everyTool)).toEqual(Array(3).fill(undefined));
});

test.each(["broken-cache", "nested-flag"])("the card, the slide and Changes give one figure in %s", async (id) => {
  let playground = await loadExample(id);
  if (id === "nested-flag") {
    playground = await editRequestText(await simulatePlayground(playground), 1, (text) => {
      const body = JSON.parse(text);
      const tools = body.tools.map(({ function: { defer_loading, ...definition }, ...tool }) => ({
        ...tool,
        function: definition,
        defer_loading,
      }));
      return JSON.stringify({ ...body, tools });
    });
  }
  playground = await simulatePlayground(playground);
  const { tokens } = (await buildPlaygroundView(playground)).steps[1].problems.find(({ rule }) =>
    /-changed/.test(rule),
  );
  const figure = `${tokens.toLocaleString("en-US")} tokens`;
  const slide = (await presentPlayground(playground)).slides.find(({ title }) => title === "The cache breaks");
  const [contentStore, run, context] = getRunArguments(playground);
  const { verdict } = await compareRequests(
    contentStore,
    { run, context, turnIndex: 0 },
    { run, context, turnIndex: 1 },
  );
  expect(getSentenceText(slide)).toContain(figure);
  expect(verdict.rest).toContain(`That costs ${figure}.`);
});

test("a broken cache shows both sides of the change", async () => {
  const broken = (await presentFinishedExample("broken-cache")).slides.find(
    ({ title }) => title === "The cache breaks",
  );
  expect(getSentenceText(broken)).toContain("the system prompt");
  expect(getMarkedText(broken)).toMatch(/09:41[^]*09:42/);
});

test("a 400 shows its message and the line that caused it, and totals nothing", async () => {
  const { slides, summary, unsent } = await presentFinishedExample("cache-control");
  expect(getSentenceText(slides.at(-1))).toMatch(/status 400.*cache_control/);
  expect(getMarkedText(slides.at(-1))).toContain('"cache_control"');
  expect([summary.headline.lead, summary.rows, unsent]).toEqual(["No request was answered", [], false]);
});

test("with nothing deferred, no tool is outside the prompt", async () => {
  const presentation = await presentFinishedExample("too-small", { upFront: ["get_weather", "get_stock_price"] });
  expect(getTitles(presentation)).toEqual(["Nothing is deferred", "The model calls a tool", "The model answers"]);
  expect(presentation.slides.every(({ diagram, count }) => diagram.enclosed && count.everyTool === undefined)).toBe(
    true,
  );
});

test("an empty catalog and a request that is not JSON are still slides", async () => {
  const empty = createPlayground("", "[]", { prompt: "Hello" });
  expect(getSentenceText((await presentPlayground(empty)).slides[0])).toContain("no tools");
  const broken = await presentPlayground(await simulatePlayground(await editRequestText(empty, 0, () => '{"model": ')));
  expect(broken.slides.map(getSentenceText)).toEqual([
    expect.stringContaining("not valid JSON"),
    expect.stringContaining("400"),
  ]);
});

test("the first slide says when every tool would not fit", async () => {
  const [contentStore, run, context] = getRunArguments(await loadExample("basic"));
  async function getFirstSlideText(contextTokens) {
    const endpoint = { ...context.endpoint, listed: [{ slug: run.setup.model, contextTokens }] };
    return getSentenceText((await buildPresentation(contentStore, run, { ...context, endpoint })).slides[0]);
  }
  expect(await getFirstSlideText(10_000)).toContain("more than this model can take");
  expect(await getFirstSlideText(100_000)).not.toContain("more than");
});

test("a run that mixes models names each turn's, on its slides and in Markdown", async () => {
  const completeRun = await simulatePlayground(await loadExample("basic"));
  const mixed = await simulatePlayground(
    await editRequestText(completeRun, 1, (request) => setValue(request, ["model"], "moonshotai/Kimi-K3")),
  );
  const presentation = await presentPlayground(mixed);
  expect(presentation.model).toBe("GLM 5.3 and Kimi K3");
  expect(getTitles(presentation)).toContain("The model changes");
  expect(writeMarkdown("", presentation)).toMatch(/Request 1, to `GLM 5.3`:[^]*Request 2, to `Kimi K3`:/);
});

test("a follow-up has its own slide", async () => {
  const playground = updateCurrentRun(await simulatePlayground(await loadExample("basic")), (run) => ({
    ...run,
    followUp: "Void invoice 7.",
  }));
  expect(getSentenceText((await presentPlayground(playground)).slides.at(-1))).toContain(
    "The user adds Void invoice 7.",
  );
});

test("a live count that shows a stripped flag overrules the support table", async () => {
  const call = { name: "create_refund", args: "{}" };
  const playground = await runWithLiveReplies([{ calls: [call], prompt_tokens: 20_500 }, { text: "Done." }]);
  const presentation = await presentPlayground(playground);
  expect(getTitles(presentation)).toEqual([
    "Without deferring",
    "The flag is ignored",
    "The model calls a tool",
    "The model answers",
  ]);
  expect(presentation.slides[1].count).toMatchObject({ prompt: 20_500, source: "reported" });
  expect(presentation.slides[3].count.prompt).toBeGreaterThan(20_000);
  expect(presentation.origin).toBe("Live endpoint");
});

test("a guessed call and a capped reply are named as such", async () => {
  const guess = { calls: [{ name: "create_refund", args: "{" }], prompt_tokens: 1950 };
  const { slides, summary } = await presentPlayground(
    await runWithLiveReplies([guess, { reasoning: "Hmm", capped: true }]),
  );
  expect(slides.slice(2).map(getSentenceText)).toEqual([
    expect.stringContaining("a guess"),
    expect.stringContaining("output cap"),
  ]);
  expect(slides[2].count.remainder).toBe(1950 - slides[2].diagram.rows.reduce((sum, { tokens }) => sum + tokens, 0));
  expect(summary.headline.compares).toBe(false);
});

test("a large catalog's diagram stays small, accounts for every tool and draws the ones that move", async () => {
  const playground = createPlayground("", writeCatalogText(generateCatalog(1500)), { prompt: SYNTHETIC_PROMPT });
  const presentation = await presentPlayground(await simulatePlayground(playground));
  const { toolGroups, slides } = presentation;
  expect(toolGroups.reduce((sum, { tools, more }) => sum + tools.length + more, 0)).toBe(1500);
  expect(toolGroups.flatMap(({ tools }) => tools).length).toBeLessThan(110);
  expect(slides[4].diagram.movedTools).toEqual(expect.arrayContaining([slides[4].diagram.focus.tools[0]]));
  expect(JSON.stringify(presentation).length).toBeLessThan(40_000);
});
