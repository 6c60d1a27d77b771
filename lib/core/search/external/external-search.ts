import type { Tool } from "@/lib/core/catalog/tool";
import { createNameLookup, type NameLookup } from "@/lib/core/search/tool-aliases";
import type { ToolSearch } from "@/lib/core/search/tool-search";
import { createWeakMemo } from "@/lib/core/util/memo";

/** An external search's result for one query. It never contains a URL or a header. */
export interface ExternalRanking {
  query: string;
  /** Best first, as that search names them. */
  tools: string[];
  milliseconds?: number;
  /** Why there is no ranking. */
  error?: string;
}

/** Normalizes the surrounding whitespace and the Unicode form of `query`. */
export const getQueryKey = (query: string): string => query.trim().normalize();

const NO_RESULT_MESSAGE = "It has no result for this query.";

const lookups = createWeakMemo<NameLookup>();

/** Resolves `name`, with or without its server prefix, to a catalog name. Undefined if there is no match or several. */
export function resolveCatalogName(tools: readonly Tool[], name: string): string | undefined {
  const [firstIndex, secondIndex] = lookups(tools, [], () => createNameLookup(tools)).findTools(name);
  return firstIndex === undefined || secondIndex !== undefined ? undefined : tools[firstIndex]?.name;
}

/**
 * Wraps external `rankings` as a `ToolSearch`. A name that is not in the catalog counts toward the limit but loads
 * nothing.
 */
export function createExternalSearch(tools: readonly Tool[], rankings: readonly ExternalRanking[]): ToolSearch {
  const byQuery = new Map(rankings.map((ranking) => [getQueryKey(ranking.query), ranking]));
  return (query, { limit, runnersUp = 0, among }) => {
    const externalRanking = byQuery.get(getQueryKey(query));
    if (!externalRanking || externalRanking.error !== undefined)
      return { matches: [], error: externalRanking?.error ?? NO_RESULT_MESSAGE, failed: true };
    const inCatalogByName = new Map(
      externalRanking.tools.map((name) => [
        resolveCatalogName(tools, name) ?? name,
        resolveCatalogName(tools, name) !== undefined,
      ]),
    );
    const ranked = [...inCatalogByName]
      .filter(([name, inCatalog]) => !inCatalog || (among?.(name) ?? true))
      .slice(0, limit + runnersUp);
    const matches = ranked.flatMap(([name, inCatalog], index) =>
      inCatalog ? { name, score: 1 / (index + 1), why: [`rank ${index + 1}`], loads: index < limit } : [],
    );
    const unknownNames = ranked.slice(0, limit).flatMap(([name, inCatalog]) => (inCatalog ? [] : name));
    const error =
      unknownNames.length > 0
        ? `It returned ${unknownNames.join(", ").slice(0, 300)}, which the catalog does not have.`
        : undefined;
    return { matches, error, milliseconds: externalRanking.milliseconds };
  };
}
