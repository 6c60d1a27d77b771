import { isReportedHit } from "@/lib/core/cache/cache-loss";
import { computeCacheUsage, getSharedStart, type CacheUsage } from "@/lib/core/cache/cache-model";
import { createCachePrompt, type CachePrompt } from "@/lib/core/cache/cache-prompt";
import { getCachePrompt, getReportedUsage, getTokenScale, predictUsage } from "@/lib/core/cache/predict-usage";
import { withCachedTokens, type TokenUsage } from "@/lib/core/cache/token-usage";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { toSpacedJson } from "@/lib/core/json/write-json";
import { unwrapDispatchedCall } from "@/lib/core/methods/dispatcher";
import type { Counter } from "@/lib/core/prompt/counter";
import type { PromptBlock } from "@/lib/core/prompt/provider-blocks";
import { getPrompt, type RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { SEGMENTS, type SegmentTokens, type Source } from "@/lib/core/prompt/segments";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { RequestView, ToolCall } from "@/lib/core/surfaces/request-view";
import { isSearch } from "@/lib/core/surfaces/search-tool";
import { isSimulatedServer } from "@/lib/core/transport/endpoints";
import { hashText } from "@/lib/core/util/ids";
import { sumValues } from "@/lib/core/util/numbers";
import type { Baseline } from "./run";
import { isBilled, type StepTokens } from "./run-view";
import {
  buildEveryToolPrompt,
  hasOnlySearchCalls,
  type AnalyzedRequest,
  type SentTurn,
  type TurnAnalysis,
} from "./turn-analysis";

/** The nearest previous steps that a warm cache would hold. */
export interface PreviousSteps {
  /** The last step that has token counts. */
  lastCounted?: { step: TurnAnalysis; tokens: StepTokens };
  /** The last step that the every-tool baseline would also send. */
  everyTool?: TurnAnalysis;
  /** The cache hit rate of the conversation's first request, from `getFirstHitRate`. */
  firstHitRate?: number;
}

/**
 * How warm the cache was when a conversation began, given the tokens of its first request. Returns undefined if the
 * reply reports no cached tokens, or the prompt is too short to be cached.
 */
export function getFirstHitRate(tokens: StepTokens | undefined): number | undefined {
  if (!tokens?.cacheReported || tokens.reusable === 0) return undefined;
  const hitRate = Math.min(1, tokens.cached / tokens.reusable);
  // A later pass reads what the first pass wrote, so only a complete hit shows that the cache was warm.
  return tokens.severalPasses ? Math.floor(hitRate) : hitRate;
}

/** Hashes the model, surface and tools of a baseline, so that it is never applied to other tools. */
export function computeBaselineKey({ model, surface }: RequestView, blocks: readonly PromptBlock[]): string {
  return hashText([model, surface, ...blocks.flatMap(({ kind, hash }) => (kind === "tool" ? hash : []))].join(" "));
}

/** Rounds the running total, so that the segments sum to the scaled total. */
function scaleSegments(segments: SegmentTokens, scale: number): SegmentTokens {
  let before = 0;
  const entries = SEGMENTS.map((segment) => {
    const start = Math.round(before * scale);
    return [segment, Math.round((before += segments[segment]) * scale) - start];
  });
  return Object.fromEntries(entries) as SegmentTokens;
}

function countCallTokens(calls: readonly ToolCall[], counter: Counter): number {
  return sumValues(
    calls.map(
      ({ name, arguments: argumentsText }) => counter.text(`${name} ${argumentsText}`) + counter.template.frame.call,
    ),
  );
}

const getHostedSearchCalls = ({ hosted = [] }: Reply): ToolCall[] =>
  hosted.flatMap(({ call }) => (isSearch(call, undefined) ? call : []));

function countOutputTokens(reply: Reply | undefined, counter: Counter): number {
  if (!reply) return 0;
  const calls = [...getHostedSearchCalls(reply), ...reply.calls];
  return reply.usage.output ?? countCallTokens(calls, counter) + counter.text(reply.reasoning + reply.text);
}

/** The output tokens that the method adds: hosted search calls, and a dispatcher's wrapping of each call. */
function countMethodOverhead(reply: Reply | undefined, { dispatch }: RequestAnalysis, counter: Counter): number {
  if (!reply) return 0;
  // Unwrapping a call may drop its whitespace, so both forms are counted with a model's spacing.
  const normalizeSpacing = (call: ToolCall): ToolCall => ({
    ...call,
    arguments: toSpacedJson(tryParseJson(call.arguments) ?? {}),
  });
  const wrapped = dispatch ? reply.calls.map(normalizeSpacing) : [];
  const direct = wrapped.map((call) => normalizeSpacing(unwrapDispatchedCall(call, dispatch)));
  return countCallTokens([...getHostedSearchCalls(reply), ...wrapped], counter) - countCallTokens(direct, counter);
}

export function getTokenSource(sent: SentTurn | undefined): Source {
  if (sent?.reply.usage.prompt === undefined) return "estimated";
  return isSimulatedServer(sent.turn.endpoint) ? "simulated" : "reported";
}

function computeUsage(
  analysis: RequestAnalysis,
  counter: Counter,
  sent?: SentTurn,
  previous?: TurnAnalysis,
): TokenUsage {
  const usage = getReportedUsage(analysis, counter) ?? predictUsage(previous?.read?.analysis, analysis, counter);
  return { ...usage, output: countOutputTokens(sent?.reply, counter) };
}

/** The usage that a turn is billed for: as reported, or else predicted. Undefined if it is not billed. */
export function getTurnUsage({ read, counter, sent }: TurnAnalysis, previous?: TurnAnalysis): TokenUsage | undefined {
  if (!read || !counter || (sent && !isBilled(sent))) return undefined;
  return computeUsage(read.analysis, counter, sent, previous);
}

/** The usage of `next` with a warm cache, in which nothing has expired. */
function computeWarmUsage(previous: CachePrompt | undefined, next: CachePrompt, counter: Counter): CacheUsage {
  return computeCacheUsage({ ...(previous ?? getSharedStart(next)), at: undefined }, next, counter);
}

/** Counts a step's tokens for its own model. Returns undefined if the request is not JSON or there is no `counter`. */
export function countStepTokens(
  { read, counter, sent, target }: TurnAnalysis,
  previousSteps: PreviousSteps,
  baseline?: Baseline,
): StepTokens | undefined {
  if (!read || !counter) return undefined;
  const { analysis } = read;
  const last = previousSteps.lastCounted;
  const { total, segments, uncounted } = getPrompt(analysis, counter);
  const [usage, source] = [computeUsage(analysis, counter, sent, last?.step), getTokenSource(sent)];
  const lastScale = last?.step.target.model === target.model ? last.tokens.scale : 1;
  const { scale, extraTokens } =
    source === "estimated" ? { scale: 1, extraTokens: 0 } : getTokenScale(analysis, counter, lastScale);
  const previousAnalysis = last?.step.read?.analysis;
  const before = previousAnalysis && getCachePrompt(previousAnalysis, last.step.counter ?? counter);
  const warm = computeWarmUsage(before, getCachePrompt(analysis, counter, { scale, extraTokens }), counter);
  const furtherPasses = source === "estimated" ? 0 : (sent?.reply.hosted?.length ?? 0);
  // Each further pass reads what the request's breakpoints stored.
  const rereads = target.cache.marked ? furtherPasses * (warm.cached + warm.written) : 0;
  const tokens: StepTokens = {
    ...usage,
    reusable: Math.min(usage.prompt, Math.max(usage.cached, warm.cached + rereads)),
    cacheReported: sent?.reply.usage.cached !== undefined,
    intact: !previousAnalysis || warm.breaksAt === undefined || isReportedHit(previousAnalysis, analysis),
    source,
    segments: scaleSegments(segments, scale),
    estimated: segments,
    scale,
    remainder: usage.prompt - Math.round(total * scale),
    severalPasses: furtherPasses > 0,
    uncounted,
  };
  if (sent && hasOnlySearchCalls(sent.reply, analysis)) return tokens;

  const everyTool = buildEveryToolPrompt(read, counter);
  const measured =
    baseline !== undefined &&
    (source === "estimated" || baseline.endpoint === sent?.turn.endpoint) &&
    baseline.sent === computeBaselineKey(analysis.view, everyTool.blocks);
  const correction = measured ? baseline.prompt - Math.round(baseline.estimate * scale) : Math.max(0, extraTokens);
  const toEveryToolPrompt = (each: AnalyzedRequest): CachePrompt =>
    createCachePrompt(each.analysis, each === read ? everyTool : buildEveryToolPrompt(each, counter), {
      scale,
      extraTokens: correction,
    });
  const previous = previousSteps.everyTool?.read;
  const { cached, written, writtenForHour } = computeWarmUsage(
    previous && toEveryToolPrompt(previous),
    toEveryToolPrompt(read),
    counter,
  );
  const prompt = Math.round(everyTool.total * scale) + correction;
  const output = Math.max(0, usage.output - countMethodOverhead(sent?.reply, analysis, counter));
  // The baseline starts with a cache as warm as the conversation's, and then has the hit rate of this turn.
  const firstHitRate = (last ? undefined : getFirstHitRate(tokens)) ?? previousSteps.firstHitRate ?? 0;
  const hitRate = !previous ? firstHitRate : tokens.reusable > 0 ? Math.min(1, usage.cached / tokens.reusable) : 1;
  const warmUsage = { ...usage, prompt, cached, written, writtenForHour, output };
  return {
    ...tokens,
    everyTool: { ...withCachedTokens(warmUsage, Math.round(cached * hitRate)), reusable: cached, measured },
  };
}
