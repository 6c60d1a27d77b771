import { projectUsage, type PromptSize } from "@/lib/core/cache/project-usage";
import type { EstimatedUsage } from "@/lib/core/cache/token-usage";
import { sumUsage, type UsageTotals } from "@/lib/core/cost/usage-totals";
import type { Method, SearchBilling } from "@/lib/core/methods/method";
import { METHODS } from "@/lib/core/methods/methods";
import { TEMPLATES } from "@/lib/core/prompt/templates";
import { readsFlag } from "@/lib/core/providers/target";
import type { Setup } from "@/lib/core/run/setup";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { INDEX_BUDGET, type IndexLevel } from "@/lib/core/surfaces/tool-index";
import { sumValues } from "@/lib/core/util/numbers";
import type { ModeledConversation, ModeledSearch } from "./conversation";
import type { ListingTokens, TokenProfile, ToolTokenCounts } from "./token-profile";

/** A deferral configuration. Where a plan is undefined, every tool is sent. */
export type DeferralChoice = Pick<Setup, "method" | "upFront" | "index">;

export interface PredictedUsage extends UsageTotals {
  /** The number of searches, whether or not each is a separate request. */
  searches: number;
  maxPromptTokens: number;
  level: IndexLevel;
  indexTokens: number;
}

function countListingTokens(
  { fixed, perTool, excess }: ListingTokens,
  upFront: string[],
  deferredCount: number,
): number {
  return fixed + perTool * deferredCount - sumValues(upFront.map((name) => excess?.get(name) ?? 0));
}

function resolveIndexLevel({ index, target }: TokenProfile, plan: DeferralChoice, deferredCount: number): IndexLevel {
  if (plan.index !== "auto") return plan.index;
  const levels = METHODS[plan.method].getIndexLevels(SURFACES[target.surface]);
  return (
    levels.find((level) => countListingTokens(index[level], plan.upFront, deferredCount) <= INDEX_BUDGET) ?? "none"
  );
}

/**
 * Simulates `conversation` under `plan`, request by request. `toolCount` simulates a catalog with more or fewer deferred
 * tools of the same mean size.
 */
export function predictConversationUsage(
  profile: TokenProfile,
  conversation: ModeledConversation,
  plan?: DeferralChoice,
  toolCount = profile.tools.size,
): PredictedUsage {
  const { target, tools, scale } = profile;
  const { frame } = TEMPLATES[target.family];
  const upFront = new Set(plan?.upFront.filter((name) => tools.has(name)));
  const upFrontTokens = sumValues([...upFront].map((name) => tools.get(name) ?? 0));
  const count = toolCount - upFront.size;
  const schemas = count && (count * (profile.total - upFrontTokens)) / (tools.size - upFront.size);

  const method = plan && METHODS[plan.method];
  const level = plan ? resolveIndexLevel(profile, plan, count) : "none";
  const indexTokens = countListingTokens(profile.index[level], [...upFront], count);
  const listing = countListingTokens(profile.listed, [...upFront], count);
  const flagged = { isFlagRead: readsFlag(target), schemas, listing };
  const deferred = method?.predictDeferredTools(flagged, SURFACES[target.surface]);
  const toolTokens = upFrontTokens + (plan ? profile.searchToolTokens[plan.method] : 0) + (deferred?.tokens ?? schemas);
  const system = profile.system + indexTokens;
  const size: PromptSize = { tools: profile.preamble + toolTokens, system, history: conversation.firstMessageTokens };

  const requestUsages: EstimatedUsage[] = [];
  const loaded = new Set<string>();
  let [unloadedTokens, searches, passCount, pendingOutput] = [schemas, 0, 0, 0];
  let previous: PromptSize | undefined;
  /** The prompt before the server added to it, which is all that it caches. */
  let sent: PromptSize | undefined;
  function addRequest(output: number): void {
    requestUsages.push(projectUsage(profile, previous, size, output + pendingOutput));
    [previous, sent, pendingOutput] = [sent ?? { ...size }, undefined, 0];
  }
  const billing: SearchBilling = {
    addRequest,
    addPass(output) {
      addRequest(output);
      passCount++;
    },
    addOutput(output) {
      sent ??= { ...size };
      pendingOutput += output;
    },
  };
  function addSearch(search: ModeledSearch, { searcher, billSearch, countResultTokens }: Method): void {
    const { requiredTools, observedSearcher, isImplicit, matches, output } = search;
    const isAvailable = (name: string): boolean =>
      upFront.has(name) || (observedSearcher !== searcher && loaded.has(name));
    if (requiredTools.length > 0 && requiredTools.every(isAvailable)) return;
    if (!isImplicit) {
      billSearch(billing, output, target);
      searches++;
      size.history += output / scale + frame.result;
    }
    const { ranked, limit } = matches[searcher];
    const found = ranked.filter(({ tool }) => !upFront.has(tool)).slice(0, limit);
    const newMatches = found.filter(({ tool }) => !loaded.has(tool) && loaded.add(tool));
    const sumTokens = (key: keyof ToolTokenCounts): number =>
      sumValues(newMatches.map(({ tokenCounts }) => tokenCounts[key]));
    // No search loads more than is deferred.
    const fraction = Math.min(1, unloadedTokens / (sumTokens("schema") || 1));
    const countShare = (key: keyof ToolTokenCounts): number => fraction * sumTokens(key);
    const matchTokens = { schema: countShare("schema"), name: countShare("name"), text: countShare("text") };
    const added = countResultTokens(matchTokens, frame.load ?? 0);
    unloadedTokens -= matchTokens.schema;
    size.tools += added.tools;
    size.history += added.history;
  }

  for (const turn of conversation.turns) {
    if (method && deferred?.needsSearch) for (const search of turn.searches) addSearch(search, method);
    const callOverhead = (method?.callOverheadTokens ?? 0) * turn.calls.filter((name) => !upFront.has(name)).length;
    addRequest(turn.output + callOverhead);
    size.history = Math.max(0, size.history + turn.addedTokens + callOverhead);
  }
  const maxPromptTokens = requestUsages.reduce((max, { prompt }) => Math.max(max, prompt), 0);
  return {
    ...sumUsage(requestUsages),
    level,
    indexTokens,
    requests: requestUsages.length - passCount,
    searches,
    maxPromptTokens,
  };
}
