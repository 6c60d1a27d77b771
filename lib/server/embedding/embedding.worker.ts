import { parentPort, type MessagePort } from "node:worker_threads";
import { expose } from "comlink";
import nodeEndpoint from "comlink/dist/umd/node-adapter.js";
import type { Embed } from "@/lib/core/search/embed-texts";
import { getOrCreatePromise } from "@/lib/core/util/memo";
import type { EmbedWithModel } from "./handle-embeddings";
import { loadEmbeddingModel } from "./load-model";

// Inference is synchronous, so it runs off the main thread, which relays streams.

const modelsByDirectory = new Map<string, Promise<Embed>>();

const embedWithModel: EmbedWithModel = async (directory, texts) =>
  (await getOrCreatePromise(modelsByDirectory, directory, () => loadEmbeddingModel(directory)))(texts);

expose({ embedWithModel }, nodeEndpoint(parentPort as MessagePort));
