import Papa from "papaparse";
import type { Comparison } from "@/lib/core/document/comparison";
import { computeTrialMetrics, type ColumnResult } from "./column-results";

/** Papa Parse's default pattern misses multiline formulas. */
const FORMULA = /^[=+\-@\t\r]/;

const formatCsvDollars = (amount?: number): string | undefined => amount?.toFixed(8);

/**
 * Writes one row per trial, with unknown values as empty cells. The byte order mark makes Excel read the file as UTF-8.
 */
export function writeCsv({ prompts, endpoint }: Comparison, columnResults: readonly ColumnResult[]): string {
  const rows = columnResults.flatMap(({ column, edits, trials }) => {
    const repeats = new Map<number, number>();
    return trials.map(({ trial, summary, isCorrect }) => {
      const repeat = (repeats.get(trial.prompt) ?? 0) + 1;
      repeats.set(trial.prompt, repeat);
      const metrics = summary.usage.requests > 0 ? computeTrialMetrics([summary], edits) : undefined;
      return {
        column: column.label,
        endpoint,
        model: column.setup.model,
        surface: column.setup.surface,
        prompt: prompts[trial.prompt]?.query,
        repeat,
        expected: prompts[trial.prompt]?.gold?.join(" "),
        called: summary.called.flat().join(" "),
        right: isCorrect,
        requests: trial.turns.length,
        prompt_tokens: metrics?.usage.prompt,
        cached_tokens: metrics?.cached,
        output_tokens: metrics?.usage.output,
        cost_usd: formatCsvDollars(metrics?.cost?.total),
        warm_cache_cost_usd: formatCsvDollars(metrics?.warmCost?.total),
        latency_ms: summary.milliseconds,
        source: metrics?.source,
        problem: summary.problem && `${summary.problem.title}. ${summary.problem.detail}`,
      };
    });
  });
  return `\uFEFF${Papa.unparse(rows, { escapeFormulae: FORMULA })}\r\n`;
}
