import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject, JsonValue } from "@/lib/core/json/value";
import { extractTerms } from "@/lib/core/search/words";
import {
  applyBindings,
  createArgumentForm,
  fillFromReply,
  getMissingRequiredSlots,
  getUnfilledSlots,
  isUnresolved,
  type ArgumentForm,
  type FollowUp,
} from "./argument-form";
import { bindMentions, findEnclosingList, findPhrase } from "./bind-mentions";
import type { ValueMention } from "./read-mentions";
import { readSlots, type Slot } from "./read-slots";
import { recallValue, type RecalledValue } from "./recall-values";
import { isFreeText, LIKELY_SCORE, scoreMention } from "./score-mention";
import { createPlaceholderValue, getSchemaDefault, toSlotValue, writeArguments } from "./slot-values";
import { findLeadingVerb } from "./split-steps";
import { isReadOnlyTool, isReadOnlyVerb } from "./term-semantics";

/** Sources of the required values that a step omits. */
export interface FillContext {
  recalledValues?: RecalledValue[];
  replies?: FollowUp[];
  /** A call is required, so missing values get placeholders. */
  forced?: boolean;
}

/** A required slot whose value is missing or only guessed. */
export type UnresolvedSlot = { slot: Slot; guess?: JsonValue };

export interface FilledArguments {
  /** One set of arguments, guesses included, or several where the step lists values for one argument. */
  calls: JsonObject[];
  /** The mentions that became values, excluding free text, and the literal mentions that matched no slot. */
  used: ValueMention[];
  unused: ValueMention[];
  /** The argument keys whose values came from the step itself. */
  providedKeys: Set<string>;
  open: UnresolvedSlot[];
}

function getUnboundMentions({ mentions, sources }: ArgumentForm): ValueMention[] {
  const usedOffsets = new Set(Array.from(sources.values(), ({ start }) => start));
  return mentions.filter(({ start }) => !usedOffsets.has(start));
}

/** Extends each value to its enclosing list, and returns the mentions that this adds. */
function fillLists(form: ArgumentForm): ValueMention[] {
  const added: ValueMention[] = [];
  // Only one list can turn into parallel calls.
  let parallelListOffset: number | undefined;
  for (const [slot, mention] of form.sources) {
    const list = findEnclosingList(mention, getUnboundMentions(form), form.step, !slot.many);
    if (list.length === 1 || (!slot.many && (parallelListOffset ??= mention.start) !== mention.start)) continue;
    const values = list.map((item) => toSlotValue(slot, { ...item, half: mention.half }));
    form.values.set(slot, values);
    added.push(...list.filter((item) => item !== mention));
  }
  return added;
}

function fillFreeText(form: ArgumentForm, used: ValueMention[]): void {
  const usedMentions = [...used];
  const slots = getUnfilledSlots(form).filter(isFreeText);
  for (const slot of slots.filter(({ required, label }) => required || /^(query|q|keywords?)$/.test(label))) {
    const phrase = findPhrase(slot, form.step, usedMentions, form.isKnown);
    if (!phrase || (!phrase.marked && !slot.required)) continue;
    applyBindings(form, [[slot, phrase]]);
    usedMentions.push(phrase);
    // Unmarked text is certain only if it is all that follows the verb, as in "calculate 2 + 3".
    const [verb = ""] = extractTerms(findLeadingVerb(form.step) ?? "");
    const isSoleValue = used.length === 0 && isReadOnlyVerb(verb) && form.isKnown(verb);
    if (!(phrase.marked || isSoleValue) || /[.?!;] /.test(phrase.value)) form.guessed.add(slot);
  }
}

/** Binds unlabeled values. A binding is certain only if exactly one value and one slot remain. */
function fillByElimination(form: ArgumentForm): void {
  const unbound = getUnboundMentions(form).filter(({ kind }) => kind !== "words");
  const needed = getMissingRequiredSlots(form).filter(({ type }) => type !== "object");
  const bound = bindMentions(needed, unbound, 1.2);
  applyBindings(form, bound);
  for (const [slot, mention] of bound)
    if (needed.length > 1 || unbound.length > 1 || scoreMention(slot, mention) < 1.5) form.guessed.add(slot);
}

/** Fills the arguments of `tool` from its schema and the text of `step`, and reports the unresolved required slots. */
export function fillArguments(tool: ToolDefinition, step: string, context: FillContext = {}): FilledArguments {
  const form = createArgumentForm(tool, step, readSlots(tool.parameters));
  const { slots, values, sources, guessed } = form;
  applyBindings(form, bindMentions(getUnfilledSlots(form), form.mentions, LIKELY_SCORE));
  fillByElimination(form);
  const used = [...sources.values(), ...fillLists(form)];
  const leftover = form.mentions.filter(({ start }) => !used.some((mention) => mention.start === start));
  for (const [slot, mention] of sources) {
    const isAmbiguous = leftover.some((rival) => scoreMention(slot, rival) >= scoreMention(slot, mention));
    const text = String(values.get(slot));
    const isMalformed =
      slot.schema.format === "date-time"
        ? !/\dT\d/.test(text)
        : /YYYY|HH:MM/i.test(slot.description) && /[a-z]{2}/i.test(text);
    if (slot.required && (isAmbiguous || isMalformed)) guessed.add(slot);
  }
  fillFreeText(form, used);
  const providedKeys = new Set(Array.from(values.keys(), ({ key }) => key));
  const unclaimed = leftover.filter(
    ({ start }) => ![...sources.values()].some((one) => one.start <= start && start < one.end),
  );
  for (const slot of getMissingRequiredSlots(form)) {
    const value = recallValue(slot, context.recalledValues ?? []);
    if (value === undefined) continue;
    values.set(slot, [value]);
    // "Merge the one from dependabot" may not refer to the most recently mentioned one.
    if (unclaimed.length > 0 && !isReadOnlyTool(tool)) guessed.add(slot);
  }
  for (const slot of slots) {
    const schemaDefault = getSchemaDefault(slot);
    if (slot.required && !values.has(slot) && schemaDefault !== undefined) values.set(slot, [schemaDefault]);
  }
  for (const reply of context.replies ?? []) fillFromReply(form, tool, reply);

  const open = slots.filter((slot) => isUnresolved(form, slot)).map((slot) => ({ slot, guess: values.get(slot)?.[0] }));
  if (context.forced) for (const { slot, guess } of open) values.set(slot, [guess ?? createPlaceholderValue(slot)]);
  const unused = unclaimed.filter(({ kind }) => !/^(words|name|symbol)$/.test(kind));
  return { calls: writeArguments(slots, values), used, unused, providedKeys, open };
}
