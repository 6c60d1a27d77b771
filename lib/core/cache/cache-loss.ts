import type { Counter } from "@/lib/core/prompt/counter";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import type { CachePolicy } from "@/lib/core/providers/provider";
import { findModel } from "@/lib/core/providers/providers";
import { findBreakpoints, isInMessages } from "@/lib/core/surfaces/messages/messages-options";
import {
  computeCacheUsage,
  getCacheableTokens,
  getElapsedMilliseconds,
  getSharedStart,
  getStoredTokens,
  getTtlMilliseconds,
} from "./cache-model";
import { getActiveBreakpoints, type CachePrompt } from "./cache-prompt";
import { getCachePrompt, getReportedUsage, isSameCache, predictUsage } from "./predict-usage";
import { computeSharedPrefix } from "./shared-prefix";
import { withCachedTokens, type ExcessUsage, type TokenUsage } from "./token-usage";

/** The tokens of the previous request that a request did not read from the cache. */
export interface CacheLoss {
  /**
   * "changed": the prompt or a setting differs. "unmarked": no breakpoint covers the tokens. "out-of-range": no
   * breakpoint is within the lookback window of the cached prefix. "unknown": the model predicts a hit.
   */
  cause: "changed" | "unmarked" | "out-of-range" | "expired" | "unknown";
  tokens: number;
  /** Whether `tokens` comes from the reply's usage, as opposed to the cache model. */
  reported: boolean;
  excessCost: ExcessUsage;
}

/** Providers round and lag, so a smaller shortfall with no known cause is not a miss. */
const MIN_UNEXPLAINED_TOKENS = 512;
const MIN_UNEXPLAINED_SHARE = 0.05;

const getTolerance = (expected: number): number => Math.max(MIN_UNEXPLAINED_TOKENS, expected * MIN_UNEXPLAINED_SHARE);

function getStoredTokensFromUsage(
  { prompt, cached = 0, written = 0 }: Partial<TokenUsage>,
  policy: CachePolicy,
): number | undefined {
  if (prompt === undefined) return undefined;
  return policy.marked ? cached + written || undefined : getCacheableTokens(prompt, policy);
}

const getExcessUsage = (paid: TokenUsage, lostTokens: number): ExcessUsage => ({
  paid: [paid],
  needed: [withCachedTokens(paid, Math.min(paid.prompt, paid.cached + lostTokens))],
});

/** The loss that the usage of two consecutive requests shows, for a caller that does not have the requests. */
export function computeReportedLoss(
  previous: TokenUsage,
  next: TokenUsage,
  policy: CachePolicy,
): Pick<CacheLoss, "tokens" | "excessCost"> | undefined {
  const expected = Math.min(
    getStoredTokensFromUsage(previous, policy) ?? 0,
    getStoredTokensFromUsage(next, policy) ?? next.prompt,
  );
  const tokens = expected - next.cached;
  return tokens > getTolerance(expected) ? { tokens, excessCost: getExcessUsage(next, tokens) } : undefined;
}

/** The tokens that a request left in the cache according to its usage; undefined if the usage does not say. */
function getReportedStoredTokens({ delivery, target }: RequestAnalysis): number | undefined {
  return delivery?.passCount === 1 ? getStoredTokensFromUsage(delivery.usage, target.cache) : undefined;
}

/** The cache read that `next` reports, if that is evidence about the prefix that `previous` stored. */
export function getReportedRead(previous: RequestAnalysis, next: RequestAnalysis): number | undefined {
  const { usage, passCount = 1 } = next.delivery ?? {};
  if (usage?.cached === undefined || usage.prompt === undefined) return undefined;
  if (!previous.delivery || previous.delivery.failed || !isSameCache(previous, next)) return undefined;
  if (passCount === 1 || !next.target.cache.marked) return usage.cached;
  // The usage sums the passes. Their mean can show a hit, but not the size of a miss.
  const meanRead = Math.round(usage.cached / passCount);
  return meanRead >= (getReportedStoredTokens(previous) ?? Infinity) ? meanRead : undefined;
}

/** Whether the usage alone shows that `next` read all that `previous` stored. Takes constant time. */
export function isReportedHit(previous: RequestAnalysis, next: RequestAnalysis): boolean {
  return (getReportedRead(previous, next) ?? -1) >= (getReportedStoredTokens(previous) ?? Infinity);
}

/** Whether `next` is predicted to read a prefix that `previous` marked, so that a later change is harmless. */
export function readsMarkedPrefix(previous: RequestAnalysis, next: RequestAnalysis, counter: Counter): boolean {
  return next.target.cache.marked && predictUsage(previous, next, counter).cached > 0;
}

const isFirstPrompt = ({ blocks }: CachePrompt): boolean =>
  !blocks.some(({ kind }) => kind === "assistant" || kind === "call");

/** The loss of a request with no breakpoint, against marking the end of every request. */
function computeUnmarkedLoss(previous: CachePrompt, usage: TokenUsage): Pick<CacheLoss, "tokens" | "excessCost"> {
  const previousTokens = Math.round(previous.total * previous.scale) + previous.extraTokens;
  const tokens = getCacheableTokens(Math.min(previousTokens, usage.prompt), previous.policy);
  const excessCost = { paid: [usage], needed: [{ ...usage, cached: tokens, written: usage.prompt - tokens }] };
  // A conversation's first request would also have paid for a write, which no earlier loss accounts for.
  if (isFirstPrompt(previous)) {
    const first = { prompt: tokens, cached: 0, output: 0 };
    excessCost.paid.push({ ...first, written: getStoredTokens(previous) });
    excessCost.needed.push({ ...first, written: tokens });
  }
  return { tokens, excessCost };
}

/** The loss of a request whose breakpoints all precede its messages, against also marking the end of every request. */
export function computeUnmarkedHistoryLoss(
  previous: RequestAnalysis,
  next: RequestAnalysis,
  counter: Counter,
): CacheLoss | undefined {
  const breakpoints = getActiveBreakpoints(next);
  if (breakpoints.length === 0 || breakpoints.some(isInMessages)) return undefined;
  if (!isSameCache(previous, next) || [previous, next].some(({ delivery }) => (delivery?.passCount ?? 1) > 1))
    return undefined;
  const usage = getReportedUsage(next, counter) ?? predictUsage(previous, next, counter);
  const markedTokens = usage.cached + (usage.written ?? 0);
  if (usage.cached === 0 || usage.prompt - markedTokens <= MIN_UNEXPLAINED_TOKENS) return undefined;
  const reported = [previous, next].every(({ delivery }) => delivery?.usage.prompt);
  const after = getCachePrompt(next, counter);
  const before = getCachePrompt(previous, counter, reported ? undefined : after);
  const shared = computeSharedPrefix(before.blocks, after.blocks, counter);
  const extraTokens = shared.breaksAt === undefined ? before.extraTokens : 0;
  const repeatedTokens = Math.min(usage.prompt, Math.round(shared.tokens * before.scale) + extraTokens);
  const tokens = repeatedTokens - markedTokens;
  if (tokens <= MIN_UNEXPLAINED_TOKENS || getElapsedMilliseconds(before, after) > getTtlMilliseconds())
    return undefined;
  const cached = usage.cached + tokens;
  const excessCost: ExcessUsage = { paid: [usage], needed: [{ ...usage, cached, written: usage.prompt - cached }] };
  // A conversation's first request would also have paid for a write, which no earlier loss accounts for.
  if (isFirstPrompt(before)) {
    excessCost.paid.push({ prompt: tokens, cached: 0, output: 0 });
    excessCost.needed.push({ prompt: tokens, cached: 0, written: tokens, output: 0 });
  }
  return { cause: "unmarked", tokens, reported, excessCost };
}

/**
 * The tokens of the tools and the system prompt that `next`, the first request of a conversation, reports as not read
 * because they differ from those of `previous`, the first request of another.
 */
export function computeSharedStartLoss(
  previous: RequestAnalysis,
  next: RequestAnalysis,
  counter: Counter,
): CacheLoss | undefined {
  const usage = getReportedUsage(next, counter);
  if (!usage || getReportedRead(previous, next) === undefined) return undefined;
  const [before, after] = [getCachePrompt(previous, counter), getCachePrompt(next, counter)];
  if (getElapsedMilliseconds(before, after) > getTtlMilliseconds(before.breakpoints[0])) return undefined;
  const shareable = computeCacheUsage(getSharedStart(after), after, counter).cached;
  const predictedLoss = shareable - computeCacheUsage(getSharedStart(before), after, counter).cached;
  const expected = shareable === getStoredTokens(after) ? (getReportedStoredTokens(next) ?? shareable) : shareable;
  const tokens = expected - usage.cached;
  // The change must account for the miss, and the miss for the change.
  if (tokens <= MIN_UNEXPLAINED_TOKENS || tokens * 2 <= predictedLoss || predictedLoss * 2 <= tokens) return undefined;
  const excessCost = { paid: [usage], needed: [withCachedTokens(usage, expected)] };
  return { cause: "changed", tokens, reported: true, excessCost };
}

/** An unlisted model that reports writes for a request with `cache_control` caches by breakpoint, as Claude does. */
function inferCachePolicy(requests: [RequestAnalysis, RequestAnalysis]): [RequestAnalysis, RequestAnalysis] {
  const usesBreakpoints = ({ target, body, view }: RequestAnalysis): boolean =>
    !target.cache.marked &&
    !findModel(target.model) &&
    view.surface === "messages" &&
    findBreakpoints(body, view).length > 0;
  if (!requests.some(({ delivery }) => delivery?.usage.written) || !requests.every(usesBreakpoints)) return requests;
  const withMarkedCache = (request: RequestAnalysis): RequestAnalysis => ({
    ...request,
    target: { ...request.target, cache: { ...request.target.cache, marked: true, block: 1 } },
  });
  return [withMarkedCache(requests[0]), withMarkedCache(requests[1])];
}

/** Reported usage decides whether the cache was lost, and how much. The cache model supplies the cause. */
export function computeCacheLoss(
  previousRequest: RequestAnalysis,
  nextRequest: RequestAnalysis,
  counter: Counter,
): CacheLoss | undefined {
  const [previous, next] = inferCachePolicy([previousRequest, nextRequest]);
  if (isReportedHit(previous, next)) return undefined;
  const read = getReportedRead(previous, next);
  const reported = read !== undefined;
  const after = getCachePrompt(next, counter);
  // Both prompts are in the endpoint's tokens if both have a reported count, and otherwise in the units of `after`.
  const isCounted = [previous, next].every(({ delivery }) => delivery?.usage.prompt);
  const before = getCachePrompt(previous, counter, isCounted ? undefined : after);
  const usage = getReportedUsage(next, counter) ?? predictUsage(previous, next, counter);
  if (after.policy.marked && after.breakpoints.length === 0 && usage.cached + (usage.written ?? 0) === 0) {
    const loss = computeUnmarkedLoss(before, usage);
    return loss.tokens > 0 ? { cause: "unmarked", reported, ...loss } : undefined;
  }

  const predicted = computeCacheUsage({ ...before, at: undefined }, after, counter);
  const predictedStored = Math.min(getStoredTokens(before), getStoredTokens(after));
  const predictedLoss = predictedStored - predicted.cached;
  const expected = reported
    ? Math.min(
        getReportedStoredTokens(previous) ?? getStoredTokens(before),
        getReportedStoredTokens(next) ?? getStoredTokens(after),
      )
    : predictedStored;
  const cached = read ?? (isSameCache(previous, next) ? computeCacheUsage(before, after, counter) : predicted).cached;
  const tokens = expected - cached;
  const hasExpired = getElapsedMilliseconds(before, after) > getTtlMilliseconds(before.breakpoints.at(-1));
  const tolerance = getTolerance(expected);
  // A reported read that is nearer to a hit than to the predicted break cancels the prediction.
  const isBroken = predictedLoss > 0 && tokens * 2 > predictedLoss;
  const isExplained = isBroken && (tokens <= predictedLoss + tolerance || !hasExpired);
  if (!isExplained && tokens <= tolerance) return undefined;

  const breakCause = predicted.breaksAt === undefined ? "out-of-range" : "changed";
  const paid = reported ? usage : withCachedTokens(usage, cached);
  return {
    cause: isExplained ? breakCause : hasExpired ? "expired" : "unknown",
    tokens,
    reported,
    excessCost: getExcessUsage(paid, tokens),
  };
}
