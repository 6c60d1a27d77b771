import type { SearchCandidate, TermMatch } from "./create-candidate-scorer";
import { getLexicon } from "./lexicon";
import type { ParsedQuery, QueryTerm } from "./parse-query";
import { FIT, isArgumentField, SIMILARITY } from "./weights";

/** 1 for a query of one or two words, approaching 0 as it grows. In a short query every word is significant. */
export function computeBrevity({ sequence }: ParsedQuery): number {
  return 1 / (1 + FIT.forgiveness * Math.max(0, sequence.length - 2));
}

function computeMatchQuality({ field, expansion }: TermMatch): number {
  return expansion.similarity * (field === "name" ? 1 : isArgumentField(field) ? FIT.inArguments : FIT.inProse);
}

/** The penalty for a tool that does not match this query term. */
function computeMissPenalty({ kind, text, expansions, literal }: QueryTerm): number {
  const factor = literal ? FIT.literal : 1;
  if (kind === "topic") {
    const covered = expansions[0]?.term.strengths.some((strength) => strength >= FIT.topicStrength);
    return factor * (covered ? FIT.otherTopic : FIT.foreignTopic);
  }
  if (kind !== "word") return 0;
  // A word in neither the catalog nor the lexicon is probably a value, such as a name or a city.
  const isKnownWord =
    getLexicon().knownTerms.has(text) || expansions.some(({ similarity }) => similarity >= SIMILARITY.typo);
  return factor * (isKnownWord ? FIT.knownWord : FIT.unknownWord);
}

/**
 * Whether the tool matches every word, or the first two: in "search Notion for the travel budget" the rest is a value.
 */
export function matchesKeyTerms({ sequence }: ParsedQuery, termMatches: TermMatch[]): boolean {
  const closeMatches = termMatches.filter(({ expansion }) => expansion.similarity >= SIMILARITY.typo);
  const matchesAll = (items: TermMatch[], queryTerms: QueryTerm[]): boolean =>
    queryTerms.every((queryTerm) => items.some((item) => item.queryTerm === queryTerm));
  const leadingTerms = sequence.slice(0, 2);
  const prominent = closeMatches.filter(
    ({ field, queryTerm }) => field === "name" || (queryTerm.kind === "word" && !isArgumentField(field)),
  );
  return (
    (sequence.length > 0 && matchesAll(closeMatches, sequence)) ||
    (leadingTerms.some(({ kind }) => kind === "word") && matchesAll(prominent, leadingTerms))
  );
}

/**
 * Whether the query has a subject and the tool matches only loose synonyms of its verbs. Most tools contain a verb such
 * as "start" or "perform", so that is no evidence for "launch rocket".
 */
export function matchesOnlyVerbSynonyms({ sequence }: ParsedQuery, { termMatches }: SearchCandidate): boolean {
  return (
    sequence.some(({ kind, literal }) => kind === "word" && !literal) &&
    termMatches.every(
      ({ queryTerm, expansion }) => queryTerm.kind === "action" && expansion.similarity < SIMILARITY.sameAction,
    )
  );
}

/**
 * Absolute relevance of a tool to `query`, from 0 to 1. The ranking score is only relative: the best accidental match
 * still ranks first. "Order pizza" matches an `order` argument, although no tool concerns food.
 */
export function computeFit(query: ParsedQuery, { termMatches, nameCovered }: SearchCandidate): number {
  if (matchesKeyTerms(query, termMatches)) return 1;
  const qualities = new Map(termMatches.map((item) => [item.queryTerm, computeMatchQuality(item)]));
  let support = 0;
  let penalty = 0;
  for (const queryTerm of query.queryTerms) {
    const quality = qualities.get(queryTerm) ?? 0;
    support += FIT.support[queryTerm.kind] * quality;
    penalty += computeMissPenalty(queryTerm) * Math.max(0, 1 - quality / FIT.inProse);
  }
  support += FIT.nameCovered * nameCovered ** 2;
  return support / (support + penalty * computeBrevity(query) + FIT.prior);
}
