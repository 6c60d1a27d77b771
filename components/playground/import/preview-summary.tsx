import { useEffect, useMemo, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { CopyButton } from "@/components/ui/copy-button";
import { useJob } from "@/components/ui/use-job";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { getRun } from "@/lib/browser/persistence/playground-store";
import type { CatalogError } from "@/lib/core/catalog/import/read-catalog";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { fail, getErrorMessage, type Result } from "@/lib/core/util/result";
import { clearPendingImport, previewImport } from "@/lib/features/playground/catalog/catalog-store";
import type { ImportInput, ImportPreview } from "@/lib/features/playground/catalog/import-jobs";
import { ImportWarningList } from "./import-warning-list";

export type ImportPreviewResult = Result<ImportPreview, CatalogError>;

/** The worker's preview of `input`; undefined until the result for the current `input` arrives. */
export function usePreview(input: ImportInput | undefined, delay: number): ImportPreviewResult | undefined {
  const loadPreview = useMemo(
    () =>
      input &&
      (() => previewImport(input, getRun().setup).catch((error: unknown) => fail({ message: getErrorMessage(error) }))),
    [input],
  );
  const { value, fresh } = useJob<ImportPreviewResult>(loadPreview, delay);
  useEffect(() => {
    // The first call also loads the parsers, while the user is still choosing what to import.
    const clearPreview = (): void => void clearPendingImport().catch(notifyError);
    clearPreview();
    return clearPreview;
  }, []);
  return fresh ? value : undefined;
}

const MAX_VISIBLE_SOURCES = 12;

function describeAddition({ updated, added, removed }: ImportPreview["counts"]): string {
  const changes = Object.entries({ update: updated, add: added, remove: removed }).flatMap(([verb, count]) =>
    count > 0 ? `${verb} ${formatPlural(count, "tool")}` : [],
  );
  return `Add to catalog keeps your edits, and will ${new Intl.ListFormat("en-GB").format(changes) || "change no tool"}.`;
}

/** Shows the recognized sources, or the parse error, before the import is applied. */
export function PreviewSummary({ preview }: { preview: ImportPreviewResult }): ReactNode {
  if (!preview.ok) {
    const { message, command } = preview.error;
    return (
      <Callout tone="bad">
        <p className="w-full">{message}</p>
        {command ? (
          <>
            <code className="min-w-0 flex-1 text-ink">{command}</code>
            <CopyButton small text={command} />
          </>
        ) : (
          <p>Your current catalog is unchanged.</p>
        )}
      </Callout>
    );
  }
  const { tools, servers, counts, upFront, recognized, isRequest, notices, ifAdded } = preview.value;
  const deferral = upFront === 0 ? "all deferred" : `${formatCount(upFront)} sent up front`;
  return (
    <>
      <Callout tone={tools > 0 ? "good" : "warn"}>
        <div className="flex flex-col gap-0.5">
          <p className="text-base font-semibold">
            {tools === 0
              ? "No tool to import"
              : `${formatPlural(tools, "tool")}${servers > 1 ? ` on ${formatPlural(servers, "server")}` : ""}, ${deferral}`}
          </p>
          {recognized.slice(0, MAX_VISIBLE_SOURCES).map(({ name, description, tools: count }, index) => (
            <p key={index}>
              {name && `${name}: `}
              {description}
              {recognized.length > 1 && ` (${formatCount(count)})`}.
            </p>
          ))}
          {isRequest && (
            <p>
              Only the tools are imported, without any credentials. To see the conversation too, use Open a request.
            </p>
          )}
          {counts.matched > 0 && (
            <p>
              The catalog already has {formatCount(counts.matched)} of these tools. {describeAddition(counts)} Replace
              catalog discards your edits.
            </p>
          )}
        </div>
      </Callout>
      <ImportWarningList label="Changed or left out" notices={notices} />
      <ImportWarningList label="If added to the current catalog" notices={ifAdded} />
    </>
  );
}
