import type { ReactNode } from "react";
import { useIsFirstScreen } from "@/components/shell/first-screen";
import { Tabs } from "@/components/ui/tabs";
import { changeView, usePlayground } from "@/lib/browser/persistence/playground-store";
import type { Target } from "@/lib/core/providers/target";
import type { RunSnapshot } from "@/lib/core/run/run-view";
import type { RunTotals } from "@/lib/features/decide/run-totals";

export interface TabProps extends RunSnapshot {
  totals: RunTotals;
  /** The last request's target, with any prices that the user has typed. */
  model: Target;
  /** True in the larger view's dialog, false in the pane. */
  large: boolean;
}

const TABS = [
  { id: "prompt", label: "Prompt tokens" },
  { id: "cost", label: "Cost" },
] as const;

export function useTokensTab(): (typeof TABS)[number]["id"] {
  return usePlayground(({ playground }) => playground.view.tokensTab);
}

export function TokensTabs({ label, className }: { label: string; className?: string }): ReactNode {
  return (
    <Tabs
      label={label}
      tabs={useIsFirstScreen() ? TABS.slice(0, 1) : TABS}
      selected={useTokensTab()}
      onSelect={(tokensTab) => changeView({ tokensTab })}
      className={className}
    />
  );
}
