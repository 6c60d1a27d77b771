import type { Assumptions } from "@/lib/core/cost/cost-settings";
import { computeCostAtHitRate, computeSaving, MIN_SAVING, type UsageTotals } from "@/lib/core/cost/usage-totals";
import type { Problem } from "@/lib/core/diagnostics/problem";
import type { UnsupportedReason } from "@/lib/core/methods/method";
import { METHODS, type MethodId } from "@/lib/core/methods/methods";
import type { Source } from "@/lib/core/prompt/segments";
import type { TieredPrices } from "@/lib/core/providers/provider";
import type { Target } from "@/lib/core/providers/target";
import { sumValues } from "@/lib/core/util/numbers";
import type { CallFrequencies } from "./call-frequencies";
import type { ModeledConversation, ModeledSearch, RankedMatches } from "./conversation";
import { predictConversationUsage, type DeferralChoice, type PredictedUsage } from "./predict";
import type { TokenProfile } from "./token-profile";

/** All the inputs of a recommendation. */
export interface Scenario {
  profile: TokenProfile;
  /** `profile.target` without the user's price overrides. */
  listTarget: Target;
  conversation: ModeledConversation;
  assumptions: Assumptions;
  /** The assumptions before the user's overrides. `sources` marks those that were observed in a run. */
  defaults: Assumptions;
  sources: Partial<Record<keyof Assumptions, Source>>;
  /** Where the conversation comes from, and how many of its turns have an assumed size. */
  basis: { of: "this run" | "an earlier run" | "assumed"; samples: number };
  /** The setup's plan or, if the setup sends every tool, the plan that deferral would start from. */
  plan: DeferralChoice;
  /** Set if the conversation is an agent's. Its `plan` is absent if the agent sends every tool. */
  recording?: { plan?: DeferralChoice };
  /** The measured recall of the search, from 0 to 1. */
  recall?: number;
  /** The problem that keeps the run's deferral or cache from working. */
  blockingProblem?: Pick<Problem, "title" | "advice">;
  /** What the run really cost, in dollars. */
  runCost?: number;
  /** The cache hit rate of the first request, where a recording shows it. Otherwise all requests have one rate. */
  firstHitRate?: number;
  /** Each tool's share of the calls, where the user has picked sources for that. */
  callFrequencies?: CallFrequencies;
}

export interface PlanMetrics
  extends Omit<PredictedUsage, keyof UsageTotals>, Omit<UsageTotals, "requestUsages" | "reusable"> {
  /** Dollars for one conversation; absent without prices. */
  cost?: number;
  /** The value that plans are compared by: the cost or, without prices, the prompt tokens. */
  amount: number;
  fits: boolean;
}

/** One conversation costs a fraction of a cent, so costs are shown for this many. */
export const CONVERSATION_COUNT = 1000;
export const DEFAULT_MONTHLY_CONVERSATIONS = 100_000;

const ORIGIN_LABELS = {
  reported: "From live turns",
  simulated: "From simulated turns",
  estimated: "Estimated from the run",
};

export function getAssumptionOrigin({ assumptions, defaults, sources }: Scenario, key: keyof Assumptions): string {
  const source = sources[key];
  return assumptions[key] !== defaults[key] ? "Edited" : source ? ORIGIN_LABELS[source] : "Assumed";
}

/** Returns undefined if all prices are zero, because they cannot distinguish plans. */
export function getNonZeroPrices({ profile }: Scenario): TieredPrices | undefined {
  const { prices } = profile.target;
  return prices && prices.input + prices.cached + prices.output > 0 ? prices : undefined;
}

type WeightedCase = [share: number, ModeledConversation];

const mapSearches = (
  conversation: ModeledConversation,
  change: (searches: ModeledSearch[]) => ModeledSearch[],
): ModeledConversation => ({
  ...conversation,
  turns: conversation.turns.map((turn) => ({ ...turn, searches: change(turn.searches) })),
});

/**
 * With call frequencies, a search is for whichever tool is called, so it is skipped with the probability that this tool
 * is up front.
 */
function getWeightedCases({ conversation, callFrequencies }: Scenario, plan?: DeferralChoice): WeightedCase[] {
  if (!callFrequencies || !plan) return [[1, conversation]];
  const upFrontShare = Math.min(1, sumValues(plan.upFront.map((name) => callFrequencies.shares.get(name) ?? 0)));
  const [searcher, seen] = [METHODS[plan.method].searcher, new Set<string>()];
  const generalizeSearch = (search: ModeledSearch): ModeledSearch[] => {
    const { observedSearcher, requiredTools, matches } = search;
    if (observedSearcher !== searcher && requiredTools.length > 0 && requiredTools.every((name) => seen.has(name)))
      return [];
    const { ranked, limit } = matches[searcher];
    for (const { tool } of ranked.slice(0, limit)) seen.add(tool);
    return [{ ...search, requiredTools: [] }];
  };
  const cases: WeightedCase[] = [
    [1 - upFrontShare, mapSearches(conversation, (searches) => searches.flatMap(generalizeSearch))],
    [upFrontShare, mapSearches(conversation, () => [])],
  ];
  return cases.filter(([share]) => share > 1e-9);
}

/** A search that loads as many tokens as `search`, but none of the required tools. */
function createMissedSearch(search: ModeledSearch): ModeledSearch {
  const renameTools = ({ ranked, limit }: RankedMatches): RankedMatches => ({
    ranked: ranked.map(({ tool, tokenCounts }) => ({ tool: `\0missed ${tool}`, tokenCounts })),
    limit,
  });
  const { client, endpoint } = search.matches;
  return { ...search, matches: { client: renameTools(client), endpoint: renameTools(endpoint) } };
}

/** With probability 1 - `recall`, a search misses and is repeated. A recording already contains its misses. */
function addMissedSearches({ recall = 1, recording }: Scenario, [share, conversation]: WeightedCase): WeightedCase[] {
  if (recall === 1 || recording) return [[share, conversation]];
  const repeated = mapSearches(conversation, (searches) =>
    searches.flatMap((search) => (search.isImplicit ? search : [createMissedSearch(search), search])),
  );
  return [
    [share * recall, conversation],
    [share * (1 - recall), repeated],
  ];
}

/** Without `plan`, computes the metrics of sending every tool. */
export function computePlanMetrics(scenario: Scenario, plan?: DeferralChoice, size?: number): PlanMetrics {
  const { profile, assumptions, firstHitRate = assumptions.cacheHitRate } = scenario;
  const prices = getNonZeroPrices(scenario);
  const cases = getWeightedCases(scenario, plan)
    .flatMap((each) => (plan ? addMissedSearches(scenario, each) : [each]))
    .map(([share, each]) => ({
      share,
      usage: predictConversationUsage(profile, each, plan, size),
    }));
  const computeExpectedValue = (getValue: (usage: PredictedUsage) => number): number =>
    sumValues(cases.map(({ share, usage }) => share * getValue(usage)));
  const { level, indexTokens, maxPromptTokens } = cases[0]?.usage as PredictedUsage;
  const target = { ...profile.target, prices };
  const computeBillCost = ({ requestUsages }: PredictedUsage): number =>
    computeCostAtHitRate(requestUsages.slice(0, 1), target, firstHitRate).total +
    computeCostAtHitRate(requestUsages.slice(1), target, assumptions.cacheHitRate).total;
  const cost = prices && computeExpectedValue(computeBillCost);
  const prompt = computeExpectedValue((usage) => usage.prompt);
  return {
    cost,
    prompt,
    output: computeExpectedValue((usage) => usage.output),
    amount: cost ?? prompt,
    requests: computeExpectedValue((usage) => usage.requests),
    searches: computeExpectedValue((usage) => usage.searches),
    fits: maxPromptTokens <= (profile.target.contextTokens ?? Infinity),
    maxPromptTokens,
    level,
    indexTokens,
  };
}

export function withHitRate(scenario: Scenario, cacheHitRate: number): Scenario {
  return { ...scenario, firstHitRate: undefined, assumptions: { ...scenario.assumptions, cacheHitRate } };
}

/**
 * What the user pays now: the recording's plan, or else every tool. "Today" is a recorded conversation, whose cost is
 * the bill until an assumption is edited. The cost of `blockingProblem` cannot be predicted, so a run that has one always uses its bill.
 */
export function computeBaseline(
  scenario: Scenario,
): PlanMetrics & { label: "Today" | "Current config" | "Every tool" } {
  const { blockingProblem, recording, basis, runCost, firstHitRate, assumptions, defaults } = scenario;
  const plan = blockingProblem ? undefined : recording?.plan;
  const metrics = computePlanMetrics(scenario, plan);
  if (basis.of === "assumed" || basis.samples > 0) return { ...metrics, label: plan ? "Current config" : "Every tool" };
  const isAsRecorded =
    firstHitRate !== undefined &&
    assumptions.turnTokens === defaults.turnTokens &&
    assumptions.searchOutput === defaults.searchOutput;
  if (runCost && (blockingProblem || isAsRecorded))
    return { ...metrics, cost: runCost, amount: runCost, label: "Today" };
  return { ...metrics, label: recording && !blockingProblem ? "Today" : "Every tool" };
}

/** Why `method` does not work on `target`. A method that is only unverified counts as supported, so it gets metrics. */
export function getUnsupportedReason(target: Target, method: MethodId): UnsupportedReason | undefined {
  const reason = METHODS[method].getUnsupportedReason(target);
  return reason?.unverified ? undefined : reason;
}

/** A saving that rounds to nothing is not worth a search. */
export function isDeferralBeneficial(
  deferred: Pick<PlanMetrics, "amount" | "fits">,
  everyTool: Pick<PlanMetrics, "amount" | "fits">,
): boolean {
  return deferred.fits && (!everyTool.fits || computeSaving(deferred.amount, everyTool.amount) >= MIN_SAVING);
}
