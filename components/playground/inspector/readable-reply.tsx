import type { ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { toPrettyJson } from "@/lib/core/json/write-json";
import type { Turn } from "@/lib/core/run/run";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { isSimulatedServer } from "@/lib/core/transport/endpoints";
import RejectionCause from "./rejection-cause";
import { UsageSum } from "./usage-sum";

function ReplySection({ title, children }: { title: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-col gap-1 wrap-anywhere">
      <h3 className="font-semibold">{title}</h3>
      {children}
    </div>
  );
}

interface ReadableReplyProps {
  turnIndex: number;
  surface: SurfaceId;
  turn: Turn;
  reply: Reply;
}

export function ReadableReply({ turnIndex, surface, turn, reply }: ReadableReplyProps): ReactNode {
  const { error, reasoning, text, calls, usage, stop } = reply;
  return (
    <>
      {error && (
        <Callout tone="bad">
          <p className="whitespace-pre-wrap">{error}</p>
        </Callout>
      )}
      <RejectionCause turnIndex={turnIndex} turn={turn} />
      {reasoning && (
        <ReplySection title="Reasoning">
          <p className="whitespace-pre-wrap text-muted">{reasoning}</p>
        </ReplySection>
      )}
      {text && (
        <ReplySection title="Text">
          <p className="whitespace-pre-wrap">{text}</p>
        </ReplySection>
      )}
      {calls.map((call, index) => {
        const parsed = tryParseJson(call.arguments);
        const title = (
          <>
            Call to <code>{call.name}</code> <code className="font-normal text-muted">{call.id}</code>
          </>
        );
        return (
          <ReplySection key={index} title={title}>
            <pre className="rounded-md bg-sunken p-2 whitespace-pre-wrap">
              {parsed === undefined ? call.arguments || "No arguments" : toPrettyJson(parsed)}
            </pre>
          </ReplySection>
        );
      })}
      {(stop !== "failed" || usage.prompt !== undefined) && (
        <ReplySection title={isSimulatedServer(turn.endpoint) ? "Usage, simulated" : "Usage"}>
          <UsageSum surface={surface} usage={usage} />
        </ReplySection>
      )}
    </>
  );
}
