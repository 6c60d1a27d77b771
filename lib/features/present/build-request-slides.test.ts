import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { findCacheLossProblem } from "@/lib/core/diagnostics/problem";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { readBranch } from "@/lib/core/run/read-branch";
import { runTurnSearches } from "@/lib/core/run/search-step";
import { formatCount } from "@/lib/core/util/numbers";
import { COMPANY, REFUND, simulateRun } from "@/lib/features/decide/testing/simulate";
import { buildPresentation } from "./build-presentation";

const getSentenceText = ({ sentence }) => sentence.map(({ text }) => text).join("");

test("the slide of a growing list has the figure of the turn's card", async () => {
  const { run, view, contentStore, playing } = await simulateRun(COMPANY, { prompt: REFUND, method: "growing-list" });
  const { rule, tokens } = findCacheLossProblem(view.steps[1].problems);
  expect(rule).toBe("tools-changed");
  const { slides } = await buildPresentation(contentStore, run, playing);
  const slide = slides.find(({ title }) => title === "The cache is lost");
  expect(getSentenceText(slide)).toContain(`${formatCount(tokens)} tokens`);
});

test("an expired cache has a slide", async () => {
  const alter = (body) => ({ ...body, usage: { ...body.usage, prompt_tokens_details: { cached_tokens: 0 } } });
  const setup = { prompt: REFUND, surface: "chat", upFront: COMPANY.slice(0, 20).map(({ name }) => name) };
  const { run, contentStore, playing } = await simulateRun(COMPANY, setup, { alter });
  const turns = run.turns.map((turn, index) => ({ ...turn, at: (index + 1) * 20 * 60_000 }));
  const { slides } = await buildPresentation(contentStore, { ...run, turns }, playing);
  const slide = slides.find(({ title }) => title === "The cache expired");
  expect(getSentenceText(slide)).toMatch(/20 min after the previous one.*did not come from the cache/);
});

test("a search whose URL fails is not reported as having found nothing", async () => {
  await using server = createServer((_, response) => response.writeHead(500, { connection: "close" }).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = { url: `http://127.0.0.1:${server.address().port}`, headers: {} };
  const { run: finished, contentStore, playing } = await simulateRun(COMPANY, { prompt: REFUND });
  const run = { ...finished, turns: [{ ...finished.turns[0], rankings: undefined }], leaf: finished.turns[0].id };
  const step = await (await readBranch(contentStore, run, playing)).getStep(0);
  expect(await runTurnSearches(step, run, { ...playing.search, url })).toMatchObject({
    error: expect.stringContaining("500"),
  });
  const { steps } = await buildRunView(contentStore, run, playing);
  expect(steps).toMatchObject([{ calls: [{ pending: true }], problems: [] }]);
  const { slides } = await buildPresentation(contentStore, run, playing);
  expect(slides.map(getSentenceText).join()).toContain("the app has no search result to return");
});
