import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { FIRST_LINE, type RecordingLine } from "@/lib/core/traffic/recording-format";
import type { RecordingInfo } from "@/lib/core/transport/endpoints";
import { createRandomId } from "@/lib/core/util/ids";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { hashSecret } from "@/lib/server/http/access";
import { createLimiter, type Limiter } from "@/lib/server/http/create-limiter";
import type { ServerFailure } from "@/lib/server/http/responses";
import { getErrorCode, logMessage } from "@/lib/server/log";
import { readSettings, type Settings } from "@/lib/server/read-settings";
import { getBasePaths, resolveEndpointUpstream, type Upstream } from "@/lib/server/relay/upstream";
import { createThreadedSimulator } from "@/lib/server/upstream/create-threaded-simulator";
import type { Encoder } from "./encode-exchange";
import { createExchangeWriter, type ExchangeWriter } from "./exchange-writer";
import { openRecordingStore, type RecordingMetadata, type RecordingStore } from "./recording-store";

/** A recording that this process relays. */
interface ActiveRecording {
  upstream: Upstream;
  metadata: RecordingMetadata;
  writer: ExchangeWriter;
  checkedAt: number;
}

export interface Recorder {
  settings: Settings;
  simulator: typeof fetch;
  /** Counted per process, so that a Redis outage stops no agent. */
  limit: Record<"live" | "simulator", Limiter>;
  /**
   * With `onFailure`, the recording belongs to a command: no other process relays it, and it stops when this process
   * exits.
   */
  start(upstream: Upstream, onFailure?: (failure: string) => void): Promise<Result<RecordingInfo, ServerFailure>>;
  /** Finds the recording for a base URL's `secret`. One that this process already relays does not need the store. */
  find(secret: string): Promise<ActiveRecording | undefined>;
  /** These reject when the store cannot be used. */
  describe(id: string): Promise<RecordingInfo | undefined>;
  stop(id: string): Promise<void>;
  delete(id: string): Promise<void>;
  /** Yields the file from the offset `from`. It ends with an `incomplete` line if the recording has failed. */
  read(info: RecordingInfo, from: number): AsyncGenerator<Uint8Array>;
  /** Waits until the finished exchanges are stored or, with `includePending`, the unfinished ones too. */
  flush(includePending?: boolean): Promise<unknown>;
}

/** The maximum delay before a stop on one replica takes effect on another. */
const RECHECK_MILLISECONDS = 1000;
const REFRESH_TIMEOUT_MILLISECONDS = 100;
const READ_CHUNK_BYTES = 1024 * 1024;
const STORE_FULL_MESSAGE = "The recording store is full. Delete a recording, or raise DEFERLAB_RECORDING_STORE_MB.";

// The secret is a one-way hash of the ID, and the storage name is a one-way hash of the secret. A base URL therefore
// cannot read its recording, and the store contains neither the ID nor the secret.
const deriveHash = (text: string): string => hashSecret(text).toString("hex").slice(0, 32);
const deriveSecret = (id: string): string => deriveHash(`secret ${id}`);
const deriveStorageName = (id: string): string => deriveHash(deriveSecret(id));

export function explainStoreFailure(error: unknown, { redisUrl }: Settings): string {
  const store = redisUrl ? "Redis, which holds the recordings," : "The data directory";
  return `${store} cannot be used (${getErrorCode(error) ?? "unreachable or full"}).`;
}

function hasCommandExited({ command }: RecordingMetadata): boolean {
  if (command?.host !== hostname()) return false;
  try {
    return !process.kill(command.pid, 0);
  } catch {
    return true;
  }
}

export function createRecorder(settings: Settings, encode: Encoder, simulator: typeof fetch): Recorder {
  const activeRecordings = new Map<string, ActiveRecording>();
  let storePromise: Promise<RecordingStore> | undefined;
  const getStore = (): Promise<RecordingStore> => (storePromise ??= openRecordingStore(settings));

  function activateRecording(name: string, upstream: Upstream, metadata: RecordingMetadata, log = logMessage): void {
    const writer = createExchangeWriter({
      encode: (captured) => encode(name, captured),
      append: (lines) => appendLines(name, lines),
      saveLoss: async (loss) => (await getStore()).update(name, loss),
      onFailure: (failure) => log(`Recording stopped; requests are still relayed. ${failure}`),
    });
    writer.loss.failure = metadata.failure;
    activeRecordings.set(name, { upstream, metadata, writer, checkedAt: Date.now() });
  }

  /** Resolves to the failure message, or undefined on success. */
  async function appendLines(name: string, lines: string): Promise<string | undefined> {
    try {
      return (await (await getStore()).append(name, Buffer.from(lines))) ? undefined : STORE_FULL_MESSAGE;
    } catch (error) {
      return explainStoreFailure(error, settings);
    }
  }

  async function refreshRecording(name: string): Promise<void> {
    const metadata = (await (await getStore()).get(name))?.metadata;
    const recording = activeRecordings.get(name);
    // A command's failed recording is absent from a store that was unavailable when it started.
    if (metadata ? metadata.stopped : !recording?.metadata.command || !recording.metadata.failure)
      activeRecordings.delete(name);
    else if (recording) recording.writer.loss.failure ??= metadata?.failure;
    else if (metadata?.endpoint && !metadata.command) {
      const upstream = resolveEndpointUpstream(metadata.endpoint, settings);
      if (upstream.ok) activateRecording(name, upstream.value, metadata);
    }
  }

  async function describeRecording(id: string): Promise<RecordingInfo | undefined> {
    const recording = activeRecordings.get(deriveStorageName(id));
    const loss = recording?.writer.loss;
    const stored = await (await getStore()).get(deriveStorageName(id)).catch((error: unknown) => {
      if (!loss?.failure) throw error;
    });
    const metadata = stored?.metadata ?? (loss?.failure ? recording?.metadata : undefined);
    if (!metadata) return undefined;
    const { startedAt, endpoint, upstream, failure = loss?.failure } = metadata;
    const lostCount = (metadata.lostCount ?? 0) + (loss?.lostCount ?? 0) || undefined;
    const info = { id, startedAt, endpoint, upstream, failure, lostCount, bytes: stored?.bytes ?? 0 };
    if (metadata.stopped || hasCommandExited(metadata)) return { ...info, state: "stopped" };
    return {
      ...info,
      state: failure ? "failed" : "recording",
      basePaths: getBasePaths(deriveSecret(id), recording?.upstream),
    };
  }

  async function closeRecording(
    id: string,
    finalize: (store: RecordingStore, name: string) => Promise<void>,
  ): Promise<void> {
    const name = deriveStorageName(id);
    await activeRecordings.get(name)?.writer.flush();
    await finalize(await getStore(), name);
    activeRecordings.delete(name);
  }

  return {
    settings,
    simulator,
    limit: {
      live: createLimiter("live", settings, undefined),
      simulator: createLimiter("simulator", settings, undefined),
    },
    describe: describeRecording,
    async start(upstream, onFailure) {
      const id = createRandomId(26);
      const name = deriveStorageName(id);
      const metadata: RecordingMetadata = {
        startedAt: new Date().toISOString(),
        endpoint: upstream.endpoint,
        upstream: upstream.name,
        command: onFailure && { host: hostname(), pid: process.pid },
      };
      const failure = await (await getStore()).create(name, metadata).then(
        () => appendLines(name, FIRST_LINE),
        (error: unknown) => explainStoreFailure(error, settings),
      );
      if (failure) await (await getStore()).delete(name).catch(() => undefined);
      // A command's agent runs even if the store is unavailable.
      if (failure && !onFailure)
        return fail({ type: failure === STORE_FULL_MESSAGE ? "store_full" : "store_unavailable", message: failure });
      if (failure) onFailure?.(`Nothing is recorded; requests are still relayed. ${failure}`);
      activateRecording(name, upstream, { ...metadata, failure }, onFailure);
      return ok((await describeRecording(id)) as RecordingInfo);
    },
    async find(secret) {
      const name = deriveHash(secret);
      const cached = activeRecordings.get(name);
      if (!cached) await refreshRecording(name);
      else if (Date.now() - cached.checkedAt > RECHECK_MILLISECONDS) {
        cached.checkedAt = Date.now();
        await Promise.race([refreshRecording(name).catch(() => undefined), sleep(REFRESH_TIMEOUT_MILLISECONDS)]);
      }
      return activeRecordings.get(name);
    },
    stop: (id) => closeRecording(id, (store, name) => store.update(name, { stopped: true })),
    delete: (id) => closeRecording(id, (store, name) => store.delete(name)),
    async *read({ id, bytes, failure, lostCount }, from) {
      for (let offset = from; offset < bytes; offset += READ_CHUNK_BYTES) {
        yield await (await getStore()).read(deriveStorageName(id), offset, Math.min(READ_CHUNK_BYTES, bytes - offset));
      }
      if (!failure) return;
      const line: RecordingLine = { incomplete: failure, lostCount };
      yield Buffer.from(`${bytes === 0 ? FIRST_LINE : "\n"}${JSON.stringify(line)}\n`);
    },
    flush: (includePending) => Promise.all(activeRecordings.values().map(({ writer }) => writer.flush(includePending))),
  };
}

// Stored on globalThis: the launcher and the app run in one process but are bundled separately, so they share no
// module.
const globalState = globalThis as { deferlabRecorder?: Recorder };

let localEncoder: Promise<Encoder> | undefined;
const encodeInProcess: Encoder = async (name, captured) =>
  (await (localEncoder ??= import("./encode-exchange").then(({ createEncoder }) => createEncoder())))(name, captured);

/** Returns the process-wide recorder. The launcher calls this first, with its own worker threads. */
export function getSharedRecorder(encode = encodeInProcess, simulator = createThreadedSimulator()): Recorder {
  if (globalState.deferlabRecorder) return globalState.deferlabRecorder;
  const settings = readSettings(process.env);
  if (!settings.ok) throw new Error(settings.error);
  return (globalState.deferlabRecorder = createRecorder(settings.value, encode, simulator));
}
