import { fixRequest } from "@/lib/core/diagnostics/check-request";
import { findRejectionProblem } from "@/lib/core/diagnostics/failure-rules";
import { appliesToProvider, type Problem } from "@/lib/core/diagnostics/problem";
import { findRequestProblems } from "@/lib/core/diagnostics/request-problems";
import type { CheckContext } from "@/lib/core/diagnostics/rules";
import type { RequestChunk } from "@/lib/core/json/chunks";
import { applySplices } from "@/lib/core/json/rewrites";
import { createLocator } from "@/lib/core/json/scan";
import { toPointer } from "@/lib/core/json/value";
import { analyzeRequest } from "@/lib/core/prompt/request-analysis";
import type { ProviderId } from "@/lib/core/providers/providers";
import type { ProbedSupport } from "@/lib/core/providers/support";
import { createTarget } from "@/lib/core/providers/target";
import { createTurnContext } from "@/lib/core/run/check-turn";
import type { ContentStore } from "@/lib/core/run/content-store";
import { getTurnUsage } from "@/lib/core/run/count-step";
import { readBranch } from "@/lib/core/run/read-branch";
import { formatToolsPlaceholder, getToolsChunk } from "@/lib/core/run/request-chunks";
import type { EncodedRequest } from "@/lib/core/run/run";
import type { TurnAnalysis } from "@/lib/core/run/turn-analysis";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { formatPlural } from "@/lib/core/util/numbers";
import { createCollapsedPathMapper } from "./editor-placeholders";
import { rewriteInspectedRequest, type InspectedTurn } from "./inspected-turn";
import { findNewPaths, getMarkedSpan, toTextRange, type TextRange } from "./text-ranges";

/** A problem with what the inspector needs to list it. */
export interface ListedProblem extends Problem {
  /** Unique among the request's problems. */
  key: string;
  /** Whether it matters only to other providers. */
  elsewhere: boolean;
  /** How many problems of its rule can be fixed at once. */
  alike: number;
}

export interface LocatedProblem extends ListedProblem {
  range: TextRange;
  /** Whether it is in the collapsed history, in which case `range` is the placeholder's. */
  folded: boolean;
}

/** One problem, or every problem of a rule. */
export type ProblemSelector = { key: string } | { rule: string };

export interface Inspection {
  /** The provider whose rules were applied. */
  provider: ProviderId;
  /** The most severe problems of each kind; `counts` has the totals. */
  problems: LocatedProblem[];
  counts: { protocol: number; catalog: number; elsewhere: number };
  newLines: TextRange[];
  tools?: { range: TextRange; summary: string; sameAsBefore: boolean; placeholder: boolean };
}

/** More markers than this would be unreadable and slow to render. */
const MAX_MARKERS = 200;

/**
 * Uses only the message's first sentence: the rest has token counts, which are absent until the vocabulary has loaded.
 */
const getProblemKey = ({ rule, path, message }: Problem): string =>
  `${rule} ${toPointer(path)} ${message.split(". ")[0]?.replace(/\.$/, "")}`;

interface CheckInput {
  checked: CheckContext;
  request: readonly RequestChunk[];
  before?: readonly RequestChunk[];
}

function applyProviderRules(step: TurnAnalysis, provider: ProviderId | undefined): TurnAnalysis {
  if (!step.read || !provider || provider === step.target.provider) return step;
  const { body, view, target, searchTool, delivery } = step.read.analysis;
  const analysis = analyzeRequest(
    body,
    view,
    createTarget(target.model, target.surface, { provider }),
    searchTool?.name,
  );
  return { ...step, read: { ...step.read, analysis: { ...analysis, delivery } } };
}

/** `rulesProvider` overrides the turn's provider. Returns undefined if the request is not JSON. */
async function prepareCheckInput(
  contentStore: ContentStore,
  { run, context, turnIndex, counting }: InspectedTurn,
  rulesProvider?: ProviderId,
): Promise<CheckInput | undefined> {
  const branch = await readBranch(contentStore, run, context, counting);
  const getStep = async (index: number): Promise<TurnAnalysis | undefined> =>
    index in branch.keys ? applyProviderRules(await branch.getStep(index), rulesProvider) : undefined;
  const [previous, step, following] = [
    await getStep(turnIndex - 1),
    await getStep(turnIndex),
    await getStep(turnIndex + 1),
  ];
  const checked = step && createTurnContext({ step, previous, following, usage: getTurnUsage(step, previous) });
  const catalog = contentStore.getCatalog(run.setup.catalog).byName;
  return checked && { checked: { ...checked, catalog }, request: step.request, before: previous?.request };
}

function createProblemMapper(provider: ProviderId, all: Problem[]): (problem: Problem) => ListedProblem {
  const fixable = new Map<string, number>();
  for (const { rule, splices = [] } of all) fixable.set(rule, (fixable.get(rule) ?? 0) + splices.length);
  return (problem) => ({
    ...problem,
    // Functions cannot be cloned for the page.
    splice: undefined,
    splices: undefined,
    key: getProblemKey(problem),
    elsewhere: !appliesToProvider(provider, problem),
    alike: fixable.get(problem.rule) ?? 0,
  });
}

/**
 * Computes the Request tab's markers in `text`, the request as the editor shows it. Returns undefined if the request is
 * not JSON.
 */
export async function inspectRequest(
  contentStore: ContentStore,
  inspected: InspectedTurn,
  text: string,
  rulesProvider?: ProviderId,
): Promise<Inspection | undefined> {
  const checkInput = await prepareCheckInput(contentStore, inspected, rulesProvider);
  if (!checkInput) return undefined;
  const { checked, request, before = [] } = checkInput;
  const { provider, surface } = checked.target;
  const all = findRequestProblems(checked);
  const groups = [
    all.filter((problem) => appliesToProvider(provider, problem) && !problem.inCatalog),
    all.filter((problem) => appliesToProvider(provider, problem) && problem.inCatalog),
    all.filter((problem) => !appliesToProvider(provider, problem)),
  ];
  const [protocol = 0, catalog = 0, elsewhere = 0] = groups.map(({ length }) => length);

  const [findEntry, toCollapsedPath] = [
    createLocator(text),
    createCollapsedPathMapper(text, SURFACES[surface].keys.conversation),
  ];
  function locateProblem(problem: ListedProblem): LocatedProblem {
    const { path, folded } = toCollapsedPath(problem.path);
    return { ...problem, folded, range: toTextRange(text, getMarkedSpan(text, findEntry, path)) };
  }
  const added = new Set(findNewPaths(before, request).flatMap((path) => findEntry(toCollapsedPath(path).path) ?? []));
  const { tools } = checked.view;
  const [span, toolsChunk] = [findEntry(["tools"])?.value, getToolsChunk(request)];
  const deferred = tools.filter((tool) => tool.deferred).length;
  return {
    provider,
    problems: groups
      .flatMap((group) => group.slice(0, MAX_MARKERS))
      .map(createProblemMapper(provider, all))
      .map(locateProblem),
    counts: { protocol, catalog, elsewhere },
    newLines: [...added].slice(-MAX_MARKERS).map(({ start, value }) => toTextRange(text, { start, end: value.end })),
    tools: span &&
      toolsChunk && {
        range: toTextRange(text, span),
        summary:
          formatPlural(tools.length, "tool") +
          (deferred > 0 ? `, ${formatPlural(deferred, "deferred", "deferred")}` : ""),
        sameAsBefore: toolsChunk.id === getToolsChunk(before)?.id,
        placeholder: text.startsWith(formatToolsPlaceholder(toolsChunk.id), span.start),
      },
  };
}

export function fixProblems(
  contentStore: ContentStore,
  inspected: InspectedTurn,
  selector: ProblemSelector,
  rulesProvider?: ProviderId,
): Promise<EncodedRequest | undefined> {
  return rewriteInspectedRequest(contentStore, inspected, async (text) => {
    const checked = (await prepareCheckInput(contentStore, inspected, rulesProvider))?.checked;
    if (!checked) return text;
    if ("key" in selector) {
      const splice = findRequestProblems(checked).find((problem) => getProblemKey(problem) === selector.key)?.splice;
      return applySplices(text, splice ? [splice] : []);
    }
    const { target, searchTool, catalog, previous } = checked;
    const metadata = {
      ...target,
      probed: target.supportFrom === "table" ? undefined : (target.support as ProbedSupport),
    };
    return fixRequest(target.surface, text, ({ rule }) => rule === selector.rule, {
      metadata,
      searchName: searchTool?.name,
      catalog,
      previous,
    });
  });
}

/**
 * Finds the problem that made the endpoint reject a turn. `named` is whether the endpoint's error message identifies
 * it.
 */
export async function findRejectionCause(
  contentStore: ContentStore,
  inspected: InspectedTurn,
): Promise<{ problem: ListedProblem; named: boolean } | undefined> {
  const checked = (await prepareCheckInput(contentStore, inspected))?.checked;
  if (!checked) return undefined;
  const all = findRequestProblems(checked);
  const found = findRejectionProblem(checked, all);
  return found && { problem: createProblemMapper(checked.target.provider, all)(found.problem), named: found.named };
}
