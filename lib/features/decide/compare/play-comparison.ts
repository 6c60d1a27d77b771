import { createTrialRun, type Comparison, type ComparisonTrial } from "@/lib/core/document/comparison";
import type { TextsById } from "@/lib/core/json/chunks";
import type { ContentStore } from "@/lib/core/run/content-store";
import type { StopReason } from "@/lib/core/run/engine";
import { playRun, type PlayOptions } from "@/lib/core/run/play-run";
import type { Run, Turn } from "@/lib/core/run/run";
import type { RunView } from "@/lib/core/run/run-view";
import { createRandomId } from "@/lib/core/util/ids";
import { summarizeTrial, type TrialSummary } from "./summarize-trial";

export interface TrialResult {
  turns: Turn[];
  /** The texts that `turns` reference. */
  texts: TextsById;
  summary: TrialSummary;
  /** Why the trial ended at a search. */
  searchFailure?: string;
}

function isTrialComplete({ steps }: RunView, kind: Comparison["kind"]): boolean {
  const last = steps.findLast(({ state }) => state === "sent");
  const picked = kind === "list" && last?.calls.some((call) => call.kind === "tool");
  return picked || last?.outcome?.kind === "keeps-searching";
}

export async function playTrial(
  contentStore: ContentStore,
  initialRun: Run,
  kind: Comparison["kind"],
  playOptions: PlayOptions,
): Promise<TrialResult> {
  const until = (view: RunView): StopReason | undefined => (isTrialComplete(view, kind) ? "end" : undefined);
  const { run, view, texts, searchFailure } = await playRun(contentStore, initialRun, { ...playOptions, until });
  return { turns: run.turns, texts, summary: summarizeTrial(run, view), searchFailure };
}

/** Each trial stores its requests and replies in the document, which has a size limit. */
export const MAX_TRIALS = 1000;
/** A column is skipped after this many consecutive failures. */
const MAX_CONSECUTIVE_FAILURES = 3;

export function countTrials({
  prompts,
  repeats,
  columns,
}: Pick<Comparison, "prompts" | "repeats" | "columns">): number {
  return prompts.length * repeats * columns.length;
}

/**
 * Runs each prompt in every column before the next prompt, so that the columns of a canceled comparison stay
 * comparable.
 */
export async function* playComparison(
  comparison: Comparison,
  executeTrial: (run: Run, column: number, trial: ComparisonTrial) => Promise<TrialResult>,
): AsyncGenerator<TrialResult & { column: number; trial: ComparisonTrial }> {
  const failures = comparison.columns.map(() => 0);
  for (let repeat = 0; repeat < comparison.repeats; repeat++) {
    for (const prompt of comparison.prompts.keys()) {
      for (const [column, { setup }] of comparison.columns.entries()) {
        const failureCount = failures[column] ?? 0;
        if (failureCount >= MAX_CONSECUTIVE_FAILURES) continue;
        const trial = { id: createRandomId(12), prompt, turns: [] };
        const trialResult = await executeTrial(createTrialRun(comparison, setup, trial), column, trial);
        failures[column] = trialResult.summary.failed ? failureCount + 1 : 0;
        yield { ...trialResult, column, trial: { ...trial, turns: trialResult.turns } };
      }
    }
  }
}
