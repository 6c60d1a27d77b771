import { qualifyMcpName } from "@/lib/core/agents/agent";
import { AGENTS, detectAgentId, type AgentId } from "@/lib/core/agents/agents";
import { getTokenScale } from "@/lib/core/cache/predict-usage";
import type { TokenUsage } from "@/lib/core/cache/token-usage";
import { findCodeCalls, findCodeTool, getCode } from "@/lib/core/methods/code-mode";
import { unwrapDispatchedCall } from "@/lib/core/methods/dispatcher";
import { detectObservedMethod } from "@/lib/core/methods/methods";
import type { Counter } from "@/lib/core/prompt/counter";
import type { Target } from "@/lib/core/providers/target";
import { getQualifiedToolName } from "@/lib/core/surfaces/read-tools";
import type { DeclaredTool, ToolCall } from "@/lib/core/surfaces/request-view";
import { isSearch } from "@/lib/core/surfaces/search-tool";
import { createWeakMemo } from "@/lib/core/util/memo";
import { formatPlural, sumValues } from "@/lib/core/util/numbers";
import { removeSchemaTokens, type Problem } from "./problem";
import { getConsequence, RULES, type CheckContext } from "./rules";

const TITLES = { "unused-up-front": "sent up front and never called", "unused-loaded": "loaded and never called" };
const MAX_LISTED_NAMES = 3;

/** `rule` is the rule that the tool violates if it is never called. */
type PromptSchema = { name: string; namespace?: string; rule: keyof typeof TITLES; tokens: number; builtIn?: boolean };

/** The schemas in one billed request's prompt, and the tools that its turn called. */
export interface ToolUse {
  /** Requests that hold the same schemas share this list. */
  schemas: readonly PromptSchema[];
  called: string[];
  /** The tool of each call in its reply, excluding searches. */
  replyCalls: string[];
  /** Whether the request defers by any method. */
  defers: boolean;
  agentId?: AgentId;
  target: Target;
  usage: TokenUsage;
  /** Reported tokens per estimated token. It needs the whole prompt, so only a model's first turn has it. */
  scale?: number;
}

/** Unlike `getTokenScale`, this never scales the estimate to more than the reported prompt. */
function computeSchemaScale(checked: CheckContext, counter: Counter, { prompt }: TokenUsage): number | undefined {
  if (checked.previous?.analysis.target.model === checked.target.model) return undefined;
  const { scale, extraTokens } = getTokenScale(checked, counter);
  return extraTokens < 0 ? (scale * prompt) / (prompt - extraTokens) : scale;
}

/** The factor from estimated to reported schema tokens at each of a conversation's `uses`. */
export function getSchemaScales(uses: readonly (ToolUse | undefined)[]): number[] {
  let scale = 1;
  return uses.map((use) => (scale = use?.scale ?? scale));
}

const hasAnyDeferFlag = ({ deferred, nestedFlag, mistakenFlag, parameters }: DeclaredTool): boolean =>
  deferred || nestedFlag || mistakenFlag !== undefined || parameters.defer_loading === true;

const schemaListMemo = createWeakMemo<PromptSchema[]>();

export function getToolUse(checked: CheckContext): ToolUse | undefined {
  const { view, visibility, searchTool, dispatch, returned, exchanges, target, counter, usage, reply } = checked;
  if (!counter || !usage) return undefined;
  // The history has the calls that preceded the recording, and those of replies that a log omits.
  const historyCalls = checked.previous && reply ? [] : exchanges.map(({ call }) => call);
  const agentId = detectAgentId(view);
  const getName: typeof qualifyMcpName = (tool) => (agentId ? qualifyMcpName(tool) : tool.name);
  const getCalledNames = (call: ToolCall): string[] => [
    getName(unwrapDispatchedCall(call, dispatch)),
    ...findCodeCalls(getCode(call, findCodeTool(view)) ?? ""),
  ];
  const called = [...historyCalls, ...(reply?.calls ?? [])].flatMap(getCalledNames);
  const loaded = JSON.stringify([[...returned], visibility.loaded.map(({ name }) => name)]);
  const schemas = schemaListMemo(
    view.tools,
    [counter, target.support, visibility.upFront.length, loaded, agentId],
    () => {
      // A tool with an ignored `defer_loading` flag is reported as a separate problem.
      const intendedUpFront = visibility.upFront.filter((tool) => returned.has(tool.name) || !hasAnyDeferFlag(tool));
      // A tool that a client added to `tools` is in both lists, and in the prompt once.
      return [
        ...new Map(
          [...intendedUpFront, ...visibility.loaded].map((tool) => [getQualifiedToolName(tool), tool]),
        ).values(),
      ]
        .filter((tool) => tool.kind === "function" && tool !== searchTool && tool !== dispatch?.tool)
        .map((tool) => ({
          name: getName(tool),
          namespace: tool.namespace,
          rule:
            returned.has(tool.name) || visibility.getPlacement(tool.name) === "loaded"
              ? "unused-loaded"
              : "unused-up-front",
          tokens: counter.tool(tool).tokens,
          builtIn: agentId && AGENTS[agentId].isBuiltIn(tool),
        }));
    },
  );
  const replyCalls = (reply?.calls ?? []).filter((call) => !isSearch(call, searchTool)).flatMap(getCalledNames);
  const defers = detectObservedMethod(view) !== "none";
  const scale = computeSchemaScale(checked, counter, usage);
  return { schemas, called: [...new Set(called)], replyCalls, defers, agentId, target, usage, scale };
}

/** `rule` is one of the unused-tool rules, and `toolNames` has the largest schemas first. */
export function describeUnusedTools(
  rule: string,
  toolNames: string[],
): Pick<Problem, "title" | "message" | "toolNames"> {
  return {
    title: `${formatPlural(toolNames.length, "tool")} ${TITLES[rule as PromptSchema["rule"]]}`,
    message: `${toolNames.length > MAX_LISTED_NAMES ? "The largest that were never called:" : "Never called:"} ${toolNames.slice(0, MAX_LISTED_NAMES).join(", ")}.`,
    toolNames,
  };
}

function createUnusedProblem(rule: PromptSchema["rule"], schemas: PromptSchema[], target: Target): Problem | undefined {
  const names = [...new Set(schemas.toSorted((a, b) => b.tokens - a.tokens).map(({ name }) => name))];
  const consequence = getConsequence(rule, target);
  if (names.length === 0 || !consequence) return undefined;
  return { rule, ...consequence, path: [], ...describeUnusedTools(rule, names), advice: RULES[rule].advice };
}

/**
 * The tools that a conversation never called. `uses` has an entry per turn. Each problem is keyed by the index of the
 * first turn that held one of its tools, and has the cost of all turns that went to that turn's model.
 */
export function findUnusedToolProblems(uses: readonly (ToolUse | undefined)[]): [turnIndex: number, Problem][] {
  const called = new Set(uses.flatMap((use) => use?.called ?? []));
  const target = uses.find(Boolean)?.target;
  const scales = getSchemaScales(uses);
  const schemaLists = [...new Set(uses.map((use) => use?.schemas ?? []))];
  return (["unused-up-front", "unused-loaded"] as const).flatMap((rule) => {
    const unusedLists = schemaLists.map((list) =>
      list.filter((tool) => tool.rule === rule && !tool.builtIn && !called.has(tool.name)),
    );
    const description = target && createUnusedProblem(rule, unusedLists.flat(), target);
    if (!description) return [];
    const tokensByList = new Map(
      schemaLists.map((list, index) => [list, sumValues(unusedLists[index]?.map(({ tokens }) => tokens) ?? [])]),
    );
    const byModel = new Map<string, [number, Problem & Required<Pick<Problem, "tokens" | "excessCost">>]>();
    let previousTokens = 0;
    for (const [turnIndex, use] of uses.entries()) {
      const scale = scales[turnIndex] ?? 1;
      const tokens = use && Math.min(use.usage.prompt, Math.round((tokensByList.get(use.schemas) ?? 0) * scale));
      if (!tokens) continue;
      const entry = byModel.get(use.target.model) ?? [
        turnIndex,
        { ...description, tokens: 0, excessCost: { paid: [], needed: [] } },
      ];
      byModel.set(use.target.model, entry);
      const [, problem] = entry;
      // A schema that this request loaded cannot come from the cache.
      const cacheableTokens = rule === "unused-loaded" ? Math.min(tokens, previousTokens) : tokens;
      problem.tokens += tokens;
      problem.excessCost.paid.push(use.usage);
      problem.excessCost.needed.push(removeSchemaTokens(use.usage, tokens, cacheableTokens));
      previousTokens = tokens;
    }
    return [...byModel.values()];
  });
}
