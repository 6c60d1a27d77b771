import { computeSaving, isNegligibleSaving } from "@/lib/core/cost/usage-totals";
import { formatCount, formatPercent, formatPlural } from "@/lib/core/util/numbers";
import { PARTIAL_CATALOG_MESSAGE, type RunTotals } from "./run-totals";

/** The measured result of one run. Whether to defer is decided by `Recommendation`. */
export interface Headline {
  /** Whether the run can be compared with sending every tool. */
  compares: boolean;
  /** `lead` is the emphasized start of the sentence, and `rest` is the remainder. */
  lead: string;
  rest: string;
  cost?: string;
  tokens?: string;
}

/** "46% less", "12% more" or "about the same". */
export function describeSaving(share: number, less = "less"): string {
  return isNegligibleSaving(share) ? "about the same" : `${formatPercent(share)} ${share > 0 ? less : "more"}`;
}

function formatExtraRequests(count: number): string {
  if (count <= 0) return "no more requests";
  return count === 1 ? "one more request" : `${formatCount(count)} more requests`;
}

/** Returns the lead and the rest of a headline if `totals` cannot be compared with sending every tool. */
function explainNoComparison(totals: RunTotals): [lead: string, rest: string] | undefined {
  if (totals.partialCatalog) return ["No verdict", `since ${PARTIAL_CATALOG_MESSAGE}`];
  if (!totals.defers) return ["Nothing is deferred", "so there is no saving to measure"];
  if (totals.sentCount === 0) return ["Not run yet", "Step to see what deferring saves"];
  if (totals.run.requests === 0) return ["Every request failed", "so there is no saving to measure"];
  return totals.reachedTool ? undefined : ["No saving to show", "until the model calls a tool"];
}

export function buildHeadline(totals: RunTotals): Headline {
  const { run, everyTool, costs } = totals;
  const [lead, rest = ""] = explainNoComparison(totals) ?? [];
  const usageText = `${formatPlural(run.prompt, "prompt token")} in ${formatPlural(run.requests, "request")}.`;
  if (lead) return { compares: false, lead, rest, tokens: run.requests > 0 ? usageText : undefined };

  const tokenSaving = computeSaving(run.prompt, everyTool.prompt);
  const { run: runCost, everyTool: everyToolCost } = costs ?? {};
  const costSaving =
    runCost?.unpricedModels.length === 0 && everyToolCost?.total
      ? computeSaving(runCost.total, everyToolCost.total)
      : undefined;
  const cost =
    costSaving === undefined
      ? undefined
      : `This run cost ${describeSaving(costSaving)} ${isNegligibleSaving(costSaving) ? "as" : "than"} the estimate for sending every tool.`;
  const same = isNegligibleSaving(tokenSaving);
  return {
    compares: true,
    lead: same ? "About the same" : describeSaving(tokenSaving, "fewer"),
    rest: `prompt tokens ${same ? "as" : "than"} sending every tool, for ${formatExtraRequests(run.requests - everyTool.requests)}`,
    cost,
    tokens: `This run used ${formatCount(run.prompt)} tokens instead of ${formatCount(everyTool.prompt)}.`,
  };
}
