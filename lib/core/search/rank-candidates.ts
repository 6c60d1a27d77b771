import type { SearchCandidate } from "./create-candidate-scorer";
import type { QueryTerm } from "./parse-query";
import { RANKING } from "./weights";

export interface RankedCandidate extends SearchCandidate {
  score: number;
}

/**
 * Greedy selection of the best `count` candidates. Terms that a selected tool matches are down-weighted, so a request
 * with three steps gets a tool for each rather than three tools for its longest step.
 */
export function rankCandidates(candidates: SearchCandidate[], clauseCount: number, count: number): RankedCandidate[] {
  const remainingWeights = new Map<QueryTerm, number>();
  const byClause = new Float64Array(clauseCount);

  /** Returns the points for the whole query, and writes the points per clause to `byClause`. */
  function sumPoints({ termMatches, boost }: SearchCandidate): number {
    let total = 0;
    byClause.fill(0);
    for (const { queryTerm, points } of termMatches) {
      const gain = points * boost * (remainingWeights.get(queryTerm) ?? 1);
      total += gain;
      for (const clause of queryTerm.clauses) (byClause[clause] as number) += gain;
    }
    return total;
  }

  let maxByClause = new Float64Array(clauseCount);
  for (const candidate of candidates) {
    sumPoints(candidate);
    maxByClause = maxByClause.map((clauseMax, clause) => Math.max(clauseMax, byClause[clause] as number));
  }
  const highest = Math.max(...maxByClause);
  let clauseBoosts = maxByClause.map((clauseMax) => (clauseMax > 0 ? (highest / clauseMax) ** RANKING.clauseLift : 0));

  function scoreCandidate(candidate: SearchCandidate): number {
    const total = sumPoints(candidate);
    let bestClause = 0;
    for (let clause = 0; clause < clauseCount; clause++) {
      bestClause = Math.max(bestClause, (clauseBoosts[clause] as number) * (byClause[clause] as number));
    }
    return (1 - RANKING.clause) * total + RANKING.clause * bestClause;
  }

  const pool = [...candidates];
  const ranked: RankedCandidate[] = [];
  while (pool.length > 0 && ranked.length < count) {
    const scores = pool.map(scoreCandidate);
    const best = Math.max(...scores);
    const [selected] = pool.splice(scores.indexOf(best), 1) as [SearchCandidate];
    ranked.push({ ...selected, score: best });
    if (clauseCount > 1) {
      sumPoints(selected);
      const getClauseCoverage = (clause: number): number => (byClause[clause] as number) / (maxByClause[clause] || 1);
      clauseBoosts = clauseBoosts.map(
        (clauseBoost, clause) => clauseBoost * (1 - RANKING.matchedClausePenalty * getClauseCoverage(clause) ** 2),
      );
    }
    for (const { queryTerm, expansion, strength } of selected.termMatches) {
      const penalty = RANKING.matchedTermPenalty * Math.min(1, expansion.similarity * strength);
      remainingWeights.set(queryTerm, (remainingWeights.get(queryTerm) ?? 1) * (1 - penalty));
    }
  }
  return ranked;
}
