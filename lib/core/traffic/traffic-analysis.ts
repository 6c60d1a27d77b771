import { AGENTS, detectAgentId, detectCompactionStep } from "@/lib/core/agents/agents";
import type { TokenUsage } from "@/lib/core/cache/token-usage";
import { removeSchemaTokens, type Problem } from "@/lib/core/diagnostics/problem";
import { findFollowingProblems, findTurnProblems } from "@/lib/core/diagnostics/turn-problems";
import { getToolUse } from "@/lib/core/diagnostics/unused-tools";
import type { TextError } from "@/lib/core/json/parse-json";
import { detectObservedMethod } from "@/lib/core/methods/methods";
import { getPrompt, type RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { createSharedPromptCheck } from "@/lib/core/diagnostics/shared-prompt-rules";
import { createTurnContext } from "@/lib/core/run/check-turn";
import { countStepTokens, getFirstHitRate, getTokenSource, getTurnUsage } from "@/lib/core/run/count-step";
import { withholdsTools } from "@/lib/core/run/search-scope";
import { hasOnlySearchCalls, type TurnAnalysis } from "@/lib/core/run/turn-analysis";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { isSearch } from "@/lib/core/surfaces/search-tool";
import { buildTrafficReport, priceProblem, type AnalyzedConversation, type AnalyzedExchange } from "./build-report";
import { createGrouper, type GroupedExchange, type TrafficConversation } from "./conversations";
import { isCacheProblem } from "./findings";
import type { Omission } from "./omissions";
import { createExchangeReader, type ExchangeOverrides } from "./read-exchange";
import type { Log } from "./read-log";
import type { RecordedExchange } from "./recording-format";
import type { TrafficReport } from "./traffic-report";
import { analyzeTranscripts } from "./transcripts/analyze-transcript";
import { createTitle } from "./transcripts/read-transcript";
import { stripAgentNotes } from "./transcripts/transcript";

interface RetainedExchange extends AnalyzedExchange {
  /** Set for a conversation's first request. */
  title?: string;
  hasTools: boolean;
  partialCatalog: boolean;
}

/** False for an agent's side request, even if it declares a tool for its structured output. */
function offersTools(view: RequestView): boolean {
  const agentId = detectAgentId(view);
  return view.tools.length > 0 && !(agentId && AGENTS[agentId].isSideRequest?.(view));
}

function getConversationTitle(view: RequestView | undefined): string {
  const words = view?.items.flatMap((item) => (item.kind === "user" ? item.text : [])) ?? [];
  const typed = words.map(stripAgentNotes).find(Boolean);
  return createTitle(typed ?? words[0] ?? "");
}

const countSearches = ({ calls, hosted = [] }: Reply, { searchTool }: RequestAnalysis): number =>
  [...calls, ...hosted.map(({ call }) => call)].filter((call) => isSearch(call, searchTool)).length;

const createInvalidJsonProblem = ({ message }: TextError): Problem => ({
  rule: "malformed",
  severity: "error",
  path: [],
  title: "A request is not JSON",
  message: `The request is not JSON: ${message}.`,
  effect: "It could not be checked.",
  grade: "assumed",
});

/** Accumulates exchanges in the order sent, and analyzes each once. */
export class TrafficAnalysis {
  private readonly grouper = createGrouper();
  private readonly findSharedPromptProblems = createSharedPromptCheck();
  private readonly analyzeExchange;
  private readonly analyzed = new Map<GroupedExchange, RetainedExchange>();
  private lastBaselineTools?: RequestView["tools"];

  constructor(overrides?: ExchangeOverrides) {
    this.analyzeExchange = createExchangeReader(overrides);
  }

  get conversations(): readonly TrafficConversation[] {
    return this.grouper.conversations;
  }

  async addExchange(exchange: RecordedExchange): Promise<void> {
    const grouped = this.grouper.addExchange(exchange);
    const { conversation, position } = grouped;
    const parent = grouped.parent && this.analyzed.get(grouped.parent);
    const previous = grouped.parent && (await this.analyzeExchange(grouped.parent));
    const step = await this.analyzeExchange(grouped);
    const { read, sent, counter, target, invalid } = step;
    const parentContext = previous && createTurnContext({ step: previous, following: step, usage: parent?.usage });
    if (parent && parentContext) parent.followingProblems = findFollowingProblems(parentContext);

    const usage = getTurnUsage(step, previous);
    const checked = createTurnContext({ step, previous, usage });
    const previousProblems = parent && [...parent.request.problems, ...(parent.followingProblems ?? [])];
    const compactionStep = read && detectCompactionStep(read.analysis.view, previous?.read?.analysis.view);
    // Compaction replaces the history on purpose, so its loss is not a problem.
    const problems = (checked ? findTurnProblems(checked, previousProblems) : []).filter(
      (problem) => !compactionStep || !isCacheProblem(problem),
    );
    if (checked && !parent) problems.push(...this.findSharedPromptProblems(checked));
    // A body that was not stored is reported as an omission.
    if (invalid && !exchange.omitted) problems.push(createInvalidJsonProblem(invalid));
    this.analyzed.set(grouped, {
      request: {
        conversation: conversation.number,
        exchange: exchange.id,
        position,
        requestNumber: this.analyzed.size + 1,
        surface: target.surface,
        provider: target.provider,
        method: read ? detectObservedMethod(read.analysis.view) : "none",
        promptTokens: usage?.prompt ?? (read && counter ? getPrompt(read.analysis, counter).total : 0),
        cachedTokens: usage?.cached ?? 0,
        source: getTokenSource(sent),
        compacted: compactionStep === "result",
        problems: problems.map((problem) => priceProblem(problem, target)),
      },
      target,
      usage,
      everyToolUsage: usage && (await this.estimateEveryToolUsage(grouped, step, previous, usage)),
      searchCount: sent && read ? countSearches(sent.reply, read.analysis) : 0,
      toolUse: checked && getToolUse(checked),
      title: conversation.requests.length === 1 ? getConversationTitle(read?.analysis.view) : undefined,
      hasTools: read !== undefined && offersTools(read.analysis.view),
      hasReply: Boolean(sent && usage),
      failed: sent?.reply.stop === "failed" || sent?.reply.stop === "cut",
      partialCatalog: read !== undefined && withholdsTools(read),
    });
  }

  private async estimateEveryToolUsage(
    grouped: GroupedExchange,
    step: TurnAnalysis,
    previous: TurnAnalysis | undefined,
    usage: TokenUsage,
  ): Promise<TokenUsage | undefined> {
    const { parent } = grouped;
    const { read, sent } = step;
    // Without the deferred schemas, the baseline is unknown.
    if (!read || withholdsTools(read) || !read.analysis.view.tools.some(({ deferred }) => deferred)) return usage;
    if (sent && hasOnlySearchCalls(sent.reply, read.analysis)) return undefined;
    const last = parent && this.analyzed.get(parent);
    // Until the next search, the difference stays constant. Rebuilding the baseline of each turn takes quadratic time.
    const isSteady = last?.searchCount === 0 && previous?.read?.analysis.view.tools === read.analysis.view.tools;
    if (isSteady && last.usage && last.everyToolUsage) {
      const addedTokens = last.everyToolUsage.prompt - last.usage.prompt;
      return removeSchemaTokens(usage, -addedTokens, usage.cached > 0 ? -addedTokens : 0);
    }
    let ancestor = parent;
    while (ancestor && !this.analyzed.get(ancestor)?.everyToolUsage) ancestor = ancestor.parent;
    const tokens = previous && countStepTokens(previous, {});
    return countStepTokens(step, {
      lastCounted: tokens && { step: previous, tokens },
      everyTool: ancestor && (await this.analyzeExchange(ancestor)),
      firstHitRate: ancestor ? undefined : await this.estimateFirstHitRate(grouped),
    })?.everyTool;
  }

  /**
   * The cache hit rate at the start of the conversation of `grouped`. A deferred prompt may be too short to be cached.
   * The every-tool prompt would then still be in the cache if the previous conversation had the same tools.
   */
  private async estimateFirstHitRate(grouped: GroupedExchange): Promise<number> {
    while (grouped.parent) grouped = grouped.parent;
    const first = await this.analyzeExchange(grouped);
    const previousTools = this.lastBaselineTools;
    this.lastBaselineTools = first.read?.analysis.view.tools;
    return getFirstHitRate(countStepTokens(first, {})) ?? Number(previousTools === this.lastBaselineTools);
  }

  getConversations(): AnalyzedConversation[] {
    const sessionsWithTools = new Set(
      [...this.analyzed].flatMap(([{ conversation }, { hasTools }]) => (hasTools ? [conversation.session] : [])),
    );
    return this.conversations.map(({ number, requests, session, subagent }) => {
      const exchanges = requests.flatMap((grouped) => this.analyzed.get(grouped) ?? []);
      const isSideRequest =
        sessionsWithTools.has(session) && !exchanges.some(({ hasTools, request }) => hasTools || request.position > 0);
      return {
        number,
        kind: subagent ? "subagent" : isSideRequest ? "side" : "main",
        title: exchanges[0]?.title ?? "",
        exchanges,
        retries: requests.length - new Set(requests.map(({ parent }) => parent)).size,
        partialCatalog: exchanges.at(-1)?.partialCatalog ?? false,
      };
    });
  }

  /** `omissions` is the input that the reader of the exchanges skipped or lost. */
  getReport(omissions: readonly Omission[] = []): TrafficReport {
    return buildTrafficReport(this.getConversations(), omissions);
  }
}

export async function analyzeTraffic(
  exchanges: readonly RecordedExchange[],
  overrides?: ExchangeOverrides,
): Promise<TrafficAnalysis> {
  const analysis = new TrafficAnalysis(overrides);
  for (const exchange of exchanges) await analysis.addExchange(exchange);
  return analysis;
}

/** `afterExchange` is awaited after each exchange, and may throw to cancel. */
export async function analyzeLog(
  { exchanges, transcripts, omissions }: Log,
  overrides?: ExchangeOverrides,
  afterExchange?: (analyzedCount: number) => Promise<void>,
): Promise<{ analysis: TrafficAnalysis; report: TrafficReport }> {
  const analysis = new TrafficAnalysis(overrides);
  for (const [index, exchange] of exchanges.entries()) {
    await analysis.addExchange(exchange);
    await afterExchange?.(index + 1);
  }
  const offset = { conversationCount: analysis.conversations.length, requestCount: exchanges.length };
  const transcribed = await analyzeTranscripts(transcripts, offset, overrides?.provider);
  const conversations = [analysis.getConversations(), transcribed].values().flatMap((each) => each);
  return { analysis, report: buildTrafficReport(conversations, omissions) };
}
