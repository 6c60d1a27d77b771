import type { ReactNode } from "react";
import { useIsFirstScreen } from "@/components/shell/first-screen";
import { createLazyComponent, DialogButton } from "@/components/ui/lazy-component";
import { Icon } from "@/components/ui/icon";
import { PaneHeader } from "@/components/ui/pane";
import { TabPanel, Tabs } from "@/components/ui/tabs";
import { changeView, usePlayground, useRun } from "@/lib/browser/persistence/playground-store";
import { getBranch } from "@/lib/core/run/branches";
import { isTurn } from "@/lib/core/run/run";
import { useRunSnapshot, useSelectedStep } from "@/lib/features/playground/run/run-snapshot-store";
import { RequestTab } from "./request-tab";

const OpenRequestDialog = createLazyComponent(() => import("@/components/playground/open-request/open-request-dialog"));

const PANELS = {
  request: RequestTab,
  changes: createLazyComponent(() => import("./changes-tab")),
  response: createLazyComponent(() => import("./response-tab")),
  model: createLazyComponent(() => import("./model-tab")),
};

const TABS = [
  { id: "request", label: "Request" },
  { id: "changes", label: "Changes" },
  { id: "response", label: "Response" },
  { id: "model", label: "Model's view" },
] as const;

export function InspectorPane(): ReactNode {
  const tab = usePlayground(({ playground }) => playground.view.inspectorTab);
  const selectedIndex = useSelectedStep().turnIndex;
  // Editing a previous turn shortens the branch immediately, while the snapshot still holds the longer branch.
  const turnIndex = useRun((run) => {
    const branch = getBranch(run);
    return run.leaf === null || isTurn(branch.at(-1)) ? selectedIndex : Math.min(selectedIndex, branch.length - 1);
  });
  const step = useRunSnapshot(({ snapshot }) => snapshot?.view.steps[turnIndex]);
  const isFirstScreen = useIsFirstScreen();
  const Panel = PANELS[tab];
  return (
    <>
      <PaneHeader>
        <h2 className="shrink-0 font-semibold tabular-nums @max-sm:sr-only">Turn {turnIndex + 1}</h2>
        <Tabs
          label="Inspector views"
          tabs={isFirstScreen ? [TABS[0], TABS[3]] : TABS}
          selected={tab}
          onSelect={(inspectorTab) => changeView({ inspectorTab })}
          className="flex-1 @max-md:gap-2 @max-md:text-sm"
        />
        <DialogButton
          small
          dialog={OpenRequestDialog}
          className="-mr-1.5 -ml-2"
          title="Open a request from your own agent or logs"
        >
          <Icon name="plus" className="@min-[24rem]:hidden" />
          <span className="@max-[24rem]:sr-only">
            Open<span className="@max-[30rem]:sr-only"> a request</span>
          </span>
        </DialogButton>
      </PaneHeader>
      <TabPanel label="Inspector views" selected={tab}>
        {step && <Panel turnIndex={turnIndex} step={step} />}
      </TabPanel>
    </>
  );
}
