import { format } from "node:util";

/** Replaces terminal control characters in `text`, which comes from a catalog or a server, with spaces. */
export function stripControlCharacters(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ");
}

/**
 * Patches `target` to escape terminal control characters in the output of every command. It uses JSON escapes, so JSON
 * output still parses to the same values.
 */
export function escapeConsoleOutput(target: Pick<Console, "log" | "warn" | "error">): void {
  const escapeCharacter = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  for (const method of ["log", "warn", "error"] as const) {
    const originalMethod = target[method];
    target[method] = (...values: unknown[]) =>
      originalMethod(format(...values).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, escapeCharacter));
  }
}

/** Aligned columns, ending in a newline. The first row is the heading; columns of numbers are aligned right. */
export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map(stripControlCharacters));
  const columns = (cells[0] ?? []).map((_, column) => ({
    width: cells.reduce((maxWidth, row) => Math.max(maxWidth, Math.min(row[column]?.length ?? 0, 70)), 0),
    numeric: cells.length > 1 && cells.slice(1).every((row) => /^[-+$\d,.%]*$/.test(row[column] ?? "")),
  }));
  const formatRow = (row: string[]): string =>
    columns.map(({ width, numeric }, column) => (row[column] ?? "")[numeric ? "padStart" : "padEnd"](width)).join("  ");
  return cells.map((row) => `${formatRow(row).trimEnd()}\n`).join("");
}
