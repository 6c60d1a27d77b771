import { useState, type ReactNode } from "react";
import { UnlockForm } from "@/components/playground/setup/endpoint-note";
import { useIsPlaygroundVisible } from "@/components/share/link-gate";
import { ShareDialog } from "@/components/shell/more-menu";
import { NextStage } from "@/components/shell/next-stage";
import { Badge, Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { FileButton } from "@/components/ui/file-button";
import { DialogButton } from "@/components/ui/lazy-component";
import { formatBytes, formatTime } from "@/lib/core/util/numbers";
import { SelectField } from "@/components/ui/field";
import { getBackend } from "@/lib/browser/backend/backend";
import { SIMULATOR, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { LOCAL_MODEL_ID } from "@/lib/core/transport/endpoints";
import { beginRecording, showLog, showTraffic } from "@/lib/features/record/record-store";
import { chooseFiles } from "./log-files";
import { useRecordings } from "./report-actions";

const EXAMPLE_COMMAND = "deferlab record -- npm run my-agent";

function StartForm(): ReactNode {
  const status = useEndpoints((state) => state.status);
  const [endpoint, setEndpoint] = useState(SIMULATOR.id);
  if (!getBackend().offers.server)
    return (
      <Callout tone="info">
        Recording needs a server: run <code>npm start</code> in a copy of Deferlab. You can open a log here.
      </Callout>
    );
  if (status?.access === "locked") {
    return (
      <Callout tone="warn">
        <p>Recording needs the access token, which is at the end of the URL that Deferlab printed when it started.</p>
        <UnlockForm />
      </Callout>
    );
  }
  if (status?.access === "off")
    return (
      <Callout tone="warn">
        Recording is off, because this server has no access token. You can still open a log.
      </Callout>
    );
  return (
    <div className="flex flex-wrap items-center gap-3">
      <Button
        once
        look="primary"
        className="px-5"
        disabled={!status}
        onClick={() => beginRecording(endpoint).catch(notifyError)}
      >
        Start
      </Button>
      <SelectField inline label="Relay to" value={endpoint} onChange={setEndpoint}>
        {[SIMULATOR, ...(status?.endpoints ?? [])]
          .filter(({ id }) => id !== LOCAL_MODEL_ID)
          .map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
      </SelectField>
    </div>
  );
}

function PreviousRecordings(): ReactNode {
  const recordings = useRecordings();
  if (recordings.length === 0) return null;
  return (
    <section aria-label="Recordings" className="flex flex-col gap-2">
      <h2 className="font-semibold">Recordings</h2>
      <ul className="divide-y overflow-hidden rounded-xl border bg-surface">
        {recordings.map(({ id, startedAt, upstream, state, bytes }) => (
          <li key={id}>
            <button
              type="button"
              onClick={() => showTraffic({ key: id })}
              className="flex w-full items-center gap-3 px-4 py-2.5 text-left tabular-nums -outline-offset-2 hover:bg-sunken"
            >
              <span className="shrink-0 font-medium">{formatTime(startedAt)}</span>
              <span className="min-w-0 flex-1 truncate text-muted">{upstream}</span>
              {state === "recording" && <Badge tone="good">Recording</Badge>}
              <span className="shrink-0 text-muted">{formatBytes(bytes)}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function RecordStart(): ReactNode {
  const isPlaygroundVisible = useIsPlaygroundVisible();

  return (
    <div className="mx-auto flex w-full max-w-3xl flex-col gap-8 px-4 py-14 max-sm:py-6">
      <div className="flex flex-col gap-4">
        <h1 className="text-[28px]/9 font-semibold tracking-tight text-balance">
          See what deferred loading does in your agent
        </h1>
        <p className="max-w-xl text-[15px]/6 text-muted">
          Each recording has a base URL. Point your agent at that URL and run the agent as usual. Deferlab finds where
          the cache broke, which searches missed and which tools you paid for and never called.
        </p>
        <StartForm />
      </div>
      <div className="grid gap-3 sm:grid-cols-2">
        <section className="flex min-w-0 flex-col gap-2 rounded-xl border bg-surface p-4">
          <h2 className="font-semibold">Or wrap its command</h2>
          <p className="flex-1 text-muted">Your agent keeps its own provider and key, and needs no change.</p>
          <div className="flex min-h-8 items-center justify-between gap-2 rounded-lg bg-fill pr-1 pl-2.5">
            <code className="text-sm">{EXAMPLE_COMMAND}</code>
            <CopyButton small look="quiet" text={EXAMPLE_COMMAND} />
          </div>
        </section>
        <section className="flex flex-col items-start gap-2 rounded-xl border border-dashed border-edge p-4">
          <h2 className="font-semibold">Or drop a log</h2>
          <p className="flex-1 text-muted">
            HAR, JSON Lines, or a directory of transcripts, such as <code>~/.claude/projects</code> or{" "}
            <code>~/.codex/sessions</code>. It is read in this browser, and its API keys are removed.
          </p>
          <div className="flex flex-wrap gap-2">
            <FileButton onFiles={showLog}>Choose a log</FileButton>
            <Button once onClick={() => chooseFiles("directory", showLog)}>
              Choose a directory
            </Button>
          </div>
        </section>
      </div>
      <PreviousRecordings />
      <NextStage
        stage="share"
        summary="Each recording or log gets a report that you can send. You can also send the playground's run."
      >
        <DialogButton dialog={ShareDialog} disabled={!isPlaygroundVisible}>
          Share the playground
        </DialogButton>
      </NextStage>
    </div>
  );
}
