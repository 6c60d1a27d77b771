import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { isObject, type JsonObject } from "@/lib/core/json/value";
import type { LogFormat, LogSink } from "@/lib/core/traffic/formats/log-format";
import { readLineBatches } from "@/lib/core/traffic/log-file";
import { createRedactor } from "@/lib/core/traffic/redact-traffic";
import { hashText } from "@/lib/core/util/ids";
import { claudeTranscriptFormat } from "./claude-transcript";
import { codexTranscriptFormat } from "./codex-transcript";
import type { TranscriptFormat, TranscriptSanitizer } from "./transcript";

const FORMATS = [claudeTranscriptFormat, codexTranscriptFormat];
const DETECTION_ROW_COUNT = 5;
const MAX_TEXT_LENGTH = 120;

/** Conversations are compared by title, so a shortened `message` ends with a hash of all of it. */
export function createTitle(message: string): string {
  if (message.length <= MAX_TEXT_LENGTH) return message;
  return `${structuredClone(message.slice(0, MAX_TEXT_LENGTH))}… #${hashText(message).slice(-5)}`;
}

/** Use one per log. */
export function createTranscriptSanitizer(): TranscriptSanitizer {
  const { maskText } = createRedactor();
  const names = new Map<string, string>();
  const tools = new Map<string, ToolDefinition>();
  // A slice would keep all of a long text in memory, unless it is copied.
  const sanitizeText = (text: string): string => text && structuredClone(maskText(text).slice(0, MAX_TEXT_LENGTH));
  const sanitizeName = (name: string): string => names.getOrInsertComputed(name, sanitizeText);
  return {
    sanitizeText,
    sanitizeTitle: (message) => message && createTitle(maskText(message)),
    sanitizeName,
    internTool: (tool) =>
      tools.getOrInsertComputed(JSON.stringify(tool), () => ({ ...tool, name: sanitizeName(tool.name) })),
  };
}

/** Token counts fit in a double, so this skips the scan for inexact numbers that `parseJson` makes. */
function parseRow(line: string): JsonObject | undefined {
  try {
    const row: unknown = JSON.parse(line);
    return isObject(row) ? row : undefined;
  } catch {
    return undefined;
  }
}

function toLogFormat(format: TranscriptFormat): LogFormat {
  async function read(chunks: AsyncIterable<string>, sink: LogSink): Promise<void> {
    const reader = format.createReader(sink.sanitizer);
    let lineNumber = 0;
    try {
      for await (const lines of readLineBatches(chunks)) {
        for (const line of lines) {
          lineNumber++;
          if (line.trim() === "") continue;
          const row = parseRow(line);
          const status = row ? reader.readRow(row) : "damaged";
          if (status === "read") continue;
          const location = `line ${lineNumber}`;
          if (status === "damaged") sink.reportOmission({ kind: "damaged-line", count: 1, location, incomplete: true });
          else {
            // Counted across files, since every file of a new version has them.
            const type = sink.sanitizer.sanitizeName(JSON.stringify(row?.type ?? null));
            sink.reportOmission({
              kind: "unknown-row",
              count: 1,
              file: undefined,
              location: `type ${type}`,
              incomplete: false,
            });
          }
        }
      }
    } finally {
      for (const transcript of reader.getTranscripts()) sink.addTranscript(transcript);
    }
  }
  const matchesLine = (line: string): boolean => format.matchesRow(parseRow(line) ?? {});
  return {
    matches: (start) =>
      format.firstRowPattern.test(start) || start.split(/[\r\n]+/, DETECTION_ROW_COUNT).some(matchesLine),
    read,
  };
}

export const TRANSCRIPT_FORMATS = FORMATS.map(toLogFormat);

/** Whether an agent keeps the file at `path` among its transcripts, for another purpose. */
export const isAuxiliaryPath = (path: string): boolean =>
  FORMATS.some(({ auxiliaryPath }) => auxiliaryPath?.test(path));
