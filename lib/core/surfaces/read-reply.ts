import { createParser } from "eventsource-parser";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { numberDuplicateCalls } from "./pair-calls";
import type { Reply } from "./reply";
import type { SurfaceId } from "./surface-ids";
import { SURFACES } from "./surfaces";

/** A response exactly as it arrived. With `streamed`, the body is server-sent events. */
export interface RawResponse {
  status: number;
  body: string;
  streamed?: boolean;
}

export interface ServerEvent {
  name?: string;
  data: string;
}

/** A truncated event is omitted. */
export function readEvents(body: string): ServerEvent[] {
  const events: ServerEvent[] = [];
  createParser({ onEvent: ({ event, data }) => events.push({ name: event, data }) }).feed(body);
  return events;
}

/** The ordinary reply body, whether or not it was streamed. */
export function parseReplyBody(surface: SurfaceId, { body, streamed }: RawResponse): JsonObject | undefined {
  if (!streamed) return asObject(tryParseJson(body));
  // The added blank line ends a last event that lacks one; if it is incomplete it is not JSON, and is dropped.
  const events = readEvents(`${body}\n\n`).map((event) => tryParseJson(event.data));
  return SURFACES[surface].assembleStream(events.filter(isObject));
}

function formatReplyError(error: JsonValue): string {
  return asString(error) ?? asString(asObject(error)?.message) ?? toCompactJson(error);
}

function describeUnreadableResponse({ status, body }: RawResponse): string {
  const title = /<title>([^<]{1,200})/i.exec(body)?.[1]?.trim();
  if (/^\s*</.test(body)) return `An HTML page came back instead of JSON${title ? `: ${title}` : "."}`;
  if (body.trim() === "") return "The response is empty.";
  return status >= 200 && status < 300 ? "The response is not a reply of this surface." : body.trim();
}

export function interpretReply(surface: SurfaceId, body: JsonObject | undefined, response: RawResponse): Reply {
  const succeeded = response.status >= 200 && response.status < 300;
  const reply = body && succeeded ? SURFACES[surface].readReply(body) : undefined;
  const error = body?.error ?? (reply ? undefined : (body?.message ?? body?.detail));
  if (reply && !error) return { ...reply, calls: numberDuplicateCalls(reply.calls) };
  return {
    ...(reply ?? { text: "", reasoning: "", calls: [], usage: { addends: [] } }),
    stop: "failed",
    error: error ? formatReplyError(error) : describeUnreadableResponse(response),
  };
}

/** Converts any `response` to a `Reply`. An error of any form gives `stop: "failed"`. */
export function readReply(surface: SurfaceId, response: RawResponse): Reply {
  return interpretReply(surface, parseReplyBody(surface, response), response);
}
