import { execFileSync } from "node:child_process";
import { toCatalogEntry } from "@/lib/core/catalog/catalog-text";
import { METHOD_IDS, METHODS, type MethodId } from "@/lib/core/methods/methods";
import { createDeferral, type Deferral } from "@/lib/core/runtime";
import { SURFACE_NAMES, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { formatDuration } from "@/lib/core/util/numbers";
import { computePercentile, measureMedianTime, ROUNDS, type Benchmark } from "./benchmark";

const TOOL_COUNT = 1000;
const TURN_COUNT = 200;
const CREATE_TARGET_MILLISECONDS = 150;
const MODELS: Record<SurfaceId, string> = {
  chat: "zai-org/GLM-5.3",
  messages: "claude-sonnet-4-6",
  responses: "gpt-5.4",
};
const TOOL_RESULT = JSON.stringify({ items: Array.from({ length: 20 }, (_, id) => ({ id, state: "open" })) });

/** A call and the history entry that holds it. */
function createCall(surface: SurfaceId, method: MethodId, id: string, name: string, input: object): [object, object] {
  if (surface === "messages") {
    const call = { type: "tool_use", id, name, input };
    return [call, { role: "assistant", content: [call] }];
  }
  const fields = { name, arguments: JSON.stringify(input) };
  if (surface === "chat") {
    const call = { id, type: "function", function: fields };
    return [call, { role: "assistant", content: null, tool_calls: [call] }];
  }
  const call =
    method === "native" && name === "tool_search"
      ? { type: "tool_search_call", call_id: id, execution: "client", arguments: input }
      : { type: "function_call", call_id: id, ...fields };
  return [call, call];
}

/** Every fourth turn is a search, if the client searches. */
async function buildHistory(
  deferral: Deferral,
  surface: SurfaceId,
  method: MethodId,
  names: string[],
): Promise<object[]> {
  const history: object[] = [{ role: "user", content: "Triage the open issues." }];
  for (const [turn, name] of names.slice(0, TURN_COUNT).entries()) {
    const id = `call_${turn}`;
    const searches = turn % 4 === 0 && METHODS[method].searcher === "client";
    const [call, entry] = createCall(surface, method, id, searches ? "tool_search" : name, { query: name });
    history.push(entry);
    const action = searches ? await deferral.resolveToolCall(call, history) : undefined;
    const result = { call: { id, name, arguments: "", kind: "function" as const }, tools: [], text: TOOL_RESULT };
    if (action?.type !== "result") history.push(...(SURFACES[surface].createResultEntries([result]) as object[]));
    else history.push(surface === "messages" ? { role: "user", content: [action.item] } : action.item);
  }
  return history;
}

/** Times the first `createDeferral` and the first search in a new process, on the built package. */
function measureStartup(tools: object[]): [creation: number, total: number] {
  const [call] = createCall("chat", "native", "call_0", "tool_search", { query: "list open issues" });
  const program = `import { readFileSync } from "node:fs";
    import { createDeferral } from "deferlab/runtime";
    const tools = JSON.parse(readFileSync(0, "utf8"));
    const start = performance.now();
    const deferral = await createDeferral(tools, { surface: "chat" });
    const created = performance.now();
    await deferral.resolveToolCall(${JSON.stringify(call)}, []);
    console.log(JSON.stringify([created - start, performance.now() - start]));`;
  const options = { input: JSON.stringify(tools), encoding: "utf8" as const };
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", program], options)) as [
    number,
    number,
  ];
}

export const benchmark: Benchmark = async ({ createTools, reportResult }) => {
  const catalog = createTools(TOOL_COUNT);
  const [tools, names] = [catalog.map(toCatalogEntry), catalog.map(({ name }) => name)];
  const rounds = Array.from({ length: ROUNDS }, () => measureStartup(tools));
  const [creationTime = 0, totalTime = 0] = [0, 1].map((index) =>
    computePercentile(
      rounds.map((times) => times[index] ?? 0),
      0.5,
    ),
  );
  for (const [what, time] of [
    ["createDeferral, 1,000 tools", creationTime],
    ["createDeferral and the first search, which builds the index", totalTime],
  ] as const) {
    const target = formatDuration(CREATE_TARGET_MILLISECONDS);
    reportResult({ what, value: formatDuration(time), target, met: time <= CREATE_TARGET_MILLISECONDS });
  }
  for (const method of METHOD_IDS) {
    for (const surface of METHODS[method].surfaces) {
      const deferral = await createDeferral(tools, { surface, method });
      const history = await buildHistory(deferral, surface, method, names);
      const request = { model: MODELS[surface], [SURFACES[surface].keys.conversation]: history };
      const prepareTime = await measureMedianTime(TURN_COUNT, () => deferral.prepareRequest(request));
      const prepared = deferral.prepareRequest(request);
      const stringifyTime = await measureMedianTime(50, () => JSON.stringify(prepared));
      reportResult({
        what: `prepareRequest, 1,000 tools and 200 turns, ${METHODS[method].name} on ${SURFACE_NAMES[surface]}`,
        value: `${prepareTime.toFixed(3)} ms`,
        target: `JSON.stringify of its result: ${stringifyTime.toFixed(3)} ms`,
        met: prepareTime < stringifyTime,
      });
    }
  }
};
