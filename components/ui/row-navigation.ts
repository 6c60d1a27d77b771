import type { KeyboardEvent } from "react";

const ARROW_OFFSETS: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/**
 * The `onKeyDown` handler of a long list or table body whose children are rows of buttons. The arrow keys move the focus
 * between rows and buttons. Tab leaves from the end of the focused row, instead of stopping in every other row.
 */
export function handleRowNavigation(event: KeyboardEvent<HTMLElement>): void {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const rows = [...event.currentTarget.children].map((row) => [...row.querySelectorAll("button")]);
  const button = event.target as HTMLButtonElement;
  const rowIndex = rows.findIndex((buttons) => buttons.includes(button));
  const edgeIndex = event.shiftKey ? 0 : -1;
  if (event.key === "Tab" && button === rows[rowIndex]?.at(edgeIndex)) {
    // The default action then continues from the list's first or last button.
    rows.flat().at(edgeIndex)?.focus({ preventScroll: true });
  }
  const offsets = ARROW_OFFSETS[event.key];
  if (!offsets) return;
  event.preventDefault();
  const targetRow = rows[rowIndex + offsets[0]] ?? [];
  const columnIndex = (rows[rowIndex]?.indexOf(button) ?? 0) + offsets[1];
  targetRow[Math.min(columnIndex, targetRow.length - 1)]?.focus();
}
