import type { Tool } from "@/lib/core/catalog/tool";
import { getCachedSearch } from "@/lib/core/run/search-scope";
import type { Embed } from "@/lib/core/search/embed-texts";
import { getAgentRankings, loadEvaluationSubject } from "@/lib/core/search/evaluation/create-subject";
import { evaluateQueries } from "@/lib/core/search/evaluation/evaluate-query";
import { formatRate, summarizeOutcomes } from "@/lib/core/search/evaluation/summarize-outcomes";
import type { ExternalRanking } from "@/lib/core/search/external/external-search";
import {
  getLexicalStrategy,
  isStrategy,
  STRATEGIES,
  type SavedQuery,
  type SearchSettings,
} from "@/lib/core/search/settings";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { buildSentence, formatNames, formatQuote, type Sentence } from "@/lib/core/util/sentence";

export interface RecallOptions {
  queries: readonly SavedQuery[];
  search: SearchSettings;
  externalRankings?: ExternalRanking[];
  /** Without it, the strategy "hybrid" is measured by its lexical ranking, and the result says so. */
  embed?: Embed;
}

export interface SearchRecall {
  /** From 0 to 1. Absent if no query could be scored. */
  recall?: number;
  /** The result, followed by the worst misses. */
  lines: Sentence[];
}

const MAX_LISTED_MISSES = 3;
const SEARCH_NAMES = { own: "your own search", agent: "the agent’s own search, as recorded" };

/**
 * Evaluates `externalRankings` if set, else the agent's recorded rankings, else `search.strategy`, with all of `tools`
 * deferred.
 */
export async function measureRecall(
  tools: readonly Tool[],
  { queries, search, externalRankings, embed }: RecallOptions,
): Promise<SearchRecall> {
  const builtInStrategy = embed ? search.strategy : getLexicalStrategy(search.strategy);
  const hybridNote =
    builtInStrategy === search.strategy || externalRankings
      ? ""
      : " Hybrid, the chosen search, was not measured: turn it on in the Search lab.";
  const labeled = queries.filter(({ gold }) => gold?.length);
  if (labeled.length === 0)
    return {
      lines: [
        buildSentence`Searches are assumed never to miss, since no saved query names the tools that it expects.${hybridNote}`,
      ],
    };
  const rankings = externalRankings ?? getAgentRankings(labeled);
  const strategy = externalRankings ? "own" : rankings.length > 0 ? "agent" : builtInStrategy;
  const subject = await loadEvaluationSubject(
    strategy,
    { tools, upFront: [] },
    { limit: search.limit, externalRankings: rankings, loadSearch: getCachedSearch, embed },
  );
  const outcomes = await evaluateQueries(subject, labeled);
  const { recall, queryCount } = summarizeOutcomes(outcomes);
  const name = isStrategy(strategy) ? `the built-in search “${STRATEGIES[strategy].label}”` : SEARCH_NAMES[strategy];
  if (recall === undefined)
    return {
      lines: [buildSentence`Searches are assumed never to miss, since no query could be scored for ${name}.`],
    };

  const unscoredCount = labeled.length - queryCount;
  const unscored = unscoredCount > 0 ? ` ${formatCount(unscoredCount)} more could not be scored.` : "";
  const misses = outcomes
    .filter(({ missed }) => missed.length > 0)
    .sort((a, b) => (a.recall ?? 0) - (b.recall ?? 0))
    .slice(0, MAX_LISTED_MISSES)
    .map(({ query, missed }) => buildSentence`${formatQuote(query, 70)} misses ${formatNames(missed)}.`);
  const count = formatPlural(queryCount, "saved query", "saved queries");
  const result = buildSentence`Recall is ${formatRate(recall)} for ${name}, measured on ${count}.${unscored} A miss costs another search.${hybridNote}`;
  return { recall, lines: [result, ...misses] };
}
