import { LRUCache } from "lru-cache";
import { readCatalogText } from "@/lib/core/catalog/catalog-text";
import type { Tool } from "@/lib/core/catalog/tool";
import { createChunk, type RequestChunk, type TextsById } from "@/lib/core/json/chunks";
import { createMemo } from "@/lib/core/util/create-memo";

export interface Catalog {
  id: string;
  tools: readonly Tool[];
  byName: ReadonlyMap<string, Tool>;
}

function createCatalog(id: string, tools: readonly Tool[]): Catalog {
  return { id, tools, byName: new Map(tools.map((tool) => [tool.name, tool])) };
}

/** A document's texts by id. Each text is interned as one object, so that values derived from it can be memoized. */
export class ContentStore {
  private readonly stored = new Map<string, RequestChunk>();
  /**
   * An LRU cache of texts that no document holds. A miss is harmless: a hit only avoids resending and reparsing a text.
   */
  private readonly recent: LRUCache<string, RequestChunk>;
  private readonly catalogs: (id: string, make: () => Catalog) => Catalog;

  /** With `parent`, starts with the parent's texts, and retains them even if the parent drops them. */
  constructor(texts: TextsById = {}, parent?: ContentStore) {
    this.recent =
      parent?.recent ?? new LRUCache({ max: 2000, maxSize: 48e6, sizeCalculation: ({ text }) => text.length + 1 });
    this.catalogs = parent?.catalogs ?? createMemo(3);
    for (const [id, chunk] of parent?.stored ?? []) this.stored.set(id, chunk);
    this.storeTexts(texts);
  }

  private findChunk(id: string): RequestChunk | undefined {
    return this.stored.get(id) ?? this.recent.get(id);
  }

  storeTexts(texts: TextsById): void {
    for (const [id, text] of Object.entries(texts)) this.stored.set(id, this.findChunk(id) ?? { id, text });
  }

  /** Retains only the texts in `ids`, and returns the ids whose texts are missing. */
  retainTexts(ids: readonly string[]): string[] {
    const requestedIds = new Set(ids);
    const missing = ids.filter((id) => {
      const chunk = this.findChunk(id);
      return !(chunk && this.stored.set(id, chunk));
    });
    for (const [id, chunk] of this.stored)
      if (!requestedIds.has(id) && this.stored.delete(id)) this.recent.set(id, chunk);
    return missing;
  }

  hasText(id: string): boolean {
    return this.stored.has(id);
  }

  /** Returns the canonical object for the chunk's id. */
  readonly intern = (chunk: RequestChunk): RequestChunk => {
    const existing = this.findChunk(chunk.id);
    if (!existing) this.recent.set(chunk.id, chunk);
    return existing ?? chunk;
  };

  readonly getChunk = (id: string): RequestChunk => {
    const chunk = this.findChunk(id);
    if (!chunk) throw new Error(`Chunk ${id} of the run is missing from the document.`);
    return chunk;
  };

  /**
   * Caches a new catalog's `text` with its `tools`, so that it is not parsed again and unchanged tools retain their
   * counts.
   */
  buildCatalog(text: string, tools: readonly Tool[]): Catalog {
    const { id } = this.intern(createChunk(text));
    return this.catalogs(id, () => createCatalog(id, tools));
  }

  getCatalog(id: string): Catalog {
    return this.catalogs(id, () => createCatalog(id, readCatalogText(this.getChunk(id).text)));
  }
}
