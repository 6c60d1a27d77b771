import type { ToolUse } from "@/lib/core/diagnostics/unused-tools";
import { countChunkBytes, type RequestChunk } from "@/lib/core/json/chunks";
import { METHODS } from "@/lib/core/methods/methods";
import { createMemo } from "@/lib/core/util/create-memo";
import { LIMITS } from "@/lib/core/util/limits";
import { getBranch } from "./branches";
import type { ContentStore } from "./content-store";
import { countStepTokens, getFirstHitRate, getTurnUsage, type PreviousSteps } from "./count-step";
import { loadReplyHandlers, loadTurnProblemModule } from "./lazy-modules";
import { readBranch, type Branch, type RunContext } from "./read-branch";
import { getToolsChunk, hasDamagedPlaceholder } from "./request-chunks";
import { isRebuilt, isTurn, type Draft, type EncodedRequest, type Run } from "./run";
import { isBilled, type RunView, type StepView } from "./run-view";
import { withholdsTools } from "./search-scope";
import { getLoadedToolNames, type TurnAnalysis } from "./turn-analysis";

/** For the last 8 runs, the latest `StepView` of each step, by key. */
const stepViewMemo = createMemo<Map<string, StepView>>(8);
/** Stored outside the `StepView`, since it may list thousands of tools. */
const toolUseByStep = new WeakMap<StepView, ToolUse | undefined>();

const getUserMessages = (step: TurnAnalysis | undefined): string[] =>
  step?.read?.analysis.view.items.flatMap((item) => (item.kind === "user" ? item.text : [])) ?? [];

async function getPreviousSteps(branch: Branch, before: readonly StepView[]): Promise<PreviousSteps> {
  const lastCountedIndex = before.findLastIndex(({ tokens }) => tokens);
  const tokens = before[lastCountedIndex]?.tokens;
  const everyTool = before.findLastIndex(({ tokens }) => tokens?.everyTool);
  return {
    lastCounted: tokens && { step: await branch.getStep(lastCountedIndex), tokens },
    everyTool: everyTool < 0 ? undefined : await branch.getStep(everyTool),
    firstHitRate: getFirstHitRate(before.find((step) => step.tokens && isBilled(step))?.tokens),
  };
}

/** The step that comes after `before`. */
async function buildStepView(branch: Branch, before: readonly StepView[], key: string): Promise<StepView> {
  const turnIndex = before.length;
  const isLast = turnIndex === branch.keys.length - 1;
  const previous = turnIndex > 0 ? await branch.getStep(turnIndex - 1) : undefined;
  const step = await branch.getStep(turnIndex);
  const following = isLast ? undefined : await branch.getStep(turnIndex + 1);
  const { request, target, invalid, read, sent } = step;
  const { body, view } = read?.analysis ?? {};
  const loaded = read ? getLoadedToolNames(read) : [];
  const previouslyLoaded = new Set(before.at(-1)?.loaded);
  const addedTools = METHODS[branch.run.setup.method].selectAddedTools(turnIndex > 0 ? loaded : []);
  const tokens = countStepTokens(step, await getPreviousSteps(branch, before), branch.run.baseline);
  const replyHandlers = sent && (await loadReplyHandlers());
  const problemModule = step.counter && (await loadTurnProblemModule());
  const checked = problemModule?.createTurnContext({ step, previous, following, usage: getTurnUsage(step, previous) });
  const stepView: StepView = {
    key,
    target,
    state: sent ? "sent" : branch.next ? "next" : "edited",
    invalid,
    damaged: !sent && hasDamagedPlaceholder(request, body),
    bytes: countChunkBytes(request),
    toolCount: view?.tools.length ?? 0,
    deferredCount: view?.tools.filter(({ deferred }) => deferred).length ?? 0,
    loaded,
    joined: addedTools.filter((name) => !previouslyLoaded.has(name)),
    said: getUserMessages(step).slice(getUserMessages(previous).length),
    notes: sent ? [] : (branch.next?.notes ?? []),
    reply: sent?.reply,
    hosted: replyHandlers?.describeHostedSearches(step) ?? [],
    calls: replyHandlers?.describeCalls(step, following, branch.run) ?? [],
    outcome: sent && replyHandlers?.classifyOutcome(sent, read, before),
    problems:
      (checked && problemModule?.findTurnProblems({ ...checked, skipsCatalog: true }, before.at(-1)?.problems)) ?? [],
    tokens: tokens && isRebuilt(previous?.sent?.turn) ? { ...tokens, intact: true } : tokens,
  };
  toolUseByStep.set(stepView, sent && checked && problemModule?.getToolUse(checked));
  return stepView;
}

async function findUnusedToolProblems(run: Run, steps: readonly StepView[]): Promise<RunView["unusedTools"]> {
  const turns = getBranch(run).filter(isTurn);
  const last = steps[turns.length - 1];
  const answered = last?.reply?.stop === "end" && last.calls.length === 0 && !last.outcome;
  if (!last?.tokens || !(answered || turns.at(-1)?.recorded === "traffic")) return [];
  return (await loadTurnProblemModule()).findUnusedToolProblems(steps.map((step) => toolUseByStep.get(step)));
}

/** Traffic names only the tools that were found, so a catalog with no others has not been attached. */
async function lacksCatalog(branch: Branch): Promise<boolean> {
  const last = getBranch(branch.run).findLastIndex((node) => isTurn(node) && node.recorded === "traffic");
  const { read } = last < 0 ? {} : await branch.getStep(last);
  if (!read || !withholdsTools(read)) return false;
  const { returned, visibility, view } = read.analysis;
  const declared = new Set(view.tools.map(({ name }) => name));
  return [...read.scope.findable.keys()].every(
    (name) => returned.has(name) || declared.has(name) || visibility.getPlacement(name),
  );
}

/** A step's view is rebuilt only if the step, or the request that holds its results, has changed. */
export async function buildBranchView(contentStore: ContentStore, branch: Branch): Promise<RunView> {
  const { run, keys, next } = branch;
  const cachedViews = stepViewMemo(run.id, () => new Map());
  const nodes = getBranch(run);
  const searched = new Set<Draft | undefined>(run.turns.filter(({ rankings }) => rankings));
  const steps: StepView[] = [];
  for (const [turnIndex, stepKey] of keys.entries()) {
    const key = `${stepKey} ${keys[turnIndex + 1]} ${run.baseline?.at} ${searched.has(nodes[turnIndex])}`;
    steps.push(cachedViews.get(key) ?? (await buildStepView(branch, steps, key)));
  }
  cachedViews.clear();
  for (const step of steps) cachedViews.set(step.key, step);

  const { read, target, counter } = await branch.getStep(
    Math.max(
      0,
      steps.findLastIndex(({ invalid }) => !invalid),
    ),
  );
  const { byName } = contentStore.getCatalog(run.setup.catalog);
  const upFront = read?.analysis.view.tools.flatMap(({ name }) =>
    byName.has(name) && !read.scope.findable.has(name) ? name : [],
  );
  return {
    steps,
    target,
    upFront: upFront ?? run.setup.upFront,
    defers: (read?.scope.findable.size ?? 0) > 0,
    partialCatalog: await lacksCatalog(branch),
    unusedTools: await findUnusedToolProblems(run, steps),
    counted: counter !== undefined,
    next: next && withoutLongTools(branch.encodeRequest(keys.length - 1, next.request), next.request),
  };
}

/** Only a first request brings new tools, and they can be declared again from its setup when they are needed. */
function withoutLongTools(written: EncodedRequest, request: readonly RequestChunk[]): EncodedRequest {
  const tools = getToolsChunk(request);
  if (!tools || tools.text.length <= LIMITS.editorCharacters) return written;
  return { ...written, texts: Object.fromEntries(Object.entries(written.texts).filter(([id]) => id !== tools.id)) };
}

/** Builds the view of the run's active branch. If `counting` is false, it has no token counts. */
export async function buildRunView(
  contentStore: ContentStore,
  run: Run,
  context: RunContext,
  counting = true,
): Promise<RunView> {
  return buildBranchView(contentStore, await readBranch(contentStore, run, context, counting));
}
