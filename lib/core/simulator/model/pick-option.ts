import { asArray, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { extractRuns, extractTerms } from "@/lib/core/search/words";
import type { Slot } from "./read-slots";
import { computeSimilarity, extractExpandedTerms, isGenericTerm } from "./term-semantics";

const NEGATION = /^(no|not|without|t|never|exclude|excluding|skip|disable)$/;
const FLAG_WORDS = new Set(extractTerms("include has only enable use show"));

export function isOption({ schema, type }: Slot): boolean {
  return type === "boolean" || asArray(schema.enum).length > 0;
}

function pickFlag({ label }: Slot, text: string, toolTerms: string[]): boolean | undefined {
  const flagTerms = extractTerms(label).filter((term) => !FLAG_WORDS.has(term));
  const textTerms = extractExpandedTerms(text);
  if (flagTerms.every((term) => toolTerms.includes(term)) || !flagTerms.every((term) => textTerms.includes(term)))
    return undefined;
  const words = extractRuns(text.toLowerCase());
  const index = words.findIndex((word) => extractExpandedTerms(word).some((term) => flagTerms.includes(term)));
  const isNegated = words.slice(Math.max(0, index - 3), index).some((word) => NEGATION.test(word));
  return !isNegated && !words.slice(index + 1, index + 4).some((word) => /^(false|off)$/.test(word));
}

/** The enum members that `text` requests, best first, or a flag's value. `toolTerms` are from the tool's name. */
export function pickOptions(slot: Slot, text: string, toolTerms: string[], verb = ""): JsonValue[] {
  if (slot.type === "boolean") return [pickFlag(slot, text, toolTerms) ?? []].flat();
  const textTerms = new Set([...extractExpandedTerms(text), ...(slot.required ? extractTerms(verb) : [])]);
  const words = extractRuns(text.toLowerCase());
  const labelled = extractTerms(slot.label).some((term) => textTerms.has(term));

  function scoreOption(option: JsonValue): number {
    const optionText = typeof option === "string" ? option : toCompactJson(option);
    const parts = extractTerms(optionText);
    if (parts.length === 0) return slot.required && words.includes(optionText.toLowerCase()) ? 1 : 0;
    const similarities = parts.map((term) => computeSimilarity(term, textTerms) * (toolTerms.includes(term) ? 0.5 : 1));
    if (slot.required) return similarities.includes(0) ? 0 : similarities.reduce((sum, points) => sum + points);
    // "Merge" in a merge command selects the tool, not the `merge` method.
    const distinctiveTerms = parts.filter((term) => !toolTerms.includes(term));
    if (distinctiveTerms.length === 0 || !parts.every((term) => textTerms.has(term))) return 0;
    return distinctiveTerms.every(isGenericTerm) ? Number(labelled) / 2 : parts.length;
  }

  const scored = asArray(slot.schema.enum)
    .slice(0, 1000)
    .map((option) => ({ option, points: scoreOption(option) }));
  const found = scored.filter(({ points }) => points > 0).sort((one, other) => other.points - one.points);
  if (!slot.many && found[0]?.points === found[1]?.points) return [];
  return (slot.many ? found.filter(({ points }) => points >= 1) : found.slice(0, 1)).map(({ option }) => option);
}
