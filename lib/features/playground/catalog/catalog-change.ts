import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { TOO_MANY_TOOLS } from "@/lib/core/catalog/import/read-source";
import type { ImportWarning } from "@/lib/core/catalog/problems/problem";
import { summarizeTool, type Tool, type ToolSummary } from "@/lib/core/catalog/tool";
import { exceedsBytes, LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";

/** The first few of a list that may be as long as a catalog. */
export interface TruncatedList<Item> {
  items: Item[];
  total: number;
}

/** A new catalog, ready for the page to put in the document. */
export interface CatalogChange {
  id: string;
  text: string;
  tools: ToolSummary[];
  upFront: string[];
  renames: Map<string, string>;
  notices: TruncatedList<ImportWarning>;
  /** Set if the tools replace the whole catalog, whose removed and skipped tools are then forgotten. */
  isReplacement?: boolean;
  /** The `getToolKey` of each tool that this change removes by hand. */
  removedTools?: string[];
  /** The tools whose later changes this change would overwrite. */
  conflicts?: string[];
}

const MAX_WARNINGS = 500;

/** Sorts by severity, so that the warning for a skipped tool is never truncated. */
export function truncateWarnings(notices: ImportWarning[]): TruncatedList<ImportWarning> {
  const sorted = ["error", "warning", "info"].flatMap((level) => notices.filter(({ severity }) => severity === level));
  return { items: sorted.slice(0, MAX_WARNINGS), total: notices.length };
}

/** Maps old to new names for the tools in `before` that were renamed. `names` has the new names in the same order. */
export function computeRenames(before: readonly Tool[], names: readonly string[]): Map<string, string> {
  const pairs = before.map(({ name }, index) => [name, names[index] ?? name] as const);
  return new Map(pairs.filter(([from, to]) => from !== to));
}

export function createCatalogChange(
  tools: Tool[],
  upFront: Iterable<string>,
  notices: ImportWarning[] = [],
  renames = new Map<string, string>(),
  details?: Pick<CatalogChange, "isReplacement" | "removedTools" | "conflicts">,
): Result<CatalogChange> {
  if (tools.length > LIMITS.tools) return fail(`The catalog would have ${TOO_MANY_TOOLS}.`);
  const text = writeCatalogText(tools);
  if (exceedsBytes(text, LIMITS.textBytes)) return fail(`The catalog would be larger than ${SIZE_LIMIT_LABEL}.`);
  const { id, byName } = contentStore.buildCatalog(text, tools);
  const validUpFront = [...new Set(upFront)].filter((name) => byName.has(name));
  return ok({
    id,
    text,
    tools: tools.map(summarizeTool),
    upFront: validUpFront,
    renames,
    notices: truncateWarnings(notices),
    ...details,
  });
}
