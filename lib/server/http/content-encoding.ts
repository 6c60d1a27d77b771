import { pipeline, type Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import { LIMITS } from "@/lib/core/util/limits";
import type { HeaderValues } from "./responses";

/** With `finishFlush`, a truncated body yields the data decompressed so far. */
type Decoder = [
  createStream: () => Transform,
  decompress: (body: Uint8Array, options: object) => Buffer,
  finishFlush: number,
];

function findDecoder(headers: HeaderValues): Decoder | undefined {
  const encoding = String(headers["content-encoding"] || "identity").toLowerCase();
  if (encoding === "identity") return undefined;
  if (encoding === "zstd") return [zlib.createZstdDecompress, zlib.zstdDecompressSync, zlib.constants.ZSTD_e_flush];
  return encoding === "br"
    ? [zlib.createBrotliDecompress, zlib.brotliDecompressSync, zlib.constants.BROTLI_OPERATION_FLUSH]
    : [zlib.createUnzip, zlib.unzipSync, zlib.constants.Z_SYNC_FLUSH];
}

/** Throws if `body` cannot be decompressed or its decompressed size exceeds LIMITS.textBytes. */
export function decompressBody<Body extends Uint8Array>(body: Body, headers: HeaderValues): Body | Buffer<ArrayBuffer> {
  const [, decompress, finishFlush] = findDecoder(headers) ?? [];
  return (decompress?.(body, { maxOutputLength: LIMITS.textBytes, finishFlush }) as Buffer<ArrayBuffer>) ?? body;
}

export function decompressStream(body: Readable, headers: HeaderValues): Readable {
  const [createStream] = findDecoder(headers) ?? [];
  return createStream ? pipeline(body, createStream(), () => undefined) : body;
}
