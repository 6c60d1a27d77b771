import { create } from "zustand";
import type { ProviderId } from "@/lib/core/providers/providers";
import { useState } from "react";
import { findTurnIndexAfter, getTurnRef } from "@/lib/core/run/branches";
import type { EncodedRequest } from "@/lib/core/run/run";
import { rewriteRequest } from "@/lib/features/playground/run/draft-actions";
import {
  getRunContext,
  useRunSnapshot,
  type RunSnapshotWithTexts,
} from "@/lib/features/playground/run/run-snapshot-store";
import type { ProblemSelector } from "./inspect-request";
import type { InspectedTurn } from "./inspected-turn";
import { bindJob } from "@/lib/features/worker-client";

const applyRequestFixes = bindJob("inspector", (jobs) => jobs.applyRequestFixes);
export const generateCode = bindJob("inspector", (jobs) => jobs.generateCode);
export const getInspection = bindJob("inspector", (jobs) => jobs.getInspection);
export const getRejectionCause = bindJob("inspector", (jobs) => jobs.getRejectionCause);
export const getRequestComparison = bindJob("inspector", (jobs) => jobs.getRequestComparison);
export const listEntries = bindJob("inspector", (jobs) => jobs.listEntries);
export const loadModelView = bindJob("inspector", (jobs) => jobs.loadModelView);
export const openPastedText = bindJob("inspector", (jobs) => jobs.openPastedText);
export const readBlock = bindJob("inspector", (jobs) => jobs.readBlock);
export const readEntry = bindJob("inspector", (jobs) => jobs.readEntry);
export const writeEntry = bindJob("inspector", (jobs) => jobs.writeEntry);

interface InspectorState {
  /**
   * The provider whose rules the user selected instead of the target's, and the key of the step that this applies to.
   */
  providerOverride?: { provider: ProviderId; subject: string };
  isProblemListOpen: boolean;
  /** The id of the turn or draft that the Changes tab compares with, and the key of the step that this applies to. */
  base?: { id: string; subject: string };
  /** The key of a problem to reveal once the Request tab has loaded it. */
  problemToReveal?: string;
}

export const useInspector = create<InspectorState>(() => ({ isProblemListOpen: false }));

/** Identifies a step of a run independently of the current branch. */
export const getStepKey = (runId: string, turnIndex: number): string => `${runId} ${turnIndex}`;

/** The worker's input for the step at `turnIndex`. Its identity is stable until a dependency of the step changes. */
export function useInspected(turnIndex: number): InspectedTurn {
  const key = useRunSnapshot(({ snapshot }) => `${snapshot?.run.id} ${snapshot?.view.steps[turnIndex]?.key}`);
  function readCurrentStep(): { key: string; inspected: InspectedTurn } {
    const { run, view } = useRunSnapshot.getState().snapshot as RunSnapshotWithTexts;
    return { key, inspected: { run, context: getRunContext(), turnIndex, counting: view.counted } };
  }
  const [cached, setCached] = useState(readCurrentStep);
  if (cached.key === key) return cached.inspected;
  const next = readCurrentStep();
  setCached(next);
  return next.inspected;
}

/** Runs `job` on the request after pending edits have been applied, and stores the result in that request's run. */
export function rewriteStep(
  inspected: InspectedTurn,
  job: (latest: InspectedTurn) => Promise<EncodedRequest | undefined>,
): Promise<void> {
  const turnRef = getTurnRef(inspected.run, inspected.turnIndex);
  return rewriteRequest(turnRef, async (run) => {
    const turnIndex = findTurnIndexAfter(run, turnRef.parentId);
    return turnIndex === undefined ? undefined : job({ ...inspected, run, turnIndex });
  });
}

/** Applies a quick fix. On a turn that was sent, this starts a branch. */
export function fixProblem(
  inspected: InspectedTurn,
  which: ProblemSelector,
  rulesProvider?: ProviderId,
): Promise<void> {
  return rewriteStep(inspected, (latest) => applyRequestFixes(latest, which, rulesProvider));
}
