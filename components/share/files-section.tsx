import type { ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { downloadFile } from "@/components/ui/file-button";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import { injectTexts } from "@/lib/features/share/share-actions";
import { buildSharedPage } from "@/lib/features/share/shared-page";
import { downloadPlayground, getPlaygroundFileName } from "./download-playground";
import { useAsyncAction } from "./use-async-action";

async function prepareExport(
  playground: PlaygroundDocument,
): Promise<typeof import("@/components/present/export-run")> {
  const writers = await import("@/components/present/export-run");
  await injectTexts(playground);
  return writers;
}

function Row({ about, children }: { about: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid items-center gap-x-3 gap-y-1 sm:grid-cols-[10rem_1fr]">
      {children}
      <p className="text-sm text-muted">{about}</p>
    </div>
  );
}

export function FilesSection({
  playground,
  primary,
}: {
  playground?: PlaygroundDocument;
  primary: boolean;
}): ReactNode {
  const { busy, failure, attempt } = useAsyncAction();
  const disabled = !playground;
  async function downloadReport(shared: PlaygroundDocument): Promise<void> {
    downloadFile(
      getPlaygroundFileName(shared, ".html"),
      await (await prepareExport(shared)).buildRunReport(shared),
      "text/html",
    );
  }
  async function downloadPage(shared: PlaygroundDocument): Promise<void> {
    downloadFile(getPlaygroundFileName(shared, ".deferlab.html"), await buildSharedPage(shared), "text/html");
  }
  const getMarkdown = async (): Promise<string> =>
    playground ? (await prepareExport(playground)).buildRunMarkdown(playground) : "";
  return (
    <div className="flex flex-col gap-2 max-sm:gap-3" aria-busy={busy}>
      <Row about="The run and the playground in one HTML file. Anyone can step through it, offline.">
        <Button
          look={primary ? "primary" : "plain"}
          disabled={disabled}
          onClick={() => playground && attempt(() => downloadPage(playground))}
        >
          Download as a page
        </Button>
      </Row>
      <Row about="Present's slides and the charts, as HTML with no scripts, for mail and print.">
        <Button disabled={disabled} onClick={() => playground && attempt(() => downloadReport(playground))}>
          Download a report
        </Button>
      </Row>
      <Row about="A .deferlab.json file, which any Deferlab opens under Saved.">
        <Button disabled={disabled} onClick={() => playground && attempt(() => downloadPlayground(playground))}>
          Download
        </Button>
      </Row>
      <Row about="The current run, to paste into an issue.">
        <CopyButton text={getMarkdown} disabled={disabled}>
          Copy as Markdown
        </CopyButton>
      </Row>
      {failure && <Callout tone="bad">{failure}</Callout>}
    </div>
  );
}
