import {
  computeCacheLoss,
  computeUnmarkedHistoryLoss,
  getReportedRead,
  isReportedHit,
  readsMarkedPrefix,
  type CacheLoss,
} from "@/lib/core/cache/cache-loss";
import { getTtlMilliseconds, LOOKBACK_POSITIONS } from "@/lib/core/cache/cache-model";
import { predictUsage } from "@/lib/core/cache/predict-usage";
import { createSetSplice } from "@/lib/core/json/rewrites";
import { asObject, asString } from "@/lib/core/json/value";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { EPHEMERAL_CACHE_CONTROL } from "@/lib/core/surfaces/messages/messages-options";
import { isBilled } from "@/lib/core/surfaces/reply";
import { formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { checkSystemChanged, findPromptChanges } from "./prompt-changes";
import type { CheckContext, DetectedProblem, PreviousRequest } from "./rules";

const CACHE_CONTROL_FIX = {
  label: "Add cache_control",
  splice: createSetSplice(["cache_control"], EPHEMERAL_CACHE_CONTROL),
};

const isOutsidePrompt = ({ rule }: DetectedProblem): boolean => rule === "deferred-tools-changed";

const getAffinity = ({ body, delivery }: RequestAnalysis): string | undefined =>
  asString(asObject(body)?.prompt_cache_key) ?? delivery?.affinity;

/** The problem for a loss that no change of the prompt explains. */
function describeLossCause({ cause }: CacheLoss, checked: RequestAnalysis, previous: RequestAnalysis): DetectedProblem {
  if (cause === "unmarked") {
    return { rule: "no-cache-control", path: [], message: "The request has no cache_control.", fix: CACHE_CONTROL_FIX };
  }
  if (cause === "out-of-range") {
    const message = `No breakpoint is within ${LOOKBACK_POSITIONS} blocks after the previous request's last one.`;
    return { rule: "breakpoint-out-of-range", path: [], message };
  }
  if (cause === "expired") {
    const elapsed = formatDuration((checked.delivery?.at ?? 0) - (previous.delivery?.at ?? 0));
    return { rule: "cache-expired", path: [], message: `The request was sent ${elapsed} after the previous one.` };
  }
  if (getAffinity(checked) !== getAffinity(previous)) {
    const message = "prompt_cache_key or x-session-affinity differs from the previous request's.";
    return { rule: "affinity-changed", path: [], message };
  }
  return { rule: "cache-missed", path: [], message: "No change of the prompt explains the miss." };
}

export function addLoss(problem: DetectedProblem, loss: CacheLoss, { delivery }: RequestAnalysis): DetectedProblem {
  const { tokens, reported, excessCost } = loss;
  const amount = reported
    ? `The reply's usage shows that ${formatPlural(tokens, "token")} did not come from the cache.`
    : `This request is predicted to lose about ${formatPlural(tokens, "token")} of the cache.`;
  const diagnosis = delivery?.usage.missReason ? ` The provider's diagnosis is ${delivery.usage.missReason}.` : "";
  return { ...problem, message: `${problem.message} ${amount}${diagnosis}`, tokens, excessCost };
}

/** Whether `next` is sure to read `previous` if it only appends to it, so that neither prompt needs to be built. */
function reachesCache(previous: RequestAnalysis, next: RequestAnalysis): boolean {
  const elapsed = (next.delivery?.at ?? 0) - (previous.delivery?.at ?? Infinity);
  const marksEnd = [previous, next].every(({ body }) => asObject(body)?.cache_control);
  const isInRange = marksEnd && next.view.items.length - previous.view.items.length < LOOKBACK_POSITIONS / 2;
  return elapsed <= getTtlMilliseconds(undefined) && (!next.target.cache.marked || isInRange);
}

/** A reported hit cancels a predicted break, but the same system prompt change would be one on another endpoint. */
function findUnexplainedHit(checked: CheckContext): DetectedProblem[] {
  const { previous, counter, delivery } = checked;
  const change = previous && checkSystemChanged(checked, previous);
  if (!change || !counter || checked.view.stored.length > 0) return [];
  const isExplained = predictUsage(previous.analysis, checked, counter).cached * 2 >= (delivery?.usage.cached ?? 0);
  return isExplained ? [] : [{ ...change, rule: "unexplained-hit" }];
}

/** All causes lose the same tokens, so only the first problem has `tokens` and `excessCost`. */
function findCacheMisses(checked: CheckContext, previous: PreviousRequest): DetectedProblem[] {
  const { counter } = checked;
  if (isReportedHit(previous.analysis, checked)) return findUnexplainedHit(checked);
  const reportedRead = getReportedRead(previous.analysis, checked);
  const changes = findPromptChanges(checked, previous);
  if (reportedRead === undefined && changes.length === 0 && reachesCache(previous.analysis, checked)) return [];
  const loss = counter && computeCacheLoss(previous.analysis, checked, counter);
  // A read of 0 from a prompt that is too short to cache does not show that a change is harmless.
  if (counter && !loss && reportedRead) return [];

  // A change to a prompt that is still too short to cache will lose the cache once the prompt grows.
  if (!loss)
    return counter && readsMarkedPrefix(previous.analysis, checked, counter)
      ? changes.filter(isOutsidePrompt)
      : changes;
  const breaks = changes.filter((change) => !isOutsidePrompt(change));
  const [first = describeLossCause(loss, checked, previous.analysis), ...others] =
    loss.cause === "changed" ? breaks : [undefined, ...(loss.cause === "unmarked" ? breaks : [])];
  // The model also sees differences that no rule names, such as reasoning that the server drops itself.
  if (first.rule === "cache-missed" && !loss.reported) return changes;
  return [addLoss(first, loss, checked), ...others.flatMap((each) => each ?? [])];
}

/** A request that was not billed lost nothing: its retry has the loss. */
export function findCacheProblems(checked: CheckContext): DetectedProblem[] {
  const { previous, counter, reply } = checked;
  if (previous?.analysis.view.surface !== checked.view.surface || (reply && !isBilled({ reply }))) return [];
  const misses = findCacheMisses(checked, previous);
  if (!counter || misses.some(({ tokens }) => tokens)) return misses;
  const loss = computeUnmarkedHistoryLoss(previous.analysis, checked, counter);
  if (!loss) return misses;
  const message = "The last cache_control precedes the messages, so the history is billed in full in every request.";
  return [...misses, addLoss({ rule: "uncached-history", path: [], message, fix: CACHE_CONTROL_FIX }, loss, checked)];
}
