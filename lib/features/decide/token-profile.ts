import { readBillingOptions, type BillingOptions } from "@/lib/core/cache/project-usage";
import type { Tool, ToolDefinition } from "@/lib/core/catalog/tool";
import { toCompactJson } from "@/lib/core/json/write-json";
import { METHOD_IDS, METHODS, type MethodId } from "@/lib/core/methods/methods";
import { buildPrompt } from "@/lib/core/prompt/build-prompt";
import type { Counter } from "@/lib/core/prompt/counter";
import { buildBuiltInBlocks, formatDeferredList, getToolPreambleTokens } from "@/lib/core/prompt/provider-blocks";
import type { Target } from "@/lib/core/providers/target";
import type { ContentStore } from "@/lib/core/run/content-store";
import { readBranch, type RunContext } from "@/lib/core/run/read-branch";
import { createRun, type Draft } from "@/lib/core/run/run";
import type { Setup } from "@/lib/core/run/setup";
import type { AnalyzedRequest, TurnAnalysis } from "@/lib/core/run/turn-analysis";
import { readTool } from "@/lib/core/surfaces/read-tools";
import { DEFAULT_SEARCH_TOOL, isHostedSearch, SEARCH_TOOL_NAME } from "@/lib/core/surfaces/search-tool";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { writeToolIndex, type IndexLevel } from "@/lib/core/surfaces/tool-index";
import { createWeakMemo } from "@/lib/core/util/memo";
import { computeMean, sumValues } from "@/lib/core/util/numbers";

/** The token counts of a text that lists the deferred tools. */
export interface ListingTokens {
  fixed: number;
  perTool: number;
  /** How far each sampled tool's line is above the mean. */
  excess?: ReadonlyMap<string, number>;
}

/** One tool's token counts: as a declaration, as JSON in a result's text, and as a name in a list. */
export interface ToolTokenCounts {
  schema: number;
  text: number;
  name: number;
}

/** A catalog and a system prompt under one target, as token counts. Nothing here depends on what is deferred, or how. */
export interface TokenProfile extends BillingOptions {
  target: Target;
  /** The template's text about tools. */
  preamble: number;
  /** Without the tool index. */
  system: number;
  /** The user's first message. */
  firstMessageTokens: number;
  /** Schema tokens by tool name; `total` is their sum. */
  tools: ReadonlyMap<string, number>;
  total: number;
  meanToolTokens: ToolTokenCounts;
  /** The tokens of each method's search and dispatch tools. */
  searchToolTokens: Record<MethodId, number>;
  index: Record<IndexLevel, ListingTokens>;
  /** The tokens of the endpoint's own text about the flagged tools. */
  listed: ListingTokens;
  /** The ratio of the endpoint's token count to the estimate. */
  scale: number;
}

/** Means are taken over this many tools at most, so that toggling one of thousands stays quick. */
const MAX_SAMPLE_SIZE = 200;

export function countToolTokensByForm(tool: ToolDefinition, counter: Counter): ToolTokenCounts {
  const { name, description, parameters } = tool;
  return {
    schema: counter.tool(tool).tokens,
    text: counter.text(toCompactJson({ name, description, parameters })),
    name: counter.text(`"${name}",`),
  };
}

const memoizeCatalogStats =
  createWeakMemo<Pick<TokenProfile, "tools" | "total" | "meanToolTokens" | "index" | "listed">>();

function computeCatalogStats(all: readonly Tool[], counter: Counter): ReturnType<typeof memoizeCatalogStats> {
  const step = Math.max(1, all.length / MAX_SAMPLE_SIZE);
  const sample = Array.from(
    { length: Math.min(all.length, MAX_SAMPLE_SIZE) },
    (_, index) => all[Math.floor(index * step)] as Tool,
  );
  const countIndexTokens = (listed: readonly Tool[], level: IndexLevel): number =>
    counter.text(writeToolIndex(listed, level, SEARCH_TOOL_NAME));
  const fixed = countIndexTokens([{ name: "", description: "", parameters: {} }], "names");
  function measureListing(countTokens: (listed: readonly Tool[]) => number, empty: number): ListingTokens {
    const lines = new Map(sample.map((tool) => [tool.name, countTokens([tool])]));
    const meanToolTokens = computeMean([...lines.values()]) ?? 0;
    const excess = new Map(Array.from(lines, ([name, tokens]) => [name, tokens - meanToolTokens]));
    return { fixed: empty, perTool: (countTokens(sample) - empty) / sample.length, excess };
  }
  const countDeferredListTokens = (listed: readonly Tool[]): number =>
    counter.text(formatDeferredList(listed.map((tool) => ({ ...tool, deferred: true }))));
  const { listsDeferred, frame } = counter.template;
  const tools = new Map(all.map((tool) => [tool.name, counter.tool(tool).tokens]));
  const total = sumValues([...tools.values()]);
  const sampleTokenCounts = sample.map((tool) => countToolTokensByForm(tool, counter));
  const computeFieldMean = (key: keyof ToolTokenCounts): number =>
    computeMean(sampleTokenCounts.map((tokenCounts) => tokenCounts[key])) ?? 0;
  return {
    tools,
    total,
    meanToolTokens: { schema: total / tools.size, text: computeFieldMean("text"), name: computeFieldMean("name") },
    index: {
      descriptions: measureListing((listed) => countIndexTokens(listed, "descriptions"), fixed),
      names: measureListing((listed) => countIndexTokens(listed, "names"), fixed),
      servers: { fixed: countIndexTokens(all, "servers"), perTool: 0 },
      none: { fixed: 0, perTool: 0 },
    },
    listed: listsDeferred ? measureListing(countDeferredListTokens, 0) : { fixed: frame.deferring ?? 0, perTool: 0 },
  };
}

/**
 * Analyzes only `first`, a branch's first request, so the cost is independent of the run's length. Without `first`,
 * uses the request that `setup` generates.
 */
export async function analyzeFirstTurn(
  contentStore: ContentStore,
  setup: Setup,
  first: Draft | undefined,
  context: RunContext,
): Promise<TurnAnalysis> {
  const drafts = first ? [{ id: first.id, parentId: null, request: first.request, at: first.at }] : [];
  const branch = await readBranch(
    contentStore,
    { ...createRun(setup), drafts, leaf: first?.id ?? null },
    context,
    false,
  );
  return branch.getStep(0);
}

/** Returns undefined for a request that has no tools. */
export function buildTokenProfile(
  request: AnalyzedRequest,
  setup: Setup,
  target: Target,
  counter: Counter,
): TokenProfile | undefined {
  const { analysis, scope } = request;
  if (scope.indexed.length === 0) return undefined;
  const { view, searchTool } = analysis;
  const { frame, hostedSearch = 0 } = counter.template;
  const { segments } = buildPrompt({ ...view, tools: [] }, counter, target);
  const search = searchTool ?? DEFAULT_SEARCH_TOOL;
  const searchToolTokens = METHOD_IDS.map((id) => {
    const entries = METHODS[id].declareSearch(SURFACES[setup.surface], search, (name) => name);
    const declared = entries.map((entry) => readTool(entry, []));
    return [id, sumValues(declared.map((tool) => (isHostedSearch(tool) ? hostedSearch : counter.tool(tool).tokens)))];
  });
  return {
    ...memoizeCatalogStats(scope.indexed, [counter], () => computeCatalogStats(scope.indexed, counter)),
    target,
    ...readBillingOptions(analysis),
    preamble: getToolPreambleTokens(target, counter, view.toolChoice),
    system: segments.system + frame.prompt + sumValues(buildBuiltInBlocks(view, target).map(({ tokens }) => tokens)),
    firstMessageTokens: segments.conversation - frame.prompt,
    searchToolTokens: Object.fromEntries(searchToolTokens) as TokenProfile["searchToolTokens"],
    scale: 1,
  };
}
