import { LIMITS } from "@/lib/core/util/limits";
import { findCopies } from "./find-copies";

/**
 * Thrown by a link encoding layer whose output would exceed the size limit. The link codec converts it to a failed
 * result.
 */
export class SizeLimitError extends Error {}

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(parts.reduce((total, { length }) => total + length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** Unsigned LEB128: seven bits a byte, lowest first, with the top bit set on all but the last. */
export function writeVarints(numbers: readonly number[]): Uint8Array {
  const bytes: number[] = [];
  for (let rest of numbers) {
    for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push(128 + (rest % 128));
    bytes.push(rest);
  }
  return Uint8Array.from(bytes);
}

/** Reads one varint and advances `reader.offset` past it. */
export function readVarint(reader: { bytes: Uint8Array; offset: number }): number {
  let value = 0;
  for (let scale = 1; scale < 2 ** 42 && reader.offset < reader.bytes.length; scale *= 128) {
    const byte = reader.bytes[reader.offset++] as number;
    value += (byte % 128) * scale;
    if (byte < 128) return value;
  }
  throw new RangeError(`Unterminated varint at offset ${reader.offset}.`);
}

export function toBase64Url(bytes: Uint8Array): string {
  return bytes.toBase64({ alphabet: "base64url", omitPadding: true });
}

// A delta is a list of varints followed by the literal bytes. The varints are the output length, the copy count, and
// three per copy: the number of literal bytes before it, its signed distance from the end of the previous copy's
// source, and its length.

const MIN_COPY_LENGTH = 24;

const encodeZigzag = (distance: number): number => (distance < 0 ? -2 * distance - 1 : 2 * distance);
const decodeZigzag = (code: number): number => (code % 2 === 1 ? -(code + 1) / 2 : code / 2);

/** Encodes `bytes` as literals and copies from `source` or from earlier in `bytes`. */
export function writeDelta(source: Uint8Array, bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const units = joinBytes([source, bytes]);
  const copies = findCopies(units, { start: source.length, minLength: MIN_COPY_LENGTH });
  const numbers = [bytes.length, copies.length];
  const literals: Uint8Array[] = [];
  let outputOffset = source.length;
  let sourceOffset = 0;
  for (const { offset, from, length } of copies) {
    numbers.push(offset - outputOffset, encodeZigzag(from - sourceOffset), length);
    literals.push(units.subarray(outputOffset, offset));
    outputOffset = offset + length;
    sourceOffset = from + length;
  }
  return joinBytes([writeVarints(numbers), ...literals, units.subarray(outputOffset)]);
}

/** The inverse of `writeDelta`. Throws if `delta` is inconsistent or the output would exceed `LIMITS.documentBytes`. */
export function applyDelta(source: Uint8Array, delta: Uint8Array): Uint8Array {
  const numbers = { bytes: delta, offset: 0 };
  const size = readVarint(numbers);
  if (size > LIMITS.documentBytes) throw new SizeLimitError();
  const count = readVarint(numbers);
  const literals = { ...numbers };
  for (let skipped = 0; skipped < count * 3; skipped++) readVarint(literals);

  const units = new Uint8Array(source.length + size);
  units.set(source);
  let outputOffset = source.length;
  let sourceOffset = 0;
  const appendLiterals = (length: number): void => {
    if (length < 0 || literals.offset + length > delta.length)
      throw new RangeError(
        `Cannot read ${length} literal bytes at offset ${literals.offset} of a ${delta.length}-byte delta.`,
      );
    units.set(delta.subarray(literals.offset, (literals.offset += length)), outputOffset);
    outputOffset += length;
  };
  for (let copy = 0; copy < count; copy++) {
    appendLiterals(readVarint(numbers));
    const from = sourceOffset + decodeZigzag(readVarint(numbers));
    const length = readVarint(numbers);
    if (from < 0 || from >= outputOffset || outputOffset + length > units.length)
      throw new RangeError(`Copy of ${length} bytes from offset ${from} to offset ${outputOffset} is out of range.`);
    // A copy that overlaps its source repeats it, so each iteration can copy twice as many bytes.
    for (const end = outputOffset + length; outputOffset < end;) {
      const part = Math.min(end - outputOffset, outputOffset - from);
      units.copyWithin(outputOffset, from, from + part);
      outputOffset += part;
    }
    sourceOffset = from + length;
  }
  appendLiterals(units.length - outputOffset);
  if (literals.offset !== delta.length)
    throw new RangeError(`Consumed ${literals.offset} of the delta's ${delta.length} bytes.`);
  return units.subarray(source.length);
}
