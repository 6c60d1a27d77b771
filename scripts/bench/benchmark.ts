import type { Tool } from "@/lib/core/catalog/tool";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";

/** One row of the report. `target` is the performance goal, and `met` is whether this run reached it. */
export interface BenchResult {
  what: string;
  value: string;
  peer?: string;
  target?: string;
  met?: boolean;
}

export interface BenchContext {
  /** The directory from the command line, which contains `catalogs/` and `search/`. */
  dataDirectory: string;
  /** Catalog sizes to cover. */
  sizes: number[];
  /** The turn count at which a long run stops. */
  turns: number;
  /** Creates `count` tools as large as GitHub's, with distinct names and descriptions. */
  createTools(count: number): Tool[];
  reportResult(result: BenchResult): void;
}

/** Each `*.bench.ts` file in this directory exports one as `benchmark`. */
export type Benchmark = (context: BenchContext) => Promise<void>;

/** The number of clean browser profiles over which a median is computed. */
export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

export function computePercentile(values: number[], quantile: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(quantile * sorted.length))] ?? NaN;
}

export async function measureTime(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function measureMedianTime(repeatCount: number, work: (round: number) => unknown): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < repeatCount; round++) times.push(await measureTime(() => work(round)));
  return computePercentile(times, 0.5);
}

/** The benchmarks exceed any realistic rate limit. */
export const NO_RATE_LIMITS = JSON.stringify({
  live: { perMinute: 1e9 },
  simulator: { perMinute: 1e9 },
  links: { perMinute: 1e9 },
});

/** A first Chat Completions request with every tool deferred. */
export function buildDeferredRequest(tools: Tool[], prompt: string, stream = false): string {
  const query = { type: "object", properties: { query: { type: "string" } }, required: ["query"] };
  return JSON.stringify({
    model: DEFAULT_MODEL,
    stream,
    messages: [{ role: "user", content: prompt }],
    tools: [
      { type: "function", function: { name: "tool_search", description: "Search the tools.", parameters: query } },
      ...tools.map(({ name, description, parameters }) => ({
        type: "function",
        function: { name, description, parameters },
        defer_loading: true,
      })),
    ],
  });
}
