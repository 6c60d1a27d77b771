import { withCachedTokens, type EstimatedUsage } from "@/lib/core/cache/token-usage";
import { sumValues } from "@/lib/core/util/numbers";
import { computeCost, sumCosts, type Cost, type PricedTarget } from "./cost";

/** The total token usage of a list of requests. */
export interface UsageTotals extends Pick<EstimatedUsage, "prompt" | "reusable" | "output"> {
  requests: number;
  /** Per-request usage, because price tiers are chosen per request. */
  requestUsages: readonly EstimatedUsage[];
}

/** "cold": nothing is served from the cache. "warm": every reusable prefix is, the first request's tools included. */
export type CacheState = "cold" | "warm";

export function sumUsage(requestUsages: readonly EstimatedUsage[]): UsageTotals {
  const sumField = (key: "prompt" | "reusable" | "output"): number =>
    sumValues(requestUsages.map((usage) => usage[key]));
  return {
    requests: requestUsages.length,
    prompt: sumField("prompt"),
    reusable: sumField("reusable"),
    output: sumField("output"),
    requestUsages,
  };
}

/** The cost of `requestUsages` if the cache serves the share `hitRate` of their reusable tokens. */
export function computeCostAtHitRate(
  requestUsages: readonly EstimatedUsage[],
  target: PricedTarget,
  hitRate: number,
): Cost {
  return sumCosts(requestUsages.map((usage) => computeCost(withCachedTokens(usage, usage.reusable * hitRate), target)));
}

/** The fraction of `baseline` that `amount` saves; negative if `amount` is larger. */
export function computeSaving(amount: number, baseline: number): number {
  return baseline > 0 ? 1 - amount / baseline : 0;
}

/** A smaller saving rounds to 0%. */
export const MIN_SAVING = 0.005;

export const isNegligibleSaving = (saving: number): boolean => Math.abs(saving) < MIN_SAVING;

/**
 * How many conversations with this `usage` fit in a minute, and which limit they reach first. Cached tokens count in
 * full.
 */
export function computeConversationsPerMinute(
  usage: Pick<UsageTotals, "prompt" | "output" | "requests">,
  limits: Record<"tokens" | "requests", number>,
): { count: number; limitedBy: keyof typeof limits } {
  const byTokens = limits.tokens / (usage.prompt + usage.output);
  const byRequests = limits.requests / usage.requests;
  return byTokens <= byRequests
    ? { count: byTokens, limitedBy: "tokens" }
    : { count: byRequests, limitedBy: "requests" };
}
