import type { JsonValue } from "@/lib/core/json/value";
import { getClientLoading, getInlineTools, type ClientLoading } from "@/lib/core/methods/client-loading";
import type { Target } from "@/lib/core/providers/target";
import { getReturnedToolNames, pairCalls, type CallPairing } from "@/lib/core/surfaces/pair-calls";
import type { Usage } from "@/lib/core/surfaces/reply";
import type { DeclaredTool, RequestView } from "@/lib/core/surfaces/request-view";
import { findSearchTool } from "@/lib/core/surfaces/search-tool";
import { buildPrompt, type Prompt } from "./build-prompt";
import type { Counter } from "./counter";
import { computeVisibility, type Visibility } from "./visibility";

/** How a request was sent, and the usage that its reply reported. */
export interface Delivery {
  usage: Usage;
  /** In Unix milliseconds. */
  at: number;
  /** Requests with different ids went to different caches. */
  cacheId: string;
  /** Identifies the `x-session-affinity` header. */
  affinity?: string;
  /** 1, plus the tool calls that the endpoint ran within the reply. */
  passCount: number;
  failed: boolean;
}

/** The analysis of a request for a target, shared by every pane, rule, slide and command. */
export interface RequestAnalysis extends CallPairing, ClientLoading {
  /** Tools are read only from `view`, so this may hold a placeholder for them. */
  body: JsonValue;
  view: RequestView;
  target: Target;
  searchTool?: DeclaredTool;
  /** What is in the prompt, and so what is loaded. */
  visibility: Visibility;
  /** The names that results ask to load, whether or not the target loads them. */
  returned: ReadonlySet<string>;
  /** Absent if the request is not sent, or its reply is unknown. */
  delivery?: Delivery;
}

/** `searchName` is the search tool's name, if the caller knows it. */
export function analyzeRequest(
  body: JsonValue,
  view: RequestView,
  target: Target,
  searchName?: string,
): RequestAnalysis {
  const visibility = computeVisibility(view, target);
  const loading = getClientLoading(view);
  return {
    ...pairCalls(view),
    ...loading,
    body,
    view,
    target,
    searchTool: findSearchTool(view, searchName),
    visibility,
    returned: new Set([
      ...[...visibility.loadings.keys()].flatMap(getReturnedToolNames),
      ...getInlineTools(loading).map(({ name }) => name),
    ]),
  };
}

export function getPrompt({ view, target, visibility }: RequestAnalysis, counter: Counter): Prompt {
  return buildPrompt(view, counter, target, visibility);
}

/** A smaller difference between two prompts could be estimation error. */
const MIN_SIGNIFICANT_TOKENS = 500;

/**
 * Corrects `target.support` from the endpoint's `reported` prompt tokens. A gateway may strip the flag, or honor it for
 * a model that the table lists as ignoring it; in both cases `reported` is much closer to the opposite estimate.
 */
export function inferTargetFromUsage(view: RequestView, target: Target, reported: number, counter: Counter): Target {
  const computeError = (candidate: Target): number => Math.abs(buildPrompt(view, counter, candidate).total - reported);
  const currentError = computeError(target);
  if (currentError < MIN_SIGNIFICANT_TOKENS) return target;
  const other: Target = {
    ...target,
    support: target.support === "ignores" ? "works" : "ignores",
    supportFrom: "usage",
  };
  return computeError(other) < currentError / 2 ? other : target;
}
