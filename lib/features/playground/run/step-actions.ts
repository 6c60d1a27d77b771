import {
  createEndpointSender,
  getEndpointMetadata,
  getReadiness,
  getSelectedEndpoint,
  useEndpoints,
} from "@/lib/browser/backend/endpoint-store";
import { runTask, type TaskContext } from "@/lib/browser/notifications/task-store";
import { dismissErrorsByCause, notifyError, showToast } from "@/lib/browser/notifications/toast-store";
import { changeView, getPlayground, getRun, usePlayground } from "@/lib/browser/persistence/playground-store";
import { withRun } from "@/lib/core/document/playground";
import { findTurnIndexAfter, withLateTurn, withoutFollowUp } from "@/lib/core/run/branches";
import type { RequestEdit } from "@/lib/core/run/edit-request";
import {
  advanceRun,
  completeSearches,
  type AdvanceOptions,
  type Driver,
  type PendingRequest,
  type StopReason,
} from "@/lib/core/run/engine";
import type { Turn } from "@/lib/core/run/run";
import { hasMockResult, type RecoveryAction, type RunView, type StepView } from "@/lib/core/run/run-view";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { HEADERS, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { bindPlaygroundUpdater } from "@/lib/features/playground/saved/autosave";
import { runCall, withTrustedTools, type ToolCallRef } from "@/lib/features/playground/tools/run-tool";
import { isAwaitingRun } from "@/lib/features/playground/tools/tool-server-store";
import { useActivity, type Activity } from "./activity-store";
import { editStep, waitForEdits } from "./draft-actions";
import { restoreSimulatorCache } from "./restore-simulator-cache";
import { readStream } from "./run-client";
import {
  getCurrentSnapshot,
  getRequestChunks,
  getRunContext,
  resolveRequestTexts,
  useRunSnapshot,
} from "./run-snapshot-store";
import { prepareRunSearch, storeSearches } from "./search-store";
import { getBackend } from "@/lib/browser/backend/backend";

const STOP_SEARCHING = "Stop searching. Use a tool that is already loaded, or say that none fits.";

/**
 * Returns a callback that parses a stream as it arrives. Text received while the worker is parsing is coalesced into
 * the next job.
 */
function createStreamReader(surface: SurfaceId): (text: string) => void {
  const { busy } = useActivity.getState();
  let latest = "";
  let parsing = false;
  async function parseLatestText(): Promise<void> {
    parsing = true;
    for (let text = ""; text !== latest;) {
      text = latest;
      const partial = await readStream(surface, text);
      if (useActivity.getState().busy === busy) changeSending({ partial });
    }
    parsing = false;
  }
  return (text) => {
    latest = text;
    // The complete reply is parsed again when it ends, and a failure is reported then.
    if (!parsing) parseLatestText().catch(() => {});
  };
}

function changeSending(changes: Partial<Activity["sending"]>): void {
  useActivity.setState(({ sending }) => ({ sending: sending && { ...sending, ...changes } }));
}

export const RUNNING = "Running";

/** Creates a driver that advances the current run on the selected endpoint. */
const createDriver = ({ incrementDone, onWait, signal }: TaskContext, change = bindPlaygroundUpdater()): Driver => ({
  async getSnapshot() {
    await waitForEdits();
    const snapshot = await getCurrentSnapshot();
    useActivity.setState({ sending: undefined });
    return snapshot;
  },

  async runSearches(snapshot, turnIndex) {
    if (!(await prepareRunSearch(snapshot.run.setup.catalog, signal))) return false;
    const failure = await storeSearches(snapshot, getRunContext(), turnIndex, signal);
    if (failure) throw new Error(`${failure} The next request was not sent.`);
    return true;
  },

  async prepareRequest({ run, view, step, parentId }) {
    const endpoint = getEndpointMetadata();
    const readiness = getReadiness(useEndpoints.getState(), getSelectedEndpoint());
    if (readiness !== "ready" && readiness !== "rejected") {
      throw new Error(
        `${endpoint.name} is not ready, so nothing was sent. The note under the endpoint says what to do.`,
      );
    }
    // Set before any `await`: from here on a change to the setup must start a new run, not alter this one.
    useActivity.setState({ sending: { runId: run.id, parentId, turnCount: run.turns.length } });
    const { texts } = getPlayground();
    const request = getRequestChunks(run, view.steps.indexOf(step), texts, { run, view, texts }) ?? [];
    if (endpoint.id === SIMULATOR_ID) await restoreSimulatorCache({ run, view }, view.steps.indexOf(step) - 1, signal);
    const send = createEndpointSender(endpoint.id, { onWait });
    const onStream = createStreamReader(run.setup.surface);
    return {
      endpoint,
      texts: await resolveRequestTexts(request, run.setup),
      send: (options) => send({ ...options, onStream }),
    };
  },

  async appendTurn(turn, texts, { run, step }) {
    // The new turn would move the branch's leaf while the worker is still processing an edit.
    await waitForEdits();
    incrementDone();
    change((playground) => {
      const latestRun = playground.runs.find(({ id }) => id === run.id);
      return latestRun ? withRun(playground, withoutFollowUp(withLateTurn(latestRun, run, turn), step)) : playground;
    }, texts);
    const { id, leaf, turns } = getRun();
    const isSelected = id === run.id && leaf === turns.at(-1)?.id;
    if (isSelected) changeView({ selected: null });
    else if (id === run.id) showToast({ text: "The reply has arrived, on another branch." });
    return isSelected;
  },
});

// A send error is stale after a change of endpoint, token or playground.
useEndpoints.subscribe(() => dismissErrorsByCause(RUNNING));
usePlayground.subscribe((state, previous) => state.opened !== previous.opened && dismissErrorsByCause(RUNNING));

async function runExclusiveTask(unit: string, work: (taskContext: TaskContext) => Promise<void>): Promise<void> {
  if (useActivity.getState().busy) return;
  const busy = new AbortController();
  const unsubscribe = usePlayground.subscribe((now, before) => now.opened !== before.opened && busy.abort());
  useActivity.setState({ busy, pause: undefined });
  dismissErrorsByCause(RUNNING);
  try {
    await runTask({ name: RUNNING, endpoint: getSelectedEndpoint().id, unit }, work, busy);
  } catch (error) {
    notifyError(error, undefined, RUNNING);
  } finally {
    unsubscribe();
    useActivity.setState({ busy: undefined, sending: undefined });
  }
}

function sendRequests(options: Omit<AdvanceOptions, "signal">, chosen?: string): Promise<void> {
  return runExclusiveTask("turn", async (taskContext) => {
    const { signal } = taskContext;
    const baseDriver = createDriver(taskContext);
    // A retry runs no tool, whatever the user has allowed.
    const driver = options.again === undefined ? withTrustedTools(baseDriver, signal) : baseDriver;
    const reason = await advanceRun(chosen ? withChosenCall(driver, chosen) : driver, { ...options, signal });
    if (reason !== "end") useActivity.setState({ pause: { leaf: getRun().leaf, reason } });
  });
}

/** Sends the next request. After a failed or incomplete reply, it resends that request. */
export function stepRun(): Promise<void> {
  return sendRequests({ until: () => "end" });
}

/** Runs the searches that need a click, and sends no request to the model. */
export function runPendingSearches(): Promise<void> {
  return runExclusiveTask("search", async (taskContext) => void (await completeSearches(createDriver(taskContext))));
}

/** Sends a turn's request again, as a new branch. */
export function retryTurn(turnId: string): Promise<void> {
  return sendRequests({ again: turnId, until: () => "end" });
}

function getStopReason({ steps }: RunView): StopReason | undefined {
  const turn = steps.at(-2);
  if (turn?.outcome || (turn?.calls.length === 0 && turn.reply?.stop !== "pause")) return "end";
  if (turn?.calls.some(isAwaitingRun)) return "tool";
  // A mock or stale result would mislead a live model.
  return turn?.calls.some(hasMockResult) && getSelectedEndpoint().id !== SIMULATOR_ID ? "result" : undefined;
}

export async function runToEnd(): Promise<void> {
  const [{ snapshot }, { busy, pause }, { leaf }] = [useRunSnapshot.getState(), useActivity.getState(), getRun()];
  // It also pauses at a call that Step has reached, once.
  const reached =
    snapshot?.run === getRun() &&
    snapshot.view.steps.at(-1)?.state !== "sent" &&
    getStopReason(snapshot.view) === "tool";
  if (reached && !busy && pause?.leaf !== leaf) useActivity.setState({ pause: { leaf, reason: "tool" } });
  else await sendRequests({ until: getStopReason });
}

/** Runs `call` after a click on a card that shows its arguments. */
export function runTool(call: ToolCallRef): Promise<void> {
  return runExclusiveTask("tool", ({ signal }) => runCall(call, signal));
}

/**
 * Resends the request of `turnId` to the simulator, to be answered with `call`. With `toEnd`, the run continues from
 * there.
 */
export function chooseCall(turnId: string, call: string, toEnd: boolean): Promise<void> {
  return sendRequests({ again: turnId, until: toEnd ? getStopReason : () => "end" }, call);
}

export function stopRun(): void {
  useActivity.getState().busy?.abort();
}

/**
 * An edit that loads tool `name` through the last search in `previousSteps` or, if there is none, sends it up front.
 */
function createLoadToolEdit(previousSteps: readonly StepView[], name: string): RequestEdit {
  const search = previousSteps.flatMap(({ calls }) => calls).findLast(({ kind }) => kind === "search");
  return search ? { kind: "match", call: search.call, name, returned: true } : { kind: "up-front", name };
}

/** Applies an outcome's recovery `action` to a turn of the current run. */
export async function applyRecoveryAction(
  { id, parentId }: Turn,
  action: Exclude<RecoveryAction, { kind: "reply" }>,
): Promise<void> {
  if (action.kind === "retry") return retryTurn(id);
  const { run, view } = await getCurrentSnapshot();
  const turnRef = { runId: run.id, parentId };
  if (action.kind === "load")
    await editStep(turnRef, createLoadToolEdit(view.steps.slice(0, findTurnIndexAfter(run, parentId)), action.tool));
  else if (action.kind === "raise-cap") await editStep(turnRef, { kind: "output-cap", cap: action.cap });
  else if (action.kind === "require-call") await editStep(turnRef, { kind: "require-call" });
  else await editStep({ ...turnRef, parentId: id }, { kind: "say", text: STOP_SEARCHING });
  return stepRun();
}

/** Wraps `driver` so that the simulator answers its first request with the call `chosen`. */
function withChosenCall(driver: Driver, chosen: string): Driver {
  let firstRequest: PendingRequest | undefined;
  return {
    ...driver,
    async prepareRequest(pendingRequest) {
      firstRequest ??= pendingRequest;
      const prepared = await driver.prepareRequest(pendingRequest);
      if (prepared.endpoint.id !== SIMULATOR_ID)
        throw new Error("Only the simulator accepts a call that you choose, so nothing was sent.");
      // `SIMULATOR_ID` is passed explicitly, so that a chosen call cannot reach another endpoint.
      return pendingRequest === firstRequest
        ? { ...prepared, send: getBackend().createSend(SIMULATOR_ID, { [HEADERS.call]: chosen }) }
        : prepared;
    },
    appendTurn: (turn, texts, pendingRequest) =>
      driver.appendTurn(pendingRequest === firstRequest ? { ...turn, chosen: true } : turn, texts, pendingRequest),
  };
}
