import { useCallback, useState, type ReactNode } from "react";
import { JsonEditor } from "@/components/editor/json-editor";
import { Callout } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Empty } from "@/components/ui/pane";
import { useJob } from "@/components/ui/use-job";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { applyEdit, TOOL_TOO_LARGE_MESSAGE } from "@/lib/features/playground/catalog/apply-change";
import { getSourcePage, useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { useSourceDraft } from "@/lib/features/playground/catalog/source-draft-store";

export default function SourceTab(): ReactNode {
  const catalog = useCatalog(({ id }) => id);
  const total = useCatalog(({ tools }) => tools.length);
  const [draft, setDraft] = useSourceDraft();
  /** The start indexes of the pages visited before this one, needed because pages differ in length. */
  const [pageStarts, setPageStarts] = useState(draft?.start ? [draft.start] : []);
  const start = draft?.start ?? pageStarts.findLast((pageStart) => pageStart < total) ?? 0;
  const [error, setError] = useState<string>();
  const job = useCallback(() => getSourcePage(catalog, start), [catalog, start]);
  const { value: page, fresh } = useJob(catalog ? job : undefined);
  if (!page) return <Empty>Reading the catalog…</Empty>;

  function updateDraft(text: string | undefined): void {
    if (!page) return;
    const baseDraft = draft ?? { catalog: page.catalog, start: page.start, base: page.text };
    setDraft(text === undefined || text === page.text ? undefined : { ...baseDraft, text });
    setError(undefined);
  }
  async function applyDraft(): Promise<void> {
    if (!page || !draft) return;
    const applied = await applyEdit(
      { ...page, base: draft.catalog === page.catalog ? undefined : draft.base },
      draft.text,
      "Catalog edited.",
    );
    if (!applied.ok) setError(applied.error);
    else if (applied.value) updateDraft(undefined);
  }

  const end = page.start + page.count;
  return (
    <>
      {page.count < total && (
        <div className="flex h-9 shrink-0 items-center gap-1 border-b pr-2 pl-3.5 text-sm tabular-nums">
          <p className="mr-auto truncate text-muted">
            Tools {formatCount(page.start + 1)} to {formatCount(end)} of {formatCount(total)}
          </p>
          <IconButton
            icon="left"
            small
            label="Earlier tools"
            focusableWhenDisabled
            disabled={!!draft || start === 0}
            onClick={() => setPageStarts(pageStarts.filter((pageStart) => pageStart < start))}
          />
          <IconButton
            icon="right"
            small
            label="Later tools"
            focusableWhenDisabled
            disabled={!!draft || end >= total}
            onClick={() => setPageStarts([...pageStarts.filter((pageStart) => pageStart <= start), end])}
          />
        </div>
      )}
      {page.text === undefined ? (
        <Empty>{TOOL_TOO_LARGE_MESSAGE}</Empty>
      ) : (
        <JsonEditor
          key={page.start}
          label="Catalog source"
          wrap
          value={draft?.text ?? page.text}
          onChange={updateDraft}
        />
      )}
      {error && (
        <Callout tone="bad" className="m-2 shrink-0">
          {error} Nothing was applied.
        </Callout>
      )}
      <div className="flex h-12 shrink-0 items-center gap-1.5 border-t px-3.5 text-sm">
        <p className="mr-auto truncate text-muted">{draft ? "Not applied yet" : formatPlural(page.count, "tool")}</p>
        <Button small focusableWhenDisabled disabled={!draft} onClick={() => updateDraft(undefined)}>
          Revert
        </Button>
        <Button small look="primary" focusableWhenDisabled disabled={!draft || !fresh} onClick={applyDraft}>
          Apply
        </Button>
      </div>
    </>
  );
}
