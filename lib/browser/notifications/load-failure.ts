import { getErrorMessage, isLoadFailure } from "@/lib/core/util/result";

export interface ExplainedFailure {
  text: string;
  /** The recovery action. If the server no longer has this page's chunks, only a reload helps. */
  remedy: "Retry" | "Reload";
}

/** The `cause` of toasts that become stale when the network recovers. */
export const UNREACHABLE = Symbol();

const UPDATED_MESSAGE = "Deferlab was updated. Reload the page to go on: your work is kept.";
const HEAD_TIMEOUT_MILLISECONDS = 3000;

const retryListeners = new Set<() => void>();

/** A worker load error names no file, so the page's own scripts are checked instead. */
function getFailedAssetPaths(error: unknown): string[] {
  const assetPath = /\/_next\/static\/[\w./~%-]+\.(js|css)/.exec(String(error))?.[0];
  return assetPath
    ? [assetPath]
    : [...document.scripts].map(({ src }) => src).filter((src) => src.includes("/_next/static/"));
}

async function isAssetMissing(path: string): Promise<boolean> {
  const requestInit = {
    method: "HEAD",
    cache: "no-store",
    signal: AbortSignal.timeout(HEAD_TIMEOUT_MILLISECONDS),
  } as const;
  return (await fetch(path, requestInit).catch(() => undefined))?.status === 404;
}

/**
 * Describes `error`. For a failed code download, checks whether the server returns 404 for it, which means that
 * Deferlab was updated.
 */
export async function explainFailure(error: unknown): Promise<ExplainedFailure> {
  const paths = isLoadFailure(error) && navigator.onLine ? getFailedAssetPaths(error) : [];
  const updated = (await Promise.all(paths.map(isAssetMissing))).includes(true);
  return updated ? { text: UPDATED_MESSAGE, remedy: "Reload" } : { text: getErrorMessage(error), remedy: "Retry" };
}

/** Downloads fail together, so one Retry, or network recovery, retries all of them. */
export function retryDownloads(): void {
  for (const retry of [...retryListeners]) retry();
}

/** Returns the unsubscribe function. */
export function onRetryDownloads(retry: () => void): () => void {
  retryListeners.add(retry);
  return () => void retryListeners.delete(retry);
}
