import { sortIssuesBySeverity, type AuditIssue } from "@/lib/core/search/evaluation/audit-tool";
import {
  explainMisses,
  hasProblem,
  searchDeferred,
  type EvaluationSubject,
  type QueryOutcome,
} from "@/lib/core/search/evaluation/evaluate-query";
import { buildScoreTable, type ScoredSearch } from "@/lib/core/search/evaluation/score-table";
import { compareOutcomes, describeChanges } from "@/lib/core/search/evaluation/summarize-outcomes";
import { EVALUATED_STRATEGIES, type EvaluatedStrategy } from "@/lib/core/search/settings";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { formatTable, stripControlCharacters } from "./terminal-output";

const EXTRA_MATCH_COUNT = 3;

function formatLines(texts: string[]): string {
  return texts.map((text) => `${stripControlCharacters(text)}\n`).join("");
}

export async function formatMatches(
  query: string,
  strategy: EvaluatedStrategy,
  subject: EvaluationSubject,
): Promise<string> {
  const { matches, error } = await searchDeferred(subject, query, EXTRA_MATCH_COUNT);
  const heading = `${EVALUATED_STRATEGIES[strategy].label}: ${query}`;
  if (matches.length === 0) return formatLines([heading, error ?? "No tool matches."]);
  const rows = matches.map(({ name, loads, score, why }) => [
    ...[name, loads ? "yes" : "no", score.toFixed(1)],
    ...[formatCount(subject.getTokenCount(name)), why.join(", ")],
  ]);
  return (
    formatLines(error ? [heading, error] : [heading]) +
    formatTable([["Tool", "Loads", "Score", "Tokens", "Why"], ...rows])
  );
}

/** Formats each query that has a miss, an irrelevant result or an error, or that has no `gold` tools. */
export async function formatMisses(subject: EvaluationSubject, outcomes: QueryOutcome[]): Promise<string> {
  const lines: string[] = [];
  for (const outcome of outcomes.filter((each) => hasProblem(each) || !each.gold)) {
    const { query, gold, loaded, missed, error, unscored } = outcome;
    const verb = gold?.length === 0 && loaded.length > 0 ? "no tool fits, but it loads" : "loads";
    lines.push(query, unscored ? `  not scored: ${error}` : `  ${verb} ${loaded.join(", ") || "nothing"}`);
    if (error && !unscored && missed.length === 0) lines.push(`  ${error}`);
    for (const { name, rank, reason } of await explainMisses(subject, outcome))
      lines.push(`  misses ${name}${rank ? ` (rank ${rank})` : ""}: ${reason}`);
  }
  return formatLines(lines);
}

export function formatSummaries(searches: ScoredSearch[]): string {
  const { columns, rows, notes } = buildScoreTable(searches);
  const table = rows.map(({ strategy, cells }) => [EVALUATED_STRATEGIES[strategy].label, ...cells]);
  const count = formatPlural(searches[0]?.outcomes.length ?? 0, "query", "queries");
  return formatTable([columns, ...table]) + formatLines([`${count}. Tokens are estimated.`, ...notes]);
}

export function formatChanges(before: QueryOutcome[], after: QueryOutcome[]): string {
  const changes = compareOutcomes(before, after);
  return formatLines([
    describeChanges(before, after),
    ...changes.map(({ query, verdict, gained, lost }) =>
      [`  ${verdict}: ${query}`, ...gained.map((name) => `+${name}`), ...lost.map((name) => `-${name}`)].join("  "),
    ),
  ]);
}

export function formatAuditIssues(issues: AuditIssue[]): string {
  if (issues.length === 0) return "No tool is hard to find or easily confused.\n";
  const sorted = sortIssuesBySeverity(issues);
  return formatLines(
    sorted.flatMap(({ kind, name, query, reason }) => [`${name} is ${kind} ("${query}")`, `  ${reason}`]),
  );
}
