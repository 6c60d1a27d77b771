import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { formatPlural } from "@/lib/core/util/numbers";
import { fail, getErrorMessage, ok, type Result } from "@/lib/core/util/result";
import { classifyCall } from "./api-url";
import { claudeTapFormat } from "./formats/claude-tap";
import { harFormat } from "./formats/har";
import type { DirectoryFormat, LogFormat, LogSink } from "./formats/log-format";
import { rawBodiesFormat } from "./formats/raw-bodies";
import { containsLogEntry, textLogFormat } from "./formats/text-log";
import { FORMAT_DETECTION_BYTES, readTextChunks, type LogFile } from "./log-file";
import { createExchangeConverter } from "./logged-exchange";
import { addOmission, type Omission } from "./omissions";
import { isRecording, type RecordedExchange } from "./recording-format";
import { createTranscriptSanitizer, isAuxiliaryPath, TRANSCRIPT_FORMATS } from "./transcripts/read-transcript";
import type { Transcript } from "./transcripts/transcript";
import { createRecordingReader } from "./recording-reader";

async function* encodeChunks(chunks: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  for await (const chunk of chunks) yield encoder.encode(chunk);
}

/** Deferlab's own recording, whose secrets were removed when it was written. */
const recordingFormat: LogFormat = {
  matches: isRecording,
  async read(chunks, sink) {
    const reader = createRecordingReader();
    for await (const exchange of reader.read(encodeChunks(chunks))) sink.addExchange(exchange);
    for (const omission of reader.omissions) sink.reportOmission(omission);
  },
};

export interface Log {
  /** In the order sent. */
  exchanges: RecordedExchange[];
  /** Each has at least one turn, and no turn is in two. */
  transcripts: Transcript[];
  omissions: Omission[];
}

/** A file that none of these matches is read with `textLogFormat`. */
const LOG_FORMATS: LogFormat[] = [recordingFormat, ...TRANSCRIPT_FORMATS, claudeTapFormat, harFormat];
const DIRECTORY_FORMATS: DirectoryFormat[] = [rawBodiesFormat];

const MAX_REQUEST_COUNT = 100_000;
/** A comment or a Markdown fence above the log. */
const PREAMBLE_PATTERN = /^(?:\s*(?:#|\/\/|```).*)+(?=\s*\{)/;

function findLogFormat(start: string): LogFormat | undefined {
  const text = start.slice(0, FORMAT_DETECTION_BYTES).replace(PREAMBLE_PATTERN, "");
  return LOG_FORMATS.find((format) => format.matches(text));
}

/** Whether `text` is a traffic log, as opposed to a catalog or bare requests. */
export function isLog(text: string): boolean {
  return findLogFormat(text) !== undefined || containsLogEntry(text);
}

/** Whether `start`, the beginning of a file, identifies it as a log or a transcript. */
export const hasLogFormat = (start: string): boolean => findLogFormat(start) !== undefined;

export const isEmptyLog = ({ exchanges, transcripts }: Log): boolean => exchanges.length + transcripts.length === 0;

/** What the sinks of all files share. */
interface LogState extends Pick<LogSink, "convertExchange" | "sanitizer"> {
  log: Log;
  turnKeys: Set<string>;
}

function createSink({ log, convertExchange, sanitizer, turnKeys }: LogState, file?: string): LogSink {
  const sink: LogSink = {
    convertExchange,
    sanitizer,
    addTranscript(transcript) {
      const turns = transcript.turns.filter(({ key }) => !turnKeys.has(key) && turnKeys.add(key));
      if (turns.length > 0) log.transcripts.push({ ...transcript, turns });
    },
    reportOmission: (omission) => addOmission(log.omissions, { file, ...omission }),
    addExchange(exchange) {
      if (log.exchanges.length === MAX_REQUEST_COUNT)
        throw new Error(`It takes the log over the limit of ${formatPlural(MAX_REQUEST_COUNT, "request")}.`);
      log.exchanges.push(exchange);
    },
    addCall(call, location) {
      const { method = "POST", url, request } = call;
      const kind = method.toUpperCase() !== "POST" ? "other-call" : url ? classifyCall(url, request) : "model";
      if (kind === "model" && request) return sink.addExchange(convertExchange(call));
      const incomplete = kind !== "other-call";
      sink.reportOmission({ kind: kind === "model" ? "missing-body" : kind, count: 1, location, incomplete });
    },
  };
  return sink;
}

/** Returns the length of the text that was read, or undefined for a transcript. */
async function readLogFile(file: LogFile, sink: LogSink): Promise<number | undefined> {
  const rest = readTextChunks(file);
  const start = String((await rest.next()).value);
  const format = findLogFormat(start);
  let length = start.length;
  async function* readChunks(): AsyncGenerator<string> {
    yield format ? start.replace(PREAMBLE_PATTERN, "") : start;
    for await (const chunk of rest) {
      length += chunk.length;
      yield chunk;
    }
  }
  await (format ?? textLogFormat).read(readChunks(), sink);
  return format && TRANSCRIPT_FORMATS.includes(format) ? undefined : length;
}

/**
 * Reads the exchanges in `files`, and reports all that it skips. Files are streamed, and only their distinct chunks are
 * retained. Fails only if a file cannot be read and no exchange was.
 */
export async function readLog(files: readonly LogFile[]): Promise<Result<Log>> {
  const log: Log = { exchanges: [], transcripts: [], omissions: [] };
  const state = {
    log,
    convertExchange: createExchangeConverter(),
    sanitizer: createTranscriptSanitizer(),
    turnKeys: new Set<string>(),
  };
  const filesByFormat = Map.groupBy(files, ({ name }) => DIRECTORY_FORMATS.find((format) => format.matches(name)));
  // These come last, so that they are skipped only among transcripts.
  const isAuxiliary = ({ name }: LogFile): boolean => isAuxiliaryPath(name) && !name.endsWith(".jsonl");
  const { main = [], auxiliary = [] } = Object.groupBy(filesByFormat.get(undefined) ?? [], (file) =>
    isAuxiliary(file) ? "auxiliary" : "main",
  );
  for (const file of [...main, ...auxiliary]) {
    if (log.transcripts.length > 0 && isAuxiliary(file)) continue;
    const sink = createSink(state, file.name);
    const previousCount = log.exchanges.length;
    try {
      const length = await readLogFile(file, sink);
      if (length === undefined || log.exchanges.length > previousCount) continue;
      if (length > LIMITS.textBytes)
        throw new Error(`It holds no model request, and is larger than ${SIZE_LIMIT_LABEL} for a catalog.`);
      if (files.length > 1)
        sink.reportOmission({
          kind: "non-request-file",
          count: 1,
          file: undefined,
          location: file.name,
          incomplete: false,
        });
    } catch (error) {
      sink.reportOmission({ kind: "unreadable-file", count: 1, reason: getErrorMessage(error), incomplete: true });
    }
  }
  try {
    for (const [format, formatFiles] of filesByFormat) await format?.read(formatFiles, createSink(state));
  } catch (error) {
    return fail(getErrorMessage(error));
  }
  const unreadable = log.omissions.find(({ kind }) => kind === "unreadable-file");
  if (unreadable && isEmptyLog(log)) return fail(`${unreadable.file}: ${unreadable.reason}`);
  if (log.exchanges.every(({ at: timestamp }) => timestamp > 0)) log.exchanges.sort((a, b) => a.at - b.at);
  return ok(log);
}
