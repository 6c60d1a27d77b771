import type { ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { UnlockForm } from "@/components/playground/setup/endpoint-note";
import { Badge, Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { downloadFile } from "@/components/ui/file-button";
import { Icon } from "@/components/ui/icon";
import { useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { notifyError, requestConfirmation } from "@/lib/browser/notifications/toast-store";
import { describeOmission, isIncomplete } from "@/lib/core/traffic/omissions";
import type { RecordingInfo } from "@/lib/core/transport/endpoints";
import { formatPercent } from "@/lib/core/util/numbers";
import {
  clearBaseline,
  endRecording,
  fetchRecordingFile,
  refreshTraffic,
  removeRecording,
  showTraffic,
  useRecord,
  type TrafficSource,
} from "@/lib/features/record/record-store";
import { getBaseUrls } from "@/lib/features/record/recordings-client";
import { AgentSettings, FirstRequestInstructions } from "./agent-settings";
import { describeFiles, describeRecording, CompareControl, ReportNextStage } from "./report-actions";
import { ReportView } from "./report-view";

const STATE_LABELS = { recording: "Recording", failed: "No longer storing", stopped: "Stopped" };
const DELETE_CONFIRMATION = {
  title: "Delete this recording?",
  text: "It is permanently removed from the server. Runs that you opened from it stay.",
  confirm: "Delete",
};

function RecordingActions({ info: { id, state, startedAt } }: { info: RecordingInfo }): ReactNode {
  const downloadRecording = async (): Promise<void> =>
    downloadFile(`recording-${startedAt.slice(0, 10)}.jsonl`, await fetchRecordingFile(id), "application/jsonl");
  async function confirmAndDelete(): Promise<void> {
    if (await requestConfirmation(DELETE_CONFIRMATION)) await removeRecording(id);
  }
  return (
    <>
      {state !== "stopped" && (
        <Button once onClick={() => endRecording(id).catch(notifyError)}>
          Stop
        </Button>
      )}
      <Button once look="quiet" onClick={() => downloadRecording().catch(notifyError)}>
        Download
      </Button>
      <Button once look="quiet" onClick={() => confirmAndDelete().catch(notifyError)}>
        Delete
      </Button>
    </>
  );
}

function ReadProgress({ onCancel }: { onCancel(): void }): ReactNode {
  const progress = useRecord((state) => state.progress);
  return (
    <div className="flex items-center gap-3">
      <p role="status" className="text-muted">
        {progress?.phase ?? "Reading"}…
      </p>
      {progress && (
        <>
          <progress aria-label="Progress" value={progress.ratio} className="w-40 min-w-0" />
          <span className="w-9 text-muted tabular-nums">{formatPercent(progress.ratio)}</span>
        </>
      )}
      <Button small onClick={onCancel}>
        Cancel
      </Button>
    </div>
  );
}

export function TrafficView({ source: { files } }: { source: TrafficSource }): ReactNode {
  const { info, report, failure, baseline } = useRecord(
    useShallow(({ info, report, failure, baseline }) => ({ info, report, failure, baseline })),
  );
  const locked = useEndpoints(({ status }) => status?.access === "locked");
  const urls = info && getBaseUrls(info);
  const name = files ? describeFiles(files) : info && describeRecording(info);
  const omissions = [...(report?.omissions ?? []), ...(baseline?.report?.omissions ?? [])];
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 border-b bg-surface px-4 py-2">
        <Button look="quiet" className="-ml-2" onClick={() => showTraffic(undefined)}>
          <Icon name="left" /> Back
        </Button>
        {info && (
          <Badge tone={info.state === "recording" ? "good" : info.state === "failed" ? "bad" : "plain"}>
            {STATE_LABELS[info.state]}
          </Badge>
        )}
        <p className="min-w-32 flex-1 truncate text-muted">{name}</p>
        {report && report.summary.requestCount > 0 && <CompareControl />}
        {info && <RecordingActions info={info} />}
      </div>
      <div className="mx-auto flex w-full max-w-6xl flex-col gap-5 px-4 py-8 max-sm:py-5">
        {failure && (
          <Callout tone="bad">
            <p>{failure}</p>
            {locked && !files ? (
              <UnlockForm />
            ) : (
              <Button small onClick={() => void refreshTraffic()}>
                Retry
              </Button>
            )}
          </Callout>
        )}
        {info?.failure && <Callout tone="bad">{info.failure}</Callout>}
        {omissions.length > 0 && (
          <Callout tone={isIncomplete(omissions) ? "warn" : "info"}>
            {omissions.map(describeOmission).join(" ")}
          </Callout>
        )}
        {!report && !failure && <ReadProgress onCancel={() => showTraffic(undefined)} />}
        {baseline && !baseline.report && <ReadProgress onCancel={clearBaseline} />}
        {report?.summary.requestCount === 0 &&
          (urls ? (
            <FirstRequestInstructions urls={urls} />
          ) : (
            <p className="text-muted">No request was recorded. Go back to start again.</p>
          ))}
        {report && report.summary.requestCount > 0 && (
          <>
            <ReportView report={report} />
            {urls && (
              <details>
                <summary className="mb-2 w-fit rounded-sm text-muted">Settings to paste</summary>
                <AgentSettings urls={urls} />
              </details>
            )}
            <ReportNextStage report={report} />
          </>
        )}
      </div>
    </>
  );
}
