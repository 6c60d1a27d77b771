export const STRATEGIES = {
  deferlab: {
    label: "Deferlab",
    summary: "Ranks with synonyms, shorthand and typos, and drops weak matches.",
  },
  hybrid: {
    label: "Hybrid",
    summary: "Adds a local embedding model to Deferlab's ranking, to find paraphrases.",
  },
  bm25: { label: "Plain BM25", summary: "Ranks by the words as they are written. What most agents use." },
  regex: { label: "Regular expression", summary: "Reads the query as a pattern, such as get.*order." },
  substring: {
    label: "Substring",
    summary: "The guide's sample: a tool matches if its text holds any word of the query.",
  },
} as const satisfies Record<Strategy, { label: string; summary: string }>;

/** A strategy that needs no embedding model. */
export type LexicalStrategy = "deferlab" | "bm25" | "regex" | "substring";

export type Strategy = LexicalStrategy | "hybrid";

export const STRATEGY_IDS = Object.keys(STRATEGIES) as Strategy[];

/** The strategies that the page offers. The two that do not rank are offered only to a document that uses one. */
export function getOfferedStrategies(activeStrategy: Strategy): Strategy[] {
  return STRATEGY_IDS.filter((id) => id === activeStrategy || (id !== "regex" && id !== "substring"));
}

/**
 * A search that can be evaluated: a built-in strategy, the user's external search, or the search of the agent that made
 * the queries.
 */
export type EvaluatedStrategy = Strategy | "own" | "agent";

export const EVALUATED_STRATEGIES: Record<EvaluatedStrategy, { label: string; summary: string }> = {
  ...STRATEGIES,
  own: { label: "Your search", summary: "From a results file or a search URL." },
  agent: { label: "The agent’s search", summary: "What the agent’s own search returned for this query." },
};

export function isStrategy(strategy: EvaluatedStrategy): strategy is Strategy {
  return strategy in STRATEGIES;
}

/** The strategy itself, or for "hybrid" the ranking that it builds on. */
export function getLexicalStrategy(strategy: Strategy): LexicalStrategy {
  return strategy === "hybrid" ? "deferlab" : strategy;
}

/**
 * The strategy itself if it scores its matches, and otherwise the default. Without `hasEmbeddings`, "hybrid" becomes the
 * default too.
 */
export function getRankingStrategy(strategy: Strategy, hasEmbeddings: boolean): Strategy {
  return strategy === "bm25" || (strategy === "hybrid" && hasEmbeddings) ? strategy : "deferlab";
}

export interface SearchSettings {
  strategy: Strategy;
  /** Maximum number of tools that one search loads. */
  limit: number;
}

export const DEFAULT_SEARCH: SearchSettings = { strategy: "deferlab", limit: 5 };

/**
 * A query with its expected tools. An empty `gold` means that no tool fits; an undefined `gold` means that the query is
 * unlabeled.
 */
export interface SavedQuery {
  query: string;
  gold?: string[];
  /** What an agent's own search returned, where the query came from its traffic. */
  returned?: string[];
}
