import { asObject, asString, type JsonPath } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import type { Prompt } from "@/lib/core/prompt/build-prompt";
import type { PromptBlock } from "@/lib/core/prompt/provider-blocks";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import type { CachePolicy } from "@/lib/core/providers/provider";
import { findBreakpoints, type Breakpoint } from "@/lib/core/surfaces/messages/messages-options";
import { createWeakMemo } from "@/lib/core/util/memo";

/** The end of a prefix that a request marks with `cache_control`. */
export interface CacheBreakpoint {
  blockCount: number;
  tokens: number;
  /** Its distance from the start of the prompt, in the units of the lookback window. */
  position: number;
  hour: boolean;
}

/** The endpoint's token count is `scale` times the estimate, plus `extraTokens` for a whole prompt. */
export interface TokenScale {
  scale: number;
  extraTokens: number;
}

/** Everything about a request that determines its use of the cache. */
export interface CachePrompt extends TokenScale {
  blocks: readonly PromptBlock[];
  total: number;
  policy: CachePolicy;
  /** Shortest prefix first. Empty if the provider caches automatically. */
  breakpoints: CacheBreakpoint[];
  /** When the request was sent, in Unix milliseconds. */
  at?: number;
}

type CachedRequest = Pick<RequestAnalysis, "body" | "view" | "target" | "delivery">;

/** The request fields that partition the cache: two requests that differ in one share no prefix. */
export function getCacheSettings({
  body,
  view,
  target,
}: CachedRequest): Record<"model" | "speed" | "effort" | "thinking", string> {
  const { speed, thinking } = asObject(body) ?? {};
  const isThinking = thinking && asObject(thinking)?.type !== "disabled";
  return {
    model: target.model,
    speed: asString(speed) ?? "standard",
    effort: view.effort ?? target.cache.defaultEffort ?? "the default",
    thinking: isThinking ? toCompactJson(thinking) : "off",
  };
}

/** The request's breakpoints. Empty if its provider caches automatically, and so ignores them. */
export function getActiveBreakpoints({ body, view, target }: CachedRequest): Breakpoint[] {
  return target.cache.marked ? findBreakpoints(body, view) : [];
}

/** Anthropic removes Claude Code's billing header, which can change with each request, from the system prompt. */
export function isStrippedSystemText(text: string | undefined, { marked }: CachePolicy): boolean {
  return marked && text !== undefined && text.startsWith("x-anthropic-billing-header:") && !text.trim().includes("\n");
}

/** Whether a block of the conversation or the system prompt comes after a breakpoint. */
function isAfterBreakpoint({ path }: PromptBlock, [section, index, , part = Infinity]: JsonPath): boolean {
  if (section === undefined) return false;
  if (path[0] === "system") return section === "tools" || (section === "system" && Number(path[1]) > Number(index));
  if (path[0] !== "messages") return false;
  if (section !== "messages") return true;
  return path[1] === index ? Number(path[3] ?? 0) > Number(part) : Number(path[1]) > Number(index);
}

function measureBreakpoint(blocks: readonly PromptBlock[], path: JsonPath, hour: boolean): CacheBreakpoint {
  const breakpoint = { blockCount: 0, tokens: 0, position: 0, hour };
  let previousKind: PromptBlock["kind"] | undefined;
  for (const block of blocks) {
    if (isAfterBreakpoint(block, path)) break;
    const { kind, tokens } = block;
    breakpoint.blockCount++;
    breakpoint.tokens += tokens;
    if (kind === "tool" || kind === "template") continue;
    // Consecutive calls, or consecutive results, are one position.
    if (kind !== previousKind || (kind !== "call" && kind !== "result")) breakpoint.position++;
    previousKind = kind;
  }
  return breakpoint;
}

/** Folds each setting into the hash of the first block that it invalidates. */
function getCacheBlocks(request: CachedRequest, promptBlocks: readonly PromptBlock[]): PromptBlock[] {
  const { cache } = request.target;
  const blocks = [...promptBlocks];
  for (const [index, block] of promptBlocks.entries()) {
    if (index === 0) blocks[0] = { ...block, hash: JSON.stringify(getCacheSettings(request)) };
    else if (!cache.marked) break;
    else if (block.path[0] === "messages") {
      blocks[index] = { ...block, hash: block.hash + JSON.stringify(request.view.toolChoice) };
      break;
    } else if (isStrippedSystemText(block.text, cache)) blocks[index] = { ...block, hash: "" };
  }
  return blocks;
}

const layoutMemo = createWeakMemo<Pick<CachePrompt, "blocks" | "breakpoints">>();

export function createCachePrompt(
  request: CachedRequest,
  prompt: Pick<Prompt, "blocks" | "total">,
  { scale, extraTokens }: TokenScale = { scale: 1, extraTokens: 0 },
): CachePrompt {
  const { body, view, target, delivery } = request;
  const layout = layoutMemo(prompt, [body, view, target], () => {
    const blocks = getCacheBlocks(request, prompt.blocks);
    const breakpoints = getActiveBreakpoints(request)
      .map(({ path, hour }) => measureBreakpoint(blocks, path, hour))
      .sort((a, b) => a.blockCount - b.blockCount);
    return { blocks, breakpoints };
  });
  return { ...layout, total: prompt.total, policy: target.cache, at: delivery?.at, scale, extraTokens };
}
