import {
  formatAuditIssues,
  formatChanges,
  formatMatches,
  formatMisses,
  formatSummaries,
} from "@/lib/cli/output/format-search-report";
import { stripControlCharacters } from "@/lib/cli/output/terminal-output";
import { applyConfig, readCatalogFiles, readInput } from "@/lib/cli/read-input";
import { parseSearchOptions, type SearchCommandOptions } from "@/lib/cli/search-options";
import type { ParsedCatalog } from "@/lib/core/catalog/import/read-catalog";
import { formatImportWarning } from "@/lib/core/catalog/problems/problem";
import type { Tool } from "@/lib/core/catalog/tool";
import { loadCounter } from "@/lib/core/prompt/counter";
import { getModelFamily } from "@/lib/core/providers/providers";
import { getCachedSearch } from "@/lib/core/run/search-scope";
import { auditTool } from "@/lib/core/search/evaluation/audit-tool";
import { getAgentRankings, loadEvaluationSubject } from "@/lib/core/search/evaluation/create-subject";
import {
  evaluateQueries,
  evaluateQuery,
  type EvaluationSubject,
  type QueryOutcome,
} from "@/lib/core/search/evaluation/evaluate-query";
import { readQueries } from "@/lib/core/search/evaluation/read-queries";
import { describeUnscored } from "@/lib/core/search/evaluation/score-table";
import { formatRate, summarizeOutcomes } from "@/lib/core/search/evaluation/summarize-outcomes";
import type { ExternalRanking } from "@/lib/core/search/external/external-search";
import { createRankingFetcher } from "@/lib/core/search/external/fetch-external-ranking";
import { readResults } from "@/lib/core/search/external/read-results";
import { getRankingStrategy, STRATEGY_IDS, type EvaluatedStrategy } from "@/lib/core/search/settings";
import type { Result } from "@/lib/core/util/result";

export { help } from "@/lib/cli/search-options";

async function parseInputFile<Value>(path: string, parseText: (text: string) => Result<Value>): Promise<Value> {
  const result = parseText(await readInput(path));
  if (!result.ok) throw new Error(`${path === "-" ? "Standard input" : path}: ${result.error}`);
  return result.value;
}

/** Loads the external search's rankings from --results or --url. Returns undefined if neither is set. */
async function loadExternalRankings(
  { results, address, limit, seconds }: SearchCommandOptions,
  queries: string[],
): Promise<ExternalRanking[] | undefined> {
  if (!address) return results === undefined ? undefined : parseInputFile(results, readResults);
  const requestRanking = createRankingFetcher(address, { limit, seconds });
  const rankings: ExternalRanking[] = [];
  for (const query of new Set(queries)) rankings.push(await requestRanking(query));
  return rankings;
}

/** A failed search fails --min-recall: recall over only some of the queries would let an unavailable search pass. */
function computeExitCode(outcomes: QueryOutcome[], minRecall: number | undefined): number {
  const unscoredNote = describeUnscored(outcomes, outcomes.length);
  if (unscoredNote) console.error(stripControlCharacters(unscoredNote));
  const { recall, queryCount } = summarizeOutcomes(outcomes);
  // A mean of fractions can fall short of an equal minimum by a rounding error.
  if (minRecall !== undefined && recall !== undefined && recall + 1e-9 < minRecall) {
    console.error(`Recall is ${formatRate(recall)}, below the minimum of ${formatRate(minRecall)}.`);
    return 1;
  }
  const hasFailedSearch = outcomes.some(({ unscored }) => unscored === "search failed");
  if (minRecall === undefined) return hasFailedSearch && queryCount === 0 ? 2 : 0;
  return hasFailedSearch || recall === undefined ? 2 : 0;
}

function printJsonLines(values: object[]): void {
  for (const value of values) console.log(JSON.stringify(value));
}

export async function executeCommand(args: string[]): Promise<number> {
  const options = await parseSearchOptions(args);
  const { strategy, limit, minRecall, json } = options;
  const catalog = applyConfig(await readCatalogFiles(options.catalogs), options.config);
  // Print import warnings: a tool that was skipped, renamed or on an unread page would otherwise look like a search
  // miss.
  for (const warning of catalog.notices) {
    if (warning.severity !== "info" || warning.rule === "shared-name")
      console.error(stripControlCharacters(formatImportWarning(warning)));
  }
  const queries = options.queries === undefined ? [] : await parseInputFile(options.queries, readQueries);
  if (minRecall !== undefined && !queries.some(({ gold }) => gold?.length)) {
    throw new Error('--min-recall needs --queries with expected tools in "gold".');
  }
  const counter = json ? undefined : await loadCounter(getModelFamily(options.model));
  const externalRankings = await loadExternalRankings(options, [
    ...options.query,
    ...queries.map(({ query }) => query),
  ]);
  const agent = getAgentRankings(queries);
  const getToolTokenCount = counter && ((tool: Tool): number => counter.tool(tool).tokens);
  // The model is downloaded only if its strategy is named, so --compare alone omits it.
  const embed =
    strategy === "hybrid" ? await (await import("@/lib/cli/load-embedder")).loadEmbedder(catalog.tools) : undefined;
  const createSubjectForStrategy = (parsedCatalog: ParsedCatalog, id: EvaluatedStrategy): Promise<EvaluationSubject> =>
    loadEvaluationSubject(id, parsedCatalog, {
      limit,
      loadSearch: getCachedSearch,
      embed,
      countToolTokens: getToolTokenCount,
      externalRankings: id === "own" ? externalRankings : agent,
    });

  const scoredStrategy: EvaluatedStrategy = externalRankings ? "own" : strategy;
  const subject = await createSubjectForStrategy(catalog, scoredStrategy);
  const outcomes = await evaluateQueries(subject, queries);
  const unlabeledOutcomes = await evaluateQueries(
    subject,
    options.query.map((query) => ({ query })),
  );
  const sections: string[] = [];
  if (json) {
    // These lines are what a run would load, so they use the hints that a score holds out.
    const results = await Array.fromAsync([...unlabeledOutcomes, ...outcomes], (outcome) =>
      outcome.hintedTools || outcome.unscored ? evaluateQuery(subject, { query: outcome.query }) : outcome,
    );
    printJsonLines(results.map(({ query, loaded, error }) => ({ query, tools: loaded, error })));
  } else {
    const builtInStrategies: EvaluatedStrategy[] = options.compare
      ? STRATEGY_IDS.filter((id) => id !== "hybrid" || embed)
      : externalRankings
        ? [strategy, "bm25"]
        : [strategy];
    const subjects = new Map<EvaluatedStrategy, EvaluationSubject>();
    for (const id of new Set<EvaluatedStrategy>([
      ...builtInStrategies,
      scoredStrategy,
      ...(agent.length > 0 ? ["agent" as const] : []),
    ])) {
      subjects.set(id, id === scoredStrategy ? subject : await createSubjectForStrategy(catalog, id));
    }
    for (const query of options.query) {
      for (const [id, each] of subjects) if (id !== "agent") sections.push(await formatMatches(query, id, each));
    }
    if (queries.length > 0) {
      const searches = await Array.fromAsync(subjects, async ([id, each]) => ({
        strategy: id,
        outcomes: id === scoredStrategy ? outcomes : await evaluateQueries(each, queries),
      }));
      sections.push(await formatMisses(subject, outcomes), formatSummaries(searches));
    }
    if (options.before !== undefined) {
      const previousCatalog = applyConfig(await readCatalogFiles([options.before]), options.config);
      const previousSubject = await createSubjectForStrategy(previousCatalog, strategy);
      sections.push(formatChanges(await evaluateQueries(previousSubject, queries), outcomes));
    }
  }
  if (options.audit) {
    const auditStrategy = getRankingStrategy(strategy, true);
    const auditSubject = await createSubjectForStrategy(catalog, auditStrategy);
    const issues = (await Array.fromAsync(catalog.tools, (tool) => auditTool(auditSubject, tool))).flatMap(
      (issue) => issue ?? [],
    );
    if (auditStrategy !== strategy) console.error(`--audit uses the strategy ${auditStrategy}, not ${strategy}.`);
    if (json) printJsonLines(issues);
    else sections.push(formatAuditIssues(issues));
  }
  if (!json) console.log(sections.filter(Boolean).join("\n").trimEnd());

  return computeExitCode([...unlabeledOutcomes, ...outcomes], minRecall);
}
