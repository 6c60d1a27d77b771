import { embedOnServer, enableServerEmbedder } from "@/lib/browser/worker/server-embedder";
import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { indexTools } from "@/lib/core/search/hybrid-search";

const SLICE_MILLISECONDS = 200;

/**
 * Embeds the catalog's tools from index `start` for about `SLICE_MILLISECONDS`. `accessHeaders` has the server's access
 * token.
 */
export async function indexCatalogSlice(
  catalog: string,
  start: number,
  accessHeaders: Record<string, string>,
): Promise<{ indexedCount: number; toolCount: number }> {
  enableServerEmbedder(accessHeaders);
  const { tools } = contentStore.getCatalog(catalog);
  const deadline = performance.now() + SLICE_MILLISECONDS;
  let indexedCount = start;
  do indexedCount = await indexTools(tools, indexedCount, embedOnServer);
  while (indexedCount < tools.length && performance.now() < deadline);
  return { indexedCount, toolCount: tools.length };
}
