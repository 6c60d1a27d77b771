import { readToolEntry } from "@/lib/core/catalog/import/read-tool";
import type { Tool } from "@/lib/core/catalog/tool";
import type { JsonObject } from "@/lib/core/json/value";
import { createSearch } from "./create-search";
import { DEFAULT_SEARCH, STRATEGY_IDS } from "./settings";
import { getLoadedNames } from "./tool-search";

// The package's `deferlab/search`. Its types import nothing, so that its declaration file stands alone.

export interface ToolSearchOptions {
  /** "deferlab" by default. */
  strategy?: "deferlab" | "bm25" | "regex" | "substring";
  /** The most tools that one search returns, unless the query names more; 5 by default. */
  limit?: number;
  /** Example requests, by tool name. Only the search reads them. */
  hints?: Record<string, string[]>;
  /** The server that each tool comes from, by tool name, so that a query can mention it. */
  servers?: Record<string, string>;
}

/**
 * Returns the names of the tools to load for `query`, best first. The array is empty if nothing matches or a pattern is
 * invalid. `among` restricts the search to some tools, such as the deferred ones.
 */
export type Search = (query: string, among?: (name: string) => boolean) => string[];

/**
 * Indexes tools in the Chat Completions, Messages, Responses or MCP shape. A provider's own tools, such as web search,
 * are left out. It rejects anything else that is not a tool, and a name that is used twice.
 */
export async function createToolSearch(tools: readonly object[], options: ToolSearchOptions = {}): Promise<Search> {
  const { strategy = "deferlab", limit = DEFAULT_SEARCH.limit } = options;
  const strategies = STRATEGY_IDS.filter((id) => id !== "hybrid");
  if (!strategies.includes(strategy))
    throw new TypeError(`strategy must be one of ${strategies.join(", ")}. For hybrid, use deferlab/runtime.`);
  if (!Number.isInteger(limit) || limit < 1) throw new TypeError("limit must be a whole number of at least 1.");
  const hints = new Map(Object.entries(options.hints ?? {}));
  const servers = new Map(Object.entries(options.servers ?? {}));

  const byName = new Map<string, Tool>();
  for (const [index, entry] of tools.entries()) {
    const parsedTool = readToolEntry(entry as JsonObject);
    if (!parsedTool.ok && parsedTool.error.builtIn) continue;
    if (!parsedTool.ok) throw new TypeError(`tools[${index}] cannot be searched: ${parsedTool.error.reason}.`);
    const { tool } = parsedTool.value;
    if (byName.has(tool.name)) throw new TypeError(`tools[${index}] repeats the name ${tool.name}.`);
    byName.set(tool.name, {
      ...tool,
      hints: hints.get(tool.name) ?? tool.hints,
      server: servers.get(tool.name) ?? tool.server,
    });
  }
  const search = await createSearch([...byName.values()], strategy);
  // `queries.map(search)` passes an index as the second argument.
  return (query, among) =>
    getLoadedNames(search(query, { limit, among: typeof among === "function" ? among : undefined }));
}
