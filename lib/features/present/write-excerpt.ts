import { ExactNumber, isObject, type JsonValue } from "@/lib/core/json/value";
import { toPrettyJson } from "@/lib/core/json/write-json";
import { truncateLine } from "@/lib/core/util/sentence";
import type { JsonExcerpt } from "./presentation";

const MAX_LINES = 9;
const MAX_ITEMS = 200;
const SCHEMA_KEYS = ["parameters", "input_schema"];
/** An `ExactNumber`, so that it is written verbatim, without quotes. */
const SCHEMA_PLACEHOLDER = new ExactNumber("{…}");
/** Left out only where the lines would not fit otherwise. */
const INCIDENTAL_KEYS = ["id", "status", "description", "annotations", "logprobs", "strict"];

function abridgeValue(value: JsonValue, omitted: readonly string[], length = 64): JsonValue {
  if (typeof value === "string") return truncateLine(value, length);
  if (Array.isArray(value)) return value.slice(0, MAX_ITEMS).map((item) => abridgeValue(item, omitted));
  if (!isObject(value)) return value;
  const members = Object.entries(value).flatMap(([key, member]) => {
    if (member === undefined || omitted.includes(key)) return [];
    const isSchema = SCHEMA_KEYS.includes(key) && isObject(member);
    return [
      [
        truncateLine(key, length),
        isSchema ? SCHEMA_PLACEHOLDER : abridgeValue(member, omitted, key === "description" ? 24 : length),
      ],
    ];
  });
  return Object.fromEntries(members) as JsonValue;
}

/**
 * Writes a few lines of the actual JSON, with schemas replaced by a placeholder and long strings truncated. The first
 * line that matches `mark` is always included.
 */
export function writeExcerpt(title: string, values: readonly (JsonValue | undefined)[], mark?: RegExp): JsonExcerpt {
  const writeLines = (omitted: readonly string[]): JsonExcerpt["lines"] =>
    values
      .flatMap((value) => (value === undefined ? [] : toPrettyJson(abridgeValue(value, omitted)).split("\n")))
      .map((text) => ({ text, marked: mark?.test(text) ?? false }));
  const allLines = writeLines([]);
  if (allLines.length <= MAX_LINES) return { caption: title, lines: allLines };
  const [caption, lines] = [`${title}, abridged`, writeLines(INCIDENTAL_KEYS)];
  if (lines.length <= MAX_LINES) return { caption, lines };

  const first = lines.findIndex(({ marked }) => marked);
  const start = first < MAX_LINES - 2 ? 0 : Math.min(first - 2, lines.length - MAX_LINES + 1);
  const createEllipsis = (count: number): JsonExcerpt["lines"] => (count > 0 ? [{ text: "…", marked: false }] : []);
  const availableLines = MAX_LINES - Number(start > 0);
  const end = start + availableLines >= lines.length ? lines.length : start + availableLines - 1;
  return {
    caption,
    lines: [...createEllipsis(start), ...lines.slice(start, end), ...createEllipsis(lines.length - end)],
  };
}
