import { useRef, useState, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { hasMockResult, type ToolCallView } from "@/lib/core/run/run-view";
import { resetResult, setResult } from "@/lib/features/playground/run/result-actions";
import { getDisplayedTurnRef } from "@/lib/features/playground/run/run-snapshot-store";
import { findRunnableTool, getCallKey, useToolServers } from "@/lib/features/playground/tools/tool-server-store";

/** The client's part of a turn, indented relative to the model's. */
export function ClientCard({
  title,
  aside,
  children,
}: {
  title: string;
  aside: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div role="group" aria-label={title} className="card ml-[22px] flex flex-col gap-1 px-3 py-2.5 max-sm:ml-3">
      <div className="flex flex-wrap items-baseline justify-between gap-x-3">
        <h3 className="font-semibold wrap-anywhere">{title}</h3>
        <p className="text-sm text-muted tabular-nums">{aside}</p>
      </div>
      {children}
    </div>
  );
}

export const NO_RESULT = "The next request has no result for this call. Fix it in the inspector, or discard its draft.";

const RunTool = createLazyComponent(() => import("./run-tool"));
const ReconnectServer = createLazyComponent(() => import("@/components/playground/import/reconnect-server"));

const RESULT_SOURCE_LABELS: Record<ToolCallView["from"], string> = {
  sample: "Sample value; edit it freely",
  earlier: "Written earlier, for the same arguments",
  tool: "Returned by the tool",
  written: "Edit it freely",
};

interface ResultCardProps {
  /** The index of the request that contains the result. */
  turnIndex: number;
  /** The call's index among the calls of its reply. */
  index: number;
  result: ToolCallView;
  hasMultipleCalls: boolean;
  /** Whether the request that contains the result is not yet sent. */
  last: boolean;
}

export function ResultCard({ turnIndex, index, result, hasMultipleCalls, last }: ResultCardProps): ReactNode {
  // The stored text is updated asynchronously, so the field shows local state while the user types.
  const [typedText, setTypedText] = useState<string>();
  const { call, from, serverId } = result;
  const legacyResult = usePlayground(({ playground }) =>
    playground.results.find(({ tool, argumentsHash }) => tool === call.name && argumentsHash === undefined),
  );
  const [connected, status] = [useToolServers((state) => state.connected), useEndpoints((state) => state.status)];
  const runnable = findRunnableTool(result, { connected }, { status });
  const callKey = getCallKey(getDisplayedTurnRef(turnIndex), index);
  const interrupted = useToolServers(
    ({ attempt, unfinishedCalls }) => attempt?.callKey !== callKey && unfinishedCalls.includes(callKey),
  );
  const field = useRef<HTMLTextAreaElement>(null);
  // Each button unmounts after its action, so the focus moves to the textarea first.
  const renderAction = (label: string, name: string, onAction: () => Promise<void>): ReactNode => (
    <Button
      small
      look="quiet"
      className="-my-1 -mr-1.5"
      aria-label={name}
      onClick={() => (field.current?.focus(), onAction())}
    >
      {label}
    </Button>
  );
  const editable = last && result.result !== undefined;
  const aside = (
    <span className="flex flex-wrap items-baseline gap-x-1.5">
      {RESULT_SOURCE_LABELS[from]}
      {editable &&
        from !== "sample" &&
        renderAction("Reset", `Reset the result of ${call.name}`, () =>
          resetResult(getDisplayedTurnRef(turnIndex), index, result),
        )}
      {editable &&
        from === "sample" &&
        legacyResult &&
        renderAction("Use your saved result", `Use your saved result for ${call.name}`, () =>
          setResult(getDisplayedTurnRef(turnIndex), call, legacyResult.text),
        )}
    </span>
  );
  return (
    <ClientCard title={hasMultipleCalls ? `Your result for ${call.name}` : "Your tool’s result"} aside={aside}>
      {interrupted && hasMockResult(result) && (
        <Callout tone="warn">This call was started, and no result came back. It may have run.</Callout>
      )}
      {editable &&
        from !== "tool" &&
        serverId &&
        status?.access === "unlocked" &&
        !connected.some(({ id }) => id === serverId) && (
          <ReconnectServer serverId={serverId} name={result.server ?? ""} />
        )}
      {runnable && (
        <RunTool
          turnIndex={turnIndex}
          index={index}
          view={result}
          runnable={runnable}
          open={editable}
          interrupted={interrupted}
        />
      )}
      {result.result === undefined ? (
        <p className="text-sm text-warn">{NO_RESULT}</p>
      ) : (
        <textarea
          ref={field}
          aria-label={`Result of ${call.name}`}
          rows={1}
          spellCheck={false}
          className="input field-sizing-content max-h-40 resize-none rounded-md border-line py-[5px] font-mono text-sm"
          value={typedText ?? result.result}
          onChange={({ target: { value } }) => {
            setTypedText(value);
            void setResult(getDisplayedTurnRef(turnIndex), call, value).then(() =>
              setTypedText((current) => (current === value ? undefined : current)),
            );
          }}
        />
      )}
    </ClientCard>
  );
}
