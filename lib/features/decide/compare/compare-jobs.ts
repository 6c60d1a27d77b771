import { embedOnServer } from "@/lib/browser/worker/server-embedder";
import { contentStore } from "@/lib/browser/worker/shared-content-store";
import type { UsageTotals } from "@/lib/core/cost/usage-totals";
import type { Comparison } from "@/lib/core/document/comparison";
import type { TextsById } from "@/lib/core/json/chunks";
import type { Target } from "@/lib/core/providers/target";
import type { PendingTurn } from "@/lib/core/run/engine";
import type { RunContext } from "@/lib/core/run/read-branch";
import type { Run } from "@/lib/core/run/run";
import type { Setup } from "@/lib/core/run/setup";
import type { Send } from "@/lib/core/transport/send-request";
import { getTokenizedRunView } from "@/lib/features/decide/tokens-jobs";
import { forecastTrial } from "./forecast";
import { playTrial, type TrialResult } from "./play-comparison";
import { summarizeTrial, type TrialSummary } from "./summarize-trial";

interface TrialJobContext extends RunContext {
  kind: Comparison["kind"];
  /** The ids of the texts that the page already has, which are not transferred again. */
  cachedTextIds: string[];
}

/** `send` runs on the page, which has the access token and the rate limiter. */
export async function executeTrial(
  run: Run,
  context: TrialJobContext,
  send: Send<string | Blob>,
  reportPendingTurn: (run: Run, pendingTurn: PendingTurn) => void,
): Promise<TrialResult> {
  const cachedIds = new Set(context.cachedTextIds);
  const omitCachedTexts = (texts: TextsById): TextsById =>
    Object.fromEntries(Object.entries(texts).filter(([id]) => !cachedIds.has(id)));
  const onPendingTurn = async (currentRun: Run, { turn, texts }: PendingTurn): Promise<void> =>
    reportPendingTurn(currentRun, { turn, texts: omitCachedTexts(texts) });
  const search = { ...context.search, embed: embedOnServer };
  const result = await playTrial(contentStore, run, context.kind, { ...context, search, send, onPendingTurn });
  return { ...result, texts: omitCachedTexts(result.texts) };
}

export async function summarizeRuns(runs: Run[], context: RunContext): Promise<TrialSummary[]> {
  const summaries: TrialSummary[] = [];
  for (const run of runs) summaries.push(summarizeTrial(run, await getTokenizedRunView(run, context)));
  return summaries;
}

export function getTrialForecast(
  setup: Setup,
  kind: Comparison["kind"],
  context: RunContext,
  observedTarget?: Target,
): Promise<{ usage: UsageTotals; target: Target }> {
  return forecastTrial(contentStore, setup, kind, context, observedTarget);
}
