import { HEADERS, SERVER_ERRORS, type ServerErrorType } from "@/lib/core/transport/endpoints";

export type HeaderValues = Record<string, string | string[] | undefined>;

export const LOCAL_RESPONSE_HEADERS = { [HEADERS.origin]: "deferlab", "cache-control": "no-store" };

export function createJsonResponse(body: unknown, status = 200): Response {
  return Response.json(body, { status, headers: LOCAL_RESPONSE_HEADERS });
}

/** `message` states the cause and the remedy; the page displays it verbatim. */
export function createErrorResponse(type: ServerErrorType, message: string, retryAfterSeconds?: number): Response {
  const response = createJsonResponse({ error: { type, message } }, SERVER_ERRORS[type]);
  if (retryAfterSeconds !== undefined) response.headers.set("retry-after", String(retryAfterSeconds));
  return response;
}

/** An error as a value, before it is a response. */
export interface ServerFailure {
  type: ServerErrorType;
  message: string;
}

export function createFailureResponse({ type, message }: ServerFailure): Response {
  return createErrorResponse(type, message);
}

/** Sets headers that stop compression, caches and nginx from buffering the events of `response`. */
export function disableBuffering(response: Response): Response {
  response.headers.set("cache-control", "no-store, no-transform");
  response.headers.set("x-accel-buffering", "no");
  return response;
}

export function isEventStream(contentType: string | null): boolean {
  return /^text\/event-stream/i.test(contentType ?? "");
}
