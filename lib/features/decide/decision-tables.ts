import { computeSaving } from "@/lib/core/cost/usage-totals";
import { METHOD_IDS, METHODS } from "@/lib/core/methods/methods";
import { getModelName } from "@/lib/core/providers/providers";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { INDEX_LABELS, INDEX_LEVELS } from "@/lib/core/surfaces/tool-index";
import { formatCount } from "@/lib/core/util/numbers";
import { buildSentence, truncateLine, type Sentence } from "@/lib/core/util/sentence";
import { describeSaving } from "./headline";
import type { DeferralChoice } from "./predict";
import { formatAmount, type Recommendation } from "./recommendation";
import {
  computeBaseline,
  computePlanMetrics,
  getNonZeroPrices,
  getUnsupportedReason,
  withHitRate,
  type PlanMetrics,
  type Scenario,
} from "./scenario";
import { optimizePlan, selectPlan } from "./select-plan";

export interface SheetRow {
  name: Sentence;
  /** A line below `name`. */
  note?: string;
  cells: string[];
  /** The setup changes that select this row. */
  changes?: Partial<DeferralChoice>;
}

export interface SheetTable {
  label: string;
  columns: string[];
  rows: SheetRow[];
}

/** The cache hit rates at the ends of a cost range, cheapest first. */
export function getHitRateRange({ assumptions }: Scenario): [high: number, low: number] {
  return [1, Math.min(0.5, assumptions.cacheHitRate)];
}

export const formatName = (text: string): Sentence => [{ kind: "name", text: truncateLine(text, 60) }];

/** A prediction has no more than two significant digits. */
const estimateFormat = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumSignificantDigits: 2,
});

const getAmountHeading = (scenario: Scenario): string =>
  getNonZeroPrices(scenario) ? "Per 1,000 conversations" : "Prompt tokens";

function formatChange({ amount, cost }: PlanMetrics, baseline: PlanMetrics): string {
  return describeSaving(computeSaving(amount, baseline.amount), cost === undefined ? "fewer" : "less");
}

const formatFittingAmount = (metrics: PlanMetrics): string => (metrics.fits ? formatAmount(metrics) : "Does not fit");

/** One row per model, each with its own best plan. The first of `scenarios` is the run's. */
export function buildCostTable(scenarios: [Scenario, ...Scenario[]], monthlyConversations: number): SheetTable {
  const { label } = computeBaseline(scenarios[0]);
  const rows = scenarios.map((scenario, index): SheetRow => {
    const { model, surface, support } = scenario.profile.target;
    const { plan } = selectPlan(scenario);
    function formatRange(computeMetrics: (varied: Scenario) => PlanMetrics): string {
      if (support === "not-served") return "Not served";
      const ends = getHitRateRange(scenario).map((hitRate) => {
        const { cost, fits } = computeMetrics(withHitRate(scenario, hitRate));
        if (!fits) return "Does not fit";
        return cost === undefined ? "No prices" : estimateFormat.format(monthlyConversations * cost);
      });
      return [...new Set(ends)].join(" to ");
    }
    const today = label !== "Every tool" ? [index === 0 ? formatRange(computeBaseline) : "–"] : [];
    return {
      name: formatName(getModelName(model)),
      note: `${METHODS[plan.method].name} on ${SURFACE_NAMES[surface]}`,
      cells: [...today, formatRange(computePlanMetrics), formatRange((varied) => computePlanMetrics(varied, plan))],
    };
  });
  return { label: "Monthly cost", columns: ["Model", ...new Set([label, "Every tool"]), "Deferred"], rows };
}

/** Each method with its plan from `optimizePlan`, against the baseline. */
export function buildMethodTable(scenario: Scenario, recommendation: Recommendation): SheetTable {
  const baseline = computeBaseline(scenario);
  const createRow = (label: string, note: string, metrics: PlanMetrics, isRecommended = false): SheetRow => ({
    name: buildSentence`${label}${isRecommended ? " (recommended)" : ""}`,
    note,
    cells: [formatFittingAmount(metrics), label === baseline.label ? "–" : formatChange(metrics, baseline)],
  });
  const methodRows = METHOD_IDS.map((method): SheetRow => {
    const { name, summary } = METHODS[method];
    const reason = getUnsupportedReason(scenario.profile.target, method);
    if (reason)
      return { name: buildSentence`${name}`, note: `${summary} ${reason.effect}`, cells: [reason.label, "–"] };
    const { plan, metrics } = optimizePlan(scenario, method);
    const isRecommended = recommendation.kind === "defer" && method === recommendation.plan.method;
    return { ...createRow(name, summary, metrics, isRecommended), changes: plan };
  });
  const everyToolRow = createRow(
    "Every tool",
    "Nothing is deferred. Each request carries every tool's definition, and no search is needed.",
    computePlanMetrics(scenario),
    recommendation.kind === "do-not-defer",
  );
  return {
    label: "Methods",
    columns: ["Method", getAmountHeading(scenario), `Against ${baseline.label.toLowerCase()}`],
    rows: [
      ...(baseline.label === "Every tool" ? [] : [createRow(baseline.label, "What your agent sends now.", baseline)]),
      { ...everyToolRow, changes: { upFront: [...scenario.profile.tools.keys()] } },
      ...methodRows,
    ],
  };
}

/** The setup's own method at each index level. Selecting a row changes nothing else. */
export function buildIndexTable(scenario: Scenario): SheetTable {
  const rows = INDEX_LEVELS.map((index): SheetRow => {
    const metrics = computePlanMetrics(scenario, { ...scenario.plan, index });
    const cells = [formatCount(metrics.indexTokens), formatFittingAmount(metrics)];
    return { name: buildSentence`${INDEX_LABELS[index]}`, cells, changes: { index } };
  });
  const heading = `Tool index, with ${METHODS[scenario.plan.method].name}`;
  return { label: "Tool index levels", columns: [heading, "Index tokens", getAmountHeading(scenario)], rows };
}
