import { useEffect, type ReactNode } from "react";
import { ToolDialogHost } from "@/components/playground/catalog/catalog-pane";
import { RunPane } from "@/components/playground/run/run-pane";
import { TokensPane } from "@/components/playground/tokens/tokens-pane";
import { useLinkStatus } from "@/lib/features/share/open-shared";
import { Notifications } from "@/components/shell/notifications";
import { PageLink } from "@/components/shell/page-link";
import { guardDoubleClicks } from "@/components/shell/shell";
import { Empty, Pane } from "@/components/ui/pane";
import { usePlayground, useRun } from "@/lib/browser/persistence/playground-store";

/** The compact view for a frame: the run and its token chart, side by side where they fit. */
export function EmbedPage(): ReactNode {
  useEffect(guardDoubleClicks, []);
  const title = usePlayground(({ playground }) => playground.title);
  const prompt = useRun(({ setup }) => setup.prompt);
  const failure = useLinkStatus(({ link }) => link?.failure);
  return (
    <div className="flex h-dvh flex-col">
      <header className="flex h-9 shrink-0 items-center gap-3 border-b px-3.5">
        <h1 className="max-w-1/3 shrink-0 truncate font-semibold">{title || "Deferlab"}</h1>
        {/* The run is scrolled to its last turn, so its prompt may be out of view. */}
        <p className="flex-1 truncate text-muted">{prompt && !failure && `“${prompt}”`}</p>
        <PageLink href="/" className="link shrink-0">
          Open in Deferlab
        </PageLink>
      </header>
      {failure ? (
        <Empty>
          <p role="alert">This link cannot be opened. {failure}</p>
        </Empty>
      ) : (
        <main className="grid min-h-0 flex-1 grid-rows-[3fr_2fr] gap-px bg-line md:grid-cols-2 md:grid-rows-1">
          <Pane name="Run">
            <RunPane />
          </Pane>
          <Pane name="Tokens">
            <TokensPane />
          </Pane>
        </main>
      )}
      <ToolDialogHost />
      <Notifications />
    </div>
  );
}
