import { cacheEmbeddings } from "@/lib/core/search/cache-embeddings";
import type { Embed } from "@/lib/core/search/embed-texts";
import { requestEmbeddingRoute } from "@/lib/core/transport/embedding-route";

let accessHeaders: Record<string, string> | undefined;

/** Until the page calls this, which takes a click, the worker sends no text to the server. */
export function enableServerEmbedder(headers: Record<string, string>): void {
  accessHeaders = headers;
}

/** The worker's one embedding function, which runs the model on Deferlab's server. */
export const embedOnServer: Embed = cacheEmbeddings(async (texts) => {
  if (!accessHeaders) throw new Error("Hybrid search has not been turned on in this tab.");
  const request = { method: "POST", headers: accessHeaders, body: JSON.stringify(texts) };
  return (await requestEmbeddingRoute<number[][]>(request)).map((vector) => Float32Array.from(vector));
});
