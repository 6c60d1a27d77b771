import { beforeEach, expect, test, vi } from "vitest";
import { useToasts } from "@/lib/browser/notifications/toast-store";
import {
  changePlayground,
  changeRun,
  getPlayground,
  getRun,
  openPlayground,
} from "@/lib/browser/persistence/playground-store";
import { installWorker } from "@/lib/features/testing/install-worker";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { generateCatalog } from "@/lib/core/catalog/generate-catalog";
import { createPlayground } from "@/lib/core/document/playground";
import { joinChunks } from "@/lib/core/json/chunks";
import { getBranch } from "@/lib/core/run/branches";
import { isToolsPlaceholder, splitRequest } from "@/lib/core/run/request-chunks";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { LIMITS } from "@/lib/core/util/limits";
import { useActivity } from "./activity-store";
import { editStep, setRequest } from "./draft-actions";
import { listTools } from "./run-client";
import { getCurrentSnapshot, getDisplayedTurnRef, getRequestChunks } from "./run-snapshot-store";
import { setExternalSearch, useExternalSearch } from "./search-store";
import { changeSetup } from "./setup-actions";
import { applyRecoveryAction, chooseCall, retryTurn, runPendingSearches, runToEnd, stepRun } from "./step-actions";

const CATALOG = writeCatalogText([{ name: "get_weather", description: "The weather.", parameters: {} }]);
const SEARCH = { calls: [{ name: "tool_search", args: '{"query":"weather"}' }] };
const CALL = { calls: [{ name: "get_weather", args: "{}" }] };
const ANSWER = { text: "Sunny." };

let script;
let sent;
/** `request` simulates a user action while the request is in flight; `search` answers for the search URL. */
let hooks;

const SEARCH_URL = { url: "http://127.0.0.1:1/search", headers: {} };

vi.stubGlobal("fetch", async (url, { body }) => {
  if (url === SEARCH_URL.url) return hooks.search();
  sent.push(await new Response(body).text());
  await hooks.request?.();
  return Response.json(createReplyBody("chat", script.shift()));
});

const workers = installWorker();

async function editRequestText(turnIndex, change) {
  const snapshot = await getCurrentSnapshot();
  const text = joinChunks(getRequestChunks(snapshot.run, turnIndex, snapshot.texts, snapshot));
  return setRequest(getDisplayedTurnRef(turnIndex), splitRequest(change(text)));
}

const getRequestTexts = (run) =>
  getBranch(run).map((_, index) => joinChunks(getRequestChunks(run, index, getPlayground().texts)));

beforeEach(() => {
  [script, sent, hooks] = [[SEARCH, CALL, ANSWER, SEARCH, CALL, ANSWER], [], {}];
  openPlayground(createPlayground("", CATALOG, { prompt: "Weather in Tokyo" }));
});

test("a follow-up survives a retry, and is cleared only when the user sends it", async () => {
  await runToEnd();
  changeRun((run) => ({ ...run, followUp: "And Paris?" }));
  await retryTurn(getRun().turns[0].id);
  await runToEnd();
  expect(sent.map((body) => body.includes("Paris"))).toEqual(Array(6).fill(false));

  script = [ANSWER];
  await stepRun();
  expect([sent[6].includes("And Paris?"), getRun().followUp]).toEqual([true, ""]);
});

test("only the turn that a chosen call answers is marked, and not the turns after it or a retry", async () => {
  script = [SEARCH, SEARCH, CALL, ANSWER, SEARCH];
  await stepRun();
  await chooseCall(getRun().turns[0].id, '{"name":"tool_search","arguments":{"query":"weather"}}', true);
  await retryTurn(getRun().turns[1].id);
  expect(getRun().turns.map(({ chosen }) => chosen)).toEqual([undefined, true, undefined, undefined, undefined]);
});

test("a follow-up moves into the draft that a hand edit makes of it", async () => {
  await runToEnd();
  changeRun((run) => ({ ...run, followUp: "And Paris?" }));
  await editRequestText(3, (text) => text.replace("Paris", "Rome"));
  expect([(await getCurrentSnapshot()).view.steps[3].said, getRun().followUp]).toEqual([["And Rome?"], ""]);
});

test("a setup change just after Step starts a new run, and leaves the turn with the setup that made it", async () => {
  const unsubscribe = useActivity.subscribe(
    ({ sending }) => sending && (unsubscribe(), changeSetup({ surface: "messages" })),
  );
  await stepRun();
  expect(getPlayground().runs.map(({ setup, turns }) => [setup.surface, turns.length])).toEqual([
    ["chat", 1],
    ["messages", 0],
  ]);
});

test("an edit while a request is in flight stays selected, and ends Run to end", async () => {
  hooks.request = () => void setRequest(getDisplayedTurnRef(0), splitRequest('{"model": '));
  await runToEnd();
  expect(getRequestTexts(getRun())).toEqual(['{"model": ']);
  expect(getRun().turns).toHaveLength(1);
  expect(useToasts.getState().toasts.at(-1).text).toBe("The reply has arrived, on another branch.");
});

test("loading a tool that was never searched for retries the same request, hand edits included", async () => {
  script = [CALL, CALL];
  await editRequestText(0, (text) => text.replace("Tokyo", "Rome"));
  await stepRun();
  await applyRecoveryAction(getRun().turns[0], (await getCurrentSnapshot()).view.steps[0].outcome.move);
  expect(sent[1]).toBe(sent[0].replace(/,\s*"defer_loading": true/, ""));
  expect(sent[1]).not.toBe(sent[0]);
});

test("an edit that the worker is processing stays in its run when the surface is switched", async () => {
  await stepRun();
  const { call } = (await getCurrentSnapshot()).view.steps[0].calls[0];
  await Promise.all([
    editStep(getDisplayedTurnRef(1), { kind: "match", call, name: "get_weather", returned: false }),
    changeSetup({ surface: "messages" }),
  ]);
  const [chat, messages] = getPlayground().runs;
  expect([messages.setup.surface, messages.drafts]).toEqual(["messages", []]);
  expect(getRequestTexts(chat)[1]).toContain("No matching tools");
});

test("a long run stores each chunk once, and sends exactly what it stores", async () => {
  const turnCount = 40;
  script = Array.from({ length: turnCount }, (_, index) => ({ text: `Reply ${index}. ${"word ".repeat(2000)}` }));
  for (let index = 0; index < turnCount; index++) {
    await stepRun();
    changeRun((run) => ({ ...run, followUp: `Go on ${index}.` }));
  }
  expect(getRequestTexts(getRun())).toEqual(sent);
  expect(JSON.stringify(getPlayground()).length).toBeLessThan(2.3 * turnCount * 10_000);
});

test("Run to end pauses at the step limit", async () => {
  script = [SEARCH, ...Array(LIMITS.steps).fill(CALL)];
  await runToEnd();
  expect([sent.length, useActivity.getState().pause.reason]).toEqual([LIMITS.steps, "limit"]);
});

test("tools too long for the editor are sent, though the worker has since been replaced", async () => {
  openPlayground(createPlayground("", writeCatalogText(generateCatalog(1000)), { prompt: "Get invoice 4812." }));
  const snapshot = await getCurrentSnapshot();
  expect(getRequestChunks(snapshot.run, 0, snapshot.texts, snapshot).some(isToolsPlaceholder)).toBe(true);
  workers.at(-1).crash();
  await stepRun();
  expect(JSON.parse(sent[0]).tools).toHaveLength(1001);
});

test("a worker that fails rejects its jobs, and the next job starts another", async () => {
  const { catalog } = getRun().setup;
  workers.at(-1).crash();
  const job = listTools(catalog);
  workers.at(-1).crash();
  await expect(job).rejects.toThrow(/Failed to load the worker/);
  expect(await listTools(catalog)).toMatchObject([{ name: "get_weather" }]);
});

test.each(["native", "growing-list", "dispatcher"])(
  "with %s, a match unchecked and rechecked leaves no draft",
  async (method) => {
    const tools = ["a", "b", "c"].map((name) => ({
      name: `weather_${name}`,
      description: "The weather.",
      parameters: {},
    }));
    openPlayground(createPlayground("", writeCatalogText(tools), { prompt: "Weather in Tokyo", method }));
    script = [SEARCH, ANSWER];
    await stepRun();
    const { call, matches } = (await getCurrentSnapshot()).view.steps[0].calls[0];
    async function toggleMatchOffAndOn() {
      const before = getRun();
      for (const returned of [false, true]) {
        await editStep(getDisplayedTurnRef(1), { kind: "match", call, name: matches[0].name, returned });
        expect(getRun().drafts).toHaveLength(returned ? 0 : 1);
      }
      expect(getRun()).toEqual(before);
    }
    await toggleMatchOffAndOn();
    await stepRun();
    await toggleMatchOffAndOn();
  },
);

const TWO_TOOLS = writeCatalogText(
  ["get_weather", "get_forecast"].map((name) => ({ name, description: "The weather.", parameters: {} })),
);
const getFirstSearch = async () => (await getCurrentSnapshot()).view.steps[0].calls[0];

test("a failed search URL is not an empty result, and its ranking survives a reload", async () => {
  openPlayground(createPlayground("", TWO_TOOLS, { prompt: "Weather in Tokyo" }));
  setExternalSearch({ address: SEARCH_URL }, true);
  hooks.search = () => new Response("", { status: 500 });
  await runToEnd();
  expect(useExternalSearch.getState().failure.message).toBe("The search URL answered with status 500.");
  expect((await getCurrentSnapshot()).view.steps).toMatchObject([{ calls: [{ pending: true }], problems: [] }]);

  hooks.search = vi.fn(() => Response.json({ tools: ["get_forecast"] }));
  await runPendingSearches();
  openPlayground(JSON.parse(JSON.stringify(getPlayground())));
  expect((await getFirstSearch()).matches).toMatchObject([{ name: "get_forecast", state: "returned" }]);
  await stepRun();
  expect(JSON.parse(sent[1]).messages.at(-1).content).toMatchObject([{ tool_name: "get_forecast" }]);
  expect(hooks.search).toHaveBeenCalledOnce();
  expect(getRun().turns[0]).not.toHaveProperty("rankings");
});

test("a change of the search settings reruns a search until its result is sent", async () => {
  const setLimit = (limit) =>
    changePlayground((playground) => ({ ...playground, search: { strategy: "bm25", limit } }));
  const countReturned = async () => (await getFirstSearch()).matches.filter(({ state }) => state === "returned").length;
  openPlayground(createPlayground("", TWO_TOOLS, { prompt: "Weather in Tokyo" }));
  await stepRun();
  expect(await countReturned()).toBe(2);
  setLimit(1);
  expect(await countReturned()).toBe(1);
  await stepRun();
  setLimit(2);
  expect(await countReturned()).toBe(1);
});
