import type { Tool } from "@/lib/core/catalog/tool";
import { createAsyncSearch } from "@/lib/core/search/create-search";
import type { Embed } from "@/lib/core/search/embed-texts";
import { createExternalSearch } from "@/lib/core/search/external/external-search";
import type { SearchUrl } from "@/lib/core/search/external/fetch-external-ranking";
import type { SearchSettings } from "@/lib/core/search/settings";
import { getLoadedNames, type AsyncToolSearch } from "@/lib/core/search/tool-search";
import { extractSearchQuery, isSearch } from "@/lib/core/surfaces/search-tool";
import { fail, ok, type Result } from "@/lib/core/util/result";
import type { Ranking, Run } from "./run";
import { getCachedSearch } from "./search-scope";
import type { TurnAnalysis } from "./turn-analysis";

export interface RunSearchSettings extends SearchSettings {
  /** The user's search URL, if it is used instead of `strategy`. It is never stored. */
  url?: SearchUrl;
  embed?: Embed;
}

const RUNNER_UP_COUNT = 3;

async function loadSearch(
  tools: readonly Tool[],
  { strategy, url, embed }: RunSearchSettings,
): Promise<AsyncToolSearch> {
  if (!url) return createAsyncSearch(tools, strategy, embed, getCachedSearch);
  const { fetchExternalRanking } = await import("@/lib/core/search/external/fetch-external-ranking");
  return async (query, options) =>
    createExternalSearch(tools, [await fetchExternalRanking(url, query, options)])(query, options);
}

/** Runs the searches that a turn of `run` asks for. Fails if one of them does, as opposed to matching nothing. */
export async function runTurnSearches(
  { sent, read }: TurnAnalysis,
  run: Run,
  currentSettings: RunSearchSettings,
): Promise<Result<Ranking[]>> {
  if (!sent || !read) return ok([]);
  const { analysis, scope } = read;
  const isAnswered = sent.turn.id !== run.leaf;
  const settings = (isAnswered && run.search) || currentSettings;
  const search = await loadSearch(scope.indexed, settings);
  const options = {
    limit: settings.limit,
    runnersUp: RUNNER_UP_COUNT,
    among: (name: string) => scope.findable.has(name),
  };
  const rankings: Ranking[] = [];
  for (const call of sent.reply.calls.filter((call) => isSearch(call, analysis.searchTool))) {
    const start = performance.now();
    const result = await search(extractSearchQuery(call.arguments, analysis.view).text, options);
    if (result.failed) return fail(result.error ?? "The search failed.");
    // These are stored, so they are rounded to the displayed precision.
    rankings.push({
      matches: result.matches.map(({ name, score, why }) => ({ name, score: Number(score.toPrecision(3)), why })),
      loadCount: getLoadedNames(result).length,
      searchedTools: scope.findable.size,
      milliseconds: Number((result.milliseconds ?? performance.now() - start).toFixed(1)),
      error: result.error,
    });
  }
  return ok(rankings);
}
