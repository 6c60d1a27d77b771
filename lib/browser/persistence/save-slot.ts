import { DOCUMENT_TOO_LARGE_MESSAGE, getCurrentRun, type PlaygroundDocument } from "@/lib/core/document/playground";
import { toStoredForm } from "@/lib/core/document/stored-form";
import { createRandomId, hashText } from "@/lib/core/util/ids";
import { exceedsBytes, getByteLength, LIMITS } from "@/lib/core/util/limits";
import { createWeakMemo } from "@/lib/core/util/memo";
import { getErrorMessage } from "@/lib/core/util/result";
import {
  comparePartIds,
  writeSavedPlayground,
  type PartChanges,
  type SavedEntry,
  type SaveRecord,
} from "./saved-database";

export interface PlaygroundOrigin {
  /** The saved playground that it was read from. */
  entry?: SavedEntry;
  /** Identifies a link, file or example, so that reopening it replaces an unmodified earlier copy. */
  source?: string;
  /** The default example, which is not saved until it is changed. */
  sample?: boolean;
}

const partIdsMemo = createWeakMemo<string[]>();

export function toSave(id: string, playground: PlaygroundDocument, baseRevisions: string[] = []): SaveRecord {
  const { fields, parts } = toStoredForm(playground);
  const { version, title, view, runs } = playground;
  const prompt = getCurrentRun(playground).setup.prompt.slice(0, 200);
  const turns = runs.reduce((total, run) => total + run.turns.length, 0);
  const entry = { id, version, title, view, at: Date.now(), revision: hashText(fields), prompt, turns };
  return { entry, bases: baseRevisions, fields, parts, partIds: partIdsMemo(parts, [], () => Object.keys(parts)) };
}

export function describeStorageFailure(error: unknown): string {
  const name = error instanceof Error ? error.name : "";
  if (name === "QuotaExceededError") return "This browser's storage is full.";
  return name === "SecurityError" ? "This browser blocks storage for this site." : getErrorMessage(error);
}

const hasSameContent = (entry: SavedEntry, other?: SavedEntry): boolean =>
  entry.revision === other?.revision && entry.title === other.title;

/** An open playground and its entry in the saved list. Writes start immediately and are serialized. */
export class SaveSlot {
  id: string;
  /** Why the last write failed. */
  failure?: string;
  /** The localStorage key under which `writePendingSave` has stored its unsaved changes. */
  pendingSaveKey?: string;
  /** The last save that this tab read or wrote, in the current format. */
  private stored?: SaveRecord;
  private readonly partBytes = new Map<string, number>();
  private saved?: PlaygroundDocument;
  private bases: string[];
  private writing?: Promise<void>;
  private readonly opened: SavedEntry;
  /** The entry at the time of deletion. The playground is saved again only if it differs from this. */
  private deletedAs?: SavedEntry;
  /** Set once another tab has stored a newer revision. It is then saved, as a copy, only if its content changes. */
  outdated = false;

  constructor(
    public playground: PlaygroundDocument,
    private readonly origin: PlaygroundOrigin,
    private readonly onWritten: (slot: SaveSlot, entry?: SavedEntry) => void,
  ) {
    this.id = origin.entry?.id ?? createRandomId(12);
    const save = toSave(this.id, playground);
    this.opened = save.entry;
    // The two revisions differ for an older format, which another tab may upgrade without changing the content.
    this.bases = origin.entry ? [origin.entry.revision, save.entry.revision] : [];
    if (origin.entry) this.saved = playground;
    if (origin.entry?.revision === save.entry.revision) this.stored = save;
  }

  hasStored(partId: string): boolean {
    return this.stored?.parts[partId] !== undefined;
  }

  /** Whether a write has succeeded or been attempted. */
  get listed(): boolean {
    return this.bases.length > 0;
  }

  get deleted(): boolean {
    return this.deletedAs !== undefined;
  }

  /** Whether the content differs from what this tab opened. */
  get edited(): boolean {
    return toSave(this.id, this.playground).entry.revision !== this.opened.revision;
  }

  setDeleted(deleted: boolean): void {
    this.deletedAs = deleted ? toSave(this.id, this.playground).entry : undefined;
  }

  /** What is not yet in storage, if anything. */
  getPendingSave(): SaveRecord | undefined {
    if (this.playground === this.saved) return undefined;
    const save = toSave(this.id, this.playground, this.bases);
    if (hasSameContent(save.entry, this.deletedAs)) return undefined;
    const untouched = hasSameContent(save.entry, this.opened);
    if (untouched && (this.outdated || (this.origin.sample && !this.listed))) return undefined;
    if (untouched) save.entry.source = this.origin.source ?? this.origin.entry?.source;
    return save;
  }

  /** Never rejects: an error is stored in `failure`. */
  save(): Promise<void> {
    return (this.writing ??= this.writeAll());
  }

  /** Whether another tab has stored a revision under this `id` that this slot has not seen. */
  isReplacedBy({ id, revision }: SavedEntry): boolean {
    return id === this.id && !this.bases.includes(revision);
  }

  /**
   * Allows overwriting another tab's unmodified copy of the same example, link or file, which contains no user changes.
   */
  acceptDuplicate({ id, source, revision }: SavedEntry): void {
    const originSource = this.origin.source ?? this.origin.entry?.source;
    if (id === this.id && source !== undefined && source === originSource) this.bases = [...this.bases, revision];
  }

  /** Writes even with nothing changed. */
  async saveAgain(): Promise<void> {
    await this.writing;
    this.saved = this.deletedAs = undefined;
    return this.save();
  }

  private computePartChanges({ partIds }: SaveRecord): PartChanges | undefined {
    if (!this.stored) return undefined;
    const { entry, partIds: previousPartIds } = this.stored;
    return {
      revision: entry.revision,
      ...(previousPartIds === partIds ? { added: [], dropped: [] } : comparePartIds(previousPartIds, partIds)),
    };
  }

  /** Near the size limit the parts must be encoded to be measured; `partBytes` caches each result. */
  private isTooLarge({ fields, parts, partIds }: SaveRecord): boolean {
    const texts = [...partIds.map((id) => parts[id] as string), fields];
    return exceedsBytes(texts, LIMITS.documentBytes, (text, index) => {
      const id = partIds[index];
      return id === undefined ? getByteLength(text) : this.partBytes.getOrInsertComputed(id, () => getByteLength(text));
    });
  }

  private async writeAll(): Promise<void> {
    // Yields, so that changes in the same tick are batched into one write and `writing` is set before it can be
    // cleared.
    await undefined;
    for (let save = this.getPendingSave(); save; save = this.getPendingSave()) {
      const { playground } = this;
      // Until the write is known to have ended, either revision may be the stored one.
      this.bases = [...new Set([...this.bases, save.entry.revision])];
      try {
        const changes = this.computePartChanges(save);
        if (changes?.added.length !== 0 && this.isTooLarge(save)) throw new Error(DOCUMENT_TOO_LARGE_MESSAGE);
        const entry = await writeSavedPlayground(save, changes);
        [this.id, this.bases, this.saved, this.failure] = [entry.id, [entry.revision], playground, undefined];
        [this.stored, this.deletedAs, this.outdated] = [save, undefined, false];
        if (entry.title !== playground.title) this.playground = { ...this.playground, title: entry.title };
        this.onWritten(this, entry);
      } catch (error) {
        this.failure = describeStorageFailure(error);
        this.onWritten(this);
        if (this.playground === playground) break;
      }
    }
    this.writing = undefined;
  }
}
