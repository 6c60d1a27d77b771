import type { TokenUsage } from "@/lib/core/cache/token-usage";
import type { CheckContext } from "@/lib/core/diagnostics/rules";
import { joinChunks } from "@/lib/core/json/chunks";
import { isRebuilt } from "./run";
import type { TurnAnalysis } from "./turn-analysis";

export { findTurnProblems } from "@/lib/core/diagnostics/turn-problems";
export { findUnusedToolProblems, getToolUse } from "@/lib/core/diagnostics/unused-tools";

interface TurnWithNeighbors {
  step: TurnAnalysis;
  previous?: TurnAnalysis;
  /** The request that holds the results of the step's calls. */
  following?: TurnAnalysis;
  /** What the step was billed, from `getTurnUsage`. */
  usage?: TokenUsage;
}

/** The input of every rule for one turn. Returns undefined if the request is not JSON. */
export function createTurnContext({ step, previous, following, usage }: TurnWithNeighbors): CheckContext | undefined {
  const { read, counter, sent } = step;
  if (!read) return undefined;
  // A rejected request left nothing in the cache, and one that was only rebuilt was never sent.
  const cached = previous?.sent?.reply.stop === "failed" || isRebuilt(previous?.sent?.turn) ? undefined : previous;
  const failedCalls = sent?.reply.calls.filter((_, callIndex) => {
    const source = following?.results?.[callIndex];
    return source?.from === "search" && source.ranking.error !== undefined;
  });
  return {
    ...read.analysis,
    counter,
    usage,
    // A reply that was rebuilt from the history is checked there.
    ...(isRebuilt(sent?.turn) ? {} : { reply: sent?.reply, response: sent?.response }),
    previous: cached?.read && { analysis: cached.read.analysis, getText: () => joinChunks(cached.request) },
    following: following?.read && { analysis: following.read.analysis, failedCalls: failedCalls ?? [] },
  };
}
