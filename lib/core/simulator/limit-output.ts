import type { Counter } from "@/lib/core/prompt/counter";
import type { ToolCall } from "@/lib/core/surfaces/request-view";

interface LimitedOutput {
  text: string;
  calls: ToolCall[];
  capped: boolean;
  tokens: number;
}

function findLongestPrefix(text: string, fits: (prefix: string) => boolean): string {
  const characters = [...text];
  let [low, high] = [0, characters.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(characters.slice(0, middle).join(""))) low = middle;
    else high = middle - 1;
  }
  return characters.slice(0, low).join("");
}

/** Counts the output tokens of `text` and `calls`, and truncates them at `cap`. */
export function limitOutput(text: string, calls: ToolCall[], cap: number, counter: Counter): LimitedOutput {
  let tokens = counter.text(text);
  if (tokens > cap) {
    return {
      text: findLongestPrefix(text, (prefix) => counter.text(prefix) <= cap),
      calls: [],
      capped: true,
      tokens: cap,
    };
  }
  for (const [index, call] of calls.entries()) {
    const countTokensWithCall = (argumentsText: string): number =>
      tokens + counter.text(`${call.name} ${argumentsText}`) + counter.template.frame.call;
    if (countTokensWithCall(call.arguments) > cap) {
      const partial = findLongestPrefix(call.arguments, (prefix) => countTokensWithCall(prefix) <= cap);
      return { text, calls: [...calls.slice(0, index), { ...call, arguments: partial }], capped: true, tokens: cap };
    }
    tokens = countTokensWithCall(call.arguments);
  }
  return { text, calls, capped: false, tokens };
}
