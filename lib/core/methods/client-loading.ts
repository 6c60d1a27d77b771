import { getReturnedToolNames } from "@/lib/core/surfaces/pair-calls";
import type { DeclaredTool, RequestView, ResultItem } from "@/lib/core/surfaces/request-view";
import type { Dispatch } from "./method";
import { detectMethod } from "./methods";

/** The tools that a request's client has loaded without endpoint support. */
export interface ClientLoading {
  /** For each result, the tools that first appear in its text. */
  inlineTools: ReadonlyMap<ResultItem, readonly DeclaredTool[]>;
  dispatch?: Dispatch;
}

export function getClientLoading(view: RequestView): ClientLoading {
  const method = detectMethod(view);
  const inlineTools = new Map<ResultItem, DeclaredTool[]>();
  const seen = new Set<string>();
  for (const [result, tools] of method?.findInlineSchemas?.(view) ?? []) {
    const newTools = tools.filter(({ name }) => !seen.has(name) && seen.add(name));
    if (newTools.length > 0) inlineTools.set(result, newTools);
  }
  return { inlineTools, dispatch: method?.findDispatch?.(view) };
}

export function getInlineTools({ inlineTools }: Pick<ClientLoading, "inlineTools">): DeclaredTool[] {
  return [...inlineTools.values()].flat();
}

/** The names of the tools that `result` loads, by any method. */
export function getResultToolNames(
  { inlineTools }: Pick<ClientLoading, "inlineTools">,
  result: ResultItem | undefined,
): string[] {
  return [...getReturnedToolNames(result), ...((result && inlineTools.get(result)) ?? []).map(({ name }) => name)];
}
