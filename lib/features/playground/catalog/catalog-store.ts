import { create } from "zustand";
import { getPlayground, getRun } from "@/lib/browser/persistence/playground-store";
import type { ToolSummary } from "@/lib/core/catalog/tool";
import type { Family } from "@/lib/core/providers/provider";
import { getModelFamily } from "@/lib/core/providers/providers";
import type { Setup } from "@/lib/core/run/setup";
import { countToolTokens, listTools, prepareSearch, prepareStep } from "@/lib/features/playground/run/run-client";
import { bindJob, prefetchVocabulary } from "@/lib/features/worker-client";

interface CatalogState {
  /** The id of the catalog that `tools` lists, which briefly lags the run's. Empty until the first is listed. */
  id: string;
  tools: ToolSummary[];
  /** Each tool's tokens for the run's model, in order. Shorter than `tools` while they are being counted. */
  tokenCounts: number[];
  /** The catalog and model family for which `tokenCounts` is complete. */
  countedKey: string;
}

export const useCatalog = create<CatalogState>(() => ({ id: "", tools: [], tokenCounts: [], countedKey: "" }));

/** False until the search and the vocabulary have loaded or failed. Lower-priority downloads wait for it. */
export const useNetworkIdle = create<boolean>(() => false);

let requestedKey = "";
let preloadedList: Pick<CatalogState, "id" | "tools"> | undefined;

/** Caches the tools of catalog `id` before it becomes the run's, which saves a round trip to the worker. */
export function preloadToolList(id: string, tools: ToolSummary[]): void {
  preloadedList = { id, tools };
}

const getCountKey = ({ catalog, model }: Setup): string => `${catalog} ${getModelFamily(model)}`;

export function isCatalogCounted(setup: Setup): boolean {
  return useCatalog.getState().countedKey === getCountKey(setup);
}

/** Lists the run's catalog, then counts its tokens in batches. `waitUntilReady` settles once the page can step. */
export async function syncCatalog(waitUntilReady: () => Promise<unknown>): Promise<void> {
  const { setup } = getRun();
  const key = getCountKey(setup);
  if (key === requestedKey) return;
  requestedKey = key;
  try {
    await listAndCountTools(key, setup.catalog, getModelFamily(setup.model), waitUntilReady);
  } catch (error) {
    if (requestedKey !== key) return;
    requestedKey = "";
    useNetworkIdle.setState(true);
    throw error;
  }
}

async function listAndCountTools(
  key: string,
  catalog: string,
  family: Family,
  waitUntilReady: () => Promise<unknown>,
): Promise<void> {
  if (useCatalog.getState().id !== catalog) {
    const tools = preloadedList?.id === catalog ? preloadedList.tools : await listTools(catalog);
    if (requestedKey !== key) return;
    useCatalog.setState({ id: catalog, tools, tokenCounts: [], countedKey: "" });
  }
  await waitUntilReady();
  // A step needs the search and not the vocabulary, which is ten times the size.
  await prepareStep(getPlayground().search.strategy);
  await prefetchVocabulary(family);
  let tokenCounts: number[] = [];
  while (requestedKey === key) {
    tokenCounts = tokenCounts.concat(await countToolTokens(catalog, family, tokenCounts.length));
    useNetworkIdle.setState(true);
    if (requestedKey !== key) return;
    const complete = tokenCounts.length === useCatalog.getState().tools.length;
    useCatalog.setState({ tokenCounts, countedKey: complete ? key : "" });
    if (!complete) continue;
    await waitUntilReady();
    return prepareSearch(catalog, getPlayground().search.strategy);
  }
}

/** Identifies the open tool by its index in the catalog, which a rename does not change. */
export const useToolDialog = create<{ catalogIndex?: number }>(() => ({}));

export function openTool(name: string): void {
  const catalogIndex = useCatalog.getState().tools.findIndex((tool) => tool.name === name);
  if (catalogIndex >= 0) useToolDialog.setState({ catalogIndex });
}

export const closeTool = (): void => useToolDialog.setState({ catalogIndex: undefined });

export const applyCatalogFix = bindJob("catalog", (jobs) => jobs.applyCatalogFix);
export const listProblems = bindJob("catalog", (jobs) => jobs.listProblems);
export const applyImport = bindJob("import", (jobs) => jobs.applyImport);
export const clearPendingImport = bindJob("import", (jobs) => jobs.clearPendingImport);
export const prepareServer = bindJob("import", (jobs) => jobs.prepareServer);
export const previewImport = bindJob("import", (jobs) => jobs.previewImport);
export const applySourceEdit = bindJob("source", (jobs) => jobs.applySourceEdit);
export const countToolParts = bindJob("source", (jobs) => jobs.countToolParts);
export const exportCatalog = bindJob("source", (jobs) => jobs.exportCatalog);
export const getSourcePage = bindJob("source", (jobs) => jobs.getSourcePage);
export const getToolPage = bindJob("source", (jobs) => jobs.getToolPage);
export const renameServer = bindJob("source", (jobs) => jobs.renameServer);
