"use client";

import { useEffect, type ReactNode } from "react";
import { ImportHost } from "@/components/playground/import/import-host";
import { SearchSettingsFields } from "@/components/playground/setup/search-settings";
import { NextStage } from "@/components/shell/next-stage";
import { Button } from "@/components/ui/button";
import { createLazyComponent, DialogButton } from "@/components/ui/lazy-component";
import { Empty } from "@/components/ui/pane";
import { getRun, usePlayground, useRun } from "@/lib/browser/persistence/playground-store";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import {
  HYBRID_UNAVAILABLE,
  prepareHybridSearch,
  useHybridSearch,
  useIsHybridSearchOn,
} from "@/lib/features/playground/run/hybrid-store";
import { useExternalSearch } from "@/lib/features/playground/run/search-store";
import { invalidateExternalRankings } from "@/lib/features/search-lab/evaluated-strategies";
import { editQuery, editToolWording, useLab } from "@/lib/features/search-lab/lab-store";
import { openImport } from "@/lib/features/share/import-store";
import { QueryDialog } from "./query-dialog";
import { SavedQueries } from "./saved-queries";
import { ToolAudit } from "./tool-audit";
import { TryQuery } from "./try-query";
import { WordingDialog } from "./wording-dialog";
import { getBackend } from "@/lib/browser/backend/backend";
import { notifyError } from "@/lib/browser/notifications/toast-store";

function turnOnHybridSearch(): void {
  if (useHybridSearch.getState().isPreparing) return;
  prepareHybridSearch(getRun().setup.catalog).catch(notifyError);
}

/** Turns hybrid search on for this playground. Without a server, it says how to get one. */
function HybridSearchButton(): ReactNode {
  const { indexedCatalog, isPreparing } = useHybridSearch();
  if (indexedCatalog) return null;
  if (!getBackend().offers.server) return <span className="text-muted">{HYBRID_UNAVAILABLE}</span>;
  return (
    <Button small aria-disabled={isPreparing} onClick={turnOnHybridSearch}>
      {isPreparing ? "Preparing hybrid search…" : "Turn on hybrid search"}
    </Button>
  );
}

const ExternalSearchDialog = createLazyComponent(() => import("./external-search-dialog"));

function ExternalSearchButtons(): ReactNode {
  const externalSearch = useExternalSearch((state) => state.externalSearch);
  return (
    <>
      <DialogButton small dialog={ExternalSearchDialog}>
        {externalSearch ? "Change your search" : "Add your search"}
      </DialogButton>
      {externalSearch && "address" in externalSearch && (
        <Button small title="Send every query to your search URL again" onClick={invalidateExternalRankings}>
          Ask again
        </Button>
      )}
    </>
  );
}

function Lab(): ReactNode {
  const editing = useLab((state) => state.editing);
  const rewording = useLab((state) => state.rewording);
  useEffect(() => () => useLab.setState({ editing: undefined, rewording: undefined }), []);
  return (
    <>
      <TryQuery />
      <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,2fr)_minmax(0,1fr)]">
        <SavedQueries />
        <ToolAudit />
      </div>
      {editing && <QueryDialog saved={editing} onClose={() => editQuery()} />}
      {rewording !== undefined && <WordingDialog name={rewording} onClose={() => editToolWording()} />}
    </>
  );
}

export function SearchLabPage(): ReactNode {
  const { id, tools } = useCatalog();
  const upFrontCount = useRun(({ setup }) => setup.upFront.length);
  const isHybridSelected = usePlayground(({ playground }) => playground.search.strategy === "hybrid");
  const isHybridOn = useIsHybridSearchOn();
  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto bg-sunken">
      <div className="mx-auto flex max-w-[100rem] flex-col gap-4 p-3 sm:p-4">
        <div className="flex flex-wrap items-start justify-between gap-x-8 gap-y-3">
          <div className="flex flex-col gap-1">
            <h1 className="text-[15px] font-semibold">Search lab</h1>
            <p className="text-muted">The model cannot call a tool that the search misses.</p>
            <div className="flex flex-wrap items-center gap-2 tabular-nums">
              {id &&
                `${formatPlural(tools.length, "tool")}, ${formatCount(tools.length - upFrontCount)} deferred and searchable`}
              <Button small aria-haspopup="dialog" onClick={() => openImport()}>
                Import
              </Button>
              <ExternalSearchButtons />
              {id && <HybridSearchButton />}
            </div>
          </div>
          <div className="w-full lg:w-[44rem]">
            <SearchSettingsFields />
          </div>
        </div>
        {!id ? (
          <Empty>Reading the catalog…</Empty>
        ) : isHybridSelected && !isHybridOn ? (
          <Empty>The search strategy is Hybrid. Turn on hybrid search, or choose another strategy.</Empty>
        ) : tools.length > 0 ? (
          <Lab />
        ) : (
          <Empty>Import a catalog to search it.</Empty>
        )}
        <NextStage
          stage="decide"
          summary="The recommendation counts the cost of the queries that the search misses."
          href="/decide"
        >
          Get a recommendation
        </NextStage>
      </div>
      <ImportHost />
    </div>
  );
}
