import { randomUUID } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { Tool } from "@/lib/core/catalog/tool";
import { cacheEmbeddings, createVectorCache, type VectorCache } from "@/lib/core/search/cache-embeddings";
import type { Embed } from "@/lib/core/search/embed-texts";
import { indexTools } from "@/lib/core/search/hybrid-search";
import { describeModelDownload } from "@/lib/core/transport/embedding-route";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { getErrorMessage } from "@/lib/core/util/result";
import { hashEmbeddingModel, loadEmbeddingModel } from "@/lib/server/embedding/load-model";
import { downloadModel, getModelDirectory, getModelStatus } from "@/lib/server/embedding/model-files";
import { readSettings } from "@/lib/server/read-settings";
import { writeFileAtomically } from "@/lib/server/write-file-atomically";

/** Returns an empty cache if the file at `path` is missing or corrupt, since its vectors can be recomputed. */
async function readVectorFile(path: string): Promise<VectorCache> {
  const cache = createVectorCache();
  try {
    cache.load(deserialize(await readFile(path)) as ReturnType<VectorCache["dump"]>);
  } catch {
    cache.clear();
  }
  return cache;
}

/** A failure is only a warning on stderr, so that a search works with a read-only data directory. */
async function writeVectorFile(path: string, cache: VectorCache): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFileAtomically(path, `${path}.${randomUUID()}`, serialize(cache.dump()));
  } catch (error) {
    console.error(`Could not cache the embeddings in ${path}: ${getErrorMessage(error)}`);
  }
}

/**
 * Loads the embedding model, after downloading it if it is not cached, and indexes `tools`. Their vectors are cached in
 * the data directory, by model and text. Progress goes to stderr. This is the package's `deferlab/embedding`.
 */
export async function loadEmbedder(tools: readonly Tool[] = []): Promise<Embed> {
  // The server's other variables, such as REDIS_URL, may have other meanings in a program that imports this module.
  const { DEFERLAB_DATA_DIR, DEFERLAB_EMBEDDING_MODEL, HF_ENDPOINT } = process.env;
  const settings = readSettings({ DEFERLAB_DATA_DIR, DEFERLAB_EMBEDDING_MODEL, HF_ENDPOINT });
  if (!settings.ok) throw new Error(settings.error);
  const status = getModelStatus(settings.value);
  const directory = getModelDirectory(settings.value);
  if (status.downloadBytes > 0) console.error(`Downloading ${describeModelDownload(status)} to ${directory}.`);
  await downloadModel(settings.value);
  const embedWithModel = await loadEmbeddingModel(directory);
  const cachePath = join(settings.value.dataDirectory, "embeddings", await hashEmbeddingModel(directory));
  const cache = await readVectorFile(cachePath);
  let hasNewVectors = false;
  const embed = cacheEmbeddings((texts) => {
    hasNewVectors = true;
    return embedWithModel(texts);
  }, cache);
  const writeProgress = (text: string): unknown => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`);
  for (let indexedCount = 0; indexedCount < tools.length;) {
    writeProgress(`Indexing: ${formatCount(indexedCount)} of ${formatPlural(tools.length, "tool")}. Ctrl+C cancels.`);
    indexedCount = await indexTools(tools, indexedCount, embed);
  }
  writeProgress("");
  if (hasNewVectors) await writeVectorFile(cachePath, cache);
  return embed;
}
