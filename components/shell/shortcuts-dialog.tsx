import type { ReactNode } from "react";
import { Dialog } from "@/components/ui/dialog";
import { SHORTCUTS } from "@/components/ui/use-shortcuts";

const ROWS: [description: string, keys: string[]][] = [
  ...Object.values(SHORTCUTS).map((shortcut): [string, string[]] => [
    shortcut.description,
    [...("command" in shortcut ? ["Ctrl or ⌘"] : []), ...("shift" in shortcut ? ["Shift"] : []), shortcut.key],
  ]),
  ["Move through Present, tabs, a chart or a pane's edge", ["←", "→"]],
  ["Move through the tools or the models", ["↑", "↓"]],
  ["Indent in the editor", ["Ctrl or ⌘", "]"]],
];

export default function ShortcutsDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" size="small" onClose={onClose}>
      <dl className="flex flex-col gap-2">
        {ROWS.map(([description, keys]) => (
          <div key={description} className="flex items-center justify-between gap-4">
            <dt>{description}</dt>
            <dd className="flex shrink-0 gap-1">
              {keys.map((key) => (
                <kbd
                  key={key}
                  className="min-w-6 rounded-md border border-edge bg-sunken px-1.5 text-center font-sans text-sm"
                >
                  {key}
                </kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
