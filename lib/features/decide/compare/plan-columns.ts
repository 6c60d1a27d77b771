import type { ComparisonColumn } from "@/lib/core/document/comparison";
import { getBestMethodId, METHOD_IDS, METHODS } from "@/lib/core/methods/methods";
import { getModelName } from "@/lib/core/providers/providers";
import { resolveServedTarget, type EndpointMetadata } from "@/lib/core/providers/target";
import type { Run } from "@/lib/core/run/run";
import { withMethod, type Setup } from "@/lib/core/run/setup";
import { resolveCatalogName } from "@/lib/core/search/external/external-search";
import type { SavedQuery } from "@/lib/core/search/settings";
import { SURFACE_IDS, SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { INDEX_LABELS, INDEX_LEVELS } from "@/lib/core/surfaces/tool-index";
import { getUnsupportedReason } from "@/lib/features/decide/scenario";

export const COMPARISON_MODES = {
  deferral: "Deferred against every tool",
  methods: "The methods, against every tool",
  surfaces: "The three surfaces",
  models: "Several models",
  index: "Tool index settings",
} as const;

export interface ComparisonPlan {
  mode: keyof typeof COMPARISON_MODES;
  /** For "models". */
  models: string[];
  /** Whether to add a column with every tool up front; see `hasEveryToolColumn`. */
  everyTool: boolean;
}

/** Whether the comparison mode `mode` always includes an every-tool column. */
export const hasEveryToolColumn = (mode: ComparisonPlan["mode"]): boolean => mode === "deferral" || mode === "methods";

/** The up-front tools of the last of `runs` that defers any of `names`, the tools of `catalog`. */
export function findUpFrontChoices(runs: readonly Run[], catalog: string, names: readonly string[]): string[] {
  const allNames = new Set(names);
  const isDeferring = ({ setup }: Run): boolean =>
    setup.catalog === catalog && !allNames.isSubsetOf(new Set(setup.upFront));
  return runs.findLast(isDeferring)?.setup.upFront ?? [];
}

/**
 * Builds a comparison's columns, each differing from `setup` in one setting. `names` are the catalog's tool names. A
 * model also gets a surface and a method that work for it on `endpoint`, and its own every-tool column.
 */
export function planColumns(
  setup: Setup,
  names: string[],
  { mode, models, everyTool }: ComparisonPlan,
  endpoint: EndpointMetadata,
): ComparisonColumn[] {
  const createColumn = (label: string, changes: Partial<Setup>): ComparisonColumn => ({
    label,
    setup: { ...setup, prompt: "", ...changes },
    trials: [],
  });
  if (mode === "models") {
    return models.flatMap((model) => {
      const target = resolveServedTarget(endpoint, model, setup.surface);
      const method = getUnsupportedReason(target, setup.method) ? getBestMethodId(target) : setup.method;
      const column = createColumn(getModelName(model), { model, surface: target.surface, method });
      const baseline = createColumn(`Every tool, ${column.label}`, { ...column.setup, upFront: names });
      return everyTool ? [column, baseline] : column;
    });
  }
  const columns = {
    deferral: [createColumn("Deferred", {})],
    methods: METHOD_IDS.map((method) => createColumn(METHODS[method].name, withMethod(setup, method))),
    surfaces: SURFACE_IDS.map((surface) => createColumn(SURFACE_NAMES[surface], { surface })),
    index: INDEX_LEVELS.map((index) => createColumn(`Index: ${INDEX_LABELS[index].toLowerCase()}`, { index })),
  }[mode];
  return everyTool || hasEveryToolColumn(mode) ? [...columns, createColumn("Every tool", { upFront: names })] : columns;
}

/**
 * Maps each query's `gold` to catalog tool names. A query whose expected tools are all missing from the catalog cannot
 * be scored.
 */
export function resolveExpectedTools(queries: readonly SavedQuery[], names: readonly string[]): SavedQuery[] {
  const tools = names.map((name) => ({ name, description: "", parameters: {} }));
  return queries.map(({ query, gold }) => {
    const catalogNames = gold?.flatMap((name) => resolveCatalogName(tools, name) ?? []);
    return catalogNames && (catalogNames.length > 0 || gold?.length === 0) ? { query, gold: catalogNames } : { query };
  });
}
