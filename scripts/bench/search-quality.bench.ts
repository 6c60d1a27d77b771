import { loadEmbedder } from "@/lib/cli/load-embedder";
import type { Tool } from "@/lib/core/catalog/tool";
import { loadCounter } from "@/lib/core/prompt/counter";
import { createBm25Search } from "@/lib/core/search/bm25-search";
import { createEvaluationSubject } from "@/lib/core/search/evaluation/create-subject";
import { evaluateQueries } from "@/lib/core/search/evaluation/evaluate-query";
import { formatRate, summarizeOutcomes, type EvaluationSummary } from "@/lib/core/search/evaluation/summarize-outcomes";
import { createHybridSearch } from "@/lib/core/search/hybrid-search";
import { createRankedSearch } from "@/lib/core/search/ranked-search";
import type { SavedQuery } from "@/lib/core/search/settings";
import type { AsyncToolSearch } from "@/lib/core/search/tool-search";
import { formatCount } from "@/lib/core/util/numbers";
import type { Benchmark } from "./benchmark";
import { createMiniSearch, readSearchSet } from "./search-fixtures";

const RECALL_TARGETS = { metatool: 0.7, "bfcl-live": 0.885, "seal-tools": 0.95 };
const HYBRID_RECALL_TARGETS: Record<string, number> = { metatool: 0.8, "bfcl-live": 0.92, "seal-tools": 0.97 };
/** The ranking weights and the fusion were tuned on the first queries of each large set, so those are excluded. */
const TUNING_QUERY_COUNT = 300;
const LIMIT = 5;
const MAX_RECALL_LOSS = 0.02;

/** Wraps `search` to load all top five matches, including low-scoring ones. */
function withFullTopFive(search: AsyncToolSearch): AsyncToolSearch {
  return async (query, options) => ({
    matches: (await search(query, { ...options, runnersUp: LIMIT })).matches
      .slice(0, LIMIT)
      .map((match) => ({ ...match, loads: true })),
  });
}

async function evaluateSearches(
  tools: Tool[],
  queries: SavedQuery[],
): Promise<Record<"ours" | "full" | "hybrid" | "fullHybrid" | "bm25" | "mini", EvaluationSummary>> {
  const counter = await loadCounter("glm");
  const evaluateSearch = async (search: AsyncToolSearch): Promise<EvaluationSummary> => {
    const subject = createEvaluationSubject({ tools, upFront: [] }, search, LIMIT, (tool) => counter.tool(tool).tokens);
    return summarizeOutcomes(await evaluateQueries(subject, queries));
  };
  const ours = createRankedSearch(tools);
  const hybrid = createHybridSearch(tools, ours, await loadEmbedder(tools));
  return {
    hybrid: await evaluateSearch(hybrid),
    fullHybrid: await evaluateSearch(withFullTopFive(hybrid)),
    ours: await evaluateSearch(ours),
    full: await evaluateSearch(withFullTopFive(ours)),
    bm25: await evaluateSearch(createBm25Search(tools)),
    mini: await evaluateSearch(createMiniSearch(tools)),
  };
}

export const benchmark: Benchmark = async ({ dataDirectory, reportResult }) => {
  for (const name of [...Object.keys(RECALL_TARGETS), "mcp-servers"]) {
    const target = RECALL_TARGETS[name as keyof typeof RECALL_TARGETS] as number | undefined;
    const { tools, queries } = await readSearchSet(dataDirectory, name);
    const { ours, full, hybrid, fullHybrid, bm25, mini } = await evaluateSearches(
      tools,
      queries.slice(target ? TUNING_QUERY_COUNT : 0),
    );
    const reportRow = (
      what: string,
      summary: EvaluationSummary,
      formatSummary: (summary: EvaluationSummary) => string,
      goal?: string,
      met?: boolean,
    ): void =>
      reportResult({
        what: `${name}: ${what}`,
        value: formatSummary(summary),
        peer: `BM25 ${formatSummary(bm25)}, MiniSearch ${formatSummary(mini)}`,
        target: goal,
        met,
      });

    if (target) {
      const formatRecall = (summary: EvaluationSummary): string => formatRate(summary.recall);
      const recallLoss = (full.recall ?? 0) - (ours.recall ?? 0);
      reportRow("recall in the top five", full, formatRecall, formatRate(target), (full.recall ?? 0) >= target);
      reportRow("recall of what loads", ours, formatRecall, "within 2 points", recallLoss <= MAX_RECALL_LOSS);
      const hybridTarget = HYBRID_RECALL_TARGETS[name] ?? 1;
      const isHybridMet = (fullHybrid.recall ?? 0) >= hybridTarget;
      reportRow("hybrid recall in the top five", fullHybrid, formatRecall, formatRate(hybridTarget), isHybridMet);
      reportRow("hybrid recall of what loads", hybrid, formatRecall);
    } else {
      const expectedHitCount = queries.length - ours.unfit;
      const countHits = ({ hitRate = 0 }: EvaluationSummary): number => Math.round(hitRate * expectedHitCount);
      const formatHits = (each: EvaluationSummary): string => `${countHits(each)} of ${expectedHitCount}`;
      const formatEmpty = (each: EvaluationSummary): string => `${each.unfitEmpty} of ${each.unfit}`;
      for (const [prefix, summary] of [
        ["", ours],
        ["hybrid: ", hybrid],
      ] as const) {
        reportRow(`${prefix}queries that load a right tool`, summary, formatHits, "39", countHits(summary) >= 39);
        reportRow(`${prefix}nothing where no tool fits`, summary, formatEmpty, "7", summary.unfitEmpty >= 7);
      }
    }
    const formatTokens = ({ tokens = 0 }: EvaluationSummary): string => formatCount(tokens);
    reportRow("tokens loaded for each query", ours, formatTokens);
    reportRow("tokens that hybrid loads for each query", hybrid, formatTokens);
  }
};
