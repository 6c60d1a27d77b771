import type { JsonObject } from "@/lib/core/json/value";
import { extractContentWords, extractRuns, splitRun, toTerm } from "@/lib/core/search/words";
import { findWordSpans, QUOTED, readMentions, type MentionKind } from "./read-mentions";
import { findLeadingVerb, stripPreamble } from "./split-steps";
import { computeSimilarity, extractExpandedTerms, QUESTION } from "./term-semantics";

/** One thing that the user asks for. */
export interface TaskStep {
  text: string;
  /** `text` without its payloads, such as a message to send. */
  task: string;
  terms: Set<string>;
  verb?: string;
  /** The expanded terms of each sentence's first word, which in a command is the verb. */
  firstTerms: Set<string>;
  /** The request holds a question, a negation or a condition. */
  hedged: boolean;
  /** An exact call. It has no values where they are not a JSON object. */
  script?: { name: string; values?: JsonObject };
}

const IMPLIED_TERMS: Partial<Record<MentionKind, string>> = { path: "file", url: "url", domain: "url" };
const PROHIBITION = /(^|[,;.] *)(please |i )?(don['’]?t|do not|never|no need to)\b[^,;.]*|^no(pe| thanks)?$/gi;
const HEDGE = /\b(not|no|never|dont|cannot|if|unless|whether|maybe|without|except|instead of)\b|n['’]t\b|[不别吗]/i;
const FUNCTION_WORDS =
  "a an the this that it them my me new to in into on of for from with as and please now named called";
const POLITE = /\b(can|could|would|will) you\b[^?]*\?/gi;

/** `request` is the user's full message, since a "don't" or an "if" also applies to other steps. */
export function readStep(text: string, request = text): TaskStep {
  const mentions = readMentions(text, () => true).filter(({ kind }) => kind !== "words");
  const payloads = mentions.filter(
    ({ kind, value }) => /^(quoted|saying|json)$/.test(kind) && !/^\w+_\w+$/.test(value),
  );
  const rest = payloads.reduceRight((left, { start, end }) => `${left.slice(0, start)} ${left.slice(end)}`, text);
  const fullText = extractContentWords(rest).length > 1 ? rest.replace(/ saying\b/, "") : text;
  const task = stripPreamble(fullText.replace(PROHIBITION, ""));
  const verb = findLeadingVerb(task);
  const unquotedRequest = request.replace(QUOTED, "").replace(/\bsaying\b.*/, "");
  const implied = mentions.flatMap(({ kind }) => IMPLIED_TERMS[kind] ?? []);
  const firstWords = task.split(/[.?!:,\n]\s/).map((sentence) => findWordSpans(stripPreamble(sentence))[0]?.text ?? "");
  const terms = new Set(extractExpandedTerms([task, verb ?? "", ...implied].join(" ")));
  return {
    text,
    task,
    terms,
    verb: verb && toTerm(verb),
    firstTerms: new Set(extractExpandedTerms(firstWords.join(" "))),
    hedged: QUESTION.test(task) || HEDGE.test(unquotedRequest) || /[?？]/.test(unquotedRequest.replace(POLITE, "")),
  };
}

/** Whether `text` adds no word to `knownText`. Any other word might retract or postpone a command. */
export function hasOnlyKnownWords(text: string, knownText: string): boolean {
  const [words, meanings] = [
    normalizePhrase(`${FUNCTION_WORDS} ${knownText}`),
    new Set(extractExpandedTerms(knownText)),
  ];
  const isKnown = (word: string): boolean =>
    extractExpandedTerms(word).some((term) => computeSimilarity(term, meanings, true) > 0);
  return findWordSpans(text).every(({ text: word }) => words.includes(normalizePhrase(word)) || isKnown(word));
}

const normalizePhrase = (text: string): string => ` ${extractRuns(text).flatMap(splitRun).join(" ").toLowerCase()} `;

/** Whether the step names the tool: by its identifier or, for a name that is a plain word, as in "use add". */
export function mentionsToolName({ task }: TaskStep, name: string): boolean {
  if (/[a-z][A-Z]|\S[_.-]\S/.test(name)) return extractContentWords(task).includes(name);
  return (
    extractRuns(name).length > 0 &&
    ["call", "use"].some((verb) => normalizePhrase(task).includes(normalizePhrase(`${verb} ${name}`)))
  );
}
