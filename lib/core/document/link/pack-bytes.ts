import { LIMITS } from "@/lib/core/util/limits";
import { applyDelta, joinBytes, readVarint, SizeLimitError, toBase64Url, writeDelta, writeVarints } from "./byte-delta";

/** Browsers inflate an entire chunk before they apply backpressure; this many bytes inflate to at most 4 MB. */
const INPUT_CHUNK_BYTES = 4096;

/** Writes the length as a varint, then a zlib stream, whose checksum detects truncation and corruption. */
export async function compressBytes(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>> {
  const stream = new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate"));
  return joinBytes([writeVarints([bytes.length]), new Uint8Array(await new Response(stream).arrayBuffer())]);
}

/** The inverse of `compressBytes`. Throws on corrupt input, and as soon as the output exceeds the declared length. */
async function decompressBytes(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  const input = { bytes, offset: 0 };
  const length = readVarint(input);
  if (length > LIMITS.documentBytes) throw new SizeLimitError();

  const inflater = new DecompressionStream("deflate");
  const chunks = new ReadableStream<BufferSource>({
    pull: (controller) =>
      input.offset < bytes.length
        ? controller.enqueue(bytes.subarray(input.offset, (input.offset += INPUT_CHUNK_BYTES)))
        : controller.close(),
  });
  const inflated = new Uint8Array(length);
  let size = 0;
  const write = (chunk: Uint8Array): void => {
    inflated.set(chunk, size);
    size += chunk.length;
  };
  await chunks.pipeThrough(inflater).pipeTo(new WritableStream({ write }));
  if (size !== length) throw new RangeError(`Decompressed ${size} bytes; expected ${length}.`);
  return inflated;
}

/** Delta-encodes `bytes` against `source`, compresses the delta and returns it as base64url. */
export async function packBytes(source: Uint8Array, bytes: Uint8Array): Promise<string> {
  if (bytes.length > LIMITS.documentBytes) throw new SizeLimitError();
  const delta = writeDelta(source, bytes);
  if (delta.length > LIMITS.documentBytes) throw new SizeLimitError();
  return toBase64Url(await compressBytes(delta));
}

export async function unpackBytes(source: Uint8Array, packed: string): Promise<Uint8Array> {
  return applyDelta(source, await decompressBytes(Uint8Array.fromBase64(packed, { alphabet: "base64url" })));
}
