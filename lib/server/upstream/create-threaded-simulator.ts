import { Worker } from "node:worker_threads";
import { proxy, transfer } from "comlink";
import { readFetchArguments } from "@/lib/core/simulator/dialect";
import { createWorkerRunner, type WorkerRunner } from "@/lib/server/create-worker-runner";
import type { PrefixCacheUpdater, SimulatorThread } from "./simulator.worker";

/**
 * Each size class has its own worker, so that a body waits only behind bodies of a similar size. The worst-case body of
 * the first class takes about 100 ms to simulate.
 */
const SIZE_CLASS_LIMITS = [256 * 1024, 2 * 1024 * 1024, Infinity];

const startBundledWorker = (): Worker => new Worker(new URL("./simulator.worker.ts", import.meta.url));

/**
 * Runs the simulator behind a `fetch` interface, off the main thread that relays streams. All workers share the first
 * one's prefix cache, so a growing conversation keeps its cache hits. A binary body is transferred, so the caller can
 * no longer read it.
 */
export function createThreadedSimulator(createWorker = startBundledWorker): typeof fetch {
  const runOnFirstWorker = createWorkerRunner<SimulatorThread>("simulator", createWorker);
  const sharedCache: PrefixCacheUpdater = (...prompt) =>
    runOnFirstWorker((thread) => thread.updatePrefixCache(...prompt));
  const runners = SIZE_CLASS_LIMITS.map((_, index) =>
    index === 0
      ? runOnFirstWorker
      : createWorkerRunner<SimulatorThread>(
          "simulator",
          createWorker,
          (thread) => void thread.setSharedCache(proxy(sharedCache)),
        ),
  );
  return async (input, init) => {
    const { request, bytes } = await readFetchArguments(input, init);
    // A small body may share a pooled ArrayBuffer, so it is copied before the transfer.
    const body = (bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes)).buffer as ArrayBuffer;
    const message = transfer({ headers: [...request.headers], body }, [body]);
    const runOnWorker = runners[
      SIZE_CLASS_LIMITS.findIndex((limit) => body.byteLength <= limit)
    ] as WorkerRunner<SimulatorThread>;
    const reply = await runOnWorker((thread) => thread.handleRequest(request.url, request.method, message));
    request.signal.throwIfAborted();
    return new Response(reply.body, reply);
  };
}
