import { QUOTED } from "./read-mentions";
import { isNoun, isVerb, QUESTION } from "./term-semantics";

const PREAMBLE =
  /^(?:[\s,:*•-]|\d+[.)]\s|(?:and|then|now|next|also|first|finally|after that|please|just|ok(?:ay)?|hi|hello|hey|thanks|(?:can|could|would|will) you|help me(?: to)?|i(?:'d| would)? (?:also )?(?:want|need|like)(?: you)? to|let's)\b[.!]?)+/i;
const SEQUENCE = String.raw`(?:then|after that|finally)\b`;
const DEFINITE_BREAK = new RegExp(
  String.raw`(?:[,;.?!]\s+(?:and\s+)?|\s+and\s+|\n\s*)${SEQUENCE},?\s|\sthen\s|[，。；]?(?:然后|接着)`,
  "iy",
);
const BREAKS = new RegExp(`${DEFINITE_BREAK.source}|[.?!;]\\s+|\\n|,?\\s+and\\s+|,\\s+`, "gi");

/** Removes the words that only introduce a request, such as "And now please". */
export function stripPreamble(text: string): string {
  return text.replace(PREAMBLE, "");
}

/** The verb that a command begins with, "get" for a question, and otherwise undefined. */
export function findLeadingVerb(text: string): string | undefined {
  const rest = stripPreamble(text);
  if (QUESTION.test(rest)) return "get";
  const first = /^[a-z]+/i.exec(rest)?.[0];
  return first && isVerb(first) ? first.toLowerCase() : undefined;
}

/** "and label bug" and "and tell me the result" continue a step; "and label it" and "and close issue 7" start one. */
function startsStep(sentence: string, rest: string, afterComma: boolean): boolean {
  if (/\b(saying|says)\b/i.test(sentence)) return false;
  // "The weather in Oslo and the price of AAPL" asks for two things with one verb.
  if (/ (of|in|for) [A-Z]\S*$/.test(sentence) && /^the( [a-z]+){1,3} (of|in|for) [A-Z]/.test(rest)) return true;
  const clause = stripPreamble(rest);
  if (!findLeadingVerb(rest) || /^(use|let|make sure|tell me the result)\b/i.test(clause)) return false;
  if (!afterComma) return true;
  const [, first = "", second = ""] = /^(\S+) ([^\s,.]+)/.exec(clause) ?? [];
  return second !== "" && (!isNoun(first) || /^(an?|the|it|them|my|me|this|that|to|on)$/.test(second));
}

/** Splits "Do A, then B" into steps. A sentence with no command stays with its neighbor, as context. */
export function splitSteps(request: string): string[] {
  const masked = request.replace(QUOTED, (quoted) => "_".repeat(quoted.length));
  const steps: string[] = [];
  let start = 0;
  for (const { 0: delimiter, index } of masked.matchAll(BREAKS)) {
    const end = index + delimiter.length;
    DEFINITE_BREAK.lastIndex = index;
    const sentences = masked.slice(start, index).split(/[.?!\n]\s*/);
    const isBreak = DEFINITE_BREAK.test(masked)
      ? sentences.join("").trim() !== ""
      : sentences.some(findLeadingVerb) &&
        startsStep(sentences.at(-1) ?? "", masked.slice(end, end + 80), /^(,|\s+and)/i.test(delimiter));
    if (!isBreak) continue;
    steps.push(request.slice(start, index));
    start = end;
  }
  const all = [...steps, request.slice(start)].map((step) => step.trim().replace(/[\s.?!。？！]+$/, ""));
  return all.filter((step) => stripPreamble(step) !== "");
}
