"use client";

import { useCallback, useEffect, useRef, type ReactNode } from "react";
import { SetupBar } from "@/components/playground/setup/setup-bar";
import { CodeDialog } from "@/components/shell/more-menu";
import { NextStage } from "@/components/shell/next-stage";
import { DialogButton } from "@/components/ui/lazy-component";
import { CrashBoundary, Empty } from "@/components/ui/pane";
import { useJob } from "@/components/ui/use-job";
import { getPlayground, usePlayground } from "@/lib/browser/persistence/playground-store";
import { useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { requestDecision } from "@/lib/features/decide/decide-store";
import { useIsHybridSearchOn } from "@/lib/features/playground/run/hybrid-store";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { MeasureSection } from "./compare/measure-section";
import { DecisionSections } from "./decision-sections";

/** With `startsAtMeasure`, the page opens at its last section. */
export function DecidePage({ startsAtMeasure }: { startsAtMeasure?: boolean }): ReactNode {
  const view = useRunSnapshot(({ snapshot }) => snapshot?.view);
  const queries = usePlayground(({ playground }) => playground.queries);
  const costSettings = useCostSettings();
  const isHybridOn = useIsHybridSearchOn();
  // A comparison changes the document after every trial, so only these parts of it trigger the job.
  const job = useCallback(
    async () => view && requestDecision({ ...getPlayground(), queries, costing: costSettings }, isHybridOn),
    [view, queries, costSettings, isHybridOn],
  );
  const { value: decision, fresh } = useJob(job);
  const isLoaded = decision !== undefined;
  const measureElement = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (startsAtMeasure) measureElement.current?.scrollIntoView();
  }, [startsAtMeasure, isLoaded]);
  return (
    <>
      <SetupBar />
      <div className="relative min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto flex max-w-5xl flex-col gap-8 px-4 py-6">
          <h1 className="sr-only">Decide</h1>
          <CrashBoundary name="The decision">
            {decision?.ok ? (
              <DecisionSections decision={decision.value} fresh={fresh} />
            ) : (
              <Empty>{decision?.error ?? "Counting tokens…"}</Empty>
            )}
          </CrashBoundary>
          <div ref={measureElement} className="scroll-mt-4">
            <MeasureSection />
          </div>
          <NextStage stage="apply" summary="A config file and a few lines give your own agent the playground’s setup.">
            <DialogButton dialog={CodeDialog}>Show the lines to add</DialogButton>
          </NextStage>
        </div>
      </div>
    </>
  );
}
