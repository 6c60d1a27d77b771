import { join } from "node:path";
import MiniSearch from "minisearch";
import { readCatalogFiles, readInput } from "@/lib/cli/read-input";
import type { Tool } from "@/lib/core/catalog/tool";
import { getSearchableText } from "@/lib/core/search/bm25-search";
import { readQueries } from "@/lib/core/search/evaluation/read-queries";
import type { SavedQuery } from "@/lib/core/search/settings";
import type { ToolSearch } from "@/lib/core/search/tool-search";

/** Reads a labeled set: `search/NAME/tools.json` and `queries.jsonl` in `dataDirectory`. */
export async function readSearchSet(
  dataDirectory: string,
  name: string,
): Promise<{ tools: Tool[]; queries: SavedQuery[] }> {
  const directory = join(dataDirectory, "search", name);
  const { tools } = await readCatalogFiles([join(directory, "tools.json")]);
  const queries = readQueries(await readInput(join(directory, "queries.jsonl")));
  if (!queries.ok) throw new Error(`${name}: ${queries.error}`);
  return { tools, queries: queries.value };
}

/** MiniSearch with its defaults, over the text that plain BM25 reads. */
export function createMiniSearch(tools: readonly Tool[]): ToolSearch {
  const index = new MiniSearch({ fields: ["name", "description", "arguments"] });
  index.addAll(
    tools.map(({ name, description, parameters }) => ({
      ...{ id: name, name, description },
      arguments: getSearchableText({ name: "", description: "", parameters }),
    })),
  );
  return (query, { limit }) => ({
    matches: index
      .search(query)
      .slice(0, limit)
      .map(({ id, score, terms }) => ({ name: String(id), score, why: terms, loads: true })),
  });
}
