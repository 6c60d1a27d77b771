import { sumCosts, type Cost } from "@/lib/core/cost/cost";
import type { EditedPrices } from "@/lib/core/cost/cost-settings";
import { computeChargesCost } from "@/lib/core/cost/pricing";
import { computeSaving, type CacheState, type UsageTotals } from "@/lib/core/cost/usage-totals";
import type { Comparison, ComparisonColumn, ComparisonTrial } from "@/lib/core/document/comparison";
import { getLeastReliableSource, type Source } from "@/lib/core/prompt/segments";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { computeMean, formatCount } from "@/lib/core/util/numbers";
import { describeSaving } from "@/lib/features/decide/headline";
import { isCorrectSelection, type TrialSummary } from "./summarize-trial";

export interface ScoredTrial {
  trial: ComparisonTrial;
  summary: TrialSummary;
  isCorrect?: boolean;
}

/** Metrics of one trial, or the mean of several. */
export interface TrialMetrics {
  usage: Omit<UsageTotals, "requestUsages">;
  source: Source;
  cached?: number;
  milliseconds?: number;
  /** The cost as run. Absent if a model has no prices. */
  cost?: Cost;
  warmCost?: Cost;
}

export interface ColumnResult {
  column: ComparisonColumn;
  /** The user's price overrides. */
  edits?: readonly EditedPrices[];
  trials: ScoredTrial[];
  /** The number of correct selections among the scorable trials. */
  correctCount: number;
  scoredCount: number;
  failed: number;
  /** Mean over the trials that did not fail; absent if there are none. */
  mean?: TrialMetrics;
}

export function computeTrialMetrics(summaries: readonly TrialSummary[], edits?: readonly EditedPrices[]): TrialMetrics {
  function computeFieldMean(getValue: (summary: TrialSummary) => number | undefined): number | undefined {
    const values = summaries.map(getValue);
    return values.every((value) => value !== undefined) ? computeMean(values) : undefined;
  }
  function computeMeanCost(cache?: CacheState): Cost | undefined {
    const costs = summaries.map(({ charges }) => computeChargesCost(charges, edits, cache));
    const mean = sumCosts(costs, 1 / costs.length);
    return mean.unpricedModels.length === 0 ? mean : undefined;
  }
  const usage = { requests: 0, prompt: 0, reusable: 0, output: 0 };
  for (const key of Object.keys(usage) as (keyof typeof usage)[])
    usage[key] = computeFieldMean((summary) => summary.usage[key]) ?? 0;
  return {
    usage,
    source: getLeastReliableSource(summaries.map(({ source }) => source)),
    cached: computeFieldMean(({ cached }) => cached),
    milliseconds: computeFieldMean(({ milliseconds }) => milliseconds),
    cost: computeMeanCost(),
    warmCost: computeMeanCost("warm"),
  };
}

/** Aggregates the trials of `column` that already have an entry in `summaries`. */
export function aggregateColumn(
  { prompts, endpoint }: Comparison,
  column: ComparisonColumn,
  summaries: ReadonlyMap<ComparisonTrial, TrialSummary>,
  edits?: readonly EditedPrices[],
): ColumnResult {
  const trials = column.trials.flatMap((trial): ScoredTrial[] => {
    const summary = summaries.get(trial);
    // Scoring the simulator's tool selection would measure its script, not a model.
    const gold = endpoint === SIMULATOR_ID ? undefined : prompts[trial.prompt]?.gold;
    return summary ? [{ trial, summary, isCorrect: isCorrectSelection(summary, gold) }] : [];
  });
  const finished = trials.flatMap(({ summary }) => (summary.failed ? [] : summary));
  return {
    column,
    edits,
    trials,
    correctCount: trials.filter(({ isCorrect }) => isCorrect).length,
    scoredCount: trials.filter(({ isCorrect }) => isCorrect !== undefined).length,
    failed: trials.length - finished.length,
    mean: finished.length > 0 ? computeTrialMetrics(finished, edits) : undefined,
  };
}

const listFormat = new Intl.ListFormat("en-GB");

function formatListConclusion(columnResults: readonly ColumnResult[]): string {
  if (columnResults.every(({ scoredCount }) => scoredCount === 0))
    return "No run could be scored. Each one failed, or its prompt expects a tool that is not in this catalog.";
  const scores = columnResults.map(
    ({ column, correctCount, scoredCount }) =>
      `${scoredCount > 0 ? `${formatCount(correctCount)} of ${formatCount(scoredCount)}` : "unknown"} for “${column.label}”`,
  );
  return `Picked the right tool: ${scores.join(", ")}.`;
}

/** Compares the cheapest of `columnResults` with the most expensive. Empty unless two of them have prices. */
function compareCosts(columnResults: readonly ColumnResult[]): string[] {
  const priced = columnResults.flatMap(({ column, mean }) =>
    mean?.cost?.total && mean.warmCost
      ? { label: column.label, asRun: mean.cost.total, warm: mean.warmCost.total }
      : [],
  );
  const [cheapest, ...others] = priced.sort((a, b) => a.asRun - b.asRun);
  const mostExpensive = others.at(-1);
  if (!cheapest || !mostExpensive) return [];
  const [asRun, warm] = (["asRun", "warm"] as const).map((key) =>
    describeSaving(computeSaving(cheapest[key], mostExpensive[key])),
  );
  if (asRun === describeSaving(0)) return [`“${cheapest.label}” and “${mostExpensive.label}” cost ${asRun}.`];
  return [`“${cheapest.label}” cost ${asRun} than “${mostExpensive.label}”, or ${warm} with a warm cache.`];
}

/** Columns that called no tool are not ranked, because their low cost is not a saving. */
function formatPromptConclusion(columnResults: readonly ColumnResult[]): string {
  const getCalledTools = ({ trials }: ColumnResult): string | undefined => trials[0]?.summary.called.at(-1)?.join(", ");
  const reached = columnResults.filter((columnResult) => columnResult.mean && getCalledTools(columnResult));
  if (reached.length === 0) return "No column finished with a tool call, so there is no saving to show.";
  const tools = new Set(reached.map(getCalledTools));
  const subject =
    reached.length === columnResults.length
      ? "Every column"
      : listFormat.format(reached.map(({ column }) => column.label));
  const selection =
    tools.size === 1 ? `${subject} called ${[...tools].join()}.` : "The columns called different tools.";

  // If a model has several columns, they are ranked among themselves, so that no saving mixes in another model's prices.
  const groups = [...Map.groupBy(columnResults, ({ column }) => column.setup.model).values()];
  const rankedGroups = groups.length === columnResults.length ? [columnResults] : groups;
  return [
    selection,
    ...rankedGroups.flatMap((group) => compareCosts(group.filter((each) => reached.includes(each)))),
  ].join(" ");
}

/** Summarizes a finished comparison. */
export function formatConclusion({ kind, endpoint }: Comparison, columnResults: readonly ColumnResult[]): string {
  const summaries = columnResults.flatMap(({ trials }) => trials.map(({ summary }) => summary));
  if (summaries.every(({ interrupted }) => interrupted))
    return "The comparison was interrupted before any run finished.";
  if (kind === "list" && endpoint === SIMULATOR_ID) return "The choice of tool is scored only on a live endpoint.";
  return kind === "list" ? formatListConclusion(columnResults) : formatPromptConclusion(columnResults);
}
