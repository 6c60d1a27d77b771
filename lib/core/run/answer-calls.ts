import {
  answerSearch,
  formatCallError,
  formatUnknownToolError,
  type SearchAnswer,
} from "@/lib/core/runtime/deferral-steps";
import type { Method } from "@/lib/core/methods/method";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { ToolCall } from "@/lib/core/surfaces/request-view";
import { isSearch } from "@/lib/core/surfaces/search-tool";
import { hashText } from "@/lib/core/util/ids";
import { analyzeCall, findCalledTool, type CallAnalysis } from "./read-call";
import { getFoundNames, type Ranking, type ResultSource } from "./run";
import { createSampleResult } from "./sample-result";
import { findSavedResult, type SavedResult } from "./saved-results";
import type { AnalyzedRequest } from "./turn-analysis";

export interface Answer extends SearchAnswer {
  source: ResultSource;
}

function createMockResult({ call, state }: CallAnalysis, request: AnalyzedRequest): string {
  if (state === "unknown") return formatUnknownToolError(call.name);
  return createSampleResult(call, findCalledTool(call, request)?.outputSchema);
}

/** Answers `call` with a saved result or a sample. */
export function answerToolCall(
  call: ToolCall,
  reply: Reply,
  request: AnalyzedRequest,
  results: readonly SavedResult[],
): Answer {
  const read = analyzeCall(call, reply, request);
  // A dispatcher rejects invalid arguments, so that the model can retry.
  const rejection = read.via?.problems.length ? formatCallError(read.via.problems) : undefined;
  const savedText = rejection ? undefined : findSavedResult(results, read.call)?.text;
  const text = rejection ?? savedText ?? createMockResult(read, request);
  return {
    call,
    tools: [],
    addedTools: [],
    text,
    source: { from: savedText === undefined ? "sample" : "earlier", hash: hashText(text) },
  };
}

/**
 * An answer to each call of a reply, or undefined if `rankings` lacks the ranking of a search. No tool is loaded twice on a
 * branch, even by two searches in one reply.
 */
export function answerCalls(
  reply: Reply,
  read: AnalyzedRequest,
  method: Method,
  results: readonly SavedResult[],
  rankings: readonly Ranking[] = [],
): Answer[] | undefined {
  const returned = new Set(read.analysis.returned);
  const remaining = rankings.values();
  const answers: Answer[] = [];
  for (const call of reply.calls) {
    if (!isSearch(call, read.analysis.searchTool)) {
      answers.push(answerToolCall(call, reply, read, results));
      continue;
    }
    const ranking = remaining.next().value;
    if (!ranking) return undefined;
    const found = getFoundNames(ranking);
    const answer = answerSearch(method, call, found, read.scope.findable, returned);
    const text = (found.length === 0 && ranking.error) || answer.text;
    answers.push({ ...answer, text, source: { from: "search", ranking } });
    for (const name of found) returned.add(name);
  }
  return answers;
}
