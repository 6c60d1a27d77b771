import { asArray, asObject, asString, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { getContentText } from "@/lib/core/surfaces/read-fields";
import type { DeferralPlan } from "./deferral-plan";

export interface SearchHistory {
  /** The names that search results have loaded, in order. */
  loadedNames: Set<string>;
  /** The search calls that have no result yet, in order. */
  pendingSearches: { id: JsonValue | undefined; call: JsonObject }[];
}

/** A result lists references or definitions, or is JSON text with a `tools` list. */
function readMatches(content: JsonValue | undefined): JsonValue[] {
  const text = getContentText(content);
  if (!text.startsWith("{")) return asArray(content);
  try {
    return asArray((JSON.parse(text) as JsonObject).tools);
  } catch {
    // Compaction may truncate a result.
    return [];
  }
}

/** Only the results of search calls count, so that another tool's output cannot load a tool. */
export function readSearchHistory({ adapter, searchTool }: DeferralPlan, history: readonly JsonValue[]): SearchHistory {
  const loadedNames = new Set<string>();
  const pendingSearches: SearchHistory["pendingSearches"] = [];
  adapter.visitHistory(history, {
    visitCall(id, name, call) {
      if (name === searchTool?.name) pendingSearches.push({ id, call });
    },
    visitResult(id, content) {
      const index = pendingSearches.findIndex((search) => search.id === id);
      if (index < 0) return;
      pendingSearches.splice(index, 1);
      for (const match of readMatches(content)) {
        const name = asString(match) ?? asString(asObject(match)?.tool_name ?? asObject(match)?.name);
        if (name !== undefined) loadedNames.add(name);
      }
    },
  });
  return { loadedNames, pendingSearches };
}
