import { finished, Readable } from "node:stream";
import { LRUCache } from "lru-cache";
import { HEADERS } from "@/lib/core/transport/endpoints";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { createErrorResponse } from "./responses";

export type BodyBuffer = Buffer<ArrayBuffer>;

/** Called with a body's size so far. Returns a rejection if that exceeds a limit. */
export type SizeCheck = (bytes: number) => Response | false;

/** Reads all of `stream`. Returns undefined as soon as it exceeds LIMITS.textBytes. */
export async function readLimited(stream: Readable): Promise<BodyBuffer | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of stream as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > LIMITS.textBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, bytes);
}

/** Copies the data of `stream`. The returned function ends the copy, and returns it or the reason that there is none. */
export function captureStream(stream: Readable): () => BodyBuffer | string {
  const chunks: Uint8Array[] = [];
  let size = 0;
  function copyChunk(chunk: Uint8Array): void {
    if ((size += chunk.length) <= LIMITS.textBytes) chunks.push(chunk);
    else chunks.length = 0;
  }
  stream.on("data", copyChunk);
  return () => {
    stream.off("data", copyChunk);
    if (size > LIMITS.textBytes) return `was over ${SIZE_LIMIT_LABEL}`;
    // An unpooled buffer can be transferred to another thread.
    const buffer = Buffer.allocUnsafeSlow(size);
    chunks.splice(0).reduce((offset, chunk) => (buffer.set(chunk, offset), offset + chunk.length), 0);
    return buffer;
  };
}

function rejectTooLarge(bytes: number): Response | false {
  const message = `The request body is over ${SIZE_LIMIT_LABEL}. Send less.`;
  return bytes > LIMITS.textBytes && createErrorResponse("too_large", message);
}

const STALL_MILLISECONDS = 20_000;
/** 8 kB/s, so that an occasional byte cannot keep an upload open. */
const MIN_BYTES_PER_MILLISECOND = 8;

/**
 * Resolves to undefined when `stream` ends, or to a rejection when it breaks, fails `checkSize` or falls below the
 * minimum rate, since an upload occupies a concurrency slot. A rejected upload is still drained: a browser reads no
 * response until it has finished sending, and would report a connection reset instead of the limit.
 */
export function watchUpload(stream: Readable, checkSize: SizeCheck): Promise<Response | undefined> {
  const { promise, resolve } = Promise.withResolvers<Response | undefined>();
  let [bytes, deadline] = [0, Date.now() + STALL_MILLISECONDS];
  let timer = setTimeout(checkDeadline, STALL_MILLISECONDS);
  function checkDeadline(): void {
    if (Date.now() < deadline) return void (timer = setTimeout(checkDeadline, deadline - Date.now()));
    const rejection = createErrorResponse(
      "upload_stalled",
      "The upload stalled. Check the connection, then send it again.",
    );
    rejection.headers.set("connection", "close");
    settle(rejection);
  }
  function checkChunk({ length }: Uint8Array): void {
    deadline = Math.min(Date.now() + STALL_MILLISECONDS, deadline + length / MIN_BYTES_PER_MILLISECOND);
    const rejection = checkSize((bytes += length));
    if (rejection) settle(rejection);
  }
  function settle(rejection?: Response): void {
    clearTimeout(timer);
    stream.off("data", checkChunk);
    resolve(rejection);
  }
  finished(stream.on("data", checkChunk), (error) =>
    settle(error ? createErrorResponse("bad_request", "The request body was cut off. Send it again.") : undefined),
  );
  return promise;
}

const PART_HEADER_PATTERN = /^([a-z2-7]{26}) (\d+)(?: (\d+))?$/;
/** Cached body parts, keyed by a random name that only their sender knows. */
const partCache = new LRUCache<string, Uint8Array>({
  max: 64,
  maxSize: 2 * LIMITS.textBytes,
  ttl: 10 * 60_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

/**
 * Caches the range of `body` that `header` specifies or, if `header` has no length, inserts the cached part into
 * `body`.
 */
function applyPartHeader(body: BodyBuffer, header: string | null, checkSize: SizeCheck): Result<BodyBuffer, Response> {
  if (header === null) return ok(body);
  const [, name, from, length] = PART_HEADER_PATTERN.exec(header) ?? [];
  const [start, end] = [Number(from), Number(from) + Number(length ?? 0)];
  if (!name || end > body.length)
    return fail(createErrorResponse("bad_request", `${HEADERS.part} names no part of the body.`));
  if (length) {
    partCache.set(name, new Uint8Array(body.subarray(start, end)), { size: 1 + end - start });
    return ok(body);
  }
  const part = partCache.get(name);
  if (!part)
    return fail(createErrorResponse("part_missing", "This server does not hold that part. Send the whole body."));
  const rejection = checkSize(body.length + part.length);
  return rejection ? fail(rejection) : ok(Buffer.concat([body.subarray(0, start), part, body.subarray(start)]));
}

export async function readBody(request: Request, reserveBytes: SizeCheck): Promise<Result<BodyBuffer, Response>> {
  const stream = Readable.from(request.body ?? [], { objectMode: false }).on("error", () => undefined);
  const checkSize: SizeCheck = (bytes) => rejectTooLarge(bytes) || reserveBytes(bytes);
  const getBody = captureStream(stream);
  const rejection =
    rejectTooLarge(Number(request.headers.get("content-length"))) || (await watchUpload(stream, checkSize));
  const body = getBody() as BodyBuffer;
  return rejection ? fail(rejection) : applyPartHeader(body, request.headers.get(HEADERS.part), checkSize);
}
