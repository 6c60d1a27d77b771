import { createFileDecoder, describeEncodingError } from "@/lib/core/catalog/import/decode-file";
import { LIMITS } from "@/lib/core/util/limits";

export interface LogFile {
  name: string;
  /** May be called only once. */
  bytes(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

const MAX_LOG_BYTES = 4e9;
/** The limit, in characters, for any text that is parsed as a whole: a line, an entry or an export. */
export const MAX_ENTRY_LENGTH = 3 * LIMITS.textBytes;
export const FORMAT_DETECTION_BYTES = 65_536;

const BLOB_READ_BYTES = 4 * 1024 * 1024;

/**
 * Starts to read `blob` at once, and stays one read ahead of the consumer. Each read is a round trip to another process,
 * so it is much larger than those of `blob.stream()`.
 */
export function readBlobChunks(blob: Blob): AsyncGenerator<Uint8Array> {
  function startRead(start: number): Promise<Uint8Array> {
    const read = (blob.size > BLOB_READ_BYTES ? blob.slice(start, start + BLOB_READ_BYTES) : blob).bytes();
    // The consumer may stop before it awaits this read.
    read.catch(() => undefined);
    return read;
  }
  let pendingRead = startRead(0);
  return (async function* () {
    for (let start = 0; start < blob.size;) {
      const bytes = await pendingRead;
      if ((start += BLOB_READ_BYTES) < blob.size) pendingRead = startRead(start);
      // One character outside Latin-1 doubles the size of its decoded chunk, and slows parsing it.
      for (let offset = 0; offset < bytes.length; offset += FORMAT_DETECTION_BYTES)
        yield bytes.subarray(offset, offset + FORMAT_DETECTION_BYTES);
    }
  })();
}

/** A browser's file, or any other blob. */
export const createBlobLogFile = (name: string, blob: Blob): LogFile => ({ name, bytes: () => readBlobChunks(blob) });

/** Yields the text of `file` in chunks. The first has at least `FORMAT_DETECTION_BYTES`, or all of the file. */
export async function* readTextChunks(file: LogFile): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let size = 0;
  const startChunks: Uint8Array[] = [];
  const joinStart = async (): Promise<Uint8Array> =>
    startChunks.length === 1 ? (startChunks[0] as Uint8Array) : new Blob(startChunks as BlobPart[]).bytes();
  function decodeChunk(bytes: Uint8Array): string {
    const isFirstChunk = !decoder;
    try {
      // Never flushed: a character that a truncated file splits belongs to a line that is reported as damaged.
      return (decoder ??= createFileDecoder(bytes)).decode(bytes, { stream: true });
    } catch {
      throw new Error(describeEncodingError(isFirstChunk ? bytes : new Uint8Array(), "It"));
    }
  }
  for await (const chunk of file.bytes()) {
    if ((size += chunk.length) > MAX_LOG_BYTES) throw new Error("It is over the limit of 4 GB for a log.");
    if (decoder) yield decodeChunk(chunk);
    else if (startChunks.push(chunk) && size >= FORMAT_DETECTION_BYTES) yield decodeChunk(await joinStart());
  }
  if (!decoder) yield decodeChunk(await joinStart());
}

function splitLines(text: string): string[] {
  if (text.includes("\r")) return text.split(/\r\n?|\n/);
  // On long lines, `indexOf` is faster than `split`.
  const lines: string[] = [];
  let start = 0;
  for (let end; (end = text.indexOf("\n", start)) >= 0; start = end + 1) lines.push(text.slice(start, end));
  lines.push(text.slice(start));
  return lines;
}

/** Yields the lines that each chunk completes, since awaiting each line would take longer than parsing it. */
export async function* readLineBatches(chunks: AsyncIterable<string>): AsyncGenerator<string[]> {
  let [partialLine, endsWithCarriageReturn] = ["", false];
  for await (const chunk of chunks) {
    const text = chunk.slice(endsWithCarriageReturn && chunk[0] === "\n" ? 1 : 0);
    const lines = splitLines(text);
    endsWithCarriageReturn = chunk.endsWith("\r");
    lines[0] = partialLine + lines[0];
    if (lines[0].length > MAX_ENTRY_LENGTH) throw new Error("A line is over the limit of 96 MB.");
    partialLine = lines.pop() ?? "";
    yield lines;
  }
  yield [partialLine];
}

export async function* readLines(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const lines of readLineBatches(chunks)) yield* lines;
}

export async function readFullText(chunks: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const chunk of chunks)
    if ((text += chunk).length > MAX_ENTRY_LENGTH) throw new Error("It is over the limit of 96 MB for its format.");
  return text;
}

/**
 * Modification time is the only record of request order in a directory. Ties, which copying can cause, are broken by
 * name.
 */
export function sortByModifiedTime<File extends { name: string; lastModified: number }>(
  files: readonly File[],
): File[] {
  return files.toSorted(
    (a, b) => a.lastModified - b.lastModified || a.name.localeCompare(b.name, "en", { numeric: true }),
  );
}
