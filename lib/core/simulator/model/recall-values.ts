import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, asNumber, asObject, asString, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { extractTerms } from "@/lib/core/search/words";
import type { ToolExchange } from "./model-context";
import type { Slot } from "./read-slots";

const MAX_RECALLED_CALLS = 8;
const MAX_VALUES_PER_OBJECT = 50;

/** A value from a previous call or its result. `subject` has the terms of the tool's name, which qualify a bare `id`. */
export type RecalledValue = { label: string; value?: JsonValue; subject: string[] };

/** The top-level members of calls and results: most recent first, and a call's arguments before its result. */
export function collectRecalledValues(exchanges: ToolExchange[]): RecalledValue[] {
  const recentExchanges = exchanges.slice(-MAX_RECALLED_CALLS).reverse();
  return recentExchanges.flatMap(({ call, text }) =>
    [call.arguments, text]
      .flatMap((json) => Object.entries(asObject(tryParseJson(json)) ?? {}).slice(0, MAX_VALUES_PER_OBJECT))
      .map(([key, value]) => ({ label: extractTerms(key).join(" "), value, subject: extractTerms(call.name) })),
  );
}

/** Finds the value for `slot` in previous calls and results, such as "it" in "merge it". */
export function recallValue(slot: Slot, recalledValues: RecalledValue[]): JsonValue | undefined {
  const slotTerms = extractTerms(slot.label);
  const value = recalledValues.find(
    ({ label, subject }) =>
      label === slotTerms.join(" ") ||
      (label === slotTerms.at(-1) && slotTerms.length === 2 && subject.includes(slotTerms[0] ?? "")),
  )?.value;
  if (value === undefined || (slot.schema.enum && !asArray(slot.schema.enum).includes(value))) return undefined;
  const isNumber = asNumber(value) !== undefined;
  if (slot.type === "string") return isNumber ? toCompactJson(value) : asString(value);
  return isNumber && /^(number|integer)$/.test(slot.type) ? value : undefined;
}
