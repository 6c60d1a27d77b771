import { create } from "zustand";
import { useEndpoints, type EndpointState } from "@/lib/browser/backend/endpoint-store";
import { readPreference, writePreference } from "@/lib/browser/persistence/preferences";
import type { ReconnectingServer } from "@/lib/core/catalog/mcp/reconnecting-server";
import { findServedTool, type ServedTool, type ToolServerInfo } from "@/lib/core/catalog/mcp/tool-server";
import { getImportedHash } from "@/lib/core/catalog/tool-edits";
import type { TurnRef } from "@/lib/core/run/branches";
import { hasMockResult, type CallView } from "@/lib/core/run/run-view";

/** A server that the user connected from this tab. */
export interface TabServer extends ReconnectingServer {
  /** The `serverId` of its tools in a catalog. */
  id: string;
  url: string;
}

export interface ToolServerState {
  connected: TabServer[];
  /** The ids of the servers whose read-only tools run without confirmation for a live model. */
  trusted: string[];
  /** The call that is running, or with `failure` the last one, which got no result. */
  attempt?: { callKey: string; failure?: string };
  /** The keys of the calls that were sent and have no result, in this page load or a previous one. */
  unfinishedCalls: string[];
}

const MAX_UNFINISHED_CALLS = 100;

const readUnfinishedCalls = (): string[] => readPreference("unfinished-calls")?.split(" ") ?? [];

/** Only `unfinishedCalls` outlasts the page. None of it is shared. */
export const useToolServers = create<ToolServerState>(() => ({
  connected: [],
  trusted: [],
  unfinishedCalls: readUnfinishedCalls(),
}));

/** Identifies the call at `index` in the reply that precedes `turnRef`. */
export const getCallKey = ({ runId, parentId }: TurnRef, index: number): string => `${runId}/${parentId}/${index}`;

/** Writes synchronously, unlike the autosave, so that the record exists before the call is sent. */
export function setCallUnfinished(callKey: string, isUnfinished: boolean): void {
  const otherKeys = readUnfinishedCalls().filter((key) => key !== callKey);
  const unfinishedCalls = isUnfinished ? [...otherKeys, callKey].slice(-MAX_UNFINISHED_CALLS) : otherKeys;
  writePreference("unfinished-calls", unfinishedCalls.join(" "));
  useToolServers.setState({ unfinishedCalls });
}

/** A tool that can be run, with its server's annotations: a catalog's annotations are untrusted. */
export interface RunnableTool {
  id: string;
  server: ToolServerInfo | TabServer;
  tool: ServedTool;
}

const getServerId = (server: RunnableTool["server"]): string => ("url" in server ? server.id : `launch ${server.name}`);

export function getLaunchedServerNames(): string[] {
  return useEndpoints.getState().status?.toolServers?.map(({ name }) => name) ?? [];
}

export function findRunnableTool(
  view: CallView,
  { connected }: Pick<ToolServerState, "connected"> = useToolServers.getState(),
  { status }: Pick<EndpointState, "status"> = useEndpoints.getState(),
): RunnableTool | undefined {
  if (view.kind !== "tool" || view.via?.problems.length || status?.access !== "unlocked") return undefined;
  const { serverId, edits } = view;
  const launched = status.toolServers ?? [];
  const server = serverId
    ? connected.find(({ id }) => id === serverId)
    : (launched.find(({ name }) => getImportedHash({ server: name }, "server") === edits?.server) ??
      launched.find(({ name }) => name === view.server));
  const tool = server && findServedTool(server, { name: view.call.name, edits });
  return server && tool && { id: getServerId(server), server, tool };
}

/** Whether the call can be run and has only a mock result. */
export function isAwaitingRun(view: CallView): boolean {
  return hasMockResult(view) && findRunnableTool(view) !== undefined;
}

export function setServerTrusted(id: string, isTrusted: boolean): void {
  useToolServers.setState(({ trusted }) => ({
    trusted: [...trusted.filter((other) => other !== id), ...(isTrusted ? [id] : [])],
  }));
}

export function disconnectServer(server: TabServer): Promise<void> {
  setServerTrusted(getServerId(server), false);
  useToolServers.setState(({ connected }) => ({ connected: connected.filter((other) => other !== server) }));
  return server.close();
}
