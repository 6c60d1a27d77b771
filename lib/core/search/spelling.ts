import { stem } from "porter2";

/** Minimum common prefix length for two words to count as related. */
export const RELATED_PREFIX_LENGTH = 4;

const MIN_PART_LENGTH = 3;
const MAX_WORD_LENGTH = 40;

/**
 * Splits a compound such as "airquality" into words. Returns an empty array unless they cover at least half of `word`.
 * The stem of `word` is not one of its parts.
 */
export function splitCompoundWord(word: string, isWord: (word: string) => boolean): string[] {
  if (word.length < 2 * MIN_PART_LENGTH || word.length > MAX_WORD_LENGTH || !/^[a-z]+$/.test(word)) return [];
  // best[end] is the split of word.slice(0, end) that covers the most letters with the fewest words.
  const best = [{ score: 0, parts: [] as string[] }];
  for (let end = 1; end <= word.length; end++) {
    let choice = best[end - 1] as (typeof best)[number];
    for (let start = end === word.length ? 1 : 0; start <= end - MIN_PART_LENGTH; start++) {
      const previous = best[start] as typeof choice;
      const score = previous.score + end - start - 1;
      const part = word.slice(start, end);
      if (score > choice.score && end - start < word.length - 1 && isWord(part))
        choice = { score, parts: [...previous.parts, part] };
    }
    best.push(choice);
  }
  const { parts = [] } = best.at(-1) ?? {};
  const coveredLength = parts.join("").length;
  return coveredLength === word.length
    ? parts
    : coveredLength * 2 >= word.length
      ? parts.filter((part) => part.length > MIN_PART_LENGTH && part !== stem(word))
      : [];
}

export function getCommonPrefixLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Whether `typed` is one insertion, deletion, transposition or substitution away from `word`. Substitutions do not
 * count in a short word, where they usually yield another word: "stock" is not a misspelling of "stack".
 */
export function isTypo(typed: string, word: string): boolean {
  const lengthDelta = typed.length - word.length;
  if (Math.abs(lengthDelta) > 1 || word.length < 4) return false;
  const offset = getCommonPrefixLength(typed, word);
  if (lengthDelta > 0) return word.length > 4 && typed.slice(offset + 1) === word.slice(offset);
  if (lengthDelta < 0) return typed.slice(offset) === word.slice(offset + 1);
  const swapped = typed[offset] === word[offset + 1] && typed[offset + 1] === word[offset];
  return swapped
    ? typed.slice(offset + 2) === word.slice(offset + 2)
    : word.length > 5 && typed.slice(offset + 1) === word.slice(offset + 1);
}
