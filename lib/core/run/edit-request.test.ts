import { expect, test } from "vitest";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { createPlayground } from "@/lib/core/document/playground";
import { getRunArguments } from "@/lib/core/document/testing/simulate-playground";
import { getChunkTexts, joinChunks } from "@/lib/core/json/chunks";
import { METHODS } from "@/lib/core/methods/methods";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { getTurnRef, withDraft } from "./branches";
import { editRequest } from "./edit-request";
import { playRun } from "./play-run";
import { readBranch } from "./read-branch";
import { createSetup } from "./setup";
import { createReplyBody } from "./testing/create-reply-body";

const TOOLS = ["rain", "rain snow", "rain snow hail", "snow", "snow fog", "hail", "wind", "rain wind"].map(
  (description, index) => ({ name: `tool_${index}`, description, parameters: {} }),
);
const CASES = ["native", "growing-list", "dispatcher"].flatMap((method) =>
  SURFACE_IDS.map((surface) => [method, surface]),
);

test.each(CASES)("with %s on %s, toggling any match twice restores the request", async (method, surface) => {
  // On Responses, `createReplyBody` writes a call of `tool_search` as a native search.
  const searchName = method === "native" ? "tool_search" : "search_tools";
  const searchTool = { ...createSetup("").searchTool, name: searchName };
  const playground = createPlayground("", writeCatalogText(TOOLS), { prompt: "Weather?", method, surface, searchTool });
  const [contentStore, start, context] = getRunArguments({ ...playground, search: { strategy: "bm25", limit: 3 } });
  // Searches in one reply and in successive replies, with matches that are already loaded and a single new one.
  const script = [["rain", "snow"], ["hail"], ["fog"], ["rain hail"], []];
  const send = async () => {
    const calls = script
      .shift()
      .map((query) => ({ id: `call_${query.replace(" ", "_")}`, name: searchName, args: JSON.stringify({ query }) }));
    const body = JSON.stringify(createReplyBody(surface, { calls, text: "Done." }));
    return { status: 200, headers: {}, milliseconds: 1, from: "endpoint", body };
  };
  const { run, view, texts } = await playRun(contentStore, start, { ...context, send, counting: false });
  contentStore.storeTexts(texts);
  const toggles = view.steps.flatMap(({ calls }, index) =>
    calls.flatMap(({ call, matches }) => matches.map((match) => ({ ...match, call, turnIndex: index + 1 }))),
  );
  expect(new Set(toggles.map(({ state }) => state))).toEqual(new Set(["returned", "already", "left"]));

  for (const { call, name, state, turnIndex } of toggles.filter(({ state }) => state !== "already")) {
    const requests = [];
    let edited = run;
    for (const returned of [state === "left", state !== "left"]) {
      const branch = await readBranch(contentStore, edited, context, false);
      const step = await branch.getStep(turnIndex);
      const request = editRequest(step, METHODS[method], { kind: "match", call, name, returned });
      edited = withDraft(edited, getTurnRef(run, turnIndex).parentId, branch.encodeRequest(turnIndex, request));
      contentStore.storeTexts(getChunkTexts(request));
      requests.push(step.request, request);
    }
    expect(joinChunks(requests[1])).not.toBe(joinChunks(requests[0]));
    expect(joinChunks(requests[3]), `${call.id} ${name}`).toBe(joinChunks(requests[0]));
    expect(requests[3].map(({ id }) => id)).toEqual(requests[0].map(({ id }) => id));
  }
});
