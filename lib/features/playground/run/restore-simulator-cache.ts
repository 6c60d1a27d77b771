import { getBackend } from "@/lib/browser/backend/backend";
import { getPlayground } from "@/lib/browser/persistence/playground-store";
import { getBranch } from "@/lib/core/run/branches";
import { isTurn, type Turn } from "@/lib/core/run/run";
import type { RunSnapshot } from "@/lib/core/run/run-view";
import { HEADERS, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { buildRequestBody } from "@/lib/core/transport/request-body";
import { getRequestChunks, resolveRequestTexts } from "./run-snapshot-store";

/** Whether another simulator answered `turn`: the sender's, or the one in this page's worker before a reload. */
function isFromAnotherSimulator({ endpoint, recorded, at: timestamp }: Turn): boolean {
  if (endpoint !== SIMULATOR_ID) return false;
  return recorded ? recorded === "elsewhere" : !getBackend().offers.server && timestamp < performance.timeOrigin;
}

/**
 * Resends the request at `turnIndex` if another simulator answered it, and discards the reply. Otherwise the next
 * request would miss the prompt cache, and a shared run would cost more for its recipient than for its sender.
 */
export async function restoreSimulatorCache(
  { run, view }: RunSnapshot,
  turnIndex: number,
  signal: AbortSignal,
): Promise<void> {
  const turn = getBranch(run)[turnIndex];
  if (!isTurn(turn) || !isFromAnotherSimulator(turn)) return;
  const { texts } = getPlayground();
  const request = getRequestChunks(run, turnIndex, texts, { run, view, texts }) ?? [];
  const requestTexts = await resolveRequestTexts(request, run.setup);
  const body = buildRequestBody(request.map(({ id }) => ({ id, text: requestTexts[id] as string })));
  const send = getBackend().createSend(SIMULATOR_ID, { [HEADERS.purpose]: "restore-cache" });
  await send({ surface: run.setup.surface, body, affinity: run.id, headers: run.headers, signal });
}
