import { computeSaving, isNegligibleSaving } from "@/lib/core/cost/usage-totals";
import { METHODS } from "@/lib/core/methods/methods";
import { SUPPORT } from "@/lib/core/providers/support";
import type { Target } from "@/lib/core/providers/target";
import { formatCount, formatDollars, formatPercent, formatPlural } from "@/lib/core/util/numbers";
import { computeCurve } from "./break-even";
import {
  computeBaseline,
  computePlanMetrics,
  CONVERSATION_COUNT,
  isDeferralBeneficial,
  withHitRate,
  type PlanMetrics,
  type Scenario,
} from "./scenario";
import { selectPlan, type EvaluatedPlan } from "./select-plan";

/** `plan` is the best way to defer, even if `kind` advises against it. The text has no user or model input. */
export interface Recommendation extends EvaluatedPlan {
  kind: "defer" | "do-not-defer" | "neither-fits";
  /** The answer, in two sentences. */
  lead: string;
  rest: string;
  notes: string[];
}

const EVIDENCE_LABELS = { usage: "the endpoint's reported usage", probe: "a probe of the endpoint" };

/** Describes the probe or usage evidence that overrides the support table, if there is any. */
export function describeEvidence({ support, supportFrom }: Target): string | undefined {
  if (supportFrom === "table") return undefined;
  return `This is based on ${EVIDENCE_LABELS[supportFrom]} (“${SUPPORT[support].label}”), which overrides the support table.`;
}

/** Formats the cost of 1,000 conversations or, without prices, the prompt tokens of one. */
export function formatAmount({ cost, prompt }: PlanMetrics): string {
  if (cost === undefined) return formatCount(prompt);
  const dollars = CONVERSATION_COUNT * cost;
  return dollars < 10 ? formatDollars(dollars) : `$${formatCount(Number(dollars.toPrecision(3)))}`;
}

const formatRunCost = (runCost: number): string =>
  `1,000 conversations cost ${formatDollars(CONVERSATION_COUNT * runCost)}.`;

/** The predicate of a sentence that follows "would": the change from `before` to `after`, with its latency. */
function describeChange(scenario: Scenario, before: PlanMetrics, after: PlanMetrics): string {
  const saving = computeSaving(after.amount, before.amount);
  const [noun, unit] = after.cost === undefined ? ["prompt tokens", "conversation"] : ["cost", "1,000 conversations"];
  const change = isNegligibleSaving(saving)
    ? `leave the ${noun} at about ${formatAmount(after)} per ${unit}`
    : `${saving > 0 ? "cut" : "raise"} the ${noun} by about ${formatPercent(saving)}, from ${formatAmount(before)} to ${formatAmount(after)} per ${unit}`;
  const seconds = ((after.searches - before.searches) * scenario.assumptions.searchMilliseconds) / 1000;
  return seconds < 0.05 ? change : `${change}, and add about ${seconds.toFixed(seconds < 10 ? 1 : 0)} s to each`;
}

function describeAnswer(scenario: Scenario, { metrics }: EvaluatedPlan, kind: Recommendation["kind"]): string[] {
  const { blockingProblem, recording, profile, runCost } = scenario;
  const [baseline, everyTool] = [computeBaseline(scenario), computePlanMetrics(scenario)];
  const context = `the context window of ${formatCount(profile.target.contextTokens ?? 0)} tokens`;
  if (blockingProblem) {
    const cost = runCost && `Today, ${formatRunCost(runCost)}`;
    return [`${blockingProblem.title}.`, [cost, blockingProblem.advice].filter(Boolean).join(" ")];
  }
  if (kind === "neither-fits") return ["Neither fits.", `The conversation outgrows ${context}, deferred or not.`];
  if (!everyTool.fits) return ["Defer your tools.", `Sending them all would not fit ${context}.`];
  if (!metrics.fits) return ["Do not defer.", `Deferring would not fit ${context}.`];
  if (!recording?.plan) {
    const lead = kind === "defer" ? "Defer your tools." : "Do not defer.";
    return [lead, `Deferring would ${describeChange(scenario, baseline, metrics)}.`];
  }
  if (kind === "do-not-defer")
    return ["Stop deferring.", `Sending every tool would ${describeChange(scenario, baseline, everyTool)}.`];
  // The bill may differ from its own prediction, and that difference is no saving.
  return [baseline, computePlanMetrics(scenario, recording.plan)].every((each) => isDeferralBeneficial(metrics, each))
    ? ["Change how you defer.", `The config below would ${describeChange(scenario, baseline, metrics)}.`]
    : ["Keep deferring.", `Sending every tool would ${describeChange(scenario, baseline, everyTool)}.`];
}

function describeCrossing(scenario: Scenario, { plan }: EvaluatedPlan): string {
  const { crossing } = computeCurve(scenario, plan, "size");
  return crossing?.isBeneficial
    ? `Deferring would pay from about ${formatPlural(crossing.xValue, "tool")} of this size.`
    : "More tools of this size would not change that.";
}

/** Cost is nearly linear in the hit rate, so a cold and a warm cache give the rate at which the answer changes. */
function describeCacheThreshold(scenario: Scenario, { plan }: EvaluatedPlan): string | undefined {
  const [cold = 0, warm = 0] = [0, 1].map((hitRate) => {
    const varied = withHitRate(scenario, hitRate);
    return computePlanMetrics(varied).amount - computePlanMetrics(varied, plan).amount;
  });
  if (cold > 0 === warm > 0) return undefined;
  const rate = formatPercent(cold / (cold - warm));
  return `Deferring costs less only at a cache hit rate ${cold > 0 ? "below" : "above"} ${rate}.`;
}

/** Compares by cost at the assumed cache hit rate or, without prices, by prompt tokens. */
export function computeRecommendation(scenario: Scenario): Recommendation {
  const { target } = scenario.profile;
  const [selected, everyTool] = [selectPlan(scenario), computePlanMetrics(scenario)];
  const { metrics } = selected;
  const bothFit = metrics.fits && everyTool.fits;
  const anyFits = metrics.fits || everyTool.fits;
  const kind = isDeferralBeneficial(metrics, everyTool) ? "defer" : anyFits ? "do-not-defer" : "neither-fits";
  const { name, getUnsupportedReason } = METHODS[scenario.plan.method];
  const reason = getUnsupportedReason(target);
  const baseline = computeBaseline(scenario);
  const against = baseline.label === "Today" ? "" : ", and compared with sending every tool in an assumed conversation";
  const { recording, runCost, basis, blockingProblem } = scenario;
  const notes = [
    recording &&
      runCost &&
      !blockingProblem &&
      basis.of === "assumed" &&
      `These figures are for an assumed conversation. As recorded, ${formatRunCost(runCost)}`,
    blockingProblem &&
      `With that fixed${against}, the config below would ${describeChange(scenario, baseline, kind === "defer" ? metrics : everyTool)}.`,
    reason && `${name} ${reason.unverified ? "is unverified" : "does not work"} here. ${reason.effect}`,
    describeEvidence(target),
    bothFit && kind === "do-not-defer" && describeCrossing(scenario, selected),
    bothFit && describeCacheThreshold(scenario, selected),
  ].filter((note) => typeof note === "string");
  const [lead = "", rest = ""] = describeAnswer(scenario, selected, kind);
  return { ...selected, kind, lead, rest, notes };
}
