"use client";

import { useEffect, useState, type DragEvent, type ReactNode } from "react";
import { useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { refreshTraffic, showLog, showTraffic, useRecord } from "@/lib/features/record/record-store";
import { storeRecordingId } from "@/lib/features/record/recordings-client";
import { readDroppedFiles } from "./log-files";
import { RecordStart } from "./record-start";
import { TrafficView } from "./traffic-view";

const POLL_MILLISECONDS = 1000;

function useRecordingPolling(): void {
  const access = useEndpoints(({ status }) => status?.access);
  const isRecording = useRecord(({ info }) => info?.state === "recording");
  useEffect(() => {
    if (!access) return;
    const { source } = useRecord.getState();
    // A link to the page has no query, and returns to the recording that was on show.
    const key = new URLSearchParams(location.search).get("recording") ?? (source?.files ? undefined : source?.key);
    if (!key) return;
    storeRecordingId(key);
    showTraffic(source?.key === key ? source : { key });
  }, [access]);
  useEffect(() => {
    if (!isRecording) return;
    let isRefreshing = false;
    const timer = setInterval(() => {
      if (isRefreshing) return;
      isRefreshing = true;
      void refreshTraffic().finally(() => (isRefreshing = false));
    }, POLL_MILLISECONDS);
    return () => clearInterval(timer);
  }, [isRecording]);
}

export function RecordPage(): ReactNode {
  const source = useRecord((state) => state.source);
  const [dragging, setDragging] = useState(false);
  useRecordingPolling();
  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") readDroppedFiles(event.dataTransfer).then(showLog, notifyError);
  }
  return (
    <div
      onDragOver={onDrag}
      onDragLeave={onDrag}
      onDrop={onDrag}
      className={`relative flex min-h-0 flex-1 flex-col overflow-y-auto ${dragging ? "bg-info-fill" : "bg-sunken"}`}
    >
      {source ? <TrafficView key={source.key} source={source} /> : <RecordStart />}
    </div>
  );
}
