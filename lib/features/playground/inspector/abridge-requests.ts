import { buildMemberIndex, computeChunkDelta, type RequestChunk } from "@/lib/core/json/chunks";
import { getRootSpan, scanEntries } from "@/lib/core/json/scan";
import { getEntryChunkIndexes, getToolsChunk } from "@/lib/core/run/request-chunks";
import { LIMITS } from "@/lib/core/util/limits";
import { formatPlural, sumValues } from "@/lib/core/util/numbers";

// Content that is identical in both requests is omitted, so that the diff editor never receives megabytes.

const MAX_CHANGED_TOOLS = 100;

/** Retains the entries for which `differs` is true, with one placeholder line for each skipped range. */
function abridgeEntries(entries: string[], differs: (entry: string, index: number) => boolean): string {
  const lines: string[] = [];
  let [skipped, shownCount] = [0, 0];
  const flushSkipped = (): unknown => skipped > 0 && lines.push(`"… ${formatPlural(skipped, "tool")} not shown …"`);
  for (const [index, entry] of entries.entries()) {
    if (shownCount < MAX_CHANGED_TOOLS && differs(entry, index)) {
      flushSkipped();
      lines.push(entry);
      [skipped, shownCount] = [0, shownCount + 1];
    } else skipped++;
  }
  flushSkipped();
  return `[\n    ${lines.join(",\n    ")}\n  ]`;
}

function abridgeToolTexts(before: string, after: string): [string, string] {
  if (before === after) return ['["… the same in both …"]', '["… the same in both …"]'];
  if (Math.max(before.length, after.length) <= LIMITS.editorCharacters) return [before, after];
  const splitEntries = (text: string): string[] =>
    scanEntries(text, getRootSpan(text)).map(({ value }) => text.slice(value.start, value.end));
  const [beforeEntries, afterEntries] = [splitEntries(before), splitEntries(after)];
  const [old, current] = [new Set(beforeEntries), new Set(afterEntries)];
  const reordered = beforeEntries.length === afterEntries.length && beforeEntries.every((entry) => current.has(entry));
  return [
    abridgeEntries(beforeEntries, (entry, index) => (reordered ? entry !== afterEntries[index] : !current.has(entry))),
    abridgeEntries(afterEntries, (entry, index) => (reordered ? entry !== beforeEntries[index] : !old.has(entry))),
  ];
}

/** A shared range up to this length is left for the diff editor to collapse. */
const MAX_SHARED_RANGE_LENGTH = 20_000;
const CONTEXT_ENTRIES = 1;

const getConversationChunks = (request: readonly RequestChunk[], chunkIndexes: number[]): RequestChunk[] =>
  chunkIndexes.length > 0 ? request.slice(chunkIndexes[0], (chunkIndexes.at(-1) ?? 0) + 1) : [];

/**
 * For each conversation (entry and delimiter chunks), returns the indexes of the entries inside a long shared range,
 * excluding `CONTEXT_ENTRIES` at each end.
 */
function findSharedEntries(before: RequestChunk[], after: RequestChunk[]): [Set<number>, Set<number>] {
  const hidden: [Set<number>, Set<number>] = [new Set(), new Set()];
  const getChunkIds = (chunks: RequestChunk[]): string[] => chunks.map(({ id }) => id);
  let afterIndex = 0;
  for (const part of computeChunkDelta(getChunkIds(before), getChunkIds(after))) {
    const [from, count] = typeof part === "string" ? [0, 1] : part;
    if (
      count > 1 &&
      sumValues(after.slice(afterIndex, afterIndex + count).map(({ text }) => text.length)) > MAX_SHARED_RANGE_LENGTH
    ) {
      for (let offset = 2 * CONTEXT_ENTRIES + (afterIndex % 2); offset < count - 2 * CONTEXT_ENTRIES; offset += 2) {
        hidden[0].add((from + offset) / 2);
        hidden[1].add((afterIndex + offset) / 2);
      }
    }
    afterIndex += count;
  }
  return hidden;
}

function writeAbridgedRequest(request: readonly RequestChunk[], shared: Set<number>, tools: string): string {
  const memberIndex = buildMemberIndex(request);
  const [chunkIndexes, toolsIndex] = [getEntryChunkIndexes(memberIndex), memberIndex?.get("tools")];
  const parts = request.map(({ text }, partIndex) => (partIndex === toolsIndex ? tools : text));
  let remainingCharacters: number = LIMITS.editorCharacters;
  let skipped = 0;
  for (const [index, chunkIndex] of chunkIndexes.entries()) {
    if (!shared.has(index) && (remainingCharacters > 0 || index === chunkIndexes.length - 1)) {
      [remainingCharacters, skipped] = [remainingCharacters - (parts[chunkIndex]?.length ?? 0), 0];
      continue;
    }
    if (skipped++ > 0) parts.fill("", chunkIndex - 2, chunkIndex);
    parts[chunkIndex] = `"… ${formatPlural(skipped, "entry", "entries")} not shown …"`;
  }
  return parts.join("");
}

/** Returns both request texts, without the tools and the long conversation ranges that are identical in both. */
export function abridgeRequests(before: readonly RequestChunk[], after: readonly RequestChunk[]): [string, string] {
  const [beforeEntries, afterEntries] = [before, after].map((request) =>
    getConversationChunks(request, getEntryChunkIndexes(buildMemberIndex(request))),
  );
  const shared = findSharedEntries(beforeEntries ?? [], afterEntries ?? []);
  const tools = abridgeToolTexts(getToolsChunk(before)?.text ?? "[]", getToolsChunk(after)?.text ?? "[]");
  return [writeAbridgedRequest(before, shared[0], tools[0]), writeAbridgedRequest(after, shared[1], tools[1])];
}
