import { expect, test, vi } from "vitest";
import { explainFailure } from "./load-failure";

const getChunkPath = (name) => `/_next/static/chunks/${name}.js`;
const WORKER = "Failed to load the worker";

vi.stubGlobal("navigator", { onLine: true });
vi.stubGlobal("document", { scripts: ["", getChunkPath("framework"), getChunkPath("page")].map((src) => ({ src })) });

test.each([
  [`Failed to load chunk ${getChunkPath("share")}`, [getChunkPath("share")], "Reload"],
  [`Failed to load chunk ${getChunkPath("share")}`, [getChunkPath("page")], "Retry"],
  [WORKER, [getChunkPath("page")], "Reload"],
  [WORKER, [], "Retry"],
  ["Another error", [getChunkPath("page")], "Retry"],
])("“%s”, with %j missing from the server, suggests a %s", async (message, missingPaths, remedy) => {
  vi.stubGlobal("fetch", async (url) => new Response(null, { status: missingPaths.includes(url) ? 404 : 200 }));
  expect((await explainFailure(new Error(message))).remedy).toBe(remedy);
});
