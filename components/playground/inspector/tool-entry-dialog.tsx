import { useCallback, useState, type ReactNode } from "react";
import { JsonEditor } from "@/components/editor/json-editor";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Empty } from "@/components/ui/pane";
import { useJob } from "@/components/ui/use-job";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { describeTextError, parseJson } from "@/lib/core/json/parse-json";
import type { InspectedTurn } from "@/lib/features/playground/inspector/inspected-turn";
import { listEntries, readEntry, rewriteStep, writeEntry } from "@/lib/features/playground/inspector/inspector-store";

interface ToolEntryDialogProps {
  inspected: InspectedTurn;
  /** The index of the initially selected entry of `tools`. */
  index?: number;
  onClose(): void;
}

/** Edits one entry of a `tools` array that is too large for the request's editor. */
export default function ToolEntryDialog({ inspected, index = 0, onClose }: ToolEntryDialogProps): ReactNode {
  const [filter, setFilter] = useState("");
  const [clickedIndex, setClickedIndex] = useState(index);
  const [edited, setEdited] = useState<string>();
  const [error, setError] = useState<string>();
  const listed = useJob(useCallback(() => listEntries(inspected, filter), [inspected, filter]));
  const isListed = listed.value?.some((tool) => tool.index === clickedIndex);
  // The tool that is displayed, saved or removed always matches `filter`.
  const selectedIndex = isListed || filter.trim() === "" ? clickedIndex : listed.value?.[0]?.index;
  const loadEntry = useCallback(
    async () =>
      selectedIndex === undefined
        ? undefined
        : { index: selectedIndex, text: await readEntry(inspected, selectedIndex) },
    [inspected, selectedIndex],
  );
  const { value: entry, fresh } = useJob(loadEntry);
  const changed = edited !== undefined && edited !== entry?.text;

  async function saveEntry(text: string): Promise<void> {
    if (!entry) return;
    const parsed = text.trim() === "" ? undefined : parseJson(text);
    if (parsed?.ok === false) return setError(`${describeTextError(parsed.error)}.`);
    await rewriteStep(inspected, (latest) => writeEntry(latest, entry.index, text));
    onClose();
  }

  const footer = (
    <>
      <Button
        className="mr-auto"
        disabled={!entry || !fresh || !listed.fresh}
        onClick={() => saveEntry("").catch(notifyError)}
      >
        Remove from the request
      </Button>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" disabled={!changed} onClick={() => saveEntry(edited ?? "").catch(notifyError)}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog
      title="Edit a tool in this request"
      size="large"
      onClose={onClose}
      unsaved={changed && "Your changes to this tool are not saved."}
      footer={footer}
    >
      <div className="grid gap-3 sm:h-[55dvh] sm:grid-cols-[16rem_1fr]">
        <div className="flex min-h-0 flex-col gap-2 max-sm:h-40">
          <input
            data-autofocus
            className="input"
            aria-label="Find a tool"
            placeholder="Find a tool"
            disabled={changed}
            value={filter}
            onChange={({ target }) => (setFilter(target.value), setEdited(undefined))}
          />
          <select
            size={2}
            aria-label="Tools in the request"
            title={changed ? "Save or cancel this edit first." : undefined}
            className="input min-h-0 flex-1 font-mono text-sm"
            disabled={changed}
            value={selectedIndex ?? ""}
            onChange={({ target }) => {
              setClickedIndex(Number(target.value));
              setEdited(undefined);
            }}
          >
            {!isListed && selectedIndex === clickedIndex && (
              <option value={selectedIndex}>tools.{selectedIndex}</option>
            )}
            {listed.value?.map((tool, row) => (
              <option key={row} value={tool.index}>
                {tool.name || `tools.${tool.index}`}
              </option>
            ))}
          </select>
        </div>
        <div className="flex min-w-0 flex-col overflow-hidden rounded-lg border max-sm:h-64">
          {selectedIndex === undefined && <Empty>No tool has that in its name.</Empty>}
          {entry && (
            <JsonEditor
              wrap
              label="Tool"
              subject={String(entry.index)}
              value={edited ?? entry.text}
              onChange={setEdited}
            />
          )}
        </div>
      </div>
      {error && <Callout tone="bad">{error}</Callout>}
    </Dialog>
  );
}
