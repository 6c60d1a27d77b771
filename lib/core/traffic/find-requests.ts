import { LiteralError } from "@/lib/core/catalog/import/literal-scanner";
import { LiteralParser, startsLikeLiteral } from "@/lib/core/catalog/import/parse-literal";
import { isCurl, readCurl } from "@/lib/core/catalog/import/read-curl";
import { readValues } from "@/lib/core/catalog/import/read-values";
import { createTextError, parseJson, type TextError } from "@/lib/core/json/parse-json";
import { asArray, isObject, type JsonValue } from "@/lib/core/json/value";
import { pickMessagesHeaders } from "@/lib/core/surfaces/messages/messages-headers";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { addUrlModel, findUrlModel, matchApiUrl } from "./api-url";
import { findBareRequests, findRequestsInValue, type FoundRequest } from "./requests-in-value";

// Logs, HTTP, code and prose are handled alike: parse each curl command and object literal in the text, and search it
// for requests.

const START_PATTERN = /^[^\n{]{0,300}?\b(?=curl(?:\.exe)?\s)|["']?\{/gm;
const CONVERSATION_PATTERN = /\b(?:messages|input)\\*["']?\s*:\s*(?:\[|\\*["'])/;
const LINE_PREFIX_PATTERN = /^([^\n{"']{1,200})["'](?:messages|input)["']:/m;
const YAML_BODY = /^(?:messages|input):/m;
/** What Node.js prints in place of nested values and long lists. */
const ELIDED_VALUE_PATTERN = /\[(?:Array|Object)\]|\.\.\. \d+ more items?/;
/** The number of characters before a request that are searched for its URL. */
const URL_LOOKBEHIND_LENGTH = 8000;

export const containsConversation = (text: string): boolean => CONVERSATION_PATTERN.test(text);

/**
 * Logs and code contain expressions such as `Timeout(5)` beside a request. Each is retained as text, which may itself
 * contain a request.
 */
class LooseParser extends LiteralParser {
  private readonly errors = new Map<JsonValue | undefined, LiteralError>();

  protected override handleNonLiteral(start: number, cause: string): JsonValue {
    this.offset = start;
    for (let depth = 0; this.offset < this.text.length; this.offset++) {
      const character = this.text.charAt(this.offset);
      if (depth === 0 && ",\n)]}".includes(character)) break;
      if ("([{<".includes(character)) depth++;
      else if (depth > 0 && ")]}>".includes(character)) depth--;
    }
    if (this.offset === start) this.throwError(cause);
    const codeValue = [this.text.slice(start, this.offset)];
    this.errors.set(codeValue, new LiteralError(cause, start));
    return codeValue;
  }

  /** Returns an error if `value` contains a code expression, because the value that was sent is then unknown. */
  findCodeError(value: JsonValue | undefined): LiteralError | undefined {
    if (this.errors.size === 0) return undefined;
    const inner = isObject(value) ? Object.values(value) : asArray(value);
    return this.errors.get(value) ?? inner.map((each) => this.findCodeError(each)).find(Boolean);
  }
}

interface ScanResult {
  found: FoundRequest[];
  end: number;
  /** The text holds a request that cannot be read. */
  broken?: LiteralError;
}

function findRequestsInText(text: string): FoundRequest[] {
  const scanned = containsConversation(text) ? scanText(text) : undefined;
  return scanned?.ok ? scanned.value : [];
}

function readObject(text: string, start: number): ScanResult {
  const parser = new LooseParser(text);
  parser.offset = start;
  const value = parser.parseOperand(1);
  const source = text.slice(start, parser.offset);
  const found = findRequestsInValue(value, findRequestsInText).map((each) =>
    each.body === value && parseJson(source).ok ? { ...each, exact: source } : each,
  );
  return { found, end: parser.offset, broken: found.map(({ body }) => parser.findCodeError(body)).find(Boolean) };
}

/** A quote before a brace either opens a string that contains the object, or is unrelated and is skipped. */
function readQuoted(text: string, start: number): ScanResult {
  try {
    const quoted = readObject(text, start);
    if (quoted.found.length > 0) return quoted;
  } catch (error) {
    if (!(error instanceof LiteralError)) throw error;
  }
  return readObject(text, start + 1);
}

function readCommand(text: string, start: number): ScanResult {
  const command = readCurl(text.slice(start));
  if (!command.ok) throw new LiteralError(command.error.message, start + command.error.offset);
  const { body, origin = "", path = "", end, toCommandOffset } = command.value;
  const parsed = parseJson(body);
  const scanned = parsed.ok ? ok(findRequestsInJson(parsed.value, body)) : scanText(body);
  const found = (scanned.ok ? scanned.value : []).map((each) => ({
    ...each,
    url: origin + path || each.url,
    headers: pickMessagesHeaders(command.value.headers),
  }));
  const error = !parsed.ok && found.length === 0 && body.includes("{") ? parsed.error : undefined;
  return {
    found,
    end: start + end,
    broken: error && new LiteralError(error.message, start + toCommandOffset(error.offset)),
  };
}

/** Returns the last API URL in `head`. For raw HTTP, the host comes from the Host header. */
function findLastUrl(head: string): string | undefined {
  const address = head
    .split(/[\s"'`(),=]+/)
    .map(matchApiUrl)
    .findLast(Boolean);
  const host = address?.startsWith("/") && /^[> ]*host: *(\S+)/im.exec(head.slice(head.lastIndexOf(address)))?.[1];
  return host ? `https://${host}${address}` : address;
}

/** Skips unparsable text, but fails if that text contains a conversation. */
function scanText(text: string): Result<FoundRequest[], LiteralError> {
  const found: FoundRequest[] = [];
  const starts = new RegExp(START_PATTERN);
  let [unparsedOffset, head] = [0, 0];
  let failure: LiteralError | undefined;
  const hasUnparsedConversation = (end: number): boolean => containsConversation(text.slice(unparsedOffset, end));
  for (let match = starts.exec(text); match; match = starts.exec(text)) {
    const opening = match[0];
    const start = match.index + (opening.endsWith("{") ? 0 : opening.length);
    try {
      const read = (opening === "{" ? readObject : opening.endsWith("{") ? readQuoted : readCommand)(text, start);
      if (failure && hasUnparsedConversation(start)) return fail(failure);
      if (read.broken) return fail(read.broken);
      if (read.found.length > 0) {
        const url = findLastUrl(text.slice(Math.max(head, start - URL_LOOKBEHIND_LENGTH), start));
        for (const each of read.found) found.push({ ...each, url: each.url ?? url });
        head = read.end;
      }
      starts.lastIndex = unparsedOffset = read.end;
    } catch (error) {
      if (!(error instanceof LiteralError)) throw error;
      if (failure && hasUnparsedConversation(start)) return fail(failure);
      [failure, unparsedOffset] = [error, start];
      starts.lastIndex = Math.max(start + (opening.endsWith("{") ? opening.length : 1), error.offset);
    }
  }
  return failure && hasUnparsedConversation(text.length) ? fail(failure) : ok(found);
}

function findRequestsInValueList(values: JsonValue[]): FoundRequest[] {
  const found = findRequestsInValue(values, findRequestsInText);
  return found.length > 0 ? found : findBareRequests(values);
}

function findRequestsInJson(value: JsonValue, text: string): FoundRequest[] {
  return findRequestsInValueList([value]).map((each) => (each.body === value ? { ...each, exact: text } : each));
}

/** Removes the prefix that a logger or a quotation adds to each line. Digits may vary, as in timestamps. */
function stripLinePrefix(text: string): string | undefined {
  const linePrefix = LINE_PREFIX_PATTERN.exec(text)?.[1];
  if (!linePrefix?.trim()) return undefined;
  const pattern = linePrefix
    .trimEnd()
    .replace(/[^\w\s]/g, "\\$&")
    .replace(/\d+/g, "\\d+");
  return text.replace(new RegExp(`^${pattern}`, "gm"), "");
}

async function parseRequests(text: string): Promise<Result<FoundRequest[], TextError>> {
  const parsed = parseJson(text);
  if (parsed.ok) return ok(findRequestsInJson(parsed.value, text));
  const scanned = scanText(text);
  if (scanned.ok && scanned.value.length > 0) return scanned;
  const strippedText = scanned.ok ? undefined : stripLinePrefix(text);
  const strippedScan = strippedText === undefined ? undefined : scanText(strippedText);
  if (strippedScan?.ok && strippedScan.value.length > 0) return strippedScan;
  const error = scanned.ok ? undefined : createTextError(text, scanned.error.offset, scanned.error.message);
  if (error && !startsLikeLiteral(text) && !YAML_BODY.test(text)) return fail(error);
  // YAML, and code that builds the body from variables, can only be parsed as a complete document.
  const fullParse = await readValues(text);
  if (fullParse.ok) return ok(findRequestsInValueList(fullParse.value.values));
  const looksLikeRequest = startsLikeLiteral(text) || isCurl(text) || YAML_BODY.test(text);
  return looksLikeRequest ? fail(error ?? fullParse.error) : ok([]);
}

function withUrlModel(found: FoundRequest): FoundRequest {
  const { body, url, exact } = found;
  const model = findUrlModel(url);
  return model ? { url, body: { model, ...body }, exact: exact && addUrlModel(exact, url) } : found;
}

/** Returns the requests in `input`, in order. A malformed request is an error and is never skipped. */
export async function findRequests(input: string): Promise<Result<FoundRequest[], TextError>> {
  const text = input.replace(/^\uFEFF/, "");
  const found = await parseRequests(text);
  if (found.ok && found.value.length > 0) return ok(found.value.map(withUrlModel));
  const elided = containsConversation(text) ? ELIDED_VALUE_PATTERN.exec(text) : null;
  if (!elided) return found;
  const message = `This log is truncated: console.log printed ${elided[0]} in place of the content. Log the request with JSON.stringify`;
  return fail(createTextError(text, elided.index, message));
}
