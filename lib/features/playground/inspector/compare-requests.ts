import { computeCacheLoss, getReportedRead, readsMarkedPrefix, type CacheLoss } from "@/lib/core/cache/cache-loss";
import { computeCacheUsage } from "@/lib/core/cache/cache-model";
import { getCachePrompt, getReportedUsage, predictUsage } from "@/lib/core/cache/predict-usage";
import { joinChunks } from "@/lib/core/json/chunks";
import { getBlockTitle, type Prompt } from "@/lib/core/prompt/build-prompt";
import type { Counter } from "@/lib/core/prompt/counter";
import type { PromptBlock } from "@/lib/core/prompt/provider-blocks";
import { getPrompt, type RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import { getModelName } from "@/lib/core/providers/providers";
import { getBranch } from "@/lib/core/run/branches";
import type { ContentStore } from "@/lib/core/run/content-store";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { abridgeRequests } from "./abridge-requests";
import { readInspectedTurn, type InspectedTurn } from "./inspected-turn";

export interface CacheImpact {
  intact: boolean;
  /** Whether the figures come from the reply's usage, as opposed to the cache model. */
  reported: boolean;
  /** `lead` states the effect on the cache and `rest` its size. */
  lead: string;
  rest: string;
  /** The tools that just one of the two has loaded. */
  loadedOnly: { before: string[]; after: string[] };
}

export interface RequestComparison {
  /** The two texts to compare. What is the same in both may be left out. */
  before: string;
  after: string;
  /** Whether the requests are the same, byte for byte. */
  same: boolean;
  /** Absent where either is not JSON. */
  verdict?: CacheImpact;
}

interface AnalysisWithCounter {
  analysis: RequestAnalysis;
  counter: Counter;
}

function describeBreakLocation(old: PromptBlock, block: PromptBlock | undefined): string {
  if (old.path.length === 0) return "the very start, because the reasoning effort, thinking or speed differs";
  if (old.kind === "system" && block?.kind !== "system")
    return `the ${getBlockTitle(old).toLowerCase()}, which is gone`;
  // Where one prompt has a schema that the other lacks, that schema is the cause.
  const cause = block && (block.kind === "tool" || old.kind !== "tool") && block.path.length > 0 ? block : old;
  const where = cause.path.length > 1 && cause.kind !== "tool" ? ` (${cause.path.slice(0, 2).join(".")})` : "";
  if (cause.kind !== "tool") return `the ${getBlockTitle(cause).toLowerCase()}${where}`;
  const names = old.kind === "tool" && old !== cause && getBlockTitle(old) !== getBlockTitle(cause);
  const kind = cause.segment === "loaded" ? "loaded" : "up-front";
  return `the ${kind} schema of ${getBlockTitle(cause)}${names ? `, which takes the place of ${getBlockTitle(old)}` : ""}`;
}

const LOSS_LEADS = {
  unmarked: "The request has no cache_control, so nothing is cached.",
  "out-of-range": "No breakpoint reaches the cached prefix.",
  expired: "The cache expired.",
  unknown: "The cache missed, and no change of the prompt explains it.",
};

function describeCacheEffect(
  previous: RequestAnalysis,
  next: RequestAnalysis,
  loss: CacheLoss | undefined,
  counter: Counter,
): Pick<CacheImpact, "intact" | "lead"> {
  if (loss && loss.cause !== "changed") return { intact: false, lead: LOSS_LEADS[loss.cause] };
  const [from, to] = [previous, next].map(({ target }) => getModelName(target.model));
  if (from !== to) return { intact: false, lead: `The model differs: ${from} and ${to} share no cache.` };
  const [before, after] = [getCachePrompt(previous, counter), getCachePrompt(next, counter)];
  const { breaksAt = Infinity } = computeCacheUsage(before, after, counter);
  const [old, block] = [before.blocks[breaksAt], after.blocks[breaksAt]];
  if (!old) return { intact: true, lead: "The earlier prompt is intact." };
  if (!block && old.kind !== "tool") return { intact: true, lead: "This prompt is the start of the other." };
  const location = describeBreakLocation(old, block);
  const isHarmless = getReportedRead(previous, next) !== undefined || readsMarkedPrefix(previous, next, counter);
  return loss || !isHarmless
    ? { intact: false, lead: `The cached prefix breaks at ${location}.` }
    : { intact: true, lead: `The prompts differ at ${location}, and no cached tokens are lost.` };
}

function computeCacheImpact(first: AnalysisWithCounter, current: AnalysisWithCounter): CacheImpact {
  const { counter } = current;
  const [previousPrompt, nextPrompt] = [getPrompt(first.analysis, first.counter), getPrompt(current.analysis, counter)];
  const getLoadedNames = ({ blocks }: Prompt): string[] =>
    blocks.filter(({ segment }) => segment === "loaded").map(getBlockTitle);
  const getExclusiveNames = (a: Prompt, b: Prompt): string[] =>
    getLoadedNames(a).filter((name) => !getLoadedNames(b).includes(name));
  const loadedOnly = {
    before: getExclusiveNames(previousPrompt, nextPrompt),
    after: getExclusiveNames(nextPrompt, previousPrompt),
  };
  const [previous, next] = [first.analysis, current.analysis];
  const reported = getReportedRead(previous, next) !== undefined;
  const loss = computeCacheLoss(previous, next, counter);
  const { prompt, cached } = (reported && getReportedUsage(next)) || predictUsage(previous, next, counter);
  const amount = cached > 0 ? `${reported ? "" : "About "}${formatCount(cached)}` : "None";
  const share = `${amount} of this prompt's ${formatCount(prompt)} tokens ${reported ? "came" : "can come"} from the cache.`;
  const rest = loss
    ? `That costs ${loss.reported ? "" : "about "}${formatPlural(loss.tokens, "token")}. ${share}`
    : share;
  return { ...describeCacheEffect(previous, next, loss, counter), reported, rest, loadedOnly };
}

/**
 * Compares `next` with `previous`: the texts to show as a diff, and the effect of the difference on the prefix cache.
 */
export async function compareRequests(
  contentStore: ContentStore,
  previous: InspectedTurn,
  next: InspectedTurn,
): Promise<RequestComparison> {
  const old = await readInspectedTurn(contentStore, { ...previous, counting: true });
  const current = await readInspectedTurn(contentStore, { ...next, counting: true });
  const [before, after] = abridgeRequests(old.request, current.request);
  const same = before === after && joinChunks(old.request) === joinChunks(current.request);
  // Reported usage is evidence only about the request that preceded this one.
  const isParent = getBranch(next.run)[next.turnIndex - 1]?.id === getBranch(previous.run)[previous.turnIndex]?.id;
  const [first, second] = [old, current].map(
    ({ read, counter }) =>
      read && counter && { analysis: isParent ? read.analysis : { ...read.analysis, delivery: undefined }, counter },
  );
  return { before, after, same, verdict: first && second && computeCacheImpact(first, second) };
}
