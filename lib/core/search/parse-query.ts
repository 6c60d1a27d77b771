import { expandTerm, type TermExpansion } from "./expand-term";
import { expandShorthand, getLexicon, getTopics } from "./lexicon";
import { detectValueKinds, findIdentifierRuns, findQuotedRuns, splitClauses, stripUrlSyntax } from "./query-text";
import { splitCompoundWord } from "./spelling";
import type { TermIndex } from "./term-index";
import { QUERY, SIMILARITY, TERM_KIND_WEIGHTS } from "./weights";
import { extractRuns, isStopWord, normalizeWord, splitRun, toTerm } from "./words";

/** One term of a query, with the catalog terms that can match it. */
export interface QueryTerm {
  /** As the user wrote it. */
  source: string;
  /** The normalized term, which may be absent from the catalog. */
  text: string;
  kind: keyof typeof TERM_KIND_WEIGHTS;
  /** Formatted like a value: quoted, inside an identifier, or capitalized in mid-sentence. */
  literal: boolean;
  /** Occurs only inside paths, slugs or addresses, so it does not name a system. */
  inIdentifier: boolean;
  weight: number;
  expansions: TermExpansion[];
  clauses: Set<number>;
  occurrenceCount: number;
}

export interface ParsedQuery {
  queryTerms: QueryTerm[];
  /** The words in order, for phrases. */
  sequence: QueryTerm[];
  clauseCount: number;
  /** Word count of the original query, including stop words. */
  wordCount: number;
}

/** One occurrence of a term in the query. */
interface TermOccurrence {
  source: string;
  clause: number;
  literal: boolean;
  inIdentifier: boolean;
  share: number;
}

const MAX_QUERY_TERMS = 300;

function classifyTerm(text: string): QueryTerm["kind"] {
  const { common, actions } = getLexicon();
  if (/^\d/.test(text)) return "number";
  return common.has(text) ? "common" : actions.has(text) ? "action" : "word";
}

export function parseQuery(index: TermIndex, query: string): ParsedQuery {
  const { meanings, commands, knownTerms } = getLexicon();
  const queryTerms = new Map<string, QueryTerm>();
  const sequence: QueryTerm[] = [];
  const isWord = (word: string): boolean => {
    const text = toTerm(word);
    return knownTerms.has(text) || index.terms.has(text);
  };

  function addTerm(
    word: string,
    kind: QueryTerm["kind"],
    { source, clause, literal, inIdentifier, share }: TermOccurrence,
  ): QueryTerm {
    const text = kind === "topic" ? word : toTerm(word);
    const weight = share * TERM_KIND_WEIGHTS[kind];
    const queryTerm = queryTerms.get(text) ?? {
      source,
      text,
      kind,
      literal,
      inIdentifier,
      weight,
      expansions: expandTerm(index, word, text),
      clauses: new Set<number>(),
      occurrenceCount: 0,
    };
    if (weight > queryTerm.weight) Object.assign(queryTerm, { source, kind, weight });
    queryTerm.literal &&= literal;
    queryTerm.inIdentifier &&= inIdentifier;
    queryTerm.clauses.add(clause);
    queryTerm.occurrenceCount++;
    queryTerms.set(text, queryTerm);
    return queryTerm;
  }

  function addWords(words: string[], occurrence: TermOccurrence, share: number): void {
    for (const word of words.filter((each) => !isStopWord(each))) {
      const scaledOccurrence = { ...occurrence, share: occurrence.share * share };
      const queryTerm = addTerm(word, classifyTerm(toTerm(word)), scaledOccurrence);
      sequence.push(queryTerm);
      const corrected = queryTerm.expansions.find(({ similarity }) => similarity === SIMILARITY.typo)?.term.word;
      for (const topic of getTopics(corrected ?? word)) addTerm(topic, "topic", scaledOccurrence);
    }
  }

  function addSourceWord(word: string, occurrence: TermOccurrence, isFirstWord: boolean): void {
    const meaning = (isFirstWord ? commands.get(word) : undefined) ?? expandShorthand(word);
    if (meaning) {
      addTerm(word, "implied", occurrence);
      addWords(meaning, occurrence, QUERY.shorthand);
    } else {
      addWords([word], occurrence, 1);
      if (!isWord(word)) addWords(splitCompoundWord(word, isWord), occurrence, QUERY.glued);
    }
  }

  /** "heap snapshot" is also "heapsnapshot", and "who am I" is "whoami". */
  function addJoinedWords(sources: string[], occurrence: TermOccurrence): void {
    const word = normalizeWord(sources.join(""));
    const text = toTerm(word);
    if (word.length < 5 || (sources.at(-1) ?? "").toLowerCase() === "s") return;
    const joined = { ...occurrence, source: sources.join(" ") };
    if (index.terms.has(text)) addTerm(word, "implied", joined);
    addWords(meanings.get(word) ?? [], joined, QUERY.shorthand);
  }

  const clauses = splitClauses(query);
  for (const [clause, clauseText] of clauses.entries()) {
    const quoted = findQuotedRuns(clauseText);
    const identifierRuns = findIdentifierRuns(clauseText);
    const previousWords: string[] = [];
    for (const run of extractRuns(stripUrlSyntax(clauseText))) {
      for (const source of splitRun(run)) {
        if (queryTerms.size >= MAX_QUERY_TERMS) break;
        const word = normalizeWord(source);
        const inIdentifier = identifierRuns.has(run);
        const literal =
          inIdentifier || quoted.has(run) || (previousWords.length > 0 && source === run && /^\p{Lu}/u.test(run));
        const occurrence = {
          source,
          clause,
          literal,
          inIdentifier,
          share: quoted.has(run) ? QUERY.quoted : previousWords.length === 0 ? QUERY.opening : 1,
        };
        previousWords.push(source);
        for (const length of [2, 3])
          if (previousWords.length >= length) addJoinedWords(previousWords.slice(-length), occurrence);
        if (!isStopWord(word)) addSourceWord(word, occurrence, previousWords.length === 1);
      }
    }
    for (const kind of detectValueKinds(clauseText))
      addTerm(kind, "implied", { source: kind, clause, literal: true, inIdentifier: false, share: 1 });
  }
  for (const queryTerm of queryTerms.values())
    queryTerm.weight *= 1 + QUERY.repeated * Math.log(queryTerm.occurrenceCount);
  return {
    queryTerms: [...queryTerms.values()],
    sequence,
    clauseCount: clauses.length,
    wordCount: extractRuns(query).length,
  };
}
