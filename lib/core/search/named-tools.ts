import type { Tool } from "@/lib/core/catalog/tool";
import { getNameKey, splitPrefix, type NameLookup } from "./tool-aliases";
import { extractRuns, isStopWord, splitRun } from "./words";

export interface NamedTools {
  /** The tools that the query names, in its order. */
  toolIndexes: number[];
  /** Whether the query requests only those tools. A lone "weather" may be a name, but is also a keyword. */
  only: boolean;
}

type NameFinder = (query: string, isAllowed: (toolIndex: number) => boolean) => NamedTools;

const WORDS = /[\p{L}\p{N}\p{M}]+(?:[_.-]+[\p{L}\p{N}\p{M}]+)*/gu;
const NAME_CONTEXT_WORDS = /^(select|load|use|call|tools?|functions?)$/i;
const MAX_NAME_WORDS = 12;

const isCompound = (name: string): boolean => extractRuns(name).flatMap(splitRun).length > 1;

/** Finds the tools that a query names, in any letter case or separator style, with or without their server's prefix. */
export function createNameFinder(tools: readonly Tool[], { findTools, hasKey }: NameLookup): NameFinder {
  const indexByName = new Map(tools.map(({ name }, toolIndex) => [name, toolIndex]));

  return (query, isAllowed) => {
    /** Distinguishes `get_user` from `getUser` by the exact spelling in the query. */
    const findExactName = (text: string): number[] => [indexByName.get(text) ?? []].flat().filter(isAllowed);
    const exactMatches = findExactName(query.trim());
    if (exactMatches.length > 0) return { toolIndexes: exactMatches, only: isCompound(query) };

    const words = [...query.matchAll(WORDS)].map(({ 0: text, index }) => ({ text, index, key: getNameKey(text) }));
    const named: number[][] = [];
    const identifiers: number[] = [];
    let hasOtherWords = false;
    for (let start = 0; start < words.length;) {
      const span = words.slice(start, start + MAX_NAME_WORDS);
      const prefixes = span.map(({ index, text }) => query.slice(span[0]?.index, index + text.length));
      const first = prefixes[0] ?? "";
      // An exact compound name does not extend into the next word, and no name spans a comma.
      let key = "";
      const keys = span.map((word) => (key += word.key));
      const longest = keys.findLastIndex(
        (each, wordIndex) =>
          hasKey(each) &&
          !prefixes[wordIndex]?.includes(",") &&
          findTools(prefixes[wordIndex] ?? "", isAllowed).length > 0,
      );
      const last = isCompound(first) && findExactName(first).length > 0 ? 0 : Math.max(0, longest);
      const spanText = prefixes[last] ?? "";
      const found = findTools(spanText, isAllowed);
      if (found.length > 0) named.push(found);
      else hasOtherWords ||= !isStopWord(first.toLowerCase()) && !NAME_CONTEXT_WORDS.test(first);
      // In a sentence, "click" and "create issue" may be plain English. `create_issue`, "the click tool" and three
      // words in a name's order are treated as identifiers.
      const marked = last >= 2 || /^(tool|function)$/i.test(span[last + 1]?.text ?? "");
      const isPlainEnglish =
        /\s/.test(spanText) ||
        ![spanText, ...found.map((each) => splitPrefix(tools[each] as Tool).name)].some(isCompound);
      if (marked || !isPlainEnglish) identifiers.push(...found);
      start += last + 1;
    }
    return {
      toolIndexes: [...new Set(hasOtherWords ? identifiers : named.flat())],
      only: !hasOtherWords && (identifiers.length > 0 || named.length > 1),
    };
  };
}
