import { LRUCache } from "lru-cache";
import { readReply } from "@/lib/core/surfaces/read-reply";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { extractCredentials } from "@/lib/core/traffic/mask-credentials";
import type { ExchangeMetadata } from "@/lib/core/traffic/recording-format";
import { createRecordingWriter, type RecordingWriter } from "@/lib/core/traffic/recording-writer";
import { SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { decompressBody } from "@/lib/server/http/content-encoding";
import { isEventStream, type HeaderValues } from "@/lib/server/http/responses";

export interface HttpMessage {
  headers: HeaderValues;
  /** The raw bytes as transmitted, or why they are missing, such as "was over the limit of 32 MB". */
  body: Uint8Array<ArrayBuffer> | string;
}

/** A call as captured by the relay, including credentials. Unless it is a `CapturedExchange`, only its name is stored. */
export interface CapturedCall {
  method: string;
  path: string;
  query: string;
  /** Deferlab's secrets, which a body may contain: the base URL's secret, then the endpoint's key. */
  secrets: string[];
  request: Pick<HttpMessage, "headers">;
  /** The status with which Deferlab's limits rejected it. */
  rejectedWith?: number;
}

export interface CapturedExchange
  extends CapturedCall, Omit<ExchangeMetadata, "streamed" | "responseHeaders" | "omitted"> {
  surface: SurfaceId;
  request: HttpMessage;
  response: HttpMessage;
}

/** Returns the lines to append to the recording `name`. They must be appended in call order. */
export type Encoder = (name: string, captured: CapturedCall | CapturedExchange) => Promise<string>;

const REQUEST_HEADER =
  /^(x-claude-code-(session|agent|parent-agent)-id|(thread|session|conversation)[-_]id|x-openai-subagent|x-(opencode-)?session(-id|-affinity)?|x-stainless-retry-count|anthropic-(beta|version)|openai-beta|user-agent)$/;
const RESPONSE_HEADER = /^(retry-after(-ms)?|(x-)?request-id|(x|anthropic)-ratelimit-.+)$/;

function decodeMessageText({ headers, body }: HttpMessage, label: string): { text: string; omitted?: string } {
  if (typeof body === "string") return { text: "", omitted: `The ${label} ${body}.` };
  try {
    const { buffer, byteOffset, length } = decompressBody(body, headers);
    return { text: Buffer.from(buffer, byteOffset, length).toString() };
  } catch {
    return { text: "", omitted: `The ${label} could not be decompressed within ${SIZE_LIMIT_LABEL}.` };
  }
}

export function createEncoder(): Encoder {
  const writers = new LRUCache<string, RecordingWriter>({ max: 16 });
  return async (name, { method, query, secrets, ...captured }) => {
    const credentials = [...secrets, ...extractCredentials(captured.request.headers, query)];
    // The base URL's secret is never stored, and is the same after a restart and on every replica.
    const writeLines = writers.get(name) ?? createRecordingWriter(secrets[0]);
    writers.set(name, writeLines);
    if (!("surface" in captured))
      return writeLines({ skipped: `${method} ${captured.path}`, rejectedWith: captured.rejectedWith }, credentials);
    const { surface, request, response, ...metadata } = captured;
    const pickHeaders = ({ headers }: HttpMessage, names: RegExp): Record<string, string> =>
      Object.fromEntries(
        Object.entries(headers).flatMap(([header, value]) => (names.test(header) ? [[header, String(value)]] : [])),
      );
    const [sent, received] = [decodeMessageText(request, "request"), decodeMessageText(response, "reply")];
    const { status = 0 } = metadata;
    const streamed = isEventStream(String(response.headers["content-type"]));
    const reply =
      streamed && !received.omitted ? readReply(surface, { status, body: received.text, streamed }) : undefined;
    // Completion is determined from the events: agents disconnect right after the last event, and a gateway may close a
    // truncated stream cleanly.
    const finished = reply && (reply.stopReason !== undefined || reply.stop === "end" || reply.stop === "cap");
    const isTruncated = metadata.ended === "whole" && reply && !finished;
    const isRejected = status >= 400 || reply?.stop === "failed";
    return writeLines(
      {
        ...metadata,
        ended: isTruncated ? "cut" : metadata.ended === "cancelled" && finished ? "whole" : metadata.ended,
        streamed,
        headers: pickHeaders(request, REQUEST_HEADER),
        responseHeaders: pickHeaders(response, RESPONSE_HEADER),
        omitted: sent.omitted ?? received.omitted,
        request: sent.text,
        response: received.text,
      },
      credentials,
      isRejected,
    );
  };
}
