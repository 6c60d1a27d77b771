import { AGENTS } from "@/lib/core/agents/agents";
import type { ExcessUsage, TokenUsage } from "@/lib/core/cache/token-usage";
import { METHODS } from "@/lib/core/methods/methods";
import { formatPlural, sumValues } from "@/lib/core/util/numbers";
import { removeSchemaTokens, type Problem } from "./problem";
import { getConsequence, RULES } from "./rules";
import { getSchemaScales, type ToolUse } from "./unused-tools";

// The estimate's assumptions, which docs/rules.md states.
const SEARCH_TOOL_TOKENS = 200;
const INDEX_TOKENS_PER_TOOL = 6;
const MATCHES_PER_SEARCH = 5;
const SEARCH_OUTPUT_TOKENS = 20;
/** A smaller saving is within the estimate's error. */
const MIN_SAVED_SHARE = 0.1;

function getAdvice({ agentId, target }: ToolUse): string {
  if (!agentId) return RULES["not-deferred"].advice;
  const { name, needsNativeSupport, deferralSetting } = AGENTS[agentId];
  const reason = needsNativeSupport ? METHODS.native.getUnsupportedReason(target) : undefined;
  return reason && !reason.unverified
    ? `${name} needs an endpoint that supports deferred loading, and ${target.model} does not here. Use a model that does, or turn off the MCP servers that you do not need.`
    : `${deferralSetting} To try it for one run: deferlab record --defer -- ${agentId}`;
}

/** The usage that `uses` would have had with one search before each turn that first calls a tool. */
function estimateDeferredUsage(uses: readonly ToolUse[]): TokenUsage[] {
  const loadedNames = new Set<string>();
  const tokensByList = new Map<ToolUse["schemas"], Map<string, number>>();
  const scales = getSchemaScales(uses);
  let loadedTokens = 0;
  return uses.flatMap(({ schemas, called, usage }, turnIndex) => {
    const scale = scales[turnIndex] ?? 1;
    const deferrable = tokensByList.getOrInsertComputed(
      schemas,
      () =>
        new Map(
          schemas.flatMap(({ name, tokens, builtIn }) =>
            builtIn ? [] : [[name, Math.round(tokens * scale)] as const],
          ),
        ),
    );
    const schemaTokens = sumValues([...deferrable.values()]);
    const overhead = SEARCH_TOOL_TOKENS + INDEX_TOKENS_PER_TOOL * deferrable.size;
    const beforeSearch = removeSchemaTokens(usage, schemaTokens - overhead - loadedTokens);
    const newNames = called.filter((name) => deferrable.has(name) && !loadedNames.has(name));
    if (newNames.length === 0) return beforeSearch;

    for (const name of newNames) loadedNames.add(name);
    const otherTokens = (Math.max(0, MATCHES_PER_SEARCH - newNames.length) * schemaTokens) / deferrable.size;
    const matchTokens = sumValues(newNames.map((name) => deferrable.get(name) ?? 0)) + Math.round(otherTokens);
    const addedTokens = Math.min(matchTokens, schemaTokens - loadedTokens);
    loadedTokens += addedTokens;
    const afterSearch = {
      ...usage,
      prompt: beforeSearch.prompt + addedTokens,
      cached: uses.some((use) => use.usage.cached > 0) ? beforeSearch.prompt : 0,
      written: usage.written && addedTokens,
      writtenForHour: usage.writtenForHour && addedTokens,
    };
    return [{ ...beforeSearch, output: SEARCH_OUTPUT_TOKENS }, afterSearch];
  });
}

/**
 * What deferring would save in a conversation that defers nothing. `uses` has an entry per turn. There is a problem for
 * each model, keyed by the index of its first turn.
 */
export function findNotDeferredProblems(uses: readonly (ToolUse | undefined)[]): [turnIndex: number, Problem][] {
  const billed = uses.filter((use) => use !== undefined);
  if (billed.some(({ defers }) => defers)) return [];
  return [...Map.groupBy(billed, ({ target }) => target.model).values()].flatMap((group) => {
    const first = group[0] as ToolUse;
    const excessCost: ExcessUsage = { paid: group.map(({ usage }) => usage), needed: estimateDeferredUsage(group) };
    const sumPromptTokens = (usages: TokenUsage[]): number => sumValues(usages.map(({ prompt }) => prompt));
    const paidTokens = sumPromptTokens(excessCost.paid);
    const tokens = paidTokens - sumPromptTokens(excessCost.needed);
    const consequence = getConsequence("not-deferred", first.target);
    if (!consequence || tokens <= paidTokens * MIN_SAVED_SHARE) return [];
    const deferrable = (group.at(-1) as ToolUse).schemas.filter(({ builtIn }) => !builtIn);
    const problem: Problem = {
      rule: "not-deferred",
      ...consequence,
      path: [],
      title: RULES["not-deferred"].title,
      message: `${first.agentId ? AGENTS[first.agentId].name : "The client"} sends ${formatPlural(deferrable.length, "tool")} up front that it could defer. They take ${formatPlural(sumValues(deferrable.map((tool) => tool.tokens)), "token")} of every request.`,
      advice: getAdvice(first),
      tokens,
      excessCost,
    };
    return [[uses.indexOf(first), problem]];
  });
}
