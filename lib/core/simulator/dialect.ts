import { getValueAtPath, type JsonObject } from "@/lib/core/json/value";
import type { ProviderId } from "@/lib/core/providers/providers";
import type { RequestView, ToolCall } from "@/lib/core/surfaces/request-view";
import { getErrorMessage } from "@/lib/core/util/result";
import type { HostedSearchResult } from "./hosted-search";

export interface InputUsage {
  /** Includes the tokens read from or written to the cache. */
  prompt: number;
  cached: number;
  /** Absent where writes are not billed. */
  written?: number;
  /** The part of `written` that is kept for an hour. */
  writtenForHour?: number;
}

/** A reply, before it is serialized for a surface. */
export interface Completion {
  /** The scripted model derives it from the prompt, so the same request gets the same ids. */
  id: string;
  model: string;
  provider: ProviderId;
  /** In seconds. */
  created: number;
  /** Hosted searches, which precede the text and the calls. */
  searches: HostedSearchResult[];
  text: string;
  /** Their ids have no prefix yet. */
  calls: ToolCall[];
  /** The output cap truncated the last call's arguments or, with no call, the text. */
  capped: boolean;
  usage: InputUsage & { output: number };
}

/** Yields a partial completion for each text delta, with only that delta as its `text`, and returns the full one. */
export type Generation = AsyncGenerator<Completion, Completion>;

export interface RequestRejection {
  status: 400 | 404 | 405 | 502;
  message: string;
}

export class RejectionError extends Error {
  readonly status: RequestRejection["status"];
  constructor(status: RequestRejection["status"], message: string) {
    super(message);
    this.status = status;
  }
}

/** Any error other than a `RejectionError` is a failure of the model's backend. */
export function toRejection(error: unknown): RequestRejection {
  return { status: error instanceof RejectionError ? error.status : 502, message: getErrorMessage(error) };
}

/** An event's data. A function marks the position of the text deltas, and creates the event for each. */
export type StreamEvent = JsonObject | string | ((text: string, deltaIndex: number) => JsonObject);

/** The server's side of one surface. */
export interface ServerDialect {
  /** The surface's tool format, quoted in error messages. */
  toolForm: string;
  /** Returns the message of a 400 error if the request violates a rule specific to this surface. */
  checkRequest(view: RequestView, body: JsonObject): string | undefined;
  writeError(rejection: RequestRejection): JsonObject;
  writeReply(completion: Completion, body: JsonObject): JsonObject;
  /** The same reply as server-sent events. */
  writeEvents(completion: Completion, body: JsonObject): StreamEvent[];
  /** Defaults to `writeError`. */
  writeErrorEvent?(rejection: RequestRejection): JsonObject;
  /** Whether each event has a `sequence_number`. */
  numbersEvents?: boolean;
}

export function allowsParallelCalls(body: JsonObject): boolean {
  return (
    body.parallel_tool_calls !== false && getValueAtPath(body, ["tool_choice", "disable_parallel_tool_use"]) !== true
  );
}

/** The error shape that Chat Completions and Responses share. */
export function createOpenaiError({ status, message }: RequestRejection): JsonObject {
  const type = status === 502 ? "server_error" : "invalid_request_error";
  return { error: { message, type, param: null, code: status === 404 ? "not_found" : null } };
}

/** Splits `text` into deltas about as small as a real stream's, so that a client has to join them. */
export function splitIntoDeltas(text: string): string[] {
  return text.match(/\s*\S{1,12}|\s+/gu) ?? [];
}

/**
 * Converts the arguments of `fetch` to a request and its body. A `Uint8Array` body is used directly: a `Request` would
 * copy it three times.
 */
export async function readFetchArguments(
  ...[input, init]: Parameters<typeof fetch>
): Promise<{ request: Request; bytes: Uint8Array }> {
  if (init?.body instanceof Uint8Array)
    return { request: new Request(input, { ...init, body: null }), bytes: init.body };
  const request = new Request(input, init);
  return { request, bytes: new Uint8Array(await request.arrayBuffer()) };
}
