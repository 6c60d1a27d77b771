import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, parseJsonNumber, setKey, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import type { ValueMention } from "./read-mentions";
import type { Slot } from "./read-slots";

const MAX_PARALLEL_CALLS = 10;

/** The value that the schema determines: its `const`, its `default` or its only enum member. */
export function getSchemaDefault({ schema }: Slot): JsonValue | undefined {
  return schema.const ?? schema.default ?? (asArray(schema.enum).length === 1 ? asArray(schema.enum)[0] : undefined);
}

/** The placeholder for a required value in a call that `tool_choice` forces. */
export function createPlaceholderValue({ schema, type, key }: Slot): JsonValue {
  if (type === "object") return {};
  if (schema.enum) return asArray(schema.enum)[0] ?? null;
  if (type === "number" || type === "integer") return schema.minimum ?? 1;
  return type === "boolean" ? false : `<${key}>`;
}

/** "Tomorrow" stays as it is written, since the script has no clock. */
function formatDateValue({ schema, description }: Slot, dateText: string): string {
  const requiresIso = schema.format === "date" || /ISO|YYYY-MM/i.test(description);
  const day = /\d{4}/.test(dateText) ? Date.parse(`${dateText.replace(/(?<=\d)(st|nd|rd|th)| of/g, "")} UTC`) : NaN;
  return requiresIso && !Number.isNaN(day) ? new Date(day).toISOString().slice(0, 10) : dateText;
}

/** Converts a mention to the type and format of `slot`. */
export function toSlotValue(slot: Slot, { kind, value, money, half }: ValueMention): JsonValue {
  if (half !== undefined) return value.split("/")[half] ?? value;
  if (kind === "json") return tryParseJson(value) ?? value;
  if (slot.type === "number" || slot.type === "integer") {
    const inCents = money && /\b(cents|minor unit|smallest)/i.test(slot.description);
    if (inCents) return Math.round(Number(value) * 100);
    const digits = value.replace(/^(-?)0+(?=\d)/, "$1");
    return parseJsonNumber(slot.type === "integer" ? digits.replace(/\..*/, "") : digits);
  }
  if (kind === "date") return formatDateValue(slot, value);
  if (kind === "handle") return value.slice(1);
  const lacksScheme = kind === "domain" || value.startsWith("www.");
  return lacksScheme && /\bur[li]s?\b/.test(slot.label) ? `https://${value}` : value;
}

/** The arguments in the schema's order: one set, or one for each value where a slot for one value has several. */
export function writeArguments(slots: Slot[], values: Map<Slot, JsonValue[]>): JsonObject[] {
  const count = Math.max(1, ...Array.from(values, ([{ many }, found]) => (many ? 1 : found.length)));
  return Array.from({ length: Math.min(count, MAX_PARALLEL_CALLS) }, (_, callIndex) => {
    const callArguments: JsonObject = {};
    for (const slot of slots) {
      const found = values.get(slot) ?? [];
      const value = found[callIndex] ?? found[0];
      if (value !== undefined) setKey(callArguments, slot.key, slot.many && !Array.isArray(value) ? found : value);
    }
    return callArguments;
  });
}
