import { printParseErrorCode, visit } from "jsonc-parser";
import { LIMITS } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { getLineAndColumn, isClosingBracket, isOpeningBracket, skipLiteral, skipString, type Span } from "./scan";
import { ExactNumber, isObject, setKey, type JsonValue } from "./value";

export interface TextError {
  message: string;
  offset: number;
  line: number;
  column: number;
}

const PARSE_ERROR_MESSAGES: Record<string, string> = {
  InvalidSymbol: "this is not a JSON value",
  InvalidNumberFormat: "this is not a JSON number",
  PropertyNameExpected: "a key in double quotes is expected",
  ValueExpected: "a value is expected",
  ColonExpected: "a colon is expected",
  CommaExpected: "a comma is expected",
  CloseBraceExpected: "a closing } is expected",
  CloseBracketExpected: "a closing ] is expected",
  EndOfFileExpected: "text follows the end of the JSON",
  InvalidCommentToken: "JSON has no comments",
  UnexpectedEndOfString: "a string is not closed",
  UnexpectedEndOfNumber: "a number is not finished",
  InvalidUnicode: "a \\u escape needs four hex digits",
  InvalidEscapeCharacter: "a string has an unknown escape",
  InvalidCharacter: "a string holds a raw control character",
};

export function createTextError(text: string, offset: number, message: string): TextError {
  return { message, offset, ...getLineAndColumn(text, offset) };
}

export function describeTextError({ line, column, message }: TextError): string {
  return `Line ${line}, column ${column}: ${message}`;
}

/** The numbers whose digits `JSON.parse` would change. Fails if `text` nests deeper than `LIMITS.nesting`. */
export function findInexactNumbers(text: string): Result<Span[], TextError> {
  const inexactSpans: Span[] = [];
  let depth = 0;
  for (let offset = 0; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    if (code === 34) offset = skipString(text, offset) - 1;
    else if (isClosingBracket(code)) depth--;
    else if (isOpeningBracket(code) && ++depth > LIMITS.nesting) {
      return fail(createTextError(text, offset, `nesting is deeper than the limit of ${LIMITS.nesting} levels`));
    } else if (code === 45 || (code >= 48 && code <= 57)) {
      const end = skipLiteral(text, offset);
      const digits = text.slice(offset, end);
      if (String(Number(digits)) !== digits) inexactSpans.push({ start: offset, end });
      offset = end - 1;
    }
  }
  return ok(inexactSpans);
}

/** Parses strict JSON, preserving the digits of every number. It never throws. */
export function parseJson(text: string): Result<JsonValue, TextError> {
  const inexactSpans = findInexactNumbers(text);
  if (!inexactSpans.ok) return inexactSpans;
  try {
    if (inexactSpans.value.length === 0) return ok(JSON.parse(text) as JsonValue);
    // Swapping numbers for strings could make invalid text valid, so the original is checked too.
    JSON.parse(text);
    return ok(parseWithExactNumbers(text, inexactSpans.value));
  } catch {
    return fail(findError(text));
  }
}

/** The value, or undefined where the text is not JSON. */
export function tryParseJson(text: string): JsonValue | undefined {
  const parsed = parseJson(text);
  return parsed.ok ? parsed.value : undefined;
}

function parseWithExactNumbers(text: string, numbers: Span[]): JsonValue {
  const marker = `number${Math.random()}:`;
  const chunks = numbers.map(
    ({ start, end }, index) => `${text.slice(numbers[index - 1]?.end ?? 0, start)}"${marker}${text.slice(start, end)}"`,
  );
  const restoreNumbers = (value: JsonValue): JsonValue => {
    if (typeof value === "string")
      return value.startsWith(marker) ? new ExactNumber(value.slice(marker.length)) : value;
    if (Array.isArray(value)) return value.map(restoreNumbers);
    if (!isObject(value)) return value;
    for (const key of Object.keys(value)) {
      const restored = restoreNumbers(value[key] as JsonValue);
      if (restored !== value[key]) setKey(value, key, restored);
    }
    return value;
  };
  return restoreNumbers(JSON.parse(chunks.join("") + text.slice(numbers.at(-1)?.end)) as JsonValue);
}

function findError(text: string): TextError {
  let firstError = createTextError(text, 0, "this is not JSON");
  const stopSentinel = Symbol();
  const onError = (code: Parameters<typeof printParseErrorCode>[0], offset: number): never => {
    const isTruncated = text.trim() !== "" && offset >= text.trimEnd().length;
    const cause = PARSE_ERROR_MESSAGES[printParseErrorCode(code)] ?? firstError.message;
    firstError = createTextError(text, offset, isTruncated ? `the text ends too early; ${cause}` : cause);
    throw stopSentinel;
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch (error) {
    if (error !== stopSentinel) throw error;
  }
  return firstError;
}
