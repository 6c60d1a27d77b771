import { parentPort } from "node:worker_threads";
import { expose } from "comlink";
import nodeEndpoint from "comlink/dist/umd/node-adapter.js";
import type { CacheUsage } from "@/lib/core/cache/cache-model";
import type { CachePrompt } from "@/lib/core/cache/cache-prompt";
import { loadCounter } from "@/lib/core/prompt/counter";
import type { Family } from "@/lib/core/providers/provider";
import { createPrefixCache } from "@/lib/core/simulator/create-prefix-cache";
import { createSimulator } from "@/lib/core/simulator/create-simulator";

/** The parts of a request or response that can be transferred between threads. */
interface ThreadMessage {
  headers: [string, string][];
  body: ArrayBuffer;
}

export type PrefixCacheUpdater = (session: string, prompt: CachePrompt, family: Family) => Promise<CacheUsage>;

const localCache = createPrefixCache();
const updatePrefixCache: PrefixCacheUpdater = async (session, prompt, family) =>
  localCache(session, prompt, await loadCounter(family));

let cache = updatePrefixCache;
const simulator = createSimulator((session, prompt, { family }) =>
  cache(session, { ...prompt, blocks: prompt.blocks.map((block) => ({ ...block, tool: undefined })) }, family),
);

const thread = {
  updatePrefixCache,
  setSharedCache: (sharedCache: PrefixCacheUpdater): void => void (cache = sharedCache),
  async handleRequest(
    url: string,
    method: string,
    { headers, body }: ThreadMessage,
  ): Promise<ThreadMessage & { status: number }> {
    const reply = await simulator(url, { method, headers, body: new Uint8Array(body) });
    return { status: reply.status, headers: [...reply.headers], body: await reply.arrayBuffer() };
  },
};

export type SimulatorThread = typeof thread;

if (parentPort) expose(thread, nodeEndpoint(parentPort));
