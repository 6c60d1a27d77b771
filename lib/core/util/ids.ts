/**
 * Texts of at least this length are hashed range by range, so that `joinList` can reuse the hashes of unchanged ranges.
 */
export const RANGE_HASH_MIN_LENGTH = 2 ** 20;
/** Delimiter between hashed ranges. */
export const RANGE_DELIMITER = ",\n";

function hashRange(text: string, start: number, end: number): [number, number] {
  let low = 0x9e3779b9 ^ (end - start);
  let high = 0x85ebca6b;
  for (let offset = start; offset < end; offset += 2) {
    const word = text.charCodeAt(offset) | ((offset + 1 < end ? text.charCodeAt(offset + 1) : 0) << 16);
    low = Math.imul(low ^ word, 0xcc9e2d51);
    low ^= low >>> 15;
    high = Math.imul(high + word, 0x1b873593);
    high ^= high >>> 13;
  }
  return [low, high];
}

/** Concatenates the hash of each range of `text`, encoded as four 16-bit characters. */
export function computeDigest(text: string): string {
  const hashes: string[] = [];
  for (let start = 0; start <= text.length;) {
    const delimiterOffset = text.indexOf(RANGE_DELIMITER, start);
    const end = delimiterOffset < 0 ? text.length : delimiterOffset;
    const [low, high] = hashRange(text, start, end);
    hashes.push(String.fromCharCode(low & 0xffff, low >>> 16, high & 0xffff, high >>> 16));
    start = end + RANGE_DELIMITER.length;
  }
  return hashes.join("");
}

export function hashDigest(digest: string): string {
  return hashRange(digest, 0, digest.length)
    .map((half) => (half >>> 0).toString(36).padStart(7, "0"))
    .join("");
}

/**
 * A 64-bit content id, as 14 base-36 characters. Stored documents use it as a key, so the algorithm must never change.
 * It is not cryptographic: `crypto.subtle` is asynchronous, and unavailable over plain HTTP.
 */
export function hashText(text: string): string {
  return hashDigest(text.length < RANGE_HASH_MIN_LENGTH ? text : computeDigest(text));
}

const ALPHABET = "abcdefghijklmnopqrstuvwxyz234567";

/**
 * Five random bits per character. `crypto.randomUUID` is unavailable over plain HTTP; `getRandomValues` is available.
 */
export function createRandomId(length = 8): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(length)), (byte) => ALPHABET[byte % 32]).join("");
}
