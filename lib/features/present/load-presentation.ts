import { getCurrentRun, type PlaygroundDocument } from "@/lib/core/document/playground";
import { getCurrentSnapshot, getRunContext } from "@/lib/features/playground/run/run-snapshot-store";
import { loadJobs } from "@/lib/features/worker-client";
import type { Presentation } from "./presentation";

/**
 * Builds the slides of the current run. `playground` must be the open playground or a subset of it, whose texts the
 * worker holds.
 */
export async function loadPresentation(playground: PlaygroundDocument): Promise<Presentation> {
  // Otherwise a reply that has just arrived is presented before its search has run.
  await getCurrentSnapshot();
  const context = { ...getRunContext(), results: playground.results };
  return (await loadJobs("present")).getPresentation(getCurrentRun(playground), context, playground.costing?.prices);
}
