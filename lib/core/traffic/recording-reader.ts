import { inflateSync, strFromU8 } from "fflate";
import { createChunk, type ChunkDelta, type RequestChunk } from "@/lib/core/json/chunks";
import { LIMITS } from "@/lib/core/util/limits";
import { formatBytes, formatCount } from "@/lib/core/util/numbers";
import { classifyCall } from "./api-url";
import { addOmission, type Omission } from "./omissions";
import {
  headersSchema,
  lineSchema,
  RECORDING_VERSION,
  type RecordedExchange,
  type RecordingLine,
} from "./recording-format";

export interface RecordingReader {
  /**
   * Yields the exchanges in `bytes`, which start at `offset`. An incomplete last line is left for the next call. Throws
   * only for a newer format version or a line over the size limit.
   */
  read(bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<RecordedExchange>;
  /** The number of bytes consumed, excluding an incomplete last line. */
  readonly offset: number;
  /** What the recorder skipped or lost, and what could not be read so far. */
  readonly omissions: Omission[];
}

/** A body of the largest size, with every character escaped. */
const MAX_LINE_BYTES = 6 * LIMITS.textBytes;
const MAX_LIST_LENGTH = 1_000_000;
const NEWLINE = 10;
/** Replaces a text whose line is damaged, so that a later list that no longer has it can still be read. */
const LOST_CHUNK = createChunk("");

function requireValue<Value>(value: Value | undefined | false): Value {
  if (value === undefined || value === false)
    throw new Error("Malformed recording line: invalid syntax, unknown ID or size over the limit.");
  return value;
}

export function createRecordingReader(): RecordingReader {
  const texts = new Map<string, RequestChunk>();
  const lists = new Map<string, RequestChunk[]>();
  const editedChunks = new Set<RequestChunk>();
  const decoder = new TextDecoder();
  const omissions: Omission[] = [];
  let [offset, lineNumber] = [0, 0];
  /** The last `incomplete` line. A download repeats it, with the latest count. */
  let recorderLoss: Omission | undefined;
  /** Whether the input so far ends inside an exchange: in a line, or after its texts. */
  let isTruncated = false;

  function resolveChunks(name: string, base: string | undefined, delta: ChunkDelta): RequestChunk[] {
    requireValue(delta.reduce((total, part) => total + (typeof part === "string" ? 1 : part[1]), 0) <= MAX_LIST_LENGTH);
    const baseChunks = base === undefined ? [] : requireValue(lists.get(base));
    const chunks: RequestChunk[] = [];
    for (const part of delta) {
      if (typeof part === "string") chunks.push(texts.get(part) ?? LOST_CHUNK);
      else for (const chunk of baseChunks.slice(part[0], part[0] + part[1])) chunks.push(chunk);
    }
    lists.set(name, chunks);
    requireValue(!chunks.includes(LOST_CHUNK));
    requireValue(chunks.reduce((total, { text }) => total + text.length, 0) <= 2 * LIMITS.textBytes);
    return chunks;
  }

  function storeText(id: string, text: string): void {
    const chunk = createChunk(text);
    texts.set(id, chunk);
    if (chunk.id !== id) editedChunks.add(chunk);
  }

  function reportLoss(kind: Omission["kind"], reason?: string): void {
    addOmission(omissions, { kind, count: 1, location: `line ${formatCount(lineNumber)}`, reason, incomplete: true });
  }

  function reportSkippedCall(location: string): void {
    const [method, path = ""] = location.split(" ");
    const incomplete = method === "POST" && classifyCall(path, "") !== "other-call";
    addOmission(omissions, { kind: incomplete ? "unread-call" : "other-call", count: 1, location, incomplete });
  }

  function applyLine(line: Exclude<RecordingLine, { deferlab: string }>): RecordedExchange | undefined {
    if ("exchange" in line) {
      const { exchange: id, base, request, headers, response, ...metadata } = line;
      const exchange = {
        ...metadata,
        id,
        request: resolveChunks(id, base, request),
        headers: headersSchema.parse(JSON.parse(texts.get(headers)?.text ?? "{}")),
        response: texts.get(response) ?? LOST_CHUNK,
      };
      if (!texts.has(response)) exchange.omitted ??= "The reply was on a damaged line.";
      if (exchange.omitted) reportLoss("missing-body", exchange.omitted);
      return exchange;
    }
    if ("incomplete" in line)
      recorderLoss = { kind: "lost-exchange", count: line.lostCount, reason: line.incomplete, incomplete: true };
    else if ("skipped" in line && line.rejectedWith)
      reportLoss("lost-exchange", `Deferlab's limits rejected ${line.skipped} with status ${line.rejectedWith}.`);
    else if ("skipped" in line) reportSkippedCall(line.skipped);
    else if ("text" in line) storeText(line.id, line.text);
    else if ("deflated" in line) {
      requireValue(line.bytes <= 2 * LIMITS.textBytes);
      const bytes = inflateSync(Uint8Array.fromBase64(line.deflated), { out: new Uint8Array(line.bytes) });
      storeText(line.id, strFromU8(bytes));
    } else {
      const parts = resolveChunks(line.id, line.base, line.parts);
      // Unlike `join`, concatenation with `+` copies nothing until the text is read.
      const text = parts.reduce((fullText, part) => fullText + part.text, "");
      // Someone may have edited a part by hand, to take something out.
      texts.set(line.id, parts.some((part) => editedChunks.has(part)) ? createChunk(text) : { id: line.id, text });
    }
    return undefined;
  }

  function parseLine(chunks: Uint8Array[]): RecordingLine | "blank" | undefined {
    const text = chunks.map((chunk, index) => decoder.decode(chunk, { stream: index < chunks.length - 1 })).join("");
    try {
      return text.trim() === "" ? "blank" : lineSchema.parse(JSON.parse(text));
    } catch {
      return undefined;
    }
  }

  function consumeLine(line: RecordingLine | "blank" | undefined, size: number): RecordedExchange[] {
    if (typeof line === "object" && "deferlab" in line && line.version > RECORDING_VERSION) {
      throw new Error(
        `This recording is of version ${line.version}, which a later Deferlab wrote. Upgrade to read it.`,
      );
    }
    offset += size;
    lineNumber++;
    if (line === "blank") return [];
    isTruncated = line !== undefined && "id" in line;
    if (line && "deferlab" in line) return [];
    try {
      const exchange = applyLine(requireValue(line));
      return exchange ? [exchange] : [];
    } catch {
      if (line && "exchange" in line) reportLoss("lost-exchange", "Part of the request was on a damaged line.");
      else reportLoss("damaged-line");
      return [];
    }
  }

  return {
    get offset() {
      return offset;
    },
    get omissions() {
      const reason = "The file ends in the middle of an exchange.";
      const truncation: Omission | false = isTruncated && { kind: "lost-exchange", reason, incomplete: true };
      return [...omissions, truncation, recorderLoss].flatMap((each) => (each ? { ...each } : []));
    },
    async *read(bytes) {
      let [lineChunks, size]: [Uint8Array[], number] = [[], 0];
      for await (const chunk of bytes) {
        for (let start = 0; start < chunk.length;) {
          const end = chunk.indexOf(NEWLINE, start) + 1;
          const part = chunk.subarray(start, end || chunk.length);
          lineChunks.push(part);
          size += part.length;
          start += part.length;
          if (size > MAX_LINE_BYTES)
            throw new Error(`A line of this recording is over the limit of ${formatBytes(MAX_LINE_BYTES)}.`);
          if (end === 0) break;
          for (const exchange of consumeLine(parseLine(lineChunks), size)) yield exchange;
          [lineChunks, size] = [[], 0];
        }
      }
      const last = parseLine(lineChunks);
      if (!last) isTruncated = true;
      else if (last !== "blank") yield* consumeLine(last, size);
    },
  };
}
