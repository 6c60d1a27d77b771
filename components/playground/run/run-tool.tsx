import type { ReactNode } from "react";
import { Badge, Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/field";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import type { ServedTool } from "@/lib/core/catalog/mcp/tool-server";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { toPrettyJson } from "@/lib/core/json/write-json";
import type { ToolCallView } from "@/lib/core/run/run-view";
import { useActivity } from "@/lib/features/playground/run/activity-store";
import { getDisplayedTurnRef } from "@/lib/features/playground/run/run-snapshot-store";
import { runTool } from "@/lib/features/playground/run/step-actions";
import {
  disconnectServer,
  getCallKey,
  setServerTrusted,
  useToolServers,
  type RunnableTool,
} from "@/lib/features/playground/tools/tool-server-store";
import { passFocusToStep } from "./run-controls";

/** MCP's defaults apply to hints that the server omits. */
function HintBadges({ hints }: Pick<ServedTool, "hints">): ReactNode {
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = hints;
  if (Object.keys(hints).length === 0) return <Badge tone="warn">No annotations: may be destructive</Badge>;
  return (
    <>
      {readOnlyHint ? (
        <Badge tone="good">Read-only</Badge>
      ) : (
        <Badge tone="warn">{destructiveHint === false ? "Only adds data" : "May be destructive"}</Badge>
      )}
      {idempotentHint && <Badge>Idempotent</Badge>}
      {openWorldHint && <Badge>Uses external services</Badge>}
    </>
  );
}

interface RunToolProps {
  turnIndex: number;
  index: number;
  view: ToolCallView;
  runnable: RunnableTool;
  /** Whether its result is still to be sent. */
  open: boolean;
  /** Whether the call was sent before and its outcome is unknown. */
  interrupted: boolean;
}

/** A call to a connected server's tool: its arguments, and the button that runs it. */
export default function RunTool({ turnIndex, index, view, runnable, open, interrupted }: RunToolProps): ReactNode {
  const { id, server, tool } = runnable;
  const busy = useActivity((activity) => activity.busy !== undefined);
  const trusted = useToolServers((state) => state.trusted.includes(id));
  const callKey = getCallKey(getDisplayedTurnRef(turnIndex), index);
  const attempt = useToolServers((state) => (state.attempt?.callKey === callKey ? state.attempt : undefined));
  const canRun = open && view.from !== "tool";
  const args = tryParseJson(view.call.arguments || "{}");
  const handleRun = (): Promise<void> => runTool({ turnRef: getDisplayedTurnRef(turnIndex), index, view });
  return (
    <div className="flex flex-col gap-1.5 pb-1 text-sm">
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1 wrap-anywhere">
        <span>
          <code>{tool.name}</code> <span className="text-muted">on</span> {server.name}
          {"url" in server && <span className="text-muted"> at {new URL(server.url).host}</span>}
        </span>
        <HintBadges hints={tool.hints} />
      </p>
      {canRun && (
        <pre className="rounded-md bg-sunken px-2 py-1.5 font-mono whitespace-pre-wrap wrap-anywhere">
          {args === undefined ? view.call.arguments : toPrettyJson(args)}
        </pre>
      )}
      {canRun && attempt?.failure && <Callout tone="bad">{attempt.failure}</Callout>}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 empty:hidden">
        {canRun && (
          <Button
            ref={passFocusToStep}
            small
            once
            look={interrupted ? undefined : "primary"}
            focusableWhenDisabled
            disabled={busy}
            onClick={handleRun}
          >
            {attempt && !attempt.failure ? "Running…" : interrupted ? "Run this tool again" : "Run this tool"}
          </Button>
        )}
        {(trusted || (open && tool.hints.readOnlyHint)) && (
          <Checkbox className="text-muted" checked={trusted} onChange={(checked) => setServerTrusted(id, checked)}>
            In this tab, let a live model run this server’s read-only tools without asking
          </Checkbox>
        )}
        {"url" in server && (open || trusted) && (
          <Button ref={passFocusToStep} small look="quiet" onClick={() => disconnectServer(server).catch(notifyError)}>
            Disconnect
          </Button>
        )}
      </div>
    </div>
  );
}
