import { useState, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { formatPlural, formatTime } from "@/lib/core/util/numbers";
import type { SavedRow as Row } from "@/lib/features/playground/saved/saved-actions";

export interface RowActions {
  open(row: Row): void;
  rename(row: Row, title: string): void;
  duplicate(row: Row): void;
  download(row: Row): void;
  remove(row: Row): void;
}

function RenameForm({ title, onDone }: { title: string; onDone(title: string, refocus?: boolean): void }): ReactNode {
  const readTitle = (form: FormData): string => String(form.get("title")).trim() || title;
  return (
    <form
      className="flex grow gap-2 p-2"
      action={(form) => onDone(readTitle(form))}
      onBlur={({ currentTarget: form, relatedTarget }) =>
        form.contains(relatedTarget) || onDone(readTitle(new FormData(form)), false)
      }
    >
      <input
        name="title"
        aria-label="Title"
        defaultValue={title}
        maxLength={200}
        autoFocus
        onFocus={(event) => event.target.select()}
        onKeyDown={(event) => {
          if (event.key !== "Escape") return;
          // Otherwise the dialog would close too.
          event.preventDefault();
          event.currentTarget.value = title;
          onDone(title);
        }}
        className="input grow"
      />
      <Button type="submit">Save</Button>
    </form>
  );
}

interface SavedRowProps {
  row: Row;
  actions: RowActions;
  /** Set only for a deleted playground. */
  onUndo?(): void;
}

export function SavedRow({ row, actions, onUndo }: SavedRowProps): ReactNode {
  const [renaming, setRenaming] = useState<"now" | "done">();
  const summary = row.newer
    ? "Saved by a newer Deferlab. Update Deferlab to open it."
    : [formatTime(row.at), formatPlural(row.turns, "turn"), row.prompt].filter(Boolean).join(" · ");

  function finishRenaming(title: string, refocus = true): void {
    setRenaming(refocus ? "done" : undefined);
    if (title !== row.title) actions.rename(row, title);
  }
  const renderAction = (label: string, onClick: () => void, autoFocus = false): ReactNode => (
    <Button small once look="quiet" aria-label={`${label} ${row.title}`} onClick={onClick} autoFocus={autoFocus}>
      {label}
    </Button>
  );

  if (onUndo) {
    return (
      <li className="flex items-center gap-x-2 max-sm:flex-wrap">
        <p role="status" className="min-w-0 grow p-2 text-muted max-sm:w-full">
          <span className="block truncate font-medium">Deleted “{row.title}”.</span>
          <span className="block truncate text-sm tabular-nums line-through">{summary}</span>
        </p>
        <div className="flex shrink-0 px-0.5 max-sm:pb-2">
          <Button small once autoFocus onClick={onUndo}>
            Undo
          </Button>
        </div>
      </li>
    );
  }
  return (
    <li className="flex items-center gap-x-2 max-sm:flex-wrap">
      {renaming === "now" ? (
        <RenameForm title={row.title} onDone={finishRenaming} />
      ) : (
        <>
          <button
            type="button"
            disabled={row.newer}
            onClick={() => actions.open(row)}
            className="min-w-0 grow rounded-lg p-2 text-left enabled:hover:bg-sunken max-sm:w-full"
          >
            <span className="flex items-center gap-2">
              <span className="truncate font-medium">{row.title || "Untitled"}</span>
              {row.shown && <Badge tone="info">open here</Badge>}
              {row.unsaved && <Badge tone="bad">not saved</Badge>}
            </span>
            <span className="block truncate text-sm text-muted tabular-nums">{summary}</span>
          </button>
          {!row.newer && (
            <div className="flex shrink-0 px-0.5 max-sm:pb-2">
              {renderAction("Rename", () => setRenaming("now"), renaming === "done")}
              {renderAction("Duplicate", () => actions.duplicate(row))}
              {renderAction("Download", () => actions.download(row))}
              {renderAction("Delete", () => actions.remove(row))}
            </div>
          )}
        </>
      )}
    </li>
  );
}
