import { useCallback, type ReactNode } from "react";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { CrashBoundary, PaneHeader } from "@/components/ui/pane";
import { TabPanel, Tabs } from "@/components/ui/tabs";
import { useJob } from "@/components/ui/use-job";
import { changeView, usePlayground } from "@/lib/browser/persistence/playground-store";
import { formatCount } from "@/lib/core/util/numbers";
import { closeTool, listProblems, useCatalog, useToolDialog } from "@/lib/features/playground/catalog/catalog-store";
import { ToolsTab } from "./tools-tab";

const PANELS = {
  tools: ToolsTab,
  source: createLazyComponent(() => import("./source-tab")),
  problems: createLazyComponent(() => import("./problems-tab")),
};

/**
 * Counts problems only after token counts start to arrive, so that it never delays the tool list or the first request.
 */
function useProblemCount(): number | undefined {
  const catalog = useCatalog(({ id, tokenCounts, countedKey }) => (tokenCounts.length > 0 || countedKey ? id : ""));
  const job = useCallback(() => listProblems(catalog, 0), [catalog]);
  const { value, fresh } = useJob(catalog ? job : undefined);
  return fresh ? value?.total : undefined;
}

export function CatalogPane(): ReactNode {
  const tab = usePlayground(({ playground }) => playground.view.catalogTab);
  const toolCount = useCatalog(({ tools }) => tools.length);
  const problemCount = useProblemCount();
  const tabs = [
    { id: "tools", label: `Tools ${formatCount(toolCount)}` },
    { id: "source", label: "Source" },
    { id: "problems", label: problemCount ? `Problems ${formatCount(problemCount)}` : "Problems" },
  ] as const;
  const Panel = PANELS[tab];
  return (
    <>
      <PaneHeader>
        <Tabs label="Catalog views" tabs={tabs} selected={tab} onSelect={(catalogTab) => changeView({ catalogTab })} />
      </PaneHeader>
      <TabPanel label="Catalog views" selected={tab}>
        <Panel />
      </TabPanel>
    </>
  );
}

const ToolDialog = createLazyComponent(() => import("./tool-dialog"));

export function ToolDialogHost(): ReactNode {
  const { catalogIndex } = useToolDialog();
  if (catalogIndex === undefined) return null;
  return (
    <CrashBoundary name="The tool">
      <ToolDialog key={catalogIndex} catalogIndex={catalogIndex} onClose={closeTool} />
    </CrashBoundary>
  );
}
