import { computeCostAtHitRate, sumUsage, type UsageTotals } from "@/lib/core/cost/usage-totals";
import type { Comparison } from "@/lib/core/document/comparison";
import { loadCounter } from "@/lib/core/prompt/counter";
import type { Target } from "@/lib/core/providers/target";
import type { ContentStore } from "@/lib/core/run/content-store";
import type { RunContext } from "@/lib/core/run/read-branch";
import type { Setup } from "@/lib/core/run/setup";
import type { Limits } from "@/lib/core/transport/rate-limiter";
import { LIMITS } from "@/lib/core/util/limits";
import { createAssumedConversation, DEFAULT_ASSUMPTIONS } from "@/lib/features/decide/conversation";
import { predictConversationUsage } from "@/lib/features/decide/predict";
import { analyzeFirstTurn, buildTokenProfile } from "@/lib/features/decide/token-profile";

const REQUEST_MILLISECONDS = 3000;
const MINUTE_MILLISECONDS = 60_000;

export interface Forecast {
  requests: number;
  /** The request count if every trial reaches the step limit. */
  maxRequests: number;
  tokens: number;
  /** With a cold cache. Absent unless every column's model has prices. */
  cost?: number;
  milliseconds: number;
}

/** Assumes that requests are sent sequentially and wait whenever the per-minute `limits` are exhausted. */
export function computeForecast(
  columns: { usage: UsageTotals; target: Target }[],
  trialsPerColumn: number,
  limits: Limits,
): Forecast {
  const sumOverTrials = (getAmount: (column: (typeof columns)[number]) => number): number =>
    trialsPerColumn * columns.reduce((sum, column) => sum + getAmount(column), 0);
  const requests = sumOverTrials(({ usage }) => usage.requests);
  const tokens = sumOverTrials(({ usage }) => usage.prompt + usage.output);
  const cost = sumOverTrials(({ usage, target }) =>
    target.prices ? computeCostAtHitRate(usage.requestUsages, target, 0).total : NaN,
  );
  const minutes = Math.ceil(Math.max(requests / limits.requests, Math.min(requests, tokens / limits.tokens)));
  return {
    requests,
    maxRequests: sumOverTrials(() => LIMITS.steps),
    tokens,
    cost: Number.isNaN(cost) ? undefined : cost,
    milliseconds: Math.max(requests * REQUEST_MILLISECONDS, (minutes - 1) * MINUTE_MILLISECONDS + REQUEST_MILLISECONDS),
  };
}

// Live models emit reasoning tokens before a call, so this is larger than the call alone.
const OUTPUT_TOKENS = 200;
/** A trial searches once, and its results are samples. */
const TRIAL_ASSUMPTIONS = { searches: 1, toolsLoaded: 3, turnTokens: OUTPUT_TOKENS, searchOutput: OUTPUT_TOKENS };

/**
 * Estimates one trial of `setup`, which includes the prompt. `observedTarget` has the support level derived from the
 * endpoint's reported usage.
 */
export async function forecastTrial(
  contentStore: ContentStore,
  setup: Setup,
  kind: Comparison["kind"],
  context: RunContext,
  observedTarget?: Target,
): Promise<{ usage: UsageTotals; target: Target }> {
  const step = await analyzeFirstTurn(contentStore, setup, undefined, context);
  const isSameTarget = observedTarget?.model === setup.model && observedTarget.surface === setup.surface;
  const target = isSameTarget
    ? { ...step.target, support: observedTarget.support, supportFrom: observedTarget.supportFrom }
    : step.target;
  const counter = await loadCounter(target.family);
  const profile = step.read && buildTokenProfile(step.read, setup, target, counter);
  if (!profile) {
    const prompt = counter.text(setup.system + setup.prompt);
    return { target, usage: sumUsage([{ prompt, cached: 0, reusable: 0, output: OUTPUT_TOKENS }]) };
  }
  const trial = { ...DEFAULT_ASSUMPTIONS, ...TRIAL_ASSUMPTIONS, requests: kind === "list" ? 1 : 2 };
  const plan = step.read?.scope.findable.size ? setup : undefined;
  return {
    target,
    usage: predictConversationUsage(profile, createAssumedConversation(profile, trial, OUTPUT_TOKENS), plan),
  };
}
