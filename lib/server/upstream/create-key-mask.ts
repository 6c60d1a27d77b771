import { getKeyEncodings, maskEncodings } from "@/lib/core/traffic/mask-credentials";

export interface KeyMask {
  /** Buffers only a suffix that could be a prefix of the key, so a complete event is never delayed. */
  write(chunk: Uint8Array): Buffer<ArrayBuffer>;
  end(): Buffer<ArrayBuffer>;
  maskText(text: string): string;
}

/** Masks `key` in its plain, JSON-escaped and URL-encoded forms, and leaves every other byte unchanged. */
export function createKeyMask(key: string | undefined): KeyMask {
  const encodings = key ? getKeyEncodings(key) : [];
  const maxEncodingLength = Math.max(0, ...encodings.map((encoding) => encoding.length));
  const maskText = (fullText: string): string => maskEncodings(fullText, encodings);
  let pendingSuffix = "";
  return {
    maskText,
    write(chunk) {
      // Latin-1 maps bytes to characters one to one, so a chunk may end inside a UTF-8 sequence.
      const masked = maskText(
        pendingSuffix + Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString("latin1"),
      );
      let splitOffset = Math.max(0, masked.length - maxEncodingLength);
      while (
        splitOffset < masked.length &&
        !encodings.some((encoding) => encoding.startsWith(masked.slice(splitOffset)))
      )
        splitOffset++;
      pendingSuffix = masked.slice(splitOffset);
      return Buffer.from(masked.slice(0, splitOffset), "latin1");
    },
    end: () => Buffer.from(pendingSuffix, "latin1"),
  };
}
