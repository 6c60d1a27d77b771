import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { CheckContext, Fix } from "@/lib/core/diagnostics/rules";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { createRemoveSplice, createSplice, type Splice } from "@/lib/core/json/rewrites";
import { locateEntry } from "@/lib/core/json/scan";
import { insertItems, removeValue, renameKey, setValue } from "@/lib/core/json/splice";
import { asObject, getValueAtPath, type JsonObject, type JsonPath, type JsonValue } from "@/lib/core/json/value";
import type { DeclaredTool, RequestView } from "@/lib/core/surfaces/request-view";
import { DEFAULT_SEARCH_TOOL, isHostedSearch } from "@/lib/core/surfaces/search-tool";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { SURFACES } from "@/lib/core/surfaces/surfaces";

export function findDeclaredFunction(name: string, { tools }: RequestView): DeclaredTool | undefined {
  return tools.find((tool) => tool.name === name && tool.kind === "function");
}

export function findToolDefinition(name: string, { view, catalog }: CheckContext): ToolDefinition | undefined {
  return findDeclaredFunction(name, view) ?? catalog?.get(name);
}

export function getDeferFlagPath({ path, deferred }: DeclaredTool): JsonPath {
  return [...path, ...(deferred ? [] : ["function"]), "defer_loading"];
}

/** Adds an entry to `tools`, at the end or before `index`. */
export function createDeclareSplice(entry: JsonObject, index?: number): Splice {
  return createSplice([], (text) =>
    text[locateEntry(text, ["tools"])?.value.start ?? -1] === "["
      ? insertItems(text, ["tools"], [entry], index)
      : setValue(text, ["tools"], [entry]),
  );
}

/** Rewrites `tool` in the shape of `surface`, keeping the supported `settings`. */
export function createReshapeSplice(tool: DeclaredTool, surface: SurfaceId, settings: readonly string[]): Splice {
  return createSplice(tool.path, (text) => {
    const oldEntry = asObject(tryParseJson(text)) ?? {};
    const parameters = Object.keys(tool.parameters).length > 0 ? tool.parameters : { type: "object", properties: {} };
    const { declareTool, declareSearch, hostedSearch } = SURFACES[surface];
    // A provider's search has no description or schema of its own to carry over.
    if (isHostedSearch(tool)) return setValue(text, [], hostedSearch ?? declareSearch(DEFAULT_SEARCH_TOOL));
    const createEntry = tool.type === "tool_search" ? declareSearch : declareTool;
    const entry = createEntry({ ...tool, parameters }, tool.deferred || tool.nestedFlag);
    (asObject(entry.function) ?? entry).strict = (asObject(oldEntry.function) ?? oldEntry).strict;
    for (const key of settings) entry[key] = oldEntry[key];
    return setValue(text, [], entry);
  });
}

const SCHEMA_KEYS = { chat: "parameters", responses: "parameters", messages: "input_schema", mcp: "inputSchema" };

/** Converts a path into `{ name, description, parameters }` to the corresponding path in the tool's entry. */
export function toToolEntryPath({ shape = "responses" }: DeclaredTool, [first = "", ...rest]: JsonPath): JsonPath {
  return [...(shape === "chat" ? ["function"] : []), first === "parameters" ? SCHEMA_KEYS[shape] : first, ...rest];
}

export function hasWrongShape({ kind, type = "", shape }: DeclaredTool, surface: SurfaceId): boolean {
  return (kind === "function" || type.startsWith("tool_search")) && shape !== surface;
}

/** A toolset defers by its settings, and has no flag of its own. */
export function hasDeferFlag({ deferred, type }: DeclaredTool): boolean {
  return deferred && !type?.includes("_toolset");
}

/** Fixes a request field `key` that belongs under `expectedKey`. An existing value of `expectedKey` is preserved. */
export function createMoveFieldFix(body: JsonValue, key: string, expectedKey: string): Fix {
  if (getValueAtPath(body, [expectedKey])) return { label: "Remove it", splice: createRemoveSplice([key]) };
  const renameField = (text: string): string => renameKey(removeValue(text, [expectedKey]), [key], expectedKey);
  return { label: `Rename it to ${expectedKey}`, splice: createSplice([], renameField) };
}

/** Replaces the flag at `flagPath`, within the entry of `tool`, with `"defer_loading": true` at the top of that entry. */
export function createMoveFlagSplice(tool: DeclaredTool, flagPath: JsonPath): Splice {
  return createSplice(tool.path, (text) => setValue(removeValue(text, flagPath), ["defer_loading"], true));
}
