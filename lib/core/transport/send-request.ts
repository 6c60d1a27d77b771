import { asCount } from "@/lib/core/json/value";
import type { MessagesHeaders } from "@/lib/core/surfaces/messages/messages-headers";
import type { RawResponse } from "@/lib/core/surfaces/read-reply";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { getErrorMessage } from "@/lib/core/util/result";
import { HEADERS } from "./endpoints";
import { postWithCachedPart } from "./request-body";

export interface TurnResponse extends RawResponse {
  /** Only the request id, the rate limits and `retry-after`, in lower case. */
  headers: Record<string, string>;
  milliseconds: number;
  /** The responder. "host" is a proxy in front of Deferlab. "network" means no response, and the status is 0. */
  from: "endpoint" | "deferlab" | "host" | "network";
  /** The user pressed Stop, or left the page, before the response had ended. It holds what had arrived. */
  interrupted?: "stopped" | "left";
}

export interface SendOptions<Body = string> {
  surface: SurfaceId;
  body: Body;
  /** One value per conversation. */
  affinity: string;
  /** The headers with which a replayed request was first sent. */
  headers?: MessagesHeaders;
  /** The estimated prompt tokens, for rate limiting. */
  tokens?: number;
  /** Whether to send it to the token-counting route. */
  count?: boolean;
  signal?: AbortSignal;
  /** Called with all of a stream's text so far, as it arrives. */
  onStream?: (text: string) => void;
  /** Called with the status and headers, before the body is read. */
  onHead?: (head: Omit<TurnResponse, "body" | "milliseconds">) => void;
}

/** Sends one request, without retries. It rejects only if `signal` is aborted before the request is sent. */
export type Send<Body = string> = (options: SendOptions<Body>) => Promise<TurnResponse>;

export const EMPTY_RESPONSE: TurnResponse = { status: 0, body: "", headers: {}, milliseconds: 0, from: "network" };

const RETAINED_HEADER_PATTERN = /^(retry-after|(x-(baseten-)?)?request-id|(x|anthropic)-ratelimit-.+)$/;

async function readStream(response: Response, { onStream }: SendOptions<unknown>): Promise<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  try {
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      text += chunk.value;
      onStream?.(text);
    }
  } catch {
    // The text received before the connection broke is returned, and parses as a truncated reply.
  }
  return text;
}

/** Creates a `Send` from a function that returns a `Response`. */
export function createSend<Body = string>(post: (options: SendOptions<Body>) => Promise<Response>): Send<Body> {
  return async (options) => {
    const { signal, onHead } = options;
    signal?.throwIfAborted();
    const start = performance.now();
    const getCompletionFields = (): Pick<TurnResponse, "milliseconds" | "interrupted"> => ({
      milliseconds: Math.round(performance.now() - start),
      ...(signal?.aborted && { interrupted: "stopped" }),
    });
    try {
      const response = await post(options);
      const streamed = response.headers.get("content-type")?.includes("text/event-stream") || undefined;
      const headers = Object.fromEntries([...response.headers].filter(([name]) => RETAINED_HEADER_PATTERN.test(name)));
      const origin = response.headers.get(HEADERS.origin);
      const from = origin === "deferlab" || origin === "endpoint" ? origin : response.ok ? "endpoint" : "host";
      const head = { status: response.status, streamed, headers, from } as const;
      onHead?.(head);
      const body = streamed ? await readStream(response, options) : await response.text();
      return { ...head, body, ...getCompletionFields() };
    } catch (error) {
      return { ...EMPTY_RESPONSE, body: signal?.aborted ? "" : getErrorMessage(error), ...getCompletionFields() };
    }
  };
}

/** The `Send` that the page uses for any endpoint, including the simulator. */
export function createProxySend(endpoint: string, customHeaders: Record<string, string> = {}): Send<string | Blob> {
  return createSend(({ surface, body, affinity, headers: originalHeaders, count, signal }) =>
    postWithCachedPart(body, (requestBody, headers) =>
      fetch(`/api/proxy/${encodeURIComponent(endpoint)}/${surface}${count ? "-tokens" : ""}`, {
        method: "POST",
        body: requestBody,
        signal,
        headers: {
          ...originalHeaders,
          ...headers,
          "content-type": "application/json",
          [HEADERS.affinity]: affinity,
          ...customHeaders,
        },
      }),
    ),
  );
}

export interface RateLimit {
  limit?: number;
  remaining?: number;
}

export function parseRateLimit({ headers }: Pick<TurnResponse, "headers">, unit: "requests" | "tokens"): RateLimit {
  const readHeaderCount = (field: string): number | undefined =>
    asCount(headers[`x-ratelimit-${field}-${unit}`] ?? headers[`anthropic-ratelimit-${unit}-${field}`]);
  return { limit: readHeaderCount("limit"), remaining: readHeaderCount("remaining") };
}

export function getRequestId({ headers }: Pick<TurnResponse, "headers">): string | undefined {
  return headers["x-baseten-request-id"] ?? headers["x-request-id"] ?? headers["request-id"];
}

/** When `retry-after`, in seconds or as a date, allows the next request. */
export function getRetryTime({ headers }: Pick<TurnResponse, "headers">, receivedAt: number): number | undefined {
  const seconds = asCount(headers["retry-after"]);
  return seconds === undefined ? Date.parse(headers["retry-after"] ?? "") || undefined : receivedAt + seconds * 1000;
}
