import { sumBy } from "./numbers";

const MEGABYTE = 1024 * 1024;

export const LIMITS = {
  /** A catalog or a request body. */
  textBytes: 32 * MEGABYTE,
  documentBytes: 256 * MEGABYTE,
  /** Tool results are truncated to this size. */
  toolResultBytes: 250_000,
  tools: 20_000,
  nesting: 200,
  /** "Run to end" pauses for confirmation after this many steps. */
  steps: 12,
  /** Above this length, the editor shows `tools` as one placeholder line. */
  editorCharacters: 200_000,
} as const;

export const SIZE_LIMIT_LABEL = `the limit of ${LIMITS.textBytes / MEGABYTE} MB`;

export function getByteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

/**
 * Whether `texts` together have more than `limit` UTF-8 bytes. `countBytes` is called only when their lengths are
 * inconclusive.
 */
export function exceedsBytes(
  texts: string | readonly string[],
  limit: number,
  countBytes: (text: string, index: number) => number = getByteLength,
): boolean {
  const list = typeof texts === "string" ? [texts] : texts;
  const length = sumBy(list, (text) => text.length);
  return length > limit || (length * 3 > limit && sumBy(list, countBytes) > limit);
}
