import { proxy } from "comlink";
import { create } from "zustand";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { changePlayground, getPlayground, openPlayground } from "@/lib/browser/persistence/playground-store";
import type { Tool } from "@/lib/core/catalog/tool";
import { createPlayground, withRun, withTexts } from "@/lib/core/document/playground";
import { getBranch } from "@/lib/core/run/branches";
import type { Run } from "@/lib/core/run/run";
import type { TrafficReport } from "@/lib/core/traffic/traffic-report";
import type { RecordingInfo } from "@/lib/core/transport/endpoints";
import { createRandomId } from "@/lib/core/util/ids";
import { getErrorMessage, type Result } from "@/lib/core/util/result";
import { getActiveSlot } from "@/lib/features/playground/saved/autosave";
import { openSavedPlayground } from "@/lib/features/playground/saved/open-saved";
import { loadJobs } from "@/lib/features/worker-client";
import {
  deleteRecording,
  fetchRecording,
  fetchRecordingInfo,
  startRecording,
  stopRecording,
} from "./recordings-client";
import type { ReadProgress } from "./traffic-jobs";

/** A recording on the server, or files. `key` is the recording's id. */
export interface TrafficSource {
  key: string;
  files?: File[];
}

/** The earlier traffic that the source is compared with. `report` is absent while it is being read. */
export interface TrafficBaseline {
  name: string;
  report?: TrafficReport;
}

interface RecordState {
  source?: TrafficSource;
  info?: RecordingInfo;
  report?: TrafficReport;
  baseline?: TrafficBaseline;
  /** Of the files that are being read. */
  progress?: ReadProgress;
  /** The catalog that the user attached to the source. */
  attached?: Tool[];
  failure?: string;
  /** By conversation number, the playground in which it was opened, and its catalog at that time. */
  opened?: Record<number, { slotId?: string; runId: string; catalog: string }>;
}

export const useRecord = create<RecordState>(() => ({}));

let queue: Promise<unknown> = Promise.resolve();

/** The worker has one source and reads it incrementally, so its jobs must be serialized. */
function enqueueJob<Value>(work: () => Promise<Value>): Promise<Value> {
  const done = queue.then(work);
  queue = done.catch(() => undefined);
  return done;
}

function unwrapResult<Value>(result: Result<Value>): Value {
  if (!result.ok) throw new Error(result.error);
  return result.value;
}

/** Returns a job's progress listener, which cancels the job once `isCurrent` is false. */
const createProgressListener = (isCurrent: (state: RecordState) => boolean): ((progress: ReadProgress) => boolean) =>
  proxy((progress: ReadProgress) => {
    if (!isCurrent(useRecord.getState())) return false;
    useRecord.setState({ progress });
    return true;
  });

/** Sends the worker the data that it has not read, from offset 0 if the source or the worker is new. */
async function syncTraffic({ key, files }: TrafficSource, report: TrafficReport | undefined): Promise<RecordState> {
  const traffic = await loadJobs("traffic");
  if (!report) await traffic.releaseSource();
  const offset = await traffic.getReadOffset(key);
  if (files) {
    if (offset !== undefined) return {};
    const onProgress = createProgressListener(({ source }) => source?.key === key);
    return { report: unwrapResult(await traffic.readFiles(key, files, onProgress)) };
  }
  const info = unwrapResult(await fetchRecordingInfo(key));
  // The line that reports lost exchanges is not counted in `bytes`.
  const hasNewLoss = info.lostCount !== useRecord.getState().info?.lostCount;
  if (offset !== undefined && offset >= info.bytes && !hasNewLoss) return { info };
  return { info, report: await traffic.readRecording(key, unwrapResult(await fetchRecording(key, offset))) };
}

export function refreshTraffic(): Promise<void> {
  return enqueueJob(async () => {
    const { source, report } = useRecord.getState();
    if (!source) return (await loadJobs("traffic")).releaseSource();
    const update = await syncTraffic(source, report).catch((error: unknown) => ({ failure: getErrorMessage(error) }));
    if (useRecord.getState().source === source) useRecord.setState({ failure: undefined, ...update });
  });
}

export function showTraffic(source: TrafficSource | undefined): void {
  if (source !== useRecord.getState().source) useRecord.setState({ source }, true);
  const url = new URL(location.href);
  if (source && !source.files) url.searchParams.set("recording", source.key);
  else url.searchParams.delete("recording");
  history.replaceState(null, "", url);
  refreshTraffic().catch(notifyError);
}

export const showLog = (files: File[]): void => showTraffic({ key: createRandomId(), files });

export const clearBaseline = (): void => useRecord.setState({ baseline: undefined });

export async function loadBaseline(name: string, files: File[]): Promise<void> {
  const baseline = { name };
  const isCurrent = (state: RecordState): boolean => state.baseline === baseline;
  useRecord.setState({ baseline, progress: undefined });
  try {
    const result = await enqueueJob(async () =>
      (await loadJobs("traffic")).readBaseline(files, createProgressListener(isCurrent)),
    );
    if (isCurrent(useRecord.getState())) useRecord.setState({ baseline: { name, report: unwrapResult(result) } });
  } catch (error) {
    if (!isCurrent(useRecord.getState())) return;
    clearBaseline();
    throw error;
  }
}

export async function beginRecording(endpoint: string): Promise<void> {
  showTraffic({ key: unwrapResult(await startRecording(endpoint)).id });
}

export async function endRecording(id: string): Promise<void> {
  unwrapResult(await stopRecording(id));
  await refreshTraffic();
}

export async function removeRecording(id: string): Promise<void> {
  unwrapResult(await deleteRecording(id));
  showTraffic(undefined);
}

export const fetchRecordingFile = async (id: string): Promise<Blob> => unwrapResult(await fetchRecording(id));

export async function attachCatalog(files: File[]): Promise<void> {
  useRecord.setState({ attached: unwrapResult(await (await loadJobs("traffic")).readAttachedCatalog(files)) });
}

/** Adds to `run`, which the user may have branched, the turns that were recorded since it was opened. */
function mergeRuns(run: Run, latest: Run, exchange: string | undefined, openedCatalog: string): Run {
  const turnIds = new Set(run.turns.map(({ id }) => id));
  const newTurns = latest.turns.filter(({ id }) => !turnIds.has(id));
  const keepsBranch = newTurns.length === 0 && (!exchange || getBranch(run).some(({ id }) => id === exchange));
  const catalog = run.setup.catalog === openedCatalog ? latest.setup.catalog : run.setup.catalog;
  const merged = { ...run, turns: [...run.turns, ...newTurns], setup: { ...run.setup, catalog } };
  return keepsBranch ? merged : { ...merged, leaf: latest.leaf };
}

/** Opens the conversation in a playground of its own, which is the same one each time. */
export async function openConversation(conversationNumber: number, exchange?: string): Promise<void> {
  await refreshTraffic();
  const { attached = [], report, opened } = useRecord.getState();
  const { run: latest, texts } = unwrapResult(
    await enqueueJob(async () => (await loadJobs("traffic")).openConversation(conversationNumber, exchange, attached)),
  );
  const { slotId, runId, catalog = "" } = opened?.[conversationNumber] ?? {};
  if (slotId && slotId !== getActiveSlot()?.id) await openSavedPlayground(slotId);
  const existing = getPlayground().runs.find(({ id }) => id === runId);
  const run = existing ? mergeRuns(existing, latest, exchange, catalog) : latest;
  if (existing) changePlayground((playground) => ({ ...withRun(playground, run), runId: run.id }), texts);
  else {
    const title = [...(report?.conversations[conversationNumber - 1]?.title ?? "").replace(/\s+/g, " ")];
    const empty = createPlayground(`Recorded: ${title.slice(0, 60).join("")}`, "[]");
    openPlayground(withTexts({ ...empty, runs: [run], runId: run.id, search: getPlayground().search }, texts));
  }
  const entry = { slotId: getActiveSlot()?.id, runId: run.id, catalog: latest.setup.catalog };
  useRecord.setState({ opened: { ...opened, [conversationNumber]: entry } });
}
