import { createChunk, splitText, type RequestChunk } from "./chunks";

// A long text is edited with ranges of its chunks collapsed into placeholders, so that the cost depends only on the
// expanded text.

/**
 * Maps each placeholder (a JSON string) to the chunks that it replaces. Each range begins and ends with a value chunk.
 */
export type PlaceholderMap = ReadonlyMap<string, readonly RequestChunk[]>;

export function formatPlaceholder(label: string): string {
  return `"<<${label}>>"`;
}

/**
 * Joins `chunks`, replacing ranges with `placeholders`. A range whose chunks are not all present, in order, stays
 * expanded.
 */
export function collapseChunks(chunks: readonly RequestChunk[], placeholders: PlaceholderMap): string {
  const entryByFirstId = new Map(Array.from(placeholders, (entry) => [entry[1][0]?.id, entry]));
  const parts: string[] = [];
  for (let index = 0; index < chunks.length;) {
    const chunk = chunks[index] as RequestChunk;
    const entry = entryByFirstId.get(chunk.id);
    const matchedEntry = entry?.[1].every(({ id }, offset) => chunks[index + offset]?.id === id) ? entry : undefined;
    parts.push(matchedEntry?.[0] ?? chunk.text);
    index += matchedEntry?.[1].length ?? 1;
  }
  return parts.join("");
}

/** Splits collapsed `text`, edited or not, into chunks and expands its placeholders. See `splitText` for `lists`. */
export function expandPlaceholders(
  text: string,
  placeholders: PlaceholderMap,
  lists: readonly string[],
): RequestChunk[] {
  const parts = splitText(text, lists);
  const standalonePlaceholders = new Set(parts.filter((part) => placeholders.has(part)));
  // While `text` is invalid JSON, or a list's key is being edited, a placeholder is embedded in a larger part.
  for (const name of placeholders.keys()) {
    const index = standalonePlaceholders.has(name) ? -1 : parts.findIndex((part) => part.includes(name));
    const part = parts[index];
    if (part === undefined) continue;
    const start = part.indexOf(name);
    parts.splice(index, 1, part.slice(0, start), name, part.slice(start + name.length));
  }
  return parts.flatMap((part) => placeholders.get(part) ?? createChunk(part));
}
