import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { findSchemaKey } from "./read-tool";

/** A candidate tool, with the metadata inherited from its containers. */
export interface CatalogEntry {
  value: JsonValue;
  server?: string;
  deferred?: boolean;
  /** It was defined in the conversation, where the same tool may be repeated. */
  loaded?: boolean;
}

export interface FoundEntries {
  entries: CatalogEntry[];
  /** The container types, as labels shown to the user. */
  containers: Set<string>;
  /** The servers ("" for none) whose last page has a `nextCursor`. */
  partial: Set<string>;
  /** Error replies found instead of a tool list. */
  errors: string[];
}

type EntryContext = Omit<CatalogEntry, "value">;

const LIST_KEYS = ["tools", "functions", "functionDeclarations", "function_declarations"];
const WRAPPER_KEYS = ["result", "toolConfig", "config", "body"];
const SCHEMALESS_KEYS = new Set([
  ...["name", "description", "type", "strict", "defer_loading", "server", "serverId", "hints"],
  ...["title", "annotations", "icons", "outputSchema", "_meta"],
]);

export function isRequest(value: JsonValue | undefined): value is JsonObject {
  if (!isObject(value) || isTool(value)) return false;
  const conversation = value.messages ?? value.input ?? value.contents;
  if (typeof value.model === "string") return conversation !== undefined || findListKey(value) !== undefined;
  const turns = asArray(conversation).filter(isObject);
  return typeof conversation === "string" || turns.some((turn) => "role" in turn || "parts" in turn);
}

function findListKey(value: JsonObject): string | undefined {
  return LIST_KEYS.find((key) => Array.isArray(value[key]));
}

function isTool(value: JsonObject): boolean {
  if (typeof (asObject(value.function) ?? asObject(value.toolSpec))?.name === "string") return true;
  if (typeof value.name !== "string") return false;
  return findSchemaKey(value) !== undefined || Object.keys(value).every((key) => SCHEMALESS_KEYS.has(key));
}

function formatServerError(value: JsonObject): string | undefined {
  if (typeof value.error === "string") return `The server answered with an error: ${value.error}`;
  const { code, message } = asObject(value.error) ?? {};
  if (typeof message !== "string") return undefined;
  return `The server answered with ${code == null ? "an error" : `error ${toCompactJson(code)}`}: ${message}`;
}

/** The tools that an entry of a conversation defines: a search's output, or what the client adds. */
function getDefinedTools({ type, role, tools, content }: JsonObject): JsonValue[] {
  if (type === "tool_search_output" || type === "additional_tools") return asArray(tools);
  const added = asArray(content)
    .filter(isObject)
    .map((block) => (block.type === "tool_addition" ? asObject(block.tool)?.definition : undefined))
    .filter(isObject);
  return role === "system" || role === "developer" ? [...asArray(tools), ...added] : added;
}

/** Unwraps every known container in `values`, at any depth. The remaining entries are tools or invalid entries. */
export function findEntries(values: JsonValue[]): FoundEntries {
  const found: FoundEntries = { entries: [], containers: new Set(), partial: new Set(), errors: [] };

  function addItems(items: JsonValue[], context: EntryContext): void {
    for (const value of items)
      if (!collectFromContainer(value, context, false)) found.entries.push({ value, ...context });
  }

  function collectFromRequest(request: JsonObject, context: EntryContext): void {
    found.containers.add("a request body");
    const entries = asArray(request.messages ?? request.input).filter(isObject);
    const firstTurnIndex = entries.findIndex(({ role }) => role !== "system" && role !== "developer");
    // Tools added before the first user or assistant message are treated like those in `tools`.
    const leading = entries.splice(0, firstTurnIndex < 0 ? entries.length : firstTurnIndex).flatMap(getDefinedTools);
    const hasSearchTool = [...asArray(request.tools), ...leading].some(
      (tool) => asObject(tool)?.type === "tool_search",
    );
    const declaredContext = hasSearchTool ? { ...context, deferred: false } : context;
    collectFromWrapper(request, declaredContext);
    addItems(leading, { ...declaredContext, loaded: true });
    addItems(entries.flatMap(getDefinedTools), { ...context, deferred: true, loaded: true });
  }

  function collectFromWrapper(wrapper: JsonObject, context: EntryContext): boolean {
    const keys = LIST_KEYS.filter((key) => Array.isArray(wrapper[key]));
    if (keys.length === 0) {
      if (isObject(wrapper.tools) && collectFromContainer(wrapper.tools, context, true)) return true;
      return WRAPPER_KEYS.some((key) => isObject(wrapper[key]) && collectFromWrapper(wrapper[key], context));
    }
    const server = asString(wrapper.server) ?? asString(wrapper.name) ?? context.server;
    const deferred = typeof wrapper.defer_loading === "boolean" ? wrapper.defer_loading : context.deferred;
    if (wrapper.type === "namespace") found.containers.add("namespaces");
    if (wrapper.nextCursor) found.partial.add(server ?? "");
    else found.partial.delete(server ?? "");
    for (const key of keys) {
      if (key !== "tools") found.containers.add(key === "functions" ? "legacy functions" : "Gemini declarations");
      addItems(asArray(wrapper[key]), { ...context, server, deferred });
    }
    return true;
  }

  function collectFromMap(map: JsonObject, context: EntryContext): boolean {
    const members = Object.entries(map);
    const isList = (value: JsonValue | undefined): boolean =>
      Array.isArray(value)
        ? value.some(isObject)
        : isObject(value) && (findListKey(asObject(value.result) ?? value) !== undefined || "jsonrpc" in value);
    const isDefinition = (value: JsonValue | undefined): boolean =>
      isObject(value) && (isTool(value) || findSchemaKey(value) !== undefined);
    if (!members.some(([, value]) => isList(value) || isDefinition(value))) return false;
    for (const [key, value = null] of members) {
      if (isObject(value) && isDefinition(value)) found.entries.push({ value: { name: key, ...value }, ...context });
      else if (typeof value === "object" && collectFromContainer(value, { ...context, server: key }, true)) {
        found.containers.add("lists by server");
      } else found.entries.push({ value, ...context, server: key });
    }
    return true;
  }

  /** Returns false if `value` is not a container. An unknown object can be a map of servers only if `isOutsideList`. */
  function collectFromContainer(value: JsonValue | undefined, context: EntryContext, isOutsideList: boolean): boolean {
    if (typeof value === "string") return isOutsideList && collectFromContainer(tryParseJson(value), context, true);
    if (Array.isArray(value)) {
      if (!isOutsideList && !value.some(isObject)) return false;
      addItems(value, context);
      return true;
    }
    if (!isObject(value) || isTool(value)) return false;
    const [error, loggedRequest] = [formatServerError(value), value.request];
    if (error) found.errors.push(context.server ? `${context.server}: ${error}` : error);
    else if (isRequest(value)) collectFromRequest(value, context);
    else if (isRequest(loggedRequest)) collectFromRequest(loggedRequest, context);
    else if ("jsonrpc" in value) {
      // A captured session also holds the handshake and notifications, which list nothing.
      if (collectFromWrapper(value, context)) found.containers.add("a tools/list reply");
    } else if (isOutsideList && hasOtherServers(value)) return collectFromMap(value, context);
    else return collectFromWrapper(value, context) || (isOutsideList && collectFromMap(value, context));
    return true;
  }

  for (const value of values) {
    if (collectFromContainer(value, {}, true)) continue;
    // A `name` alone does not identify a tool: package.json has one too.
    const isNonTool = values.length === 1 && !(isObject(value) && isTool(value));
    found.entries.push({ value: isNonTool ? null : value });
  }
  return found;
}

/** A server may itself be named "tools" or "config"; its sibling lists must still be read. */
function hasOtherServers(value: JsonObject): boolean {
  const hasToolList = (member: JsonValue | undefined): boolean =>
    asArray(asObject(member)?.tools ?? member).some(
      (item) => isObject(item) && isTool(item) && (findSchemaKey(item) !== undefined || "function" in item),
    );
  const keys = Object.keys(value);
  return keys.some((key) => !LIST_KEYS.includes(key) && !WRAPPER_KEYS.includes(key) && hasToolList(value[key]));
}
