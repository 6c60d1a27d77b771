import { create } from "zustand";
import { createEndpointSender, getSelectedEndpoint, SIMULATOR } from "@/lib/browser/backend/endpoint-store";
import {
  getProbeKey,
  saveProbeResult,
  useProbeResults,
  type StoredProbeResult,
} from "@/lib/browser/backend/probe-results";
import { runTask } from "@/lib/browser/notifications/task-store";
import { dismissErrorsByCause, requestConfirmation, showToast } from "@/lib/browser/notifications/toast-store";
import type { ModelSurfaceCell } from "@/lib/core/transport/probe-result";
import { NEW_ACCOUNT_LIMITS } from "@/lib/core/transport/rate-limiter";
import { getPricedModel } from "@/lib/features/decide/cost-settings-store";
import { estimateProbes } from "./estimate-probes";
import { probeCells } from "./probe-cell";

export const PROBING = "Probing";

/** The `getProbeKey` key of the cell that is being probed. */
export const useProbes = create<{ current?: string }>(() => ({}));

/** An inconclusive `result`, as during an outage, does not overwrite a previous conclusive one. */
function saveUnlessInconclusive(result: StoredProbeResult): void {
  const previous = useProbeResults.getState().results.get(getProbeKey(result.endpoint, result));
  if (result.verdict !== "inconclusive" || !previous || previous.verdict === "inconclusive")
    return saveProbeResult(result);
  showToast({
    text: `A probe was inconclusive, so the earlier verdict stays. ${result.reason}`,
    tone: "error",
    cause: PROBING,
  });
}

/** Shows the estimated cost of probing `cells`, and probes them on the selected endpoint if the user confirms. */
export async function confirmAndProbe(cells: ModelSurfaceCell[]): Promise<void> {
  const endpoint = getSelectedEndpoint();
  const live = endpoint !== SIMULATOR;
  const confirmed = await requestConfirmation({
    title: `Probe ${live ? endpoint.name : "the simulator"}?`,
    text: estimateProbes(cells, live ? (model) => getPricedModel(model).prices : undefined).join(" "),
    confirm: "Start probing",
  });
  if (!confirmed) return;

  dismissErrorsByCause(PROBING);
  const setCurrentCell = (cell?: ModelSurfaceCell): void =>
    useProbes.setState({ current: cell && getProbeKey(endpoint.id, cell) });
  await runTask(
    { name: PROBING, endpoint: endpoint.id, unit: "cell", total: cells.length },
    async ({ signal, incrementDone, onWait }) => {
      let done = 0;
      setCurrentCell(cells[0]);
      const stopped = await probeCells(cells, {
        send: createEndpointSender(endpoint.id, { batch: NEW_ACCOUNT_LIMITS, onWait }),
        signal,
        onResult(result) {
          saveUnlessInconclusive({ ...result, endpoint: endpoint.id });
          incrementDone();
          setCurrentCell(cells[++done]);
        },
      }).finally(setCurrentCell);
      if (stopped) showToast({ text: `Probing stopped. ${stopped}`, tone: "error", cause: PROBING });
    },
  );
}
