import { asString } from "@/lib/core/json/value";
import { getLexicon } from "@/lib/core/search/lexicon";
import { extractTerms } from "@/lib/core/search/words";
import { isFiller, type MentionKind, type ValueMention } from "./read-mentions";
import type { Slot } from "./read-slots";
import { extractExpandedTerms } from "./term-semantics";

type Affinity = Partial<Record<MentionKind, number>>;

/** Minimum score at which a value is not a guess. */
export const LIKELY_SCORE = 3;
/** Minimum score for filling an optional argument. */
export const CERTAIN_SCORE = 5;

const FREE_TEXT =
  /\b(query|q|keywords?|text|message|body|title|subject|content|prompt|summary|description|reason|notes?|comment|question|expression|sql|command|script|function|instructions?|topic|input|task|search|term)$/;
/** Affinity of each mention kind for an unconstrained string; an unlisted kind defaults to 1.2. */
const STRING_AFFINITY: Affinity = { quoted: 2, code: 1.5, path: 1.5, name: 1.4, words: 1, number: 1, date: 0.4 };

/** By a slot's label and format: how well each kind of value suits it. */
const SLOT_AFFINITIES: [label: RegExp, affinity: Affinity][] = [
  [/\b(emails?|cc|bcc)\b/, { email: 5, code: 0, words: 0, number: 0 }],
  [/\b(ur[li]s?|link|href|(web)?site|endpoint|domain|host(name)?)\b/, { url: 5, domain: 5, number: 0 }],
  [/\b(paths?|files?|filename|dir|directory|folder)\b/, { path: 5, slug: 2.5, number: 0 }],
  [/\b(date|day|since|until|due|check ?(in|out))\b/, { date: 5, time: 3, name: 0, words: 0, code: 0, slug: 0 }],
  [/\b(time|start|end)$/, { time: 5, date: 4 }],
  [/\b(tickers?|symbols?|currency|airport|sku)\b/, { symbol: 4, code: 3, number: 0 }],
  [/\b(ids?|uid|sha|number|code|phone)$/, { code: 3.5, number: 3, symbol: 2, name: 0, words: 0 }],
  [/\b(city|location|place|country|address|region|origin|destination)\b/, { name: 3, words: 1.2, number: 0, code: 0 }],
  [/\b(user(name)?|assignee|author|reviewer|recipient|to|attendee|member)s?$/, { handle: 5, email: 4, name: 2.5 }],
  [/\b(channel|room)\b/, { channel: 5 }],
  [/\b(repo|repository|branch|head|base|project)\b/, { slug: 3, code: 2, number: 0 }],
  [/\bpatterns?$/, { path: 3, quoted: 4 }],
  [/\bname$/, { quoted: 3, name: 2, code: 2 }],
];

/** The word before a value, and the labels that it points to. Each row that applies adds to the score. */
const CUES: [word: RegExp, label: RegExp][] = [
  [/^(from|between|since|after|从)$/, /\b(from|source|origin|start|since|after|departure|head|old|check ?in)\b/],
  [/^(to|into|until|到|去)$/, /\b(to|target|destination|end|until|new|user(name)?|recipients?|assignees?|channel)\b/],
  [/^(in|at|near|在)$/, /\b(city|location|place|country|region|directory|folder|path|language|timezone)\b/],
  [/^(by|from)$/, /\b(author|artist|creator|sender|reviewers?)\b/],
  [/^by$/, /\b(author|artist|creator)\b/],
  [/^(from|从)$/, /^(from|origin)\b/],
  [/^(to|到|去)$/, /^(destination|end)$/],
  [/^(with|for)$/, /\b(attendees?|guests?|members?|user(name)?)\b/],
  [/^(top|first|last|latest|only)$/, /\b(limit|count|max|results|size|per page|n)\b/],
  [/^(named|called|titled|entitled)$/, /\b(name|title|subject|filename|path)$/],
  [/^(saying|says|say)$/, /\b(body|text|message|content|comment)$/],
  [/^(about|for)$/, /\b(query|q|topic|subject|keywords?|pattern)$/],
];
const PLAIN_TERMS = new Set(extractTerms("id ids number name names"));
const SKIPPED = /^(id|number|named|called|no)$/;

export function isFreeText({ label, type, schema }: Slot): boolean {
  return type === "string" && !schema.enum && FREE_TEXT.test(label);
}

/** Memoizes `compute` per object, since every slot is compared with every mention. */
function memoizeByObject<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const memo = new WeakMap<Key, Value>();
  return (key) => memo.getOrInsertComputed(key, compute);
}

const getSlotFeatures = memoizeByObject(({ label, description, schema }: Slot) => {
  const all = extractTerms(label);
  const distinctive = all.filter((term) => !PLAIN_TERMS.has(term));
  const withFormat = `${label} ${asString(schema.format) ?? ""}`.trim().replaceAll("-", " ");
  return {
    labelTerms: (distinctive.length > 0 ? distinctive : all).map((term) => [term, ...extractExpandedTerms(term)]),
    described: new Set(extractTerms(description.slice(0, 80))),
    cues: CUES.flatMap(([word, pattern]) => (pattern.test(label) ? word : [])),
    affinities: SLOT_AFFINITIES.flatMap(([pattern, affinity]) => (pattern.test(withFormat) ? affinity : [])),
  };
});

const getMentionFeatures = memoizeByObject(({ before, after }: ValueMention) => {
  const words = before.slice(0, 4).filter((word) => !isFiller(word));
  const distinctive = words.filter((word) => !SKIPPED.test(word));
  const cue = before.find((word) => !/^(the|a|an|my)$/.test(word)) ?? "";
  return {
    lead: (distinctive.length > 0 ? distinctive : words).map(extractExpandedTerms),
    cue,
    cueTerms: extractExpandedTerms(cue),
    following: extractExpandedTerms(after),
  };
});

function computeAffinity(slot: Slot, { kind, value, money }: ValueMention): number {
  if (kind === "json") return slot.type === "object" || (slot.many && value.startsWith("[")) ? CERTAIN_SCORE : 0;
  if (money && /^(amount|price|value|budget)$/.test(slot.label)) return CERTAIN_SCORE;
  if (/\byear\b/.test(slot.label) && /^(19|20)\d\d$/.test(value)) return CERTAIN_SCORE;
  if (slot.type === "number" || slot.type === "integer") return kind === "number" ? 2 : 0;
  if (slot.type !== "string" || (money && !/\b(amount|price|cost|total)/.test(slot.label))) return 0;
  if (isFreeText(slot)) return kind === "quoted" || kind === "saying" ? CERTAIN_SCORE : 0;
  const affinities = getSlotFeatures(slot).affinities.flatMap((affinity) => affinity[kind] ?? []);
  return affinities.length > 0 ? Math.max(...affinities) : (STRING_AFFINITY[kind] ?? 1.2);
}

/** How clearly the words around `mention` name `slot`, as "issue" does in "issue 42" and "seats" in "40 seats". */
function computeLabelScore(slot: Slot, mention: ValueMention): number {
  const { labelTerms, described, cues } = getSlotFeatures(slot);
  const { lead, cue, cueTerms, following } = getMentionFeatures(mention);
  const [nearest = "", second = ""] = mention.before;
  const computeOverlap = (contextTerms: string[]): number =>
    labelTerms.filter((meanings) => meanings.some((term) => contextTerms.includes(term))).length /
    (labelTerms.length || 1);
  const computeLeadOverlap = (words: number): number => computeOverlap(lead.slice(0, words).flat());

  const cued = cues.filter((word) => word.test(cue) || (word.test(second) && computeOverlap(cueTerms) > 0));
  const inDescription = lead[0]?.some((term) => described.has(term));
  // In "order for Tokyo" the preposition says that Tokyo is not the order.
  const isQuantity = cue === "to" && mention.kind === "number" && slot.type === "string";
  const prepositionFactor = isQuantity || /^(in|for|on|from|at|with|into|by)$/.test(cue) ? 0.4 : 1;
  const leading = computeLeadOverlap(1) > 0 || inDescription ? computeLeadOverlap(3) : computeLeadOverlap(2) / 2;
  const named = Math.max(
    leading * 4 * prepositionFactor,
    computeOverlap(following) * 3.8,
    nearest === slot.label ? 4 : 0,
  );
  // The unit in "5 seconds" is often found only in the description.
  const unit = mention.kind === "number" && following.some((term) => described.has(term)) ? LIKELY_SCORE : 0;
  return Math.max(named, unit) + cued.length * 2 + (inDescription ? 0.7 * prepositionFactor : 0);
}

/** 0 where the value cannot go in the slot. */
export function scoreMention(slot: Slot, mention: ValueMention): number {
  const affinity = computeAffinity(slot, mention);
  // "A place to stay" names no destination.
  const [term = ""] = mention.kind === "words" && mention.before[0] === "to" ? extractTerms(mention.value) : [];
  return affinity > 0 && !getLexicon().knownTerms.has(term) ? affinity + computeLabelScore(slot, mention) : 0;
}
