import { LRUCache } from "lru-cache";
import { computeChunkDelta, getChunkTexts, type RequestChunk } from "@/lib/core/json/chunks";
import { createTarget, resolveEndpointTarget, type EndpointMetadata, type Target } from "@/lib/core/providers/target";
import type { SearchSettings } from "@/lib/core/search/settings";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { hashText } from "@/lib/core/util/ids";
import { getOrCreatePromise } from "@/lib/core/util/memo";
import { getBranch, getChunkIdsAt } from "./branches";
import type { ContentStore } from "./content-store";
import { buildFirstRequest, buildFollowingRequest, type ComputedRequest } from "./next-request";
import { getOpenedProvider, isTurn, type EncodedRequest, type Run, type Turn } from "./run";
import type { SavedResult } from "./saved-results";
import { analyzeTurn, parseSentTurn, type TurnAnalysis } from "./turn-analysis";

/** What a run's next request depends on besides the run. No sent turn depends on any of it. */
export interface RunContext {
  search: SearchSettings;
  /** The results that the user has written, which answer later calls too. */
  results: readonly SavedResult[];
  /** Where the next request would go. */
  endpoint: EndpointMetadata;
}

/** A run's active branch: its turns, then the request that Step would send, if there is one. */
export interface Branch {
  run: Run;
  /** For each step, a hash of all that its analysis depends on. */
  keys: string[];
  /** The last step, where it is computed and not stored. */
  next?: ComputedRequest;
  /** Analyzes the step at `turnIndex` lazily. */
  getStep(turnIndex: number): Promise<TurnAnalysis>;
  /** Encodes `request` for storage at `turnIndex`, with the existing result sources at that index. */
  encodeRequest(turnIndex: number, request: readonly RequestChunk[]): EncodedRequest;
}

/** An analysis is as large as its conversation, so few are cached. Adjacent steps are requested together. */
const analysisCache = new LRUCache<string, Promise<TurnAnalysis>>({ max: 12 });

/** Without `counting` the vocabulary is not loaded, and reported usage cannot overrule the table. */
export async function readBranch(
  contentStore: ContentStore,
  run: Run,
  context: RunContext,
  counting = true,
): Promise<Branch> {
  const { setup } = run;
  const nodes = getBranch(run);
  const endpoint = JSON.stringify(context.endpoint);
  const opened = getOpenedProvider(run);
  const keys: string[] = [];
  const start = JSON.stringify([setup, run.search, counting]);
  const addKey = (keyData: string): unknown => keys.push(hashText((keys.at(-1) ?? start) + keyData));
  // A turn's `rankings` change only the request that follows it.
  for (const node of nodes)
    addKey(JSON.stringify({ ...node, rankings: undefined }) + (isTurn(node) ? "" : (opened ?? endpoint)));

  const hasReportedUsage = (node: Turn): boolean =>
    node.recorded !== "history" && Boolean(parseSentTurn(contentStore, setup.surface, node).reply.usage.prompt);

  /**
   * Support inferred from an endpoint's last reported usage also applies to its subsequent requests that report none.
   */
  async function createTargetResolver(turnIndex: number, turn: Turn | undefined): Promise<(model: string) => Target> {
    const endpointId = turn?.endpoint ?? context.endpoint.id;
    const before = turn?.recorded === "history" || (turn && hasReportedUsage(turn)) ? [] : nodes.slice(0, turnIndex);
    const lastReportedIndex = before.findLastIndex(
      (node) => isTurn(node) && node.endpoint === endpointId && hasReportedUsage(node),
    );
    const reportedTarget = lastReportedIndex < 0 ? undefined : (await branch.getStep(lastReportedIndex)).target;
    return (model) => {
      const metadata = turn?.target ?? (opened && nodes[turnIndex] ? { provider: opened } : undefined);
      const target = metadata
        ? createTarget(model, setup.surface, metadata)
        : resolveEndpointTarget(context.endpoint, model, setup.surface);
      const overruled = reportedTarget?.supportFrom === "usage" && reportedTarget.model === model;
      return overruled ? { ...target, support: reportedTarget.support, supportFrom: "usage" } : target;
    };
  }

  async function analyzeStepAt(turnIndex: number): Promise<TurnAnalysis> {
    const node = nodes[turnIndex];
    const turn = isTurn(node) ? node : undefined;
    const request = node ? getChunkIdsAt(nodes, turnIndex).map(contentStore.getChunk) : (branch.next?.request ?? []);
    const resolveTarget = await createTargetResolver(turnIndex, turn);
    return analyzeTurn({ contentStore, setup, counting, resolveTarget }, request, {
      turn,
      results: (node ?? branch.next)?.results,
    });
  }

  const branch: Branch = {
    run,
    keys,
    async getStep(turnIndex) {
      const key = keys[turnIndex];
      if (key === undefined)
        throw new RangeError(`Turn index ${turnIndex} is out of range; the branch has ${keys.length} steps.`);
      return getOrCreatePromise(analysisCache, key, () => analyzeStepAt(turnIndex));
    },
    encodeRequest(turnIndex, request) {
      const chunks = request.map(contentStore.intern);
      return {
        request: computeChunkDelta(
          getChunkIdsAt(nodes, turnIndex - 1),
          chunks.map(({ id }) => id),
        ),
        results: (nodes[turnIndex] ?? branch.next)?.results,
        texts: getChunkTexts(chunks.filter(({ id }) => !contentStore.hasText(id))),
      };
    },
  };

  const next =
    nodes.length === 0
      ? { request: await buildFirstRequest(contentStore, setup, context.endpoint.id !== SIMULATOR_ID), notes: [] }
      : isTurn(nodes.at(-1))
        ? await buildFollowingRequest(await branch.getStep(nodes.length - 1), run, context)
        : undefined;
  if (next) {
    branch.next = { ...next, request: next.request.map(contentStore.intern) };
    const { request, results } = branch.encodeRequest(nodes.length, branch.next.request);
    addKey(JSON.stringify([request, results]) + endpoint);
  }
  return branch;
}
