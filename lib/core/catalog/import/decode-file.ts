import { getBOMEncoding } from "@exodus/bytes/encoding-browser.js";
import { fail, ok, type Result } from "@/lib/core/util/result";

/** Decodes UTF-8, or what the BOM in `start` specifies, and throws on anything else: a guess would silently change text. */
export function createFileDecoder(start: Uint8Array): TextDecoder {
  return new TextDecoder(getBOMEncoding(start) ?? "utf-8", { fatal: true });
}

/** Explains why the file that begins with `start` is not text. */
export function describeEncodingError(start: Uint8Array, name: string): string {
  if (isZip(start))
    return `${name} is an Excel workbook or another zip archive, not text. Save it as JSON, or queries as CSV.`;
  if (start[0] === 0x1f && start[1] === 0x8b) return `${name} is compressed with gzip. Decompress it first.`;
  return `${name} is not UTF-8 text. Save it as UTF-8.`;
}

const isZip = (start: Uint8Array): boolean => [0x50, 0x4b, 3, 4].every((byte, index) => start[index] === byte);

export function decodeFile(input: Uint8Array | ArrayBuffer, name: string): Result<string> {
  const bytes = input instanceof Uint8Array ? input : new Uint8Array(input);
  try {
    if (!isZip(bytes)) return ok(createFileDecoder(bytes).decode(bytes));
  } catch {
    // Reported below.
  }
  return fail(describeEncodingError(bytes, name));
}
