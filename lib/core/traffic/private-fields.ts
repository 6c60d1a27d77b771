import { dropMembers, type DropMembersResult } from "@/lib/core/json/drop-members";
import type { JsonPath } from "@/lib/core/json/value";
import { extractCredentials } from "./mask-credentials";

const CREDENTIAL =
  /^token$|(^|_)(api_?key(_|$)|(api_base|base_url|authorization|headers|cookies?|password|passwd|secret|credentials?)$|(access|secret|private|subscription|master|virtual)_key(_id)?$|(access|api|auth|authorization|bearer|refresh|session|id|ad|oauth)_token$)/;
/** Any vendor's key or token. Settings have such names too (`eos_token`, `sort_key`), so the value decides. */
const KEY_OR_TOKEN = /^(?!.*(cache|idempotency|page|public)_)(.*_)?(key|token|jwt)$/;
const OPAQUE = /^"(?=.*[A-Z\d])[\w.+/=~:-]{16,}"$/;
const IDENTITY =
  /^(user|safety_identifier|prompt_cache_key|client_metadata|end_user)$|(^|_)(user|account|device|installation|session|org|organization|team)_(id|uuid|email)$/;

const SCHEMA = /^(parameters|properties|(input_|output_|json_)?schema)$/;
const SCHEMA_WORD = /"(type|properties|\$ref|anyOf|oneOf|allOf)"\s*:/;
/** Fields that hold a tool call or other model output. At the top level, `input` is the conversation instead. */
const CALL = /^(input|arguments|input_examples|logprobs)$/;

function toSnakeCase(key: string): string {
  if (!/[A-Z-]/.test(key)) return key;
  return key
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toLowerCase();
}

/** `value` returns the member's JSON text, which is empty if the input is truncated after the key. */
type PrivateFieldPredicate = (name: string, value: () => string, path: JsonPath) => boolean;

/** Schemas and calls are not traversed: they are part of the prompt, and may contain any field name. */
function dropFields(text: string, isPrivate: PrivateFieldPredicate): DropMembersResult {
  return dropMembers(text, (key, path, value) => {
    const name = toSnakeCase(key);
    const getValueJson = (): string => text.slice(value().start, value().end);
    if (isPrivate(name, getValueJson, path)) return text.startsWith("null", value().start) ? "keep" : "drop";
    if (CALL.test(name) && (name !== "input" || path.length > 1)) return "keep";
    if (!SCHEMA.test(name)) return "enter";
    return SCHEMA_WORD.test(getValueJson()) ? "keep" : "enter";
  });
}

function containsCredential(address: string): boolean {
  return /\/\/[^/?#]+@/.test(address) || extractCredentials({}, address.split("?")[1] ?? "").length > 0;
}

const isCredential: PrivateFieldPredicate = (name, value, path) => {
  if (CREDENTIAL.test(name)) return true;
  if (KEY_OR_TOKEN.test(name)) return value() === "" || OPAQUE.test(value());
  // Only an MCP server's address: any other is part of the prompt, as an image's is.
  // The list of servers is the root when it is a chunk.
  const isInServerList = path.at(-3) === "mcp_servers" || (path.length === 2 && typeof path[0] === "number");
  const isServer = name === "server_url" || (name === "url" && isInServerList);
  return isServer && containsCredential(value());
};

/** A body without the keys, tokens, headers and addresses that SDKs and gateways put among its fields, at any depth. */
export function dropCredentials(body: string): DropMembersResult {
  return dropFields(body, isCredential);
}

/** Also drops the ids of whoever sent `body`: their account, device and session, except `retainedField`. */
export function dropPrivateFields(body: string, retainedField?: string): DropMembersResult {
  return dropFields(
    body,
    (name, value, path) => (IDENTITY.test(name) && name !== retainedField) || isCredential(name, value, path),
  );
}
