import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { createRankedSearch } from "@/lib/core/search/ranked-search";
import type { ToolSearch } from "@/lib/core/search/tool-search";
import { extractContentWords, extractRuns } from "@/lib/core/search/words";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { FillContext } from "./fill-arguments";
import { findCallableToolByName, type ModelContext, type ToolExchange } from "./model-context";
import type { TaskStep } from "./read-step";
import { scoreTool, type ToolAssessment } from "./score-tool";

const MAX_CANDIDATES = 5;
const MAX_QUERY_WORDS = 30;
const RANK_WEIGHT = 0.4;
const RELEVANCE_WEIGHT = 1.3;

const memoizeSearch = createWeakMemo<ToolSearch>();

export function buildSearchQuery({ task, script }: TaskStep): string {
  if (script) return script.name;
  const words = extractContentWords(task);
  return (words.length > 0 ? words : extractRuns(task)).slice(0, MAX_QUERY_WORDS).join(" ");
}

/** The subset of `tools` that a search for `step` would load. */
function shortlistTools(tools: readonly ToolDefinition[], step: TaskStep): ToolDefinition[] {
  if (tools.length === 0) return [];
  const search = memoizeSearch(tools, [], () => createRankedSearch(tools));
  const { matches } = search(buildSearchQuery(step), { limit: MAX_CANDIDATES });
  return matches.flatMap((match) => tools.find(({ name }) => name === match.name) ?? []);
}

export interface ToolCandidate extends ToolAssessment {
  /** The step's search returned it. */
  returned: boolean;
  /** The search put it first for a reason that its definition does not show, such as a hint. */
  hinted: boolean;
  /** It is relevant enough to call or to suggest. */
  plausible: boolean;
}

/** The callable tools that could serve a step, best first. */
export function rankTools(
  step: TaskStep,
  modelContext: ModelContext,
  searches: ToolExchange[],
  context: FillContext,
): ToolCandidate[] {
  const { loaded, upFront } = modelContext;
  // A result may name tools in plain text, as "Already loaded: get_weather." does.
  const names = searches.flatMap(({ returnedTools, text }) => [
    ...returnedTools,
    ...extractContentWords(text.slice(0, 4000)),
  ]);
  const found = names.flatMap((name) => findCallableToolByName(modelContext, name) ?? []).slice(0, 10 * MAX_CANDIDATES);
  const lists = [found, shortlistTools(upFront, step), shortlistTools(loaded, step)];
  const smallLists = [upFront, loaded].filter(({ length }) => length <= MAX_CANDIDATES);
  const pool = [...new Set([...lists, ...smallLists].flat())];
  // Ranking the pool alone makes the choice the same whether its tools were up front or found.
  const { matches } = createRankedSearch(pool)(buildSearchQuery(step), { limit: pool.length, runnersUp: pool.length });
  const assessments = pool.map((tool) => scoreTool(step, tool, context));
  const hasExactMatch = assessments.some(
    ({ cover, plain, ordered, filling }) => cover === 1 && plain && ordered && !filling.open[0] && !filling.unused[0],
  );
  const candidates = assessments.map((assessment): ToolCandidate => {
    const { tool, named, ordered, explained, reads, cover, score, filling } = assessment;
    const rank = lists.map((list) => list.indexOf(tool)).find((index) => index >= 0);
    const relevance = (matches.find(({ name }) => name === tool.name)?.score ?? 0) / (matches[0]?.score || 1);
    const hinted =
      tool === found[0] &&
      cover < 1 &&
      !hasExactMatch &&
      !filling.unused[0] &&
      (relevance < 0.8 || !lists.slice(1).flat().includes(tool));
    const related =
      (rank !== undefined || cover === 1) && (ordered || (explained > 0.5 && (reads || cover > 0 || !step.hedged)));
    return {
      ...assessment,
      returned: found.includes(tool),
      hinted,
      plausible: named || hinted || related,
      score: score + (hinted ? 2 : relevance) * RELEVANCE_WEIGHT + RANK_WEIGHT / (1 + (rank ?? Infinity)),
    };
  });
  return candidates.sort((one, other) => other.score - one.score);
}

/** The best match for `step` among `names`, such as those in the tool index. */
export function findBestListedName(step: TaskStep, names: string[]): string | undefined {
  const bare = names.map((name) => ({ name, description: "", parameters: {} }));
  return shortlistTools(bare, step)[0]?.name;
}
