import type { Backend } from "@/lib/browser/backend/backend";
import { PAGE_TEMPLATE_FILE, type ChunkLoader } from "@/lib/browser/chunks/chunk-manifest";
import { ALL_BETAS, buildMessagesHeaders } from "@/lib/core/surfaces/messages/messages-headers";
import { COUNT_PATHS, SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { HEADERS } from "@/lib/core/transport/endpoints";
import { createSend, type SendOptions } from "@/lib/core/transport/send-request";
import { loadJobs } from "./worker-client";

/** Sends the headers that the proxy sends to the simulator. */
async function postToSimulator(
  { surface, body, affinity, headers, count, signal }: SendOptions<string | Blob>,
  customHeaders: Record<string, string>,
): Promise<Response> {
  const requestHeaders = {
    ...(surface === "messages" && buildMessagesHeaders(ALL_BETAS, headers)),
    "content-type": "application/json",
    [HEADERS.affinity]: affinity,
    ...customHeaders,
  };
  const path = count && surface !== "chat" ? COUNT_PATHS[surface] : SURFACE_PATHS[surface];
  const reply = await (await loadJobs("simulator")).postToSimulator(path, requestHeaders, body);
  signal?.throwIfAborted();
  return new Response(reply.body, { status: reply.status, headers: [...reply.headers, [HEADERS.origin, "endpoint"]] });
}

/** The backend of the static site and the downloaded page. Its only endpoint is the simulator, in the page's worker. */
export function createWorkerBackend(
  { rootUrl, importChunk, loadPageTemplate }: ChunkLoader,
  getPageUrl: Backend["getPageUrl"],
): Backend {
  return {
    offers: {
      server: false,
      network: rootUrl !== undefined,
      embedding: rootUrl?.startsWith("http") ?? false,
    },
    manualUrl: rootUrl && `${rootUrl}manual/index.html`,
    getAppUrl: () => (rootUrl ?? location.href).replace(/\/?([?#].*)?$/, ""),
    getPageUrl,
    fetchStatus: async () => ({ access: "off", endpoints: [] }),
    createSend: (_endpoint, headers) => createSend((options) => postToSimulator(options, headers)),
    fetchAsset: async (path) =>
      new Response(path === `/${PAGE_TEMPLATE_FILE}` ? await loadPageTemplate() : String(await importChunk(path))),
    checkPage: async () => undefined,
  };
}
