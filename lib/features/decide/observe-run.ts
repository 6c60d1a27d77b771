import type { Assumptions } from "@/lib/core/cost/cost-settings";
import { getBranch } from "@/lib/core/run/branches";
import { getFirstHitRate } from "@/lib/core/run/count-step";
import { isTurn } from "@/lib/core/run/run";
import { isBilled, type RunSnapshot, type StepTokens, type StepView } from "@/lib/core/run/run-view";
import { computeMean, sumValues } from "@/lib/core/util/numbers";
import { isAgentRun } from "./call-frequencies";
import { DEFAULT_ASSUMPTIONS, type ModeledConversation, type ModeledSearch, type ModeledTurn } from "./conversation";
import type { ObservedSearch, SearchReplayer } from "./replay-search";
import type { TokenProfile } from "./token-profile";

/** The conversation observed in a run, and the assumption values derived from it. */
export interface RunObservation {
  conversation: ModeledConversation;
  observedAssumptions: Partial<Assumptions>;
  /** The number of turns that had a sample result, and so were given an assumed size. */
  samples: number;
  /** The profile, calibrated by the reported usage. */
  profile: TokenProfile;
  /** The cache hit rate of a recording's first request, if its reply reports one. */
  firstHitRate?: number;
}

type ObservedStep = StepView & { tokens: StepTokens; turnIndex: number; searches: ObservedSearch[] };

/** The output tokens that a turn spent on its searches. */
const getSearchOverhead = ({ output, everyTool }: StepTokens): number => output - (everyTool?.output ?? 0);

function getSearches({ calls, hosted, loaded }: StepView, tokens: StepTokens, next?: StepView): ObservedSearch[] {
  const all = hosted.map(({ query, found }): ObservedSearch => ({ by: "endpoint", queries: [query], names: found }));
  const searches = calls.filter((call) => call.kind === "search");
  // The searches of one reply share its request.
  if (searches.length > 0) {
    const matches = searches.flatMap((search) => search.matches.filter(({ state }) => state === "returned"));
    const names = matches.map(({ name }) => name);
    // Some clients answer a search with text, and load its matches through another item.
    if (names.length === 0 && next) names.push(...new Set(next.loaded).difference(new Set(loaded)));
    all.push({ by: "client", queries: searches.map(({ query }) => query.text), names });
  }
  return all.map((search) => ({ ...search, output: getSearchOverhead(tokens) / all.length || undefined }));
}

function measureHitRate(steps: readonly ObservedStep[]): number | undefined {
  const measured = steps.flatMap(({ tokens }) => (tokens.cacheReported ? tokens : []));
  const reusableTokens = sumValues(measured.map(({ reusable }) => reusable));
  const hitTokens = sumValues(measured.map(({ cached, reusable }) => Math.min(cached, reusable)));
  return reusableTokens > 0 ? hitTokens / reusableTokens : undefined;
}

/** `run` must have called a tool. `overrides` has the user's overrides. */
export async function observeRun(
  { run, view }: RunSnapshot,
  profile: TokenProfile,
  replaySearch: SearchReplayer,
  overrides: Partial<Assumptions>,
): Promise<RunObservation> {
  const [recorded, sentTurns] = [isAgentRun(run), getBranch(run).filter(isTurn)];
  const steps = view.steps.flatMap((step, turnIndex, all): ObservedStep[] => {
    const { tokens } = step;
    if (!tokens || !isBilled(step)) return [];
    return [{ ...step, tokens, turnIndex, searches: getSearches(step, tokens, all[turnIndex + 1]) }];
  });
  const meanSearchOutput = computeMean(steps.flatMap(({ searches }) => searches.flatMap(({ output }) => output ?? [])));
  const upFront = new Set(view.upFront);
  const getSearchOutput = (observedOutput?: number): number =>
    overrides.searchOutput ?? observedOutput ?? meanSearchOutput ?? DEFAULT_ASSUMPTIONS.searchOutput;

  const turns: ModeledTurn[] = [];
  const [pending, observedSearches]: [ObservedSearch[], ObservedSearch[]] = [[], []];
  const [calledTools, predictedTools] = [new Set<string>(), new Set<string>()];
  let [samples, userText] = [0, ""];
  /**
   * Removes and returns the searches since the last non-search turn. `first` are the tools called for the first time.
   */
  const takePendingSearches = (calls: string[], first: string[]): Promise<ModeledSearch[]> =>
    Array.fromAsync(pending.splice(0), async (search) => {
      const needed = calls.filter((name) => search.names.includes(name));
      return {
        observedSearcher: search.by,
        // A search that was made although the next called tool was up front is not saved by that tool being up front.
        requiredTools: needed.length > 0 ? needed : first.filter((name) => !upFront.has(name)),
        matches: await replaySearch(needed, userText, search),
        output: getSearchOutput(search.output),
      };
    });
  /** Predicts the search that tool `name` would need if it were not loaded before its first call. */
  async function predictSearch(name: string): Promise<ModeledSearch> {
    const matchingSearch = observedSearches.find(({ names }) => names.includes(name));
    const matches = await replaySearch([name], userText, matchingSearch);
    for (const { tool } of matches.client.ranked.slice(0, matches.client.limit)) predictedTools.add(tool);
    return { requiredTools: [name], matches, output: getSearchOutput() };
  }
  for (const [index, step] of steps.entries()) {
    const { everyTool, estimated } = step.tokens;
    userText = step.said.at(-1) ?? userText;
    pending.push(...step.searches);
    observedSearches.push(...step.searches);
    if (!everyTool) continue;
    const called = step.calls.filter((call) => call.kind === "tool");
    const calls = called.flatMap(({ call }) => (profile.tools.has(call.name) ? call.name : []));
    const first = [...new Set(calls)].filter((name) => !calledTools.has(name) && calledTools.add(name));
    const next = steps[index + 1]?.tokens.estimated;
    const sampled = !recorded && next !== undefined && called.some(({ from }) => from === "sample");
    const growth = next ? next.conversation - estimated.conversation - getSearchOverhead(step.tokens) : 0;
    samples += Number(sampled);
    const addedTokens = overrides.turnTokens ?? (sampled ? Math.max(growth, DEFAULT_ASSUMPTIONS.turnTokens) : growth);
    turns.push({
      searches: [...(await takePendingSearches(calls, first)), ...(await Array.fromAsync(first, predictSearch))],
      calls,
      output: everyTool.output,
      addedTokens,
    });
  }
  turns.at(-1)?.searches.push(...(await takePendingSearches([], [])));

  const loaded = new Set(observedSearches.flatMap(({ names }) => names));
  // The simulator's cache never misses and its latency is not meaningful, so both are measured on live turns only.
  const live = steps.filter(({ tokens }) => tokens.source === "reported");
  const liveSearches = live.filter(({ tokens }) => !tokens.everyTool);
  const { remainder = 0, scale = 1, severalPasses, cacheReported } = steps[0]?.tokens ?? {};
  const uncountedTokens = severalPasses ? 0 : Math.max(0, remainder) / scale;
  // A run without searches gives no data on what they load, so assume one search per called tool.
  const measurements = {
    searchMilliseconds: computeMean(
      liveSearches.flatMap((step) => sentTurns[step.turnIndex]?.response.milliseconds || []),
    ),
    cacheHitRate: measureHitRate((recorded ? steps : live).filter(({ turnIndex }) => turnIndex > 0)),
    requests: turns.length,
    searches: observedSearches.length || calledTools.size,
    toolsLoaded: loaded.size || predictedTools.size,
    turnTokens:
      samples > 0 ? undefined : computeMean(turns.slice(0, -1).map(({ addedTokens }) => Math.max(0, addedTokens))),
    searchOutput: meanSearchOutput,
  };
  return {
    conversation: { firstMessageTokens: profile.firstMessageTokens, turns },
    observedAssumptions: Object.fromEntries(Object.entries(measurements).filter(([, value]) => value !== undefined)),
    samples,
    profile: { ...profile, scale: steps.at(-1)?.tokens.scale ?? 1, system: profile.system + uncountedTokens },
    firstHitRate: recorded && cacheReported ? (getFirstHitRate(steps[0]?.tokens) ?? 0) : undefined,
  };
}
