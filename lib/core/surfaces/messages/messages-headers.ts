import { asArray, asObject, asString, type JsonValue } from "@/lib/core/json/value";

/** The headers that select a Messages request's API version and betas. They hold no secret. */
export type MessagesHeaders = Partial<Record<"anthropic-version" | "anthropic-beta", string>>;

export const HEADER_VALUE_PATTERN = /^[\w.,-]{1,2000}$/;

/** The version that every Messages endpoint accepts. The SDKs default to a newer one, which rejects some fields. */
const DEFAULT_VERSION = "2023-06-01";

/** A field at the top of a request, or the type of a tool, an edit or a block, and the beta that it needs. */
const BETAS: [RegExp, string][] = [
  [/^context_management$/, "context-management-2025-06-27"],
  [/^compact_20260112$/, "compact-2026-01-12"],
  [/^tool_(addition|removal)$/, "mid-conversation-tool-changes-2026-07-01"],
  [/^inline_definition$/, "inline-tools-2026-09-15"],
  [/^(mcp_servers|mcp_toolset)$/, "mcp-client-2025-11-20"],
  [/^thread$/, "message-threads-2026-08-12"],
  [/^speed$/, "fast-mode-2026-02-01"],
  [/^advisor_20260301$/, "advisor-tool-2026-03-01"],
  [/^computer_20250124$/, "computer-use-2025-01-24"],
  [/^computer_20251124$/, "computer-use-2025-11-24"],
];

export const ALL_BETAS = BETAS.map(([, beta]) => beta);

/** A `tool_addition` that holds a whole definition needs another beta than one that holds a reference. */
function getFeatureName(entry: JsonValue): string {
  const { type, tool } = asObject(entry) ?? {};
  return type === "tool_addition" && asObject(tool)?.definition ? "inline_definition" : (asString(type) ?? "");
}

/** The `anthropic-beta` header values that the request `value` requires. */
export function getRequiredBetas(value: JsonValue | undefined): string[] {
  const body = asObject(value) ?? {};
  const typedEntries = [
    ...asArray(body.tools),
    ...asArray(asObject(body.context_management)?.edits),
    ...asArray(body.messages).flatMap((message) => asArray(asObject(message)?.content)),
  ];
  const used = [...new Set([...Object.keys(body), ...typedEntries.map(getFeatureName)])];
  return BETAS.flatMap(([pattern, beta]) => (used.some((name) => pattern.test(name)) ? beta : []));
}

/** Selects the well-formed ones from `headers`, whose names are lowercase. Returns undefined if there are none. */
export function pickMessagesHeaders(headers: Record<string, string>): MessagesHeaders | undefined {
  const entries = ["anthropic-version", "anthropic-beta"]
    .map((name) => [name, headers[name]?.replaceAll(" ", "") ?? ""] as const)
    .filter(([, value]) => HEADER_VALUE_PATTERN.test(value));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The `original` headers of a replayed request, plus `requiredBetas`. The proxy and exported code both send these. */
export function buildMessagesHeaders(
  requiredBetas: readonly string[],
  original: MessagesHeaders = {},
): MessagesHeaders {
  const betas = [...new Set([...(original["anthropic-beta"]?.split(",") ?? []), ...requiredBetas])];
  return {
    "anthropic-version": original["anthropic-version"] ?? DEFAULT_VERSION,
    ...(betas.length > 0 && { "anthropic-beta": betas.join(",") }),
  };
}
