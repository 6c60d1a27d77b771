import type { Worker } from "node:worker_threads";
import { wrap, type Remote } from "comlink";
import nodeEndpoint from "comlink/dist/umd/node-adapter.js";
import { getErrorCode, logMessage } from "./log";

export type WorkerRunner<Thread> = <Value>(work: (thread: Remote<Thread>) => Promise<Value>) => Promise<Value>;

/** Starts a worker on first use. If it exits, pending calls are rejected and the next call starts a new worker. */
export function createWorkerRunner<Thread>(
  name: string,
  createWorker: () => Worker,
  onStart?: (thread: Remote<Thread>) => void,
): WorkerRunner<Thread> {
  let thread: Remote<Thread> | undefined;
  const pending = new Set<(reason: Error) => void>();

  function startWorker(): Remote<Thread> {
    const worker = createWorker();
    worker.on("error", (error: Error) => logMessage(`${name} stopped ${getErrorCode(error) ?? error.name}`));
    worker.on("exit", () => {
      thread = undefined;
      for (const reject of pending) reject(new Error(`The ${name} stopped. Retry, or send less.`));
    });
    const started = wrap<Thread>(nodeEndpoint(worker));
    onStart?.(started);
    return started;
  }

  return (work) =>
    new Promise((resolve, reject) => {
      pending.add(reject);
      void work((thread ??= startWorker()))
        .then(resolve, reject)
        .finally(() => pending.delete(reject));
    });
}
