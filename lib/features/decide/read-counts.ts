import Papa from "papaparse";
import type { CallCount } from "@/lib/core/cost/cost-settings";
import { normalizeLines } from "@/lib/core/search/evaluation/query-file";
import { fail, ok, type Result } from "@/lib/core/util/result";

const DELIMITERS = [",", ";", "\t", "|"];
const TOOL_HEADING = /^(tool|function)?s?(name)?$/;
const COUNT_HEADING = /^(call|total)?(count|calls|frequency|uses|n)$/;
const GROUPED = /^\d{1,3}([, '’]\d{3})+(\.0+)?$/;

/** Parses an integer as a spreadsheet formats it. "1.200" is ambiguous, so it gives undefined. */
function parseCount(cell = ""): number | undefined {
  const text = cell.normalize("NFKC");
  if (GROUPED.test(text)) return Number(text.replace(/[^\d.]/g, ""));
  const count = /^\d+([.,]0{1,2}|(\.\d+)?e\+?\d+)?$/i.test(text) ? Number(text.replace(",", ".")) : NaN;
  return Number.isSafeInteger(count) ? count : undefined;
}

const normalizeHeading = (heading: string): string => heading.toLowerCase().replace(/[^a-z]/g, "");

function findColumnIndexes(cells: string[]): [tool: number, count: number] | undefined {
  const findColumn = (pattern: RegExp): number =>
    cells.map(normalizeHeading).findIndex((cell) => cell !== "" && pattern.test(cell));
  const columns: [number, number] = [findColumn(TOOL_HEADING), findColumn(COUNT_HEADING)];
  return columns.includes(-1) ? undefined : columns;
}

/** Parses CSV with the headings tool and count, or with just those two columns. One invalid row rejects the file. */
export function readCounts(file: string): Result<CallCount[]> {
  const text = normalizeLines(file);
  const tables = DELIMITERS.map((delimiter) =>
    Papa.parse<string[]>(text, { delimiter }).data.map((cells) => cells.map((cell) => cell.trim())),
  );
  const rows =
    tables.find((table) => table.some(findColumnIndexes)) ??
    tables.find((table) => parseCount(table.find((cells) => cells.some(Boolean))?.[1]) !== undefined);
  if (!rows) return fail("It is not CSV with the headings tool and count.");
  const headerIndex = rows.findIndex(findColumnIndexes);
  const [toolIndex, countIndex] = findColumnIndexes(rows[headerIndex] ?? []) ?? [0, 1];
  const counts = new Map<string, number>();
  for (const [row, cells] of rows.entries()) {
    if (row <= headerIndex || !cells.some(Boolean) || findColumnIndexes(cells) || cells[0]?.startsWith("#")) continue;
    const [tool = "", count = ""] = [cells[toolIndex], cells[countIndex]];
    if (/^(grand )?total$/i.test(tool)) continue;
    if (tool === "") return fail(`Row ${row + 1} has no tool.`);
    if (cells.slice(rows[headerIndex]?.length ?? 2).some(Boolean)) {
      return fail(`Row ${row + 1} has too many cells. Write a count without separators, as 1200.`);
    }
    const number = parseCount(count);
    if (number === undefined) return fail(`Row ${row + 1} has the count “${count}”. Write a whole number, as 1200.`);
    counts.set(tool, (counts.get(tool) ?? 0) + number);
  }
  return counts.size > 0 ? ok(Array.from(counts, ([tool, count]) => ({ tool, count }))) : fail("It has no counts.");
}
