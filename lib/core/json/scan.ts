import type { JsonPath } from "./value";

/** Offsets into a text; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** An array's item or an object's member. `start` is where its key begins, or its value in an array. */
export interface JsonEntry {
  key: string | number;
  start: number;
  keyEnd: number;
  value: Span;
}

const QUOTE = 34;
const COMMA = 44;
const BACKSLASH = 92;

export const isOpeningBracket = (code: number): boolean => code === 123 || code === 91;
export const isClosingBracket = (code: number): boolean => code === 125 || code === 93;

export function skipSpace(text: string, from: number): number {
  let offset = from;
  while (text.charCodeAt(offset) <= 32) offset++;
  return offset;
}

/** The offset after the string that opens at `start`. */
export function skipString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((quote - before) % 2 === 1) return quote + 1;
  }
  return text.length;
}

/** The offset after the number, `true`, `false` or `null` that begins at `start`. */
export function skipLiteral(text: string, start: number): number {
  let offset = start + 1;
  for (
    let code = text.charCodeAt(offset);
    code > 32 && code !== COMMA && !isClosingBracket(code);
    code = text.charCodeAt(offset)
  )
    offset++;
  return offset;
}

export function skipValue(text: string, start: number): number {
  const first = text.charCodeAt(start);
  if (first === QUOTE) return skipString(text, start);
  if (!isOpeningBracket(first)) return skipLiteral(text, start);
  let depth = 0;
  for (let offset = start; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    if (code === QUOTE) offset = skipString(text, offset) - 1;
    else if (isOpeningBracket(code)) depth++;
    else if (isClosingBracket(code) && --depth === 0) return offset + 1;
  }
  return text.length;
}

/** The entries of the array or object at `span`, in valid JSON. Nested values are not parsed. */
export function scanEntries(text: string, span: Span): JsonEntry[] {
  const entries: JsonEntry[] = [];
  if (!isOpeningBracket(text.charCodeAt(span.start))) return entries;
  const hasKeys = text[span.start] === "{";
  for (let start = skipSpace(text, span.start + 1); start < span.end - 1;) {
    const keyEnd = hasKeys ? skipString(text, start) : start;
    const valueStart = hasKeys ? skipSpace(text, skipSpace(text, keyEnd) + 1) : start;
    const value = { start: valueStart, end: skipValue(text, valueStart) };
    const key = hasKeys ? (JSON.parse(text.slice(start, keyEnd)) as string) : entries.length;
    entries.push({ key, start, keyEnd, value });
    start = skipSpace(text, skipSpace(text, value.end) + 1);
  }
  return entries;
}

export function getRootSpan(text: string): Span {
  return { start: skipSpace(text, 0), end: text.trimEnd().length };
}

/** Finds entries by path in valid JSON, scanning each container once however many paths are asked for. */
export function createLocator(text: string): (path: JsonPath) => JsonEntry | undefined {
  const scanned = new Map<number, Map<string | number, JsonEntry>>();
  const root = getRootSpan(text);
  return (path) => {
    let entry: JsonEntry | undefined = { key: "", start: root.start, keyEnd: root.start, value: root };
    for (const key of path) {
      const parent: Span = entry.value;
      // With a repeated key the last one wins, as it does in JSON.parse.
      const children =
        scanned.get(parent.start) ?? new Map(scanEntries(text, parent).map((child) => [child.key, child]));
      scanned.set(parent.start, children);
      entry = children.get(key);
      if (!entry) return undefined;
    }
    return entry;
  };
}

export function locateEntry(text: string, path: JsonPath): JsonEntry | undefined {
  return createLocator(text)(path);
}

/** The exact text of the value at a path. */
export function getTextAtPath(text: string, path: JsonPath): string | undefined {
  const span = locateEntry(text, path)?.value;
  return span && text.slice(span.start, span.end);
}

/** The one-based line and column of `offset`. */
export function getLineAndColumn(text: string, offset: number): { line: number; column: number } {
  let line = 1;
  let lineStart = 0;
  for (
    let newlineOffset = text.indexOf("\n");
    newlineOffset >= 0 && newlineOffset < offset;
    newlineOffset = text.indexOf("\n", newlineOffset + 1)
  ) {
    line++;
    lineStart = newlineOffset + 1;
  }
  return { line, column: offset - lineStart + 1 };
}
