import { SUPPORT, type Behavior, type ProbedSupport, type Support } from "@/lib/core/providers/support";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import type { TurnResponse } from "./send-request";

export interface ModelSurfaceCell {
  model: string;
  surface: SurfaceId;
}

export type ProbeStatus = Behavior | "rejected" | "inconclusive";

/** How the canary is declared in each of a probe's requests, in order. */
export const PROBE_STAGES = ["up front", "deferred", "referenced"] as const;
export type ProbeStage = (typeof PROBE_STAGES)[number];

/** One probe request and its response. */
export interface StageEvidence {
  stage: ProbeStage;
  request: string;
  response: TurnResponse;
  /** What the model or the endpoint did, in a few words. */
  outcome: string;
  /** As reported; absent where the reply has no count. */
  promptTokens?: number;
  /** Change in `promptTokens` since the previous request. */
  difference?: number;
}

export interface ProbeObservation {
  verdict: ProbeStatus;
  reason: string;
}

export interface ProbeResult extends ModelSurfaceCell, ProbeObservation {
  /** An ISO date and time. */
  date: string;
  evidence: StageEvidence[];
}

export function isBehavior(status: ProbeStatus): status is Behavior {
  return status !== "rejected" && status !== "inconclusive";
}

/** The statuses with which an endpoint says that it lacks a model or a route. */
const NOT_SERVED_STATUSES = [404, 405, 501];

/** The support that a probe establishes. Undefined if it was inconclusive. */
export function getProbedSupport({ verdict, evidence }: ProbeResult): ProbedSupport | undefined {
  if (verdict === "inconclusive") return undefined;
  return NOT_SERVED_STATUSES.includes(evidence[0]?.response.status ?? 0) ? "not-served" : verdict;
}

export function getProbeStatusLabel(status: Support | ProbeStatus): string {
  return status === "inconclusive" ? "Inconclusive" : SUPPORT[status].label;
}
