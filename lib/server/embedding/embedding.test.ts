import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startEndpoint } from "../testing/start-endpoint";
import { AUTH_HEADERS, createTemporaryDirectory, createTestServices, readRejection } from "../testing/test-services";
import { writeTinyModel } from "../testing/write-tiny-model";
import { handleEmbeddings, setModelRunner } from "./handle-embeddings";
import { loadEmbeddingModel } from "./load-model";
import { downloadModel, getModelDirectory } from "./model-files";

async function startHub(handleRequest) {
  const hub = await startEndpoint(handleRequest);
  onTestFinished(hub.stop);
  return hub;
}

async function createRoute(environment) {
  const services = await createTestServices(environment);
  setModelRunner(async (directory, texts) => (await loadEmbeddingModel(directory))(texts));
  onTestFinished(() => setModelRunner(undefined));
  const callRoute = (method, body, headers = AUTH_HEADERS) =>
    handleEmbeddings(
      new Request("http://localhost/api/embeddings", { method, headers, body: JSON.stringify(body) }),
      services,
    );
  return { callRoute, settings: services.settings };
}

test("the operator's directory is used with no download, and a text is truncated to 128 tokens", async () => {
  const hub = await startHub();
  const directory = writeTinyModel(createTemporaryDirectory(), [["rain"], ["mail"]]);
  const { callRoute } = await createRoute({ DEFERLAB_EMBEDDING_MODEL: directory, HF_ENDPOINT: hub.url });
  expect(await (await callRoute("PUT")).json()).toMatchObject({ downloadBytes: 0 });
  const response = await callRoute("POST", ["Rain or mail mail", `${"rain ".repeat(127)}${"mail ".repeat(50)}`]);
  expect(await response.json()).toEqual([
    [0.25, 0.5],
    [127 / 128, 1 / 128],
  ]);
  expect(await readRejection(await callRoute("POST", Array(17).fill("rain")))).toMatchObject({ status: 400 });
  expect(hub.requests).toEqual([]);
});

test("only a PUT with the access token downloads, and a file with the wrong hash is not stored", async () => {
  const hub = await startHub();
  const { callRoute, settings } = await createRoute({ HF_ENDPOINT: hub.url });
  expect(await (await callRoute("GET")).json()).toMatchObject({
    host: new URL(hub.url).host,
    downloadBytes: 23_684_397,
  });
  expect(await readRejection(await callRoute("PUT", undefined, {}))).toMatchObject({ type: "locked" });
  expect((await readRejection(await callRoute("POST", ["rain"]))).message).toMatch(/Could not load.*tokenizer\.json/);
  expect(hub.requests).toEqual([]);
  expect((await readRejection(await callRoute("PUT"))).message).toMatch(/SHA-256.*DEFERLAB_EMBEDDING_MODEL/);
  expect(readdirSync(settings.dataDirectory)).toEqual([]);
});

test("a download follows redirects and is cached", async () => {
  const hub = await startHub(({ url }, response) =>
    url === "/blob" ? response.end("weights") : response.writeHead(302, { location: "/blob" }).end(),
  );
  const settings = { dataDirectory: createTemporaryDirectory(), modelHubUrl: hub.url };
  const files = [{ path: "onnx/a.onnx", sha256: createHash("sha256").update("weights").digest("hex") }];
  await downloadModel(settings, undefined, files);
  await downloadModel(settings, undefined, files);
  expect(hub.requests.map(({ url }) => url)).toEqual(["/Xenova/all-MiniLM-L6-v2/resolve/main/onnx/a.onnx", "/blob"]);
  expect(readFileSync(join(getModelDirectory(settings), "onnx/a.onnx"), "utf8")).toBe("weights");
});

test("a canceled download closes its connection and stores nothing", async () => {
  const controller = new AbortController();
  const hub = await startHub((_, response) => response.write("{", () => controller.abort()));
  const settings = { dataDirectory: createTemporaryDirectory(), modelHubUrl: hub.url };
  await expect(downloadModel(settings, controller.signal)).rejects.toThrow("Could not download tokenizer.json");
  await hub.requests[0].closed;
  expect(readdirSync(settings.dataDirectory)).toEqual([]);
});
