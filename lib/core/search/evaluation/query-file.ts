import { describeTextError, parseJson, tryParseJson } from "@/lib/core/json/parse-json";
import type { JsonValue } from "@/lib/core/json/value";
import type { SavedQuery } from "@/lib/core/search/settings";
import { fail, ok, type Result } from "@/lib/core/util/result";

export interface JsonFileEntry {
  value: JsonValue;
  /** Prefix for error messages, such as "Line 3". */
  location: string;
}

export const IGNORED_LINE = /^\s*($|#|\/\/)/;

/** A Markdown fence is blanked, not removed, so that errors give the file's own line numbers. */
export function normalizeLines(file: string): string {
  return file
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/^```\w*$/gm, "");
}

/** Every value, or the first failure. */
export function collectResults<Value>(results: Result<Value>[]): Result<Value[]> {
  return results.find((result) => !result.ok) ?? ok(results.flatMap((result) => (result.ok ? [result.value] : [])));
}

/** The values of JSON Lines, or of a JSON list. */
export function readEntries(text: string): Result<JsonFileEntry[]> {
  if (text.trimStart().startsWith("[")) {
    const list = parseJson(text);
    if (!list.ok) return fail(describeTextError(list.error));
    return ok([list.value].flat().map((value, index): JsonFileEntry => ({ value, location: `Entry ${index + 1}` })));
  }
  const singleValue = tryParseJson(text);
  if (singleValue !== undefined) return ok<JsonFileEntry[]>([{ value: singleValue, location: "Line 1" }]);
  return collectResults(
    text.split("\n").flatMap((line, index): Result<JsonFileEntry>[] => {
      if (IGNORED_LINE.test(line)) return [];
      const entry = parseJson(
        line
          .replace(/^\uFEFF/, "")
          .trimEnd()
          .replace(/,$/, ""),
      );
      return [
        entry.ok
          ? ok<JsonFileEntry>({ value: entry.value, location: `Line ${index + 1}` })
          : fail(describeTextError({ ...entry.error, line: index + 1 })),
      ];
    }),
  );
}

const NAME_PATTERN = /[^\s,;|"'[\]]+/g;

/**
 * Splits a list of tool names separated by spaces, commas, semicolons or pipes, or written as a JSON or Python list. A
 * name in `knownNames` may contain spaces.
 */
export function splitNames(text: string, knownNames?: ReadonlySet<string>): string[] {
  const names = text
    .split(/[,;|]/)
    .flatMap((part) => (knownNames?.has(part.trim()) ? part.trim() : (part.match(NAME_PATTERN) ?? [])));
  return [...new Set(names)];
}

/** JSON Lines, as `deferlab search --queries` reads them. */
export function writeQueries(queries: readonly SavedQuery[]): string {
  return queries.map(({ query, gold, returned }) => `${JSON.stringify({ query, gold, returned })}\n`).join("");
}

/** Returns `list` if it is an array of strings, otherwise undefined. */
export function asNameList(list: JsonValue | undefined): string[] | undefined {
  return Array.isArray(list) && list.every((name) => typeof name === "string") ? list : undefined;
}
