import { computeMinimalEdit } from "@/lib/core/json/splice";
import type { Counter } from "@/lib/core/prompt/counter";
import type { PromptBlock } from "@/lib/core/prompt/provider-blocks";

interface SharedPrefix {
  tokens: number;
  /** The index of the first block that differs; absent if the entire previous prompt is a prefix. */
  breaksAt?: number;
}

/** The common prefix of the `previous` and `next` prompts. Without `counter`, it ends between two blocks. */
export function computeSharedPrefix(
  previous: readonly PromptBlock[],
  next: readonly PromptBlock[],
  counter?: Counter,
): SharedPrefix {
  let tokens = 0;
  for (let index = 0; index < previous.length; index++) {
    const block = previous[index] as PromptBlock;
    const other = next[index];
    if (block !== other && block.hash !== other?.hash) {
      if (!counter) return { tokens, breaksAt: index };
      const getBlockText = (each?: PromptBlock): string =>
        each?.tool ? counter.template.writeTool(each.tool) : (each?.text ?? "");
      const text = block.kind === other?.kind ? getBlockText(block) : "";
      const common = text.slice(0, computeMinimalEdit(text, getBlockText(other)).start);
      return { tokens: tokens + Math.min(counter.text(common), block.tokens), breaksAt: index };
    }
    tokens += block.tokens;
  }
  return { tokens };
}
