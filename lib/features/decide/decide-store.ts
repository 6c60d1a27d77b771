import { createEndpointSender, getSelectedEndpoint } from "@/lib/browser/backend/endpoint-store";
import { runTask, type TaskContext } from "@/lib/browser/notifications/task-store";
import { dismissErrorsByCause, notifyError, showToast } from "@/lib/browser/notifications/toast-store";
import { changeUndoably } from "@/lib/browser/notifications/undo";
import { getCurrentRun, withRun, type PlaygroundDocument } from "@/lib/core/document/playground";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asCount, asObject } from "@/lib/core/json/value";
import { getBranch } from "@/lib/core/run/branches";
import { createRun } from "@/lib/core/run/run";
import type { ExternalRanking } from "@/lib/core/search/external/external-search";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { isSimulatedServer } from "@/lib/core/transport/endpoints";
import { createRandomId } from "@/lib/core/util/ids";
import { createWeakMemo } from "@/lib/core/util/memo";
import { formatCount } from "@/lib/core/util/numbers";
import type { Result } from "@/lib/core/util/result";
import { getCurrentSnapshot, getRunContext } from "@/lib/features/playground/run/run-snapshot-store";
import { useExternalSearch } from "@/lib/features/playground/run/search-store";
import { bindPlaygroundUpdater } from "@/lib/features/playground/saved/autosave";
import { bindJob, loadJobs } from "@/lib/features/worker-client";
import type { SearchRecall } from "./measure-recall";
import type { DeferralChoice } from "./predict";
import type { Decision } from "./tokens-jobs";

const memoizeRecall = createWeakMemo<{ recall?: SearchRecall }>();

/** Resolves to false if hybrid search is off or indexing does not finish. It never downloads the model. */
async function tryUpdateHybridIndex(catalog: string): Promise<boolean> {
  const { updateHybridIndex } = await import("@/lib/features/playground/run/hybrid-store");
  return updateHybridIndex(catalog).then(
    () => true,
    () => false,
  );
}

/** Scores the saved queries, with the user's external search if there is one. */
async function requestRecall(playground: PlaygroundDocument, isHybridReady: boolean): Promise<SearchRecall> {
  const { queries, search } = playground;
  const { externalSearch } = useExternalSearch.getState();
  const { catalog } = getCurrentRun(playground).setup;
  const cacheEntry = memoizeRecall(queries, [catalog, search, externalSearch, isHybridReady], () => ({}));
  if (cacheEntry.recall) return cacheEntry.recall;
  let externalRankings: ExternalRanking[] | undefined;
  if (externalSearch) {
    const { createExternalRanker } = await import("@/lib/features/search-lab/evaluated-strategies");
    const getRanking = createExternalRanker(externalSearch, search.limit);
    externalRankings = [];
    for (const { query, gold } of queries) if (gold?.length) externalRankings.push(await getRanking(query));
  }
  const jobs = await loadJobs("tokens");
  return (cacheEntry.recall = await jobs.measureCatalogRecall(
    catalog,
    { queries, search, externalRankings },
    isHybridReady,
  ));
}

/** `playground` must be the open playground or a subset of it, so that the worker has its texts. */
export async function requestDecision(playground: PlaygroundDocument, allowsHybrid = true): Promise<Result<Decision>> {
  const { runs, queries, costing, results } = playground;
  const run = getCurrentRun(playground);
  const isHybridReady =
    playground.search.strategy === "hybrid" && allowsHybrid && (await tryUpdateHybridIndex(run.setup.catalog));
  const recall = await requestRecall(playground, isHybridReady);
  return (await loadJobs("tokens")).computeDecision(
    { run, runs, queries, costing },
    { ...getRunContext(), results },
    recall,
    isHybridReady,
  );
}

/** Starts a run with `changes` to the setup. The current run is retained, with its up-front tools and edits. */
export function applyPlan(changes: Partial<DeferralChoice>): void {
  changeUndoably("Applied to a new run in the playground.", (playground) =>
    withRun(playground, createRun({ ...getCurrentRun(playground).setup, ...changes })),
  );
}

export const MEASURING = "Measuring the baseline";

/** Sends the run's first request once with every tool up front, and stores the endpoint's prompt token count. */
export function measureBaseline(): Promise<void> {
  dismissErrorsByCause(MEASURING);
  return runTask(
    { name: MEASURING, endpoint: getSelectedEndpoint().id, unit: "request", total: 1 },
    sendBaselineRequest,
  ).catch((error: unknown) => notifyError(error, undefined, MEASURING));
}

async function sendBaselineRequest({ signal, onWait }: TaskContext): Promise<void> {
  const change = bindPlaygroundUpdater();
  const { run } = await getCurrentSnapshot();
  const { id: endpoint, name } = getSelectedEndpoint();
  const built = await (await loadJobs("tokens")).prepareBaselineRequest(run.setup, getBranch(run)[0], getRunContext());
  if (!built.ok) throw new Error(built.error);
  const { body, sent, estimate, count } = built.value;
  const { surface } = run.setup;
  const sendOptions = { surface, body, count, affinity: createRandomId(12), tokens: count ? 0 : estimate, signal };
  const response = await createEndpointSender(endpoint, { onWait })(sendOptions);
  const { usage, error } = readReply(surface, response);
  const prompt = count ? asCount(asObject(tryParseJson(response.body))?.input_tokens) : usage.prompt;
  signal.throwIfAborted();
  if (!prompt) {
    throw new Error(`The baseline is still an estimate. ${error ?? `${name} did not report its prompt tokens.`}`);
  }
  const baseline = { endpoint, at: Date.now(), sent, estimate, prompt };
  change((playground) => {
    const currentRunState = playground.runs.find(({ id }) => id === run.id);
    return currentRunState ? withRun(playground, { ...currentRunState, baseline }) : playground;
  });
  const counter = isSimulatedServer(endpoint) ? "The simulator" : name;
  showToast({
    text: `${counter} counted ${formatCount(prompt)} tokens with every tool; the estimate was ${formatCount(estimate)}.`,
  });
}

export const getTrialForecast = bindJob("compare", (jobs) => jobs.getTrialForecast);
export const getTokenizedRunView = bindJob("tokens", (jobs) => jobs.getTokenizedRunView);
export const readCountFile = bindJob("tokens", (jobs) => jobs.readCountFile);
export const writeSetupConfig = bindJob("tokens", (jobs) => jobs.writeSetupConfig);
