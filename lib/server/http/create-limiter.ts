import type { Redis } from "ioredis";
import { RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from "rate-limiter-flexible";
import { formatCount } from "@/lib/core/util/numbers";
import type { Result } from "@/lib/core/util/result";
import type { LimitedWork, Settings } from "@/lib/server/read-settings";
import { getAccessState } from "./access";
import { readBody, type BodyBuffer, type SizeCheck } from "./read-body";
import { createErrorResponse, isEventStream } from "./responses";

/** Runs `work`, or responds with 429. A streamed response counts as in flight until its last byte. */
export type Limiter = (
  request: Request,
  work: (readBody: ReadBody, reserveBytes: SizeCheck) => Promise<Response>,
) => Promise<Response>;
type ReadBody = () => Promise<Result<BodyBuffer, Response>>;

const MEGABYTE = 1024 * 1024;
/**
 * Caps the memory of concurrent request bodies, which could otherwise reach gigabytes. Bodies under 1 MB are always
 * accepted.
 */
const MAX_BUFFERED_MEGABYTES = 256;

const WORK_LABELS: Record<LimitedWork, string> = {
  live: "live calls",
  simulator: "simulator calls",
  links: "short link requests",
};

/** Wraps `stream` and calls `onEnd` once: when it is fully read, it fails, or the client disconnects. */
function observeStreamEnd(
  stream: ReadableStream<Uint8Array>,
  request: Request,
  onEnd: () => void,
): ReadableStream<Uint8Array> {
  const reader = stream.getReader();
  const cancelReader = (): Promise<void> => reader.cancel().catch(() => undefined);
  const handleEnd = (): void => {
    request.signal.removeEventListener("abort", cancelReader);
    onEnd();
  };
  reader.closed.then(handleEnd, handleEnd);
  // Next neither reads nor cancels the response to a client that has already disconnected.
  if (request.signal.aborted) void cancelReader();
  else request.signal.addEventListener("abort", cancelReader);
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await reader.read();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: cancelReader,
  });
}

export function createLimiter(kind: LimitedWork, settings: Settings, redis: Redis | undefined): Limiter {
  const { perMinute, concurrent } = settings.limits[kind];
  const window = { points: perMinute, duration: 60, keyPrefix: `deferlab:rate:${kind}` };
  const local = new RateLimiterMemory(window);
  // Live calls cost money, so they fail closed without Redis. Other kinds fall back to an in-process counter.
  const insuranceLimiter = kind === "live" ? undefined : local;
  const rate = redis ? new RateLimiterRedis({ ...window, storeClient: redis, insuranceLimiter }) : local;
  const inFlight = { authenticated: { calls: 0, bytes: 0 }, anonymous: { calls: 0, bytes: 0 } };

  const createRateLimitResponse = (limit: string, seconds: number, remedy = "raise DEFERLAB_LIMITS"): Response =>
    createErrorResponse("rate_limited", `This Deferlab allows ${limit}. Retry in ${seconds} s, or ${remedy}.`, seconds);

  async function rejectOverRate(group: string): Promise<Response | undefined> {
    try {
      await rate.consume(group);
      return undefined;
    } catch (error) {
      return error instanceof RateLimiterRes
        ? createRateLimitResponse(
            `${formatCount(perMinute)} ${WORK_LABELS[kind]} a minute`,
            Math.max(1, Math.ceil(error.msBeforeNext / 1000)),
          )
        : createErrorResponse(
            "store_unavailable",
            "Redis, which counts live calls, is unreachable or full, so they are paused until it is back. The simulator still works.",
          );
    }
  }

  return async (request, work) => {
    // Client IP addresses cannot be trusted behind a proxy. Separate quotas stop unauthenticated requests from
    // exhausting the authenticated quota.
    const group = getAccessState(request, settings) === "unlocked" ? "authenticated" : "anonymous";
    const usage = inFlight[group];
    if (usage.calls >= concurrent)
      return createRateLimitResponse(`${formatCount(concurrent)} ${WORK_LABELS[kind]} at once`, 1);
    usage.calls++;
    let reservedBytes = 0;
    function reserveBytes(bytes: number): Response | false {
      usage.bytes += bytes - reservedBytes;
      reservedBytes = bytes;
      const full = bytes >= MEGABYTE && usage.bytes > MAX_BUFFERED_MEGABYTES * MEGABYTE;
      return (
        full && createRateLimitResponse(`${MAX_BUFFERED_MEGABYTES} MB of ${WORK_LABELS[kind]} at once`, 1, "send less")
      );
    }
    function releaseSlot(): void {
      usage.calls--;
      usage.bytes -= reservedBytes;
    }
    let streaming = false;
    try {
      const response =
        (await rejectOverRate(group)) ?? (await work(() => readBody(request, reserveBytes), reserveBytes));
      if (!response.body || !isEventStream(response.headers.get("content-type"))) return response;
      streaming = true;
      return new Response(observeStreamEnd(response.body, request, releaseSlot), response);
    } finally {
      if (!streaming) releaseSlot();
    }
  };
}
