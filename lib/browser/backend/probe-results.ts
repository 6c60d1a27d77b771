import { createStore, delMany, set, values, type UseStore } from "idb-keyval";
import { create } from "zustand";
import { notifyError, notifyUndoable, showToast } from "@/lib/browser/notifications/toast-store";
import type { ModelSurfaceCell, ProbeResult } from "@/lib/core/transport/probe-result";
import { formatPlural } from "@/lib/core/util/numbers";

export interface StoredProbeResult extends ProbeResult {
  /** The endpoint's id. */
  endpoint: string;
}

/** The latest result of each cell on each endpoint, keyed by `getProbeKey`. Stored per browser, not per playground. */
export const useProbeResults = create<{ results: ReadonlyMap<string, StoredProbeResult> }>(() => ({
  results: new Map(),
}));

const withStore = createStore("deferlab-probes", "results");
/** If storage is blocked, `withStore` throws synchronously. This converts that to a rejection. */
const withDatabase: UseStore = async (mode, work) => withStore(mode, work);

export const getProbeKey = (endpoint: string, { model, surface }: ModelSurfaceCell): string =>
  `${endpoint} ${surface} ${model}`;
const toResultEntry = (result: StoredProbeResult): [string, StoredProbeResult] => [
  getProbeKey(result.endpoint, result),
  result,
];

export async function loadProbeResults(): Promise<void> {
  // If storage is blocked there is nothing to load; `saveProbeResult` reports it on the first write.
  const stored = await values<StoredProbeResult>(withDatabase).catch(() => []);
  if (stored.length === 0) return;
  useProbeResults.setState(({ results }) => ({ results: new Map([...stored.map(toResultEntry), ...results]) }));
}

export function saveProbeResult(result: StoredProbeResult): void {
  useProbeResults.setState(({ results }) => ({ results: new Map([...results, toResultEntry(result)]) }));
  set(...toResultEntry(result), withDatabase).catch(() =>
    showToast({ text: "This browser would not store the probe results. Download them to keep them.", tone: "error" }),
  );
}

export function clearProbeResults(cleared: StoredProbeResult[]): void {
  const keys = new Set(cleared.map((result) => getProbeKey(result.endpoint, result)));
  useProbeResults.setState(({ results }) => ({ results: new Map([...results].filter(([key]) => !keys.has(key))) }));
  delMany([...keys], withDatabase).catch(notifyError);
  notifyUndoable(`${formatPlural(cleared.length, "result")} cleared.`, () => {
    const { results } = useProbeResults.getState();
    cleared.filter((result) => !results.has(getProbeKey(result.endpoint, result))).forEach(saveProbeResult);
  });
}
