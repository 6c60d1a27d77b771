import { useCallback, useId, useState, type FormEvent, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Icon } from "@/components/ui/icon";
import { useJob } from "@/components/ui/use-job";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { splitNames } from "@/lib/core/search/evaluation/query-file";
import type { SavedQuery } from "@/lib/core/search/settings";
import { useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { saveQuery, useLabScope } from "@/lib/features/search-lab/lab-store";
import { tryQuery } from "@/lib/features/search-lab/search-lab-client";

const MAX_SUGGESTIONS = 8;

export function QueryDialog({ saved, onClose }: { saved: SavedQuery; onClose(): void }): ReactNode {
  const formId = useId();
  const [input, setInput] = useState(saved.query);
  const query = input.trim();
  const [names, setNames] = useState(saved.gold?.join(", ") ?? "");
  const [expectsNoTool, setExpectsNoTool] = useState(saved.gold?.length === 0);
  const [submitted, setSubmitted] = useState(false);
  const scope = useLabScope("deferlab");
  const { value: trial } = useJob(useCallback(() => tryQuery(scope, query), [scope, query]));
  const catalogNames = new Set(useCatalog(({ tools }) => tools).map(({ name }) => name));
  const isDuplicate = usePlayground(
    ({ playground }) => query !== saved.query.trim() && playground.queries.some((each) => each.query.trim() === query),
  );

  const gold = expectsNoTool ? [] : splitNames(names, catalogNames);
  const unknownName = gold.find((name) => !catalogNames.has(name));
  // A partially typed name filters the suggestions.
  const suggestions = unknownName
    ? [...catalogNames].filter((name) => name.toLowerCase().includes(unknownName.toLowerCase()))
    : (trial?.matches.map(({ name }) => name) ?? []);
  const queryError = !query.trim() ? "Type a query." : isDuplicate ? "This query is already saved." : undefined;
  const edited =
    query !== saved.query || names !== (saved.gold?.join(", ") ?? "") || expectsNoTool !== (saved.gold?.length === 0);
  const namesError = unknownName && `The catalog has no tool named ${unknownName}.`;

  function toggleExpectedTool(name: string): void {
    const others = gold.filter((each) => each !== name && each !== unknownName);
    setNames((gold.includes(name) ? others : [...others, name]).join(", "));
  }

  function handleSubmit(event: FormEvent): void {
    event.preventDefault();
    setSubmitted(true);
    if (queryError || namesError) return;
    saveQuery(expectsNoTool || gold.length > 0 ? { query, gold } : { query }, saved.query);
    onClose();
  }

  const footer = (
    <Button look="primary" type="submit" form={formId}>
      Save
    </Button>
  );
  return (
    <Dialog
      title="Saved query"
      onClose={onClose}
      unsaved={edited && "Your changes to this query are not saved."}
      footer={footer}
    >
      <form id={formId} className="flex flex-col gap-3" onSubmit={handleSubmit}>
        <Field label="Query" error={submitted ? queryError : undefined}>
          {(attributes) => (
            <input
              {...attributes}
              className="input"
              data-autofocus={saved.query ? undefined : true}
              value={input}
              onChange={(event) => setInput(event.target.value)}
            />
          )}
        </Field>
        <Field
          label="Expected tools"
          hint="Type names with commas between them, or pick below."
          error={submitted ? namesError : undefined}
        >
          {(attributes) => (
            <input
              {...attributes}
              data-autofocus
              className="input font-mono text-sm"
              autoComplete="off"
              spellCheck={false}
              disabled={expectsNoTool}
              value={names}
              onChange={(event) => setNames(event.target.value)}
            />
          )}
        </Field>
        <div role="group" aria-label="Suggestions" className="flex min-h-6 flex-wrap gap-1.5">
          {suggestions.slice(0, MAX_SUGGESTIONS).map((name) => (
            <Button
              key={name}
              small
              disabled={expectsNoTool}
              aria-pressed={gold.includes(name)}
              className="max-w-full font-mono"
              onClick={() => toggleExpectedTool(name)}
            >
              <Icon name={gold.includes(name) ? "check" : "plus"} />
              <span className="truncate">{name}</span>
            </Button>
          ))}
        </div>
        <label className="flex min-h-6 items-center gap-2">
          <input type="checkbox" checked={expectsNoTool} onChange={(event) => setExpectsNoTool(event.target.checked)} />
          No tool fits: it should load nothing
        </label>
      </form>
    </Dialog>
  );
}
