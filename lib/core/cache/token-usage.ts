import type { Usage } from "@/lib/core/surfaces/reply";

/** The billable tokens of one request. Prompt tokens that are neither `cached` nor `written` are uncached input. */
export interface TokenUsage extends Pick<Usage, "fast" | "serviceTier" | "billedCalls"> {
  prompt: number;
  /** The prompt tokens read from the cache. */
  cached: number;
  /** The prompt tokens written to the cache. Absent if the endpoint does not count them. */
  written?: number;
  /** The part of `written` that has a one-hour TTL. */
  writtenForHour?: number;
  output: number;
}

/** A `TokenUsage` with the tokens that a warm cache would serve. */
export interface EstimatedUsage extends TokenUsage {
  reusable: number;
}

/** The cost of a problem is the price of `paid` minus the price of `needed`. */
export interface ExcessUsage {
  paid: TokenUsage[];
  needed: TokenUsage[];
}

/** The usage of the same request if it had read `cached` tokens. The prefix that it leaves in the cache is unchanged. */
export function withCachedTokens(usage: TokenUsage, cached: number): TokenUsage {
  const { prompt, output, fast, serviceTier, billedCalls, written, writtenForHour } = usage;
  const adjustWrites = (tokens: number): number => Math.max(0, usage.cached + tokens - cached);
  return {
    prompt,
    cached,
    written: written === undefined ? undefined : adjustWrites(written),
    writtenForHour: writtenForHour && adjustWrites(writtenForHour),
    output,
    fast,
    serviceTier,
    billedCalls,
  };
}
