import type { Tool } from "@/lib/core/catalog/tool";
import { getNameKey } from "@/lib/core/search/tool-aliases";
import { createWeakMemo } from "@/lib/core/util/memo";

/** A catalog from which the hints that equal a query were removed. */
export interface HeldOutCatalog {
  /** The same array for every query of a fold, so that they share an index. */
  tools: readonly Tool[];
  /** The names of the tools that have the query as a hint. */
  hintedTools: string[];
}

/**
 * Each fold needs an index of its own. With up to this many distinct hints the evaluation is leave-one-out, and with
 * more it is k-fold cross-validation, so that its cost stays linear in the catalog's size.
 */
const MAX_FOLD_COUNT = 20;

const holdOutMemo = createWeakMemo<Map<string, HeldOutCatalog>>();

/** Hints are assigned to folds round-robin in catalog order, so a tool's other hints stay in the index. */
function buildHeldOutCatalogs(tools: readonly Tool[]): Map<string, HeldOutCatalog> {
  const hints = tools.flatMap(({ name, hints = [] }) => hints.map((hint) => ({ name, key: getNameKey(hint) })));
  const hintsByKey = Map.groupBy(hints, ({ key }) => key);
  const folds = Map.groupBy(hintsByKey.keys(), (_, index) => index % MAX_FOLD_COUNT);
  const catalogs = new Map<string, HeldOutCatalog>();
  for (const keys of folds.values()) {
    const keySet = new Set(keys);
    const remainingTools = tools.map((tool) => {
      const remainingHints = tool.hints?.filter((hint) => !keySet.has(getNameKey(hint)));
      return remainingHints?.length === tool.hints?.length ? tool : { ...tool, hints: remainingHints };
    });
    for (const key of keys)
      catalogs.set(key, { tools: remainingTools, hintedTools: hintsByKey.get(key)?.map(({ name }) => name) ?? [] });
  }
  return catalogs;
}

/** Undefined if no hint equals `query`, ignoring letter case, punctuation and whitespace. */
export function holdOutHints(tools: readonly Tool[], query: string): HeldOutCatalog | undefined {
  return holdOutMemo(tools, [], () => buildHeldOutCatalogs(tools)).get(getNameKey(query));
}
