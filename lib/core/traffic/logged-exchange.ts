import { strFromU8 } from "fflate";
import { createChunk, type RequestChunk } from "@/lib/core/json/chunks";
import { asArray, asObject, asString, isObject, type JsonValue } from "@/lib/core/json/value";
import { createRandomId } from "@/lib/core/util/ids";
import { addUrlModel } from "./api-url";
import { extractCredentials } from "./mask-credentials";
import type { RecordedExchange } from "./recording-format";
import { createSplitter } from "./recording-splitter";
import { createRedactor } from "./redact-traffic";

/** An exchange as it appears in a log, including credentials. */
export interface LoggedExchange {
  /** "POST" if absent. */
  method?: string;
  url: string;
  headers: Record<string, string>;
  request: string;
  /** Absent or empty if the log has no response. */
  response?: string;
  /** 0 or less if the request received no response. */
  status?: number;
  at?: number;
  duration?: number;
}

/** Headers that identify a conversation, mark a retry or select an API version. All others are dropped. */
const RETAINED_HEADER =
  /^(x-claude-code-(session|agent)-id|(thread|session|conversation)[-_]id|x-openai-subagent|x-session-affinity|x-stainless-retry-count|anthropic-(beta|version))$/;
const EVENT_STREAM_PATTERN = /^\s*(event|data|id|retry)?:/;

/** Accepts an object or HAR's list of name-value pairs. */
export function parseLoggedHeaders(value: JsonValue | undefined): Record<string, string> {
  const pairs = isObject(value)
    ? Object.entries(value)
    : asArray(value).map((header) => [asObject(header)?.name, asObject(header)?.value]);
  return Object.fromEntries(pairs.map(([name, text]) => [String(name).toLowerCase(), String(text)]));
}

export function parseTimestamp(value: JsonValue | undefined): number | undefined {
  // claude-trace counts in seconds.
  const time = typeof value === "number" ? (value < 1e11 ? value * 1000 : value) : Date.parse(asString(value) ?? "");
  return Number.isFinite(time) ? Math.round(time) : undefined;
}

/** Converts Bedrock's binary event stream, whose frames hold each event in base64, to server-sent events. */
function decodeEventStream(response: string): string {
  if (!response.includes(":event-type") || /^\s*(?:\{|event:|data:)/.test(response)) return response;
  const events = response.matchAll(/"bytes":"((?:[\w+/]{4})*(?:[\w+/]{3}=|[\w+/]{2}==)?)"/g);
  return Array.from(events, ([, bytes = ""]) => `data: ${strFromU8(Uint8Array.fromBase64(bytes))}\n\n`).join("");
}

/**
 * Returns a converter from `LoggedExchange` to a recording's exchange. It removes secrets and interns identical chunks.
 */
export function createExchangeConverter(): (logged: LoggedExchange) => RecordedExchange {
  const splitIntoChunks = createSplitter();
  const chunks = new Map<string, RequestChunk>();
  const redactor = createRedactor("prompt_cache_key");
  function internChunk(chunk: RequestChunk): RequestChunk {
    // A string slice retains its entire parent string in memory; a clone does not.
    if (!chunks.has(chunk.id)) chunks.set(chunk.id, structuredClone(chunk));
    return chunks.get(chunk.id) as RequestChunk;
  }
  return ({ url, headers, request, response, status = 200, at: timestamp = 0, duration = 0 }) => {
    const address = new URL(URL.canParse(url, "http://localhost") ? url : "", "http://localhost");
    const credentials = extractCredentials(headers, address.search);
    redactor.addCredentials(credentials);
    const requestChunks = redactor.redactRequest(splitIntoChunks(addUrlModel(request, url))).map(internChunk);
    const reply = redactor.redactResponse(decodeEventStream(response ?? ""), status >= 400 ? credentials : undefined);
    return {
      id: createRandomId(12),
      at: timestamp,
      duration,
      host: address.host,
      path: redactor.maskText(address.pathname),
      status: status >= 400 || (status > 0 && response?.trim()) ? status : undefined,
      streamed: EVENT_STREAM_PATTERN.test(reply),
      ended: status > 0 ? "whole" : "cut",
      headers: Object.fromEntries(
        Object.entries(headers).flatMap(([name, value]) =>
          RETAINED_HEADER.test(name) ? [[name, redactor.maskText(value)]] : [],
        ),
      ),
      responseHeaders: {},
      request: requestChunks,
      response: internChunk(createChunk(reply)),
    };
  };
}
