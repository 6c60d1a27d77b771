import { expandShorthand, getLexicon, getTopics } from "./lexicon";
import { RELATED_PREFIX_LENGTH, splitCompoundWord } from "./spelling";
import type { Field } from "./weights";
import { extractRuns, isStopWord, normalizeWord, splitRun, toTerm } from "./words";

/** A stem or topic with its postings. `tools`, `strengths` and `fields` are parallel arrays. */
export interface Term {
  text: string;
  /** The first spelling seen, for explanations. */
  word: string;
  rarity: number;
  /** Tool indexes in the catalog, ascending. */
  tools: number[];
  strengths: number[];
  /** For each tool, the highest-priority field that contains the term. */
  fields: Field[];
}

/** The terms derived from one alphanumeric run. */
export interface RunAnalysis {
  written: Term[];
  /** Its topics, shorthand expansions, and joined or split forms. */
  implied: Term[];
}

export interface Dictionary {
  terms: Map<string, Term>;
  /** Every spelling in the catalog, keyed by its first letter and by its first `RELATED_PREFIX_LENGTH` letters. */
  spellings: Map<string, Map<string, Term>>;
  analyzeText: (text: string) => RunAnalysis[];
  /** Splits compound names such as "airquality". Call it after all of the catalog's text has been analyzed. */
  splitCompoundNames: (names: RunAnalysis[], prose: Term[][]) => void;
}

/**
 * Creates a catalog's term dictionary. Each distinct run is split and stemmed once, which is the main indexing
 * optimization.
 */
export function createDictionary(): Dictionary {
  const { knownTerms } = getLexicon();
  const terms: Dictionary["terms"] = new Map();
  const spellings: Dictionary["spellings"] = new Map();
  const runCache = new Map<string, RunAnalysis>();

  function internTerm(text: string, word: string): Term {
    let term = terms.get(text);
    if (!term) terms.set(text, (term = { text, word, rarity: 0, tools: [], strengths: [], fields: [] }));
    return term;
  }

  function internSpelling(word: string): Term {
    const term = internTerm(toTerm(word), word);
    for (const prefix of [word.charAt(0), word.slice(0, RELATED_PREFIX_LENGTH)]) {
      spellings.set(prefix, (spellings.get(prefix) ?? new Map<string, Term>()).set(word, term));
    }
    return term;
  }

  function analyzeWords(words: string[]): RunAnalysis {
    const written = words.filter((word) => !isStopWord(word)).map(internSpelling);
    const expandedWords = words.flatMap((word) => expandShorthand(word) ?? []);
    const topics = [...new Set([...words, ...expandedWords].flatMap(getTopics))];
    return {
      written,
      implied: [...expandedWords.map(internSpelling), ...topics.map((topic) => internTerm(topic, topic.slice(1)))],
    };
  }

  function analyzeRun(run: string): RunAnalysis {
    let analysis = runCache.get(run);
    if (!analysis) {
      const words = splitRun(run).map(normalizeWord);
      runCache.set(run, (analysis = analyzeWords(words)));
      if (words.length === 2) analysis.implied.push(internSpelling(normalizeWord(run)));
    }
    return analysis;
  }

  function splitCompoundNames(names: RunAnalysis[], prose: Term[][]): void {
    const proseTerms = new Set<Term | undefined>();
    for (const words of prose) for (const term of words) proseTerms.add(term);
    const isWord = (word: string): boolean => {
      const text = toTerm(word);
      return knownTerms.has(text) || proseTerms.has(terms.get(text));
    };
    const partsByTerm = new Map<Term, Term[]>();
    for (const analysis of new Set(names)) {
      for (const term of analysis.written) {
        if (!partsByTerm.has(term)) {
          const { written, implied } = analyzeWords(isWord(term.word) ? [] : splitCompoundWord(term.word, isWord));
          partsByTerm.set(term, [...written, ...implied]);
        }
        analysis.implied.push(...(partsByTerm.get(term) ?? []));
      }
    }
  }

  return { terms, spellings, analyzeText: (text) => extractRuns(text).map(analyzeRun), splitCompoundNames };
}
