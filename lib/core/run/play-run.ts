import { getChunkTexts, type TextsById } from "@/lib/core/json/chunks";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import type { Send } from "@/lib/core/transport/send-request";
import { getTurnRef, withRankings, withTurn } from "./branches";
import { buildRunView } from "./build-run-view";
import { ContentStore } from "./content-store";
import { advanceRun, type AdvanceOptions, type Driver } from "./engine";
import { loadReplyHandlers } from "./lazy-modules";
import { readBranch, type RunContext } from "./read-branch";
import type { Run } from "./run";
import type { RunSnapshot } from "./run-view";
import type { RunSearchSettings } from "./search-step";

export interface PlayOptions extends RunContext, Omit<AdvanceOptions, "again"> {
  search: RunSearchSettings;
  send: Send<string | Blob>;
  /** Whether the view has token counts, which requires the vocabulary. */
  counting?: boolean;
}

/** Advances a run that no page holds. `texts` are those that its new turns need. */
export async function playRun(
  parent: ContentStore,
  start: Run,
  options: PlayOptions,
): Promise<RunSnapshot & { texts: TextsById; searchFailure?: string }> {
  // Saved results are used only with the simulator, since the user cannot review them before a live model receives
  // them.
  const results = options.endpoint.id === SIMULATOR_ID ? options.results : [];
  const effectiveOptions = { ...options, results };
  const { endpoint, send, counting } = effectiveOptions;
  const contentStore = new ContentStore({}, parent);
  const added: TextsById = {};
  let run = start;
  let searchFailure: string | undefined;
  const getSnapshot = async (): Promise<RunSnapshot> => ({
    run,
    view: await buildRunView(contentStore, run, effectiveOptions, counting),
  });
  const driver: Driver = {
    getSnapshot,
    async runSearches(_snapshot, turnIndex) {
      const branch = await readBranch(contentStore, run, effectiveOptions, counting);
      const { runTurnSearches } = await loadReplyHandlers();
      const result = await runTurnSearches(await branch.getStep(turnIndex), run, options.search);
      if (result.ok) run = withRankings(run, getTurnRef(run, turnIndex + 1).parentId, result.value);
      else searchFailure = result.error;
      return result.ok;
    },
    async prepareRequest({ view }) {
      const branch = await readBranch(contentStore, run, effectiveOptions, counting);
      return { endpoint, send, texts: getChunkTexts((await branch.getStep(view.steps.length - 1)).request) };
    },
    async appendTurn(turn, texts) {
      Object.assign(added, texts);
      contentStore.storeTexts(texts);
      run = withTurn(run, turn);
      return true;
    },
  };
  await advanceRun(driver, effectiveOptions);
  return { ...(await getSnapshot()), texts: added, searchFailure };
}
