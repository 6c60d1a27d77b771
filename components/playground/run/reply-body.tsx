import type { ReactNode } from "react";
import type { StepView, ToolCallView } from "@/lib/core/run/run-view";
import type { Reply } from "@/lib/core/surfaces/reply";
import { isSearch } from "@/lib/core/surfaces/search-tool";

interface ReplyBodyProps {
  reply: Reply;
  /** The turn's view, once the reply has ended. */
  step?: StepView;
  streaming?: boolean;
}

/** The reply's text and tool calls. The reasoning is expanded while `streaming`. */
export function ReplyBody({ reply, step, streaming }: ReplyBodyProps): ReactNode {
  const calls: Pick<ToolCallView, "call" | "via">[] = step?.calls.length
    ? step.calls
    : reply.calls.map((call) => ({ call }));
  return (
    <>
      {reply.reasoning && (
        <details open={streaming} className="text-sm text-muted">
          <summary className="w-fit rounded-sm">Reasoning</summary>
          <p className="wrap-anywhere whitespace-pre-wrap">{reply.reasoning}</p>
        </details>
      )}
      {reply.text && <p className="wrap-anywhere whitespace-pre-wrap">{reply.text}</p>}
      {reply.hosted?.map(
        ({ call, result }, index) =>
          !isSearch(call, undefined) && (
            <details key={index} className="text-sm">
              <summary className="rounded-sm wrap-anywhere">
                <span className="text-muted">The endpoint ran </span>
                <code>{call.name}</code>
              </summary>
              <code className="line-clamp-6 wrap-anywhere">{call.arguments}</code>
              <p className="line-clamp-6 wrap-anywhere whitespace-pre-wrap text-muted">
                {result?.text || "The reply does not include its result."}
              </p>
            </details>
          ),
      )}
      {/* Hosted search results are sent back unchanged, so they have no checkboxes. */}
      {step?.hosted.map(({ query, found }, index) => (
        <p key={index} className="border-l-2 border-loaded pl-2 text-sm wrap-anywhere text-muted">
          The endpoint searches{query && ` for “${query}”`} and loads{" "}
          {found.length > 0 ? <code className="text-ink">{found.join(", ")}</code> : "nothing"}.
        </p>
      ))}
      {calls.map(({ call, via }, index) => (
        <code key={index} className="line-clamp-6 text-sm wrap-anywhere">
          {call.name}({call.arguments})
          {via && via.name !== call.name && <span className="font-sans text-muted"> through {via.name}</span>}
        </code>
      ))}
    </>
  );
}
