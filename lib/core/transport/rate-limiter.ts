import { sumValues } from "@/lib/core/util/numbers";
import { getRetryTime, parseRateLimit, type Send, type TurnResponse } from "./send-request";

const WINDOW_MS = 60_000;
/** `setTimeout` fires at once for a longer delay. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** An account's limits for one minute. */
export interface Limits {
  requests: number;
  tokens: number;
}

/** Baseten's limits for an unverified account, assumed until a reply's headers say otherwise. */
export const NEW_ACCOUNT_LIMITS = { requests: 15, tokens: 100_000 } as const;

/** Resolves after `milliseconds`, or as soon as `signal` aborts. */
function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    signal.addEventListener("abort", () => (clearTimeout(timer), resolve()), { once: true });
  });
}

export interface RateLimitOptions {
  /** For a batch: the limits to apply until a response's headers report the real ones. */
  batch?: Limits;
  /** The end time of a `retry-after` delay that was received before this rate limiter was created. */
  retryAt?: number;
  /** Called with the time at which the next request will be sent, if it has to wait. */
  onWait?(until: number): void;
}

export interface RateLimiter {
  limit<Body>(send: Send<Body>, options?: RateLimitOptions): Send<Body>;
  /** Sends the waiting requests now, and forgets the limits that delayed them, including `retryAt`. */
  skipWait(retryAt?: number): void;
}

/**
 * Sliding-window rate limiter (60 s), one per endpoint. Every request waits for a 429's `retry-after`; a batch request
 * also waits if it would exceed the limits. No request is retried. A response's `milliseconds` excludes the wait.
 */
export function createRateLimiter(): RateLimiter {
  const reported: Partial<Limits> = {};
  const windowEntries: ({ at: number } & Limits)[] = [];
  const notBefore = { any: 0, batch: 0 };
  let skippedRetryAt = 0;
  let skipController = new AbortController();
  const getWindowUsage = (unit: keyof Limits): number => sumValues(windowEntries.map((entry) => entry[unit]));

  function computeReadyTime(tokens: number, batch: Limits | undefined): number {
    while (windowEntries[0] && windowEntries[0].at + WINDOW_MS <= Date.now()) windowEntries.shift();
    if (!batch) return notBefore.any;
    const limits = { ...batch, ...reported };
    const full = getWindowUsage("requests") + 1 > limits.requests || getWindowUsage("tokens") + tokens > limits.tokens;
    return Math.max(notBefore.batch, full && windowEntries[0] ? windowEntries[0].at + WINDOW_MS : 0);
  }

  function updateFromResponse(response: TurnResponse): void {
    for (const unit of ["requests", "tokens"] as const) {
      const { limit, remaining } = parseRateLimit(response, unit);
      if (limit) reported[unit] = limit;
      // Other clients of the same account count toward the window too.
      const externalUsage = limit && remaining !== undefined ? limit - remaining - getWindowUsage(unit) : 0;
      if (externalUsage > 0) windowEntries.push({ at: Date.now(), requests: 0, tokens: 0, [unit]: externalUsage });
    }
    if (response.status !== 429) return;
    // Concurrent requests may each receive a different `retry-after`.
    const retryTime = getRetryTime(response, Date.now());
    notBefore.any = Math.max(notBefore.any, retryTime ?? 0);
    notBefore.batch = Math.max(notBefore.batch, retryTime ?? Date.now() + WINDOW_MS);
  }

  function skipWait(retryAt = 0): void {
    skippedRetryAt = Math.max(skippedRetryAt, retryAt);
    notBefore.any = notBefore.batch = windowEntries.length = 0;
    skipController.abort();
    skipController = new AbortController();
  }

  const limit: RateLimiter["limit"] =
    (send, { batch, retryAt = 0, onWait } = {}) =>
    async (sendOptions) => {
      const { tokens = 0, signal } = sendOptions;
      const getReadyTime = (): number =>
        Math.max(retryAt > skippedRetryAt ? retryAt : 0, computeReadyTime(tokens, batch));
      for (let until = getReadyTime(); until > Date.now(); until = getReadyTime()) {
        signal?.throwIfAborted();
        onWait?.(until);
        const delay = Math.min(until - Date.now(), MAX_TIMER_MS);
        await sleep(delay, AbortSignal.any([skipController.signal, ...(signal ? [signal] : [])]));
        signal?.throwIfAborted();
      }
      windowEntries.push({ at: Date.now(), requests: 1, tokens });
      const response = await send(sendOptions);
      updateFromResponse(response);
      return response;
    };
  return { limit, skipWait };
}
