import type { Counter } from "@/lib/core/prompt/counter";
import { getPrompt, type RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import type { Usage } from "@/lib/core/surfaces/reply";
import { computeCacheUsage } from "./cache-model";
import {
  createCachePrompt,
  getActiveBreakpoints,
  getCacheSettings,
  type CachePrompt,
  type TokenScale,
} from "./cache-prompt";
import type { TokenUsage } from "./token-usage";

/** Tokenizers differ by less than this. Any more is text that the endpoint adds or drops, which does not grow with tools. */
const MAX_SCALE = 2;

/** Calibrates the estimate of a prompt by its reported count. `fallback` is the scale if the two are not comparable. */
export function getTokenScale(analysis: RequestAnalysis, counter: Counter, fallback = 1): TokenScale {
  const { usage, passCount } = analysis.delivery ?? {};
  if (!usage?.prompt) return { scale: 1, extraTokens: 0 };
  if (passCount !== 1) return { scale: fallback, extraTokens: 0 };
  const { total, uncounted } = getPrompt(analysis, counter);
  const ratio = usage.prompt / total;
  const scale = uncounted.length > 0 || ratio > MAX_SCALE || ratio < 1 / MAX_SCALE ? fallback : ratio;
  return { scale, extraTokens: usage.prompt - Math.round(total * scale) };
}

export function getCachePrompt(
  analysis: RequestAnalysis,
  counter: Counter,
  scale = getTokenScale(analysis, counter),
): CachePrompt {
  return createCachePrompt(analysis, getPrompt(analysis, counter), scale);
}

/** False if the requests were sent to different caches. A request that is not sent yet may go to any. */
export function isSameCache({ delivery: a }: RequestAnalysis, { delivery: b }: RequestAnalysis): boolean {
  return !a || !b || a.cacheId === b.cacheId;
}

/** Returns undefined if `usage` has no prompt count. */
export function getBilledUsage(usage: Usage): TokenUsage | undefined {
  const { prompt, cached = 0, written, writtenForHour, output = 0, fast, serviceTier, billedCalls } = usage;
  if (prompt === undefined) return undefined;
  return { prompt, cached, written, writtenForHour, output, fast, serviceTier, billedCalls };
}

/** The part of the reported write that the request's breakpoints give a one-hour TTL. */
function inferHourWrite(analysis: RequestAnalysis, counter: Counter): number | undefined {
  const { cached = 0, written } = analysis.delivery?.usage ?? {};
  const breakpoints = written ? getActiveBreakpoints(analysis) : [];
  if (!written || !breakpoints.some(({ hour }) => hour)) return undefined;
  if (breakpoints.every(({ hour }) => hour)) return written;
  const { writtenForHour } = computeCacheUsage(undefined, getCachePrompt(analysis, counter), counter);
  return Math.min(written, Math.max(0, writtenForHour - cached));
}

/** The usage that a reply reports, if it has a prompt count. With `counter`, a missing TTL breakdown is inferred. */
export function getReportedUsage(analysis: RequestAnalysis, counter?: Counter): TokenUsage | undefined {
  const usage = analysis.delivery && getBilledUsage(analysis.delivery.usage);
  return usage && { ...usage, writtenForHour: usage.writtenForHour ?? (counter && inferHourWrite(analysis, counter)) };
}

/** Predicts the prompt usage of `next`, for a cache that holds only `previous`. `output` is 0. */
export function predictUsage(
  previous: RequestAnalysis | undefined,
  next: RequestAnalysis,
  counter: Counter,
): TokenUsage {
  const prompt = getCachePrompt(next, counter);
  const stored = previous && isSameCache(previous, next) ? getCachePrompt(previous, counter, prompt) : undefined;
  const { cached, written, writtenForHour } = computeCacheUsage(stored, prompt, counter);
  return {
    prompt: Math.round(prompt.total * prompt.scale) + prompt.extraTokens,
    cached,
    written,
    writtenForHour,
    output: 0,
    fast: getCacheSettings(next).speed === "fast",
  };
}
