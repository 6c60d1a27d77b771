import {
  createCountAxis,
  createDollarAxis,
  createTokenAxis,
  EVERY_TOOL,
  type LineData,
} from "@/components/charts/chart-data";
import { describeTargets } from "@/lib/core/cost/pricing";
import { computeSaving } from "@/lib/core/cost/usage-totals";
import { METHODS } from "@/lib/core/methods/methods";
import { SOURCE_LABELS } from "@/lib/core/prompt/segments";
import { INDEX_LABELS } from "@/lib/core/surfaces/tool-index";
import { formatCount, formatDollars, formatPlural } from "@/lib/core/util/numbers";
import { computeCurve, type CurveDimension } from "@/lib/features/decide/break-even";
import { describeBasis } from "@/lib/features/decide/decision-sheet";
import { describeSaving } from "@/lib/features/decide/headline";
import type { DeferralChoice } from "@/lib/features/decide/predict";
import { CONVERSATION_COUNT, type PlanMetrics, type Scenario } from "@/lib/features/decide/scenario";

const DIMENSIONS = {
  size: { name: "catalog size", unit: "tool", axis: "Tools in the catalog", current: "This catalog" },
  length: {
    name: "conversation length",
    unit: "request",
    axis: "Requests, besides searches",
    current: "This conversation",
  },
};

const METRICS = {
  cost: {
    name: "Cost",
    axis: createDollarAxis("Cost of 1,000 conversations"),
    format: formatDollars,
    multiplier: CONVERSATION_COUNT,
    less: "less",
  },
  tokens: {
    name: "Tokens",
    axis: createTokenAxis("Prompt tokens of a conversation"),
    format: formatCount,
    multiplier: 1,
    less: "fewer",
  },
};

export function buildBreakEvenChart(scenario: Scenario, plan: DeferralChoice, dimension: CurveDimension): LineData {
  const { points, current, crossing } = computeCurve(scenario, plan, dimension);
  const xDimension = DIMENSIONS[dimension];
  const metric = METRICS[current.deferred.cost === undefined ? "tokens" : "cost"];
  const { axis, format, multiplier, less } = metric;
  const log = dimension === "size";
  const { name } = METHODS[plan.method];
  const overflow = points.find(({ everyTool }) => !everyTool.fits);
  const formatCell = ({ amount, fits }: PlanMetrics): string =>
    format(multiplier * amount) + (fits ? "" : ", does not fit");
  return {
    kind: "lines",
    title: `${metric.name} by ${xDimension.name}`,
    source: `${SOURCE_LABELS.estimated} from the assumptions`,
    basis: `${describeTargets([scenario.profile.target])} ${describeBasis(scenario)}`,
    x: { ...createCountAxis(xDimension.axis), log },
    y: { ...axis, label: axis.label + (log ? ", log scale" : ""), log },
    series: [
      { label: name, color: "var(--color-loaded)" },
      { label: EVERY_TOOL.label, color: "var(--color-system)", dashed: true },
    ],
    points: points.map(({ xValue, deferred, everyTool }) => ({
      x: xValue,
      values: [multiplier * deferred.amount, multiplier * everyTool.amount],
    })),
    rules: [
      { x: current.xValue, label: `${xDimension.current}: ${formatCount(current.xValue)}` },
      ...(overflow ? [{ x: overflow.xValue, label: "Every tool does not fit" }] : []),
    ],
    crossing: crossing && {
      x: crossing.xValue,
      y: multiplier * crossing.deferred.amount,
      label: `${crossing.isBeneficial ? "Saves" : "Costs more"} from ${formatPlural(crossing.xValue, xDimension.unit)}`,
    },
    table: {
      columns: [xDimension.axis, name, EVERY_TOOL.label, "Deferring takes", "Tool index"],
      rows: points.map(({ xValue, deferred, everyTool }) => [
        formatPlural(xValue, xDimension.unit),
        formatCell(deferred),
        formatCell(everyTool),
        describeSaving(computeSaving(deferred.amount, everyTool.amount), less),
        INDEX_LABELS[deferred.level],
      ]),
    },
  };
}
