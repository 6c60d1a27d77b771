import type { Term } from "./dictionary";
import type { TermExpansion } from "./expand-term";
import { getLexicon } from "./lexicon";
import type { ParsedQuery, QueryTerm } from "./parse-query";
import { findSortedIndex, type TermIndex, type ToolTermSequences } from "./term-index";
import { RANKING, TERM_KIND_WEIGHTS, type Field } from "./weights";

/** How a tool matches one query term. */
export interface TermMatch {
  queryTerm: QueryTerm;
  expansion: TermExpansion;
  field: Field;
  strength: number;
  points: number;
}

export interface SearchCandidate {
  toolIndex: number;
  termMatches: TermMatch[];
  /** The fraction of the tool's name that the query covers. */
  nameCovered: number;
  /** Score multiplier for signals that BM25 ignores: word order, and coverage of the name and description. */
  boost: number;
}

function collectTermMatches(queryTerms: QueryTerm[], toolIndex: number): TermMatch[] {
  const termMatches: TermMatch[] = [];
  for (const queryTerm of queryTerms) {
    let best: TermMatch | undefined;
    let sum = 0;
    for (const expansion of queryTerm.expansions) {
      const postingIndex = findSortedIndex(expansion.term.tools, toolIndex);
      if (postingIndex < 0) continue;
      const strength = expansion.term.strengths[postingIndex] as number;
      const points = queryTerm.weight * expansion.weightedRarity * strength;
      sum += points;
      if (points > (best?.points ?? 0))
        best = { queryTerm, expansion, field: expansion.term.fields[postingIndex] as Field, strength, points };
    }
    if (!best) continue;
    best.points += RANKING.otherExpansions * (sum - best.points);
    termMatches.push(best);
  }
  return termMatches;
}

/** Creates the detailed scorer for one shortlisted tool. It is too slow to run on the whole catalog. */
export function createCandidateScorer(
  termIndex: TermIndex,
  { queryTerms, sequence }: ParsedQuery,
): (toolIndex: number) => SearchCandidate {
  const { common } = getLexicon();
  const similarityByTerm = new Map<Term, number>();
  for (const { term, similarity } of queryTerms.flatMap(({ expansions }) => expansions)) {
    similarityByTerm.set(term, Math.max(similarity, similarityByTerm.get(term) ?? 0));
  }
  const successors = new Map<Term, Set<Term | undefined>>();
  for (const [offset, queryTerm] of sequence.entries()) {
    const [first, second] = [queryTerm.expansions[0]?.term, sequence[offset + 1]?.expansions[0]?.term];
    if (first && second) successors.set(first, (successors.get(first) ?? new Set<Term>()).add(second));
  }

  function computeCoverage(terms: Term[]): number {
    let coveredWeight = 0;
    let totalWeight = 0;
    for (const term of terms) {
      if (/^\d/.test(term.text)) continue;
      const weight = term.rarity * (common.has(term.text) ? TERM_KIND_WEIGHTS.common : 1);
      totalWeight += weight;
      coveredWeight += weight * (similarityByTerm.get(term) ?? 0);
    }
    return coveredWeight / (totalWeight || 1);
  }

  function countBigramMatches(terms: Term[]): number {
    return new Set(terms.filter((term, offset) => successors.get(term)?.has(terms[offset + 1]))).size;
  }

  return (toolIndex) => {
    const { name, prose } = termIndex.sequences[toolIndex] as ToolTermSequences;
    const nameCovered = computeCoverage(name);
    const boost =
      1 +
      RANKING.nameCovered * nameCovered ** 2 +
      (RANKING.namePhrase * countBigramMatches(name)) / Math.max(1, name.length - 1) +
      RANKING.descriptionCovered * Math.max(...prose.map(computeCoverage)) +
      RANKING.descriptionPhrase * Math.log1p(Math.max(...prose.map(countBigramMatches)));
    return { toolIndex, termMatches: collectTermMatches(queryTerms, toolIndex), nameCovered, boost };
  };
}
