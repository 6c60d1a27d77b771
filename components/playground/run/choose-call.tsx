import { useRef, useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { getSelectedEndpoint, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import type { Turn } from "@/lib/core/run/run";
import type { StepView } from "@/lib/core/run/run-view";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { useActivity } from "@/lib/features/playground/run/activity-store";

const CallEditor = createLazyComponent(() => import("./call-editor"));

/** Whether the scripted model asked a question, or found no match among the loaded tools. */
export function isUnsure({ reply, outcome, loaded, target }: StepView): boolean {
  if (reply?.stop !== "end" || reply.calls.length > 0) return false;
  return reply.text.endsWith("?") || (outcome?.kind === "no-call" && target.support === "works" && loaded.length > 0);
}

interface ChooseCallProps {
  turnIndex: number;
  turn: Turn;
  /** Opens the form by default. */
  unsure: boolean;
  /** Positions the form where it must not displace the surrounding content. */
  formClass?: string;
  onChoose(call: string): void;
}

/** Lets the user reply to a simulated turn's request instead of the scripted model. */
export function ChooseCall({ turnIndex, turn, unsure, formClass = "w-full", onChoose }: ChooseCallProps): ReactNode {
  const simulating = useEndpoints((state) => getSelectedEndpoint(state).id === SIMULATOR_ID);
  const busy = useActivity((activity) => activity.busy !== undefined);
  const [openOverride, setOpenOverride] = useState<boolean>();
  const opener = useRef<HTMLButtonElement>(null);
  if (!simulating || turn.endpoint !== SIMULATOR_ID || turn.recorded === "history" || turn.response.status !== 200)
    return null;
  const open = openOverride ?? unsure;
  return (
    <div data-action className={`flex flex-col items-start gap-1 ${open ? "" : "w-fit"}`}>
      <Button
        ref={opener}
        small
        look="quiet"
        className="-ml-1.5"
        aria-expanded={open}
        disabled={busy}
        onClick={() => setOpenOverride(true)}
      >
        Choose the call
      </Button>
      {open && (
        <div className={formClass}>
          <CallEditor
            turnIndex={turnIndex}
            busy={busy}
            onChoose={onChoose}
            onCancel={() => (setOpenOverride(false), opener.current?.focus())}
          />
        </div>
      )}
    </div>
  );
}
