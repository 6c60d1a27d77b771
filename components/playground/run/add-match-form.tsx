import { useId, useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";

const MAX_SUGGESTIONS = 30;

interface AddMatchFormProps {
  turnIndex: number;
  onAdd(name: string): void;
  onDone(): void;
}

export default function AddMatchForm({ turnIndex, onAdd, onDone }: AddMatchFormProps): ReactNode {
  const id = useId();
  const [text, setText] = useState("");
  const tools = useCatalog((catalog) => catalog.tools);
  const view = useRunSnapshot(({ snapshot }) => snapshot?.view);
  const loadedNames = new Set([...(view?.upFront ?? []), ...(view?.steps[turnIndex]?.loaded ?? [])]);
  const filterText = text.trim().toLowerCase();
  const suggestions = tools.filter(({ name }) => !loadedNames.has(name) && name.toLowerCase().includes(filterText));
  const selectedTool =
    suggestions.find(({ name }) => name === text.trim()) ?? (suggestions.length === 1 ? suggestions[0] : undefined);

  function addTool(): void {
    if (selectedTool) onAdd(selectedTool.name);
    onDone();
  }
  return (
    <form
      className="flex flex-wrap items-center gap-1.5"
      action={addTool}
      onKeyDown={({ key }) => key === "Escape" && onDone()}
    >
      <input
        autoFocus
        list={id}
        aria-label="Tool to add"
        placeholder="A deferred tool’s name"
        className="input min-h-6 flex-1 rounded-md py-0 font-mono text-sm"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <datalist id={id}>
        {suggestions.slice(0, MAX_SUGGESTIONS).map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Button small type="submit" disabled={!selectedTool}>
        Add
      </Button>
      <Button small look="quiet" onClick={onDone}>
        Cancel
      </Button>
      {suggestions.length === 0 && <p className="w-full text-sm text-muted">No deferred tool has that in its name.</p>}
    </form>
  );
}
