import { expect, test, vi } from "vitest";
import { useTasks } from "@/lib/browser/notifications/task-store";
import { getPlayground, getRun, openPlayground } from "@/lib/browser/persistence/playground-store";
import { setExternalSearch } from "@/lib/features/playground/run/search-store";
import { installWorker } from "@/lib/features/testing/install-worker";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { createPlayground } from "@/lib/core/document/playground";
import { createReplyBody } from "@/lib/core/run/testing/create-reply-body";
import { startComparison, useCompare } from "./compare-store";

// Stop is pressed just after the first reply has completed.
vi.mock("@/lib/browser/backend/endpoint-store", async (original) => {
  const store = await original();
  const stopTask = () => useTasks.getState().all[0].stop();
  return {
    ...store,
    createEndpointSender: (endpoint) => (options) =>
      store
        .createEndpointSender(endpoint)(options)
        .finally(() => stopsAfterRequest && stopTask()),
  };
});
let stopsAfterRequest = true;
const search = { calls: [{ name: "tool_search", args: '{"query":"weather"}' }] };
vi.stubGlobal(
  "fetch",
  vi.fn(async () => Response.json(createReplyBody("chat", search))),
);
installWorker();

test("a trial that is stopped between its requests is saved as interrupted", async () => {
  openPlayground(
    createPlayground("", writeCatalogText([{ name: "get_weather", description: "Weather.", parameters: {} }])),
  );
  const columns = [{ label: "Deferred", setup: getRun().setup, trials: [] }];
  await startComparison({ kind: "prompt", prompts: [{ query: "Weather in Tokyo" }], repeats: 2, columns });
  const { trials } = getPlayground().comparisons[0].columns[0];
  expect(trials.map(({ turns }) => turns.map(({ response }) => response.interrupted))).toEqual([
    [undefined, "stopped"],
  ]);
  expect(useCompare.getState().summaries.get(trials[0]).failed).toBe(true);
  expect(fetch).toHaveBeenCalledTimes(1);
});

test("a comparison asks the search URL, and stops with its paid turn saved if that fails", async () => {
  stopsAfterRequest = false;
  openPlayground(
    createPlayground("", writeCatalogText([{ name: "get_weather", description: "Weather.", parameters: {} }])),
  );
  const address = { url: "http://127.0.0.1:1/search", headers: {} };
  setExternalSearch({ address }, true);
  const searchResponses = [Response.json({ tools: ["get_weather"] }), new Response("", { status: 500 })];
  fetch.mockImplementation(async (url) =>
    url === address.url ? searchResponses.shift() : Response.json(createReplyBody("chat", search)),
  );
  const columns = [{ label: "Deferred", setup: getRun().setup, trials: [] }];
  await startComparison({ kind: "prompt", prompts: [{ query: "Weather in Tokyo" }], repeats: 2, columns });
  const { trials } = getPlayground().comparisons[0].columns[0];
  expect(trials.map(({ turns }) => turns.length)).toEqual([2]);
  expect(trials[0].turns[1].results[0].ranking.matches).toMatchObject([{ name: "get_weather", why: ["rank 1"] }]);
  expect(useCompare.getState().summaries.get(trials[0]).failed).toBe(true);
});
