import { useId, useState, type FormEvent, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { OneFileButton } from "@/components/ui/file-button";
import { HeadersField, readHeaderLines } from "@/components/ui/headers-field";
import { getBackend } from "@/lib/browser/backend/backend";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { parseSearchUrl } from "@/lib/core/search/external/fetch-external-ranking";
import { ok, type Result } from "@/lib/core/util/result";
import { setExternalSearch, useExternalSearch, type ExternalSearch } from "@/lib/features/playground/run/search-store";
import { readResultsFile } from "@/lib/features/search-lab/search-lab-client";

export default function ExternalSearchDialog({ onClose }: { onClose(): void }): ReactNode {
  const formId = useId();
  const externalSearch = useExternalSearch((state) => state.externalSearch);
  const address = externalSearch && "address" in externalSearch ? externalSearch.address : undefined;
  const allowsUrl = getBackend().offers.network;
  const [error, setError] = useState<string>();

  function applySearch(result: Result<ExternalSearch | undefined>): void {
    if (!result.ok) return setError(result.error);
    setExternalSearch(result.value);
    onClose();
  }

  function handleSubmit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const parsed = parseSearchUrl(String(form.get("address")), readHeaderLines(form));
    applySearch(parsed.ok ? ok({ address: parsed.value }) : parsed);
  }

  async function loadResultsFile(file: File): Promise<void> {
    const parsed = await readResultsFile(file);
    applySearch(parsed.ok ? ok({ file: file.name, rankings: parsed.value }) : parsed);
  }

  const footer = (
    <>
      {externalSearch && <Button onClick={() => applySearch(ok(undefined))}>Remove</Button>}
      {allowsUrl ? (
        <Button look="primary" type="submit" form={formId}>
          Use this URL
        </Button>
      ) : (
        <Button onClick={onClose}>Cancel</Button>
      )}
    </>
  );
  return (
    <Dialog title="Your search" onClose={onClose} footer={footer}>
      {allowsUrl ? (
        <form id={formId} autoComplete="off" className="flex flex-col gap-4" onSubmit={handleSubmit}>
          <Field
            label="Search URL"
            hint='This browser posts {"query", "limit"} to it, and it answers {"tools": [names, best first]}.'
          >
            {(attributes) => (
              <input
                {...attributes}
                data-autofocus
                name="address"
                spellCheck={false}
                defaultValue={address?.url}
                placeholder="http://localhost:8787/search"
                className="input"
              />
            )}
          </Field>
          <HeadersField
            hint="The address and headers are never saved or shared, so a reload forgets them."
            initial={address?.headers}
          />
        </form>
      ) : (
        <p>This page makes no connections, so it cannot use a search URL. Score your search from a file.</p>
      )}
      <div className="flex flex-wrap items-center gap-2 border-t pt-4">
        <OneFileButton label="Results file" onFile={(file) => loadResultsFile(file).catch(notifyError)}>
          Choose a results file
        </OneFileButton>
        <span className="text-sm text-muted">
          {allowsUrl && "Instead of a URL: "}JSON Lines of <code>{'{"query", "tools"}'}</code>.
        </span>
      </div>
      {error && <Callout tone="bad">{error}</Callout>}
    </Dialog>
  );
}
