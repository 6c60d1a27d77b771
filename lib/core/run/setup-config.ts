import type { Tool } from "@/lib/core/catalog/tool";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, type JsonObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { DEFAULT_METHOD } from "@/lib/core/methods/methods";
import { OTHER_TOOLS, type DeferralConfig } from "@/lib/core/runtime/config";
import { DEFAULT_SEARCH, type SearchSettings } from "@/lib/core/search/settings";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import type { Setup } from "./setup";

/** The part of a setup that a config holds. */
export type ConfigSetup = Pick<Setup, "surface" | "method" | "upFront" | "index" | "searchTool">;

const SCHEMA_PATH = "./node_modules/deferlab/dist/library/config.schema.json";

function getChangedSearchTool({ name, description, parameters }: Setup["searchTool"]): DeferralConfig["searchTool"] {
  const schema = asObject(tryParseJson(parameters)) ?? {};
  const changes = {
    ...(name !== "" && name !== DEFAULT_SEARCH_TOOL.name && { name }),
    ...(description !== DEFAULT_SEARCH_TOOL.description && { description }),
    ...(toCompactJson(schema) !== toCompactJson(DEFAULT_SEARCH_TOOL.parameters) && {
      parameters: JSON.parse(toCompactJson(schema)) as object,
    }),
  };
  return Object.keys(changes).length > 0 ? changes : undefined;
}

const toOptionalRecord = (entries: [string, string[]][]): Record<string, string[]> | undefined =>
  entries.length > 0 ? Object.fromEntries(entries) : undefined;

/** The config with which the runtime defers as `setup` does. `tools` is the setup's catalog. */
export function setupToConfig(
  setup: ConfigSetup,
  { strategy, limit }: SearchSettings,
  tools: readonly Tool[],
): DeferralConfig {
  const upFront = new Set(setup.upFront);
  const toolsByServer = [...Map.groupBy(tools, ({ server }) => server)];
  const listNames = (group: Tool[]): string[] =>
    toolsByServer.length === 1 ? [OTHER_TOOLS] : group.map(({ name }) => name);
  return {
    $schema: SCHEMA_PATH,
    surface: setup.surface,
    method: setup.method,
    upFront: tools.flatMap(({ name }) => (upFront.has(name) ? name : [])),
    toolIndex: setup.index,
    search: { strategy, limit },
    searchTool: getChangedSearchTool(setup.searchTool),
    hints: toOptionalRecord(tools.flatMap(({ name, hints }) => (hints?.length ? [[name, hints]] : []))),
    servers: toOptionalRecord(toolsByServer.flatMap(([server, group]) => (server ? [[server, listNames(group)]] : []))),
  };
}

/** The inverse of `setupToConfig`, with defaults filled in. `annotateTools` applies the hints and servers. */
export function configToSetup(config: DeferralConfig): { setup: ConfigSetup; search: SearchSettings } {
  const { surface, method = DEFAULT_METHOD, upFront = [], toolIndex = "auto" } = config;
  const searchTool = { ...DEFAULT_SEARCH_TOOL, ...config.searchTool };
  return {
    setup: {
      surface,
      method,
      upFront: [...upFront],
      index: toolIndex,
      searchTool: { ...searchTool, parameters: toCompactJson(searchTool.parameters as JsonObject) },
    },
    search: { ...DEFAULT_SEARCH, ...config.search },
  };
}
