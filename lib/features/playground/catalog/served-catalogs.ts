import { getTokenHeader, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { showToast } from "@/lib/browser/notifications/toast-store";
import { getRun, openPlayground } from "@/lib/browser/persistence/playground-store";
import { readSessionItem, writeSessionItem } from "@/lib/browser/persistence/preferences";
import type { CatalogSource } from "@/lib/core/catalog/import/read-catalog";
import { createPlayground } from "@/lib/core/document/playground";
import { formatPlural } from "@/lib/core/util/numbers";
import { loadJobs } from "@/lib/features/worker-client";
import { getImportHistory, recordChange } from "./applied-changes";

/** Opens the catalogs that the command line started the app with, as a new playground. */
export async function openServedCatalogs(): Promise<void> {
  const id = useEndpoints.getState().status?.openedCatalogs;
  // They open once per tab, so that a reload preserves the changes made since.
  if (!id || readSessionItem("served") === id) return;
  writeSessionItem("served", id);
  const response = await fetch("/api/catalogs", { headers: getTokenHeader() });
  if (!response.ok)
    throw new Error(`The catalogs could not be loaded: GET /api/catalogs returned status ${response.status}.`);
  const sources = (await response.json()) as CatalogSource[];
  const preview = await (await loadJobs("import")).previewImport({ sources }, getRun().setup);
  if (!preview.ok) throw new Error(preview.error.message);
  const change = await (await loadJobs("import")).applyImport(preview.value.ticket, "replace", getRun().setup);
  if (!change.ok) throw new Error(change.error);
  const { text, upFront, tools, notices } = change.value;
  openPlayground(createPlayground(preview.value.title, text, { upFront, ...getImportHistory(change.value) }));
  recordChange(change.value);
  const problemsNote = notices.total > 0 ? ` See Problems for ${formatPlural(notices.total, "notice")}.` : "";
  showToast({ text: `Opened ${formatPlural(tools.length, "tool")} from the command line.${problemsNote}` });
}
