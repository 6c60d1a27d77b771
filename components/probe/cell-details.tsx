import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { formatTime } from "@/lib/core/util/numbers";
import {
  getSelectedEndpoint,
  SIMULATOR,
  useEndpointMetadata,
  useEndpoints,
} from "@/lib/browser/backend/endpoint-store";
import { getProbeKey, useProbeResults } from "@/lib/browser/backend/probe-results";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { DEFAULT_METHOD, METHODS, type MethodId } from "@/lib/core/methods/methods";
import { findModel } from "@/lib/core/providers/providers";
import { SUPPORT, type Support } from "@/lib/core/providers/support";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { getProbedSupport, type ModelSurfaceCell } from "@/lib/core/transport/probe-result";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";
import { getCellSupport } from "@/lib/features/probe/cell-support";
import { ProbeButton, ProbeProgress } from "./probe-controls";
import { ProbeEvidence } from "./probe-evidence";
import { StatusBadge } from "./support-status";

/** The guide's table uses three labels for the five behaviors. */
const GUIDE_LABELS: Partial<Record<Support, string>> = {
  works: "Supported",
  ignores: "Ignored",
  "never-restores": "Not supported",
  "not-callable": "Not supported",
  "never-searches": "Not supported",
};

/** Set `withProgress` in a dialog, which covers the page's progress indicator. */
export function CellDetails({ cell, withProgress }: { cell: ModelSurfaceCell; withProgress?: boolean }): ReactNode {
  const router = useRouter();
  const endpoint = useEndpoints(getSelectedEndpoint);
  const opened = usePlayground((state) => state.opened > 0);
  const result = useProbeResults(({ results }) => results.get(getProbeKey(endpoint.id, cell)));
  const { support, tableNote, workingSurfaces, alternativeMethod } = getCellSupport(useEndpointMetadata(), cell);
  const simulated = endpoint === SIMULATOR;
  const openInPlayground = async (method: MethodId): Promise<unknown> =>
    (await changeSetup({ ...cell, method })) && router.push("/");
  const guideLabel = findModel(cell.model) && GUIDE_LABELS[support];
  return (
    <>
      <div className="flex flex-col items-start gap-2">
        <p className="flex flex-wrap items-center gap-2 text-sm text-muted">
          <StatusBadge status={support} />
          {tableNote ?? (guideLabel && `“${guideLabel}” in Baseten’s guide`)}
        </p>
        <p>
          {SUPPORT[support].effect}{" "}
          {workingSurfaces.length > 0 &&
            `With this model, use ${workingSurfaces.map((id) => SURFACE_NAMES[id]).join(" or ")} instead.`}
        </p>
        {alternativeMethod && (
          <p>
            <b className="font-semibold">The {METHODS[alternativeMethod].name} method works here.</b>{" "}
            {METHODS[alternativeMethod].summary}
          </p>
        )}
        <div className="mt-1 flex flex-wrap gap-2">
          <Button look="primary" disabled={!opened} onClick={() => openInPlayground(DEFAULT_METHOD)}>
            Open in the playground
          </Button>
          {alternativeMethod && (
            <Button disabled={!opened} onClick={() => openInPlayground(alternativeMethod)}>
              Use the {METHODS[alternativeMethod].name} method
            </Button>
          )}
          <ProbeButton cells={[cell]}>Probe this cell</ProbeButton>
        </div>
        {withProgress && <ProbeProgress />}
      </div>
      <div className="flex flex-col gap-2 border-t pt-4">
        <h3 className="font-semibold">Probe on {simulated ? "the simulator" : endpoint.name}</h3>
        {result ? (
          <>
            <p className="flex flex-wrap items-center gap-2 text-sm text-muted">
              <StatusBadge status={getProbedSupport(result) ?? "inconclusive"} />
              <time dateTime={result.date}>{formatTime(result.date)}</time>
            </p>
            <p className="wrap-anywhere">{result.reason}</p>
            <ProbeEvidence evidence={result.evidence} />
            <p className="text-sm text-muted">
              Prompt tokens are {simulated ? "simulated" : `as ${endpoint.name} reported them`}.
            </p>
          </>
        ) : (
          <p className="text-muted">
            Not probed yet. A probe takes up to three small requests, and shows its cost first.
          </p>
        )}
      </div>
    </>
  );
}
