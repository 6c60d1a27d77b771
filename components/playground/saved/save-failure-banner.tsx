import type { ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import { useAutosave } from "@/lib/features/playground/saved/autosave";

async function downloadUnsavedPlayground(playground: PlaygroundDocument): Promise<void> {
  await (await import("@/components/share/download-playground")).downloadBackup(playground);
}

/** Shown while any playground has failed to save and exists only in this tab. */
export function SaveFailureBanner(): ReactNode {
  const slots = useAutosave((state) => state.slots);
  const failed = slots.filter(({ failure }) => failure);
  const [first] = failed;
  if (!first) return null;
  return (
    <Callout tone="bad" className="shrink-0 rounded-none">
      <p>
        “{first.playground.title}” is not saved. {first.failure} Download a full backup before you close this tab.
        {failed.length > 1 && " Saved lists the other playgrounds that failed to save."}
      </p>
      <Button small onClick={() => downloadUnsavedPlayground(first.playground).catch(notifyError)}>
        Download
      </Button>
      <Button small onClick={() => failed.forEach((slot) => void slot.save())}>
        Try again
      </Button>
    </Callout>
  );
}
