import type { Tool, ToolDefinition } from "@/lib/core/catalog/tool";
import { unwrapDispatchedCall } from "@/lib/core/methods/dispatcher";
import { findArgumentProblems } from "@/lib/core/runtime/check-arguments";
import { isProviderTool } from "@/lib/core/surfaces/read-tools";
import type { Reply } from "@/lib/core/surfaces/reply";
import { isBuiltInCall, type ToolCall } from "@/lib/core/surfaces/request-view";
import { getLoadedToolNames, type AnalyzedRequest } from "./turn-analysis";

/** A called tool's state in the request: "deferred" and "unknown" mean that the model never saw its schema. */
export type ToolState = "up front" | "loaded" | "deferred" | "unknown";

/** A call that is not a search. */
export interface CallAnalysis {
  /** Unwrapped to the target tool, if it was dispatched. */
  call: ToolCall;
  state: ToolState;
  /** The dispatcher's name, and the arguments' violations of the target tool's schema, which no endpoint validates. */
  via?: { name: string; problems: string[] };
}

function getToolState(name: string, reply: Reply, read: AnalyzedRequest): ToolState {
  const { analysis, scope } = read;
  if (getLoadedToolNames(read).includes(name)) return "loaded";
  const placement = analysis.visibility.getPlacement(name) ?? (reply.loaded?.includes(name) ? "loaded" : undefined);
  if (placement) return placement;
  if (scope.findable.has(name)) return "deferred";
  return isProviderTool(name, analysis.view) || analysis.view.tools.some((tool) => tool.name === name)
    ? "up front"
    : "unknown";
}

/** The tool that `call` names, including its catalog-only fields. */
export function findCalledTool(call: ToolCall, { scope }: AnalyzedRequest): Tool | undefined {
  return scope.indexed.find(({ name }) => name === call.name);
}

export function analyzeCall(rawCall: ToolCall, reply: Reply, read: AnalyzedRequest): CallAnalysis {
  const { dispatch, visibility, view } = read.analysis;
  const call = unwrapDispatchedCall(rawCall, dispatch);
  const state = isBuiltInCall(call) ? "up front" : getToolState(call.name, reply, read);
  if (rawCall.name !== dispatch?.tool.name) return { call, state };
  const hasCalledName = ({ name }: ToolDefinition): boolean => name === call.name;
  const tool =
    visibility.loaded.find(hasCalledName) ?? read.scope.findable.get(call.name) ?? view.tools.find(hasCalledName);
  return {
    call,
    state,
    via: { name: rawCall.name, problems: tool ? findArgumentProblems(call.arguments, tool.parameters) : [] },
  };
}
