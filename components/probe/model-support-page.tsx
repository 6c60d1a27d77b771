"use client";

import { useState, type ReactNode } from "react";
import EndpointNote from "@/components/playground/setup/endpoint-note";
import { EndpointPicker } from "@/components/playground/setup/endpoint-picker";
import { NextStage } from "@/components/shell/next-stage";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { downloadFile } from "@/components/ui/file-button";
import { useMediaQuery } from "@/components/ui/theme";
import { getSelectedEndpoint, SIMULATOR, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { clearProbeResults, useProbeResults } from "@/lib/browser/backend/probe-results";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { findModel, getModelName, MODELS, VENDOR_MODEL_SLUGS } from "@/lib/core/providers/providers";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import type { ModelSurfaceCell } from "@/lib/core/transport/probe-result";
import { createCells } from "@/lib/features/probe/probe-cell";
import { CellDetails } from "./cell-details";
import { ProbeButton, ProbeProgress } from "./probe-controls";
import { BehaviorLegend } from "./support-status";
import { SupportTable } from "./support-table";

const GUIDE_MODEL_SLUGS = MODELS.map(({ slug }) => slug);

function AddModelForm({ onAdd }: { onAdd(slug: string): void }): ReactNode {
  return (
    <form className="flex items-center gap-2" action={(form) => onAdd(String(form.get("slug")).trim())}>
      <label className="flex min-w-0 items-center gap-2">
        <span className="shrink-0 text-muted">Another model</span>
        <input
          name="slug"
          required
          pattern="\s*\S+\s*"
          title="A model's slug, with no spaces"
          placeholder="publisher/name"
          autoCapitalize="none"
          className="input w-56 min-w-0 font-mono text-sm"
        />
      </label>
      <Button type="submit">Add</Button>
    </form>
  );
}

export function ModelSupportPage(): ReactNode {
  const endpoint = useEndpoints(getSelectedEndpoint);
  const listed = useEndpoints((state) => state.listed)?.map(({ slug }) => slug);
  const results = [...useProbeResults((state) => state.results).values()].filter(
    (result) => result.endpoint === endpoint.id,
  );
  const model = useRun(({ setup }) => setup.model);
  const surface = useRun(({ setup }) => setup.surface);
  const narrow = useMediaQuery("(width < 64rem)", false);
  const [addedSlugs, setAddedSlugs] = useState<string[]>([]);
  const [selectedCell, setSelectedCell] = useState<ModelSurfaceCell>();

  const allSlugs = [...(listed ?? []), ...results.map((result) => result.model), model, ...addedSlugs];
  const others = [...new Set(allSlugs)].filter((slug) => !findModel(slug) && !VENDOR_MODEL_SLUGS.includes(slug));
  // "Probe all" covers the models that the endpoint lists or, if it lists none, those in the guide.
  const slugsToProbe = [...new Set([...(listed ?? GUIDE_MODEL_SLUGS), ...addedSlugs])];
  const cell = selectedCell ?? { model, surface };
  const title = `${getModelName(cell.model)} on ${SURFACE_NAMES[cell.surface]}`;
  const selection = { selected: narrow ? selectedCell : cell, onSelect: setSelectedCell };

  return (
    <>
      <div className="flex shrink-0 flex-col gap-1.5 border-b bg-sunken px-4 py-[7px] max-lg:px-3">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
          <EndpointPicker />
          <ProbeButton cells={createCells(slugsToProbe)}>Probe all</ProbeButton>
          <ProbeProgress />
          {results.length > 0 && (
            <div className="flex gap-1 sm:ml-auto">
              <Button
                small
                look="quiet"
                onClick={() => downloadFile(`probes-${endpoint.id}.json`, JSON.stringify(results, null, 2))}
              >
                Download results
              </Button>
              <Button small look="quiet" onClick={() => clearProbeResults(results)}>
                Clear results
              </Button>
            </div>
          )}
        </div>
        <EndpointNote />
      </div>
      <div className="relative flex min-h-0 flex-1 max-lg:flex-col max-lg:overflow-y-auto">
        <div className="relative min-w-0 flex-1 p-4 max-sm:px-3 lg:overflow-y-auto">
          <div className="mx-auto flex max-w-4xl flex-col gap-3">
            <div>
              <h1 className="text-[15px] font-semibold">Model support</h1>
              <p className="text-sm text-muted">
                This table shows where deferred loading works on this endpoint, according to the provider’s
                documentation or your own probe. An endpoint often returns HTTP 200 even when it does not defer, so
                probe yours to be sure.
                {endpoint === SIMULATOR &&
                  " The simulator is built from this table: choose a live endpoint to test a real model."}
              </p>
            </div>
            <SupportTable
              caption="Support for deferred tool loading, by model and surface"
              models={[...GUIDE_MODEL_SLUGS, ...others]}
              {...selection}
            />
            <AddModelForm
              onAdd={(slug) => {
                setAddedSlugs([...addedSlugs, slug]);
                setSelectedCell({ model: slug, surface });
              }}
            />
            <h2 className="mt-2 font-semibold">Claude and GPT</h2>
            <SupportTable caption="Claude and GPT" models={[...VENDOR_MODEL_SLUGS]} {...selection} />
            <NextStage stage="decide" summary="Compare the methods that your model supports." href="/decide">
              Get a recommendation
            </NextStage>
          </div>
        </div>
        <div className="relative flex shrink-0 flex-col gap-4 p-4 lg:w-[420px] lg:overflow-y-auto lg:border-l">
          {!narrow && (
            <section aria-label="Selected cell" className="flex flex-col gap-4 border-b pb-4">
              <h2 className="-mb-2 text-[15px] font-semibold wrap-anywhere">{title}</h2>
              <CellDetails cell={cell} />
            </section>
          )}
          <BehaviorLegend />
        </div>
      </div>
      {narrow && selectedCell && (
        <Dialog title={title} size="small" onClose={() => setSelectedCell(undefined)}>
          <CellDetails cell={selectedCell} withProgress />
        </Dialog>
      )}
    </>
  );
}
