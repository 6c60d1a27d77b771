import { isStopWord, isUnspaced } from "@/lib/core/search/words";
import { extractExpandedTerms, isGenericTerm, isVerb } from "./term-semantics";

export type MentionKind = keyof typeof PATTERNS | "words";

/** A span of the user's text that could be an argument's value. */
export interface ValueMention {
  kind: MentionKind;
  value: string;
  start: number;
  end: number;
  /** It is a number with a currency sign. */
  money?: boolean;
  /** Which side of its slash is meant, where only one is. */
  half?: number;
  /** The preceding words, nearest first, in lower case. */
  before: string[];
  /** The word that follows it, with any percent sign spelt out. */
  after: string;
}

export const QUOTED =
  /"[^"]+"|“[^”]+”|「[^」]+」|`[^`]+`|(?<![\p{L}\d])['‘](?:[^'’\n]|(?<=\p{L})['’](?=\p{L}))+['’](?![\p{L}\d])/gu;

const MONTH =
  "(?:[Jj]an(?:uary)?|[Ff]eb(?:ruary)?|[Mm]ar(?:ch)?|[Aa]pr(?:il)?|May|[Jj]une?|[Jj]uly?|[Aa]ug(?:ust)?|[Ss]ep(?:t|tember)?|[Oo]ct(?:ober)?|[Nn]ov(?:ember)?|[Dd]ec(?:ember)?)";
const DAY = String.raw`\d\d?(?:st|nd|rd|th)?`;
const CAPITALIZED = String.raw`\p{Lu}[\p{Ll}\p{M}][\p{Ll}\p{Lu}\p{M}]*(?:-\p{Lu}\p{Ll}+)*(?![\w-])`;

/** If two patterns match at the same offset, the first one wins. */
const PATTERNS = {
  json: String.raw`\{.*\}|\[.*\]`,
  quoted: QUOTED.source,
  saying: String.raw`(?<=\b(?:saying|that says|to say):? )(?!["'“‘]).+`,
  url: String.raw`(?:[a-z][a-z\d+]*://|www\.)[^\s<>"]*[^\s<>".,;:!?)]`,
  email: String.raw`\w[\w.+-]*@[\w-]+(?:\.[\w-]+)+`,
  date: String.raw`(?:\d{4}-\d\d-\d\d(?:T[\d:.]*\d(?:Z|[+-]\d\d:\d\d)?)?|\d\d?/\d\d?/\d{4}|${MONTH} ${DAY}(?:,? \d{4})?|${DAY} (?:of )?${MONTH}(?:,? \d{4})?|(?:(?:next|this|last) )?(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|today|tomorrow|yesterday|tonight)\b|[今明后昨]天`,
  time: String.raw`\d\d?(?::\d\d)? ?(?:[ap]m|[AP]M)\b|\d\d?:\d\d(?::\d\d)?`,
  domain: String.raw`(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|ai|co|app|edu|gov)\b(?:/[^\s,]*[^\s,.])?`,
  path: String.raw`(?:~|\.{1,2}|[A-Z]:)?[/\\][\w.*-][\w./\\*-]*(?<!\.)|[\w.*/-]*[\w*]\.[a-z][a-z\d]{0,4}\b(?![\w/])(?<!\b(?:e\.g|i\.e))|[\w.-]+(?:/[\w.-]+){2,}(?<!\.)|\.[a-z]\w+`,
  slug: String.raw`[A-Za-z][\w.-]*/[\w.-]*\w`,
  channel: String.raw`#[A-Za-z][\w-]*`,
  handle: String.raw`@[\w.-]*\w`,
  number: String.raw`[#$€£-]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?=x\d|(?:[km]?[gm]|ms|px|lbs?)\b|(?![\w]|[.:-]\w))|(?<=\dx)\d+`,
  code: String.raw`(?!PR|MR|ID|IP)[A-Z]{2} \d{2,4}\b(?![.-]\d)|\+?[A-Za-z\d]+(?:[_.:+-][A-Za-z\d]+)+|\+\d+|(?=[A-Za-z]*\d)[A-Za-z\d]+`,
  symbol: String.raw`[A-Z]{2,}\b`,
  name: String.raw`${CAPITALIZED}(?: (?:(?:of|de) )?(?!${MONTH} \d)${CAPITALIZED})*(?:, [A-Z]{2}\b)?`,
};
const KINDS = Object.keys(PATTERNS) as MentionKind[];
const MENTION_PATTERN = new RegExp(
  String.raw`(?:(?<![\w\p{sc=Latin}])|(?=#\d)|(?<=\dx))(?:${KINDS.map((kind) => `(?<${kind}>${PATTERNS[kind as keyof typeof PATTERNS]})`).join("|")})`,
  "gu",
);
const CHINESE_STOP_WORDS = /^[的了吗呢请帮我你把给从到去在和与是有一下个]+$/;
const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

type WordSpan = { text: string; start: number; end: number };

export function findWordSpans(text: string, from = 0, to?: number): WordSpan[] {
  return [...text.slice(from, to).matchAll(/\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}\p{M}_])+/gu)].flatMap(
    ({ 0: run, index }) => {
      const parts = isUnspaced(run) ? [...segmenter.segment(run)] : [{ segment: run, index: 0 }];
      return parts.map((part) => {
        const start = from + index + part.index;
        return { text: part.segment, start, end: start + part.segment.length };
      });
    },
  );
}

export function isFiller(word: string): boolean {
  return isStopWord(word.toLowerCase()) || CHINESE_STOP_WORDS.test(word);
}

function normalizeMentionValue(kind: MentionKind, matchedText: string): string {
  if (kind === "quoted") return matchedText.slice(1, -1);
  return kind === "number" ? matchedText.replace(/[#$€£,]/g, "") : matchedText;
}

type MentionSpan = Omit<ValueMention, "before" | "after">;

function findLiterals(text: string, isKnown: (word: string) => boolean): MentionSpan[] {
  return [...text.matchAll(MENTION_PATTERN)].flatMap(({ 0: matchedText, index, groups = {} }): MentionSpan[] => {
    const kind = KINDS.find((name) => groups[name] !== undefined) ?? "words";
    const end = index + matchedText.length;
    if (/^(ID|PR|DM|URL|OK|API)$/.test(matchedText)) return [];
    if (kind !== "name" || !/(^|[.?!:\n])\s*$/.test(text.slice(Math.max(0, index - 4), index))) {
      const money = /^[$€£]\d/.test(matchedText);
      return [{ kind, value: normalizeMentionValue(kind, matchedText), start: index, end, money }];
    }
    // A capital letter at the start of a sentence does not indicate a name.
    const [first = "", ...rest] = matchedText.split(" ");
    const value = isFiller(first) || isVerb(first) || isKnown(first) ? rest.join(" ") : matchedText;
    return value
      ? [{ kind: value === matchedText && rest.length === 0 ? "words" : kind, value, start: end - value.length, end }]
      : [];
  });
}

/** Finds runs of words that are neither stop words nor known, such as "new york" in lower case. */
function findWords(text: string, from: number, to: number, isKnown: (word: string) => boolean): MentionSpan[] {
  const found: MentionSpan[] = [];
  for (const { text: word, start, end } of findWordSpans(text, from, to)) {
    // A generic word such as "main" is a value only after a preposition, as in "from main".
    const plain =
      extractExpandedTerms(word).some(isGenericTerm) && !/\b(from|to|into|on) $/.test(text.slice(0, start).slice(-6));
    if (word !== "new" && (plain || isFiller(word) || isVerb(word) || isKnown(word))) continue;
    const last = found.at(-1);
    if (last && /^ ?$/.test(text.slice(last.end, start)))
      Object.assign(last, { end, value: text.slice(last.start, end) });
    else found.push({ kind: "words", value: word, start, end });
  }
  return found.filter(({ value }) => value !== "new");
}

/** `isKnown` says which words describe the task and so cannot be a value. */
export function readMentions(text: string, isKnown: (word: string) => boolean): ValueMention[] {
  const literals = findLiterals(text, isKnown);
  return [...literals, undefined].flatMap((literal, index) => {
    const from = literals[index - 1]?.end ?? 0;
    const found = [...findWords(text, from, literal?.start ?? text.length, isKnown), ...(literal ? [literal] : [])];
    return found.map((mention) => {
      const lead = text.slice(Math.max(from, mention.start - 60), mention.start).replace(/^[^]*[,.;?!，。]/, "");
      const before = findWordSpans(lead).map((word) => word.text.toLowerCase());
      const after = /^%? *\p{L}*/u.exec(text.slice(mention.end, mention.end + 30))?.[0].replace("%", "percent ") ?? "";
      return { ...mention, before: before.reverse(), after: after.toLowerCase() };
    });
  });
}
