import { finished, PassThrough, type Readable, type Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { findSurfaceByPath, SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { LIMITS } from "@/lib/core/util/limits";
import { captureStream, watchUpload, type SizeCheck } from "@/lib/server/http/read-body";
import { createErrorResponse, type HeaderValues } from "@/lib/server/http/responses";
import type { CapturedCall, CapturedExchange, HttpMessage } from "@/lib/server/recordings/encode-exchange";
import type { Transport } from "@/lib/server/upstream/send-over-network";
import { describeFailure, sendUpstream } from "@/lib/server/upstream/send-upstream";
import { SIMULATOR_ENDPOINT } from "@/lib/server/upstream/simulator";
import { followRedirects } from "./follow-redirects";
import { resolveDestination, type Upstream } from "./upstream";

/** A request to a recording's base URL, independent of the server that received it. */
export interface RelayRequest {
  method: string;
  /** The whole path and query. */
  target: string;
  headers: HeaderValues;
  body: Readable;
  signal: AbortSignal;
  /** Sends the status and headers, and returns the stream for the body. Destroying it aborts the connection. */
  respond(status: number, headers: HeaderValues): Writable;
}

interface RelayRoute extends Pick<CapturedCall, "path" | "query" | "secrets"> {
  upstream: Upstream;
  transport: Transport;
}

/** Upstream responses are served from Deferlab's origin, so they must never execute as a page, nor be buffered by nginx. */
const ADDED_HEADERS = { "content-security-policy": "default-src 'none'; sandbox", "x-accel-buffering": "no" };
/** An agent stops uploading once it is refused, so an early refusal waits this long for the rest of the request. */
const UPLOAD_GRACE_MILLISECONDS = 1000;

export async function rejectRequest({ body, respond }: RelayRequest, response: Response): Promise<void> {
  body.resume();
  const text = await response.text();
  respond(response.status, Object.fromEntries(response.headers)).end(text);
}

/**
 * Streams `incoming` to the upstream and the response back, and resolves to a copy of both. `reserveBytes` is given on
 * a shared server, and subjects the upload to the proxy's limits.
 */
export async function relayExchange(
  incoming: RelayRequest,
  { upstream, transport, query, secrets, path: fullPath }: RelayRoute,
  reserveBytes?: SizeCheck,
): Promise<CapturedCall | CapturedExchange> {
  const { method, headers, body } = incoming;
  const { url, path } = resolveDestination(upstream, fullPath);
  const start = performance.now();
  const getElapsedMilliseconds = (): number => Math.round((performance.now() - start) * 10) / 10;

  const limitAbort = new AbortController();
  const signal = AbortSignal.any([incoming.signal, limitAbort.signal]);
  const getRequestBody = captureStream(body);
  // A body over the size limit is no longer held in memory, so it reserves no more.
  const upload = watchUpload(body, (bytes) => reserveBytes?.(Math.min(bytes, LIMITS.textBytes)) ?? false);
  void upload.then((rejection) => rejection && reserveBytes && !body.destroyed && limitAbort.abort(rejection));
  let requestBody: HttpMessage["body"] | undefined;
  /** Joining the chunks takes time, so it waits until the body is needed. */
  const readRequestBody = async (): Promise<HttpMessage["body"]> =>
    (await upload) ? "was not uploaded completely" : (requestBody ??= getRequestBody());
  // The buffer shares the captured chunks, and keeps a slow upstream from stalling the upload.
  const forwarded = body.pipe(new PassThrough({ writableHighWaterMark: LIMITS.textBytes }));

  async function forwardResponse(): Promise<Pick<CapturedExchange, "ended" | "response" | "status" | "firstByte">> {
    const reply = await sendUpstream(
      { ...upstream, url: url ?? SIMULATOR_ENDPOINT.url },
      { method, path: path + query, headers, body: forwarded, signal },
      followRedirects(transport, readRequestBody, { crossOrigin: !reserveBytes && !upstream.key }),
    );
    const started = { status: reply.status, firstByte: getElapsedMilliseconds() };
    const getResponseBody = captureStream(reply.body.pause());
    const ended = new Promise((resolve) => finished(reply.body, resolve));
    if (reply.status >= 400) await Promise.race([upload, sleep(UPLOAD_GRACE_MILLISECONDS)]);
    const responseStream = incoming.respond(reply.status, { ...reply.headers, ...ADDED_HEADERS });
    if (signal.aborted) reply.body.destroy();
    else signal.addEventListener("abort", () => reply.body.destroy());
    reply.body.pipe(responseStream);
    const error = await ended;
    // Flush the data received before the error.
    if (error) responseStream.write("", () => responseStream.destroy());
    const response = { headers: reply.headers, body: getResponseBody() };
    return { ...started, response, ended: !error ? "whole" : signal.aborted ? "cancelled" : "cut" };
  }

  const outcome = await forwardResponse().catch(async (error: unknown) => {
    const isLimited = signal.reason instanceof Response;
    const rejection = isLimited
      ? (signal.reason as Response)
      : createErrorResponse("endpoint_failed", describeFailure(upstream.name, error));
    const isCancelled = signal.aborted && !isLimited;
    const response = { headers: {}, body: isCancelled ? new Uint8Array() : await rejection.clone().bytes() };
    await rejectRequest(incoming, rejection);
    return { response, ended: isCancelled ? "cancelled" : "cut" } as const;
  });
  const duration = getElapsedMilliseconds();
  // The upstream may have stopped reading the request.
  body.unpipe().resume();
  const request = { headers, body: await readRequestBody() };
  const surface = method === "POST" && !path.includes("/threads/") ? findSurfaceByPath(path) : undefined;
  if (!surface) return { method, path, query, secrets, request: { headers } };
  const at = Math.round((performance.timeOrigin + start) * 100) / 100;
  const host = url === undefined ? SIMULATOR_ID : new URL(url).host;
  return { ...outcome, method, path: SURFACE_PATHS[surface], query, secrets, request, surface, at, duration, host };
}
