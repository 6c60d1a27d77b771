import type { Prompt } from "@/lib/core/prompt/build-prompt";
import type { Counter } from "@/lib/core/prompt/counter";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { formatCount } from "@/lib/core/util/numbers";

const SLICE_LENGTH = 65_536;
/** Slicing a text adds a few tokens, so the sliced count must exceed the context by this factor. */
const MARGIN = 1.01;
const SHORTEN_ADVICE = "Shorten the messages or the tool results.";

/** Returns an error message if the conversation clearly exceeds `contextTokens`. Counting stops at that limit. */
export function checkConversationLength(
  { items }: RequestView,
  counter: Counter,
  contextTokens: number,
): string | undefined {
  // A chat template may omit reasoning and unknown items.
  const texts = items.flatMap((item) => {
    if (item.kind === "call") return item.call.arguments;
    return item.kind === "reasoning" || item.kind === "unknown" ? [] : item.text;
  });
  if (texts.reduce((length, text) => length + text.length, 0) <= contextTokens) return undefined;
  let tokens = 0;
  for (const text of texts) {
    for (let offset = 0; offset < text.length; offset += SLICE_LENGTH) {
      tokens += counter.text(text.slice(offset, offset + SLICE_LENGTH));
      if (tokens > contextTokens * MARGIN) {
        return `The conversation has more tokens than the model's context of ${formatCount(contextTokens)}. ${SHORTEN_ADVICE}`;
      }
    }
  }
  return undefined;
}

/**
 * Returns an error message if `total` exceeds `contextTokens`. The advice depends on whether tools dominate the prompt.
 */
export function checkPromptLength({ total, segments }: Prompt, contextTokens: number): string | undefined {
  if (total <= contextTokens) return undefined;
  const advice = segments.upFront > total / 2 ? "Defer more tools." : SHORTEN_ADVICE;
  return `The prompt has ${formatCount(total)} tokens, more than the model's context of ${formatCount(contextTokens)}. ${advice}`;
}
