import { useCallback, useMemo, useState, type ReactNode } from "react";
import { create } from "zustand";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Chip, FileButton } from "@/components/ui/file-button";
import { Dialog } from "@/components/ui/dialog";
import { Checkbox, TextAreaField } from "@/components/ui/field";
import { useJob } from "@/components/ui/use-job";
import { useLongPaste } from "@/components/ui/use-long-paste";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { getPlayground, openPlayground, useRun } from "@/lib/browser/persistence/playground-store";
import { decodeFile } from "@/lib/core/catalog/import/decode-file";
import { createPlayground, withTexts } from "@/lib/core/document/playground";
import { DEFAULT_PROVIDER, getModelName, getProvider } from "@/lib/core/providers/providers";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import type { OpenedRuns } from "@/lib/core/traffic/open-request";
import type { PastedRequest } from "@/lib/core/traffic/pasted-requests";
import { formatBytes, formatPlural } from "@/lib/core/util/numbers";
import { openPastedText, useInspector } from "@/lib/features/playground/inspector/inspector-store";

const MAX_TITLE_LENGTH = 60;

/** Opens `runs` in a new playground, leaving the user's other work unchanged. */
function openRequestsAsPlayground({ runs, texts, earlierId: previousId }: OpenedRuns): void {
  const run = runs.at(-1);
  if (!run) return;
  const prompt = [
    ...run.setup.prompt
      .trim()
      .replace(/\s+/g, " ")
      .slice(0, 2 * MAX_TITLE_LENGTH),
  ].slice(0, MAX_TITLE_LENGTH);
  const empty = createPlayground(`Opened request: ${prompt.join("")}`, "[]");
  const view = { ...empty.view, inspectorTab: previousId ? ("changes" as const) : ("request" as const) };
  openPlayground(withTexts({ ...empty, runs, runId: run.id, search: getPlayground().search, view }, texts));
  useInspector.setState({ isProblemListOpen: true, base: undefined });
}

/** The request that was opened last, as it was pasted, and the run that it became. */
const useLastOpened = create<{ request?: PastedRequest; runId?: string }>(() => ({}));

function describeOpenedRequests({
  runs,
  toolCount,
  earlierId: previousId,
  provider = DEFAULT_PROVIDER,
}: OpenedRuns): string {
  const [run] = runs.slice(-1);
  if (!run) return "";
  const { surface, model } = run.setup;
  const summary = `A ${SURFACE_NAMES[surface]} request for ${getModelName(model)}, with ${formatPlural(toolCount, "tool")} and ${formatPlural(run.turns.length, "earlier turn")}. It is checked by the rules of ${getProvider(provider).name}.`;
  if (run.turns.some(({ recorded }) => recorded === "traffic")) {
    return `A log of ${formatPlural(runs.length, "conversation")}, with their replies. Each conversation opens as a run.`;
  }
  return previousId ? `${summary} It will be compared with the request before it.` : summary;
}

export default function OpenRequestDialog({ onClose }: { onClose(): void }): ReactNode {
  const [typedText, setTypedText] = useState("");
  /** Files, and pastes too long to display. They are prepended to `typedText`. */
  const [attachments, setAttachments] = useState<{ label: string; text: string }[]>([]);
  const text = useMemo(
    () => [...attachments.map((attachment) => attachment.text), ...(typedText ? [typedText] : [])].join("\n"),
    [attachments, typedText],
  );
  const textareaRef = useLongPaste((pasted) => {
    setAttachments([
      ...attachments,
      { label: `Pasted text, ${formatPlural(pasted.length, "character")}`, text: pasted },
    ]);
    setTypedText("");
  });
  const [comparing, setComparing] = useState<boolean>();
  const [fileError, setFileError] = useState<string>();
  const last = useLastOpened();
  const previousRequest = useRun(({ id }) => (id === last.runId ? last.request : undefined));
  const parseInput = useCallback(
    () => openPastedText(text, previousRequest, comparing),
    [text, comparing, previousRequest],
  );
  const empty = text.trim() === "";
  const { value, fresh } = useJob(empty ? undefined : parseInput);
  const opened = !empty && value?.ok ? value.value : undefined;

  function handleOpen(): void {
    if (!opened) return;
    openRequestsAsPlayground(opened);
    useLastOpened.setState({ request: opened.last, runId: opened.runs.at(-1)?.id });
    onClose();
  }
  async function readFiles(files: File[]): Promise<void> {
    const errors: string[] = [];
    for (const file of files) {
      const decoded = decodeFile(await file.arrayBuffer(), file.name);
      if (!decoded.ok) errors.push(decoded.error);
      else
        setAttachments((before) => [
          ...before,
          { label: `${file.name}, ${formatBytes(file.size)}`, text: decoded.value },
        ]);
    }
    setFileError(errors.join(" "));
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" disabled={!opened || !fresh} onClick={handleOpen}>
        Open
      </Button>
    </>
  );
  return (
    <Dialog
      title="Open a request"
      onClose={onClose}
      unsaved={!empty && "What you pasted has not been opened."}
      footer={footer}
    >
      <TextAreaField
        label="Request body or curl command"
        hint="You can also paste log lines, raw HTTP or “Copy as fetch” code. Paste two consecutive requests to see why the second missed the cache. Credentials and the address are discarded, and nothing is sent."
        data-autofocus
        spellCheck={false}
        className="h-56 resize-y font-mono text-sm"
        ref={textareaRef}
        wrap="off"
        placeholder={
          attachments.length > 0
            ? "Paste the next request here to compare the two."
            : '{"model": "…", "messages": […], "tools": […]}'
        }
        value={typedText}
        onChange={setTypedText}
      />
      <div className="flex flex-wrap items-center gap-2">
        <FileButton onFiles={(files) => readFiles(files).catch(notifyError)}>Add files</FileButton>
        <ul aria-label="To open" className="contents">
          {attachments.map(({ label }, index) => (
            <Chip key={index} label={label} onRemove={() => setAttachments(attachments.toSpliced(index, 1))} />
          ))}
        </ul>
      </div>
      {previousRequest && (
        <Checkbox checked={comparing ?? opened?.paired ?? false} onChange={setComparing}>
          Compare it with the request that you opened before
        </Checkbox>
      )}
      {fileError && <Callout tone="bad">{fileError}</Callout>}
      {opened && <Callout tone="good">{[describeOpenedRequests(opened), ...opened.notes].join(" ")}</Callout>}
      {!empty && value?.ok === false && <Callout tone="bad">{value.error}</Callout>}
    </Dialog>
  );
}
