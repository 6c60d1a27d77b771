import { findCodeTool } from "@/lib/core/methods/code-mode";
import type { Tool } from "@/lib/core/catalog/tool";
import type { RequestChunk } from "@/lib/core/json/chunks";
import { getInlineTools } from "@/lib/core/methods/client-loading";
import { METHODS } from "@/lib/core/methods/methods";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { createSearch } from "@/lib/core/search/create-search";
import type { LexicalStrategy } from "@/lib/core/search/settings";
import type { ToolSearch } from "@/lib/core/search/tool-search";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { createWeakMemo, getOrCreatePromise } from "@/lib/core/util/memo";
import type { ContentStore } from "./content-store";
import { declareTools } from "./declare-tools";
import type { Setup } from "./setup";

/** What a request's search tool can find. */
export interface SearchScope {
  /** The tools that are not up front, by name. */
  findable: ReadonlyMap<string, Tool>;
  /** The tools to index: a superset of `findable` that many requests share, so that they share its index too. */
  indexed: readonly Tool[];
  /** The catalog, if deferred tools are not sent in the request. */
  withheld?: readonly Tool[];
}

/** Claude Code is reported to send this in place of the tools that it has not loaded. */
const PLACEHOLDER = "DeferredToolPlaceholder";

const scopeMemo = createWeakMemo<SearchScope>();
const searchMemo = createWeakMemo<Map<LexicalStrategy, Promise<ToolSearch>>>();

/** The request's deferred tools if it contains them, and otherwise the catalog that the run started with. */
export function getSearchScope(
  contentStore: ContentStore,
  setup: Setup,
  analysis: RequestAnalysis,
  tools?: RequestChunk,
): SearchScope {
  const catalog = contentStore.getCatalog(setup.catalog);
  const { view, searchTool } = analysis;
  // A tool that is in `tools` only because a search found it is not up front.
  const joined = [
    ...METHODS[setup.method].selectAddedTools(getInlineTools(analysis)).map(({ name }) => name),
    ...[...analysis.returned].filter(
      (name) => analysis.visibility.getPlacement(name) === "up front" && !setup.upFront.includes(name),
    ),
  ];
  return scopeMemo(view.tools, [catalog, setup.surface, setup.method, searchTool, joined.join()], () => {
    const declared = view.tools.filter((tool) => tool.kind === "function" && tool !== searchTool);
    const upFront = new Set(declared.flatMap(({ name, deferred, nestedFlag }) => (deferred || nestedFlag ? [] : name)));
    for (const name of joined) upFront.delete(name);
    const withheld = declared.some(({ name }) => name === PLACEHOLDER)
      ? catalog.tools
      : METHODS[setup.method].getWithheldTools(catalog.tools, SURFACES[setup.surface]);
    const asInCatalog = withheld !== undefined || tools?.id === declareTools(contentStore, setup).tools?.id;
    const indexed = asInCatalog
      ? catalog.tools
      : declared.map(({ name, description, parameters }) => ({
          ...catalog.byName.get(name),
          name,
          description,
          parameters,
        }));
    const findable = new Map(indexed.filter(({ name }) => !upFront.has(name)).map((tool) => [tool.name, tool]));
    return { findable, indexed, withheld };
  });
}

/** Whether a request can search for tools that it does not contain. */
export function withholdsTools({ analysis, scope }: { analysis: RequestAnalysis; scope: SearchScope }): boolean {
  const { view, searchTool } = analysis;
  if (view.tools.some(({ name }) => name === PLACEHOLDER) || findCodeTool(view)) return true;
  const flags = view.tools.some(
    ({ name, deferred, nestedFlag }) => (deferred || nestedFlag) && !analysis.returned.has(name),
  );
  return scope.withheld !== undefined && searchTool !== undefined && !flags;
}

/** The search over a list of tools, built once for as long as the list lives. */
export function getCachedSearch(tools: readonly Tool[], strategy: LexicalStrategy): Promise<ToolSearch> {
  return getOrCreatePromise(
    searchMemo(tools, [], () => new Map()),
    strategy,
    () => createSearch(tools, strategy),
  );
}
