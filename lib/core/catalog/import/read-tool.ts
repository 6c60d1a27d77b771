import type { ImportWarning } from "@/lib/core/catalog/problems/problem";
import { MCP_FIELDS, pickProviderSettings, PROVIDER_SETTINGS, readEdits, type Tool } from "@/lib/core/catalog/tool";
import { allowsObjectType, walkSchema } from "@/lib/core/catalog/walk-schema";
import { tryParseJson } from "@/lib/core/json/parse-json";
import {
  asArray,
  asObject,
  asString,
  isObject,
  measureValue,
  type JsonObject,
  type JsonValue,
} from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { LIMITS } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";

export type ToolShape = "Chat Completions" | "Messages" | "Responses" | "MCP" | "Bedrock" | "Gemini" | "function";

export interface ParsedTool {
  tool: Tool;
  /** Undefined if the entry has no schema key that identifies the shape. */
  shape?: ToolShape;
  /** Its `defer_loading` flag, where it has one. */
  deferred?: boolean;
  /** Its server requests that it be sent up front. This implies nothing about the other tools. */
  alwaysLoad: boolean;
  /** The entry has `"server": null`, as exports write, so the file name is not used as its server. */
  serverless: boolean;
  notices: ImportWarning[];
}

export interface ToolRejection {
  name?: string;
  reason: string;
  /** A provider's own tool, such as web search: valid in a request, but not a function. */
  builtIn?: boolean;
}

type WarningReporter = (rule: string, message: string, severity?: ImportWarning["severity"]) => void;

const SCHEMA_KEYS = {
  inputSchema: "MCP",
  input_schema: "Messages",
  parameters: "function",
  parametersJsonSchema: "Gemini",
  parameters_json_schema: "Gemini",
  args_schema: "function",
  schema: "function",
} as const;
const SCHEMA_KEY_NAMES = Object.keys(SCHEMA_KEYS) as (keyof typeof SCHEMA_KEYS)[];
const COMPOSING_KEYS = ["anyOf", "oneOf", "allOf", "$ref"];
/** A request nests a schema up to five levels deep, and must also stay within `LIMITS.nesting`. */
const MAX_SCHEMA_DEPTH = LIMITS.nesting - 5;

export function findSchemaKey(definition: JsonObject): keyof typeof SCHEMA_KEYS | undefined {
  return SCHEMA_KEY_NAMES.find((key) => definition[key] != null) ?? SCHEMA_KEY_NAMES.find((key) => key in definition);
}

function describeValueType(value: JsonValue | undefined): string {
  if (value === null || value === undefined || typeof value === "boolean") return String(value);
  if (Array.isArray(value)) return "a list";
  return typeof value === "string" ? "text" : isObject(value) ? "an object" : "a number";
}

/** Gemini writes `OBJECT` and `STRING`, which are not valid JSON Schema types. */
function lowercaseTypeNames(schema: JsonObject): JsonObject {
  const copy = asObject(tryParseJson(toCompactJson(schema))) ?? schema;
  walkSchema(copy, (inner) => {
    if (isObject(inner) && typeof inner.type === "string") inner.type = inner.type.toLowerCase();
  });
  return copy;
}

function readSchema(rawSchema: JsonValue | undefined, addWarning: WarningReporter): Result<JsonObject> {
  let value = rawSchema;
  if (typeof value === "string" && value.trim() !== "") {
    value = tryParseJson(value);
    if (value === undefined) return fail("its schema is text that is not JSON");
    addWarning("schema-string", "Its schema was a JSON string, and was unwrapped.");
  }
  if (value === undefined || value === null || value === true || value === "") value = {};
  if (!isObject(value)) return fail(`its schema is ${describeValueType(value)}, not an object`);
  if (measureValue(value, MAX_SCHEMA_DEPTH) === Infinity) {
    return fail(`its schema would nest a request deeper than the limit of ${LIMITS.nesting} levels`);
  }
  if (value.type === "OBJECT")
    addWarning("schema-types", "Its type names were in capitals, and are now in lower case.");
  const schema = value.type === "OBJECT" ? lowercaseTypeNames(value) : value;
  if (!allowsObjectType(schema.type)) {
    return fail(
      `its schema's root type is ${toCompactJson(schema.type ?? null).slice(0, 40)}, and arguments must be an object`,
    );
  }
  if (schema.properties != null || COMPOSING_KEYS.some((key) => key in schema)) return ok(schema);
  const cause = Object.keys(schema).length === 0 ? "It has no schema" : "Its schema has no properties";
  addWarning("no-arguments", `${cause}, so it was read as taking no named arguments.`);
  return ok({ type: "object", ...schema, properties: {} });
}

/** One tool in the Chat Completions, Messages, Responses, MCP, Gemini or Bedrock shape. It never throws. */
export function readToolEntry(entry: JsonValue | undefined): Result<ParsedTool, ToolRejection> {
  if (!isObject(entry)) return fail({ reason: `it is ${describeValueType(entry)}, not a tool` });
  const definition = asObject(entry.function) ?? asObject(entry.toolSpec) ?? entry;
  const key = findSchemaKey(definition);
  const name = asString(definition.name);
  if (typeof entry.type === "string" && entry.type !== "function" && definition === entry && !key) {
    return fail({ name, builtIn: true, reason: `its type is "${entry.type.slice(0, 60)}", not a function` });
  }
  if (!name?.trim()) {
    const cause = definition.name == null || name !== undefined ? "it has no name" : "its name is not text";
    return fail({ reason: cause });
  }

  const notices: ImportWarning[] = [];
  const addWarning: WarningReporter = (rule, message, severity = "info") =>
    notices.push({ rule, severity, tool: name, message });
  const rawSchema = key && definition[key];
  const parameters = readSchema(entry.toolSpec ? (asObject(rawSchema)?.json ?? rawSchema) : rawSchema, addWarning);
  if (!parameters.ok) return fail({ name, reason: parameters.error });

  const { description } = definition;
  if (description != null && typeof description !== "string") {
    addWarning("description-type", `Its description was ${describeValueType(description)}, and was kept as text.`);
  }
  const text = description == null ? "" : (asString(description) ?? toCompactJson(description));
  const tool: Tool = { name, description: text, parameters: parameters.value };
  if (typeof entry.server === "string" && entry.server) tool.server = entry.server;
  if (typeof entry.serverId === "string") tool.serverId = entry.serverId;
  if (entry.edits) tool.edits = readEdits(entry.edits);
  const hints = asArray(entry.hints).filter((hint) => typeof hint === "string");
  if (hints.length > 0) tool.hints = hints;
  for (const field of MCP_FIELDS) {
    const value = entry[field];
    if (value == null) continue;
    if (!isObject(value))
      addWarning("dropped-field", `Its ${field} is ${describeValueType(value)}, not an object, and was left out.`);
    else if (measureValue(value, MAX_SCHEMA_DEPTH) === Infinity) {
      addWarning("dropped-field", `Its ${field} nests too deeply, and was left out.`);
    } else if (Object.keys(value).length > 0) tool[field] = value;
  }

  const settings = pickProviderSettings(definition === entry ? entry : { ...entry, ...definition });
  if (settings && measureValue(settings, MAX_SCHEMA_DEPTH) === Infinity)
    addWarning("dropped-field", `Its ${Object.keys(settings).join(" or ")} nests too deeply, and was left out.`);
  else if (settings) {
    tool.settings = settings;
    const unsent = PROVIDER_SETTINGS.filter((key) => settings[key]);
    if (unsent.length > 0)
      addWarning(
        "unsent-field",
        `Its ${unsent.join(" and ")} will be exported, but is sent only if you edit the request.`,
      );
  }
  if (entry.cache_control) addWarning("dropped-field", "Its cache_control was left out. To send it, edit the request.");

  const flag = entry.defer_loading ?? definition.defer_loading;
  if (typeof flag === "boolean" && entry.defer_loading == null) {
    addWarning(
      "nested-flag",
      "Its defer_loading is inside function, where Baseten ignores it. It was read as a top-level flag.",
    );
  } else if (flag != null && typeof flag !== "boolean") {
    addWarning(
      "flag-type",
      `Its defer_loading is ${describeValueType(flag)}, not true or false, and was left out.`,
      "warning",
    );
  }
  const deferred = typeof flag === "boolean" ? flag : undefined;
  const alwaysLoad = asObject(entry._meta)?.["anthropic/alwaysLoad"] === true;
  return ok({
    tool,
    shape: detectToolShape(entry, key && SCHEMA_KEYS[key]),
    deferred,
    alwaysLoad,
    serverless: entry.server === null,
    notices,
  });
}

const RECOGNIZED_KEYS = new Set([
  ...[
    "name",
    "description",
    "server",
    "serverId",
    "edits",
    "hints",
    "type",
    "function",
    "toolSpec",
    "defer_loading",
    "title",
    "icons",
    "_meta",
  ],
  ...[...SCHEMA_KEY_NAMES, ...MCP_FIELDS, ...PROVIDER_SETTINGS, "cache_control"],
]);

/**
 * Returns an error message if `readToolEntry` would silently ignore part of `entry`. That is acceptable for an import, but
 * not for a manually typed tool.
 */
export function findIgnoredFieldError(entry: JsonValue): string | undefined {
  const { hints = [], server, function: definition } = asObject(entry) ?? {};
  const unknownKey = Object.keys({ ...asObject(entry), ...asObject(definition) }).find(
    (key) => !RECOGNIZED_KEYS.has(key),
  );
  if (unknownKey !== undefined) {
    return `A tool has no field "${unknownKey.slice(0, 60)}". Its fields are name, server, description, inputSchema and hints.`;
  }
  if (server != null && typeof server !== "string")
    return `A tool's server must be text, not ${describeValueType(server)}.`;
  const isStringList = Array.isArray(hints) && hints.every((hint) => typeof hint === "string");
  return isStringList || hints === null
    ? undefined
    : `A tool's hints must be a list of strings, such as ["refund an order"].`;
}

function detectToolShape(entry: JsonObject, bySchemaKey: ToolShape | undefined): ToolShape | undefined {
  if (isObject(entry.function)) return "Chat Completions";
  if (isObject(entry.toolSpec)) return "Bedrock";
  return entry.type === "function" ? "Responses" : bySchemaKey;
}
