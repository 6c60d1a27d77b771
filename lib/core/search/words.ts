import { stem } from "porter2";
import { STOP_WORDS } from "./vocabulary/common-words";

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
const RUNS = /[\p{L}\p{N}\p{M}]+/gu;
const PARTS = new RegExp(
  String.raw`[${UNSPACED}]+|\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+\d*(?!\p{Ll})|\p{Lu}?(?:(?![${UNSPACED}])[^\p{Lu}])+`,
  "gu",
);
/** Capitals inside these do not start a word: "git" must not match every mention of GitHub. */
const UNSPLIT_WORDS =
  /^(git(hub|lab)|(java|type)script|youtube|linkedin|paypal|power(point|shell)|wordpress|tiktok|whatsapp|hubspot|arxiv|pubmed|i(phone|os)|macos|ebay|oauth|(my|no|postgre)sql|graphql|mongodb|devops|a11y|k8s)$/i;
/** The stemmer would conflate these with "custom", "organism", "animal", "product", "universe" and "terminate". */
const STEM_EXCEPTIONS = /^(customer|organization|animation|productivity|universit|terminal)(?:s|y|ies)?$/;
const STOP_WORD_SET = new Set(STOP_WORDS.trim().split(/\s+/));

/** Returns the runs of letters and digits in `text`. */
export function extractRuns(text: string): string[] {
  return text.match(RUNS) ?? [];
}

/** Lowercases `word` and removes accents and full-width forms. */
export function normalizeWord(word: string): string {
  const lower = word.toLowerCase();
  return /^\w*$/.test(lower)
    ? lower
    : lower
        .normalize("NFKD")
        .replace(/[\u0300-\u036f]/g, "")
        .normalize("NFC");
}

/** `getHTTPStatus` is three words. A script with no spaces becomes overlapping pairs of characters. */
export function splitRun(run: string): string[] {
  if (/^[A-Z]?[a-z]+$/.test(run) || UNSPLIT_WORDS.test(run)) return [run];
  return (run.match(PARTS) ?? []).flatMap((part) => {
    if (!IS_UNSPACED.test(part)) return part;
    const characters = [...part];
    return characters.length < 2 ? part : characters.slice(1).map((second, index) => `${characters[index]}${second}`);
  });
}

export function isUnspaced(word: string): boolean {
  return IS_UNSPACED.test(word);
}

export function isStopWord(normalizedWord: string): boolean {
  return STOP_WORD_SET.has(normalizedWord);
}

export function toTerm(normalizedWord: string): string {
  return STEM_EXCEPTIONS.exec(normalizedWord)?.[1] ?? stem(normalizedWord);
}

/** Returns the words of `text` without stop words and punctuation. Names, paths and addresses are not split. */
export function extractContentWords(text: string): string[] {
  const words = text.match(/[\p{L}\p{N}\p{M}]+(?:[_.@/:-]+[\p{L}\p{N}\p{M}]+)*/gu) ?? [];
  return words.filter((word) => !STOP_WORD_SET.has(word.toLowerCase()));
}

/** Tokenizes `text` for search: splits, normalizes, removes stop words and stems. */
export function extractTerms(text: string): string[] {
  return extractRuns(text)
    .flatMap(splitRun)
    .map(normalizeWord)
    .filter((word) => !STOP_WORD_SET.has(word))
    .map(toTerm);
}
