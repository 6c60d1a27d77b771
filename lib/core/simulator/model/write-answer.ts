import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, asString, isObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { formatPlural } from "@/lib/core/util/numbers";
import { truncateLine } from "@/lib/core/util/sentence";
import type { ToolExchange } from "./model-context";

const MAX_SUMMARY_LENGTH = 240;
const MAX_MEMBERS = 6;

export function describeValue(value: JsonValue | undefined, depth = 0): string {
  if (Array.isArray(value)) {
    const count = formatPlural(value.length, "item");
    const items = value.slice(0, MAX_MEMBERS);
    if (!items.some(isObject)) return items.map((item) => describeValue(item, 2)).join(", ") || "none";
    return depth > 1 ? count : `${count}, the first with ${describeValue(value[0], depth + 1)}`;
  }
  if (!isObject(value))
    return truncateLine(asString(value) ?? toCompactJson(value ?? null), depth > 0 ? 80 : MAX_SUMMARY_LENGTH);
  if (depth > 1) return "{…}";
  const members = Object.entries(value).slice(0, MAX_MEMBERS);
  const text = members
    .map(([key, member]) => `${key.replaceAll("_", " ")}: ${describeValue(member, depth + 1)}`)
    .join(", ");
  return depth > 0 ? `(${text})` : text;
}

/** The error that a result reports, if it is one. */
export function getResultError({ text }: ToolExchange): string | undefined {
  const error = asObject(tryParseJson(text))?.error;
  if (error) return describeValue(asObject(error)?.message ?? error);
  return /^\W*error\b/i.test(text) ? truncateLine(text, MAX_SUMMARY_LENGTH) : undefined;
}

const terminateSentence = (text: string): string => (/[.!?…。]$/.test(text) ? text : `${text}.`);

function describeExchange(exchange: ToolExchange): string {
  const { call, text } = exchange;
  const values = asObject(tryParseJson(call.arguments)) ?? {};
  const [first, second] = Object.values(values);
  const subject = second === undefined ? ` for ${describeValue(first, 1)}` : ` ${describeValue(values, 1)}`;
  const opening = `I called ${call.name}${first === undefined ? "" : subject}`;
  const error = getResultError(exchange);
  if (error) return terminateSentence(`${opening}, but it failed: ${error}`);
  const result = tryParseJson(text) ?? text;
  // Omits result members that only repeat an argument.
  const newEntries = Object.entries(asObject(result) ?? {}).filter(
    ([key, value]) =>
      !Object.hasOwn(values, key) || toCompactJson(values[key] ?? null) !== toCompactJson(value ?? null),
  );
  const resultSummary = describeValue(newEntries.length > 0 ? Object.fromEntries(newEntries) : result);
  return `${terminateSentence(opening)} ${resultSummary ? terminateSentence(`It returned ${typeof result === "string" ? `"${resultSummary}"` : resultSummary}`) : "It returned nothing."}`;
}

/** One line for each completed call, followed by `closing`. */
export function writeAnswer(completed: ToolExchange[], closing = ""): string {
  return [...completed.map(describeExchange), closing].filter(Boolean).join("\n");
}
