import { buildMemberIndex, type RequestChunk } from "@/lib/core/json/chunks";
import { getLineAndColumn, isOpeningBracket, type JsonEntry, type Span } from "@/lib/core/json/scan";
import type { JsonPath } from "@/lib/core/json/value";

/** One-based, with Monaco's field names. Unlike offsets, it is valid for any line endings that the editor uses. */
export interface TextRange {
  startLineNumber: number;
  startColumn: number;
  endLineNumber: number;
  endColumn: number;
}

export function toTextRange(text: string, { start, end }: Span): TextRange {
  const [from, to] = [getLineAndColumn(text, start), getLineAndColumn(text, end)];
  return { startLineNumber: from.line, startColumn: from.column, endLineNumber: to.line, endColumn: to.column };
}

/** The span to mark for `path`: its member or, if that is missing, the nearest existing ancestor. */
export function getMarkedSpan(text: string, locate: (path: JsonPath) => JsonEntry | undefined, path: JsonPath): Span {
  const entry = locate(path);
  if (!entry) return getMarkedSpan(text, locate, path.slice(0, -1));
  const { start, keyEnd, value } = entry;
  const lineEnd = text.indexOf("\n", value.start);
  if (!isOpeningBracket(text.charCodeAt(value.start)) || lineEnd < 0 || lineEnd >= value.end)
    return { start, end: value.end };
  // A container of many lines is marked by its key, or else up to the end of its first member's line.
  if (keyEnd > start) return { start, end: keyEnd };
  const firstLine = /^.\s*[^\r\n]*/.exec(text.slice(start, Math.min(value.end, start + 200)));
  return { start, end: start + (firstLine?.[0].length ?? 1) };
}

/** The members, and the conversation's entries, that a request does not share with the one before. */
export function findNewPaths(before: readonly RequestChunk[], after: readonly RequestChunk[]): JsonPath[] {
  const [beforeMembers, afterMembers] = [buildMemberIndex(before), buildMemberIndex(after)];
  if (!beforeMembers || !afterMembers) return [];
  return [...afterMembers].flatMap(([key, location]): JsonPath[] => {
    const old = beforeMembers.get(key);
    if (key === "tools") return [];
    if (!Array.isArray(location) || old === undefined) {
      return typeof old === "number" && before[old]?.id === after[location as number]?.id ? [] : [[key]];
    }
    // A prompt that was a plain string is now the list's first entry, and is nothing new.
    const isUnchanged = (chunkIndex: number, index: number): boolean =>
      Array.isArray(old)
        ? before[old[index] ?? -1]?.id === after[chunkIndex]?.id
        : index === 0 && before[old]?.text[0] === '"';
    return location.flatMap((chunkIndex, index) => (isUnchanged(chunkIndex, index) ? [] : [[key, index]]));
  });
}
