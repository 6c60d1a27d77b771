import type { Counter } from "@/lib/core/prompt/counter";
import type { CachePolicy } from "@/lib/core/providers/provider";
import type { CacheBreakpoint, CachePrompt } from "./cache-prompt";
import { computeSharedPrefix } from "./shared-prefix";

/** How one request uses the cache. The rest of its prompt is uncached input. */
export interface CacheUsage {
  cached: number;
  written: number;
  writtenForHour: number;
  /** The index of the first block of the previous prompt that this one does not repeat. */
  breaksAt?: number;
  /** The previous prompt's breakpoints that are unexpired prefixes of this one. */
  retained: CacheBreakpoint[];
}

/** A breakpoint finds a cached prefix only if that ends within this many positions before it. */
export const LOOKBACK_POSITIONS = 20;
const DEFAULT_TTL_MS = 5 * 60_000;
const HOUR_TTL_MS = 60 * 60_000;

/** The TTL of a breakpoint. Without one, the shortest time that any automatic cache keeps a prefix. */
export const getTtlMilliseconds = (breakpoint?: Pick<CacheBreakpoint, "hour">): number =>
  breakpoint?.hour ? HOUR_TTL_MS : DEFAULT_TTL_MS;

/** 0 unless both prompts have a time. */
export const getElapsedMilliseconds = (before: CachePrompt, after: CachePrompt): number =>
  before.at && after.at ? after.at - before.at : 0;

/** The part of a prefix of `tokens` that a cache can hold. */
export function getCacheableTokens(tokens: number, { minTokens, block }: CachePolicy): number {
  return tokens < minTokens ? 0 : tokens - (tokens % block);
}

/** Converts the estimated length of a prefix of `prompt` to the tokens that the endpoint caches. */
function toCachedTokens({ total, scale, extraTokens, policy }: CachePrompt, tokens = 0): number {
  const extra = tokens === total ? extraTokens : 0;
  return getCacheableTokens(Math.max(0, Math.round(tokens * scale) + extra), policy);
}

/** The tokens of `prompt` that are in the cache after its request. */
export function getStoredTokens(prompt: CachePrompt): number {
  return toCachedTokens(prompt, prompt.policy.marked ? prompt.breakpoints.at(-1)?.tokens : prompt.total);
}

/** The tools and system prompt of `prompt`, which other conversations leave in a warm cache. */
export function getSharedStart(prompt: CachePrompt): CachePrompt {
  const firstUserIndex = prompt.blocks.findIndex(({ kind }) => kind === "user");
  return { ...prompt, blocks: prompt.blocks.slice(0, Math.max(0, firstUserIndex)) };
}

/**
 * The cache model: the tokens that `next` reads and writes if the cache holds `previous`. An automatic cache has no
 * fixed TTL, so only breakpoints expire, and only if both prompts have a time.
 */
export function computeCacheUsage(previous: CachePrompt | undefined, next: CachePrompt, counter?: Counter): CacheUsage {
  const { tokens, breaksAt } = computeSharedPrefix(previous?.blocks ?? [], next.blocks, counter);
  const sharedBlockCount = breaksAt ?? previous?.blocks.length ?? 0;
  const elapsed = previous ? getElapsedMilliseconds(previous, next) : 0;
  const retained = (previous?.breakpoints ?? []).filter(
    (breakpoint) => breakpoint.blockCount <= sharedBlockCount && elapsed <= getTtlMilliseconds(breakpoint),
  );
  const isReachable = ({ blockCount, position }: CacheBreakpoint): boolean =>
    next.breakpoints.some((each) => each.blockCount >= blockCount && each.position - position < LOOKBACK_POSITIONS);
  const readTokens = next.policy.marked ? retained.findLast(isReachable)?.tokens : tokens;

  const stored = getStoredTokens(next);
  const cached = Math.min(stored, previous ? toCachedTokens(previous, readTokens) : 0);
  const storedForHour = toCachedTokens(next, next.breakpoints.findLast(({ hour }) => hour)?.tokens);
  return { cached, written: stored - cached, writtenForHour: Math.max(0, storedForHour - cached), breaksAt, retained };
}
