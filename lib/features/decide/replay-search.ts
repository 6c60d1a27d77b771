import type { Tool } from "@/lib/core/catalog/tool";
import type { Searcher } from "@/lib/core/methods/method";
import type { Counter } from "@/lib/core/prompt/counter";
import type { Target } from "@/lib/core/providers/target";
import { getCachedSearch } from "@/lib/core/run/search-scope";
import { createAsyncSearch } from "@/lib/core/search/create-search";
import type { Embed } from "@/lib/core/search/embed-texts";
import type { SearchedCatalog } from "@/lib/core/search/evaluation/create-subject";
import { getRankingStrategy, type SearchSettings } from "@/lib/core/search/settings";
import { getLoadedNames } from "@/lib/core/search/tool-search";
import { extractContentWords } from "@/lib/core/search/words";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { ModeledSearch, RankedMatches } from "./conversation";
import { getUnsupportedReason } from "./scenario";
import { countToolTokensByForm, type ToolTokenCounts } from "./token-profile";

/** A search that a run made, and the tools that it loaded. */
export interface ObservedSearch {
  by: Searcher;
  queries: string[];
  names: string[];
  /** The output tokens that the model spent on the search. */
  output?: number;
}

/**
 * Returns each searcher's matches for the `needed` tools after the user message `userText`. `observed` is absent if the
 * run made no such search.
 */
export type SearchReplayer = (
  needed: string[],
  userText: string,
  observed?: ObservedSearch,
) => Promise<ModeledSearch["matches"]>;

type Finder = (query: string) => Promise<{ loads: string[]; runnersUp: string[] }>;

/** Anthropic's search is BM25. OpenAI's model selects from the tool names, which Deferlab's ranking approximates. */
const HOSTED_SEARCH: Partial<Record<SurfaceId, SearchSettings>> = {
  messages: { strategy: "bm25", limit: 5 },
  responses: { strategy: "deferlab", limit: 5 },
};
/** Extra matches that replace those that a plan sends up front. */
const RUNNER_UP_COUNT = 5;
const MAX_QUERY_LENGTH = 300;
const QUOTED = /"[^"]*"|“[^”]*”/g;
const CLAUSE_END = /[.?!;]\s|\n|\sthen\s|,\s+and\s/i;

const memoizeDeclarations = createWeakMemo<Tool[]>();

/** Strips hints and servers, which an endpoint never receives. */
const toDeclaredTools = (tools: readonly Tool[]): Tool[] =>
  memoizeDeclarations(tools, [], () =>
    tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
  );

async function createFinder(
  tools: readonly Tool[],
  { strategy, limit }: SearchSettings,
  embed?: Embed,
): Promise<Finder> {
  const search = await createAsyncSearch(tools, getRankingStrategy(strategy, !!embed), embed, getCachedSearch);
  const resultCache = new Map<string, string[]>();
  return async (query) => {
    const names =
      resultCache.get(query) ??
      getLoadedNames(await search(query.slice(0, MAX_QUERY_LENGTH), { limit: limit + RUNNER_UP_COUNT }));
    resultCache.set(query, names);
    return { loads: names.slice(0, limit), runnersUp: names.slice(limit) };
  };
}

/** The keywords of the user's clause that ranks a tool highest or, where none finds it, the words of its name. */
async function guessQuery(name: string, userText: string, find: Finder): Promise<string> {
  const clauses = userText.slice(0, MAX_QUERY_LENGTH).replace(QUOTED, "").split(CLAUSE_END);
  const queries = clauses.map((clause) => extractContentWords(clause).join(" "));
  const ranks = await Array.fromAsync(queries, async (query) => ({
    query,
    rank: (await find(query)).loads.indexOf(name),
  }));
  const [best] = ranks.filter(({ rank }) => rank >= 0).sort((a, b) => a.rank - b.rank);
  return best?.query ?? name.replace(/[_.-]+/g, " ");
}

/**
 * OpenAI's search takes tool names and a parameterless search takes nothing, so neither gives a query that another
 * searcher could reuse.
 */
const hasKeywordQuery = ({ queries, names }: ObservedSearch): boolean =>
  queries.some((query) => query !== "" && !query.split(" ").every((word) => names.includes(word)));

/** `upFront` lists the up-front tools of the observed run. */
export async function createReplayer(
  { tools, upFront }: SearchedCatalog,
  clientSettings: SearchSettings,
  target: Target,
  counter: Counter,
  embed?: Embed,
): Promise<SearchReplayer> {
  const hosted = getUnsupportedReason(target, "hosted") ? undefined : HOSTED_SEARCH[target.surface];
  const client = await createFinder(tools, clientSettings, embed);
  const endpoint = hosted ? await createFinder(toDeclaredTools(tools), hosted) : client;
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const tokenCountCache = new Map<Tool, ToolTokenCounts>();
  function toRankedMatch(name: string): RankedMatches["ranked"] {
    const tool = byName.get(name);
    if (!tool) return [];
    const tokenCounts = tokenCountCache.get(tool) ?? countToolTokensByForm(tool, counter);
    tokenCountCache.set(tool, tokenCounts);
    return [{ tool: name, tokenCounts }];
  }
  const createMatches = (loads: string[], runnersUp: string[]): RankedMatches => ({
    ranked: [...new Set([...loads, ...runnersUp])].flatMap(toRankedMatch),
    limit: new Set(loads.filter((name) => byName.has(name))).size,
  });

  return async (needed, userText, observed) => {
    const hasKeywords = observed !== undefined && hasKeywordQuery(observed);
    const queries = hasKeywords
      ? observed.queries
      : await Array.fromAsync(needed, (name) => guessQuery(name, userText, client));
    const results = {
      client: await Array.fromAsync(queries, client),
      endpoint: await Array.fromAsync(queries, endpoint),
    };
    // A guess is trusted only if it would have found what the run did.
    const isQueryReliable =
      hasKeywords || (observed && results[observed.by].some(({ loads }) => loads.join() === observed.names.join()));
    function computeMatches(searcher: Searcher): RankedMatches {
      const found = results[searcher];
      const [loads, runnersUp] = [found.flatMap((each) => each.loads), found.flatMap((each) => each.runnersUp)];
      // The model is assumed to make the same calls, so the `needed` tools are added even if the search would miss
      // them.
      if (!observed || (isQueryReliable && observed.by !== searcher))
        return createMatches([...needed, ...loads], runnersUp);
      // The observed matches exclude the run's up-front tools. Those displace other matches only if the result list
      // was full.
      const hidden = loads.filter((name) => upFront.includes(name));
      const full =
        observed.names.length >= (observed.by === "endpoint" ? (hosted ?? clientSettings) : clientSettings).limit;
      const matches = createMatches([...hidden, ...observed.names], full ? runnersUp : []);
      return full ? { ...matches, limit: observed.names.filter((name) => byName.has(name)).length } : matches;
    }
    return { client: computeMatches("client"), endpoint: computeMatches("endpoint") };
  };
}
