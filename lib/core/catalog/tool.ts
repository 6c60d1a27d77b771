import { asObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";

/** The tool fields that are sent to a model. */
export interface ToolDefinition {
  name: string;
  /** Empty where the source has none. */
  description: string;
  /** The JSON Schema of its arguments. Never mutated: caches are keyed on this object. */
  parameters: JsonObject;
  /** Further members of its declaration, such as `strict`. Only the runtime sets them. */
  passthrough?: JsonObject;
}

/** A tool in a catalog. Names are unique within one. */
export interface Tool extends ToolDefinition {
  server?: string;
  /** A hash of the URL that the page imported it from. It tells apart servers that report the same name. */
  serverId?: string;
  /** What the user changed since its import, so that it still runs and a later import keeps the changes. */
  edits?: Record<string, string>;
  /** Example requests that only the search reads; they are never sent to a model. */
  hints?: string[];
  /** MCP's schema of its structured result. Never sent to a model. */
  outputSchema?: JsonObject;
  /** MCP's behavior annotations, such as `readOnlyHint`. Never sent to a model. */
  annotations?: JsonObject;
  /** The members of `PROVIDER_SETTINGS` that it was imported with. They are exported, and never sent from here. */
  settings?: JsonObject;
}

/** A tool's settings that change what a provider does. */
export const PROVIDER_SETTINGS = ["strict", "input_examples", "allowed_callers"];

export function pickProviderSettings(entry: JsonObject): JsonObject | undefined {
  const members = PROVIDER_SETTINGS.flatMap((key) => (entry[key] == null ? [] : [[key, entry[key]] as const]));
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

export function readEdits(value: JsonValue | undefined): Tool["edits"] {
  const entries = Object.entries(asObject(value) ?? {}).filter(([, hash]) => typeof hash === "string");
  return entries.length > 0 ? (Object.fromEntries(entries) as Tool["edits"]) : undefined;
}

/** The MCP fields that a catalog keeps beside a tool's definition. */
export const MCP_FIELDS = ["outputSchema", "annotations"] as const;

/** A generated tool is marked in its server's name, so that the mark survives saving, sharing and merging. */
export const SYNTHETIC_PREFIX = "synthetic-";

/** A prompt that matches the first tool of any generated catalog. */
export const SYNTHETIC_PROMPT = "Get invoice 4812.";

/** The tool fields that a list displays. */
export interface ToolSummary {
  name: string;
  server: string;
  /** The start of the description. */
  about: string;
}

export function summarizeTool({ name, server = "", description }: Tool): ToolSummary {
  return { name, server, about: description.slice(0, 160) };
}
