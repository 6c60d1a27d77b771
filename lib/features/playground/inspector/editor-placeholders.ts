import { buildMemberIndex, type RequestChunk } from "@/lib/core/json/chunks";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { collapseChunks, formatPlaceholder, type PlaceholderMap } from "@/lib/core/json/placeholders";
import { locateEntry, scanEntries } from "@/lib/core/json/scan";
import { asObject, type JsonPath } from "@/lib/core/json/value";
import {
  formatToolsPlaceholder,
  getEntryChunkIndexes,
  getToolsChunk,
  isToolsPlaceholder,
} from "@/lib/core/run/request-chunks";
import { LIMITS } from "@/lib/core/util/limits";
import { formatCount, sumValues } from "@/lib/core/util/numbers";

// The editor is given long tools and a long history as placeholders, so its work does not grow with the run.

const MAX_EXPANDED_HISTORY_LENGTH = 100_000;
const TRAILING_ENTRY_COUNT = 6;
const COMMA = /^\s*,\s*$/;

/** Returns the number of conversation entries that the placeholder `name` replaces. */
export function parseHiddenEntryCount(name: string): number | undefined {
  const count = /^"<<([\d,]+) earlier entries>>"$/.exec(name)?.[1];
  return count === undefined ? undefined : Number(count.replaceAll(",", ""));
}

/**
 * A draft that is not JSON has no `MemberIndex`, but the chunks that were collapsed when it became invalid are still
 * separate.
 */
function inferEntryIndexes(request: readonly RequestChunk[]): number[] {
  const isComma = (index: number): boolean => COMMA.test(request[index]?.text ?? "");
  return [...request.keys()].filter((index) => index % 2 === 1 && (isComma(index - 1) || isComma(index + 1)));
}

/** Leaves the system prompt and the last `TRAILING_ENTRY_COUNT` entries expanded. */
function createHistoryPlaceholder(
  request: readonly RequestChunk[],
  chunkIndexes: readonly number[],
): [string, RequestChunk[]] | undefined {
  const entries = chunkIndexes.map((chunkIndex) => request[chunkIndex] as RequestChunk);
  const getTotalLength = (chunks: RequestChunk[]): number => sumValues(chunks.map(({ text }) => text.length));
  if (getTotalLength(entries) <= MAX_EXPANDED_HISTORY_LENGTH) return undefined;
  const role = asObject(tryParseJson(entries[0]?.text ?? ""))?.role;
  const first = role === "system" || role === "developer" ? 1 : 0;
  let end = Math.max(first, entries.length - TRAILING_ENTRY_COUNT);
  while (end < entries.length - 1 && getTotalLength(entries.slice(end)) > MAX_EXPANDED_HISTORY_LENGTH) end++;
  if (end - first < 2) return undefined;
  const name = formatPlaceholder(`${formatCount(end - first)} earlier entries`);
  return [name, request.slice(chunkIndexes[first], (chunkIndexes[end - 1] ?? 0) + 1)];
}

/**
 * Returns `request` as the editor shows it. With `showFullHistory`, only its tools may be replaced by a placeholder.
 */
export function collapseRequest(
  request: readonly RequestChunk[],
  showFullHistory = false,
): { text: string; placeholders: PlaceholderMap } {
  const memberIndex = buildMemberIndex(request);
  const candidates = memberIndex
    ? [getToolsChunk(request, memberIndex)]
    : request.filter((chunk) => isToolsPlaceholder(chunk) || (chunk.text[0] === "[" && request.length > 1));
  const tools = candidates.find(
    (chunk) => chunk && (isToolsPlaceholder(chunk) || chunk.text.length > LIMITS.editorCharacters),
  );
  const placeholders = new Map<string, readonly RequestChunk[]>(tools && [[formatToolsPlaceholder(tools.id), [tools]]]);
  const history = showFullHistory
    ? undefined
    : createHistoryPlaceholder(request, memberIndex ? getEntryChunkIndexes(memberIndex) : inferEntryIndexes(request));
  if (history) placeholders.set(...history);
  return { text: collapseChunks(request, placeholders), placeholders };
}

/**
 * Maps a path in a request to a path in its collapsed `text`. A path into the collapsed history maps to the
 * placeholder.
 */
export function createCollapsedPathMapper(
  text: string,
  conversation: string,
): (path: JsonPath) => { path: JsonPath; folded: boolean } {
  const list = locateEntry(text, [conversation])?.value;
  const counts = (list ? scanEntries(text, list) : []).map(({ value }) =>
    parseHiddenEntryCount(text.slice(value.start, value.end)),
  );
  const row = counts.findIndex((count) => count !== undefined);
  const count = counts[row] ?? 0;
  return (path) => {
    const [key, index, ...rest] = path;
    if (key !== conversation || typeof index !== "number" || row < 0 || index < row) return { path, folded: false };
    const folded = index < row + count;
    return { path: folded ? [key, row] : [key, index - count + 1, ...rest], folded };
  };
}
