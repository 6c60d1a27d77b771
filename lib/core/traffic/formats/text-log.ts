import { describeTextError, tryParseJson } from "@/lib/core/json/parse-json";
import { isObject } from "@/lib/core/json/value";
import { toCompactJson, toPrettyJson } from "@/lib/core/json/write-json";
import { containsConversation, findRequests } from "@/lib/core/traffic/find-requests";
import { MAX_ENTRY_LENGTH, readLines } from "@/lib/core/traffic/log-file";
import { parseTimestamp, type LoggedExchange } from "@/lib/core/traffic/logged-exchange";
import type { FoundRequest } from "@/lib/core/traffic/requests-in-value";
import { formatCount } from "@/lib/core/util/numbers";
import { readLogEntry } from "./log-entry";
import type { LogFormat, LogSink } from "./log-format";

/** One line, or the lines of one pretty-printed object. */
interface TextBlock {
  lineNumber: number;
  source: string;
  /** `source` without each line's leading timestamp. */
  text: string;
  timestamp?: string;
}

const TIMESTAMP_PATTERN = /^\[?(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)\]?[ \t]/;
/** Part of a JSON object, as opposed to a program's own message. */
const JSON_FRAGMENT_PATTERN = /^\s*\{|"\s*:\s*["[{]|["\d\]}]\}\s*$/;
/** A blank line, a Markdown fence, or a bracket of an array of entries. */
const FILLER_PATTERN = /^\s*(?:[[\],]|```\w*)?\s*$/;

/** Returns a function that takes each line, then undefined, and returns the blocks that this completes. */
function createBlockSplitter(): (line?: string) => TextBlock[] {
  let open: (TextBlock & { indent: number }) | undefined;
  let lineNumber = 0;
  return (source) => {
    const completed = open ? [open] : [];
    if (source === undefined) return completed;
    lineNumber++;
    const [prefix = "", timestamp] = TIMESTAMP_PATTERN.exec(source) ?? [];
    const text = source.slice(prefix.length);
    const indent = text.search(/\S/);
    if (open && (indent < 0 || indent > open.indent || /["}]/.test(text.charAt(indent)))) {
      open.source += `\n${source}`;
      open.text += `\n${text}`;
      if (open.source.length > MAX_ENTRY_LENGTH) throw new Error("An entry is over the limit of 96 MB.");
      if (indent > open.indent || text[indent] !== "}") return [];
      open = undefined;
      return completed;
    }
    const block = { lineNumber, source, text, timestamp, indent };
    open = text.trimEnd().endsWith("{") ? block : undefined;
    return open ? completed : [...completed, block];
  };
}

/** The log entries in `block`, which may follow a logger's prefix, or be an array. */
function readBlockEntries({ text, timestamp }: TextBlock): LoggedExchange[] {
  if (!text.includes('"request"')) return [];
  const json = text.slice(Math.max(0, text.search(/(?:\[\s*)?\{\s*"/)), text.lastIndexOf("}") + 1);
  const isArray = json.startsWith("[");
  const value = tryParseJson(isArray ? `${json}]` : json) ?? null;
  const entries = Array.isArray(value)
    ? value.map((entry) => readLogEntry(entry, toCompactJson(entry)))
    : [readLogEntry(value, json)];
  return entries.flatMap((entry) =>
    entry ? { ...entry, at: entry.at ?? parseTimestamp(timestamp?.replace(",", ".")) } : [],
  );
}

export function containsLogEntry(text: string): boolean {
  if (!text.includes('"request"')) return false;
  const splitBlocks = createBlockSplitter();
  return [...text.split(/\r\n?|\n/), undefined].some((line) =>
    splitBlocks(line).some((block) => readBlockEntries(block).length > 0),
  );
}

function addRequests(requests: FoundRequest[], sink: LogSink): void {
  for (const { body, exact, url = "" } of requests)
    sink.addExchange(sink.convertExchange({ url, headers: {}, request: exact ?? toPrettyJson(body) }));
}

/** Reads a block that is not a log entry: a bare request, a damaged entry, or other text. */
async function readOtherBlock({ text, lineNumber }: TextBlock, sink: LogSink): Promise<void> {
  if (FILLER_PATTERN.test(text)) return;
  const isJson = tryParseJson(text.slice(Math.max(0, text.indexOf("{")))) !== undefined;
  const isFragment = !isJson && JSON_FRAGMENT_PATTERN.test(text);
  // A damaged entry may still contain its request, which must not pass for a request that has no reply.
  const found = isFragment && /"(?:request|response)"\s*:/.test(text) ? undefined : await findRequests(text);
  if (found?.ok && found.value.length > 0) return addRequests(found.value, sink);
  const incomplete = isFragment || (!found?.ok && containsConversation(text));
  const location = `line ${formatCount(lineNumber)}`;
  sink.reportOmission({ kind: incomplete ? "damaged-line" : "non-request-line", count: 1, location, incomplete });
}

/**
 * Any text. It is read block by block if it has a log entry or starts with a line of JSON. Otherwise it is read as one
 * text of request bodies, commands or code, which have no responses.
 */
export const textLogFormat: LogFormat = {
  matches: () => true,
  async read(chunks, sink) {
    const splitBlocks = createBlockSplitter();
    const pendingBlocks: TextBlock[] = [];
    let [isLog, pendingLength] = [false, 0];
    async function readBlock(block: TextBlock): Promise<void> {
      const entries = readBlockEntries(block);
      isLog ||=
        entries.length > 0 || (pendingLength === 0 && !block.text.includes("\n") && isObject(tryParseJson(block.text)));
      if (entries.length === 0) pendingBlocks.push(block);
      if (isLog) for (const pending of pendingBlocks.splice(0)) await readOtherBlock(pending, sink);
      else if ((pendingLength += block.source.trim().length) > MAX_ENTRY_LENGTH)
        throw new Error("It is over 96 MB, and neither JSON Lines nor HAR.");
      for (const entry of entries) sink.addCall(entry, `line ${formatCount(block.lineNumber)}`);
    }
    for await (const line of readLines(chunks)) for (const block of splitBlocks(line)) await readBlock(block);
    for (const block of splitBlocks()) await readBlock(block);
    if (isLog) return;

    const text = pendingBlocks.map(({ source }) => source).join("\n");
    const found = await findRequests(text);
    if (found.ok) addRequests(found.value, sink);
    else if (containsConversation(text)) throw new Error(`${describeTextError(found.error)}.`);
  },
};
