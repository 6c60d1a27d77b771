import { setBackend } from "@/lib/browser/backend/backend";
import { SHARED_RUN_ELEMENT_ID, type ChunkLoader } from "@/lib/browser/chunks/chunk-manifest";
import { bootApp, bootEmbed, preloadResources } from "@/lib/features/boot";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { setBundledLink } from "@/lib/features/share/open-shared";
import { createWorkerBackend } from "@/lib/features/worker-backend";
import { getPageUrl, isEmbedded } from "./navigation";

// The entry point of the static site and the downloaded page. The playground opens while the components download.

declare const chunkLoader: ChunkLoader;

/** After this long without a run, the page renders anyway, to show its progress or an error. */
const FIRST_RUN_TIMEOUT_MILLISECONDS = 500;

/** Rendering earlier would lay the page out twice, and block the messages that the worker needs to build the run. */
async function waitForFirstRun(): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<unknown>();
  const unsubscribe = useRunSnapshot.subscribe(resolve);
  setTimeout(resolve, FIRST_RUN_TIMEOUT_MILLISECONDS);
  await promise;
  unsubscribe();
}

setBackend(createWorkerBackend(chunkLoader, getPageUrl));
setBundledLink(document.getElementById(SHARED_RUN_ELEMENT_ID)?.textContent);
preloadResources();
if (isEmbedded()) bootEmbed();
else bootApp();
void waitForFirstRun().then(async () => (await import("./site-app")).renderSite());
