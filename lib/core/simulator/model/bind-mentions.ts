import { findWordSpans, isFiller, type ValueMention } from "./read-mentions";
import type { Slot } from "./read-slots";
import { CERTAIN_SCORE, LIKELY_SCORE, scoreMention } from "./score-mention";
import { findLeadingVerb } from "./split-steps";

const OWNER = /^(owner|org|organi[sz]ation|namespace|workspace)$/;
const REPOSITORY = /^(repo|repository|project)( name)?$/;
const REQUIRED_SLOT_BONUS = 2;
/** Limits the slots, and the mentions, to compare, so that one request cannot block the server for seconds. */
const MAX_COMPARED = 40;

/** Binds a slug such as "octo/app" to the owner and repository slots, if the tool has both. */
function bindSlug(slots: Slot[], mentions: ValueMention[]): [Slot, ValueMention][] {
  const pairs = mentions.filter(
    ({ kind, value }) => /^(slug|path|quoted)$/.test(kind) && /^[\w-]+\/[\w.-]+$/.test(value),
  );
  const slug =
    pairs.find(({ before }) => /^(in|of|repo|repository)$/.test(before[0] ?? "")) ??
    pairs.findLast(({ kind }) => kind !== "path");
  const slugSlots = [OWNER, REPOSITORY].flatMap((pattern) => {
    const matching = slots.filter(({ label }) => pattern.test(label));
    return matching.find(({ required }) => required) ?? matching[0] ?? [];
  });
  return slug && slugSlots.length === 2 ? slugSlots.map((slot, half) => [slot, { ...slug, half }]) : [];
}

/** Greedily pairs `slots` with `mentions`, highest score first; ties follow the order of both. */
export function bindMentions(slots: Slot[], mentions: ValueMention[], minScore: number): Map<Slot, ValueMention> {
  const bound = new Map(bindSlug(slots, mentions));
  const usedOffsets = new Set(Array.from(bound.values(), ({ start }) => start));
  const minOptionalScore = slots.some(({ required }) => required) ? CERTAIN_SCORE : LIKELY_SCORE + 1;
  const pairs = slots.slice(0, MAX_COMPARED).flatMap((slot) =>
    mentions.slice(0, MAX_COMPARED).flatMap((mention) => {
      const score = scoreMention(slot, mention);
      const enough = score >= (slot.required ? minScore : minOptionalScore);
      return enough ? { slot, mention, score: score + (slot.required ? REQUIRED_SLOT_BONUS : 0) } : [];
    }),
  );
  for (const { slot, mention } of pairs.sort((one, other) => other.score - one.score)) {
    if (bound.has(slot) || usedOffsets.has(mention.start)) continue;
    bound.set(slot, mention);
    usedOffsets.add(mention.start);
  }
  return bound;
}

const getKindGroup = ({ kind }: ValueMention): string => (/^(name|symbol|code|quoted)$/.test(kind) ? "name" : kind);

/** The list that contains `mention`, as in "Tokyo, Oslo and Paris", built from the unbound mentions in `free`. */
export function findEnclosingList(
  mention: ValueMention,
  free: ValueMention[],
  text: string,
  needsAnd: boolean,
): ValueMention[] {
  const getDelimiter = (one: ValueMention, other: ValueMention): string | undefined => {
    const gap = text.slice(one.end, other.start).toLowerCase().trim();
    return getKindGroup(one) === getKindGroup(other) && /^(,|,? ?(and|&)|和|、)$/.test(gap) ? gap : undefined;
  };
  const list = [mention];
  for (const next of free)
    if (next.start > mention.start && getDelimiter(list.at(-1) ?? mention, next)) list.push(next);
  for (const previous of free.toReversed())
    if (previous.start < mention.start && getDelimiter(previous, list[0] ?? mention)) list.unshift(previous);
  const [beforeLast, last] = list.slice(-2);
  // "Paris, France" is one place.
  return needsAnd && beforeLast && last && getDelimiter(beforeLast, last) === "," ? [mention] : list;
}

const TEXT_INTRODUCER = /^(that|about|for|because|titled|entitled|named|called)$/;

/**
 * Finds free text for `slot`: a range after the command words that is outside `usedMentions`. It is `marked` if the
 * slot's name, a colon or a word such as "titled" introduces it.
 */
export function findPhrase(
  slot: Slot,
  text: string,
  usedMentions: ValueMention[],
  isKnown: (word: string) => boolean,
): (ValueMention & { marked: boolean }) | undefined {
  const spans = usedMentions.toSorted((one, other) => one.start - other.start);
  const isCommandWord = (word: string): boolean =>
    isFiller(word) || isKnown(word) || word.toLowerCase() === findLeadingVerb(text);
  const phrases = [...spans, undefined].flatMap((span, index) => {
    const gapStart = spans[index - 1]?.end ?? 0;
    const words = findWordSpans(text, gapStart, span?.start);
    const first = words.findIndex((word) => !isCommandWord(word.text) && !TEXT_INTRODUCER.test(word.text));
    const lead = words.slice(0, Math.max(0, first));
    const introducer = lead.findLast((word) => TEXT_INTRODUCER.test(word.text) || word.text === slot.label);
    const from = (introducer ?? lead.at(-1))?.end ?? gapStart;
    const end = span ? (words.findLast((word) => !isCommandWord(word.text))?.end ?? from) : text.length;
    const value = text.slice(from, end).replace(/^[\s:：,]+/, "");
    const marked = !!introducer || /^[:：]/.test(text.slice(from));
    return first < 0
      ? []
      : { kind: "words" as const, value, start: end - value.length, end, before: [], after: "", marked };
  });
  return phrases.find(({ marked }) => marked) ?? phrases[0];
}
