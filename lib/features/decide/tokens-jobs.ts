import { embedOnServer } from "@/lib/browser/worker/server-embedder";
import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { decodeFile } from "@/lib/core/catalog/import/decode-file";
import type { CallCount } from "@/lib/core/cost/cost-settings";
import { loadCounter } from "@/lib/core/prompt/counter";
import { buildRunView } from "@/lib/core/run/build-run-view";
import type { RunContext } from "@/lib/core/run/read-branch";
import type { Draft, Run } from "@/lib/core/run/run";
import type { RunView } from "@/lib/core/run/run-view";
import type { Setup } from "@/lib/core/run/setup";
import { setupToConfig } from "@/lib/core/run/setup-config";
import { writeConfig } from "@/lib/core/runtime/config";
import type { SearchSettings } from "@/lib/core/search/settings";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { ok, type Result } from "@/lib/core/util/result";
import { buildBaselineRequest, type BaselineRequest } from "./baseline-request";
import { buildDecisionSheet, type DecisionSheet } from "./decision-sheet";
import { measureRecall, type RecallOptions, type SearchRecall } from "./measure-recall";
import { readCounts } from "./read-counts";
import { readScenario, type ScenarioInput } from "./read-scenario";
import { computeRecommendation, type Recommendation } from "./recommendation";
import { DEFAULT_MONTHLY_CONVERSATIONS, type Scenario } from "./scenario";
import { analyzeFirstTurn } from "./token-profile";

/** Limits the work that a shared document can request. */
const MAX_MODELS = 50;

/** Builds the run view with token counts, however long counting takes. */
export function getTokenizedRunView(run: Run, context: RunContext): Promise<RunView> {
  return buildRunView(contentStore, run, context);
}

export interface Decision {
  scenario: Scenario;
  recommendation: Recommendation;
  sheet: DecisionSheet;
}

export async function computeDecision(
  input: ScenarioInput,
  context: RunContext,
  { recall, lines }: SearchRecall,
  isHybridReady: boolean,
): Promise<Result<Decision>> {
  const scenarioInput = { ...input, recall, embed: isHybridReady ? embedOnServer : undefined };
  const result = await readScenario(contentStore, scenarioInput, context);
  if (!result.ok) return result;
  const scenario = result.value;
  const { models = [], monthlyConversations = DEFAULT_MONTHLY_CONVERSATIONS } = input.costing ?? {};
  const otherScenarios: Scenario[] = [];
  for (const model of new Set(models.slice(0, MAX_MODELS).filter((slug) => slug !== scenario.profile.target.model))) {
    const other = await readScenario(contentStore, scenarioInput, context, model);
    if (other.ok) otherScenarios.push(other.value);
  }
  const recommendation = computeRecommendation(scenario);
  const sheet = buildDecisionSheet(scenario, recommendation, {
    otherScenarios,
    monthlyConversations,
    recallLines: lines,
  });
  return ok({ scenario, recommendation, sheet });
}

export function measureCatalogRecall(
  catalog: string,
  options: Omit<RecallOptions, "embed">,
  isHybridReady: boolean,
): Promise<SearchRecall> {
  const embed = isHybridReady ? embedOnServer : undefined;
  return measureRecall(contentStore.getCatalog(catalog).tools, { ...options, embed });
}

/** Returns the text of the config file for `setup`. */
export function writeSetupConfig(setup: Setup, search: SearchSettings): string {
  return writeConfig(setupToConfig(setup, search, contentStore.getCatalog(setup.catalog).tools));
}

export async function prepareBaselineRequest(
  setup: Setup,
  first: Draft | undefined,
  context: RunContext,
): Promise<Result<BaselineRequest>> {
  const step = await analyzeFirstTurn(contentStore, setup, first, context);
  return buildBaselineRequest(step, setup, await loadCounter(step.target.family), context.endpoint.id !== SIMULATOR_ID);
}

export async function readCountFile(file: File): Promise<Result<CallCount[]>> {
  const text = decodeFile(await file.arrayBuffer(), file.name);
  return text.ok ? readCounts(text.value) : text;
}
