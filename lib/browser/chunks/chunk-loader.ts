import { decompress } from "fzstd";
import { decodeBase128 } from "./base128";
import {
  ASSET_DIRECTORY,
  ENGINE_WORKER_CHUNK,
  ENTRY_CHUNK,
  MANIFEST_ELEMENT_ID,
  PAGE_TEMPLATE_FILE,
  SHARED_RUN_ELEMENT_ID,
  type ChunkLoader,
  type ChunkManifest,
} from "./chunk-manifest";
import { createChunkRegistry, createScriptUrl } from "./chunk-registry";
import { startChunkWorker, type ChunkReply, type WorkerStartMessage } from "./chunk-worker";

// The inline script of a static page, and the script of each worker that the page starts.

/**
 * The single file stores each script Zstandard-compressed and Base128-encoded, in an element whose id is the file name.
 * Chrome decompresses only gzip natively, which would make the file 19% larger.
 */
function extractScript(fileName: string): string {
  const bytes = decodeBase128(document.getElementById(fileName)?.textContent ?? "");
  return createScriptUrl(decompress(bytes) as Uint8Array<ArrayBuffer>);
}

function runScript(src: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const onerror = (): void => reject(new Error(`Failed to load chunk ${src}`));
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror }));
  });
}

function startPage(): void {
  const manifest = JSON.parse(document.getElementById(MANIFEST_ELEMENT_ID)?.textContent ?? "") as ChunkManifest;
  const rootUrl = manifest.rootUrl && new URL(manifest.rootUrl, location.href).href;
  const workerUrl = createScriptUrl(document.currentScript?.textContent ?? "");
  const templateElements = [...document.querySelectorAll(`#${SHARED_RUN_ELEMENT_ID} ~ *`)];
  const fileLoads = new Map<number, Promise<unknown>>();

  function loadFile(index: number): Promise<unknown> {
    const fileName = manifest.files[index] as string;
    const load =
      fileLoads.get(index) ??
      Promise.try(() => runScript(rootUrl ? `${rootUrl}${ASSET_DIRECTORY}/${fileName}` : extractScript(fileName)));
    fileLoads.set(index, load);
    load.catch(() => fileLoads.delete(index));
    return load;
  }
  const loadChunk = (name: string): Promise<unknown> => Promise.all(manifest.entries[name]?.map(loadFile) ?? []);
  const { defineChunk, importChunk, serializeChunks } = createChunkRegistry(loadChunk);

  function startWorker(entry: string, preloadedNames: string[]): Worker {
    const worker = new Worker(workerUrl);
    const { port1, port2 } = new MessageChannel();
    const sentNames = new Set<string>();
    const sendReply = (reply: ChunkReply): void => port1.postMessage(reply);
    const sendChunk = (name: string): Promise<void> =>
      loadChunk(name)
        .then(() => sendReply({ name, script: serializeChunks(name, sentNames) }))
        .catch(() => sendReply({ name }));
    port1.onmessage = ({ data: name }: MessageEvent<string>) => sendChunk(name);
    worker.postMessage({ entry, port: port2 } satisfies WorkerStartMessage, [port2]);
    for (const name of [entry, ...preloadedNames]) void sendChunk(name);
    return worker;
  }

  const { files, workerChunks } = manifest.preload[!rootUrl || location.hash ? "withLink" : "withoutLink"];
  for (const index of files) void loadFile(index);
  // Starting a worker and answering its requests both need the main thread, which is idle now and busy later.
  const idleWorkers = [startWorker(ENGINE_WORKER_CHUNK, workerChunks)];
  // No job is waiting yet, so a worker that fails now is replaced.
  idleWorkers[0]?.addEventListener("error", () => idleWorkers.pop());

  const chunkLoader: ChunkLoader = {
    rootUrl,
    importChunk,
    createWorker: (entry) => (entry === ENGINE_WORKER_CHUNK && idleWorkers.pop()) || startWorker(entry, []),
    async loadPageTemplate() {
      if (!rootUrl) return templateElements.map(({ outerHTML }) => outerHTML).join("");
      const response = await fetch(rootUrl + PAGE_TEMPLATE_FILE);
      if (!response.ok) throw new Error(`GET ${response.url} returned status ${response.status}.`);
      return response.text();
    },
  };
  Object.assign(self, { defineChunk, chunkLoader });
  importChunk(ENTRY_CHUNK).catch((error: unknown) => {
    document.body.textContent = "Deferlab could not be loaded. Check the connection, then reload the page.";
    reportError(error);
  });
  // The first formatter loads the browser's locale data, which can overlap with the downloads.
  setTimeout(() => new Intl.NumberFormat("en-US"));
}

if (typeof document === "undefined") startChunkWorker();
else startPage();
