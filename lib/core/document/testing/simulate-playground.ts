import { getCurrentRun, withRun, withTexts, type PlaygroundDocument } from "@/lib/core/document/playground";
import { DEFAULT_PROVIDER } from "@/lib/core/providers/providers";
import { getTurnRef, withRankings } from "@/lib/core/run/branches";
import { buildRunView } from "@/lib/core/run/build-run-view";
import { ContentStore } from "@/lib/core/run/content-store";
import { playRun } from "@/lib/core/run/play-run";
import { readBranch, type RunContext } from "@/lib/core/run/read-branch";
import type { Run } from "@/lib/core/run/run";
import { findPendingSearchIndex, type RunView } from "@/lib/core/run/run-view";
import { runTurnSearches } from "@/lib/core/run/search-step";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { HEADERS, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { createSend, type Send } from "@/lib/core/transport/send-request";

/**
 * The arguments for `readBranch`, `buildRunView` or `buildPresentation` on the playground's current run, with the
 * simulator as endpoint.
 */
export function getRunArguments(playground: PlaygroundDocument): [ContentStore, Run, RunContext] {
  const { search, results, texts } = playground;
  const endpoint = { id: SIMULATOR_ID, name: "Simulator", provider: DEFAULT_PROVIDER };
  return [new ContentStore(texts), getCurrentRun(playground), { search, results, endpoint }];
}

export function buildPlaygroundView(playground: PlaygroundDocument): Promise<RunView> {
  return buildRunView(...getRunArguments(playground));
}

/** Runs the current run's pending searches, as the page does on opening it. */
export async function searchPlayground(playground: PlaygroundDocument): Promise<PlaygroundDocument> {
  const [contentStore, run, context] = getRunArguments(playground);
  const turnIndex = findPendingSearchIndex(await buildRunView(contentStore, run, context, false));
  if (turnIndex === undefined) return playground;
  const branch = await readBranch(contentStore, run, context, false);
  const result = await runTurnSearches(await branch.getStep(turnIndex), run, context.search);
  if (!result.ok) throw new Error(result.error);
  return searchPlayground(
    withRun(playground, withRankings(run, getTurnRef(run, turnIndex + 1).parentId, result.value)),
  );
}

/** Creates a `Send` function backed by a new simulator with an empty cache. */
export function createSimulatorSend(): Send<string | Blob> {
  const simulator = createSimulator();
  return createSend(({ surface, body, affinity }) =>
    simulator(`http://simulator${SURFACE_PATHS[surface]}`, {
      method: "POST",
      body,
      headers: { authorization: "Bearer any", [HEADERS.affinity]: affinity },
    }),
  );
}

/** Runs the current run of `playground` to its end, and returns the updated playground. */
export async function simulatePlayground(
  playground: PlaygroundDocument,
  send = createSimulatorSend(),
): Promise<PlaygroundDocument> {
  const [contentStore, start, context] = getRunArguments(playground);
  const { run, texts } = await playRun(contentStore, start, { ...context, send, counting: false });
  return withTexts(withRun(playground, run), texts);
}
