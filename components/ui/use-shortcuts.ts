import { useEffect, useEffectEvent } from "react";

interface Shortcut {
  description: string;
  key: string;
  /** With ⌘ or Ctrl, which also makes it work while typing. */
  command?: boolean;
  shift?: boolean;
}

export const SHORTCUTS = {
  step: { description: "Step", key: "Enter", command: true },
  runToEnd: { description: "Run to end", key: "Enter", command: true, shift: true },
  stop: { description: "Stop the request", key: ".", command: true },
  previousTurn: { description: "Previous turn", key: "k" },
  nextTurn: { description: "Next turn", key: "j" },
  previousBranch: { description: "Previous branch", key: "[" },
  nextBranch: { description: "Next branch", key: "]" },
  filter: { description: "Filter the tools", key: "/" },
  shortcuts: { description: "List the shortcuts", key: "?" },
} satisfies Record<string, Shortcut>;

function matchesShortcut(event: KeyboardEvent, { key, command = false, shift = false }: Shortcut): boolean {
  if (event.key !== key || (event.metaKey || event.ctrlKey) !== command) return false;
  if (command) return event.shiftKey === shift;
  const textInputSelector = "textarea, select, input:not([type=checkbox], [type=radio]), .monaco-editor";
  return !(event.target instanceof Element && event.target.closest(textInputSelector));
}

export function useShortcuts(handlers: Partial<Record<keyof typeof SHORTCUTS, () => unknown>>): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const found = Object.entries(handlers).find(([name]) =>
      matchesShortcut(event, SHORTCUTS[name as keyof typeof SHORTCUTS]),
    );
    if (!found || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    event.stopPropagation();
    found[1]();
  });
  useEffect(() => {
    // Uses the capture phase, because Monaco would handle ⌘↵ as a new line.
    addEventListener("keydown", onKeyDown, true);
    return () => removeEventListener("keydown", onKeyDown, true);
  }, []);
}
