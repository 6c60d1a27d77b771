import { beforeEach, expect, test, vi } from "vitest";
import { useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { useToasts } from "@/lib/browser/notifications/toast-store";
import { getPlayground, getRun, openPlayground } from "@/lib/browser/persistence/playground-store";
import { installWorker } from "@/lib/features/testing/install-worker";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { updateCatalog } from "@/lib/core/catalog/import/update-catalog";
import { recordEdits } from "@/lib/core/catalog/tool-edits";
import { createPlayground } from "@/lib/core/document/playground";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { useActivity } from "@/lib/features/playground/run/activity-store";
import { resetResult, setResult } from "@/lib/features/playground/run/result-actions";
import { getCurrentSnapshot, getDisplayedTurnRef } from "@/lib/features/playground/run/run-snapshot-store";
import { restartRun } from "@/lib/features/playground/run/setup-actions";
import { retryTurn, runToEnd, runTool, stepRun } from "@/lib/features/playground/run/step-actions";
import { getCallKey, setServerTrusted, useToolServers } from "./tool-server-store";

// The catalog marks every tool read-only; only the server's annotations are trusted.
const createTool = (name, server) => ({
  name,
  server,
  description: "",
  parameters: {},
  annotations: { readOnlyHint: true },
});
const TOOLS = [createTool("files_read", "files"), createTool("write", "files"), createTool("weather")];
const SERVED = [
  { name: "read", hints: { readOnlyHint: true } },
  { name: "write", hints: {} },
  { name: "weather", hints: {} },
];
const LIVE = { id: "live", name: "Live", provider: "baseten", hasKey: true };
const createCallReply = (...names) => ({ calls: names.map((name) => ({ name, args: '{"path":"a"}' })) });
const ANSWER = { text: "Done." };

let script;
let sent;
let executedTools;
let onToolCall;

vi.stubGlobal("fetch", async (url, { body }) => {
  if (url !== "/api/tool-calls") {
    sent.push(await new Response(body).text());
    return Response.json(createReplyBody(getRun().setup.surface, script.shift()));
  }
  executedTools.push(JSON.parse(body).tool);
  await onToolCall?.();
  return Response.json({ text: `result ${executedTools.length}` }, { headers: { "x-deferlab-origin": "deferlab" } });
});
installWorker();

const getCalls = async (turnIndex) => (await getCurrentSnapshot()).view.steps[turnIndex].calls;
const clickRunTool = async (turnIndex, index = 0) => {
  const view = (await getCalls(turnIndex))[index];
  await runTool({ turnRef: getDisplayedTurnRef(turnIndex + 1), index, view });
};
const getPauseReason = () => useActivity.getState().pause?.reason;

beforeEach(() => {
  [sent, executedTools, onToolCall] = [[], [], undefined];
  const status = { access: "unlocked", endpoints: [LIVE], toolServers: [{ name: "files", tools: SERVED }] };
  useEndpoints.setState({ status, selected: "live" });
  useToolServers.setState({ connected: [], trusted: [] });
  const setup = { prompt: "Go", stream: "off", upFront: TOOLS.map(({ name }) => name) };
  openPlayground(createPlayground("", writeCatalogText(TOOLS), setup));
});

test.each(["live", "simulator"])(
  "on %s a tool waits for its click, and a retry sends its result again",
  async (selected) => {
    useEndpoints.setState({ selected });
    script = [createCallReply("files_read"), ANSWER, ANSWER];
    await runToEnd();
    expect([getPauseReason(), executedTools, sent.length]).toEqual(["tool", [], 1]);
    await clickRunTool(0);
    await runToEnd();
    await retryTurn(getRun().leaf);
    expect(executedTools).toEqual(["read"]);
    expect(sent[2]).toContain("result 1");
    expect(await getCalls(0)).toMatchObject([{ from: "tool", result: "result 1" }]);
  },
);

test.each(["chat", "messages", "responses"])(
  "on %s a dispatched call runs the tool that it reaches",
  async (surface) => {
    const setup = { prompt: "Go", stream: "off", surface, method: "dispatcher" };
    openPlayground(createPlayground("", writeCatalogText(TOOLS), setup));
    script = [{ calls: [{ name: "call_tool", args: '{"name":"write","arguments":{"path":"a"}}' }] }, ANSWER];
    await runToEnd();
    await clickRunTool(0);
    await runToEnd();
    expect(executedTools).toEqual(["write"]);
    expect(sent[1]).toContain("result 1");
    expect(await getCalls(0)).toMatchObject([{ from: "tool", call: { arguments: '{"path":"a"}' } }]);
  },
);

test("a tool still runs after it and its server are renamed", async () => {
  const tools = TOOLS.map((tool) => recordEdits(tool, { ...tool, name: `my_${tool.name}`, server: "disk" }));
  const upFront = ["my_files_read", "my_write"];
  openPlayground(createPlayground("", writeCatalogText(tools), { prompt: "Go", stream: "off", upFront }));
  script = [createCallReply(...upFront)];
  await stepRun();
  await clickRunTool(0, 0);
  await clickRunTool(0, 1);
  expect(executedTools).toEqual(["read", "write"]);
});

test("Run to end also pauses at a call that Step reached", async () => {
  script = [createCallReply("write")];
  await stepRun();
  await runToEnd();
  expect([getPauseReason(), sent.length]).toEqual(["tool", 1]);
});

test("permission covers tools that the server marks read-only, up to the first call that needs a click", async () => {
  setServerTrusted("launch files", true);
  script = [createCallReply("files_read"), createCallReply("files_read", "write", "files_read")];
  await runToEnd();
  expect([getPauseReason(), executedTools]).toEqual(["tool", ["read", "read"]]);
  expect((await getCalls(1)).map(({ from }) => from)).toEqual(["tool", "sample", "sample"]);
  expect(JSON.stringify(getPlayground())).not.toContain("launch files");
});

test("permission covers neither a retry nor the simulator", async () => {
  script = [createCallReply("files_read"), createCallReply("files_read"), createCallReply("files_read")];
  await stepRun();
  setServerTrusted("launch files", true);
  await retryTurn(getRun().leaf);
  useEndpoints.setState({ selected: "simulator" });
  await stepRun();
  expect([executedTools, sent.length]).toEqual([[], 3]);
});

test("nothing runs without the token, or for a tool of no server", async () => {
  script = [createCallReply("weather", "write")];
  await stepRun();
  await clickRunTool(0, 0);
  useEndpoints.setState(({ status }) => ({ status: { ...status, access: "locked" } }));
  await clickRunTool(0, 1);
  expect(executedTools).toEqual([]);
});

test("a result reaches its own run after the user has left it", async () => {
  script = [createCallReply("write")];
  await stepRun();
  const { id } = getRun();
  onToolCall = restartRun;
  await clickRunTool(0);
  expect(getPlayground().runs.find((run) => run.id === id).drafts[0].results).toMatchObject([{ from: "tool" }]);
});

test("an earlier result pauses a live run, and an undoable reset clears it", async () => {
  script = [createCallReply("weather"), createCallReply("weather")];
  await stepRun();
  await setResult(getDisplayedTurnRef(1), (await getCalls(0))[0].call, "Rain.");
  await runToEnd();
  const [reusedCall] = await getCalls(1);
  expect([getPauseReason(), sent.length, reusedCall.from, reusedCall.result]).toEqual([
    "result",
    2,
    "earlier",
    "Rain.",
  ]);
  await resetResult(getDisplayedTurnRef(2), 0, reusedCall);
  expect([...(await getCalls(0)), ...(await getCalls(1))].map(({ from }) => from)).toEqual(["written", "sample"]);
  useToasts.getState().toasts.at(-1).action.run();
  expect(await getCalls(1)).toMatchObject([{ from: "earlier" }]);
});

test("a call is recorded as unfinished before it is sent, until its result is stored", async () => {
  script = [createCallReply("write")];
  await stepRun();
  const isUnfinished = () => useToolServers.getState().unfinishedCalls.includes(getCallKey(getDisplayedTurnRef(1), 0));
  const observedStates = [isUnfinished()];
  onToolCall = () => observedStates.push(isUnfinished());
  await clickRunTool(0);
  expect([...observedStates, isUnfinished()]).toEqual([false, true, false]);
});

test.each([["a"], ["b"], ["a", "b"], ["b", "a"]].map((ids) => [ids]))(
  "of servers that share a name, a call reaches only its own when %j are connected",
  async (connectedIds) => {
    const importTools = (serverId) => [{ ...createTool("write", "files"), serverId }];
    const addServer = (catalog, id) =>
      updateCatalog(catalog, { tools: importTools(id), upFront: [], fileServers: new Set() }).tools;
    const imported = ["a", "b"].reduce(addServer, []);
    const tools = connectedIds.reduce(addServer, imported);
    expect(tools).toEqual(imported);
    const calledIds = [];
    const createServer = (id) => {
      const call = async () => (calledIds.push(id), { ok: true, value: id });
      return { id, url: `http://127.0.0.1/${id}`, name: "files", tools: SERVED, call };
    };
    useToolServers.setState({ connected: connectedIds.map(createServer) });
    const upFront = ["files_write", "files-2_write"];
    openPlayground(createPlayground("", writeCatalogText(tools), { prompt: "Go", stream: "off", upFront }));
    script = [createCallReply(...upFront)];
    await stepRun();
    await clickRunTool(0, 0);
    await clickRunTool(0, 1);
    expect([calledIds, executedTools]).toEqual([connectedIds.toSorted(), []]);
  },
);
