import { useDeferredValue, useMemo, type ReactNode } from "react";
import { Empty } from "@/components/ui/pane";
import { applyPriceEdits } from "@/lib/core/cost/pricing";
import { useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { CostTab } from "./cost-tab";
import { PromptTab } from "./prompt-tab";
import { useTokensTab } from "./tokens-tabs";

const TABS = { prompt: PromptTab, cost: CostTab };

export default function TokensBody({ large = false }: { large?: boolean }): ReactNode {
  const Tab = TABS[useTokensTab()];
  // Deferred, so that keystrokes render before the charts of a long run.
  const snapshot = useDeferredValue(useRunSnapshot((state) => state.snapshot));
  const priceOverrides = useCostSettings().prices;
  return useMemo(() => {
    if (!snapshot?.view.counted) return <Empty>Counting tokens…</Empty>;
    const { run, view } = snapshot;
    return (
      <Tab
        run={run}
        view={view}
        totals={getRunTotals(view, priceOverrides)}
        model={applyPriceEdits(view.target, priceOverrides)}
        large={large}
      />
    );
  }, [Tab, snapshot, priceOverrides, large]);
}
