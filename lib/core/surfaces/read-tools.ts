import {
  asArray,
  asObject,
  asString,
  isObject,
  type JsonObject,
  type JsonPath,
  type JsonValue,
} from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { AdditionItem, DeclaredTool, RequestView } from "./request-view";
import { SEARCH_TOOL_NAME } from "./search-tool";

/**
 * Infers the correct `type` of a function `entry` from its fields. A provider-defined tool has no schema beside its
 * name.
 */
function inferToolType(entry: JsonObject): "function" | "custom" | undefined {
  const inner = asObject(entry.function ?? entry.custom);
  const normalizedType = asString(entry.type)?.trim().toLowerCase();
  const { name, parameters, description } = inner ?? entry;
  const explicitType = normalizedType === "function" || normalizedType === "custom" ? normalizedType : undefined;
  if (typeof name !== "string" || normalizedType === "tool_search") return undefined;
  if (inner) return (explicitType ?? parameters ?? description) ? (entry.function ? "function" : "custom") : undefined;
  if (entry.input_schema !== undefined) return "custom";
  return explicitType ?? (parameters ? "function" : undefined);
}

function detectToolShape(entry: JsonObject, type: JsonValue | undefined): DeclaredTool["shape"] {
  if (isObject(entry.function ?? entry.custom)) return "chat";
  if (entry.input_schema !== undefined || asString(type)?.startsWith("tool_search_tool")) return "messages";
  if (entry.inputSchema !== undefined) return "mcp";
  return type === "function" || type === "custom" || type === "tool_search" ? "responses" : undefined;
}

function detectToolKind(entry: JsonObject, type: JsonValue | undefined, name: string): DeclaredTool["kind"] {
  if (type === "tool_search") return entry.execution === "client" ? "search" : "hosted";
  const isFunction =
    [undefined, null, "function", "custom"].some((each) => each === type) || entry.input_schema !== undefined;
  if (isFunction) return name === "" ? "unreadable" : "function";
  return typeof type === "string" ? "hosted" : "unreadable";
}

function findDeferFlagKey(entry: JsonObject): string | undefined {
  return Object.keys(entry).find(
    (key) =>
      /^defer[-_]?loading$/i.test(key) && /^(true|1)$/i.test(toCompactJson(entry[key] ?? null).replaceAll('"', "")),
  );
}

function findMalformedFlagPath(entry: JsonObject): string[] | undefined {
  const inner = asObject(entry.function) ?? {};
  if (entry.defer_loading === true) return undefined;
  const outerKey = findDeferFlagKey(entry);
  if (outerKey) return [outerKey];
  const nested = inner.defer_loading === true ? undefined : findDeferFlagKey(inner);
  return nested ? ["function", nested] : undefined;
}

/** A toolset whose settings defer some of its tools, and not the rest. */
function isPartlyDeferred({ default_config, configs }: JsonObject): boolean {
  const flags = Object.values(asObject(configs) ?? {}).map((each) => asObject(each)?.defer_loading);
  return flags.includes(asObject(default_config)?.defer_loading !== true);
}

/** A toolset defers by its settings for all of its tools, or for some. */
function isDeferred(entry: JsonObject): boolean {
  const settings = [entry, entry.default_config, ...Object.values(asObject(entry.configs) ?? {})];
  return settings.some((each) => asObject(each)?.defer_loading === true);
}

export function readTool(value: JsonValue, path: JsonPath): DeclaredTool {
  const entry = asObject(value) ?? {};
  const inner = asObject(entry.function ?? entry.custom);
  const definition = inner ?? entry;
  const name = entry.type === "tool_search" ? SEARCH_TOOL_NAME : (asString(definition.name) ?? "");
  const inferredType = entry.type === undefined || entry.type === null ? undefined : inferToolType(entry);
  const type = inferredType ?? entry.type;
  const extras =
    definition.input_examples ?? asObject(definition.format)?.definition ?? asObject(definition.format)?.grammar;
  return {
    kind: detectToolKind(entry, type, name),
    type: asString(type),
    mistyped: type !== entry.type || undefined,
    shape: detectToolShape(entry, type),
    name,
    description: asString(definition.description) ?? "",
    parameters: asObject(definition.parameters ?? definition.input_schema ?? definition.inputSchema) ?? {},
    extras: extras ? (asString(extras) ?? toCompactJson(extras)) : undefined,
    deferred: isDeferred(entry),
    partlyDeferred: isPartlyDeferred(entry) || undefined,
    mistakenFlag: findMalformedFlagPath(entry),
    nestedFlag: inner?.defer_loading === true,
    cacheControl: entry.cache_control !== undefined && entry.cache_control !== null,
    cachesForHour: asObject(entry.cache_control)?.ttl === "1h" || undefined,
    path,
  };
}

/** Reads any surface's shapes, so that a tool in the wrong one can still be named. Namespaces are flattened. */
export function readTools(value: JsonValue | undefined, path: JsonPath = ["tools"]): DeclaredTool[] {
  return asArray(value).flatMap((entry, index) => {
    if (!isObject(entry) || entry.type !== "namespace") return readTool(entry, [...path, index]);
    const group = { namespace: asString(entry.name), namespaceDescription: asString(entry.description) };
    return readTools(entry.tools, [...path, index, "tools"]).map((tool) => ({ ...tool, ...group }));
  });
}

/** The entry at `path` adds the tools that it lists to the conversation. */
export function readAddition(entry: JsonObject, path: JsonPath): AdditionItem {
  return { kind: "addition", text: "", references: [], definitions: readTools(entry.tools, [...path, "tools"]), path };
}

/** Includes the namespace, since two namespaces may each contain a tool with the same name. */
export function getQualifiedToolName({ name, namespace }: Pick<DeclaredTool, "name" | "namespace">): string {
  return namespace ? `${namespace}\n${name}` : name;
}

const hostedToolsMemo = createWeakMemo<DeclaredTool[]>();

export function getHostedTools({ tools }: RequestView): DeclaredTool[] {
  return hostedToolsMemo(tools, [], () => tools.filter(({ kind }) => kind === "hosted"));
}

/**
 * Whether the provider may define a tool named `requestedName`. A request does not list the tools of a toolset or an
 * MCP server.
 */
export function isProviderTool(requestedName: string, view: RequestView): boolean {
  return getHostedTools(view).some(({ type = "", name }) => name === requestedName || /^mcp$|_toolset/.test(type));
}
