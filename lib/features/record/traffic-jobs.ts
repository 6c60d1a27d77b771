import { decodeFile } from "@/lib/core/catalog/import/decode-file";
import { readCatalog } from "@/lib/core/catalog/import/read-catalog";
import type { CatalogSource } from "@/lib/core/catalog/import/read-source";
import type { Tool } from "@/lib/core/catalog/tool";
import { convertConversationToRun, type ConversationRun } from "@/lib/core/traffic/conversation-run";
import { findMainLeaf, type GroupedExchange } from "@/lib/core/traffic/conversations";
import { describeOmission } from "@/lib/core/traffic/omissions";
import { readBlobChunks, sortByModifiedTime } from "@/lib/core/traffic/log-file";
import { isEmptyLog, readLog } from "@/lib/core/traffic/read-log";
import { createRecordingReader, type RecordingReader } from "@/lib/core/traffic/recording-reader";
import { analyzeLog, TrafficAnalysis } from "@/lib/core/traffic/traffic-analysis";
import type { TrafficReport } from "@/lib/core/traffic/traffic-report";
import { sumValues } from "@/lib/core/util/numbers";
import { fail, ok, type Result } from "@/lib/core/util/result";

/** The displayed recording or log. The page can resend it under the same `key`. */
let activeSource: { key: string; traffic: TrafficAnalysis; reader: RecordingReader } | undefined;

const createActiveSource = (key: string): NonNullable<typeof activeSource> =>
  (activeSource = { key, traffic: new TrafficAnalysis(), reader: createRecordingReader() });

/** The number of bytes read from recording `key`, or undefined if it is not the active source. */
export function getReadOffset(key: string): number | undefined {
  return activeSource?.key === key ? activeSource.reader.offset : undefined;
}

export function releaseSource(): void {
  activeSource = undefined;
}

/** `lines` is the recording's content from `getReadOffset(key)` on. */
export async function readRecording(key: string, lines: Blob): Promise<TrafficReport> {
  const { traffic, reader } = activeSource?.key === key ? activeSource : createActiveSource(key);
  for await (const exchange of reader.read(readBlobChunks(lines))) await traffic.addExchange(exchange);
  return traffic.getReport(reader.omissions);
}

export interface ReadProgress {
  phase: "Reading" | "Analyzing";
  ratio: number;
}

/** Resolves to false to cancel the job. */
type ProgressListener = (progress: ReadProgress) => boolean | Promise<boolean>;

const PROGRESS_INTERVAL_MILLISECONDS = 100;

async function analyzeFiles(
  files: File[],
  onProgress?: ProgressListener,
): Promise<Result<Awaited<ReturnType<typeof analyzeLog>>>> {
  const totalBytes = sumValues(files.map(({ size }) => size)) || 1;
  let [readBytes, reportedAt, isCancelled] = [0, -Infinity, false];
  async function reportProgress(phase: ReadProgress["phase"], ratio: number): Promise<void> {
    if (onProgress && !isCancelled && performance.now() - reportedAt > PROGRESS_INTERVAL_MILLISECONDS) {
      isCancelled = !(await onProgress({ phase, ratio }));
      reportedAt = performance.now();
    }
    if (isCancelled) throw new Error("Reading was cancelled.");
  }
  const sortedFiles = sortByModifiedTime(
    files.map((file) => ({ file, name: file.webkitRelativePath || file.name, lastModified: file.lastModified })),
  );
  /** The next file is read while the current one is parsed. */
  let prefetched: { file: File; chunks: AsyncGenerator<Uint8Array> } | undefined;
  async function* readBytesWithProgress(file: File, nextFile?: File): AsyncGenerator<Uint8Array> {
    await reportProgress("Reading", readBytes / totalBytes);
    const chunks = prefetched?.file === file ? prefetched.chunks : readBlobChunks(file);
    prefetched = nextFile && { file: nextFile, chunks: readBlobChunks(nextFile) };
    for await (const chunk of chunks) {
      await reportProgress("Reading", (readBytes += chunk.length) / totalBytes);
      yield chunk;
    }
  }
  const log = await readLog(
    sortedFiles.map(({ file, name }, index) => ({
      name,
      bytes: () => readBytesWithProgress(file, sortedFiles[index + 1]?.file),
    })),
  );
  // `readLog` reports a cancelled file as unreadable, and continues.
  await reportProgress("Reading", 1);
  if (!log.ok) return log;
  const { exchanges, omissions } = log.value;
  if (isEmptyLog(log.value)) {
    return fail(
      [
        "No request to a model was found. A log is a HAR file, JSON Lines, a recording, a transcript, or request and response files.",
        ...omissions.map(describeOmission),
      ].join(" "),
    );
  }
  return ok(await analyzeLog(log.value, {}, (count) => reportProgress("Analyzing", count / exchanges.length)));
}

/** Rejects if `onProgress` cancels it. */
export async function readFiles(
  key: string,
  files: File[],
  onProgress?: ProgressListener,
): Promise<Result<TrafficReport>> {
  const analyzed = await analyzeFiles(files, onProgress);
  if (!analyzed.ok) return analyzed;
  activeSource = { key, traffic: analyzed.value.analysis, reader: createRecordingReader() };
  return ok(analyzed.value.report);
}

/** Like `readFiles`, but leaves the active source unchanged. */
export async function readBaseline(files: File[], onProgress?: ProgressListener): Promise<Result<TrafficReport>> {
  const analyzed = await analyzeFiles(files, onProgress);
  return analyzed.ok ? ok(analyzed.value.report) : analyzed;
}

export async function readAttachedCatalog(files: File[]): Promise<Result<Tool[]>> {
  const sources: CatalogSource[] = [];
  for (const file of files) {
    const text = decodeFile(await file.arrayBuffer(), file.name);
    if (!text.ok) return text;
    sources.push({ name: file.name, text: text.value });
  }
  const parsed = await readCatalog(sources);
  return parsed.ok ? ok([...parsed.value.tools]) : fail(parsed.error.message);
}

/** Selects the main branch, unless `exchangeId` is on another branch. */
export async function openConversation(
  conversationNumber: number,
  exchangeId: string | undefined,
  attached: Tool[],
): Promise<Result<ConversationRun>> {
  const conversation = activeSource?.traffic.conversations[conversationNumber - 1];
  if (!conversation) return fail("That conversation is no longer open. Open its recording again.");
  let mainBranchExchange: GroupedExchange | undefined = findMainLeaf(conversation);
  while (mainBranchExchange && mainBranchExchange.exchange.id !== exchangeId)
    mainBranchExchange = mainBranchExchange.parent;
  const leaf = mainBranchExchange
    ? undefined
    : conversation.requests.find(({ exchange }) => exchange.id === exchangeId);
  return convertConversationToRun(conversation, { leaf, attached });
}
