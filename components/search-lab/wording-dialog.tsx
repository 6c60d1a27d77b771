import { useCallback, useState, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { useJob } from "@/components/ui/use-job";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { saveToolWording } from "@/lib/features/search-lab/lab-store";
import { getToolWording } from "@/lib/features/search-lab/search-lab-client";
import type { ToolWording } from "@/lib/features/search-lab/search-lab-jobs";

interface WordingDialogProps {
  name: string;
  onClose(): void;
}

function WordingForm({ name, wording, onClose }: WordingDialogProps & { wording: ToolWording }): ReactNode {
  const [description, setDescription] = useState(wording.description);
  const [hints, setHints] = useState(wording.hints.join("\n"));
  const [error, setError] = useState<string>();
  const edited = description !== wording.description || hints !== wording.hints.join("\n");

  async function saveWording(): Promise<void> {
    const lines = hints.split("\n").flatMap((line) => line.trim() || []);
    const applied = await saveToolWording(name, { description, hints: lines });
    if (!applied.ok) setError(applied.error);
    else if (applied.value) onClose();
  }

  const footer = (
    <Button look="primary" disabled={!edited} onClick={() => saveWording().catch(notifyError)}>
      Save
    </Button>
  );
  return (
    <Dialog
      title={name}
      onClose={onClose}
      unsaved={edited && `The new wording of ${name} is not saved.`}
      footer={footer}
    >
      <Field label="Description" hint="The search reads it, and so does the model once the tool is loaded.">
        {(attributes) => (
          <textarea
            {...attributes}
            rows={5}
            className="input"
            value={description}
            onChange={({ target }) => setDescription(target.value)}
          />
        )}
      </Field>
      <Field
        label="Search hints"
        hint="Example requests, one per line. Only the search reads them, so they cost no tokens."
      >
        {(attributes) => (
          <textarea
            {...attributes}
            data-autofocus
            rows={4}
            className="input"
            value={hints}
            onChange={({ target }) => setHints(target.value)}
          />
        )}
      </Field>
      {error && <Callout tone="bad">{error}</Callout>}
    </Dialog>
  );
}

export function WordingDialog({ name, onClose }: WordingDialogProps): ReactNode {
  const catalog = useRun(({ setup }) => setup.catalog);
  const { value: wording } = useJob(useCallback(() => getToolWording(catalog, name), [catalog, name]));
  return wording && <WordingForm key={name} name={name} wording={wording} onClose={onClose} />;
}
