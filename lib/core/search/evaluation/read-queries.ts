import Papa from "papaparse";
import { asObject, isObject, type JsonValue } from "@/lib/core/json/value";
import type { SavedQuery } from "@/lib/core/search/settings";
import { fail, ok, type Result } from "@/lib/core/util/result";
import {
  asNameList,
  collectResults,
  IGNORED_LINE,
  normalizeLines,
  readEntries,
  splitNames,
  type JsonFileEntry,
} from "./query-file";

const QUERY_HEADING = /^(query|queries|prompt|question|request)$/;
const GOLD_HEADING = /^(gold|expected|(expected|gold)?tools?(names?)?)\d*$/;
const DELIMITERS = [",", ";", "\t", "|"];
/** A spreadsheet may have a title and notes above its headings. */
const MAX_HEADING_ROWS = 20;
const EXAMPLE = `{"query": "open a PR", "gold": ["create_pull_request"]}`;

const normalizeHeading = (heading: string): string => heading.toLowerCase().replace(/[^a-z\d]/g, "");

function readEntry({ value: entry, location }: JsonFileEntry): Result<SavedQuery> {
  const fields = isObject(entry) ? Object.entries(entry) : [];
  const findField = (exactKey: string, heading: RegExp): JsonValue | undefined =>
    (fields.find(([key]) => key === exactKey) ?? fields.find(([key]) => heading.test(normalizeHeading(key))))?.[1];
  const query = findField("query", QUERY_HEADING);
  const gold = findField("gold", GOLD_HEADING);
  if (typeof query !== "string") return fail(`${location} has no "query" text. Write it as ${EXAMPLE}.`);
  const returned = asNameList(asObject(entry)?.returned);
  const saved = { query: query.trim(), ...(returned && { returned }) };
  if (gold === undefined || gold === null || (typeof gold === "string" && !gold.trim())) return ok(saved);
  const names = typeof gold === "string" ? splitNames(gold) : asNameList(gold);
  if (names) return ok({ ...saved, gold: [...new Set(names)] });
  return fail(`${location} has a "gold" that is not a list of tool names.`);
}

function readJson(text: string): Result<SavedQuery[]> {
  const entries = readEntries(text);
  return entries.ok ? collectResults(entries.value.map(readEntry)) : entries;
}

/** A blank expected cell leaves its query unlabeled, and `[]` means that no tool fits. */
function readRows(rows: string[][], headingRow: number): Result<SavedQuery[]> {
  const headings = (rows[headingRow] ?? []).map(normalizeHeading);
  const queryColumn = headings.includes("query")
    ? headings.indexOf("query")
    : headings.findIndex((each) => QUERY_HEADING.test(each));
  const goldColumns = headings.flatMap((heading, column) => (GOLD_HEADING.test(heading) ? column : []));
  return collectResults(
    rows.flatMap((cells, row): Result<SavedQuery>[] => {
      if (row <= headingRow || cells.every((cell) => cell.trim() === "")) return [];
      if (cells.map(normalizeHeading).join() === headings.join()) return [];
      const query = cells[queryColumn]?.trim();
      if (!query) return [fail(`Row ${row + 1} has no query.`)];
      if (cells.slice(headings.length).some((cell) => cell.trim() !== "")) {
        return [
          fail(
            `Row ${row + 1} has more cells than there are headings. Put quotes around a cell that holds the separator.`,
          ),
        ];
      }
      const names = goldColumns.map((column) => cells[column] ?? "").join(" ");
      return [ok(names.trim() ? { query, gold: splitNames(names) } : { query })];
    }),
  );
}

/** Selects the delimiter that yields a query heading and the most other headings. */
function readCsv(text: string): Result<SavedQuery[]> {
  const [layout] = DELIMITERS.flatMap((delimiter) => {
    const { data } = Papa.parse<string[]>(text, { delimiter, preview: MAX_HEADING_ROWS });
    return data.flatMap((cells, row) => {
      const headings = cells.map(normalizeHeading);
      const score = headings.filter(Boolean).length + (headings.some((each) => GOLD_HEADING.test(each)) ? 100 : 0);
      return headings.some((each) => QUERY_HEADING.test(each)) ? { delimiter, row, worth: score } : [];
    });
  }).sort((a, b) => b.worth - a.worth);
  if (!layout) return fail(`It is neither JSON Lines, as in ${EXAMPLE}, nor CSV with the headings query and gold.`);
  // With one column there is no separator, and a comma is part of the query.
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: layout.worth === 1 ? "\u001f" : layout.delimiter });
  const [error] = errors;
  return error ? fail(`Row ${(error.row ?? 0) + 1}: ${error.message}.`) : readRows(data, layout.row);
}

/**
 * Parses JSON Lines, a JSON array or CSV. One invalid entry rejects the file, since metrics from a partial file would
 * mislead.
 */
export function readQueries(file: string): Result<SavedQuery[]> {
  const text = normalizeLines(file);
  const first = text.split("\n").find((line) => !IGNORED_LINE.test(line));
  const queries = first === undefined ? ok([]) : /^\s*[[{]/.test(first) ? readJson(text) : readCsv(text);
  return queries.ok && queries.value.length === 0 ? fail("It has no queries.") : queries;
}
