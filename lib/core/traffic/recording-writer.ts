import { deflateSync, strToU8 } from "fflate";
import { LRUCache } from "lru-cache";
import { computeChunkDelta, createChunk, type ChunkDelta, type RequestChunk } from "@/lib/core/json/chunks";
import { createRandomId } from "@/lib/core/util/ids";
import { createSecretMasker } from "./mask-secrets";
import type { ExchangeMetadata, RecordingLine } from "./recording-format";
import { createSplitter } from "./recording-splitter";
import { createRedactor } from "./redact-traffic";

export interface ExchangeText extends ExchangeMetadata {
  headers: Record<string, string>;
  request: string;
  response: string;
}

/** Returns the lines to append for `exchange`, redacted. `isRejected` says that its response is an error. */
export type RecordingWriter = (
  exchange: ExchangeText | Extract<RecordingLine, { skipped: string }>,
  credentials?: string[],
  isRejected?: boolean,
) => string;

/** The total length of the ID lists that are retained as bases for deltas. */
const MAX_BASE_IDS = 1_000_000;
/**
 * Above this count, the set of stored IDs is cleared, which bounds memory at the cost of duplicates in the recording.
 */
const MAX_TRACKED_IDS = 200_000;
const MIN_PART_LENGTH = 256;
/** Between two objects of a list, such as tools, and between paragraphs. */
const PART_DELIMITER = /\}\s*,\s*(?=\{)|\\n\\n/g;

interface IdList {
  name: string;
  ids: string[];
}

interface ChunkKind {
  isEventStream?: boolean;
  isPart?: boolean;
}

/** Content-defined splitting, so that a small change to `text` leaves most parts unchanged. */
function splitIntoParts(text: string): string[] {
  const offsets = [0];
  for (const { index, 0: delimiter } of text.matchAll(PART_DELIMITER)) {
    if (index - (offsets.at(-1) ?? 0) >= MIN_PART_LENGTH) offsets.push(index + delimiter.length);
  }
  return offsets.map((offset, index) => text.slice(offset, offsets[index + 1]));
}

/** Only the IDs after the common prefix are searched for in `base`, which keeps a long conversation fast. */
function encodeDelta(ids: string[], base?: IdList): { base?: string; delta: ChunkDelta } {
  const baseIds = base?.ids ?? [];
  let prefixLength = 0;
  while (prefixLength < ids.length && ids[prefixLength] === baseIds[prefixLength]) prefixLength++;
  const delta: ChunkDelta = computeChunkDelta(baseIds.slice(prefixLength), ids.slice(prefixLength)).map((part) =>
    typeof part === "string" ? part : [part[0] + prefixLength, part[1]],
  );
  return { base: base?.name, delta: prefixLength > 0 ? [[0, prefixLength], ...delta] : delta };
}

export function createRecordingWriter(maskKey?: string): RecordingWriter {
  /** Maps each stored chunk's ID to the index of the list that introduced it, or to -1. */
  const stored = new Map<string, number>();
  const lists = new LRUCache<number, IdList>({
    maxSize: MAX_BASE_IDS,
    sizeCalculation: ({ ids }) => ids.length + 100,
  });
  let listCount = 0;
  const [splitIntoChunks, redactor] = [
    createSplitter(),
    createRedactor("prompt_cache_key", createSecretMasker(maskKey)),
  ];
  let lines: RecordingLine[] = [];

  /**
   * Stores the new `chunks`, and encodes the list as a delta. Its base is one of the two latest lists that introduced any
   * of `chunks`: a request's predecessor, or a request of another conversation that had the same new tools first.
   */
  function storeList(name: string, chunks: RequestChunk[], kind: ChunkKind): { base?: string; delta: ChunkDelta } {
    const listIndex = listCount++;
    let [latest, secondLatest] = [-1, -1];
    const ids = chunks.map((chunk) => {
      const sourceIndex = stored.get(chunk.id) ?? listIndex;
      if (sourceIndex === listIndex) stored.set(storeChunk(chunk, kind), listIndex);
      else if (sourceIndex > latest) [latest, secondLatest] = [sourceIndex, latest];
      else if (sourceIndex < latest) secondLatest = Math.max(secondLatest, sourceIndex);
      return chunk.id;
    });
    const [first, second] = [encodeDelta(ids, lists.get(latest)), encodeDelta(ids, lists.get(secondLatest))];
    lists.set(listIndex, { name, ids });
    return second.delta.length < first.delta.length ? second : first;
  }

  function storeChunk({ id, text }: RequestChunk, kind: ChunkKind = {}): string {
    if (stored.has(id)) return id;
    const parts = kind.isPart ? [text] : splitIntoParts(text);
    if (parts.length > 1) {
      const { base, delta } = storeList(id, parts.map(createChunk), { ...kind, isPart: true });
      lines.push({ id, base, parts: delta });
    } else if (kind.isEventStream && text.length > 2 * MIN_PART_LENGTH) {
      // Compress event streams: each event repeats about 100 characters of framing for a few characters of text.
      const bytes = strToU8(text);
      lines.push({ id, deflated: deflateSync(bytes).toBase64(), bytes: bytes.length });
    } else lines.push({ id, text });
    stored.set(id, -1);
    return id;
  }

  return (input, credentials = [], isRejected = false) => {
    redactor.addCredentials(credentials);
    if ("skipped" in input) return `${JSON.stringify({ ...input, skipped: redactor.maskText(input.skipped) })}\n`;
    if (stored.size > MAX_TRACKED_IDS) stored.clear();
    lines = [];
    const { headers, request, response, ...metadata } = input;
    const exchange = createRandomId(12);
    const { base, delta } = storeList(exchange, redactor.redactRequest(splitIntoChunks(request)), {});
    const responseText = redactor.redactResponse(response, isRejected ? credentials : undefined);
    const texts = {
      headers: storeChunk(createChunk(JSON.stringify(redactor.maskHeaders(headers)))),
      response: storeChunk(createChunk(responseText), { isEventStream: metadata.streamed }),
    };
    const [path, responseHeaders] = [redactor.maskText(metadata.path), redactor.maskHeaders(metadata.responseHeaders)];
    lines.push({ exchange, ...metadata, path, responseHeaders, base, request: delta, ...texts });
    return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  };
}
