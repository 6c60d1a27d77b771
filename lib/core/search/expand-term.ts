import type { Term } from "./dictionary";
import { getLexicon } from "./lexicon";
import { getCommonPrefixLength, isTypo, RELATED_PREFIX_LENGTH } from "./spelling";
import type { TermIndex } from "./term-index";
import { RANKING, SIMILARITY } from "./weights";

/** A catalog term that can match a query word. */
export interface TermExpansion {
  term: Term;
  /** 1 for the word itself; less for a synonym or a near spelling. */
  similarity: number;
  /** `similarity` times the term's rarity. */
  weightedRarity: number;
}

/** Returns the catalog terms that can match `word`. Its exact term comes first, if the catalog has it. */
export function expandTerm(index: TermIndex, word: string, text: string): TermExpansion[] {
  const { sameActions, synonyms, actions, knownTerms } = getLexicon();
  const exactTerm = index.terms.get(text);
  const similarityByTerm = new Map<Term, number>(exactTerm ? [[exactTerm, 1]] : []);
  const addExpansion = (term: Term | undefined, similarity: number): void => {
    if (term && similarity > (similarityByTerm.get(term) ?? 0)) similarityByTerm.set(term, similarity);
  };

  for (const same of sameActions.get(text) ?? []) addExpansion(index.terms.get(same), SIMILARITY.sameAction);
  for (const synonym of synonyms.get(text) ?? []) {
    addExpansion(
      index.terms.get(synonym),
      actions.has(text) && actions.has(synonym) ? SIMILARITY.action : SIMILARITY.synonym,
    );
  }
  if (/^\p{L}{3,}$/u.test(word)) {
    if (!exactTerm && !knownTerms.has(text)) {
      index.spellings.get(word.charAt(0))?.forEach((term, spelling) => {
        if (isTypo(word, spelling)) addExpansion(term, SIMILARITY.typo);
      });
    }
    // Related words with different stems, such as "finance" and "financial".
    index.spellings.get(word.slice(0, RELATED_PREFIX_LENGTH))?.forEach((term, spelling) => {
      const prefixLength = getCommonPrefixLength(word, spelling);
      if (
        prefixLength >= 6 ||
        (prefixLength >= RELATED_PREFIX_LENGTH && prefixLength >= Math.min(text.length, term.text.length))
      ) {
        addExpansion(term, SIMILARITY.prefix * Math.min(1, prefixLength / Math.max(text.length, term.text.length)));
      }
    });
  }

  return [...similarityByTerm].map(([term, similarity]): TermExpansion => {
    const excess = exactTerm ? Math.max(0, term.rarity - exactTerm.rarity) : 0;
    return { term, similarity, weightedRarity: similarity * (term.rarity - RANKING.rarityCap * excess) };
  });
}
