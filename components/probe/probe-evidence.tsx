import type { ReactNode } from "react";
import { CopyButton } from "@/components/ui/copy-button";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { toPrettyJson } from "@/lib/core/json/write-json";
import type { StageEvidence } from "@/lib/core/transport/probe-result";
import { getRequestId } from "@/lib/core/transport/send-request";
import { formatCount } from "@/lib/core/util/numbers";

const formatSignedCount = (count: number): string =>
  count === 0 ? "no change" : `${count > 0 ? "+" : "−"}${formatCount(Math.abs(count))}`;

function HttpBody({ title, text }: { title: string; text: string }): ReactNode {
  const parsed = tryParseJson(text);
  return (
    <div>
      <div className="flex items-center justify-between gap-2 text-sm text-muted">
        <span className="min-w-0 wrap-anywhere">{title}</span>
        <CopyButton small look="quiet" text={text} />
      </div>
      <pre
        tabIndex={0}
        className="max-h-56 overflow-y-auto rounded-md bg-sunken p-2 font-mono text-xs wrap-anywhere whitespace-pre-wrap"
      >
        {parsed === undefined ? text : toPrettyJson(parsed)}
      </pre>
    </div>
  );
}

/** A probe's requests. Each expands to show its exact request and response bodies. */
export function ProbeEvidence({ evidence }: { evidence: StageEvidence[] }): ReactNode {
  return (
    <ol aria-label="Requests" className="card divide-y">
      {evidence.map(({ stage, outcome, promptTokens, difference: tokenDelta, request, response }) => (
        <li key={stage}>
          <details>
            <summary className="cursor-pointer rounded-[10px] px-3 py-2 marker:text-muted">
              <span className="font-medium">Test tool {stage}</span>
              <span className="float-right tabular-nums">
                {promptTokens === undefined ? "No count" : `${formatCount(promptTokens)} tokens`}
              </span>
              <span className="flex justify-between pl-3.5 text-sm text-muted">
                <span>{outcome}</span>
                <span className="tabular-nums">{tokenDelta !== undefined && formatSignedCount(tokenDelta)}</span>
              </span>
            </summary>
            <div className="flex flex-col gap-2 px-3 pb-3">
              <HttpBody title="Request" text={request} />
              <HttpBody
                title={["Response", response.status, getRequestId(response)].filter(Boolean).join(" · ")}
                text={response.body}
              />
            </div>
          </details>
        </li>
      ))}
    </ol>
  );
}
