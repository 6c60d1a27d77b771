import type { Prices } from "@/lib/core/providers/provider";
import type { CacheState } from "./usage-totals";

/** The parameters of the conversation that a recommendation is based on. */
export interface Assumptions {
  /** The number of non-search requests, which are also needed when every tool is sent. */
  requests: number;
  /** The requests that only search. */
  searches: number;
  /** Over the whole conversation. */
  toolsLoaded: number;
  /** The tokens that each non-search request adds to the history: its reply, and the tool result or follow-up. */
  turnTokens: number;
  /** The share of reusable tokens that the cache serves, from 0 to 1. */
  cacheHitRate: number;
  /** The output tokens of a search turn, including reasoning. */
  searchOutput: number;
  searchMilliseconds: number;
}

export interface EditedPrices extends Prices {
  model: string;
  /** When the prices were edited, in Unix milliseconds. */
  at: number;
}

export const CALL_SOURCES = ["runs", "recordings", "queries"] as const;
export type CallSource = (typeof CALL_SOURCES)[number];

export interface CallCount {
  tool: string;
  count: number;
}

/** What the user has changed about prices and assumptions. Whatever is absent has its default. */
export interface CostSettings {
  prices?: EditedPrices[];
  /** Stored by formats 1 and 2, and ignored. */
  cache?: CacheState;
  monthlyConversations?: number;
  /** The slugs of the models that Decide prices beside the run's. */
  models?: string[];
  /** The account's limits. */
  tokensPerMinute?: number;
  requestsPerMinute?: number;
  assumptions?: Partial<Assumptions>;
  /** Where the frequency of each tool's calls is taken from, with the rows of a `tool,count` file. */
  callSources?: CallSource[];
  callCounts?: CallCount[];
}

/**
 * The minimum and maximum of each assumption. The break-even calculation simulates every request, so they must be
 * bounded.
 */
export const ASSUMPTION_RANGES: Record<keyof Assumptions, [min: number, max: number]> = {
  requests: [1, 500],
  searches: [0, 100],
  toolsLoaded: [0, 20_000],
  turnTokens: [0, 1e6],
  cacheHitRate: [0, 1],
  searchOutput: [0, 1e6],
  searchMilliseconds: [0, 3.6e6],
};

/** `displayFactor` is the factor from the stored value to the displayed value. */
export const ASSUMPTION_FIELDS: { key: keyof Assumptions; label: string; displayFactor?: number }[] = [
  { key: "requests", label: "Other requests" },
  { key: "searches", label: "Searches" },
  { key: "toolsLoaded", label: "Tools loaded" },
  { key: "turnTokens", label: "Tokens added a turn" },
  { key: "cacheHitRate", label: "Cache hit rate, %", displayFactor: 100 },
  { key: "searchOutput", label: "Search output tokens" },
  { key: "searchMilliseconds", label: "Search latency, ms" },
];

/** Clamps each value to `ASSUMPTION_RANGES`, because a link or a file may contain any number. */
export function clampAssumptions(assumptions: Partial<Assumptions> = {}): Partial<Assumptions> {
  const entries = Object.entries(assumptions).map(([key, value]) => {
    const [min, max] = ASSUMPTION_RANGES[key as keyof Assumptions];
    return [key, Math.max(min, Math.min(max, key === "cacheHitRate" ? value : Math.round(value)))];
  });
  return Object.fromEntries(entries) as Partial<Assumptions>;
}
