import { listTools, prepareStep } from "./playground/run/run-client";
import { loadJobs } from "./worker-client";
import { connectToServer, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { loadProbeResults } from "@/lib/browser/backend/probe-results";
import { notifyError, retryFailures } from "@/lib/browser/notifications/toast-store";
import { getRun } from "@/lib/browser/persistence/playground-store";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { resumeEdits } from "./playground/run/draft-actions";
import { startSnapshotSync } from "./playground/run/run-snapshot-store";
import { startAutosave } from "./playground/saved/autosave";
import { openLastPlayground, openSample } from "./playground/saved/open-saved";
import { hasLinkInUrl, openLinkWithoutSaving, watchUrlForLinks } from "./share/open-shared";

let booted = false;

async function openInitialPlayground(connected: Promise<void>): Promise<void> {
  await Promise.all([openLastPlayground().then(resumeEdits), connected]);
  if (useEndpoints.getState().status?.openedCatalogs)
    await (await import("./playground/catalog/served-catalogs")).openServedCatalogs();
}

/** Fetches the first screen's resources in parallel while React is still starting. */
export function preloadResources(): void {
  // Preload only: consumers request these again and report a failure.
  void Promise.allSettled([listTools(getRun().setup.catalog), !hasLinkInUrl() && EXAMPLE_CATALOGS.company.load()]);
  if (!hasLinkInUrl()) return;
  // The worker decodes the link, but can request the codec only after its own chunks have loaded in sequence, so the
  // page prefetches it.
  const codec = import("@/lib/core/document/link/link-codec");
  void Promise.allSettled([codec, loadJobs("document"), prepareStep()]);
}

/** Initializes the page. Later calls have no effect. */
export function bootApp(): void {
  if (booted) return;
  booted = true;
  const connected = connectToServer();
  addEventListener("online", retryFailures);
  startAutosave();
  startSnapshotSync();
  void loadProbeResults();
  const tryOpen = (): void =>
    void openInitialPlayground(connected).catch((error: unknown) => notifyError(error, tryOpen));
  if (!hasLinkInUrl()) tryOpen();
  watchUrlForLinks();
}

/** Initializes an embed, which saves nothing and has only the simulator. */
export function bootEmbed(): void {
  startSnapshotSync();
  const tryOpen = (): void =>
    void (hasLinkInUrl() ? openLinkWithoutSaving() : openSample()).catch((error: unknown) =>
      notifyError(error, tryOpen),
    );
  addEventListener("hashchange", tryOpen);
  tryOpen();
}
