import { LRUCache } from "lru-cache";
import type { Embed } from "./embed-texts";

/** About 60 MB of 384-dimensional vectors. */
const MAX_CACHED_VECTORS = 40_000;

export type VectorCache = LRUCache<string, ArrayLike<number>>;

export const createVectorCache = (): VectorCache => new LRUCache({ max: MAX_CACHED_VECTORS });

/** Wraps `embed` so that it receives only new texts: editing one tool does not embed the catalog again. */
export function cacheEmbeddings(embed: Embed, cache = createVectorCache()): Embed {
  return async (texts) => {
    const vectorsByText = new Map(texts.map((text) => [text, cache.get(text)]));
    const missing = [...vectorsByText].flatMap(([text, vector]) => (vector ? [] : text));
    for (const [index, vector] of (missing.length > 0 ? await embed(missing) : []).entries()) {
      vectorsByText.set(missing[index] as string, vector);
      cache.set(missing[index] as string, vector);
    }
    return texts.map((text) => vectorsByText.get(text) as ArrayLike<number>);
  };
}
