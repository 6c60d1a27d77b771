import type { ReactNode } from "react";
import { TaskProgressIndicator, useInlineTaskProgress } from "@/components/shell/task-progress-bar";
import { Button, type ButtonProps } from "@/components/ui/button";
import { getReadiness, getSelectedEndpoint, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { useTaskProgress } from "@/lib/browser/notifications/task-store";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import type { ModelSurfaceCell } from "@/lib/core/transport/probe-result";
import { confirmAndProbe, PROBING } from "@/lib/features/probe/probe-store";

export function ProbeButton({ cells, ...button }: ButtonProps & { cells: ModelSurfaceCell[] }): ReactNode {
  const ready = useEndpoints((state) =>
    ["ready", "rejected"].includes(getReadiness(state, getSelectedEndpoint(state))),
  );
  const busy = useTaskProgress(PROBING) !== undefined;
  return (
    <Button
      focusableWhenDisabled
      disabled={!ready || busy}
      onClick={() => confirmAndProbe(cells).catch(notifyError)}
      {...button}
    />
  );
}

export function ProbeProgress(): ReactNode {
  const progress = useInlineTaskProgress(PROBING);
  if (!progress) return undefined;
  return (
    <div className="flex flex-wrap items-center gap-2 text-sm">
      <TaskProgressIndicator task={progress} label="Cells probed" />
      <Button small onClick={progress.stop}>
        Stop probing
      </Button>
    </div>
  );
}
