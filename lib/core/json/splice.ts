import { locateEntry, scanEntries, type JsonEntry, type Span } from "./scan";
import type { JsonPath, JsonValue } from "./value";
import { toPrettyJson } from "./write-json";

// Each function takes valid JSON and makes the minimal text change. A path that does not exist has no effect.

export interface TextEdit extends Span {
  text: string;
}

/** A value to write, or exact JSON text to copy. */
export type Insertion = JsonValue | RawJson;

export class RawJson {
  constructor(readonly text: string) {}
}

const serializeInsertion = (value: Insertion, indent: string): string =>
  value instanceof RawJson ? value.text : toPrettyJson(value, indent);

function replaceSpan(text: string, { start, end }: Span, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

function getIndent(text: string, offset: number): string {
  const lineStart = text.lastIndexOf("\n", offset) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart, Math.min(offset, lineStart + 200)))?.[0] ?? "";
}

/** Inserts before the entry at `index`, or at the end, spaced as the container's other entries are. */
function insertEntries(
  text: string,
  container: Span,
  index: number,
  writeEntries: (indent: string) => string[],
): string {
  const entries = scanEntries(text, container);
  const [first, before, last] = [entries[0], entries[index], entries.at(-1)];
  if (!first || !last) {
    const outer = getIndent(text, container.start);
    const lines = writeEntries(`${outer}  `).map((item) => `\n${outer}  ${item}`);
    return replaceSpan(text, { start: container.start + 1, end: container.end - 1 }, `${lines.join(",")}\n${outer}`);
  }
  const leadingSpace = text.slice(container.start + 1, first.start);
  const separator = leadingSpace.includes("\n") ? `,${leadingSpace}` : ", ";
  const added = writeEntries(getIndent(text, first.start)).join(separator);
  return before
    ? replaceSpan(text, { start: before.start, end: before.start }, added + separator)
    : replaceSpan(text, { start: last.value.end, end: last.value.end }, separator + added);
}

/** Inserts items into the array at `path`, before `index` or at the end. */
export function insertItems(text: string, path: JsonPath, items: Insertion[], index = Infinity): string {
  const array = locateEntry(text, path)?.value;
  if (!array || text[array.start] !== "[" || items.length === 0) return text;
  return insertEntries(text, array, index, (indent) => items.map((item) => serializeInsertion(item, indent)));
}

/** Replaces the value at `path`, or adds its key to the parent object. */
export function setValue(text: string, path: JsonPath, value: Insertion): string {
  const existing = locateEntry(text, path);
  if (existing) return replaceSpan(text, existing.value, serializeInsertion(value, getIndent(text, existing.start)));
  const parent = locateEntry(text, path.slice(0, -1))?.value;
  if (!parent || text[parent.start] !== "{") return text;
  return insertEntries(text, parent, Infinity, (indent) => [
    `${JSON.stringify(path.at(-1))}: ${serializeInsertion(value, indent)}`,
  ]);
}

function getRemovalSpan(parent: Span, entries: JsonEntry[], index: number): Span {
  const [previous, entry, following] = [entries[index - 1], entries[index], entries[index + 1]];
  if (entry && following) return { start: entry.start, end: following.start };
  if (entry && previous) return { start: previous.value.end, end: entry.value.end };
  return { start: parent.start + 1, end: parent.end - 1 };
}

/** Removes an item or a member, with its comma. */
export function removeValue(text: string, path: JsonPath): string {
  const parent = locateEntry(text, path.slice(0, -1))?.value;
  const entries = parent ? scanEntries(text, parent) : [];
  const index = entries.findLastIndex((entry) => entry.key === path.at(-1));
  return parent && index >= 0 ? replaceSpan(text, getRemovalSpan(parent, entries, index), "") : text;
}

export function renameKey(text: string, path: JsonPath, name: string): string {
  const entry = locateEntry(text, path);
  if (!entry || entry.keyEnd === entry.start) return text;
  return replaceSpan(text, { start: entry.start, end: entry.keyEnd }, JSON.stringify(name));
}

/** The one edit that turns `before` into `after` and touches the least text. */
export function computeMinimalEdit(before: string, after: string): TextEdit {
  const minLength = Math.min(before.length, after.length);
  let start = 0;
  while (start < minLength && before.charCodeAt(start) === after.charCodeAt(start)) start++;
  let suffixLength = 0;
  while (
    suffixLength < minLength - start &&
    before.charCodeAt(before.length - 1 - suffixLength) === after.charCodeAt(after.length - 1 - suffixLength)
  )
    suffixLength++;
  return { start, end: before.length - suffixLength, text: after.slice(start, after.length - suffixLength) };
}
