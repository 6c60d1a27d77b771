// Every number that ranking depends on. docs/search.md says how they were chosen and what they score.

/** BM25F parameters per field: the weight of one occurrence, and the length normalization (`dilution`, BM25's b). */
export const FIELDS = {
  name: { weight: 3, dilution: 0.5 },
  description: { weight: 1, dilution: 0.4 },
  hints: { weight: 1, dilution: 0.4 },
  server: { weight: 1, dilution: 0 },
  argumentNames: { weight: 0.5, dilution: 0.5 },
  argumentValues: { weight: 0.5, dilution: 0.5 },
  argumentDescriptions: { weight: 0.35, dilution: 0.5 },
};

export type Field = keyof typeof FIELDS;

export function isArgumentField(field: Field): boolean {
  return field.startsWith("argument");
}

export const INDEX = {
  /**
   * Contribution to a term's document frequency from a tool that has it only in its schema, so that a ubiquitous `page`
   * argument does not hide a page tool.
   */
  argumentHolder: 0.5,
  /** BM25's k1. */
  saturation: 1.2,
  /** Below 1, since a word can be rare in a small catalog by chance. */
  rarityPower: 0.75,
  /** Weight of an implied term, relative to the word itself. */
  implied: 0.7,
};

/** Weight of each kind of query term. */
export const TERM_KIND_WEIGHTS = { word: 1, action: 0.7, common: 0.45, number: 0.3, implied: 0.55, topic: 0.55 };

export const QUERY = {
  /** The first word of a clause, which in a command is its verb. */
  opening: 1.25,
  quoted: 0.8,
  shorthand: 0.9,
  glued: 0.6,
  /** Coefficient of the logarithm of a word's occurrence count. */
  repeated: 0.3,
};

/** Similarity of each kind of term expansion to the word itself. */
export const SIMILARITY = { sameAction: 0.85, typo: 0.8, synonym: 0.65, action: 0.6, prefix: 0.6 };

export const RANKING = {
  /** Fraction of its excess rarity that a rare expansion of a common word loses. */
  rarityCap: 0.7,
  /** Weight of a query term's other expansions in the same tool, relative to its best one. */
  otherExpansions: 0.1,
  nameCovered: 0.5,
  descriptionCovered: 0.35,
  namePhrase: 0.3,
  descriptionPhrase: 0.25,
  /** Weight of the best single clause, relative to the whole query. */
  clause: 0.65,
  /** Exponent that normalizes a weak clause's score toward the strongest clause's. */
  clauseLift: 0.6,
  /** Fraction of its weight that a query term, or a clause, loses once a selected tool matches it. */
  matchedTermPenalty: 0.12,
  matchedClausePenalty: 0.3,
};

export const FIT = {
  /** Support that each kind of query term adds to a tool that matches it. */
  support: { word: 0.8, implied: 1, topic: 0.6, action: 0.2, common: 0.1, number: 0 },
  /** Quality of a match outside the name, relative to one in it. */
  inProse: 0.5,
  inArguments: 0.24,
  nameCovered: 0.75,
  /** Penalty that each kind of query term adds to a tool that does not match it. */
  knownWord: 0.9,
  unknownWord: 0.4,
  otherTopic: 0.5,
  /** Penalty for a topic that no tool has at `topicStrength`, which takes more than an incidental occurrence. */
  foreignTopic: 3,
  topicStrength: 1,
  literal: 0.1,
  /** Base penalty, independent of the query terms. */
  prior: 0.4,
  /** How quickly penalties decay with query length, since long requests have many words that no tool contains. */
  forgiveness: 0.5,
};

export const LOADING = {
  /** Nothing loads unless one of the top `leaders` matches reaches `fit`. */
  leaders: 3,
  fit: 0.22,
  /** A match below this fraction of the best score does not load. The shortest queries add `briefTail`. */
  tail: 0.25,
  briefTail: 0.18,
};

export const SYSTEMS = {
  /** A longer query may mention systems incidentally. */
  maxQueryWords: 8,
  /** A query that covers this fraction of a tool's name requests that tool. */
  fullNameCoverage: 0.95,
};
