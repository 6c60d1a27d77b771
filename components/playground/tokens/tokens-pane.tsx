import type { ReactNode } from "react";
import { useIsFirstScreen } from "@/components/shell/first-screen";
import { Badge, type Tone } from "@/components/ui/badge";
import { createLazyComponent, DialogButton } from "@/components/ui/lazy-component";
import { Icon } from "@/components/ui/icon";
import { Empty, PaneHeader } from "@/components/ui/pane";
import { TabPanel } from "@/components/ui/tabs";
import { SOURCE_LABELS, type Source } from "@/lib/core/prompt/segments";
import { getRunTokenSource } from "@/lib/features/decide/run-totals";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { TokensTabs, useTokensTab } from "./tokens-tabs";

const loadingFallback = <Empty>Counting tokens…</Empty>;
const TokensBody = createLazyComponent(() => import("./tokens-body"), loadingFallback);
const TokensDialog = createLazyComponent(() => import("./tokens-dialog"));

const LABEL = "Token charts";
const TONES: Record<Source, Tone> = { reported: "good", simulated: "warn", estimated: "plain" };

export function TokensPane(): ReactNode {
  const isFirstScreen = useIsFirstScreen();
  const tab = useTokensTab();
  const source = useRunSnapshot(({ snapshot }) =>
    snapshot?.view.counted ? getRunTokenSource(snapshot.view) : undefined,
  );
  // The chart module is requested before the token counts are ready; otherwise it would be queued behind Monaco.
  const hasSnapshot = useRunSnapshot(({ snapshot }) => snapshot !== undefined);
  return (
    <>
      <PaneHeader>
        <TokensTabs label={LABEL} />
        <div className="-mr-1.5 flex flex-1 items-center justify-end gap-1">
          {source && <Badge tone={TONES[source]}>{SOURCE_LABELS[source]}</Badge>}
          {!isFirstScreen && (
            <DialogButton dialog={TokensDialog} look="quiet" small aria-label="Larger view" title="Larger view">
              <Icon name="expand" />
            </DialogButton>
          )}
        </div>
      </PaneHeader>
      <TabPanel
        key={tab}
        label={LABEL}
        selected={tab}
        className="gap-2 overflow-x-hidden overflow-y-auto px-3.5 py-2.5 *:shrink-0"
      >
        {hasSnapshot ? <TokensBody /> : loadingFallback}
      </TabPanel>
    </>
  );
}
