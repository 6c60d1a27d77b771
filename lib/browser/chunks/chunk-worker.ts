import { createChunkRegistry, createScriptUrl } from "./chunk-registry";

/** The page's first message to a worker. The worker requests chunks by name on `port`, and never uses the network. */
export interface WorkerStartMessage {
  entry: string;
  port: MessagePort;
}

/** Chunk `name`, which the worker may not have requested yet. `script` is absent if the page failed to load it. */
export interface ChunkReply {
  name: string;
  script?: string;
}

declare function importScripts(url: string): void;

async function importEntry({ entry, port }: WorkerStartMessage): Promise<void> {
  const requests = new Map<string, PromiseWithResolvers<void>>();
  const { defineChunk, importChunk } = createChunkRegistry((name) => {
    const request = requests.get(name) ?? Promise.withResolvers<void>();
    if (!requests.has(name)) port.postMessage(name);
    requests.set(name, request);
    return request.promise;
  });
  Object.assign(self, { defineChunk });
  port.onmessage = ({ data: { name, script } }: MessageEvent<ChunkReply>) => {
    if (script === undefined) {
      requests.get(name)?.reject(new Error(`Failed to load chunk ${name}`));
      return requests.delete(name);
    }
    const url = createScriptUrl(script);
    importScripts(url);
    URL.revokeObjectURL(url);
    const request = requests.get(name) ?? Promise.withResolvers<void>();
    requests.set(name, request);
    request.resolve();
  };
  await importChunk(entry);
}

/** Runs the entry chunk that the first message names, then redispatches the messages that arrived before it ran. */
export function startChunkWorker(): void {
  const queue: MessageEvent[] = [];
  function redispatchMessages(): void {
    removeEventListener("message", enqueueMessage);
    for (const { data, ports } of queue.splice(0).slice(1))
      dispatchEvent(new MessageEvent("message", { data, ports: [...ports] }));
  }
  function enqueueMessage(event: MessageEvent<WorkerStartMessage>): void {
    if (queue.push(event) === 1) importEntry(event.data).then(redispatchMessages, reportError);
  }
  addEventListener("message", enqueueMessage);
}
