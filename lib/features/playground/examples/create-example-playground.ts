import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import {
  createPlayground,
  getCurrentRun,
  withRun,
  withTexts,
  type PlaygroundDocument,
} from "@/lib/core/document/playground";
import { getChunkTexts, joinChunks, type TextsById } from "@/lib/core/json/chunks";
import { DEFAULT_PROVIDER } from "@/lib/core/providers/providers";
import { getTurnRef, withDraft } from "@/lib/core/run/branches";
import { ContentStore } from "@/lib/core/run/content-store";
import type { StopReason } from "@/lib/core/run/engine";
import { playRun } from "@/lib/core/run/play-run";
import { readBranch } from "@/lib/core/run/read-branch";
import { splitRequest } from "@/lib/core/run/request-chunks";
import { createRun, type Run } from "@/lib/core/run/run";
import type { RunView } from "@/lib/core/run/run-view";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import type { Send } from "@/lib/core/transport/send-request";
import type { PlaygroundExample } from "./playground-examples";

/**
 * Creates a playground in the state that `entry` demonstrates. Its preceding turns are actually sent to `simulator`.
 */
export async function createExamplePlayground(
  entry: PlaygroundExample,
  simulator: Send<string | Blob>,
): Promise<PlaygroundDocument> {
  const { upFront, prompts, load } = EXAMPLE_CATALOGS[entry.catalog];
  const setup = { upFront, prompt: prompts[entry.prompt ?? 0], ...entry.setup };
  const created = createPlayground(entry.title, await load(), setup);
  const playground = { ...created, example: entry.id, view: { ...created.view, ...entry.view } };
  if (!entry.mistake && !entry.beside) return playground;

  const contentStore = new ContentStore(playground.texts);
  const endpoint = { id: SIMULATOR_ID, name: "Simulator", provider: DEFAULT_PROVIDER };
  const context = { search: playground.search, results: [], endpoint };
  const start = getCurrentRun(playground);
  async function simulateTurns(from: Run, turns = Infinity): Promise<{ run: Run; texts: TextsById }> {
    const getStopReason = ({ steps }: RunView): StopReason | undefined =>
      steps.filter(({ state }) => state === "sent").length === turns ? "end" : undefined;
    const result = await playRun(contentStore, from, {
      ...context,
      send: simulator,
      counting: false,
      until: getStopReason,
    });
    const failure = result.view.steps.find(({ outcome }) => outcome)?.outcome;
    if (failure) throw new Error(`The example could not be prepared. ${failure.title}. ${failure.detail}`);
    return result;
  }
  if (!entry.mistake) {
    const other = await simulateTurns(createRun({ ...start.setup, ...entry.beside }));
    return withTexts({ ...playground, runs: [other.run, start] }, other.texts);
  }

  const { run, texts } = entry.sent ? await simulateTurns(start, entry.sent) : { run: start, texts: {} };
  contentStore.storeTexts(texts);
  const { turnIndex, editRequest } = entry.mistake;
  const branch = await readBranch(contentStore, run, context, false);
  const request = splitRequest(editRequest(joinChunks((await branch.getStep(turnIndex)).request)));
  const edited = withDraft(run, getTurnRef(run, turnIndex).parentId, branch.encodeRequest(turnIndex, request));
  return withTexts(withRun(playground, edited), { ...texts, ...getChunkTexts(request) });
}
