import { getCompleteBreakpoints } from "@/lib/core/cache/project-usage";
import { clampAssumptions, type Assumptions } from "@/lib/core/cost/cost-settings";
import { applyPriceEdits } from "@/lib/core/cost/pricing";
import { findIgnoredFlagProblem } from "@/lib/core/diagnostics/problem";
import { METHODS } from "@/lib/core/methods/methods";
import { loadCounter } from "@/lib/core/prompt/counter";
import { withListPrices } from "@/lib/core/providers/list-prices";
import { resolveServedTarget } from "@/lib/core/providers/target";
import { getBranch } from "@/lib/core/run/branches";
import { buildRunView } from "@/lib/core/run/build-run-view";
import type { ContentStore } from "@/lib/core/run/content-store";
import type { RunContext } from "@/lib/core/run/read-branch";
import { isBilled, type RunSnapshot, type RunView } from "@/lib/core/run/run-view";
import type { Setup } from "@/lib/core/run/setup";
import type { Embed } from "@/lib/core/search/embed-texts";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { computeCallFrequencies, isAgentRun, type CallInput } from "./call-frequencies";
import { findUpFrontChoices } from "./compare/plan-columns";
import { createAssumedConversation, DEFAULT_ASSUMPTIONS } from "./conversation";
import { observeRun } from "./observe-run";
import type { DeferralChoice } from "./predict";
import { createReplayer } from "./replay-search";
import { getRunTokenSource, getRunTotals, PARTIAL_CATALOG_MESSAGE } from "./run-totals";
import { computePlanMetrics, type Scenario } from "./scenario";
import { analyzeFirstTurn, buildTokenProfile } from "./token-profile";

/** The parts of a playground that a decision depends on. */
export interface ScenarioInput extends CallInput {
  /** The measured recall of the search, from 0 to 1. */
  recall?: number;
  /** Without it, the strategy "hybrid" is predicted by its lexical ranking. */
  embed?: Embed;
}

const MAX_PREDICTION_RATIO = 1.05;
const TASK_SETUP_KEYS = ["catalog", "model", "prompt", "system"] as const;
const STRUCTURAL_ASSUMPTION_KEYS = ["requests", "searches", "toolsLoaded"] as const;

/**
 * Finds the run whose conversation is modeled. Changing the method or the up-front tools starts a new run, so until
 * that run has called a tool, the latest run with the same task is used instead.
 */
async function findBasisRun(
  contentStore: ContentStore,
  { run, runs }: ScenarioInput,
  context: RunContext,
): Promise<RunSnapshot | undefined> {
  const sameTaskRuns = runs.filter(
    ({ id, setup }) => id !== run.id && TASK_SETUP_KEYS.every((key) => setup[key] === run.setup[key]),
  );
  for (const each of [run, ...sameTaskRuns.toReversed()].filter(({ turns }) => turns.length > 0)) {
    const view = await buildRunView(contentStore, each, context);
    if (getRunTotals(view).reachedTool) return { run: each, view };
  }
  return undefined;
}

/**
 * Finds a mistake in the last request or in the client's search results or, if `isUnderpredicted`, the run's largest
 * cache loss.
 */
function findBlockingProblem(view: RunView, isUnderpredicted: boolean): Scenario["blockingProblem"] {
  const sent = view.steps.filter(isBilled);
  const problems = sent.flatMap((step) => step.problems);
  const problem =
    findIgnoredFlagProblem(sent.at(-1)?.problems ?? []) ??
    problems.find(({ rule }) => rule === "empty-search" && !getRunTotals(view).reachedTool) ??
    problems
      .filter(({ event, tokens }) => isUnderpredicted && event && tokens)
      .sort((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0))[0];
  return problem && { title: problem.title, advice: problem.advice };
}

/** The same scenario with a cache that works: one that has all of its breakpoints, and a hit rate above 0. */
function withWorkingCache(scenario: Scenario, overrides?: Partial<Assumptions>): Scenario {
  const profile = { ...scenario.profile, breakpoints: getCompleteBreakpoints(scenario.profile) };
  const { cacheHitRate } = scenario.defaults;
  const defaults = { ...scenario.defaults, cacheHitRate: cacheHitRate || DEFAULT_ASSUMPTIONS.cacheHitRate };
  const sources = cacheHitRate ? scenario.sources : { ...scenario.sources, cacheHitRate: undefined };
  return { ...scenario, profile, defaults, sources, assumptions: { ...defaults, ...overrides } };
}

/**
 * On failure, the error explains why no recommendation is possible. With `otherModel`, the same conversation is moved
 * to that model, on a surface that serves it.
 */
export async function readScenario(
  contentStore: ContentStore,
  input: ScenarioInput,
  context: RunContext,
  otherModel?: string,
): Promise<Result<Scenario>> {
  const { run, runs, recall, costing = {} } = input;
  const view = await buildRunView(contentStore, run, context);
  if (view.partialCatalog) return fail(`There is no answer, since ${PARTIAL_CATALOG_MESSAGE}.`);
  const basis = await findBasisRun(contentStore, input, context);
  const { run: basisRun, view: basisView } = basis ?? { run, view };
  const served = otherModel ? resolveServedTarget(context.endpoint, otherModel, run.setup.surface) : undefined;
  const other = served && (await withListPrices(served, served.model, served.provider));
  const setup = other ? { ...basisRun.setup, model: other.model, surface: other.surface } : basisRun.setup;
  const { read } = await analyzeFirstTurn(contentStore, setup, other ? undefined : getBranch(basisRun)[0], context);
  // An agent's traffic went to its own provider, and an endpoint's reported usage takes precedence over the support
  // table.
  const useBasisTarget =
    run.turns.length === 0 &&
    basis?.view.target.surface === view.target.surface &&
    basisRun.turns.some(({ recorded, endpoint }) => recorded ?? endpoint === context.endpoint.id);
  const listTarget = other ?? (useBasisTarget ? basisView : view).target;
  const target = applyPriceEdits(listTarget, costing.prices);
  const counter = await loadCounter(target.family);
  const profile = read && buildTokenProfile(read, setup, target, counter);
  if (!read || !profile) {
    return fail("A decision needs a first request that is JSON and has tools. Import a catalog, or fix the request.");
  }

  const overrides = clampAssumptions(costing.assumptions);
  const catalog = { tools: read.scope.indexed, upFront: basisView.upFront };
  const replaySearch = basis && (await createReplayer(catalog, context.search, target, counter, input.embed));
  const observed = basis && replaySearch && (await observeRun(basis, profile, replaySearch, overrides));
  const defaults = { ...DEFAULT_ASSUMPTIONS, ...observed?.observedAssumptions };
  const assumptions = { ...defaults, ...overrides };
  const usableObservation = STRUCTURAL_ASSUMPTION_KEYS.every((key) => overrides[key] === undefined)
    ? observed
    : undefined;
  const isDeferring = ({ defers, upFront }: RunView): boolean => defers && upFront.length < profile.tools.size;
  const getPlan = ({ method, index }: Setup, upFront: string[]): DeferralChoice => ({ method, index, upFront });
  const recordedPlan = isDeferring(basisView) && !other ? getPlan(basisRun.setup, basisView.upFront) : undefined;
  const recording = isAgentRun(basisRun) ? { plan: recordedPlan } : undefined;
  // An agent that has no use for a tool index has not decided against one.
  const needsNoIndex =
    !isDeferring(view) || METHODS[run.setup.method].getIndexLevels(SURFACES[run.setup.surface])[0] === "none";
  const source = getRunTokenSource(basisView);
  const scenario: Scenario = {
    profile: observed && !other ? observed.profile : profile,
    firstHitRate: overrides.cacheHitRate === undefined ? observed?.firstHitRate : undefined,
    listTarget,
    conversation: usableObservation?.conversation ?? createAssumedConversation(profile, assumptions),
    assumptions,
    defaults,
    sources: Object.fromEntries(Object.keys(observed?.observedAssumptions ?? {}).map((key) => [key, source])),
    basis: {
      of: usableObservation ? (basisRun === run ? "this run" : "an earlier run") : "assumed",
      samples: usableObservation?.samples ?? 0,
    },
    plan: getPlan(
      isAgentRun(run) && needsNoIndex ? { ...run.setup, index: "auto" } : run.setup,
      isDeferring(view) ? view.upFront : findUpFrontChoices(runs, run.setup.catalog, [...profile.tools.keys()]),
    ),
    recording,
    recall,
    callFrequencies: await computeCallFrequencies(contentStore, input, context),
  };
  if (other) return ok(scenario);
  const problemView = recording ? basisView : view;
  const { run: runCosts } = getRunTotals(problemView, costing.prices).costs ?? {};
  const runCost = runCosts?.unpricedModels.length === 0 ? runCosts.total : undefined;
  const asRecorded =
    recording && observed && withWorkingCache({ ...scenario, ...observed, callFrequencies: undefined });
  const predictedCost = asRecorded && computePlanMetrics(asRecorded, recordedPlan).cost;
  const blockingProblem = findBlockingProblem(
    problemView,
    (runCost ?? 0) > (predictedCost ?? Infinity) * MAX_PREDICTION_RATIO,
  );
  return ok({ ...(blockingProblem ? withWorkingCache(scenario, overrides) : scenario), blockingProblem, runCost });
}
