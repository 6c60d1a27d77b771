import { AGENTS, type AgentId } from "@/lib/core/agents/agents";
import { computeReportedLoss } from "@/lib/core/cache/cache-loss";
import { getTtlMilliseconds } from "@/lib/core/cache/cache-model";
import type { ExcessUsage } from "@/lib/core/cache/token-usage";
import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { Problem } from "@/lib/core/diagnostics/problem";
import { getConsequence, RULES } from "@/lib/core/diagnostics/rules";
import type { ToolUse } from "@/lib/core/diagnostics/unused-tools";
import { loadCounter, type Counter } from "@/lib/core/prompt/counter";
import { withListPrices } from "@/lib/core/providers/list-prices";
import { inferProvider, type ProviderId } from "@/lib/core/providers/providers";
import { createTarget, type Target } from "@/lib/core/providers/target";
import { priceProblem, type AnalyzedConversation, type AnalyzedExchange } from "@/lib/core/traffic/build-report";
import { formatDuration, formatPlural } from "@/lib/core/util/numbers";
import type { Transcript, TranscriptTools, TranscriptTurn } from "./transcript";

type TranscriptRule = "cache-expired" | "cache-missed" | "model-changed" | "missed-search" | "failed-request";

/** By surface and then by model. The counter is absent if no turn has a schema to count. */
type TargetTable = Map<string, Map<string, { target: Target; counter?: Counter }>>;

function createProblem(
  rule: TranscriptRule,
  message: string,
  target: Target,
  cost?: { tokens: number; excessCost: ExcessUsage },
): Problem[] {
  const { title } = RULES[rule];
  // The rule's own advice assumes that the prompt is known to be unchanged.
  const advice =
    rule === "cache-missed" ? "To see what changed, run the agent under deferlab record." : RULES[rule].advice;
  const consequence = getConsequence(rule, target);
  if (!consequence) return [];
  return [priceProblem({ rule, ...consequence, path: [], title, message, advice, event: true, ...cost }, target)];
}

/** `previous` is the last billed turn, and `hour` is whether it was cached for an hour. */
function findCacheProblem(previous: TranscriptTurn, turn: TranscriptTurn, target: Target, hour: boolean): Problem[] {
  const loss = previous.usage && turn.usage && computeReportedLoss(previous.usage, turn.usage, target.cache);
  if (!loss) return [];
  const elapsed = turn.at - previous.at;
  const [rule, cause]: [TranscriptRule, string] =
    previous.model !== turn.model
      ? ["model-changed", `The model changed from ${previous.model} to ${turn.model}.`]
      : elapsed > getTtlMilliseconds({ hour })
        ? ["cache-expired", `The reply came ${formatDuration(elapsed)} after the previous one.`]
        : ["cache-missed", "A transcript does not show whether the prompt changed."];
  const amount = `The reply's usage shows that ${formatPlural(loss.tokens, "token")} did not come from the cache.`;
  return createProblem(rule, `${cause} ${amount}`, target, loss);
}

function findReplyProblems(
  { error, missedQuery, usage, calls, searchCount }: TranscriptTurn,
  target: Target,
): Problem[] {
  if (error !== undefined) return createProblem("failed-request", `The agent reported “${error}”`, target);
  if (missedQuery === undefined) return [];
  // If the search was the reply's only call, the whole request's cost is attributed to it.
  const isOnlyCall = usage && calls.length + searchCount === 1;
  const cost = isOnlyCall
    ? { tokens: usage.prompt + usage.output, excessCost: { paid: [usage], needed: [] } }
    : undefined;
  return createProblem("missed-search", `${JSON.stringify(missedQuery)} returned no tool.`, target, cost);
}

function listSchemas({ upFront, loaded }: TranscriptTools, counter: Counter, agentId: AgentId): ToolUse["schemas"] {
  const toSchema = (tool: ToolDefinition, rule: ToolUse["schemas"][number]["rule"]): ToolUse["schemas"][number] => ({
    name: tool.name,
    rule,
    tokens: counter.tool(tool).tokens,
    builtIn: AGENTS[agentId].isBuiltIn(tool),
  });
  return [
    ...upFront
      .filter(({ name }) => !loaded.some((tool) => tool.name === name))
      .map((tool) => toSchema(tool, "unused-up-front")),
    ...loaded.map((tool) => toSchema(tool, "unused-loaded")),
  ];
}

async function loadTargets(transcripts: readonly Transcript[], provider?: ProviderId): Promise<TargetTable> {
  const table: TargetTable = new Map();
  for (const { surface, turns } of transcripts) {
    const entries = table.getOrInsert(surface, new Map());
    for (const { model, tools } of turns) {
      let entry = entries.get(model);
      if (!entry) {
        const target = createTarget(model, surface, { provider: provider ?? inferProvider({ model }) });
        entries.set(model, (entry = { target: await withListPrices(target, model, target.provider) }));
      }
      if (tools.upFront.length + tools.loaded.length > 0) entry.counter ??= await loadCounter(entry.target.family);
    }
  }
  return table;
}

/** The number of conversations and of requests that precede a transcript in the report. */
type ReportOffset = Record<"conversationCount" | "requestCount", number>;

function analyzeTurns(transcript: Transcript, targets: TargetTable, offset: ReportOffset): AnalyzedExchange[] {
  const { agentId, surface, kind, method, turns } = transcript;
  let previous: TranscriptTurn | undefined;
  let schemas: ToolUse["schemas"] = [];
  let [usesHourTtl, isCompacted] = [false, false];
  return turns.map((turn, position) => {
    const { model, usage, tools, calls, searchCount, compacted } = turn;
    const { target, counter } = targets.get(surface)?.get(model) as { target: Target; counter?: Counter };
    isCompacted ||= compacted;
    const problems = findReplyProblems(turn, target);
    // Compaction replaces the history on purpose, so its loss is not a problem.
    const extendsPrevious = kind !== "side" && !isCompacted && !turn.isSummaryRequest;
    if (previous && extendsPrevious) problems.push(...findCacheProblem(previous, turn, target, usesHourTtl));
    if (usage) {
      if (counter && (tools !== previous?.tools || model !== previous.model))
        schemas = listSchemas(tools, counter, agentId);
      if (usage.written) usesHourTtl = Boolean(usage.writtenForHour);
      [previous, isCompacted] = [turn, false];
    }
    return {
      request: {
        conversation: offset.conversationCount + 1,
        exchange: String(position),
        position,
        requestNumber: offset.requestCount + position + 1,
        surface,
        provider: target.provider,
        method,
        promptTokens: usage?.prompt ?? 0,
        cachedTokens: usage?.cached ?? 0,
        source: "reported",
        compacted,
        problems,
      },
      target,
      usage,
      toolUse: usage && {
        schemas,
        called: calls,
        replyCalls: calls,
        defers: method !== "none",
        agentId,
        target,
        usage,
      },
      searchCount,
      hasReply: usage !== undefined,
      failed: usage === undefined,
    };
  });
}

/** The result is lazy, so that only one conversation's intermediate data is in memory at a time. */
export async function analyzeTranscripts(
  transcripts: readonly Transcript[],
  start: ReportOffset,
  provider?: ProviderId,
): Promise<Iterable<AnalyzedConversation>> {
  const targets = await loadTargets(transcripts, provider);
  const offset = { ...start };
  return transcripts.values().map((transcript): AnalyzedConversation => {
    const { agentId, kind, title } = transcript;
    const exchanges = analyzeTurns(transcript, targets, offset);
    offset.requestCount += exchanges.length;
    return {
      number: ++offset.conversationCount,
      kind,
      title,
      transcript: AGENTS[agentId].name,
      exchanges,
      retries: 0,
      partialCatalog: false,
    };
  });
}
