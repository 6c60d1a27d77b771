/** Returns one embedding vector for each of `texts`, in order. */
export type Embed = (texts: string[]) => Promise<ArrayLike<number>[]>;

/** The most texts in one call of an `Embed`. */
export const EMBEDDING_BATCH_SIZE = 16;

function normalizeVector(values: ArrayLike<number>): Float32Array {
  const vector = Float32Array.from(values);
  const norm = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
  if (vector.length === 0 || !Number.isFinite(norm)) throw new TypeError("embed must return arrays of finite numbers.");
  return vector.map((value) => value / (norm || 1));
}

/** Embeds `texts` in batches, and returns unit vectors. Rejects if `embed` does not return a vector for each text. */
export async function embedTexts(embed: Embed, texts: readonly string[]): Promise<Float32Array[]> {
  const vectors: Float32Array[] = [];
  for (let start = 0; start < texts.length; start += EMBEDDING_BATCH_SIZE) {
    const batch = texts.slice(start, start + EMBEDDING_BATCH_SIZE);
    const embedded = await embed(batch);
    if (!Array.isArray(embedded) || embedded.length !== batch.length)
      throw new TypeError(`embed must return an array with one vector for each text; it was given ${batch.length}.`);
    vectors.push(...embedded.map(normalizeVector));
  }
  return vectors;
}
