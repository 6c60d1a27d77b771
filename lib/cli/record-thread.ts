import { Worker } from "node:worker_threads";
import { transfer } from "comlink";
import { createWorkerRunner } from "@/lib/server/create-worker-runner";
import type { Encoder } from "@/lib/server/recordings/encode-exchange";

// With heap limits below the defaults, V8 garbage-collects processed bodies sooner.
const resourceLimits = { maxOldGenerationSizeMb: 768, maxYoungGenerationSizeMb: 16 };

const runOnThread = createWorkerRunner<{ encodeExchange: Encoder }>(
  "encoding thread",
  () => new Worker(new URL("record-worker.js", import.meta.url), { resourceLimits }),
);

/** Starts the thread before the first exchange needs it. */
export function startEncodingThread(): void {
  void runOnThread(async () => undefined);
}

/**
 * Encodes on a worker thread: decompressing, splitting and hashing a request is slower than relaying it, and would
 * delay the next request.
 */
export const encodeOnThread: Encoder = (name, captured) => {
  const bodies = "surface" in captured ? [captured.request.body, captured.response.body] : [];
  const buffers = bodies.flatMap((body) => (typeof body === "string" ? [] : body.buffer));
  return runOnThread((thread) => thread.encodeExchange(name, transfer(captured, buffers)));
};
