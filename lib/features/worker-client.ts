import { wrap, type Remote } from "comlink";
import { getPlayground } from "@/lib/browser/persistence/playground-store";
import type { TextsById } from "@/lib/core/json/chunks";
import type { Family } from "@/lib/core/providers/provider";
import { getOrCreatePromise } from "@/lib/core/util/memo";
import { isLoadFailure } from "@/lib/core/util/result";
// eslint-disable-next-line imports/order -- The worker is a separate bundle; only its type is imported.
import type { Engine, JobGroup, JobsOf } from "./job-groups";

/** Like comlink's `Remote`, which turns a promise of a union into a union of promises. */
type RemoteJobs<Jobs> = {
  [Name in keyof Jobs]: Jobs[Name] extends (...args: infer Args) => infer Value
    ? (...args: Args) => Promise<Awaited<Value>>
    : never;
};

interface Connection {
  worker: Worker;
  engine: Remote<Engine>;
  /** Rejects when the worker fails. */
  failure: Promise<never>;
  groups: Map<JobGroup, Promise<unknown>>;
  /** The worker has `texts` once `synced` resolves. */
  texts?: TextsById;
  synced: Promise<void>;
}

const WORKER_STOPPED = "Deferlab's background worker has stopped. Your work is kept.";

let current: Connection | undefined;

function startWorker(): Connection {
  const worker = new Worker(new URL("./engine.worker.ts", import.meta.url), { type: "module" });
  const { promise: failure, reject } = Promise.withResolvers<never>();
  const connection: Connection = {
    worker,
    engine: wrap(worker),
    failure,
    groups: new Map(),
    synced: Promise.resolve(),
  };
  worker.addEventListener("error", (event) => {
    // Each waiting job reports the error at its call site, and the next job starts a new worker.
    event.preventDefault();
    if (current === connection) current = undefined;
    // If the script failed to load, the event has no message.
    const error = new Error(event.message || "Failed to load the worker");
    reject(isLoadFailure(error) ? error : new Error(WORKER_STOPPED));
  });
  return connection;
}

/** Sends only the `texts` that the worker lacks, so those that it built are not sent back. */
async function sendTexts({ engine }: Connection, texts: TextsById): Promise<void> {
  const missing = await engine.retainTexts(Object.keys(texts));
  if (missing.length > 0) await engine.storeTexts(Object.fromEntries(missing.map((id) => [id, texts[id] as string])));
}

/** Resolves to the jobs of `group` once the worker has the document's texts. Wrap a callback in comlink's `proxy`. */
export async function loadJobs<Group extends JobGroup>(group: Group): Promise<RemoteJobs<JobsOf<Group>>> {
  const connection = (current ??= startWorker());
  const { engine, failure, groups } = connection;
  const { texts } = getPlayground();
  if (texts !== connection.texts)
    connection.synced = connection.synced.then(() => Promise.race([sendTexts(connection, texts), failure]));
  connection.texts = texts;
  const loading = getOrCreatePromise(groups, group, () => Promise.race([engine.loadGroup(group), failure]));
  const [jobs] = await Promise.all([loading, connection.synced]);
  // The caller evaluates a job's arguments after this resolves, so they may refer to newer texts.
  return texts === getPlayground().texts ? (jobs as RemoteJobs<JobsOf<Group>>) : loadJobs(group);
}

const vocabularyDownloads = new Map<Family, Promise<void>>();

/**
 * Puts the vocabulary of `family` in the HTTP cache. The bundler loads a worker's code with the synchronous
 * `importScripts`, so a temporary worker downloads it while the main one keeps answering. Never rejects: the job that
 * needs the vocabulary reports a failure.
 */
export function prefetchVocabulary(family: Family): Promise<void> {
  return getOrCreatePromise(vocabularyDownloads, family, async () => {
    const connection = startWorker();
    const loading = connection.engine.loadGroup("run");
    // comlink closes the port of a garbage-collected proxy even during a call, so `connection` retains it.
    connection.groups.set("run", loading);
    const download = loading.then((jobs) => (jobs as RemoteJobs<JobsOf<"run">>).prepareCounter(family));
    await Promise.race([download, connection.failure]).catch(() => undefined);
    connection.worker.terminate();
  });
}

/** Returns a function that calls the job that `select` returns. */
export function bindJob<Group extends JobGroup, Args extends unknown[], Value>(
  group: Group,
  select: (jobs: RemoteJobs<JobsOf<Group>>) => (...args: Args) => Promise<Value>,
): (...args: Args) => Promise<Value> {
  return async (...args) => select(await loadJobs(group))(...args);
}
