import { buildMemberIndex, type MemberIndex, type RequestChunk } from "@/lib/core/json/chunks";
import {
  collapseChunks,
  expandPlaceholders,
  formatPlaceholder,
  type PlaceholderMap,
} from "@/lib/core/json/placeholders";
import { asArray, isObject, type JsonValue } from "@/lib/core/json/value";

// A request is a list of chunks: each top-level member, each conversation entry, and the delimiters between them.

/** The members that hold a conversation, on any surface. */
const CONVERSATION_KEYS = ["messages", "input"];
/** Matches what remains of a placeholder after an accidental edit. */
const PLACEHOLDER_FRAGMENT_PATTERN =
  /<<tools|earlier entries>>|<[^<>"]{0,8}[0-9a-z]{13,15}>|[0-9a-z]{13,15}>>|<<[\d,]+ earlier/;

export const DAMAGED_PLACEHOLDER =
  "A placeholder is damaged, so nothing was sent. Undo the edit, or discard the draft, to get it back.";

/** `placeholders` maps each placeholder that `text` may contain to its chunks. */
export function splitRequest(text: string, placeholders: PlaceholderMap = new Map()): RequestChunk[] {
  return expandPlaceholders(text, placeholders, CONVERSATION_KEYS);
}

export function formatToolsPlaceholder(id: string): string {
  return formatPlaceholder(`tools ${id}`);
}

/** Whether a chunk is the placeholder for a `tools` array whose text is stored elsewhere. */
export function isToolsPlaceholder({ id, text }: RequestChunk): boolean {
  return text === formatToolsPlaceholder(id);
}

export function getToolsChunk(
  request: readonly RequestChunk[],
  memberIndex = buildMemberIndex(request),
): RequestChunk | undefined {
  const chunkIndex = memberIndex?.get("tools");
  return typeof chunkIndex === "number" ? request[chunkIndex] : undefined;
}

/** The indexes of the conversation's chunks. */
export function getEntryChunkIndexes(memberIndex: MemberIndex | undefined): number[] {
  return (
    CONVERSATION_KEYS.map((key) => memberIndex?.get(key)).find((chunkIndexes) => Array.isArray(chunkIndexes)) ?? []
  );
}

/**
 * Changes a request's text without parsing its tools or history: `change` receives them as placeholders. The entry at
 * index `open` is expanded, and every entry retains its index; without `open`, the history is one placeholder.
 */
export function spliceRequest(
  request: readonly RequestChunk[],
  change: (text: string) => string,
  open?: number,
): RequestChunk[] {
  const memberIndex = buildMemberIndex(request);
  const [tools, chunkIndexes] = [getToolsChunk(request, memberIndex), getEntryChunkIndexes(memberIndex)];
  const placeholders = new Map<string, readonly RequestChunk[]>(tools && [[formatToolsPlaceholder(tools.id), [tools]]]);
  const entries = chunkIndexes.map((chunkIndex) => request[chunkIndex] as RequestChunk);
  if (open !== undefined) {
    for (const entry of entries)
      if (entry.id !== entries[open]?.id) placeholders.set(formatPlaceholder(entry.id), [entry]);
  } else if (entries.length > 0)
    placeholders.set(formatPlaceholder("history"), request.slice(chunkIndexes[0], (chunkIndexes.at(-1) ?? 0) + 1));
  return splitRequest(change(collapseChunks(request, placeholders)), placeholders);
}

/**
 * Whether an edit has broken a placeholder and lost its content. A user message that only mentions one does not count.
 */
export function hasDamagedPlaceholder(request: readonly RequestChunk[], body: JsonValue | undefined): boolean {
  if (!isObject(body)) return request.some(({ text }) => PLACEHOLDER_FRAGMENT_PATTERN.test(text));
  const renamed = Object.values(body).some((value) => typeof value === "string" && /^<<tools \w{14}>>$/.test(value));
  const placeholderCandidates = [body.tools, ...CONVERSATION_KEYS.flatMap((key) => asArray(body[key]))];
  return (
    renamed ||
    placeholderCandidates.some((value) => typeof value === "string" && PLACEHOLDER_FRAGMENT_PATTERN.test(value))
  );
}
