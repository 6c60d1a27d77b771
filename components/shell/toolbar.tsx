import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useIsPlaygroundVisible } from "@/components/share/link-gate";
import { Button } from "@/components/ui/button";
import { CrashBoundary } from "@/components/ui/pane";
import { createLazyComponent, DialogButton } from "@/components/ui/lazy-component";
import { Icon } from "@/components/ui/icon";
import { getBackend } from "@/lib/browser/backend/backend";
import { changeView, usePlayground } from "@/lib/browser/persistence/playground-store";
import { useIsFirstScreen } from "./first-screen";
import { CodeDialog, ExamplesDialog, MoreMenu, ShareDialog } from "./more-menu";

const SavedDialog = createLazyComponent(() => import("@/components/playground/saved/saved-dialog"));
const PresentView = createLazyComponent(() => import("@/components/present/present-view"));

export function Toolbar(): ReactNode {
  const playgroundVisible = useIsPlaygroundVisible();
  // The Record page shows a recording, which these buttons would be taken to act on.
  const hasPlaygroundActions = usePathname() !== "/record";
  const isFirstScreen = useIsFirstScreen();
  const { manualUrl } = getBackend();
  const opened = usePlayground((state) => state.opened);
  // Present is open whenever `view.present` is set, which lets a link open straight into it.
  const presenting = usePlayground(({ playground }) => playground.view.present !== null);
  return (
    <div className="flex min-w-0 flex-1 items-center justify-end gap-2 max-sm:-ml-4 max-sm:gap-1 max-sm:[&>button]:px-2">
      {/* These come first, so that no other button moves when they appear. The More menu always has them. */}
      {hasPlaygroundActions && !isFirstScreen && (
        <>
          <DialogButton dialog={ExamplesDialog} className="max-sm:hidden">
            Examples
          </DialogButton>
          <DialogButton dialog={CodeDialog} disabled={!playgroundVisible} className="max-sm:hidden">
            Code
          </DialogButton>
        </>
      )}
      <DialogButton dialog={SavedDialog}>
        <Icon name="folder" className="sm:hidden" />
        <span className="max-sm:sr-only">Saved</span>
      </DialogButton>
      {hasPlaygroundActions && (
        <>
          <Button aria-haspopup="dialog" disabled={!playgroundVisible} onClick={() => changeView({ present: 0 })}>
            Present
          </Button>
          {presenting && (
            <CrashBoundary key={`present ${opened}`} name="Present">
              <PresentView onClose={() => changeView({ present: null })} />
            </CrashBoundary>
          )}
          <DialogButton key={`share ${opened}`} dialog={ShareDialog} disabled={!playgroundVisible}>
            Share
          </DialogButton>
        </>
      )}
      {manualUrl && (
        <a href={manualUrl} target="_blank" className="rounded-lg px-1.5 py-1.5 text-muted hover:text-ink">
          Manual
        </a>
      )}
      <MoreMenu offersCode={hasPlaygroundActions && playgroundVisible} />
    </div>
  );
}
