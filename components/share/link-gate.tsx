import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/pane";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { leaveLink, useLinkStatus } from "@/lib/features/share/open-shared";

/** Whether there is a playground on screen to present, export or share. */
export function useIsPlaygroundVisible(): boolean {
  const opened = usePlayground((state) => state.opened > 0);
  return useLinkStatus(({ link }) => !link) && opened;
}

/**
 * Replaces the page while a link is opening or has failed, so that another playground is not mistaken for the link's.
 */
export function LinkGate({ children }: { children: ReactNode }): ReactNode {
  const link = useLinkStatus((state) => state.link);
  if (!link) return children;
  return (
    <Empty>
      <div role={link.failure ? "alert" : "status"} className="flex flex-col gap-2">
        <h1 className="text-[15px] font-semibold text-ink">
          {link.failure ? "This link cannot be opened" : "Opening the link…"}
        </h1>
        <p className="wrap-anywhere">{link.failure}</p>
      </div>
      {link.failure && <Button onClick={() => leaveLink().catch(notifyError)}>Go to my playground</Button>}
    </Empty>
  );
}
