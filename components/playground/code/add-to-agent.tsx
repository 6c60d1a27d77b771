import { useState, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { downloadFile, OneFileButton } from "@/components/ui/file-button";
import { Icon } from "@/components/ui/icon";
import { CONFIG_FILE } from "@/lib/core/runtime/config";
import { fail, getErrorMessage, type Result } from "@/lib/core/util/result";
import type { CodeFile } from "@/lib/features/playground/code/code-file";
import { importConfig } from "@/lib/features/playground/catalog/catalog-actions";
import { CodeText } from "./code-text";

/** The lines that add the runtime to an agent, and the config that they read. */
export function AddToAgent({ files, fresh }: { files: CodeFile[]; fresh: boolean }): ReactNode {
  return files.map((file) => (
    <section key={file.name} className="grid gap-1">
      <div className="flex items-center justify-between">
        <h3 className="font-medium">{file.name}</h3>
        <CopyButton small look="quiet" disabled={!fresh} aria-label={`Copy: ${file.name}`} text={file.text} />
      </div>
      <CodeText short {...file} />
    </section>
  ));
}

/** Imports a config, or downloads `configText`, which is absent while it is out of date. */
export function ConfigActions({ configText }: { configText?: string }): ReactNode {
  const [importResult, setImportResult] = useState<Result<string | undefined>>();
  const message = importResult?.ok ? importResult.value : importResult?.error;
  return (
    <>
      {message && (
        <Callout tone={importResult?.ok ? "warn" : "bad"} className="w-full">
          {message}
        </Callout>
      )}
      <OneFileButton
        label="Config file"
        accept=".json"
        onFile={(file) =>
          void importConfig(file).then(setImportResult, (error) => setImportResult(fail(getErrorMessage(error))))
        }
      >
        Import a config
      </OneFileButton>
      <Button
        look="primary"
        disabled={!configText}
        onClick={() => downloadFile(CONFIG_FILE, configText ?? "", "application/json")}
      >
        <Icon name="download" />
        Download {CONFIG_FILE}
      </Button>
    </>
  );
}
