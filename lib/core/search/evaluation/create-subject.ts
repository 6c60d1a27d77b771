import type { Tool } from "@/lib/core/catalog/tool";
import { createAsyncSearch, type createSearch } from "@/lib/core/search/create-search";
import type { Embed } from "@/lib/core/search/embed-texts";
import {
  createExternalSearch,
  resolveCatalogName,
  type ExternalRanking,
} from "@/lib/core/search/external/external-search";
import { isStrategy, type EvaluatedStrategy, type SavedQuery } from "@/lib/core/search/settings";
import type { AsyncToolSearch } from "@/lib/core/search/tool-search";
import type { EvaluationSubject } from "./evaluate-query";
import { holdOutHints } from "./hold-out-hints";

export interface SearchedCatalog {
  tools: readonly Tool[];
  upFront: readonly string[];
}

interface SubjectOptions {
  limit: number;
  /** The rankings of an external search. */
  externalRankings?: readonly ExternalRanking[];
  countToolTokens?(tool: Tool): number;
  /** Must cache by `tools` if many queries equal hints. */
  loadSearch?: typeof createSearch;
  /** For the strategy "hybrid". */
  embed?: Embed;
}

export function createEvaluationSubject(
  { tools, upFront }: SearchedCatalog,
  search: AsyncToolSearch,
  limit: number,
  countToolTokens: (tool: Tool) => number = () => 0,
): EvaluationSubject {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const upFrontNames = new Set(upFront);
  return {
    search,
    limit,
    resolveName: (name) => (byName.has(name) ? name : (resolveCatalogName(tools, name) ?? name)),
    getToolState: (name) => (!byName.has(name) ? undefined : upFrontNames.has(name) ? "up front" : "deferred"),
    getTokenCount: (name) => countToolTokens(byName.get(name) as Tool),
  };
}

/** An agent's search is scored on every tool that it returned, regardless of `limit`. */
export async function loadEvaluationSubject(
  strategy: EvaluatedStrategy,
  catalog: SearchedCatalog,
  { limit, externalRankings = [], countToolTokens, loadSearch, embed }: SubjectOptions,
): Promise<EvaluationSubject> {
  const { tools } = catalog;
  if (!isStrategy(strategy)) {
    const search = createExternalSearch(tools, externalRankings);
    return {
      ...createEvaluationSubject(catalog, search, strategy === "agent" ? Infinity : limit, countToolTokens),
      strategy,
    };
  }
  return {
    ...createEvaluationSubject(
      catalog,
      await createAsyncSearch(tools, strategy, embed, loadSearch),
      limit,
      countToolTokens,
    ),
    strategy,
    async loadHeldOutSearch(query) {
      const heldOut = holdOutHints(tools, query);
      return (
        heldOut && {
          search: await createAsyncSearch(heldOut.tools, strategy, embed, loadSearch),
          hintedTools: heldOut.hintedTools,
        }
      );
    },
  };
}

/** What agents' own searches returned for these queries. */
export function getAgentRankings(queries: readonly SavedQuery[]): ExternalRanking[] {
  return queries.flatMap(({ query, returned }) => (returned ? { query, tools: returned } : []));
}
