import { RE2JS } from "re2js";
import type { Tool } from "@/lib/core/catalog/tool";
import { fail, getErrorMessage, ok, type Result } from "@/lib/core/util/result";
import { extractRequiredLiterals, foldCase } from "./required-literals";
import { extractArgumentText, findFirstMatches, type ToolSearch } from "./tool-search";

// The engine's time is at most the size of the program times the length of the text. Both are capped, so no single
// test can run far past the deadline, which is checked between tests. A backtracking engine gives no such bound.
const MAX_PATTERN_LENGTH = 500;
const MAX_INSTRUCTIONS = 1000;
const MAX_TEXT_LENGTH = 8000;
const TIMEOUT_MILLISECONDS = 1000;
const MAX_EXCERPT_LENGTH = 40;

function compilePattern(query: string): Result<RE2JS> {
  if (query.length > MAX_PATTERN_LENGTH) {
    return fail(`The pattern is longer than the limit of ${MAX_PATTERN_LENGTH} characters.`);
  }
  try {
    const pattern = RE2JS.compile(query, RE2JS.CASE_INSENSITIVE);
    return pattern.programSize() > MAX_INSTRUCTIONS
      ? fail("The pattern repeats too much to run in bounded time. Use smaller counts in {…}.")
      : ok(pattern);
  } catch (error) {
    const cause = getErrorMessage(error)
      .replace(/^error parsing regexp: /, "")
      .replace("`(?i)", "`");
    return fail(`The pattern is not valid: ${cause}. The syntax is RE2, with no lookaround or backreferences.`);
  }
}

function getSearchableTexts({ name, description, parameters, hints = [] }: Tool): string[] {
  const { names, descriptions } = extractArgumentText(parameters);
  return [name, description, ...hints, ...names, ...descriptions].map((text) => text.slice(0, MAX_TEXT_LENGTH));
}

/** Reads the query as a pattern, in any letter case. Tools whose names match come first, then the catalog's order. */
export function createRegexSearch(tools: readonly Tool[], getTime = (): number => performance.now()): ToolSearch {
  const texts = tools.map(getSearchableTexts);
  const names = tools.map(({ name }) => foldCase(name));
  const fullTexts = texts.map((each) => foldCase(each.join("\n")));
  return (query, options) => {
    if (query.trim() === "") return { matches: [] };
    const compiled = compilePattern(query);
    if (!compiled.ok) return { matches: [], error: compiled.error };
    const pattern = compiled.value;
    const deadline = getTime() + TIMEOUT_MILLISECONDS;
    let timedOut = false;
    const required = extractRequiredLiterals(query);
    const mayMatch = (text = ""): boolean => required.some((literals) => literals.every((each) => text.includes(each)));

    function findMatchExcerpt(candidates: string[]): string[] {
      const text = candidates.find((each) => !(timedOut ||= getTime() > deadline) && pattern.test(each));
      if (text === undefined) return [];
      const matcher = pattern.matcher(text);
      return [(matcher.find() && matcher.group()?.slice(0, MAX_EXCERPT_LENGTH)) || query];
    }

    const matches = findFirstMatches(tools, options, [
      (toolIndex) => (mayMatch(names[toolIndex]) ? findMatchExcerpt(texts[toolIndex]?.slice(0, 1) ?? []) : []),
      (toolIndex) => (mayMatch(fullTexts[toolIndex]) ? findMatchExcerpt(texts[toolIndex]?.slice(1) ?? []) : []),
    ]);
    const error = `The pattern ran past the time bound of ${TIMEOUT_MILLISECONDS / 1000} s. Use a simpler one.`;
    return timedOut ? { matches: [], error } : { matches };
  };
}
