import { LRUCache } from "lru-cache";
import { computeCacheUsage, type CacheUsage } from "@/lib/core/cache/cache-model";
import type { CachePrompt } from "@/lib/core/cache/cache-prompt";
import type { Counter } from "@/lib/core/prompt/counter";

const MAX_BYTES = 64 * 1024 * 1024;
const BLOCK_BYTES = 200;
/** One session key may have several concurrent conversations. */
const PROMPTS_PER_SESSION = 16;

/** Stores `prompt`, and returns its usage against the stored prompt of `session` that serves the most of it. */
export type PrefixCache = (session: string, prompt: CachePrompt, counter: Counter) => CacheUsage;

function estimateByteSize(prompts: CachePrompt[]): number {
  return prompts.flatMap(({ blocks }) => blocks).reduce((sum, { text = "" }) => sum + BLOCK_BYTES + 2 * text.length, 1);
}

export function createPrefixCache(maxSize = MAX_BYTES): PrefixCache {
  const sessions = new LRUCache<string, CachePrompt[]>({ maxSize, sizeCalculation: estimateByteSize });
  return (session, prompt, counter) => {
    const stored = sessions.get(session) ?? [];
    const usages = stored.map((previous) => computeCacheUsage(previous, prompt, counter));
    // A stored prompt that is a prefix of this one is merged into it, with its breakpoints.
    const others = stored.filter((_, index) => usages[index]?.breaksAt !== undefined);
    const inherited = usages.flatMap(({ breaksAt, retained }) => (breaksAt === undefined ? retained : []));
    const breakpoints = new Map([...inherited, ...prompt.breakpoints].map((each) => [each.blockCount, each]));
    const entry: CachePrompt = {
      ...prompt,
      // Storing the schemas would retain whole catalogs in memory; their hashes are enough.
      blocks: prompt.blocks.map((block) => ({ ...block, tool: undefined, path: [] })),
      breakpoints: [...breakpoints.values()].sort((a, b) => a.blockCount - b.blockCount),
    };
    const prompts = [entry, ...others].slice(0, PROMPTS_PER_SESSION);
    while (estimateByteSize(prompts) > maxSize) prompts.pop();
    sessions.set(session, prompts);
    return usages.reduce(
      (best, usage) => (usage.cached > best.cached ? usage : best),
      computeCacheUsage(undefined, prompt, counter),
    );
  };
}
