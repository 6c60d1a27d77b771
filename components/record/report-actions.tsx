import { useEffect, useState, type ReactNode } from "react";
import { NextStage } from "@/components/shell/next-stage";
import { Button } from "@/components/ui/button";
import { downloadFile } from "@/components/ui/file-button";
import { formatPlural, formatTime } from "@/lib/core/util/numbers";
import { Icon } from "@/components/ui/icon";
import { Menu } from "@/components/ui/menu";
import { useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import type { TrafficReport } from "@/lib/core/traffic/traffic-report";
import type { RecordingInfo } from "@/lib/core/transport/endpoints";
import { clearBaseline, fetchRecordingFile, loadBaseline, useRecord } from "@/lib/features/record/record-store";
import { listRecordings } from "@/lib/features/record/recordings-client";
import { chooseFiles } from "./log-files";

const MAX_LISTED_RECORDINGS = 8;

export const describeFiles = (files: File[]): string =>
  files.length === 1 ? (files[0] as File).name : formatPlural(files.length, "file");

export const describeRecording = ({ startedAt, upstream }: RecordingInfo): string =>
  `${formatTime(startedAt)}, to ${upstream}`;

/** The recordings that this browser knows, newest first. */
export function useRecordings(): RecordingInfo[] {
  const unlocked = useEndpoints(({ status }) => status?.access === "unlocked");
  const [recordings, setRecordings] = useState<RecordingInfo[]>([]);
  useEffect(() => {
    if (unlocked)
      void listRecordings().then((listed) => (listed.ok ? setRecordings(listed.value) : notifyError(listed.error)));
  }, [unlocked]);
  return recordings;
}

function CompareMenu(): ReactNode {
  const key = useRecord(({ source }) => source?.key);
  const recordings = useRecordings().filter(({ id }) => id !== key);
  const compareWithFiles = (files: File[]): void => void loadBaseline(describeFiles(files), files).catch(notifyError);
  async function compareWithRecording(info: RecordingInfo): Promise<void> {
    const name = `the recording of ${describeRecording(info)}`;
    await loadBaseline(name, [new File([await fetchRecordingFile(info.id)], "The baseline")]);
  }
  const items = [
    ...recordings.slice(0, MAX_LISTED_RECORDINGS).map((info) => ({
      label: describeRecording(info),
      onSelect: () => void compareWithRecording(info).catch(notifyError),
    })),
    { label: "An earlier log…", onSelect: () => chooseFiles("files", compareWithFiles) },
    { label: "An earlier directory…", onSelect: () => chooseFiles("directory", compareWithFiles) },
  ];
  return (
    <Menu look="quiet" aria-label="Compare with" items={items}>
      Compare with <Icon name="down" />
    </Menu>
  );
}

async function downloadReport(report: TrafficReport): Promise<void> {
  const { baseline } = useRecord.getState();
  const { buildTrafficReportPage } = await import("./export-report");
  downloadFile("traffic-report.html", await buildTrafficReportPage(report, baseline), "text/html");
}

export function ReportNextStage({ report }: { report: TrafficReport }): ReactNode {
  return (
    <NextStage stage="share" summary="Send this report to your team as one page that needs no server.">
      <Button once onClick={() => downloadReport(report).catch(notifyError)}>
        Save report
      </Button>
    </NextStage>
  );
}

export function CompareControl(): ReactNode {
  const baseline = useRecord((state) => state.baseline);
  return baseline ? (
    <Button look="quiet" onClick={clearBaseline}>
      Close comparison
    </Button>
  ) : (
    <CompareMenu />
  );
}
