import { applyChunkDelta, getLiteralIds, type TextsById } from "@/lib/core/json/chunks";
import { withListPrices } from "@/lib/core/providers/list-prices";
import { getTargetMetadata, type EndpointMetadata } from "@/lib/core/providers/target";
import type { Send, TurnResponse } from "@/lib/core/transport/send-request";
import { buildRequestBody } from "@/lib/core/transport/request-body";
import { LIMITS } from "@/lib/core/util/limits";
import { formatBytes } from "@/lib/core/util/numbers";
import { getBranch, getNodeChunkIds } from "./branches";
import { DAMAGED_PLACEHOLDER } from "./request-chunks";
import { storeResponse, type Draft, type Run, type Turn } from "./run";
import { findPendingSearchIndex, type RunSnapshot, type RunView, type StepView } from "./run-view";

// Step, Run to end, Present and Compare all advance a run here. They differ in their driver, and in when they stop.

/** A request about to be sent. */
export interface PendingRequest extends RunSnapshot, Pick<Draft, "parentId" | "request" | "results"> {
  step: StepView;
}

/** A turn whose request is about to be sent, with the texts that it adds. */
export interface PendingTurn {
  turn: Omit<Turn, "id" | "at" | "response">;
  texts: TextsById;
}

export function createTurn(
  { turn, texts }: PendingTurn,
  received: TurnResponse,
): { turn: Omit<Turn, "id">; texts: TextsById } {
  const { response, texts: body } = storeResponse(received);
  return { turn: { ...turn, at: Date.now(), response }, texts: { ...texts, ...body } };
}

export interface Driver {
  /** The current run and its view. */
  getSnapshot(): Promise<RunSnapshot>;
  /** Runs the searches of the turn at `turnIndex` and stores their rankings. Resolves to false if one fails. */
  runSearches(snapshot: RunSnapshot, turnIndex: number): Promise<boolean>;
  /** Returns the endpoint, the send function and the texts of all the request's chunks. */
  prepareRequest(
    pendingRequest: PendingRequest,
  ): Promise<{ endpoint: EndpointMetadata; send: Send<string | Blob>; texts: TextsById }>;
  /** Appends `turn` and its `texts` to the run. Resolves to false if the run has changed and the turn is stale. */
  appendTurn(turn: Omit<Turn, "id">, texts: TextsById, pendingRequest: PendingRequest): Promise<boolean>;
}

/**
 * "end": nothing is left to send, or `until` returned it. "result": the user must supply a result. "tool": the user
 * must run a tool.
 */
export type StopReason = "end" | "result" | "tool" | "limit";

export interface AdvanceOptions {
  /** Called after each turn that has a next request. */
  until?(view: RunView): StopReason | undefined;
  /** The id of a turn to send again, as a new branch. */
  again?: string;
  signal?: AbortSignal;
  /** Called before each request, since the page may close before a run in the worker receives the response. */
  onPendingTurn?(run: Run, pendingTurn: PendingTurn): Promise<void>;
}

/** The request of the turn `again`, or else the last request, unless that already has a complete reply. */
function getPendingRequest({ run, view }: RunSnapshot, again: string | undefined): PendingRequest | undefined {
  const branch = getBranch(run);
  const turnIndex = again === undefined ? view.steps.length - 1 : branch.findIndex(({ id }) => id === again);
  const [step, node] = [view.steps[turnIndex], branch[turnIndex] ?? view.next];
  if (!step || !node || (again === undefined && step.reply?.stop === "end")) return undefined;
  return { run, view, step, parentId: branch[turnIndex - 1]?.id ?? null, request: node.request, results: node.results };
}

async function sendPendingRequest(
  driver: Driver,
  pendingRequest: PendingRequest,
  { signal, onPendingTurn }: AdvanceOptions,
  accumulatedTexts: TextsById,
): Promise<boolean> {
  const { run, step, parentId, request, results } = pendingRequest;
  if (step.damaged) throw new Error(DAMAGED_PLACEHOLDER);
  if (step.bytes > LIMITS.textBytes) {
    throw new Error(`This request is ${formatBytes(step.bytes)}, over the limit of 32 MB, so nothing was sent.`);
  }
  const { endpoint, send, texts } = await driver.prepareRequest(pendingRequest);
  const ids = applyChunkDelta(getNodeChunkIds(run, parentId), request);
  const body = buildRequestBody(ids.map((id) => ({ id, text: texts[id] as string })));
  // Everything but the response is prepared before sending, so that no subsequent failure can lose a billed reply.
  const { surface } = run.setup;
  const { model } = step.target;
  const target = await withListPrices(getTargetMetadata(endpoint, model, surface), model, endpoint.provider);
  const added = Object.fromEntries(getLiteralIds(request).map((id) => [id, texts[id] as string]));
  const pendingTurn = { turn: { parentId, request, results, endpoint: endpoint.id, target }, texts: added };
  await onPendingTurn?.(run, { ...pendingTurn, texts: { ...accumulatedTexts, ...added } });
  signal?.throwIfAborted();

  const response = await send({
    surface,
    body,
    affinity: run.id,
    headers: run.headers,
    tokens: step.tokens?.prompt,
    signal,
  });
  const completed = createTurn(pendingTurn, response);
  Object.assign(accumulatedTexts, completed.texts);
  return driver.appendTurn(completed.turn, completed.texts, pendingRequest);
}

/** Runs the pending searches. Resolves to the snapshot that holds their rankings, or to undefined if one fails. */
export async function completeSearches(driver: Driver): Promise<RunSnapshot | undefined> {
  const snapshot = await driver.getSnapshot();
  const turnIndex = findPendingSearchIndex(snapshot.view);
  if (turnIndex === undefined) return snapshot;
  return (await driver.runSearches(snapshot, turnIndex)) ? completeSearches(driver) : undefined;
}

/**
 * Sends requests until the model answers, a reply is incomplete, a search fails, `until` returns a reason or
 * `LIMITS.steps` is reached.
 */
export async function advanceRun(driver: Driver, options: AdvanceOptions = {}): Promise<StopReason> {
  const { until, again } = options;
  const accumulatedTexts: TextsById = {};
  const start = await (again === undefined ? completeSearches(driver) : driver.getSnapshot());
  let pendingRequest = start && getPendingRequest(start, again);
  for (
    let sentCount = 1;
    pendingRequest && (await sendPendingRequest(driver, pendingRequest, options, accumulatedTexts));
    sentCount++
  ) {
    const snapshot = await completeSearches(driver);
    if (!snapshot || snapshot.view.steps.at(-1)?.state === "sent") break;
    const stopReason = until?.(snapshot.view) ?? (sentCount === LIMITS.steps ? "limit" : undefined);
    if (stopReason) return stopReason;
    pendingRequest = getPendingRequest(snapshot, undefined);
  }
  return "end";
}
