/** One token of an RE2 pattern: flags, a character class, an escape, a quantifier or a character. */
const TOKEN = /\(\?[a-zA-Z-]*\)|\[\^?\]?(?:\[:\^?\w+:\]|\\[^]|[^\]])*\]|\\[^]|\{\d+,?\d*\}|[^]/gu;
/** An escape sequence that may be longer than one character. */
const LONG_ESCAPE = /\\[xpPQ\d]/;

/** Case-folds `text` as RE2 does for ASCII letters. */
export function foldCase(text: string): string {
  return text.toLowerCase().replaceAll("ſ", "s");
}

function parseLiteral(token: string): string | undefined {
  if (/^\\[^a-zA-Z]$/.test(token)) return token.slice(1);
  if (token.length > 1 || /[.^$+*?()]/.test(token)) return undefined;
  return token < "\x80" || !/\p{Cased}|\p{M}/u.test(token) ? token.toLowerCase() : undefined;
}

/**
 * For each alternative of a valid `pattern`, the literals that every match contains. Prefiltering by these skips the
 * regex engine, which is about 100 times slower, for nearly every tool. Groups and character classes are ignored.
 */
export function extractRequiredLiterals(pattern: string): string[][] {
  if (LONG_ESCAPE.test(pattern)) return [[]];
  const alternatives: string[][] = [];
  let texts = [""];
  let depth = 0;
  /**
   * Index in `texts` of the literal whose last character a quantifier would apply to. Quantifiers may be consecutive.
   */
  let quantifiedIndex: number | undefined;
  for (const token of pattern.match(TOKEN) ?? []) {
    if (token.startsWith("(?")) continue;
    depth += Number(token === "(") - Number(token === ")");
    const lastIndex = texts.length - 1;
    const literal = depth === 0 && token !== "|" ? parseLiteral(token) : undefined;
    if (token === "|" && depth === 0) {
      alternatives.push(texts);
      texts = [""];
    } else if (literal !== undefined) texts[lastIndex] += literal;
    else texts.push("");
    if (quantifiedIndex !== undefined && /^(?:[*?]|\{\d)/.test(token))
      texts[quantifiedIndex] = texts[quantifiedIndex]?.slice(0, -1) ?? "";
    if (token !== "+") quantifiedIndex = literal === undefined ? undefined : lastIndex;
  }
  return [...alternatives, texts].map((each) => each.filter(Boolean));
}
