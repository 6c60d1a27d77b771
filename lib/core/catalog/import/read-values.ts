import { createParser } from "eventsource-parser";
import { createTextError, parseJson, type TextError } from "@/lib/core/json/parse-json";
import { measureValue, type JsonValue } from "@/lib/core/json/value";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { parseLiteral, startsLikeLiteral } from "./parse-literal";
import { isCurl, readCurl, type CurlCommand } from "./read-curl";

export interface TextValues {
  values: JsonValue[];
  /** The detected syntax, as a label shown to the user. */
  spelling: string;
  /** The exact JSON text, where the text held one value as strict JSON. */
  json?: string;
  /** The path that a curl command posts to. */
  path?: string;
  origin?: string;
}

type TextValuesResult = Result<TextValues, TextError>;

const FENCE = /^(`{3,9}|~{3,9}) ?([\w-]{0,20}).{0,200}\r?\n/gm;
const NEXT_VALUE = /(?<=\n)[ \t]*(?:[[{]|(?:[$>] +)?curl(?:\.exe)?\s)/;
const DATA_LANGUAGES = /^(?:|json\w*|ya?ml|py\w*|[jt]s|javascript|typescript|text)$/i;

function relocateError(text: string, error: TextError, offset: number): TextValuesResult {
  return fail(createTextError(text, offset, error.message));
}

/** Variables and aliases can make `values` much larger than `text`. */
function checkExpandedSize(text: string, values: JsonValue[], spelling: string): TextValuesResult {
  const size = measureValue(values, LIMITS.nesting + 1);
  if (size <= LIMITS.textBytes) return ok({ values, spelling });
  const limit = size === Infinity ? `the limit of ${LIMITS.nesting} levels of nesting` : SIZE_LIMIT_LABEL;
  return fail(createTextError(text, 0, `written out in full, this is past ${limit}`));
}

function readLiterals(text: string): TextValuesResult {
  const parsed = parseLiteral(text);
  if (!parsed.ok) return parsed;
  const isJsonLines = parsed.value.length > 1 && /^\s*[[{]/.test(text);
  return checkExpandedSize(text, parsed.value, isJsonLines ? "JSON Lines" : "relaxed JSON, Python or JavaScript");
}

function readBody(text: string, { body, path, origin, toCommandOffset }: CurlCommand): TextValuesResult {
  const parsed = parseJson(body);
  const spelling = "a curl command";
  if (parsed.ok) return ok({ values: [parsed.value], spelling, json: body, path, origin });
  const relaxed = readLiterals(body);
  if (relaxed.ok) return ok({ values: relaxed.value.values, spelling, path, origin });
  return relocateError(text, parsed.error, toCommandOffset(parsed.error.offset));
}

/** Parses a curl command and any commands or bodies that follow it. */
async function readCommands(text: string): Promise<TextValuesResult> {
  const command = readCurl(text);
  if (!command.ok) return command;
  const first = readBody(text, command.value);
  const nextValueOffset = text.slice(command.value.end).search(NEXT_VALUE);
  if (!first.ok || nextValueOffset < 0) return first;
  const offset = command.value.end + nextValueOffset;
  const rest = await readValues(text.slice(offset), false);
  if (!rest.ok) return relocateError(text, rest.error, offset + rest.error.offset);
  return ok({ values: [...first.value.values, ...rest.value.values], spelling: first.value.spelling });
}

function isEventStream(text: string): boolean {
  const lines = text.slice(0, 2000).split("\n");
  const first = lines.map((line) => line.trim()).find((line) => line && !/^(?:(?:event|id|retry)?:|data:$)/.test(line));
  return /^data: ?[[{]/.test(first ?? "");
}

function readFrames(text: string): TextValuesResult {
  const frames: string[] = [];
  createParser({ onEvent: ({ data }) => frames.push(data) }).feed(`${text.trimStart()}\n\n`);
  const values: JsonValue[] = [];
  for (const data of frames.filter((frame) => /^\s*[[{]/.test(frame))) {
    const parsed = parseLiteral(data);
    if (!parsed.ok) {
      const lineStart = parsed.error.offset - parsed.error.column + 1;
      const line = data.slice(lineStart).split("\n", 1)[0] ?? "";
      return relocateError(text, parsed.error, Math.max(0, text.lastIndexOf(line)) + parsed.error.column - 1);
    }
    for (const value of parsed.value) values.push(value);
  }
  return checkExpandedSize(text, values, "event frames");
}

async function readFences(text: string): Promise<TextValuesResult | undefined> {
  const blocks: TextValues[] = [];
  const fence = new RegExp(FENCE);
  for (let opening = fence.exec(text); opening; opening = fence.exec(text)) {
    const start = fence.lastIndex;
    const closing = text.indexOf(`\n${opening[1]}`, start - 1);
    const block = text.slice(start, closing < 0 ? undefined : closing);
    fence.lastIndex = closing < 0 ? text.length : closing + 2;
    if (!DATA_LANGUAGES.test(opening[2] ?? "") && !isCurl(block)) continue;
    const result = await readValues(block, false);
    if (!result.ok) return relocateError(text, result.error, start + result.error.offset);
    // Unlike JSON, truncated YAML can still be valid.
    if (closing < 0 && result.value.spelling === "YAML") {
      return fail(createTextError(text, text.length, "the text ends too early; the code fence is not closed"));
    }
    blocks.push(result.value);
  }
  if (!blocks[0]) return undefined;
  const onlyBlock = blocks.length === 1 ? blocks[0] : undefined;
  return ok({
    ...onlyBlock,
    values: blocks.flatMap(({ values }) => values),
    spelling: `${blocks[0].spelling} in Markdown`,
  });
}

/**
 * Parses the values in `text`. Its first characters select the parser, so invalid JSON is never reinterpreted as
 * another format.
 */
export async function readValues(text: string, mayBeMarkdown = true): Promise<TextValuesResult> {
  if (/^\s*[[{"]/.test(text)) {
    const parsed = parseJson(text);
    if (parsed.ok) return ok({ values: [parsed.value], spelling: "JSON", json: text });
  }
  if (isCurl(text)) return readCommands(text);
  if (isEventStream(text)) return readFrames(text);
  if (startsLikeLiteral(text)) return readLiterals(text);
  const fenced = mayBeMarkdown ? await readFences(text) : undefined;
  if (fenced) return fenced;
  const parsed = (await import("./parse-yaml")).parseYaml(text);
  return parsed.ok ? checkExpandedSize(text, parsed.value, "YAML") : parsed;
}
