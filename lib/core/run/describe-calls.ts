import { getResultToolNames } from "@/lib/core/methods/client-loading";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { findResult, getReturnedToolNames } from "@/lib/core/surfaces/pair-calls";
import type { ResultItem } from "@/lib/core/surfaces/request-view";
import { extractSearchQuery, isSearch } from "@/lib/core/surfaces/search-tool";
import { hashText } from "@/lib/core/util/ids";
import { analyzeCall, findCalledTool, type CallAnalysis } from "./read-call";
import type { Ranking, ResultSource, Run } from "./run";
import type { CallView, MatchView, StepView, ToolCallView } from "./run-view";
import { createSampleResult } from "./sample-result";
import type { TurnAnalysis } from "./turn-analysis";

function describeToolCall(
  read: CallAnalysis,
  result: string | undefined,
  resultSource: ResultSource | undefined,
): ToolCallView {
  const origin =
    resultSource && resultSource.from !== "search"
      ? resultSource
      : { from: "sample" as const, hash: hashText(createSampleResult(read.call)) };
  const from = result !== undefined && hashText(result) === origin.hash ? origin.from : "written";
  return { ...read, kind: "tool", result, from };
}

function describeMatches(
  ranked: Ranking["matches"],
  result: ResultItem | undefined,
  analysis: RequestAnalysis,
  countToolTokens: (name: string) => number | undefined,
): MatchView[] {
  const returned = new Set(getResultToolNames(analysis, result));
  const misnamed = new Set(result?.references.flatMap((reference) => reference.misnamed?.name ?? []));
  const names = new Set(ranked.map(({ name }) => name));
  const added = [...new Set([...returned, ...misnamed])].flatMap((name) =>
    names.has(name) ? [] : { name, score: 0, why: [] },
  );
  const getMatchState = (name: string): MatchView["state"] =>
    returned.has(name)
      ? "returned"
      : misnamed.has(name)
        ? "misnamed"
        : analysis.returned.has(name)
          ? "already"
          : "left";
  return [...ranked, ...added].map((match) => ({
    ...match,
    state: getMatchState(match.name),
    tokens: countToolTokens(match.name),
  }));
}

/** A turn's calls, with the results that the following request really holds, hand edits included. */
export function describeCalls(
  { sent, read, counter }: TurnAnalysis,
  following: TurnAnalysis | undefined,
  run: Run,
): CallView[] {
  if (!read || sent?.reply.stop !== "end") return [];
  const { analysis, scope } = read;
  const nextAnalysis = following?.read?.analysis;
  const countToolTokens = (name: string): number | undefined => {
    const tool = scope.findable.get(name);
    return tool && counter?.tool(tool).tokens;
  };
  const rankings = run.turns.findLast(({ id }) => id === sent.turn.id)?.rankings?.values();
  return sent.reply.calls.map((call, index): CallView => {
    const [result, resultSource] = [findResult(nextAnalysis?.view, call), following?.results?.[index]];
    if (!isSearch(call, analysis.searchTool)) {
      const tool = describeToolCall(analyzeCall(call, sent.reply, read), result?.text, resultSource);
      const { server, serverId, edits } = findCalledTool(tool.call, read) ?? {};
      return { ...tool, server, serverId, edits };
    }
    const unsent = rankings?.next().value;
    const ranking = resultSource?.from === "search" ? resultSource.ranking : unsent;
    const matches = describeMatches(ranking?.matches ?? [], result, nextAnalysis ?? analysis, countToolTokens);
    return {
      ...ranking,
      kind: "search",
      // An agent's own search has a result but no ranking.
      pending: !ranking && (!following || run.search !== undefined),
      call,
      query: extractSearchQuery(call.arguments, analysis.view),
      matches,
      result: result?.text,
    };
  });
}

export function describeHostedSearches({ sent, read }: TurnAnalysis): StepView["hosted"] {
  if (!sent || !read) return [];
  const searches = sent.reply.hosted?.filter(({ call }) => isSearch(call, read.analysis.searchTool)) ?? [];
  return searches.map(({ call, result }) => {
    const { text, from } = extractSearchQuery(call.arguments, read.analysis.view);
    return { query: from === "conversation" ? "" : text, found: getReturnedToolNames(result) };
  });
}
