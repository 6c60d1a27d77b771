import type { CacheUsage } from "@/lib/core/cache/cache-model";
import { createCachePrompt, type CachePrompt } from "@/lib/core/cache/cache-prompt";
import type { JsonObject } from "@/lib/core/json/value";
import type { Target } from "@/lib/core/providers/target";
import { sumValues } from "@/lib/core/util/numbers";
import type { InputUsage } from "./dialect";
import type { ModelPass } from "./run-passes";

/** Anthropic bills and caches each pass of a hosted search. OpenAI bills the prompt once, with what its search added, and caches the request as it was sent. */
export async function countUsage(
  passes: [ModelPass, ...ModelPass[]],
  body: JsonObject,
  target: Target,
  lookUpCache: (prompt: CachePrompt) => CacheUsage | Promise<CacheUsage>,
): Promise<InputUsage> {
  const usage = { prompt: 0, cached: 0, written: 0, writtenForHour: 0 };
  for (const { prompt } of target.cache.marked ? passes : [passes[0]]) {
    const cachePrompt = createCachePrompt({ body, view: passes[0].view, target }, prompt);
    const { cached, written, writtenForHour } = await lookUpCache({ ...cachePrompt, at: Date.now() });
    usage.prompt += prompt.total;
    usage.cached += cached;
    usage.written += written;
    usage.writtenForHour += writtenForHour;
  }
  const addedBlocks = target.cache.marked
    ? []
    : (passes.at(-1)?.prompt.blocks.slice(passes[0].prompt.blocks.length) ?? []);
  usage.prompt += sumValues(addedBlocks.map(({ tokens }) => tokens));
  // A provider reports writes only if it bills them.
  return target.cache.write > 1 ? usage : { prompt: usage.prompt, cached: usage.cached };
}
