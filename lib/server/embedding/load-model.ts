import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { cacheEmbeddings } from "@/lib/core/search/cache-embeddings";
import type { Embed } from "@/lib/core/search/embed-texts";
import { getErrorMessage } from "@/lib/core/util/result";
import { MODEL_FILES } from "./model-files";

/** The sequence length that MiniLM was trained on. */
const MAX_TOKENS = 128;

env.wasm.numThreads = 1;

async function embedText(session: InferenceSession, tokenizer: Tokenizer, text: string): Promise<Float32Array> {
  const allIds: number[] = tokenizer.encode(text).ids;
  // The last token is the separator.
  const ids = allIds.toSpliced(MAX_TOKENS - 1, allIds.length - MAX_TOKENS);
  const inputs: Record<string, number[]> = {
    input_ids: ids,
    attention_mask: ids.map(() => 1),
    token_type_ids: ids.map(() => 0),
  };
  const createInput = (name: string): Tensor =>
    new Tensor("int64", BigInt64Array.from(inputs[name] ?? [], BigInt), [1, ids.length]);
  const feeds = Object.fromEntries(session.inputNames.map((name) => [name, createInput(name)]));
  const tokenVectors = (await session.run(feeds, ["last_hidden_state"])).last_hidden_state?.data as Float32Array;
  const mean = new Float32Array(tokenVectors.length / ids.length);
  tokenVectors.forEach((value, index) => ((mean[index % mean.length] as number) += value / ids.length));
  return mean;
}

/** A hash of everything that determines the vectors of the model in `directory`. */
export async function hashEmbeddingModel(directory: string): Promise<string> {
  const hash = createHash("sha256").update(`${env.versions.web} ${MAX_TOKENS}`);
  for (const { path } of Object.values(MODEL_FILES)) hash.update(await readFile(join(directory, path)));
  return hash.digest("hex");
}

/** Loads the mean-pooled ONNX sentence model in `directory`. It runs as WebAssembly on the calling thread. */
export async function loadEmbeddingModel(directory: string): Promise<Embed> {
  const readJson = async (path: string): Promise<object> =>
    JSON.parse(await readFile(join(directory, path), "utf8")) as object;
  try {
    const tokenizer = new Tokenizer(
      await readJson(MODEL_FILES.tokenizer.path),
      await readJson(MODEL_FILES.tokenizerConfig.path),
    );
    const session = await InferenceSession.create(await readFile(join(directory, MODEL_FILES.weights.path)));
    // One text per run: a quantized model scales its activations per batch, so batching would change the vectors.
    return cacheEmbeddings((texts) => Array.fromAsync(texts, (text) => embedText(session, tokenizer, text)));
  } catch (error) {
    throw new Error(`Could not load the embedding model in ${directory}: ${getErrorMessage(error)}`);
  }
}
