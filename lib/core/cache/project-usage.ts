import type { PromptBlock } from "@/lib/core/prompt/provider-blocks";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { TEMPLATES } from "@/lib/core/prompt/templates";
import type { Target } from "@/lib/core/providers/target";
import { computeCacheUsage } from "./cache-model";
import { getActiveBreakpoints, getCacheSettings, type CachePrompt } from "./cache-prompt";
import type { EstimatedUsage } from "./token-usage";

/** The estimated tokens in each section of a prompt that is projected and has no text. */
export type PromptSize = Record<"tools" | "system" | "history", number>;

/** The request fields that affect the bill of a prompt. */
export interface BillingOptions {
  /** Each is at the end of its section. Empty if the provider caches automatically. */
  breakpoints: { section: keyof PromptSize; hour: boolean }[];
  fast: boolean;
}

interface Projection extends BillingOptions {
  target: Target;
  /** The ratio of the endpoint's token count to the estimate. */
  scale: number;
}

/** The number of blocks from `createProjectedPrompt` up to the end of each section, if the tools come first. */
const BLOCK_COUNTS = { tools: 2, system: 3, history: 5 };

export function readBillingOptions(analysis: RequestAnalysis): BillingOptions {
  return {
    breakpoints: getActiveBreakpoints(analysis).map(({ path: [key], hour }) => ({
      section: key === "tools" || key === "system" ? key : "history",
      hour,
    })),
    fast: getCacheSettings(analysis).speed === "fast",
  };
}

/** Adds a breakpoint after the system prompt and one after the history, unless the history has one already. */
export function getCompleteBreakpoints({ target, breakpoints }: Projection): BillingOptions["breakpoints"] {
  if (!target.cache.marked || breakpoints.some(({ section }) => section === "history")) return breakpoints;
  return [...breakpoints, { section: "system", hour: false }, { section: "history", hour: false }];
}

/** Blocks of equal size are equal, so each section is split where `previous` ended. A shorter history is a new one. */
function createProjectedPrompt(projection: Projection, size: PromptSize, previous: PromptSize): CachePrompt {
  const { target, breakpoints, scale } = projection;
  const tools = [previous.tools, size.tools - previous.tools];
  const history = [Math.min(previous.history, size.history), Math.max(0, size.history - previous.history)];
  const start = TEMPLATES[target.family].toolsFirst ? [...tools, size.system] : [size.system, ...tools];
  const blocks = [...start, ...history].map((tokens): PromptBlock => ({
    segment: "conversation",
    kind: "template",
    path: [],
    hash: String(tokens),
    tokens,
  }));
  // The empty last block of a prompt that was compared with itself is not part of its prefix.
  if (size === previous) blocks.pop();
  const total = size.tools + size.system + size.history;
  const ends = { tools: size.tools, system: size.tools + size.system, history: total };
  return {
    blocks,
    total,
    policy: target.cache,
    breakpoints: breakpoints.map(({ section, hour }) => {
      const blockCount = Math.min(BLOCK_COUNTS[section], blocks.length);
      return { blockCount, position: blockCount, tokens: ends[section], hour };
    }),
    scale,
    extraTokens: 0,
  };
}

/**
 * The usage of a request with a cold cache. `reusable` is what it reads if the cache holds `previous` or, without that,
 * the tools and system prompt of another conversation.
 */
export function projectUsage(
  projection: Projection,
  previous: PromptSize | undefined,
  size: PromptSize,
  output: number,
): EstimatedUsage {
  const storedSize = previous ?? { ...size, history: 0 };
  const stored = createProjectedPrompt(projection, storedSize, storedSize);
  if (!previous) stored.breakpoints = stored.breakpoints.filter(({ blockCount }) => blockCount <= BLOCK_COUNTS.system);
  const next = createProjectedPrompt(projection, size, storedSize);
  const { written, writtenForHour } = computeCacheUsage(undefined, next);
  const { cached: reusable } = computeCacheUsage(stored, next);
  const prompt = Math.round(next.total * next.scale);
  return { prompt, cached: 0, reusable, written, writtenForHour, output, fast: projection.fast };
}
