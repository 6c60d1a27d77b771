import { useMemo, useState, type ReactNode } from "react";
import { JsonEditor } from "@/components/editor/json-editor";
import { CopyButton } from "@/components/ui/copy-button";
import { Empty } from "@/components/ui/pane";
import { ShowMore } from "@/components/ui/show-more";
import { TabPanel, Tabs } from "@/components/ui/tabs";
import { toPrettyJson } from "@/lib/core/json/write-json";
import { getBranch } from "@/lib/core/run/branches";
import { isTurn, type Turn } from "@/lib/core/run/run";
import { parseReplyBody, readEvents } from "@/lib/core/surfaces/read-reply";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { getByteLength } from "@/lib/core/util/limits";
import { formatBytes, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { ReadableReply } from "./readable-reply";

function StreamEvents({ body }: { body: string }): ReactNode {
  // The blank line terminates a truncated last event, so that it is listed too.
  const events = useMemo(() => readEvents(`${body}\n\n`), [body]);
  return (
    <div className="flex flex-col">
      <h3 className="font-semibold">{formatPlural(events.length, "event")}</h3>
      <ShowMore items={events} first={100}>
        {({ name, data }, index) => (
          <details key={index} className="group font-mono text-xs">
            <summary className="flex min-h-6 items-center gap-2 rounded-sm hover:bg-sunken">
              <span className="w-7 shrink-0 text-right text-muted">{index + 1}</span>
              {name && <span className="max-w-[70%] shrink-0 truncate text-info">{name}</span>}
              {/* Chat Completions chunks start with identical ids, so the preview starts at "choices". */}
              <span className="truncate">{data.slice(Math.max(0, data.indexOf('"choices"'))).slice(0, 200)}</span>
            </summary>
            <pre className="mb-1 rounded-md bg-sunken p-2 wrap-anywhere whitespace-pre-wrap">{data}</pre>
          </details>
        )}
      </ShowMore>
    </div>
  );
}

const RESPONSE_FORMATS = [
  { id: "readable", label: "Readable" },
  { id: "json", label: "JSON" },
  { id: "events", label: "Events" },
  { id: "raw", label: "Raw" },
] as const;
type ResponseFormat = (typeof RESPONSE_FORMATS)[number]["id"];

function formatResponseMetadata(
  { response: { status, milliseconds }, recorded }: Turn,
  body: string,
  { stopReason }: Reply,
): string[] {
  if (recorded === "history") return ["Rebuilt from the pasted history"];
  const stop = stopReason ? [stopReason] : [];
  return [
    status ? `HTTP ${status}` : "No reply",
    ...stop,
    ...(milliseconds > 0 ? [formatDuration(milliseconds)] : []),
    formatBytes(getByteLength(body)),
  ];
}

function ResponseView(props: {
  turnIndex: number;
  surface: SurfaceId;
  turn: Turn;
  /** The response body of `turn`. */
  text: string;
  reply: Reply;
  isPreviousTurn: boolean;
}): ReactNode {
  const { turnIndex, surface, turn, text, reply, isPreviousTurn } = props;
  const response = useMemo(() => ({ ...turn.response, body: text }), [turn, text]);
  const [requestedFormat, setRequestedFormat] = useState<ResponseFormat>("readable");
  const body = useMemo(() => parseReplyBody(surface, response), [surface, response]);
  const formats = RESPONSE_FORMATS.filter(({ id }) => (id === "events" ? response.streamed : id !== "json" || body));
  const format = formats.some(({ id }) => id === requestedFormat) ? requestedFormat : "readable";
  const headers = Object.entries(response.headers).map(([name, value]) => `${name}: ${value}\n`);
  return (
    <>
      <div className="flex shrink-0 items-center gap-3 border-b px-3.5 text-sm">
        <Tabs<ResponseFormat>
          label="Response forms"
          tabs={formats}
          selected={format}
          onSelect={setRequestedFormat}
          className="shrink-0"
        />
        <span className="min-w-0 flex-1 truncate text-right text-muted tabular-nums">
          {[
            ...(isPreviousTurn ? [`Turn ${turnIndex + 1}'s reply`] : []),
            ...formatResponseMetadata(turn, text, reply),
          ].join(" · ")}
        </span>
        <CopyButton small look="quiet" text={response.body} />
      </div>
      <TabPanel label="Response forms" selected={format}>
        {format === "json" ? (
          <JsonEditor wrap label="Response" value={toPrettyJson(body ?? null)} />
        ) : (
          <div
            tabIndex={0}
            className="flex min-h-0 flex-col gap-3 overflow-y-auto px-3.5 py-2.5 text-sm -outline-offset-2"
          >
            {format === "readable" && <ReadableReply {...{ turnIndex, surface, turn, reply }} />}
            {format === "events" && <StreamEvents body={response.body} />}
            {format === "raw" && headers.length > 0 && (
              <pre className="text-xs wrap-anywhere whitespace-pre-wrap text-muted">{headers}</pre>
            )}
            {format === "raw" && <pre className="text-xs wrap-anywhere whitespace-pre-wrap">{response.body}</pre>}
          </div>
        )}
      </TabPanel>
    </>
  );
}

/** The selected turn's response or, for an unsent request, the previous turn's. */
export default function ResponseTab({ turnIndex: selectedIndex }: { turnIndex: number }): ReactNode {
  const snapshot = useRunSnapshot((state) => state.snapshot);
  const branch = snapshot ? getBranch(snapshot.run) : [];
  const turnIndex = branch.slice(0, selectedIndex + 1).findLastIndex(isTurn);
  const [turn, reply] = [branch[turnIndex], snapshot?.view.steps[turnIndex]?.reply];
  if (!snapshot || !isTurn(turn) || !reply) return <Empty>Step to get a response.</Empty>;
  return (
    <ResponseView
      {...{ turnIndex, turn, reply }}
      text={snapshot.texts[turn.response.text] ?? ""}
      surface={snapshot.run.setup.surface}
      isPreviousTurn={turnIndex < selectedIndex}
    />
  );
}
