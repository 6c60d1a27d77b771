import type { Target } from "@/lib/core/providers/target";
import { getLoaders, type RequestView } from "@/lib/core/surfaces/request-view";
import { createWeakMemo } from "@/lib/core/util/memo";
import { findCodeTool } from "./code-mode";
import { dispatcher } from "./dispatcher";
import { growingList } from "./growing-list";
import { hosted } from "./hosted";
import type { Method } from "./method";
import { native } from "./native";

/** In the order that they are offered. */
export const METHODS = { native, hosted, "growing-list": growingList, dispatcher } satisfies Record<string, Method>;

export type MethodId = keyof typeof METHODS;
export const METHOD_IDS = Object.keys(METHODS) as [MethodId, ...MethodId[]];

/** Also the one that support tables and probes are about. */
export const DEFAULT_METHOD: MethodId = "native";

/** Most specific first: a hosted search also has `defer_loading` flags, and a dispatcher also has a search tool. */
const DETECTION_ORDER: readonly MethodId[] = ["hosted", "native", "dispatcher", "growing-list"];
/** Methods that preserve the cache come first; among them, those whose arguments the endpoint validates. */
const PREFERENCE_ORDER: readonly MethodId[] = ["native", "hosted", "dispatcher", "growing-list"];

const methodIdMemo = createWeakMemo<MethodId | undefined>();

/** Undefined for a request that defers nothing. */
export function detectMethodId(view: RequestView): MethodId | undefined {
  return methodIdMemo(view, [], () => DETECTION_ORDER.find((id) => METHODS[id].matchesRequest(view)));
}

export function detectMethod(view: RequestView): Method | undefined {
  const id = detectMethodId(view);
  return id && METHODS[id];
}

/** The best method that is known to work on a target. */
export function getBestMethodId(target: Target): MethodId {
  return PREFERENCE_ORDER.find((id) => !METHODS[id].getUnsupportedReason(target)) ?? "growing-list";
}

/**
 * Deferlab detects two methods that it does not offer. "addition": the client appends tools to the conversation, which
 * preserves the cache. "code-mode": the model finds and calls tools from code.
 */
export type ObservedMethod = MethodId | "addition" | "code-mode" | "none";

/** Detects the method of a request that another client built. */
export function detectObservedMethod(view: RequestView): ObservedMethod {
  if (findCodeTool(view)) return "code-mode";
  if (getLoaders(view).some(({ kind }) => kind === "addition")) return "addition";
  const method = detectMethodId(view);
  if (method && METHODS[method].needsEndpointSupport) return method;
  // A client that declares even its initial tools in the conversation also adds subsequent ones there.
  return view.tools.some(({ path }) => path[0] !== "tools") ? "addition" : (method ?? "none");
}

/** Whether a request defers by a method that its endpoint must support. */
export function reliesOnEndpoint(view: RequestView): boolean {
  return detectObservedMethod(view) === detectMethodId(view) && detectMethod(view)?.needsEndpointSupport === true;
}
