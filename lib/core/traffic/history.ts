import { buildMemberIndex, computeChunkDelta, type ChunkDelta, type RequestChunk } from "@/lib/core/json/chunks";
import { asArray, asObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import type { ParsedRequest } from "@/lib/core/run/parse-request";
import { isByModel } from "@/lib/core/surfaces/request-view";
import { SURFACES } from "@/lib/core/surfaces/surfaces";

// A request's history implies the previous requests: the same chunks, with the conversation truncated.

/** A request, as the first `length` entries of another's conversation. */
export interface HistoryPrefix {
  source: readonly RequestChunk[];
  /** The chunk indexes of the conversation entries in `source`. */
  entryIndexes: readonly number[];
  length: number;
  /** The body of the reply that it got, rebuilt from the history. */
  reply?(): string;
}

/** Each request that a history implies, then the request itself. */
export function splitHistory(source: readonly RequestChunk[], { body, view }: ParsedRequest): HistoryPrefix[] {
  const { keys, toReplyBody } = SURFACES[view.surface];
  const conversation = asObject(body)?.[keys.conversation];
  const listed = buildMemberIndex(source)?.get(keys.conversation);
  const entryIndexes = Array.isArray(listed) ? listed : [];
  const fromModel = new Set(view.items.filter(isByModel).map(({ path }) => path[1]));
  const previousPrefixes = entryIndexes.flatMap((_, length): HistoryPrefix[] => {
    if (length === 0 || !fromModel.has(length) || fromModel.has(length - 1)) return [];
    let end = length;
    while (fromModel.has(end)) end++;
    return [
      {
        source,
        entryIndexes,
        length,
        reply: () => toCompactJson(toReplyBody(asArray(conversation).slice(length, end))),
      },
    ];
  });
  return [
    ...previousPrefixes,
    { source, entryIndexes, length: typeof conversation === "string" ? 1 : entryIndexes.length },
  ];
}

/** Returns the range [from, to) of `source` chunks that the prefix omits. */
function getOmittedRange({ source, entryIndexes, length }: HistoryPrefix): [from: number, to: number] {
  const getEndIndex = (index = source.length - 1): number => index + 1;
  return [getEndIndex(entryIndexes[length - 1]), getEndIndex(entryIndexes.at(-1))];
}

function getPrefixChunks(prefix: HistoryPrefix): RequestChunk[] {
  const [from, to] = getOmittedRange(prefix);
  return prefix.source.toSpliced(from, to - from);
}

/** For two prefixes of the same request, the cost is proportional only to the chunks that `after` adds. */
export function computePrefixDelta(before: HistoryPrefix | undefined, after: HistoryPrefix): ChunkDelta {
  const getChunkIds = (chunks: readonly RequestChunk[]): string[] => chunks.map(({ id }) => id);
  if (before?.source !== after.source)
    return computeChunkDelta(getChunkIds(before ? getPrefixChunks(before) : []), getChunkIds(getPrefixChunks(after)));
  const [[retainedCount], [from, to]] = [getOmittedRange(before), getOmittedRange(after)];
  return [
    [0, retainedCount],
    ...getChunkIds(after.source.slice(retainedCount, from)),
    [retainedCount, after.source.length - to],
  ];
}
