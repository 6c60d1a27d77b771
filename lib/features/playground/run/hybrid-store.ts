import { create } from "zustand";
import { getBackend } from "@/lib/browser/backend/backend";
import { getTokenHeader } from "@/lib/browser/backend/endpoint-store";
import { runTask } from "@/lib/browser/notifications/task-store";
import { requestConfirmation } from "@/lib/browser/notifications/toast-store";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import {
  describeModelDownload,
  requestEmbeddingRoute,
  type EmbeddingModelStatus,
} from "@/lib/core/transport/embedding-route";
import { bindJob } from "@/lib/features/worker-client";

export const HYBRID_UNAVAILABLE = "Hybrid search needs Deferlab's server: install Deferlab and run deferlab.";

interface HybridSearchState {
  /** The id of the catalog that was indexed last. Absent until the user asks for hybrid search, or after a cancel. */
  indexedCatalog?: string;
  isPreparing: boolean;
}

export const useHybridSearch = create<HybridSearchState>(() => ({ isPreparing: false }));

const indexCatalogSlice = bindJob("hybrid", (jobs) => jobs.indexCatalogSlice);

let activeController: AbortController | undefined;
let lastPreparation: Promise<unknown> = Promise.resolve();

// Opening a link or a file sends nothing, so each playground needs its own click.
usePlayground.subscribe((state, previous) => {
  if (state.opened === previous.opened) return;
  activeController?.abort();
  useHybridSearch.setState({ indexedCatalog: undefined });
});

/** Has the server download the model if it lacks it and the user confirms. Aborts `controller` otherwise. */
async function ensureModel(controller: AbortController): Promise<void> {
  const headers = getTokenHeader();
  const status = await requestEmbeddingRoute<EmbeddingModelStatus>({ headers });
  if (status.downloadBytes === 0 || controller.signal.aborted) return;
  const isConfirmed = await requestConfirmation({
    title: "Download the embedding model?",
    text: `Hybrid search needs ${describeModelDownload(status)}. Deferlab's server downloads it once and runs it locally.`,
    confirm: "Download",
  });
  if (!isConfirmed) return controller.abort();
  await runTask(
    { name: "Downloading the embedding model" },
    ({ signal }) => requestEmbeddingRoute({ method: "PUT", headers, signal }),
    controller,
  );
}

async function indexCatalog(catalog: string, controller: AbortController): Promise<void> {
  const firstSlice = await indexCatalogSlice(catalog, 0, getTokenHeader());
  const { toolCount } = firstSlice;
  let { indexedCount } = firstSlice;
  // An edited catalog is usually done after one slice, and shows no progress bar.
  if (indexedCount === toolCount) return;
  await runTask(
    { name: "Indexing for hybrid search", unit: "tool", total: toolCount },
    async ({ signal, setDone }) => {
      while (indexedCount < toolCount && !signal.aborted) {
        setDone(indexedCount);
        ({ indexedCount } = await indexCatalogSlice(catalog, indexedCount, getTokenHeader()));
      }
    },
    controller,
  );
}

async function runPreparation(catalog: string, controller: AbortController): Promise<boolean> {
  const { signal } = controller;
  let isReady = false;
  activeController = controller;
  useHybridSearch.setState({ isPreparing: true });
  try {
    if (!useHybridSearch.getState().indexedCatalog) await ensureModel(controller);
    if (!signal.aborted) await indexCatalog(catalog, controller);
    return (isReady = !signal.aborted);
  } finally {
    useHybridSearch.setState({ indexedCatalog: isReady ? catalog : undefined, isPreparing: false });
  }
}

/**
 * Gets the model and indexes `catalog`, after any preparation that is in progress. Resolves to false if the user declines
 * or cancels; the tools that were embedded stay cached.
 */
export async function prepareHybridSearch(catalog: string, signal?: AbortSignal): Promise<boolean> {
  if (!getBackend().offers.server) throw new Error(HYBRID_UNAVAILABLE);
  signal?.throwIfAborted();
  const controller = new AbortController();
  signal?.addEventListener("abort", () => controller.abort(), { once: true });
  // Without contention this starts synchronously, so that concurrent callers see `isPreparing`.
  while (useHybridSearch.getState().isPreparing) await lastPreparation;
  const preparation = runPreparation(catalog, controller);
  lastPreparation = preparation.catch(() => undefined);
  return preparation;
}

export const useIsHybridSearchOn = (): boolean => useHybridSearch((state) => state.indexedCatalog !== undefined);

/** Indexes `catalog` if it has changed since hybrid search was turned on. Rejects if it is off, or indexing is canceled. */
export async function updateHybridIndex(catalog: string): Promise<void> {
  while (useHybridSearch.getState().isPreparing) await lastPreparation;
  const { indexedCatalog } = useHybridSearch.getState();
  if (!indexedCatalog || (indexedCatalog !== catalog && !(await prepareHybridSearch(catalog))))
    throw new Error("Hybrid search is off.");
}
