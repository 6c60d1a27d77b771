import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, type JsonObject } from "@/lib/core/json/value";
import { extractTerms } from "@/lib/core/search/words";
import { splitToolIndex } from "@/lib/core/surfaces/tool-index";
import { buildSearchQuery, findBestListedName, rankTools, type ToolCandidate } from "./choose-tool";
import { explainFailedSearch, formatToolQuestion, formatValuesQuestion } from "./clarification";
import { fillArguments, type FillContext } from "./fill-arguments";
import { findCallableToolByName, type ModelContext, type ToolExchange } from "./model-context";
import type { TaskStep } from "./read-step";
import { isGenericTerm, isReadOnlyTool } from "./term-semantics";

/** What to do about a step: call a tool, search, or say why neither can be done. */
export type StepPlan = { tool: ToolDefinition; calls: JsonObject[] } | "search" | { say: string };

/** `searches` were made for this step, and `previous` is the call before it, which a follow-up may repeat. */
export type StepState = { context: FillContext; searches: ToolExchange[]; previous?: ToolExchange };

/** Minimum margin between the best tool's score and the next one's. */
const MIN_SCORE_MARGIN = 0.4;

/** "And in Paris?" has values but no subject, so it repeats the `previous` call with those values. */
function repeatCall(step: TaskStep, modelContext: ModelContext, previous?: ToolExchange): StepPlan | undefined {
  const tool = findCallableToolByName(modelContext, previous?.call.name);
  if (!tool || !previous) return undefined;
  const { calls, used, providedKeys } = fillArguments(tool, step.text);
  const valueTerms = extractTerms(JSON.stringify([used.map(({ value }) => value), calls, "instead sorry meant"]));
  const isNew = (term: string): boolean => !valueTerms.includes(term) && !isGenericTerm(term);
  const again = /\b(again|retry)\b/i.test(step.task);
  const bare = !step.verb || again || /^\W*(and |now )?((what|how) about|do )/i.test(step.task);
  if (!bare || extractTerms(step.task).some(isNew) || (providedKeys.size === 0 && !again)) return undefined;
  if (!isReadOnlyTool(tool)) return { say: formatToolQuestion([tool.name]) };
  const previousArguments = asObject(tryParseJson(previous.call.arguments));
  const pickProvidedArguments = (values: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(values).filter(([key]) => providedKeys.has(key)));
  return { tool, calls: calls.map((values) => ({ ...previousArguments, ...pickProvidedArguments(values) })) };
}

/** A tool with side effects requires an unhedged command with no unexplained word. */
function isConfidentMatch(step: TaskStep, best: ToolCandidate, next?: ToolCandidate): boolean {
  const { named, hinted, cover, explained, plain, reads, ordered, filling, score } = best;
  if (!reads && (step.hedged || !plain)) return false;
  const leads = !next || score - next.score >= MIN_SCORE_MARGIN;
  if (named || (reads && leads && filling.providedKeys.size > 0 && filling.open.length === 0)) return true;
  if (filling.unused.length > 0) return false;
  if (hinted) return reads || filling.providedKeys.size + filling.open.length > 0;
  return ordered && leads && cover + explained >= 1 && (reads || explained >= 0.5);
}

/** The names in the system prompt's tool index, as the guide or Deferlab writes one. */
function parseToolIndexNames(system: string): string[] {
  const [, index] = splitToolIndex(system);
  const list = index.slice(index.indexOf(":") + 1).replace(/\([^()]*\)/g, "");
  const entries = list.includes("\n- ")
    ? list.matchAll(/^- ([\w.-]+)(?=:|$)/gm)
    : list.matchAll(/(?:^|,)\s*([\w.-]*\w)\s*(?=,|\.\s|\.?$)/g);
  return Array.from(entries, ([, name = ""]) => name).filter((name) => !/^\d+$/.test(name));
}

function planCallOrQuestion({ tool, filling }: Pick<ToolCandidate, "tool" | "filling">): StepPlan {
  return filling.open.length > 0
    ? { say: formatValuesQuestion(tool.name, filling.open) }
    : { tool, calls: filling.calls };
}

export function planStep(
  step: TaskStep,
  modelContext: ModelContext,
  { context, searches, previous }: StepState,
): StepPlan {
  const isCallable = (name: string): boolean => !!findCallableToolByName(modelContext, name);
  const maySearch = !!modelContext.search && searches.length === 0;
  const requestedName = step.script?.name ?? context.replies?.at(-1)?.tool;
  if (requestedName) {
    const tool =
      requestedName === modelContext.search?.name
        ? modelContext.search
        : (findCallableToolByName(modelContext, requestedName) ??
          (modelContext.runsCode && { name: requestedName, description: "", parameters: {} }));
    if (!tool) return maySearch ? "search" : { say: `I cannot call ${requestedName}: no tool of that name is loaded.` };
    if (!step.script) return planCallOrQuestion({ tool, filling: fillArguments(tool, step.text, context) });
    const { values } = step.script;
    return values ? { tool, calls: [values] } : { say: `The arguments for ${requestedName} are not a JSON object.` };
  }
  if (step.task === "") return { say: "I will leave that alone." };
  const repeated = repeatCall(step, modelContext, previous);
  if (repeated) return repeated;

  const candidates = rankTools(step, modelContext, searches, context);
  const ranked = candidates.filter(({ plausible }) => plausible);
  const [best, next] = ranked;
  const isConfident = best && isConfidentMatch(step, best, next);
  const fits =
    isConfident && (best.named || (best.ordered && !best.filling.unused[0] && best.cover + best.explained > 1.5));
  if (searches.length === 0) {
    const callable = new Set([...modelContext.upFront, ...modelContext.loaded].map(({ name }) => name));
    const listed = parseToolIndexNames(modelContext.system);
    const unloaded = listed.filter((name) => !callable.has(name));
    // If every tool in the index is already callable, a search cannot load anything new.
    const mayFindMore = listed.length === 0 || unloaded.length > 0;
    if (maySearch && (!best || (mayFindMore && !fits))) return "search";
    const better = isConfident ? undefined : findBestListedName(step, unloaded);
    if (better)
      return { say: `${better} would do that, but it is not loaded and I have no search tool to load it with.` };
    if (!best) return { say: callable.size > 0 ? "None of my tools can do that." : "I have no tools to do that with." };
  }
  const blocked = searches.some(
    ({ returnedTools, unavailable }) => unavailable.length > 0 || !returnedTools.every(isCallable),
  );
  const foundNothing = searches.length > 0 && !ranked.some(({ returned }) => returned);
  if (!best || (foundNothing && (blocked || !fits)))
    return { say: explainFailedSearch(buildSearchQuery(step), searches, isCallable) };
  const offered = candidates.filter(({ plausible, returned }, index) => plausible || (returned && index === 0));
  return isConfident ? planCallOrQuestion(best) : { say: formatToolQuestion(offered.map(({ tool }) => tool.name)) };
}
