import { create } from "zustand";
import type { StopReason } from "@/lib/core/run/engine";
import type { Reply } from "@/lib/core/surfaces/reply";

export interface Activity {
  /** From Step or "Run to end" until it finishes or is stopped. */
  busy?: AbortController;
  /** The request in flight. Its streamed text is not added to the document until the turn ends. */
  sending?: {
    runId: string;
    parentId: string | null;
    /** The run's turn count when the request was sent; it increases by one when the reply is stored. */
    turnCount: number;
    partial?: Reply;
  };
  /** Why "Run to end" paused before the end. */
  pause?: { leaf: string | null; reason: Exclude<StopReason, "end"> };
}

export const useActivity = create<Activity>(() => ({}));
