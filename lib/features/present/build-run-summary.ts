import { computeSaving, isNegligibleSaving } from "@/lib/core/cost/usage-totals";
import { formatCount, formatDollars } from "@/lib/core/util/numbers";
import { buildSentence } from "@/lib/core/util/sentence";
import { buildHeadline, describeSaving } from "@/lib/features/decide/headline";
import type { RunTotals, RunTotalsKey } from "@/lib/features/decide/run-totals";
import { CONVERSATION_COUNT } from "@/lib/features/decide/scenario";
import type { PresentationSummary, SummaryRow } from "./presentation";

const SOURCE_PHRASES = {
  reported: "reported by the endpoint",
  simulated: "simulated",
  estimated: "estimated",
};

/** Summarizes tokens, cost and request count, with the every-tool values alongside if `headline.compares` is true. */
export function buildRunSummary(totals: RunTotals, sent: boolean): PresentationSummary {
  const { costs, pricesFrom } = totals;
  const headline = buildHeadline(totals);
  if (totals.run.requests === 0) {
    const unanswered = {
      compares: false,
      lead: "No request was answered",
      rest: "so there is nothing to add up",
    };
    return { headline: sent ? unanswered : headline, rows: [], sources: [] };
  }

  const { compares } = headline;
  function createSummaryRow(
    label: string,
    getValue: (side: RunTotalsKey) => number,
    format: (value: number) => string,
    less?: string,
  ): SummaryRow {
    const [runValue, everyToolValue] = [getValue("run"), getValue("everyTool")];
    const run = { value: runValue, text: format(runValue) };
    if (!compares) return { label, run };
    const share = computeSaving(runValue, everyToolValue);
    const text = less
      ? describeSaving(share, less)
      : runValue > everyToolValue
        ? `${runValue - everyToolValue} more`
        : "the same";
    const change = { text, saves: isNegligibleSaving(share) ? undefined : share > 0 };
    return { label, run, everyTool: { value: everyToolValue, text: format(everyToolValue) }, change };
  }
  const rows = [
    createSummaryRow("Prompt tokens", (side) => totals[side].prompt, formatCount, "fewer"),
    ...(costs
      ? [
          createSummaryRow(
            "Cost of 1,000 conversations",
            (side) => CONVERSATION_COUNT * costs[side].total,
            formatDollars,
            "less",
          ),
        ]
      : []),
    createSummaryRow("Requests", (side) => totals[side].requests, formatCount),
  ];
  const baseline = compares
    ? ` The figures for sending every tool are estimated from ${totals.measured ? "a measured baseline and " : ""}the same conversation without its searches.`
    : "";
  // `pricesFrom` is untrusted: a shared document can set it to any text.
  const from = pricesFrom ? buildSentence`, at prices from ${[{ kind: "name", text: pricesFrom }]}` : "";
  const unpriced = costs?.run.unpricedModels.join(", ");
  const omission = unpriced
    ? buildSentence` It leaves out ${[{ kind: "name", text: unpriced }]}, for lack of prices.`
    : "";
  const cost = costs
    ? buildSentence`The cost is as run${from}.${omission}`
    : "The cost is unknown, since this model has no prices.";
  return {
    headline,
    rows,
    sources: buildSentence`This run's tokens are ${SOURCE_PHRASES[totals.source]}.${baseline} ${cost}`,
  };
}
