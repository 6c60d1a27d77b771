import { useEffect, useMemo, useState, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { TabPanel, Tabs } from "@/components/ui/tabs";
import { getBackend } from "@/lib/browser/backend/backend";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { changeView, getRun } from "@/lib/browser/persistence/playground-store";
import type { HttpServer } from "@/lib/core/catalog/mcp/connect-http";
import { computeServerId } from "@/lib/core/catalog/mcp/tool-server";
import { SYNTHETIC_PROMPT } from "@/lib/core/catalog/tool";
import { formatPlural } from "@/lib/core/util/numbers";
import { fail, getErrorMessage } from "@/lib/core/util/result";
import { applyCatalogChange } from "@/lib/features/playground/catalog/catalog-actions";
import { applyImport } from "@/lib/features/playground/catalog/catalog-store";
import type { ImportInput, ImportMode, ImportPreview } from "@/lib/features/playground/catalog/import-jobs";
import { connectTabServer, findRememberedServer } from "@/lib/features/playground/tools/connect-tab";
import { closeImport, openAsPlayground, useImport } from "@/lib/features/share/import-store";
import { GenerateForm, parseToolCount } from "./generate-form";
import { PasteForm, type PastedCatalogText } from "./paste-form";
import { PreviewSummary, usePreview } from "./preview-summary";
import { ServerForm } from "./server-form";

const IMPORT_TABS = [
  { id: "paste", label: "Paste or files" },
  { id: "server", label: "MCP server" },
  { id: "generate", label: "Generate" },
] as const;
const NO_FILES: File[] = [];
const TYPING_DEBOUNCE_MILLISECONDS = 120;

function describeUpdate({ tools, counts }: ImportPreview): string {
  const { added, updated, removed } = counts;
  const changes = Object.entries({ Added: added, Updated: updated, Removed: removed }).filter(([, count]) => count > 0);
  if (changes.length === 0) return "The catalog already had these tools.";
  if (updated + removed === 0 && added < tools)
    return `Added ${formatPlural(added, "tool")}; the catalog already had the rest.`;
  return changes.map(([verb, count]) => `${verb} ${formatPlural(count, "tool")}.`).join(" ");
}

export default function ImportDialog(): ReactNode {
  const files = useImport((state) => state.files) ?? NO_FILES;
  const [chosen, setChosen] = useState<{ tab: (typeof IMPORT_TABS)[number]["id"]; files: File[] }>({
    tab: "paste",
    files,
  });
  // Dropping files while another tab is selected switches to the paste tab.
  const activeTab = chosen.files === files ? chosen.tab : "paste";
  const [pasted, setPasted] = useState<PastedCatalogText>({ text: "" });
  const [serverName, setServerName] = useState("");
  const [server, setServer] = useState<HttpServer>();
  const [stayConnected, setStayConnected] = useState(false);
  const [size, setSize] = useState("1000");
  const [applying, setApplying] = useState(false);
  const [rejection, setRejection] = useState<{ input?: ImportInput; message: string }>();

  const input = useMemo((): ImportInput | undefined => {
    if (activeTab === "server") return server && { server };
    const toolCount = parseToolCount(size);
    if (activeTab === "generate") return toolCount ? { generate: toolCount } : undefined;
    const sources = [...(/\S/.test(pasted.text) ? [{ text: pasted.text, server: serverName.trim() }] : []), ...files];
    return sources.length > 0 ? { sources } : undefined;
  }, [activeTab, server, size, pasted, serverName, files]);
  const preview = usePreview(
    input,
    activeTab === "paste" && pasted.text && !pasted.hidden ? TYPING_DEBOUNCE_MILLISECONDS : 0,
  );

  const playground =
    preview?.ok === false && preview.error.playground && files.length === 1 && !pasted.text ? files[0] : undefined;
  useEffect(() => playground && openAsPlayground(playground), [playground]);

  /** Selects the character at `offset`, where parsing failed, and focuses the textarea. */
  function showError(offset = 0): void {
    const textarea = document.querySelector<HTMLTextAreaElement>("dialog[open] textarea");
    textarea?.setSelectionRange(offset, offset + 1);
    textarea?.focus();
  }

  async function submitImport(mode: ImportMode): Promise<void> {
    if (!preview?.ok) return showError(preview?.error.position?.offset);
    const { ticket, tools, title } = preview.value;
    const message = mode === "add" ? describeUpdate(preview.value) : `Imported ${formatPlural(tools, "tool")}.`;
    const overrides = activeTab === "generate" ? { title: "Synthetic catalog", prompt: SYNTHETIC_PROMPT } : { title };
    setApplying(true);
    const applied = await applyImport(ticket, mode, getRun().setup)
      .then((change) => applyCatalogChange(change, message, mode === "replace" ? overrides : {}))
      .catch((error: unknown) => fail(getErrorMessage(error)));
    setApplying(false);
    if (!applied.ok) setRejection({ input, message: applied.error });
    else if (applied.value) {
      changeView({ catalogTab: "tools" });
      closeImport();
      if (stayConnected && activeTab === "server" && server) {
        connectTabServer(server).then((result) => result.ok || notifyError(result.error), notifyError);
      }
    }
  }

  function changeServer(next: HttpServer | undefined): void {
    setServer(next);
    if (next && URL.canParse(next.url) && findRememberedServer(computeServerId(next.url))) setStayConnected(true);
  }

  const disabled = applying || !preview || (preview.ok ? preview.value.tools === 0 : activeTab !== "paste");
  const isUpdate = preview?.ok && preview.value.counts.matched > 0;
  return (
    <Dialog
      title="Import tools"
      onClose={closeImport}
      unsaved={(/\S/.test(pasted.text) || files.length > 0) && "These tools have not been imported yet."}
      footer={
        <>
          <Button look={isUpdate ? "primary" : undefined} disabled={disabled} onClick={() => submitImport("add")}>
            Add to catalog
          </Button>
          <Button look={isUpdate ? undefined : "primary"} disabled={disabled} onClick={() => submitImport("replace")}>
            Replace catalog
          </Button>
        </>
      }
    >
      <Tabs
        label="Ways to import"
        tabs={IMPORT_TABS.filter(({ id }) => id !== "server" || getBackend().offers.network)}
        selected={activeTab}
        onSelect={(id) => (setChosen({ tab: id, files }), setServer(undefined))}
        className="-mx-4 -mt-4 border-b px-4"
      />
      <TabPanel label="Ways to import" selected={activeTab} className="min-h-[21rem]! flex-none! gap-3">
        {activeTab === "paste" && <PasteForm pasted={pasted} files={files} onChange={setPasted} />}
        {activeTab === "paste" && /\S/.test(pasted.text) && (
          <TextField
            label="Server name"
            hint="Optional. The pasted tools are grouped under this name, unless they name their own server."
            autoComplete="off"
            value={serverName}
            onChange={setServerName}
          />
        )}
        {activeTab === "server" && (
          <ServerForm onChange={changeServer} stayConnected={stayConnected} onStayConnectedChange={setStayConnected} />
        )}
        {activeTab === "generate" && <GenerateForm typed={size} onChange={setSize} />}
        {rejection && rejection.input === input && <Callout tone="bad">{rejection.message}</Callout>}
        {preview && <PreviewSummary preview={preview} />}
        {input && !preview && (
          <Callout tone="plain">{activeTab === "server" ? "Listing the server’s tools…" : "Reading…"}</Callout>
        )}
      </TabPanel>
    </Dialog>
  );
}
