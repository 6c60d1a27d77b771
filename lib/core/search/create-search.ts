import type { Tool } from "@/lib/core/catalog/tool";
import type { Embed } from "./embed-texts";
import { getLexicalStrategy, type LexicalStrategy, type Strategy } from "./settings";
import { findFirstMatches, type AsyncToolSearch, type ToolSearch } from "./tool-search";

/** The guide's sample: a tool matches if any word of the query occurs anywhere in its text, even inside a word. */
function createSubstringSearch(tools: readonly Tool[]): ToolSearch {
  const texts = tools.map(({ name, description, hints = [] }) => [name, description, ...hints].join(" ").toLowerCase());
  return (query, options) => {
    const words = [...new Set(query.toLowerCase().match(/\S+/g))];
    const findMatchingWords = (toolIndex: number): string[] => words.filter((word) => texts[toolIndex]?.includes(word));
    return { matches: findFirstMatches(tools, options, [findMatchingWords]) };
  };
}

/** Asynchronous because a strategy's word lists or engine are downloaded only when it is needed. */
export async function createSearch(tools: readonly Tool[], strategy: LexicalStrategy): Promise<ToolSearch> {
  switch (strategy) {
    case "deferlab":
      return (await import("./ranked-search")).createRankedSearch(tools);
    case "bm25":
      return (await import("./bm25-search")).createBm25Search(tools);
    case "regex":
      return (await import("./regex-search")).createRegexSearch(tools);
    case "substring":
      return createSubstringSearch(tools);
  }
}

/** Creates a search of any strategy. Only "hybrid" uses `embed`, and requires it. */
export async function createAsyncSearch(
  tools: readonly Tool[],
  strategy: Strategy,
  embed: Embed | undefined,
  loadLexicalSearch = createSearch,
): Promise<AsyncToolSearch> {
  const search = await loadLexicalSearch(tools, getLexicalStrategy(strategy));
  if (strategy !== "hybrid") return search;
  if (!embed) throw new TypeError('The search strategy "hybrid" requires `embed`.');
  return (await import("./hybrid-search")).createHybridSearch(tools, search, embed);
}
