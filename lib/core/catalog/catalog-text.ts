import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, asObject, asString, isObject, type JsonObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { MCP_FIELDS, pickProviderSettings, readEdits, type Tool } from "./tool";

export function toCatalogEntry({ name, server, description, parameters, hints, ...mcp }: Tool): JsonObject {
  return {
    name,
    server,
    serverId: mcp.serverId,
    description,
    inputSchema: parameters,
    outputSchema: mcp.outputSchema,
    annotations: mcp.annotations,
    ...mcp.settings,
    hints: hints?.length ? hints : undefined,
    edits: mcp.edits,
  };
}

/** Writes `entries` as a JSON array, one entry per line. */
export function writeLines(entries: readonly JsonObject[]): string {
  return entries.length === 0 ? "[]" : `[\n${entries.map(toCompactJson).join(",\n")}\n]`;
}

/** A catalog as documents store it, in MCP's shape. */
export function writeCatalogText(tools: readonly Tool[]): string {
  return writeLines(tools.map(toCatalogEntry));
}

/** Writes text that re-imports as the same tools, servers and `upFront` list, regardless of its file name. */
export function writeCatalogExport(tools: readonly Tool[], upFront: readonly string[]): string {
  const upFrontNames = new Set(upFront);
  return writeLines(
    tools.map((tool) => ({
      ...toCatalogEntry(tool),
      server: tool.server ?? null,
      defer_loading: upFrontNames.size > 0 ? !upFrontNames.has(tool.name) : undefined,
    })),
  );
}

/** The inverse of `writeCatalogText`. User input goes through `readCatalog` instead. */
export function readCatalogText(text: string): Tool[] {
  return asArray(tryParseJson(text))
    .filter(isObject)
    .map((entry) => {
      const tool: Tool = {
        name: asString(entry.name) ?? "",
        description: asString(entry.description) ?? "",
        parameters: asObject(entry.inputSchema) ?? {},
      };
      if (typeof entry.server === "string") tool.server = entry.server;
      if (typeof entry.serverId === "string") tool.serverId = entry.serverId;
      if (entry.edits) tool.edits = readEdits(entry.edits);
      if (entry.hints) tool.hints = asArray(entry.hints).filter((hint) => typeof hint === "string");
      for (const field of MCP_FIELDS) if (isObject(entry[field])) tool[field] = entry[field];
      const settings = pickProviderSettings(entry);
      return settings ? { ...tool, settings } : tool;
    });
}
