import { showToast } from "@/lib/browser/notifications/toast-store";
import { changePlayground, getPlayground, getRun } from "@/lib/browser/persistence/playground-store";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import type { Setup } from "@/lib/core/run/setup";
import { ok, type Result } from "@/lib/core/util/result";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";
import { getImportHistory, recordChange, useAppliedChanges } from "./applied-changes";
import type { CatalogChange } from "./catalog-change";
import { preloadToolList } from "./catalog-store";
import { getCatalogSnapshot, invertRenames, offerUndo } from "./undo-setup";
import { loadJobs } from "@/lib/features/worker-client";

/** Applies `renames` to saved queries. A saved result is stored under both names, since older runs use the old one. */
function withRenames(playground: PlaygroundDocument, renames: Map<string, string>): PlaygroundDocument {
  if (renames.size === 0) return playground;
  const saved = new Set(playground.results.map(({ tool }) => tool));
  const copies = playground.results
    .map((result) => ({ ...result, tool: renames.get(result.tool) ?? result.tool }))
    .filter(({ tool }) => !saved.has(tool));
  const queries = playground.queries.map((query) =>
    query.gold ? { ...query, gold: query.gold.map((name) => renames.get(name) ?? name) } : query,
  );
  return { ...playground, queries, results: [...playground.results, ...copies] };
}

/**
 * Sets the run's catalog, with undo. Resolves to false if the user chose to keep a hand edit instead. `setupChanges` and
 * `search` are applied too, and `title` renames a playground that is still named after its example.
 */
export async function applyCatalogChange(
  result: Result<CatalogChange>,
  message: string,
  { title, search, ...setupChanges }: Partial<Setup & Pick<PlaygroundDocument, "title" | "search">> = {},
): Promise<Result<boolean>> {
  if (!result.ok) return result;
  const { id, text, tools, upFront, renames } = result.value;
  preloadToolList(id, tools);
  const [previous, before] = [getPlayground(), getCatalogSnapshot()];
  const importHistory = getImportHistory(result.value, before.setup);
  if (!(await changeSetup({ ...setupChanges, ...importHistory, catalog: id, upFront }, { [id]: text })))
    return ok(false);
  const namedAfterCatalog = Object.values(EXAMPLE_CATALOGS).some((example) => example.title === previous.title);
  const retitled = title !== undefined && (previous.example !== undefined || namedAfterCatalog);
  changePlayground((playground) => ({
    ...withRenames(playground, renames),
    ...(retitled && { title, example: undefined }),
    ...(search && { search }),
  }));

  if (getRun().setup === before.setup) {
    // Nothing changed, so Revert still applies to the previous change.
    const last = useAppliedChanges.getState().changes.findLast(({ catalog }) => catalog === id);
    if (result.value.notices.total > 0) recordChange(result.value, { delta: last?.delta, undo: last?.undo });
    showToast({ text: message });
    return ok(true);
  }

  const delta = { before, after: getCatalogSnapshot(), renames };
  const undo = offerUndo(message, delta, previous, () =>
    changePlayground((playground) => ({
      ...withRenames(playground, invertRenames(renames)),
      ...(retitled && playground.title === title && { title: previous.title, example: previous.example }),
      ...(playground.search === search && { search: previous.search }),
    })),
  );
  recordChange(result.value, { delta, undo });
  return ok(true);
}

/** Applies a config file to the playground. Resolves to a warning if the file names tools that the catalog lacks. */
export async function importConfig(file: File): Promise<Result<string | undefined>> {
  const result = await (await loadJobs("import")).readConfigFile(getRun().setup.catalog, file);
  if (!result.ok) return result;
  const { change, setup, search, warning } = result.value;
  const applied = await applyCatalogChange(ok(change), `Applied ${file.name}.`, { ...setup, search });
  return applied.ok ? ok(applied.value ? warning : undefined) : applied;
}
