import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { revertToolChanges } from "@/lib/core/catalog/import/merge-tools";
import { findCatalogProblems } from "@/lib/core/catalog/problems/catalog-problems";
import { fixCatalog } from "@/lib/core/catalog/problems/fix-catalog";
import type { Problem } from "@/lib/core/catalog/problems/problem";
import type { Tool } from "@/lib/core/catalog/tool";
import { recordEdits } from "@/lib/core/catalog/tool-edits";
import type { RequestChunk } from "@/lib/core/json/chunks";
import type { Catalog } from "@/lib/core/run/content-store";
import type { Setup } from "@/lib/core/run/setup";
import type { Result } from "@/lib/core/util/result";
import { computeRenames, createCatalogChange, type CatalogChange, type TruncatedList } from "./catalog-change";

export interface CatalogProblems {
  total: number;
  fixable: number;
  /** One for each rule that is broken, errors first. */
  groups: TruncatedList<Problem>[];
}

const problemCache = new WeakMap<Catalog, Problem[]>();

function getCachedProblems(catalogId: string): Problem[] {
  const catalog = contentStore.getCatalog(catalogId);
  return problemCache.getOrInsertComputed(catalog, ({ tools }) => findCatalogProblems(tools));
}

/** Lists at most `maxPerRule` problems for each rule, and only those of `tool` if it is set. */
export function listProblems(catalogId: string, maxPerRule: number, tool?: string): CatalogProblems {
  const problems = getCachedProblems(catalogId).filter((problem) => tool === undefined || problem.tool === tool);
  const groups = Array.from(Map.groupBy(problems, ({ rule }) => rule).values(), (group) => ({
    items: group.slice(0, Math.max(1, maxPerRule)),
    total: group.length,
  }));
  const getSeverityRank = ({ items }: TruncatedList<Problem>): number => (items[0]?.severity === "error" ? 0 : 1);
  return {
    total: problems.length,
    fixable: problems.filter(({ fix }) => fix).length,
    groups: groups.sort((a, b) => getSeverityRank(a) - getSeverityRank(b)),
  };
}

/**
 * Reverts the change from `before` to `after` in `current`. The document no longer has the earlier catalogs, so all
 * three are passed as texts.
 */
export function reverseChange(
  before: RequestChunk,
  after: RequestChunk,
  current: RequestChunk,
  renames: Map<string, string>,
): RequestChunk {
  const readChunkTools = (chunk: RequestChunk): readonly Tool[] =>
    contentStore.getCatalog(contentStore.intern(chunk).id).tools;
  const tools = revertToolChanges(readChunkTools(before), readChunkTools(after), readChunkTools(current), renames);
  const text = writeCatalogText(tools);
  return { id: contentStore.buildCatalog(text, tools).id, text };
}

/** Applies one problem's fix, or every fix. */
export function applyCatalogFix(setup: Setup, only?: Problem): Result<CatalogChange> {
  const before = contentStore.getCatalog(setup.catalog).tools;
  const tools = fixCatalog(before, only).map((tool, index) => recordEdits(before[index] ?? tool, tool));
  const names = tools.map(({ name }) => name);
  const renames = computeRenames(before, names);
  const upFront = setup.upFront.map((name) => renames.get(name) ?? name);
  return createCatalogChange(tools, upFront, [], renames);
}
