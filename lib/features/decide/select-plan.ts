import { computeSaving } from "@/lib/core/cost/usage-totals";
import { getBestMethodId, METHOD_IDS, METHODS, type MethodId } from "@/lib/core/methods/methods";
import type { DeferralChoice } from "./predict";
import {
  computePlanMetrics,
  getUnsupportedReason,
  isDeferralBeneficial,
  type PlanMetrics,
  type Scenario,
} from "./scenario";

export interface EvaluatedPlan {
  plan: DeferralChoice;
  metrics: PlanMetrics;
}

const MAX_ADDED_TOOLS = 40;
/** The share of the cost that more up-front tools must save. */
const MIN_UP_FRONT_SAVING = 0.01;
/** The share of the cost that another method must save. */
export const MIN_METHOD_SAVING = 0.1;
/** The factor by which a smaller index must multiply the saving, since it tells the model less. */
const MIN_INDEX_SAVING_FACTOR = 1.25;

const evaluatePlan = (scenario: Scenario, plan: DeferralChoice): EvaluatedPlan => ({
  plan,
  metrics: computePlanMetrics(scenario, plan),
});

const sortByAmount = (plans: EvaluatedPlan[]): EvaluatedPlan[] =>
  plans.toSorted((a, b) => a.metrics.amount - b.metrics.amount);

/**
 * An up-front tool costs its schema in every request and saves a search whenever it is called. Tools are therefore
 * added in descending order of calls per token, up to the lowest total cost.
 */
function addUpFrontTools(scenario: Scenario, plan: DeferralChoice): EvaluatedPlan {
  const { callFrequencies, profile } = scenario;
  const upFrontNames = new Set(plan.upFront);
  const getCallsPerToken = ([name, share]: [string, number]): number => share / (profile.tools.get(name) ?? Infinity);
  const names = [...(callFrequencies?.shares ?? [])]
    .filter(([name]) => profile.tools.has(name) && !upFrontNames.has(name))
    .sort((a, b) => getCallsPerToken(b) - getCallsPerToken(a))
    // At least one tool stays deferred; otherwise this would be the every-tool plan.
    .slice(0, Math.min(MAX_ADDED_TOOLS, profile.tools.size - upFrontNames.size - 1))
    .map(([name]) => name);
  const initial = evaluatePlan(scenario, plan);
  const best = sortByAmount(
    names.map((_, index) =>
      evaluatePlan(scenario, { ...plan, upFront: plan.upFront.concat(names.slice(0, index + 1)) }),
    ),
  ).find(({ metrics }) => metrics.fits);
  return best && computeSaving(best.metrics.amount, initial.metrics.amount) >= MIN_UP_FRONT_SAVING ? best : initial;
}

/**
 * Whether the tool index should drop its descriptions. One method decides this for all, so that no method looks cheaper
 * only because of its index. The effect on the model's searches cannot be predicted, so "names" is the minimum.
 */
function prefersNamesIndex(scenario: Scenario): boolean {
  const plan = { ...scenario.plan, method: getBestMethodId(scenario.profile.target) };
  const [current, everyTool] = [computePlanMetrics(scenario, plan), computePlanMetrics(scenario)];
  if (!isDeferralBeneficial(current, everyTool)) return true;
  const smallerSaving = everyTool.amount - computePlanMetrics(scenario, { ...plan, index: "names" }).amount;
  return everyTool.fits && smallerSaving > (everyTool.amount - current.amount) * MIN_INDEX_SAVING_FACTOR;
}

/** Selects the tool index and the up-front tools for `method`. */
export function optimizePlan(scenario: Scenario, method: MethodId): EvaluatedPlan {
  const plan = { ...scenario.plan, method };
  const dropsDescriptions = computePlanMetrics(scenario, plan).level === "descriptions" && prefersNamesIndex(scenario);
  return addUpFrontTools(scenario, dropsDescriptions ? { ...plan, index: "names" } : plan);
}

/** Keeps the setup's method, unless it fails on the target or one that is known to work does clearly better. */
export function selectPlan(scenario: Scenario): EvaluatedPlan {
  const { target } = scenario.profile;
  const { method } = scenario.plan;
  const everyTool = computePlanMetrics(scenario);
  const initial = optimizePlan(scenario, getUnsupportedReason(target, method) ? getBestMethodId(target) : method);
  const best = sortByAmount(
    METHOD_IDS.filter((id) => !METHODS[id].getUnsupportedReason(target)).map((id) => optimizePlan(scenario, id)),
  ).find(({ metrics }) => isDeferralBeneficial(metrics, everyTool));
  if (!best) return initial;
  const isBetter =
    !isDeferralBeneficial(initial.metrics, everyTool) ||
    computeSaving(best.metrics.amount, initial.metrics.amount) >= MIN_METHOD_SAVING;
  return isBetter ? best : initial;
}
