import { contentStore } from "@/lib/browser/worker/shared-content-store";
import { summarizeTool, type ToolSummary } from "@/lib/core/catalog/tool";
import { getChunkTexts, type ChunkDelta, type TextsById } from "@/lib/core/json/chunks";
import { METHODS } from "@/lib/core/methods/methods";
import { loadCounter } from "@/lib/core/prompt/counter";
import type { Family } from "@/lib/core/providers/provider";
import { getModelFamily } from "@/lib/core/providers/providers";
import { findTurnIndexAfter, hasChunkIds } from "@/lib/core/run/branches";
import { buildBranchView } from "@/lib/core/run/build-run-view";
import { declareTools } from "@/lib/core/run/declare-tools";
import { editRequest, type RequestEdit } from "@/lib/core/run/edit-request";
import { loadReplyHandlers, loadTurnProblemModule } from "@/lib/core/run/lazy-modules";
import { resolveIndexLevel } from "@/lib/core/run/next-request";
import { readBranch, type Branch, type RunContext } from "@/lib/core/run/read-branch";
import type { EncodedRequest, Run, Ranking } from "@/lib/core/run/run";
import type { RunView, StepView } from "@/lib/core/run/run-view";
import { getCachedSearch } from "@/lib/core/run/search-scope";
import type { Setup } from "@/lib/core/run/setup";
import { writeResult, type ExternalResult } from "@/lib/core/run/write-result";
import type { SearchUrl } from "@/lib/core/search/external/fetch-external-ranking";
import { getLexicalStrategy, type Strategy } from "@/lib/core/search/settings";
import { readReply } from "@/lib/core/surfaces/read-reply";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { INDEX_LEVELS, writeToolIndex, type IndexLevel } from "@/lib/core/surfaces/tool-index";
import type { Result } from "@/lib/core/util/result";

export interface IndexCosts {
  /** The level that "auto" gives. */
  automatic: IndexLevel;
  tokens: Record<IndexLevel, number>;
}

/** Up to this many tools are counted without a pause that anyone would notice. */
const MAX_EAGER_COUNT_TOOLS = 400;
const SLICE_MILLISECONDS = 60;

let vocabularyLoaded = false;

/** Omits token counts until they are available immediately, so that stepping never waits for them. */
function readAvailableBranch(run: Run, context: RunContext, catalogCounted: boolean): Promise<Branch> {
  const quick = vocabularyLoaded && contentStore.getCatalog(run.setup.catalog).tools.length <= MAX_EAGER_COUNT_TOOLS;
  return readBranch(contentStore, run, context, catalogCounted || quick);
}

/** A step whose key is in `cachedKeys` is returned as that key alone, so that only new steps are transferred. */
export async function getRunViewUpdate(
  run: Run,
  context: RunContext,
  catalogCounted: boolean,
  cachedKeys: string[],
): Promise<Omit<RunView, "steps"> & { steps: (StepView | string)[] }> {
  const view = await buildBranchView(contentStore, await readAvailableBranch(run, context, catalogCounted));
  const cachedKeySet = new Set(cachedKeys);
  return { ...view, steps: view.steps.map((step) => (cachedKeySet.has(step.key) ? step.key : step)) };
}

/** Runs the searches of the turn at `turnIndex`, through `url` if there is one. */
export async function searchTurn(
  run: Run,
  context: RunContext,
  counting: boolean,
  turnIndex: number,
  url?: SearchUrl,
): Promise<Result<Ranking[]>> {
  const branch = await readBranch(contentStore, run, context, counting);
  const embed =
    context.search.strategy === "hybrid"
      ? (await import("@/lib/browser/worker/server-embedder")).embedOnServer
      : undefined;
  return (await loadReplyHandlers()).runTurnSearches(await branch.getStep(turnIndex), run, {
    ...context.search,
    url,
    embed,
  });
}

export function listTools(catalogId: string): ToolSummary[] {
  return contentStore.getCatalog(catalogId).tools.map(summarizeTool);
}

/**
 * The token counts of the tools from `start` that can be counted in `SLICE_MILLISECONDS`, so that other jobs are not
 * blocked.
 */
export async function countToolTokens(catalogId: string, family: Family, start: number): Promise<number[]> {
  const [counter] = await Promise.all([loadCounter(family), loadTurnProblemModule()]);
  vocabularyLoaded = true;
  const catalog = contentStore.getCatalog(catalogId);
  const deadline = performance.now() + SLICE_MILLISECONDS;
  const tokenCounts: number[] = [];
  for (const tool of catalog.tools.slice(start)) {
    tokenCounts.push(counter.tool(tool).tokens);
    if (performance.now() > deadline) break;
  }
  return tokenCounts;
}

export async function computeIndexCosts(setup: Setup): Promise<IndexCosts> {
  const counter = await loadCounter(getModelFamily(setup.model));
  const { deferred, searchName } = declareTools(contentStore, setup);
  const costs = INDEX_LEVELS.map((level) => [level, counter.text(writeToolIndex(deferred, level, searchName))]);
  const automatic = resolveIndexLevel(contentStore, { ...setup, index: "auto" });
  return { automatic, tokens: Object.fromEntries(costs) as IndexCosts["tokens"] };
}

/** Preloads the code that parses replies and, with `strategy`, that search strategy. */
export async function prepareStep(strategy?: Strategy): Promise<void> {
  await Promise.all([loadReplyHandlers(), strategy && getCachedSearch([], getLexicalStrategy(strategy))]);
}

/** Loads what counting the tokens of `family` needs. Resolves once no download is pending, even if one failed. */
export async function prepareCounter(family: Family): Promise<void> {
  await Promise.allSettled([loadCounter(family), loadTurnProblemModule()]);
}

/** Builds the search index ahead of the first search. */
export async function prepareSearch(catalogId: string, strategy: Strategy): Promise<void> {
  await getCachedSearch(contentStore.getCatalog(catalogId).tools, getLexicalStrategy(strategy));
}

/** The `tools` of a setup's first request, which the run view omits when they are long. */
export function getDeclaredToolTexts(setup: Setup): TextsById {
  const { tools } = declareTools(contentStore, setup);
  return getChunkTexts(tools ? [contentStore.intern(tools)] : []);
}

/** Applies `change` to the request after turn `parentId`. Returns undefined if nothing changes. */
export async function applyRequestEdit(
  run: Run,
  context: RunContext,
  catalogCounted: boolean,
  parentId: string | null,
  change: RequestEdit,
): Promise<EncodedRequest | undefined> {
  const branch = await readAvailableBranch(run, context, catalogCounted);
  const turnIndex = findTurnIndexAfter(run, parentId);
  if (turnIndex === undefined || turnIndex >= branch.keys.length) return undefined;
  const step = await branch.getStep(turnIndex);
  const edited = editRequest(step, METHODS[run.setup.method], change);
  const same = edited.length === step.request.length && edited.every(({ id }, index) => id === step.request[index]?.id);
  return same ? undefined : branch.encodeRequest(turnIndex, edited);
}

/** The request after a turn, with a tool's result or the sample for one of its calls. */
export async function applyToolResult(
  run: Run,
  context: RunContext,
  parentId: string | null,
  toolResult: ExternalResult,
): Promise<EncodedRequest | undefined> {
  const turnIndex = findTurnIndexAfter(run, parentId);
  return turnIndex ? writeResult(await readAvailableBranch(run, context, false), turnIndex, toolResult) : undefined;
}

/** Whether `request` equals the request that would follow turn `parentId` without edits. */
export async function isComputedRequest(
  run: Run,
  context: RunContext,
  catalogCounted: boolean,
  parentId: string | null,
  request: ChunkDelta,
): Promise<boolean> {
  const { next } = await readAvailableBranch({ ...run, leaf: parentId }, context, catalogCounted);
  return (
    next !== undefined &&
    hasChunkIds(
      run,
      parentId,
      request,
      next.request.map(({ id }) => id),
    )
  );
}

export function readStream(surface: SurfaceId, body: string): Reply {
  return readReply(surface, { status: 200, body, streamed: true });
}
