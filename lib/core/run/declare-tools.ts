import type { Tool, ToolDefinition } from "@/lib/core/catalog/tool";
import { createChunk, joinList, type ListItem, type RequestChunk } from "@/lib/core/json/chunks";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { insertItems, RawJson } from "@/lib/core/json/splice";
import { asObject, type JsonObject } from "@/lib/core/json/value";
import { getUniqueName, planTools } from "@/lib/core/runtime/deferral-steps";
import { METHODS } from "@/lib/core/methods/methods";
import { getQuirks } from "@/lib/core/providers/providers";
import { readTool } from "@/lib/core/surfaces/read-tools";
import type { DeclaredTool } from "@/lib/core/surfaces/request-view";
import { SEARCH_TOOL_NAME } from "@/lib/core/surfaces/search-tool";
import type { Quirks, Surface } from "@/lib/core/surfaces/surface";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { SURFACES, withQuirks } from "@/lib/core/surfaces/surfaces";
import { TOOLS_BRACKETS, writeToolEntry } from "@/lib/core/surfaces/write-request";
import type { Catalog, ContentStore } from "./content-store";
import { cacheParsedTools } from "./parse-request";
import { getToolsChunk } from "./request-chunks";
import type { Setup } from "./setup";

export interface ToolDeclaration {
  /** Absent with an empty catalog. */
  tools?: RequestChunk;
  /** The name that the model calls to search. */
  searchName: string;
  /** Absent where no search is declared. */
  searchKind?: DeclaredTool["kind"];
  deferred: Tool[];
}

interface ToolListEntry extends ListItem {
  read: DeclaredTool;
  surface: Surface;
  defers: boolean;
}

/** The last declaration for each catalog, with each tool's entry, so that one toggle rewrites one entry. */
const declarationCache = new WeakMap<Catalog, { key: string; declared: ToolDeclaration; read: DeclaredTool[] }>();
const entryCache = new WeakMap<Tool, ToolListEntry>();

function createEntry(json: JsonObject, surface: Surface, defers: boolean): ToolListEntry {
  return { text: writeToolEntry(json), read: readTool(json, []), surface, defers };
}

function createSearchTool({ searchTool }: Setup, catalog: Catalog): ToolDefinition {
  const name = getUniqueName(searchTool.name || SEARCH_TOOL_NAME, (each) => catalog.byName.has(each));
  return { name, description: searchTool.description, parameters: asObject(tryParseJson(searchTool.parameters)) ?? {} };
}

function buildDeclaration(setup: Setup, catalog: Catalog): { declared: ToolDeclaration; read: DeclaredTool[] } {
  const [surface, method] = [withQuirks(SURFACES[setup.surface], getQuirks(setup.model)), METHODS[setup.method]];
  const upFront = new Set(setup.upFront);
  const searchTool = createSearchTool(setup, catalog);
  const { searchEntries, sent, deferred } = planTools(method, surface, catalog.tools, upFront, searchTool);
  const search = searchEntries.map((json) => createEntry(json, surface, false));
  const searchName = search[0]?.read.name ?? searchTool.name;
  const searchKind = deferred.length > 0 ? search[0]?.read.kind : undefined;
  const list = deferred.length > 0 ? search : [];
  for (const tool of sent) {
    const defers = !upFront.has(tool.name);
    let entry = entryCache.get(tool);
    if (entry?.surface !== surface || entry.defers !== defers) {
      entry = createEntry(surface.declareTool(tool, defers), surface, defers);
      entryCache.set(tool, entry);
    }
    list.push(entry);
  }
  const read = list.map((entry, index) => {
    if (entry.read.path[1] !== index) entry.read = { ...entry.read, path: ["tools", index] };
    return entry.read;
  });
  return {
    declared: { tools: list.length > 0 ? joinList(list, TOOLS_BRACKETS) : undefined, searchName, searchKind, deferred },
    read,
  };
}

/** The `tools` array of a setup's first request. With nothing deferred there is no search tool. */
export function declareTools(contentStore: ContentStore, setup: Setup): ToolDeclaration {
  const catalog = contentStore.getCatalog(setup.catalog);
  const key = JSON.stringify([setup.surface, getQuirks(setup.model), setup.method, setup.searchTool, setup.upFront]);
  let cached = declarationCache.get(catalog);
  if (cached?.key !== key) declarationCache.set(catalog, (cached = { key, ...buildDeclaration(setup, catalog) }));
  if (cached.declared.tools) cacheParsedTools(cached.declared.tools, cached.read);
  return cached.declared;
}

/** The name of a setup's search tool, suffixed if it collides with a catalog tool's name. */
export function getSearchToolName(contentStore: ContentStore, setup: Setup): string {
  return createSearchTool(setup, contentStore.getCatalog(setup.catalog)).name;
}

/** Changes a request's `tools`, as text, without reading its history. */
export function spliceTools(
  request: readonly RequestChunk[],
  change: (tools: string) => string,
): readonly RequestChunk[] {
  const tools = getToolsChunk(request);
  return request.map((chunk) => (chunk === tools ? createChunk(change(chunk.text)) : chunk));
}

/** The request with more tools in its `tools`, before `index` or at the end, none of them deferred. */
export function withTools(
  request: readonly RequestChunk[],
  surface: SurfaceId,
  tools: readonly ToolDefinition[],
  quirks?: Quirks,
  index?: number,
): readonly RequestChunk[] {
  if (tools.length === 0) return request;
  const added = tools.map(
    (tool) => new RawJson(writeToolEntry(SURFACES[surface].declareTool(tool, false, quirks)).trimStart()),
  );
  return spliceTools(request, (text) => insertItems(text, [], added, index));
}
