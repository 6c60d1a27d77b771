import type { Comparison, ComparisonColumn, ComparisonTrial } from "@/lib/core/document/comparison";
import { getAllRuns, getCurrentRun, withTexts, type PlaygroundDocument } from "@/lib/core/document/playground";
import type { TextsById } from "@/lib/core/json/chunks";
import { getBranch } from "@/lib/core/run/branches";
import type { ContentStore } from "@/lib/core/run/content-store";
import { createRun, isTurn, type Run } from "@/lib/core/run/run";
import type { SavedResult } from "@/lib/core/run/saved-results";
import { findMasks } from "@/lib/core/traffic/mask-secrets";
import { createRedactor, type Redactor } from "@/lib/core/traffic/redact-traffic";
import { collectRunTexts, type RunTexts } from "./collect-texts";
import { listContents, type ContentSection } from "./list-contents";
import { findReplacedText, runHoldsReplacedText, type ReplacedTextPredicate } from "./replaced-text";
import { addText, type AllFieldsListed, type ShareContext, type ShareOptions } from "./share-context";
import { getSharedBranches, wasSent } from "./shared-branches";
import { buildSharedNodes } from "./shared-nodes";
import { buildSharedSetup, NO_IMPORT_HISTORY, withEarlierEdits } from "./shared-setup";

export interface SharedDocument {
  playground: PlaygroundDocument;
  contents: ContentSection[];
  /** The number of distinct secrets that are masked in it, now or when they were recorded. */
  maskedCount: number;
  /** The number of turns, drafts and saved queries that it lacks because they hold text which an edit replaced. */
  omitted: { turnCount: number; draftCount: number; queryCount: number };
}

/** The title of an opened request or a recording quotes the start of its prompt, which an edit may have replaced since. */
const QUOTING_TITLE = /^(Opened [^:]+|Recorded): (.*)$/s;

function getSharedTitle(title: string, prompt: string): string {
  const [, label, quoted = ""] = QUOTING_TITLE.exec(title) ?? [];
  return label === undefined || prompt.trim().replace(/\s+/g, " ").startsWith(quoted) ? title : label;
}

function buildSharedRun(
  shareContext: ShareContext,
  run: Run,
  options: ShareOptions,
  isReplaced: ReplacedTextPredicate | undefined,
): AllFieldsListed<Run> {
  const { id, leaf, followUp, provider, headers, baseline, search } = run;
  const setup = options.includeReplaced ? { ...run.setup, ...NO_IMPORT_HISTORY } : buildSharedSetup(shareContext, run);
  if (options.noTurns)
    return {
      id,
      setup,
      turns: [],
      drafts: [],
      leaf: null,
      followUp: "",
      provider: undefined,
      headers: undefined,
      baseline: undefined,
      search: undefined,
    };
  const nodes = getSharedBranches(shareContext, run, options, isReplaced);
  return {
    id,
    setup,
    ...buildSharedNodes(shareContext, setup, nodes),
    leaf,
    followUp,
    provider,
    headers,
    baseline,
    search,
  };
}

function buildSharedComparison(shareContext: ShareContext, comparison: Comparison): AllFieldsListed<Comparison> {
  const { id, at: timestamp, endpoint, kind, prompts, repeats, search } = comparison;
  const buildSharedTrial = (
    setup: Run["setup"],
    { id, prompt, turns }: ComparisonTrial,
  ): AllFieldsListed<ComparisonTrial> => ({
    id,
    prompt,
    turns: buildSharedNodes(shareContext, setup, turns).turns,
  });
  const buildSharedColumn = ({ label, setup, trials }: ComparisonColumn): AllFieldsListed<ComparisonColumn> => ({
    label,
    setup: { ...setup, ...NO_IMPORT_HISTORY },
    trials: trials.map((trial) => buildSharedTrial(setup, trial)),
  });
  return {
    id,
    at: timestamp,
    endpoint,
    kind,
    prompts,
    repeats,
    search,
    columns: comparison.columns.map(buildSharedColumn),
  };
}

/** Omits a result that no request contains: it was overwritten, or belongs to a call that is not shared. */
function buildSharedResult(
  runTexts: RunTexts,
  { tool, argumentsHash, text }: SavedResult,
): AllFieldsListed<SavedResult>[] {
  const called = argumentsHash === undefined || runTexts.argumentHashes.has(argumentsHash);
  return called && runTexts.resultTexts.has(text) ? [{ tool, argumentsHash, text }] : [];
}

/** Masks the secrets in each catalog and in every string of `playground` outside its requests and replies. */
function maskFields(shareContext: ShareContext, playground: PlaygroundDocument): PlaygroundDocument {
  const { contentStore, redactor } = shareContext;
  const maskedTexts = new Map<string, string>();
  const maskText = (text: string): string => maskedTexts.getOrInsertComputed(text, redactor.maskText);
  const json = JSON.stringify({ ...playground, texts: {} }, (key, value: unknown) => {
    if (typeof value !== "string" || (contentStore.hasText(value) && key !== "catalog")) return value;
    if (key === "catalog") return addText(shareContext, maskText(contentStore.getChunk(value).text)).id;
    return maskText(value);
  });
  return { ...(JSON.parse(json) as PlaygroundDocument), texts: shareContext.texts };
}

/** Copies `original` field by field according to `options`. */
function copyDocument(
  shareContext: ShareContext,
  original: PlaygroundDocument,
  options: ShareOptions,
): PlaygroundDocument {
  const displayedRun = getCurrentRun(original);
  const currentRunOnly = options.noTurns || options.noOthers;
  // Once the displayed request is edited, a request that was pasted with it may still contain the removed text.
  const wasPastedTogether = (run: Run): boolean => [run, displayedRun].every((each) => getBranch(each).at(-1)?.pasted);
  const { contentStore, omittedNodes } = shareContext;
  const predicates = options.includeReplaced
    ? []
    : original.runs.flatMap((run) => findReplacedText(shareContext, run) ?? []);
  const isReplaced: ReplacedTextPredicate = (text) => predicates.some((predicate) => predicate(text));
  const copyRun = (run: Run): Run => {
    const edited = options.includeReplaced ? run : withEarlierEdits(shareContext, run, original.runs);
    return buildSharedRun(shareContext, edited, options, predicates.length > 0 ? isReplaced : undefined);
  };
  const sharedRun = copyRun(displayedRun);
  const isFreeOfReplacedText = (run: Run): boolean =>
    predicates.length === 0 || !runHoldsReplacedText(contentStore, run, sharedRun.setup.catalog, isReplaced);

  const runs = (currentRunOnly ? [displayedRun] : original.runs).flatMap((run) => {
    if (run === displayedRun) return sharedRun;
    // A run that sent nothing is a copy of a setup, often of the one that was edited afterwards.
    const copy = (options.includeReplaced || run.turns.some(wasSent) || wasPastedTogether(run)) && copyRun(run);
    if (copy && isFreeOfReplacedText(copy)) return copy;
    for (const node of [...run.turns, ...run.drafts]) omittedNodes.add(node);
    return [];
  });
  const comparisons = (currentRunOnly ? undefined : original.comparisons)?.flatMap((comparison) => {
    const columns = getAllRuns({ runs: [], comparisons: [comparison] });
    const isShared =
      !comparison.prompts.some(({ query }) => isReplaced(query)) &&
      columns.every((column) => isFreeOfReplacedText({ ...createRun(column.setup), ...column }));
    if (isShared) return buildSharedComparison(shareContext, comparison);
    for (const turn of columns.flatMap(({ turns }) => turns)) omittedNodes.add(turn);
    return [];
  });

  const { version, example, search, costing, view } = original;
  const playground: AllFieldsListed<PlaygroundDocument> = {
    version,
    title: predicates.length > 0 ? getSharedTitle(original.title, sharedRun.setup.prompt) : original.title,
    example,
    runs,
    runId: displayedRun.id,
    search,
    results: options.noTurns ? [] : original.results,
    queries: options.noQueries ? [] : original.queries.filter(({ query }) => !isReplaced(query)),
    // Call counts reveal as much about the traffic as queries do.
    costing: costing && options.noQueries ? { ...costing, callCounts: undefined } : costing,
    comparisons,
    view: { ...view, selected: options.noTurns ? null : view.selected, present: options.present ? 0 : null },
    texts: {},
  };
  return maskFields(shareContext, playground);
}

/** Builds the document that every sharing format is made from. Its `texts` hold only those that `contentStore` lacks. */
export function buildSharedDocument(
  contentStore: ContentStore,
  original: PlaygroundDocument,
  options: ShareOptions,
): SharedDocument {
  const texts: TextsById = {};
  const createContext = (redactor: Redactor): ShareContext => ({
    contentStore,
    texts,
    redactor,
    omittedNodes: new Set(),
  });
  const resolvedOptions = { ...options, includeReplaced: options.includeReplaced && !options.noTurns };
  const shareContext = createContext(createRedactor());
  let copy = copyDocument(shareContext, original, resolvedOptions);
  // An earlier text may hold a secret that only a later one identifies.
  if (shareContext.redactor.getSecretCount() > 0)
    copy = copyDocument(createContext(createRedactor(undefined, shareContext.redactor)), original, resolvedOptions);

  const runTexts = collectRunTexts(contentStore, getAllRuns(copy));
  const playground = withTexts({
    ...copy,
    results: copy.results.flatMap((result) => buildSharedResult(runTexts, result)),
  });
  const contents = listContents(contentStore, playground, runTexts);
  const maskedCount = findMasks(contents.flatMap((section) => section.texts)).size;
  const turnCount = [...shareContext.omittedNodes].filter(isTurn).length;
  const queryCount = options.noQueries ? 0 : original.queries.length - playground.queries.length;
  const omitted = { turnCount, draftCount: shareContext.omittedNodes.size - turnCount, queryCount };
  return { playground, contents, maskedCount, omitted };
}
