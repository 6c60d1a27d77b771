import { createStore, promisifyRequest } from "idb-keyval";
import {
  FORMAT_VERSION,
  formatNewerVersionError,
  type PlaygroundDocument,
  type View,
} from "@/lib/core/document/playground";
import { fromStoredForm, MISSING_PART_MESSAGE, type StoredForm } from "@/lib/core/document/stored-form";
import { createRandomId } from "@/lib/core/util/ids";

/**
 * One row of the saved list. Every later format retains `id`, `version`, `title` and `at`, so that this version can
 * list it.
 */
export interface SavedEntry {
  id: string;
  version: number;
  title: string;
  /** When it was last saved, in milliseconds since 1970. */
  at: number;
  view: View;
  /** A hash of the content, excluding `title` and `view`. */
  revision: string;
  /** The link, file or example that it came from, for as long as it is unmodified. */
  source?: string;
  prompt: string;
  turns: number;
}

export interface SaveRecord extends StoredForm {
  entry: SavedEntry;
  /** The revisions that it may replace: those that this tab has read or written. */
  bases: string[];
  /** Every part that it needs. Those that `parts` lacks must be stored already. */
  partIds: string[];
}

/** How a save's parts differ from those of a revision that was stored. */
export interface PartChanges {
  revision: string;
  added: string[];
  dropped: string[];
}

export function comparePartIds(
  stored: Iterable<string>,
  requiredIds: readonly string[],
): Omit<PartChanges, "revision"> {
  const unused = new Set(stored);
  const added = requiredIds.filter((id) => !unused.delete(id));
  return { added, dropped: [...unused] };
}

// Parts are stored per playground, not shared: their ids are not cryptographic, and a link can choose its own.
const getEntryKey = (id: string): string[] => ["entry", id];
const getFieldsKey = (id: string): string[] => ["fields", id];
const getPartKey = (id: string, partId: string): string[] => ["part", id, partId];
const createPrefixRange = (...key: string[]): IDBKeyRange => IDBKeyRange.bound(key, [...key, []]);

/** Cloning a longer part blocks the main thread, so each is written in a separate task. */
const LARGE_PART_LENGTH = 1e6;

const withStore = createStore("deferlab", "playgrounds");

/** Resolves once the transaction has committed. A failure rolls it back. */
function runTransaction<Value>(
  mode: IDBTransactionMode,
  work: (store: IDBObjectStore) => Promise<Value>,
): Promise<Value> {
  return withStore(mode, async (store) => {
    const { transaction } = store;
    const committed = new Promise<void>((resolve, reject) => {
      transaction.oncomplete = () => resolve();
      transaction.onabort = () => reject(transaction.error ?? new Error("The browser cancelled the write."));
    });
    const workResult = work(store);
    workResult.catch(() => transaction.error ?? transaction.abort());
    return (await Promise.all([workResult, committed]))[0];
  });
}

const readEntry = (store: IDBObjectStore, id: string): Promise<SavedEntry | undefined> =>
  promisifyRequest(store.get(getEntryKey(id)));
const readEntries = (store: IDBObjectStore): Promise<SavedEntry[]> =>
  promisifyRequest(store.getAll(createPrefixRange("entry")));

async function readPartIds(store: IDBObjectStore, id: string): Promise<string[]> {
  const keys = await promisifyRequest(store.getAllKeys(createPrefixRange("part", id)));
  return keys.map((key) => (key as string[])[2] as string);
}

/** Newest first. */
export async function listSavedEntries(): Promise<SavedEntry[]> {
  return (await runTransaction("readonly", readEntries)).sort((a, b) => b.at - a.at);
}

/** Rejects if the entry has a newer format version. An older format is not rewritten until the next save. */
export async function readSavedPlayground(
  id: string,
): Promise<{ entry: SavedEntry; playground: PlaygroundDocument } | undefined> {
  const [entry, fields, ids, texts] = await runTransaction("readonly", (store) =>
    Promise.all([
      readEntry(store, id),
      promisifyRequest<string>(store.get(getFieldsKey(id))),
      readPartIds(store, id),
      promisifyRequest<string[]>(store.getAll(createPrefixRange("part", id))),
    ]),
  );
  if (!entry) return undefined;
  if (entry.version > FORMAT_VERSION) throw new Error(formatNewerVersionError(entry.version));
  const deserialize =
    entry.version === 1 ? (await import("@/lib/core/document/format-1/upgrade")).upgradeStored : fromStoredForm;
  const parts = Object.fromEntries(ids.map((partId, index) => [partId, texts[index] as string]));
  return { entry, playground: deserialize({ fields, parts }, entry) };
}

/** Returns the entry to write. It never overwrites a stored revision that the saving tab has not seen. */
async function resolveTargetEntry(
  store: IDBObjectStore,
  { entry, bases }: SaveRecord,
  stored?: SavedEntry,
): Promise<SavedEntry> {
  if (stored) {
    // An entry with a `source` is an unmodified copy, so replacing it loses nothing, even if this tab has not seen it.
    const isReplaceable = stored.source !== undefined || [entry.revision, ...bases].includes(stored.revision);
    if (isReplaceable && stored.version <= entry.version) return entry;
    return { ...entry, id: createRandomId(12), title: `${entry.title} (other tab)`, source: undefined };
  }
  const candidates = entry.source === undefined ? [] : await readEntries(store);
  const duplicate = candidates.find(({ source, version }) => source === entry.source && version <= entry.version);
  return duplicate ? { ...entry, id: duplicate.id } : entry;
}

/**
 * Resolves to the written entry, which has a new id if another tab had changed this one. `changes` avoids listing every
 * stored part, provided that `changes.revision` is still the stored revision.
 */
export function writeSavedPlayground(save: SaveRecord, changes?: PartChanges): Promise<SavedEntry> {
  return runTransaction("readwrite", async (store) => {
    const stored = await readEntry(store, save.entry.id);
    const entry = await resolveTargetEntry(store, save, stored);
    const changesApply = entry.id === stored?.id && stored.revision === changes?.revision;
    const { added, dropped } = changesApply
      ? changes
      : comparePartIds(await readPartIds(store, entry.id), save.partIds);
    for (const partId of added) {
      if (save.parts[partId] === undefined) throw new Error(MISSING_PART_MESSAGE);
      const put = store.put(save.parts[partId], getPartKey(entry.id, partId));
      if (save.parts[partId].length > LARGE_PART_LENGTH) await promisifyRequest(put);
    }
    for (const partId of dropped) store.delete(getPartKey(entry.id, partId));
    store.put(save.fields, getFieldsKey(entry.id));
    store.put(entry, getEntryKey(entry.id));
    return entry;
  });
}

export function renameSavedPlayground(id: string, title: string): Promise<SavedEntry | undefined> {
  return runTransaction("readwrite", async (store) => {
    const stored = await readEntry(store, id);
    const entry = stored && { ...stored, title, source: undefined };
    if (entry) store.put(entry, getEntryKey(id));
    return entry;
  });
}

/**
 * Resolves to a function that restores the deleted rows, unless an open tab has saved the playground again meanwhile.
 */
export async function deleteSavedPlayground(id: string): Promise<() => Promise<void>> {
  const rows = await runTransaction("readwrite", async (store) => {
    const keys = [
      getEntryKey(id),
      getFieldsKey(id),
      ...(await readPartIds(store, id)).map((partId) => getPartKey(id, partId)),
    ];
    const values = await Promise.all(keys.map((key) => promisifyRequest<unknown>(store.get(key))));
    for (const key of keys) store.delete(key);
    return keys.map((key, index) => ({ key, value: values[index] })).filter(({ value }) => value !== undefined);
  });
  return () =>
    runTransaction("readwrite", async (store) => {
      if (!(await readEntry(store, id))) for (const { key, value } of rows) store.put(value, key);
    });
}
