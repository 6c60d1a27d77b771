import type { ReactNode } from "react";
import { Dialog } from "@/components/ui/dialog";
import { TabPanel } from "@/components/ui/tabs";
import TokensBody from "./tokens-body";
import { TokensTabs, useTokensTab } from "./tokens-tabs";

const LABEL = "Larger charts";

export default function TokensDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Tokens and cost" size="large" onClose={onClose}>
      <TokensTabs label={LABEL} className="-mx-4 -mt-4 border-b px-4" />
      {/* The dialog is aligned to the top, so that the tabs stay under the pointer when its height changes. */}
      <TabPanel label={LABEL} selected={useTokensTab()} className="flex-none gap-4 [dialog:has(&)]:mt-4">
        <TokensBody large />
      </TabPanel>
    </Dialog>
  );
}
