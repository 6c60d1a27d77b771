import { computeCost } from "@/lib/core/cost/cost";
import type { Prices } from "@/lib/core/providers/provider";
import { PROBE_STAGES, type ModelSurfaceCell } from "@/lib/core/transport/probe-result";
import { NEW_ACCOUNT_LIMITS } from "@/lib/core/transport/rate-limiter";
import { formatCount, formatDollars, formatPlural } from "@/lib/core/util/numbers";

/** Output token limit, high enough for a model to reason before its tool call. */
export const PROBE_OUTPUT_CAP = 2048;
/** Mean prompt tokens per probe request, slightly above the simulator's count. */
export const PROBE_PROMPT_TOKENS = 650;
/** Assumes brief reasoning and one tool call. */
const TYPICAL_OUTPUT_TOKENS = 200;

/**
 * Sentences that estimate the request count, cost and duration of probing `cells`. `getPrices` is undefined for the
 * simulator.
 */
export function estimateProbes(cells: ModelSurfaceCell[], getPrices?: (model: string) => Prices | undefined): string[] {
  const requestCount = cells.length * PROBE_STAGES.length;
  const sizeSummary = `${formatPlural(cells.length, "cell")}: up to ${formatPlural(requestCount, "request")} and about ${formatCount(requestCount * PROBE_PROMPT_TOKENS)} prompt tokens.`;
  if (!getPrices)
    return [
      sizeSummary,
      "The simulator is free. Its results show how a probe works, and say nothing about a real model.",
    ];

  const knownPrices = cells.flatMap(({ model }) => getPrices(model) ?? []);
  const formatCost = (output: number): string => {
    const usage = { prompt: PROBE_PROMPT_TOKENS, cached: 0, output };
    return formatDollars(
      knownPrices.reduce((sum, prices) => sum + computeCost(usage, { prices }).total, 0) * PROBE_STAGES.length,
    );
  };
  const unpricedCount = cells.length - knownPrices.length;
  const unpricedNote =
    unpricedCount > 0 ? ` That leaves out ${formatPlural(unpricedCount, "cell")} with no known price.` : "";
  const minutes = Math.ceil(requestCount / NEW_ACCOUNT_LIMITS.requests) - 1;
  return [
    sizeSummary,
    knownPrices.length === 0
      ? "The cost is unknown, since there are no prices for this model."
      : `Estimated cost: ${formatCost(TYPICAL_OUTPUT_TOKENS)}, or ${formatCost(PROBE_OUTPUT_CAP)} if every reply reaches the output cap.${unpricedNote}`,
    ...(minutes > 0
      ? [
          `At ${NEW_ACCOUNT_LIMITS.requests} requests a minute it waits about ${formatPlural(minutes, "minute")}; less if the endpoint reports a higher limit.`,
        ]
      : []),
  ];
}
