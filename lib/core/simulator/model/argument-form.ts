import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonValue } from "@/lib/core/json/value";
import { extractTerms } from "@/lib/core/search/words";
import { bindMentions } from "./bind-mentions";
import { isOption, pickOptions } from "./pick-option";
import { readMentions, type ValueMention } from "./read-mentions";
import type { Slot } from "./read-slots";
import { hasOnlyKnownWords, readStep } from "./read-step";
import { isFreeText, LIKELY_SCORE } from "./score-mention";
import { toSlotValue } from "./slot-values";
import { findLeadingVerb } from "./split-steps";
import { computeSimilarity, extractExpandedTerms, isGenericTerm, isReadOnlyTool } from "./term-semantics";

/** The user's reply to the model's question about `tool`. If `isValue`, the whole `text` may be the requested value. */
export type FollowUp = { tool: string; text: string; isValue: boolean };

/** A tool's arguments while they are being filled in. */
export interface ArgumentForm {
  step: string;
  slots: Slot[];
  /** Whether `word` describes the task, and so cannot be a value. */
  isKnown(word: string): boolean;
  mentions: ValueMention[];
  values: Map<Slot, JsonValue[]>;
  /** The mention of the step that each slot was filled from. */
  sources: Map<Slot, ValueMention>;
  guessed: Set<Slot>;
}

export const getUnfilledSlots = ({ slots, values }: ArgumentForm): Slot[] =>
  slots.filter((slot) => !values.has(slot) && !isOption(slot));
export const getMissingRequiredSlots = (form: ArgumentForm): Slot[] =>
  getUnfilledSlots(form).filter((slot) => slot.required && !isFreeText(slot));

export function applyBindings(form: ArgumentForm, bound: Iterable<[Slot, ValueMention]>): void {
  for (const [slot, mention] of bound) {
    form.values.set(slot, [toSlotValue(slot, mention)]);
    form.sources.set(slot, mention);
  }
}

/** Fills enums and flags first, since a word that selects one cannot be another slot's value. */
export function createArgumentForm({ name, description }: ToolDefinition, step: string, slots: Slot[]): ArgumentForm {
  const [summary] = description.slice(0, 150).split(/[.(:]|such as|for example/);
  const toolTerms = new Set(extractExpandedTerms([name, summary, ...slots.map(({ label }) => label)].join(" ")));
  const isToolWord = (word: string): boolean =>
    extractExpandedTerms(word).some((term) => computeSimilarity(term, toolTerms) === 1);

  const sentences = readMentions(step, isToolWord).filter(
    ({ kind, value }) => /^(saying|quoted)$/.test(kind) && / .* /.test(value),
  );
  const commandText = sentences.reduce((rest, { value }) => rest.replace(value, ""), step);
  const values = new Map<Slot, JsonValue[]>();
  const chosen = new Set<string>();
  for (const slot of slots.filter(isOption)) {
    const options = pickOptions(slot, commandText, extractTerms(name), findLeadingVerb(step));
    if (options.length > 0) values.set(slot, options);
    const optionWords = options.map((option) => (typeof option === "string" ? option : slot.label));
    for (const term of extractTerms(optionWords.join(" "))) chosen.add(term);
  }
  const isChosen = (word: string): boolean =>
    extractTerms(word).length > 0 && extractTerms(word).every((term) => chosen.has(term));
  const isKnown = (word: string): boolean => isToolWord(word) || isChosen(word);
  const names = [name, ...slots.map(({ key }) => key.toUpperCase())];
  const mentions = readMentions(step, isKnown).filter(({ value }) => !isChosen(value) && !names.includes(value));
  return { step, slots, isKnown, mentions, values, sources: new Map(), guessed: new Set() };
}

export function isUnresolved({ values, guessed }: ArgumentForm, slot: Slot): boolean {
  return guessed.has(slot) || (slot.required && !values.has(slot));
}

const FILLER_WORDS = "is was s one id number use thanks thank you";

/** Whether a reply contains only its values, their names and filler words. */
function hasOnlyValues({ step, slots, values, sources }: ArgumentForm, { name }: ToolDefinition): boolean {
  // Any text is a valid name or message, but "later" alone is more likely addressed to the model.
  const isVague = extractTerms(step).length > 0 ? extractTerms(step).every(isGenericTerm) : !step.includes(" ");
  if (isVague && [...values].some(([slot, [value]]) => value === step && !isOption(slot))) return false;
  const sourceTexts = Array.from(sources.values(), ({ start, end }) => step.slice(start, end));
  return hasOnlyKnownWords(
    step,
    [FILLER_WORDS, name, ...slots.map(({ label }) => label), ...sourceTexts, ...values.values()].join(" "),
  );
}

/** Fills the unresolved slots that the reply labels or matches; otherwise uses the whole reply for the first one. */
export function fillFromReply(form: ArgumentForm, tool: ToolDefinition, { text, isValue }: FollowUp): void {
  const unresolved = form.slots.filter((slot) => isUnresolved(form, slot));
  const reply = createArgumentForm(tool, text, unresolved);
  applyBindings(reply, bindMentions(getUnfilledSlots(reply), reply.mentions, LIKELY_SCORE));
  const first = unresolved.find((slot) => !form.guessed.has(slot)) ?? unresolved[0];
  if (isValue && first && text && reply.values.size === 0) {
    const plain = first.type === "string" && !isOption(first) && !/\b(id|number)$/.test(first.label);
    const soleMention = isOption(first) || reply.mentions.length > 1 ? [] : reply.mentions;
    if (isFreeText(first) || (plain && /^\S+( \p{Lu}\S*)*$/u.test(text))) reply.values.set(first, [text]);
    else applyBindings(reply, bindMentions([first], soleMention, 1.5));
  }
  // Other words beside a value may make it part of a new request.
  if (reply.sources.size > 0 && reply.mentions.some(({ kind }) => kind === "words")) return;
  for (const [slot, found] of reply.values) form.values.set(slot, found);
  // The question showed the guesses, so a reply that does not change them accepts them.
  if (isValue && (text === "" || reply.values.size > 0)) form.guessed.clear();
  // "Not 4812", "4812 later" and "cancel" contain a value but may not confirm it.
  const unsure = readStep(text).hedged || !(isReadOnlyTool(tool) || hasOnlyValues(reply, tool));
  for (const slot of reply.values.keys())
    if (unsure || (isFreeText(slot) && findLeadingVerb(text))) form.guessed.add(slot);
}
