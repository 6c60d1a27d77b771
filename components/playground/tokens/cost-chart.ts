import {
  CACHED,
  createDollarAxis,
  EVERY_TOOL,
  OUTPUT,
  UNCACHED,
  type Bar,
  type BarData,
} from "@/components/charts/chart-data";
import type { EstimatedUsage } from "@/lib/core/cache/token-usage";
import { sumLineItems, type Cost } from "@/lib/core/cost/cost";
import type { CostSettings } from "@/lib/core/cost/cost-settings";
import { applyPriceEdits, computeChargesCost, describeTargets } from "@/lib/core/cost/pricing";
import { isBilled, type RunView } from "@/lib/core/run/run-view";
import { formatDollars } from "@/lib/core/util/numbers";
import { getRunTotals } from "@/lib/features/decide/run-totals";
import { CONVERSATION_COUNT } from "@/lib/features/decide/scenario";
import { formatEveryToolHeading, formatSourceLabel, formatTurnLabel, NOT_NEEDED } from "./prompt-charts";

/** Covers only sent turns. A draft has no output yet, so its cost is unknown. */
export function buildCostChart(view: RunView, { prices: priceOverrides }: CostSettings = {}): BarData {
  const totals = getRunTotals(view, priceOverrides);
  const hasBaseline = totals.defers;
  const output = totals.costs?.run.fees.length ? { ...OUTPUT, label: "Output and tool fees" } : OUTPUT;
  const series = [{ ...UNCACHED, label: "Uncached and written" }, CACHED, output];
  const sent = view.steps.filter(({ state }) => state === "sent");
  const bars = sent.map((step, turnIndex): Bar => {
    const label = formatTurnLabel(step, turnIndex);
    const computeUsageCost = (usage?: EstimatedUsage): Cost | undefined =>
      usage && computeChargesCost([{ target: step.target, usage }], priceOverrides);
    const cost = isBilled(step) ? computeUsageCost(step.tokens) : undefined;
    if (!cost || cost.unpricedModels.length > 0)
      return { label, parts: [], text: isBilled(step) ? "no price" : "not billed" };
    const parts = [
      sumLineItems(cost, "input", "write", "writeForHour"),
      sumLineItems(cost, "cached"),
      cost.total - sumLineItems(cost, "input", "write", "writeForHour", "cached"),
    ];
    const everyTool = computeUsageCost(step.tokens?.everyTool);
    const value = everyTool && CONVERSATION_COUNT * everyTool.total;
    return {
      label,
      parts: parts.map((part) => CONVERSATION_COUNT * part),
      text: formatDollars(CONVERSATION_COUNT * cost.total),
      baseline: hasBaseline ? { value, text: value === undefined ? NOT_NEEDED : formatDollars(value) } : undefined,
    };
  });
  const rows = bars.map(({ label, parts, text, baseline }) => [
    label,
    ...series.map((_, index) => (parts[index] === undefined ? text : formatDollars(parts[index]))),
    text,
    ...(hasBaseline ? [baseline?.text.replace(NOT_NEEDED, "not needed") ?? text] : []),
  ]);
  return {
    kind: "bars",
    title: "Cost of 1,000 runs by turn",
    basis: describeTargets(totals.charges.map(({ target }) => applyPriceEdits(target, priceOverrides))),
    source: formatSourceLabel(totals),
    axis: createDollarAxis("US dollars"),
    series,
    baseline: EVERY_TOOL,
    bars,
    table: {
      columns: [
        "Turn",
        ...series.map(({ label }) => label),
        "Per 1,000 runs",
        ...(hasBaseline ? [formatEveryToolHeading(totals)] : []),
      ],
      rows,
    },
  };
}
