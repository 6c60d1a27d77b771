import type { Assumptions } from "@/lib/core/cost/cost-settings";
import type { Searcher } from "@/lib/core/methods/method";
import { computeMean } from "@/lib/core/util/numbers";
import type { TokenProfile, ToolTokenCounts } from "./token-profile";

/** Best first. The first `limit` that are not up front load. */
export interface RankedMatches {
  ranked: { tool: string; tokenCounts: ToolTokenCounts }[];
  limit: number;
}

export interface ModeledSearch {
  /**
   * The searcher that the model used. Under the other searcher, or if absent, the model searches only for tools that
   * are not loaded yet.
   */
  observedSearcher?: Searcher;
  /** Whether the tools load without a search request. */
  isImplicit?: boolean;
  /** The tools that the search is meant to load. It is skipped if all of them are up front. */
  requiredTools: string[];
  matches: Record<Searcher, RankedMatches>;
  output: number;
}

/** A non-search request, which is also needed when every tool is sent. */
export interface ModeledTurn {
  /** The searches that precede it. */
  searches: ModeledSearch[];
  calls: string[];
  output: number;
  /** The tokens that it adds to the history: its reply, and the tool result or follow-up. */
  addedTokens: number;
}

/** What happens in a conversation, whichever way its tools are sent. */
export interface ModeledConversation {
  firstMessageTokens: number;
  turns: ModeledTurn[];
}

/** A task of a few steps, with about one page of text per tool result. */
export const DEFAULT_ASSUMPTIONS: Assumptions = {
  requests: 8,
  searches: 2,
  toolsLoaded: 6,
  turnTokens: 800,
  cacheHitRate: 0.9,
  searchOutput: 60,
  searchMilliseconds: 1500,
};
const DEFAULT_OUTPUT_TOKENS = 100;

/** No real tool has such a name, so a placeholder is never up front. */
const createPlaceholderName = (number: number): string => `\0${number}`;

/** Searches are spread evenly before the final answer. Tools that no search loads are there from the start. */
export function createAssumedConversation(
  { firstMessageTokens, meanToolTokens, tools }: TokenProfile,
  { requests, searches, toolsLoaded, turnTokens, searchOutput }: Assumptions,
  output = DEFAULT_OUTPUT_TOKENS,
): ModeledConversation {
  const turns = Array.from({ length: requests }, (_, index): ModeledTurn => ({
    searches: [],
    calls: index < requests - 1 ? [createPlaceholderName(0)] : [],
    output,
    addedTokens: turnTokens,
  }));
  const count = Math.max(1, searches);
  const share = Math.min(toolsLoaded, tools.size) / count;
  const tokenCounts = {
    schema: share * meanToolTokens.schema,
    text: share * meanToolTokens.text,
    name: share * meanToolTokens.name,
  };
  for (let index = 0; index < count; index++) {
    const found = { ranked: [{ tool: createPlaceholderName(index), tokenCounts }], limit: 1 };
    turns[Math.floor((index * (requests - 1)) / count)]?.searches.push({
      isImplicit: searches === 0,
      requiredTools: [],
      matches: { client: found, endpoint: found },
      output: searchOutput,
    });
  }
  return { firstMessageTokens, turns };
}

/**
 * Truncates the conversation to `requests` turns, or extends it with turns that need no search and add `addedTokens` tokens
 * each.
 */
export function withLength(
  { firstMessageTokens, turns }: ModeledConversation,
  requests: number,
  addedTokens: number,
): ModeledConversation {
  if (requests <= turns.length) return { firstMessageTokens, turns: turns.slice(0, requests) };
  const extraTurn: ModeledTurn = {
    searches: [],
    calls: [],
    output: computeMean(turns.map(({ output }) => output)) ?? 0,
    addedTokens,
  };
  const existingTurns = turns.map((turn, index) => (index === turns.length - 1 ? { ...turn, addedTokens } : turn));
  return {
    firstMessageTokens,
    turns: existingTurns.concat(Array<ModeledTurn>(requests - turns.length).fill(extraTurn)),
  };
}
