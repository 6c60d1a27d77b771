import { isRequest } from "@/lib/core/catalog/import/find-entries";
import { asArray, asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import type { MessagesHeaders } from "@/lib/core/surfaces/messages/messages-headers";
import { matchApiUrl } from "./api-url";

export interface FoundRequest {
  body: JsonObject;
  /** Where it was sent, without the query. It may be only a path. */
  url?: string;
  headers?: MessagesHeaders;
  /** The source text, if it was strict JSON. */
  exact?: string;
}

const getConversationField = ({ messages, input }: JsonObject): JsonValue | undefined => messages ?? input;

/**
 * A nested object is a request only if its conversation has roles or it names a model. This excludes replies and calls.
 */
function isSurelyRequest(value: JsonObject): boolean {
  const conversation = getConversationField(value);
  const hasRoles = asArray(conversation).some((entry) => asObject(entry)?.role !== undefined);
  return (
    hasRoles || (typeof value.model === "string" && (Array.isArray(conversation) || typeof conversation === "string"))
  );
}

/** A gateway logs one request several times. Only the largest copy is returned. */
function deduplicateRequests(members: FoundRequest[][]): FoundRequest[] {
  const nonEmpty = members.filter((found) => found.length > 0);
  if (nonEmpty.length < 2 || nonEmpty.some((found) => found.length > 1)) return nonEmpty.flat();
  const bySize = nonEmpty.flat().toSorted((a, b) => toCompactJson(b.body).length - toCompactJson(a.body).length);
  const serializeConversation = ({ body }: FoundRequest): string => toCompactJson(getConversationField(body) ?? null);
  return nonEmpty
    .flat()
    .filter((found) => bySize.find((other) => serializeConversation(other) === serializeConversation(found)) === found);
}

/** Finds the requests in `value`, under any key and at any depth. `findInText` searches its strings. */
export function findRequestsInValue(
  value: JsonValue | undefined,
  findInText: (text: string) => FoundRequest[],
): FoundRequest[] {
  if (typeof value === "string") return findInText(value);
  if (Array.isArray(value)) return value.flatMap((item) => findRequestsInValue(item, findInText));
  // An API's description has requests as its examples, and a tool's schema may too.
  if (!isObject(value) || value.openapi || value.inputSchema || value.input_schema) return [];
  const isRequestBody = isSurelyRequest(value);
  const members = Object.values(value).filter(
    (member) =>
      !isRequestBody || ![getConversationField(value), value.tools, value.system, value.instructions].includes(member),
  );
  const inner = deduplicateRequests(members.map((member) => findRequestsInValue(member, findInText))).filter(
    ({ body }) => !isRequestBody || body.model !== undefined,
  );
  if (inner.length === 0) return isRequestBody ? [{ body: value }] : [];
  const url = members.map((member) => matchApiUrl(asString(member) ?? "")).find(Boolean);
  // The official Python SDKs log `extra_body` beside the body, and send the two as one.
  const extra = asObject(value.extra_json);
  return inner.map((found) => ({ ...(extra ? { body: { ...found.body, ...extra } } : found), url: found.url ?? url }));
}

/** A top-level body is accepted even if it lacks a model or a conversation. */
export function findBareRequests(values: JsonValue[]): FoundRequest[] {
  return values.flat().flatMap((body) => (isRequest(body) ? { body } : []));
}
