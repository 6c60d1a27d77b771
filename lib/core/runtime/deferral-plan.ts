import { readToolEntry, type ToolShape } from "@/lib/core/catalog/import/read-tool";
import type { Tool, ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import type { Dispatch, Method } from "@/lib/core/methods/method";
import { DEFAULT_METHOD, METHODS } from "@/lib/core/methods/methods";
import { readTools } from "@/lib/core/surfaces/read-tools";
import type { DeclaredTool } from "@/lib/core/surfaces/request-view";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import type { Quirks, Surface } from "@/lib/core/surfaces/surface";
import { SURFACE_NAMES, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { SURFACES, withQuirks } from "@/lib/core/surfaces/surfaces";
import { writeToolIndex } from "@/lib/core/surfaces/tool-index";
import { annotateTools, type DeferralConfig } from "./config";
import { getUniqueName, planTools, selectIndexLevel, type ToolPlan } from "./deferral-steps";
import { SURFACE_ADAPTERS, type SurfaceAdapter } from "./surface-adapters";

/** Everything that follows from a tool list and a config. It holds nothing about a conversation. */
export interface DeferralPlan extends Pick<ToolPlan<Tool>, "searchEntries" | "sent"> {
  surface: Surface;
  adapter: SurfaceAdapter;
  method: Method;
  /** `searchEntries`, as a model with `quirks` needs them. */
  declareSearch(quirks: Quirks): JsonObject[];
  toolsByName: ReadonlyMap<string, Tool>;
  deferredByName: ReadonlyMap<string, Tool>;
  /** The entries that are not functions, such as web search. They are sent unchanged. */
  providerEntries: JsonObject[];
  /** Absent if nothing is deferred. */
  searchTool?: DeclaredTool;
  dispatch?: Dispatch;
  toolIndex: string;
  /** Whether `tools` grows with each tool that is loaded. */
  addsLoadedTools: boolean;
}

/** The import warnings after which a schema may hold an `ExactNumber`, which `JSON.stringify` cannot write. */
const REPARSED_SCHEMA_RULES = ["schema-string", "schema-types"];

function readToolList(
  entries: readonly object[],
  surface: SurfaceId,
): { tools: Tool[]; providerEntries: JsonObject[] } {
  const toolsByName = new Map<string, Tool>();
  const providerEntries: JsonObject[] = [];
  for (const [index, entry] of (entries as JsonObject[]).entries()) {
    const result = readToolEntry(entry);
    if (!result.ok) {
      if (!result.error.builtIn) throw new TypeError(`tools[${index}] is invalid: ${result.error.reason}.`);
      providerEntries.push(entry);
      continue;
    }
    const { tool, shape, notices } = result.value;
    if (toolsByName.has(tool.name)) throw new TypeError(`tools[${index}] repeats the name ${tool.name}.`);
    if (notices.some(({ rule }) => REPARSED_SCHEMA_RULES.includes(rule)))
      tool.parameters = JSON.parse(toCompactJson(tool.parameters)) as JsonObject;
    // Another surface may reject these settings.
    if (shape === (SURFACE_NAMES[surface] as ToolShape)) tool.passthrough = tool.settings;
    toolsByName.set(tool.name, tool);
  }
  return { tools: [...toolsByName.values()], providerEntries };
}

export function createDeferralPlan(entries: readonly object[], config: DeferralConfig): DeferralPlan {
  const { upFront, toolIndex = "auto" } = config;
  const [surface, method] = [SURFACES[config.surface], METHODS[config.method ?? DEFAULT_METHOD]];
  const { tools: parsedTools, providerEntries } = readToolList(entries, surface.id);
  const tools = annotateTools(parsedTools, config);
  const toolsByName = new Map(tools.map((tool) => [tool.name, tool]));
  const search = { ...DEFAULT_SEARCH_TOOL, ...config.searchTool } as ToolDefinition;
  search.name = getUniqueName(search.name, (name) => toolsByName.has(name));

  const upFrontNames = new Set(upFront);
  const { sent, deferred } = planTools(method, surface, tools, upFrontNames, search);
  const declareSearch = (quirks?: Quirks): JsonObject[] =>
    deferred.length > 0
      ? planTools(method, withQuirks(surface, quirks), tools, upFrontNames, search).searchEntries
      : [];
  const searchEntries = declareSearch();
  const [searchTool, ...otherTools] = readTools(searchEntries);
  const searchName = searchTool?.name ?? search.name;
  const level = toolIndex === "auto" ? selectIndexLevel(method, surface, deferred, searchName) : toolIndex;
  return {
    surface,
    adapter: SURFACE_ADAPTERS[surface.id],
    method,
    toolsByName,
    deferredByName: new Map(deferred.map((tool) => [tool.name, tool])),
    providerEntries,
    searchEntries,
    declareSearch,
    sent,
    searchTool,
    dispatch: method.findDispatch?.({ tools: otherTools }),
    toolIndex: writeToolIndex(deferred, level, searchName),
    addsLoadedTools: method.selectAddedTools(deferred).length > 0,
  };
}
