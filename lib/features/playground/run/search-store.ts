import { create } from "zustand";
import { shallow } from "zustand/shallow";
import {
  changePlayground,
  changeRun,
  getPlayground,
  getRun,
  usePlayground,
} from "@/lib/browser/persistence/playground-store";
import { getBranch, withRankings } from "@/lib/core/run/branches";
import type { RunContext } from "@/lib/core/run/read-branch";
import { isTurn } from "@/lib/core/run/run";
import type { RunSnapshot } from "@/lib/core/run/run-view";
import type { ExternalRanking } from "@/lib/core/search/external/external-search";
import type { SearchUrl } from "@/lib/core/search/external/fetch-external-ranking";
import { searchTurn } from "./run-client";

export type ExternalSearch = { address: SearchUrl } | { file: string; rankings: ExternalRanking[] };

interface ExternalSearchState {
  externalSearch?: ExternalSearch;
  /** Whether runs search through its URL. */
  inRuns: boolean;
  /** Why the URL's last search in a run failed. */
  failure?: { turnId: string; message: string };
}

/** The user's external search. It is stored only in memory, since its URL or headers may contain a key. */
export const useExternalSearch = create<ExternalSearchState>(() => ({ inRuns: false }));

/** The search URL, if runs use it instead of the document's strategy. */
export function getRunSearchUrl(): SearchUrl | undefined {
  const { externalSearch, inRuns } = useExternalSearch.getState();
  return inRuns && externalSearch && "address" in externalSearch ? externalSearch.address : undefined;
}

export function usesHybridSearch(): boolean {
  return !getRunSearchUrl() && getPlayground().search.strategy === "hybrid";
}

/**
 * If runs use hybrid search, prepares it for `catalog`; resolves to false if the user cancels that. It may ask to download
 * the model, so call it only on a click.
 */
export async function prepareRunSearch(catalog: string, signal?: AbortSignal): Promise<boolean> {
  return !usesHybridSearch() || (await import("./hybrid-store")).prepareHybridSearch(catalog, signal);
}

/** Discards the rankings that no request has sent yet, so that their searches run again. */
function discardUnsentSearches(): void {
  const last = getBranch(getRun()).findLast(isTurn);
  if (last?.rankings) changeRun((run) => withRankings(run, last.id, undefined));
}

export function setExternalSearch(
  externalSearch: ExternalSearch | undefined,
  inRuns = useExternalSearch.getState().inRuns,
): void {
  const previousUrl = getRunSearchUrl();
  const hasUrl = externalSearch !== undefined && "address" in externalSearch;
  useExternalSearch.setState({ externalSearch, inRuns: inRuns && hasUrl, failure: undefined });
  if (getRunSearchUrl() !== previousUrl) discardUnsentSearches();
}

usePlayground.subscribe((state, previous) => {
  // Otherwise the lab would send the queries of a link or a file to the URL as soon as it was opened.
  if (state.opened !== previous.opened) useExternalSearch.setState({ inRuns: false }, true);
  else if (!shallow(state.playground.search, previous.playground.search)) discardUnsentSearches();
});

/**
 * Runs the searches of the turn at `turnIndex` and stores their rankings, unless the search settings have changed
 * meanwhile. Resolves to the error message if a search fails.
 */
export async function storeSearches(
  { run, view }: RunSnapshot,
  context: RunContext,
  turnIndex: number,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const [turnId = "", url] = [getBranch(run)[turnIndex]?.id, getRunSearchUrl()];
  const { promise, resolve, reject } = Promise.withResolvers<Awaited<ReturnType<typeof searchTurn>>>();
  signal?.throwIfAborted();
  signal?.addEventListener("abort", () => reject(signal.reason), { once: true });
  searchTurn(run, context, view.counted, turnIndex, url).then(resolve, reject);
  const result = await promise;
  if (url !== getRunSearchUrl() || !shallow(context.search, getPlayground().search)) return undefined;
  if (url) useExternalSearch.setState({ failure: result.ok ? undefined : { turnId, message: result.error } });
  if (!result.ok) return result.error;
  changePlayground((playground) => ({
    ...playground,
    runs: playground.runs.map((each) => (each.id === run.id ? withRankings(each, turnId, result.value) : each)),
  }));
  return undefined;
}
