import type { ReactNode } from "react";
import { Icon } from "@/components/ui/icon";
import { handleRowNavigation } from "@/components/ui/row-navigation";
import { useEndpointMetadata } from "@/lib/browser/backend/endpoint-store";
import { getProbeKey, useProbeResults } from "@/lib/browser/backend/probe-results";
import { getModelName } from "@/lib/core/providers/providers";
import { SUPPORT } from "@/lib/core/providers/support";
import { SURFACE_IDS, SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { getProbedSupport, getProbeStatusLabel, type ModelSurfaceCell } from "@/lib/core/transport/probe-result";
import { getCellSupport } from "@/lib/features/probe/cell-support";
import { createCells } from "@/lib/features/probe/probe-cell";
import { useProbes } from "@/lib/features/probe/probe-store";
import { ProbeButton } from "./probe-controls";
import { StatusBadge } from "./support-status";

interface TableProps {
  models: string[];
  selected?: ModelSurfaceCell;
  onSelect(cell: ModelSurfaceCell): void;
}

function CellButton({ cell, selected, onSelect }: { cell: ModelSurfaceCell } & Omit<TableProps, "models">): ReactNode {
  const { model, surface } = cell;
  const endpoint = useEndpointMetadata();
  const key = getProbeKey(endpoint.id, cell);
  const result = useProbeResults(({ results }) => results.get(key));
  const probing = useProbes(({ current }) => current === key);
  const { support, tableNote } = getCellSupport(endpoint, cell);
  const probed = result && (getProbedSupport(result) ?? "inconclusive");
  const isConclusive = probed === support;
  const differs = isConclusive && tableNote;
  const probeNote = probed && `Probed: ${getProbeStatusLabel(probed)}`;
  const note =
    isConclusive && !differs
      ? "Probe agrees"
      : [isConclusive ? "Probed" : probeNote, tableNote].filter(Boolean).join(". ");
  const label = [SUPPORT[support].label, probeNote, tableNote].filter(Boolean).join(". ");
  return (
    <div className="relative flex min-h-11 flex-col items-start justify-center gap-0.5 rounded-md px-2 py-1 hover:bg-sunken has-aria-pressed:bg-sunken has-aria-pressed:ring-1 has-aria-pressed:ring-edge has-aria-pressed:ring-inset max-sm:px-1">
      {/* The note is outside the button, whose name words it differently. The button's ::after covers the cell. */}
      <button
        type="button"
        aria-label={`${getModelName(model)} on ${SURFACE_NAMES[surface]}: ${label}`}
        aria-pressed={selected?.model === model && selected.surface === surface}
        onClick={() => onSelect(cell)}
        className="flex min-h-6 items-center text-left after:absolute after:inset-0"
      >
        <StatusBadge status={support} />
      </button>
      {(probing || note) && (
        <span className={`flex items-center gap-1 pl-1 text-xs ${differs ? "font-medium text-warn" : "text-muted"}`}>
          {!probing && isConclusive && <Icon name={differs ? "warning" : "check"} className="size-3 shrink-0" />}
          {probing ? "Probing…" : note}
        </span>
      )}
    </div>
  );
}

export function SupportTable({ models, caption, ...selection }: TableProps & { caption: string }): ReactNode {
  return (
    <div className="card overflow-clip">
      <table className="w-full table-fixed max-sm:block">
        <caption className="sr-only">{caption}</caption>
        <thead className="max-sm:sticky max-sm:top-0 max-sm:z-10 max-sm:block">
          <tr className="border-b bg-sunken text-left text-sm text-muted max-sm:grid max-sm:grid-cols-3 max-sm:px-1.5">
            <th scope="col" className="w-[42%] px-3 py-2 font-medium max-sm:sr-only">
              Model
            </th>
            {SURFACE_IDS.map((surface) => (
              <th key={surface} scope="col" className="px-2.5 py-2 font-medium max-sm:px-1.5">
                {SURFACE_NAMES[surface]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody aria-keyshortcuts="ArrowUp ArrowDown" onKeyDown={handleRowNavigation} className="divide-y max-sm:block">
          {models.map((model) => (
            <tr key={model} className="max-sm:grid max-sm:grid-cols-3 max-sm:px-1.5">
              <th
                scope="row"
                className="px-3 py-1 text-left font-normal max-sm:col-span-3 max-sm:px-1.5 max-sm:pt-2 max-sm:pb-0"
              >
                <div className="flex items-center justify-between gap-2">
                  <div className="min-w-0 wrap-anywhere">
                    <div className="font-medium">{getModelName(model)}</div>
                    {getModelName(model) !== model && <div className="font-mono text-xs text-muted">{model}</div>}
                  </div>
                  <ProbeButton
                    small
                    look="quiet"
                    cells={createCells([model])}
                    aria-label={`Probe ${getModelName(model)}`}
                  >
                    Probe
                  </ProbeButton>
                </div>
              </th>
              {SURFACE_IDS.map((surface) => (
                <td key={surface} className="p-0.5 max-sm:px-0">
                  <CellButton cell={{ model, surface }} {...selection} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
