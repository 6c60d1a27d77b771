import { computeDigest, hashDigest, hashText, RANGE_DELIMITER, RANGE_HASH_MIN_LENGTH } from "@/lib/core/util/ids";
import { getByteLength } from "@/lib/core/util/limits";
import { tryParseJson } from "./parse-json";
import { getRootSpan, scanEntries } from "./scan";
import { isObject } from "./value";

// An object's text splits into values (its members, and the entries of its lists) and the delimiters around them, which
// hold the keys and punctuation. They alternate, so values are at odd indexes. Concatenating them gives the text.

export interface RequestChunk {
  /** The `hashText` of its text. */
  id: string;
  text: string;
  /** Its UTF-8 size, cached once computed. */
  bytes?: number;
}

/** Texts by their `hashText` id. */
export type TextsById = Record<string, string>;

/** A list of ids encoded against a previous list: literal ids, and `[start, count]` ranges of the previous list. */
export type ChunkDelta = (string | [start: number, count: number])[];

/** Maps each member of an object to the index of its chunk, or to the indexes of its entries' chunks. */
export type MemberIndex = Map<string, number | number[]>;

export function createChunk(text: string): RequestChunk {
  return { id: hashText(text), text };
}

/** Members named in `lists` are split per entry. Text that is not a JSON object is one chunk. */
export function splitText(text: string, lists: readonly string[]): string[] {
  if (!isObject(tryParseJson(text))) return [text];
  const values = scanEntries(text, getRootSpan(text)).flatMap(({ key, value }) => {
    const entries = lists.includes(key as string) && text[value.start] === "[" ? scanEntries(text, value) : [];
    return entries.length > 0 ? entries.map((entry) => entry.value) : value;
  });
  const boundaries = [0, ...values.flatMap(({ start, end }) => [start, end])];
  return boundaries.map((boundary, index) => text.slice(boundary, boundaries[index + 1]));
}

export function joinChunks(chunks: readonly RequestChunk[]): string {
  return chunks.map(({ text }) => text).join("");
}

export function countChunkBytes(chunks: readonly RequestChunk[]): number {
  return chunks.reduce((total, chunk) => total + (chunk.bytes ??= getByteLength(chunk.text)), 0);
}

export function getChunkTexts(chunks: readonly RequestChunk[]): TextsById {
  return Object.fromEntries(chunks.map(({ id, text }) => [id, text]));
}

/** Large and random, so that no delimiter contains it, accidentally or deliberately. */
const MARKER_BASE = 1e14 + Math.floor(Math.random() * 1e14);

const SEPARATOR_PATTERN = /^\s*,\s*$/;

/** Parses only the delimiter chunks. Returns undefined if `chunks` is not split as `splitText` splits an object. */
export function buildMemberIndex(chunks: readonly RequestChunk[]): MemberIndex | undefined {
  let [skeletonText, markerCount] = ["", 0];
  for (let index = 0; index < chunks.length; index += 2) {
    const { text } = chunks[index] as RequestChunk;
    // Entries between equal separators get no marker, so that a long list is parsed as its first and last entry.
    if (SEPARATOR_PATTERN.test(text)) while (chunks[index + 2]?.text === text) index += 2;
    skeletonText += text;
    if (index + 1 === chunks.length) break;
    skeletonText += ` ${MARKER_BASE + index + 1} `;
    markerCount++;
  }
  const skeleton = tryParseJson(skeletonText);
  if (!isObject(skeleton) || chunks.length % 2 === 0) return undefined;
  const markers = Object.values(skeleton).flat();
  const isMarker = (marker: unknown): boolean =>
    typeof marker === "number" && (marker - MARKER_BASE) % 2 === 1 && marker - MARKER_BASE < chunks.length;
  if (markers.length !== markerCount || !markers.every(isMarker)) return undefined;
  const members = Object.entries(skeleton as Record<string, number | number[]>);
  return new Map(
    members.map(([key, marker]) => [
      key,
      Array.isArray(marker) ? listEntryIndexes(marker) : (marker - MARKER_BASE) | 0,
    ]),
  );
}

/** The chunk indexes of all entries from the first of `markers` to the last. */
function listEntryIndexes(markers: number[]): number[] {
  if (markers.length === 0) return [];
  const [first, last] = [markers[0], markers.at(-1)].map((marker) => (Number(marker) - MARKER_BASE) | 0) as [
    number,
    number,
  ];
  const indexes = new Array<number>((last - first) / 2 + 1);
  for (let index = 0; index < indexes.length; index++) indexes[index] = first + 2 * index;
  return indexes;
}

export function computeChunkDelta(before: readonly string[], after: readonly string[]): ChunkDelta {
  const delta: ChunkDelta = [];
  const countMatchingIds = (beforeIndex: number, afterIndex: number): number => {
    let count = 0;
    while (afterIndex + count < after.length && before[beforeIndex + count] === after[afterIndex + count]) count++;
    return count;
  };
  // A request repeats nearly all of its parent, so only the rest is indexed.
  const sharedCount = countMatchingIds(0, 0);
  const indexById = new Map(before.slice(sharedCount).map((id, index) => [id, sharedCount + index]));
  for (let afterIndex = 0, expectedIndex = 0; afterIndex < after.length;) {
    // Delimiters repeat, so an id's last index in `before` is only the fallback; the first candidate is
    // `expectedIndex`.
    const lookupIndex = indexById.get(after[afterIndex] as string) ?? expectedIndex;
    const [expectedCount, lookupCount] = [
      countMatchingIds(expectedIndex, afterIndex),
      countMatchingIds(lookupIndex, afterIndex),
    ];
    const [beforeIndex, count] =
      lookupCount > expectedCount ? [lookupIndex, lookupCount] : [expectedIndex, expectedCount];
    if (count < 2) delta.push(after[afterIndex++] as string);
    else {
      delta.push([beforeIndex, count]);
      [afterIndex, expectedIndex] = [afterIndex + count, beforeIndex + count];
    }
  }
  return delta;
}

export function applyChunkDelta(before: readonly string[], delta: ChunkDelta): string[] {
  const after: string[] = [];
  for (const part of delta) {
    if (typeof part === "string") after.push(part);
    else for (const id of before.slice(part[0], part[0] + part[1])) after.push(id);
  }
  return after;
}

/** The literal ids in `delta`, excluding its ranges. */
export function getLiteralIds(delta: ChunkDelta): string[] {
  return delta.filter((part) => typeof part === "string");
}

/** An item of a JSON list, with its cached byte length and digest. */
export interface ListItem {
  text: string;
  bytes?: number;
  digest?: string;
}

/**
 * Joins one or more `items` into a list, one per line. It reads only items without cached values, so changing one of
 * thousands is fast: concatenated strings are not copied until the full text is read.
 */
export function joinList(items: readonly ListItem[], [open, close]: readonly [string, string]): RequestChunk {
  const last = items.length - 1;
  const chunks = items.map((chunk, index): ListItem => {
    return index > 0 && index < last
      ? chunk
      : { text: (index === 0 ? open : "") + chunk.text + (index === last ? close : "") };
  });
  const text = chunks.map((chunk) => chunk.text).reduce((joined, next) => joined + RANGE_DELIMITER + next);
  const bytes = chunks.reduce(
    (total, chunk) => total + (chunk.bytes ??= getByteLength(chunk.text)),
    last * RANGE_DELIMITER.length,
  );
  if (text.length < RANGE_HASH_MIN_LENGTH) return { text, bytes, id: hashText(text) };
  return { text, bytes, id: hashDigest(chunks.map((chunk) => (chunk.digest ??= computeDigest(chunk.text))).join("")) };
}
