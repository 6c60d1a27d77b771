import { strToU8, zipSync } from "fflate";
import { useCallback, useState, type ReactNode } from "react";
import { NextStage } from "@/components/shell/next-stage";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { Dialog } from "@/components/ui/dialog";
import { downloadFile } from "@/components/ui/file-button";
import { Icon } from "@/components/ui/icon";
import { TabPanel, Tabs } from "@/components/ui/tabs";
import { useJob } from "@/components/ui/use-job";
import { getBackend } from "@/lib/browser/backend/backend";
import { getSelectedEndpoint, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { CONFIG_FILE } from "@/lib/core/runtime/config";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { fail, ok, type Result } from "@/lib/core/util/result";
import {
  getRuntimeFiles,
  type CodeFile,
  type ExportedCode,
  type LibraryModule,
} from "@/lib/features/playground/code/code-file";
import { formatEnvAssignments, getDestination } from "@/lib/features/playground/code/destination";
import type { ExportCodeOptions, Language } from "@/lib/features/playground/code/export-code";
import { generateCode } from "@/lib/features/playground/inspector/inspector-store";
import { getRunContext, useRunSnapshot, useSelectedStep } from "@/lib/features/playground/run/run-snapshot-store";
import { AddToAgent, ConfigActions } from "./add-to-agent";
import { CodeText } from "./code-text";

const LANGUAGES = [
  { id: "recipe", label: "Add to your agent" },
  { id: "curl", label: "curl" },
  { id: "typescript", label: "TypeScript" },
  { id: "python", label: "Python" },
] as const;

/** Generates the code for `request`, adding the runtime's files if the code needs them. */
async function loadCode(request: ExportCodeOptions): Promise<Result<ExportedCode>> {
  const code = await generateCode(request);
  if (!code.ok || !code.value.needsRuntime) return code;
  const response = await getBackend()
    .fetchAsset("/api/search-module")
    .catch(() => undefined);
  if (!response?.ok)
    return fail("The runtime could not be fetched from Deferlab's server. Check that it is running, and try again.");
  return ok({
    ...code.value,
    files: [...code.value.files, ...getRuntimeFiles((await response.json()) as LibraryModule)],
  });
}

function downloadCodeFiles(language: Language, files: CodeFile[]): void {
  const [first] = files;
  if (first && files.length === 1) return downloadFile(first.name, first.text, "text/plain");
  const entries = Object.fromEntries(files.map(({ name, text }) => [name, strToU8(text)]));
  downloadFile(`deferlab-${language}.zip`, zipSync(entries, { level: 1 }).slice(), "application/zip");
}

function Command({ label, command }: { label: string; command: string }): ReactNode {
  return (
    <div className="flex items-start gap-x-3 max-sm:flex-col">
      <dt className="shrink-0 pt-0.5 text-muted sm:w-40">{label}</dt>
      <dd className="flex w-full min-w-0 items-start justify-between gap-2">
        <code className="pt-0.5 wrap-anywhere">{command}</code>
        <CopyButton small look="quiet" aria-label={`Copy the command: ${label}`} text={command} />
      </dd>
    </div>
  );
}

export default function CodeDialog({ onClose }: { onClose(): void }): ReactNode {
  const [language, setLanguage] = useState<Language>("recipe");
  const [fileName, setFileName] = useState<string>();
  const snapshot = useRunSnapshot((state) => state.snapshot);
  const search = usePlayground(({ playground }) => playground.search);
  const endpoint = useEndpoints(getSelectedEndpoint);
  const { turnIndex } = useSelectedStep();
  const run = snapshot?.run;
  const setup = run?.setup;

  const load = useCallback(async () => {
    const context = { ...getRunContext(), search };
    return run && loadCode({ language, run, context, position: turnIndex, destination: getDestination(endpoint) });
  }, [language, run, turnIndex, search, endpoint]);
  const { value, fresh } = useJob(load);
  const code = value?.ok ? value.value : undefined;
  const file = code?.files.find(({ name }) => name === fileName) ?? code?.files[0];
  const target = getDestination(endpoint);

  const loopDescription = `The whole loop on ${setup ? SURFACE_NAMES[setup.surface] : ""}, from the first request sent on this branch, with its latest tools and model.`;
  const description = {
    recipe:
      "Run npm pack in Deferlab's checkout, and npm install the tarball in your project. Then save the config beside your agent and add these lines. Your tool list, your loop and streaming stay yours. For Python, see the Python tab.",
    curl: `Turn ${turnIndex + 1}'s request, byte for byte. The key is read from ${target.keyVariable}.`,
    typescript: `${loopDescription} It includes a copy of deferlab/runtime.`,
    python: `${loopDescription} It runs a copy of deferlab/runtime, so it needs Node.js.`,
  }[language];
  const configText = fresh ? code?.files.find(({ name }) => name === CONFIG_FILE)?.text : undefined;
  const programActions = code && file && (
    <>
      <CopyButton disabled={!fresh} text={file.text}>{`Copy ${file.name}`}</CopyButton>
      <Button look="primary" disabled={!fresh} onClick={() => downloadCodeFiles(language, code.files)}>
        <Icon name="download" />
        {code.files.length > 1 ? `Download ${code.files.length} files as a zip` : "Download"}
      </Button>
    </>
  );
  return (
    <Dialog
      title="Code"
      size="large"
      onClose={onClose}
      footer={language === "recipe" ? <ConfigActions configText={configText} /> : programActions}
    >
      <Tabs<Language>
        label="Language"
        tabs={LANGUAGES}
        selected={language}
        onSelect={setLanguage}
        className="-mt-3 border-b max-sm:gap-2.5 max-sm:text-sm"
      />
      <TabPanel label="Language" selected={language} className="flex-none! gap-2 text-sm">
        <p className="text-muted">{description}</p>
        {value?.ok === false && <Callout tone="bad">{value.error}</Callout>}
        {code && !code.run && <AddToAgent files={code.files} fresh={fresh} />}
        {code?.run && file && (
          <>
            <Tabs
              label="Files"
              tabs={code.files.map(({ name }) => ({ id: name, label: <code>{name}</code> }))}
              selected={file.name}
              onSelect={setFileName}
            />
            <TabPanel label="Files" selected={file.name} className="flex-none!">
              <CodeText key={file.name} {...file} />
            </TabPanel>
            <dl>
              {code.install && <Command label="Install" command={code.install} />}
              <Command label="Run" command={`${formatEnvAssignments(target)} ${code.run}`} />
              {getBackend().offers.server && (
                <Command
                  label="Run on the simulator"
                  command={`${target.urlVariable}=${location.origin}/sim ${target.keyVariable}=any ${code.run}`}
                />
              )}
            </dl>
          </>
        )}
      </TabPanel>
      <NextStage
        stage="verify"
        summary="Record your agent before and after the change."
        href="/record"
        onClick={onClose}
      >
        Verify the saving
      </NextStage>
    </Dialog>
  );
}
