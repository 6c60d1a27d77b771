import { useEffect, type ReactNode } from "react";
import { HEADING_CLASS_NAME } from "@/components/decide/decision-view";
import { CrashBoundary } from "@/components/ui/pane";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { leaveTrial, useCompare } from "@/lib/features/decide/compare/compare-store";
import { CompareForm } from "./compare-form";
import { ComparisonView } from "./comparison-view";

export function MeasureSection(): ReactNode {
  const opened = usePlayground((state) => state.opened);
  const comparisons = usePlayground(({ playground }) => playground.comparisons);
  const shownId = useCompare((state) => state.selectedId);
  const selectedComparison = comparisons?.find(({ id }) => id === shownId) ?? comparisons?.at(-1);
  useEffect(leaveTrial, [opened]);
  return (
    <section aria-label="Measure it" className="flex flex-col gap-4">
      <div>
        <h2 className={HEADING_CLASS_NAME}>Measure it</h2>
        <p className="text-muted">
          The figures above are predictions. To check them, run the playground&apos;s setup in several ways, side by
          side.
        </p>
      </div>
      {opened > 0 && <CompareForm key={opened} />}
      <section aria-label="Results" className="relative border-t pt-4">
        <CrashBoundary key={selectedComparison?.id} name="The comparison">
          {comparisons && selectedComparison ? (
            <ComparisonView comparison={selectedComparison} all={comparisons} />
          ) : (
            <p className="text-muted">
              Choose what to compare and run it. Each column shows its steps, the tool that it called, its tokens and
              its cost, and is saved with this playground.
            </p>
          )}
        </CrashBoundary>
      </section>
    </section>
  );
}
