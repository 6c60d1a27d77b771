import { getTokenHeader } from "@/lib/browser/backend/endpoint-store";
import { getRun } from "@/lib/browser/persistence/playground-store";
import { findTurnIndexAfter, type TurnRef } from "@/lib/core/run/branches";
import type { Driver } from "@/lib/core/run/engine";
import type { CallView } from "@/lib/core/run/run-view";
import { HEADERS, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { storeResult } from "@/lib/features/playground/run/result-actions";
import { getCurrentSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { findRunnableTool, getCallKey, isAwaitingRun, setCallUnfinished, useToolServers } from "./tool-server-store";

/** A tool's call, and the request that its result goes in. */
export interface ToolCallRef {
  turnRef: TurnRef;
  index: number;
  view: CallView;
}

const UNKNOWN_OUTCOME_MESSAGE = "The tool may have done its work.";

async function callLaunchedTool(
  server: string,
  tool: string,
  text: string,
  signal: AbortSignal,
): Promise<Result<string>> {
  try {
    const response = await fetch("/api/tool-calls", {
      method: "POST",
      headers: { ...getTokenHeader(), "content-type": "application/json" },
      body: JSON.stringify({ server, tool, arguments: text }),
      signal,
    });
    if (!response.headers.has(HEADERS.origin)) {
      return fail(`The host in front of Deferlab answered ${response.status}. ${UNKNOWN_OUTCOME_MESSAGE}`);
    }
    const body = (await response.json()) as { text: string } | { error: { message: string } };
    return "text" in body ? ok(body.text) : fail(body.error.message);
  } catch {
    return fail(`${signal.aborted ? "Stopped" : "Deferlab's server could not be reached"}. ${UNKNOWN_OUTCOME_MESSAGE}`);
  }
}

/** Calls the tool once, and stores its result. A failure offers no retry of its own: only a click runs a tool again. */
export async function runCall({ turnRef, index, view }: ToolCallRef, signal: AbortSignal): Promise<void> {
  const { server, tool } = findRunnableTool(view) ?? {};
  if (!server || !tool) return;
  const [callKey, { leaf }] = [getCallKey(turnRef, index), getRun()];
  useToolServers.setState({ attempt: { callKey } });
  setCallUnfinished(callKey, true);
  const result = await ("call" in server
    ? server.call(tool.name, view.call.arguments, signal)
    : callLaunchedTool(server.name, tool.name, view.call.arguments, signal));
  if (!result.ok) return useToolServers.setState({ attempt: { callKey, failure: result.error } });
  await storeResult(turnRef, leaf, { index, returned: result.value });
  setCallUnfinished(callKey, false);
  useToolServers.setState({ attempt: undefined });
}

function canAutoRun(view: CallView): boolean {
  const runnable = findRunnableTool(view);
  return runnable?.tool.hints.readOnlyHint === true && useToolServers.getState().trusted.includes(runnable.id);
}

async function runTrustedCalls(turnRef: TurnRef, signal: AbortSignal): Promise<void> {
  if (useToolServers.getState().trusted.length === 0) return;
  const { run, view: runView } = await getCurrentSnapshot();
  const turnIndex = run.id === turnRef.runId ? findTurnIndexAfter(run, turnRef.parentId) : undefined;
  for (const [index, view] of runView.steps[(turnIndex ?? 0) - 1]?.calls.entries() ?? []) {
    // A later call may depend on one that still needs the user's approval.
    if (signal.aborted || (isAwaitingRun(view) && !canAutoRun(view))) return;
    if (!isAwaitingRun(view)) continue;
    await runCall({ turnRef, index, view }, signal);
    if (useToolServers.getState().attempt) return;
  }
}

/** Wraps `driver` so that it runs the trusted read-only calls in each reply from a live model. */
export function withTrustedTools(driver: Driver, signal: AbortSignal): Driver {
  return {
    ...driver,
    async appendTurn(turn, texts, pendingRequest) {
      const isSelected = await driver.appendTurn(turn, texts, pendingRequest);
      const { id, leaf } = getRun();
      if (isSelected && turn.endpoint !== SIMULATOR_ID) await runTrustedCalls({ runId: id, parentId: leaf }, signal);
      return isSelected;
    },
  };
}
