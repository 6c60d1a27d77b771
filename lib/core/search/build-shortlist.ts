import type { ParsedQuery } from "./parse-query";
import { findTopIndexes } from "./tool-search";

const CANDIDATES_PER_CLAUSE = 6;

/**
 * The only pass over the whole catalog. Returns the indexes of the top-scoring tools for `query` and for each of its
 * clauses.
 */
export function buildShortlist(
  query: ParsedQuery,
  toolCount: number,
  count: number,
  isAllowed: (toolIndex: number) => boolean,
): number[] {
  const total = new Float32Array(toolCount);
  const clauses = Array.from(
    { length: query.clauseCount > 1 ? query.clauseCount : 0 },
    () => new Float32Array(toolCount),
  );
  const best = new Float32Array(toolCount);
  for (const queryTerm of query.queryTerms) {
    if (queryTerm.expansions.length === 0) continue;
    const targets = [total, ...clauses.filter((_, clause) => queryTerm.clauses.has(clause))];
    best.fill(0);
    for (const { term, weightedRarity } of queryTerm.expansions) {
      const { tools, strengths } = term;
      const weight = queryTerm.weight * weightedRarity;
      for (let postingIndex = 0; postingIndex < tools.length; postingIndex++) {
        // A query term counts once per tool, by its best expansion.
        const toolIndex = tools[postingIndex] as number;
        const gain = weight * (strengths[postingIndex] as number) - (best[toolIndex] as number);
        if (gain <= 0) continue;
        (best[toolIndex] as number) += gain;
        for (let target = 0; target < targets.length; target++) {
          ((targets[target] as Float32Array)[toolIndex] as number) += gain;
        }
      }
    }
  }
  const topByClause = clauses.flatMap((scores) => findTopIndexes(scores, CANDIDATES_PER_CLAUSE, isAllowed));
  return [...new Set([...findTopIndexes(total, count, isAllowed), ...topByClause])];
}
