import { EMPTY_RESPONSE, type Send } from "@/lib/core/transport/send-request";

/** If the page is still running this long after an unload began, the unload is treated as canceled. */
const UNLOAD_TIMEOUT_MS = 5000;

let unloadStartTime = -Infinity;

export function markUnloadStart(): void {
  unloadStartTime = performance.now();
}

/**
 * Resolves only if the page does not unload. A reload aborts requests, and that must not be saved as their response.
 */
async function waitForUnloadTimeout(): Promise<void> {
  const remainingMs = unloadStartTime + UNLOAD_TIMEOUT_MS - performance.now();
  if (remainingMs > 0) await new Promise((resolve) => setTimeout(resolve, remainingMs));
}

const inFlightInterrupts = new Set<() => void>();

/** Resolves every in-flight request immediately with its partial response. */
export function interruptSends(): void {
  for (const interrupt of inFlightInterrupts) interrupt();
}

/** Wraps `send` so that a request resolves with its partial response if the page unloads first. */
export function withUnloadHandling<Body>(send: Send<Body>): Send<Body> {
  return async (sendOptions) => {
    const start = performance.now();
    let partialResponse = EMPTY_RESPONSE;
    let interrupt = (): void => {};
    try {
      return await new Promise((resolve, reject) => {
        interrupt = () =>
          resolve({ ...partialResponse, milliseconds: Math.round(performance.now() - start), interrupted: "left" });
        inFlightInterrupts.add(interrupt);
        send({
          ...sendOptions,
          onHead: (head) => head.streamed && (partialResponse = { ...partialResponse, ...head }),
          onStream(body) {
            partialResponse = { ...partialResponse, body };
            sendOptions.onStream?.(body);
          },
        }).then(async (response) => {
          if (response.from !== "network") partialResponse = response;
          await waitForUnloadTimeout();
          resolve(response);
        }, reject);
      });
    } finally {
      inFlightInterrupts.delete(interrupt);
    }
  };
}
