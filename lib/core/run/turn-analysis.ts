import type { RequestChunk } from "@/lib/core/json/chunks";
import type { TextError } from "@/lib/core/json/parse-json";
import { asString, type JsonObject } from "@/lib/core/json/value";
import { buildPrompt, type Prompt } from "@/lib/core/prompt/build-prompt";
import { loadCounter, type Counter } from "@/lib/core/prompt/counter";
import { buildEveryToolView } from "@/lib/core/prompt/every-tool-view";
import {
  analyzeRequest,
  inferTargetFromUsage,
  type Delivery,
  type RequestAnalysis,
} from "@/lib/core/prompt/request-analysis";
import { withListPrices } from "@/lib/core/providers/list-prices";
import { getProvider } from "@/lib/core/providers/providers";
import type { Target } from "@/lib/core/providers/target";
import { loadPatternEngine } from "@/lib/core/runtime/schema-pattern";
import { interpretReply, parseReplyBody } from "@/lib/core/surfaces/read-reply";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { isSearch } from "@/lib/core/surfaces/search-tool";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { isSimulatedServer, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import type { TurnResponse } from "@/lib/core/transport/send-request";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { ContentStore } from "./content-store";
import { getSearchToolName } from "./declare-tools";
import { parseRequest } from "./parse-request";
import type { Draft, ResultSource, Turn } from "./run";
import { getSearchScope, type SearchScope } from "./search-scope";
import type { Setup } from "./setup";

/** A request that is valid JSON: its analysis, and the tools that its search can find. */
export interface AnalyzedRequest {
  analysis: RequestAnalysis;
  scope: SearchScope;
  /** Set by the first call of `buildEveryToolPrompt`. */
  everyToolView?: RequestView;
}

/** The tools that searches have brought into the prompt. Some clients also add those to `tools`. */
export function getLoadedToolNames({ analysis: { visibility, returned, target }, scope }: AnalyzedRequest): string[] {
  const isAddedToTools = (name: string): boolean =>
    target.support !== "ignores" && scope.findable.has(name) && visibility.getPlacement(name) === "up front";
  return [...visibility.loaded.map(({ name }) => name), ...[...returned].filter(isAddedToTools)];
}

/** A turn with its parsed response. */
export interface SentTurn {
  turn: Turn;
  response: TurnResponse;
  reply: Reply;
  /** The reply's ordinary body, assembled if it was streamed. */
  body?: JsonObject;
}

/** The analysis of a turn, or of a request that is not sent yet. */
export interface TurnAnalysis {
  request: readonly RequestChunk[];
  results?: ResultSource[];
  target: Target;
  /** Absent where tokens are not being counted. */
  counter?: Counter;
  /** Absent where the request is not JSON; `invalid` then says why. */
  read?: AnalyzedRequest;
  invalid?: TextError;
  sent?: SentTurn;
}

interface TurnAnalysisContext {
  contentStore: ContentStore;
  setup: Setup;
  counting: boolean;
  /** The target of a request that names this model. */
  resolveTarget(model: string): Target;
}

const replyMemo = createWeakMemo<Pick<SentTurn, "reply" | "body">>();

export function parseSentTurn(contentStore: ContentStore, surface: SurfaceId, turn: Turn): SentTurn {
  const { text, ...rest } = turn.response;
  const chunk = contentStore.getChunk(text);
  const response = { ...rest, body: chunk.text };
  const read = replyMemo(chunk, [surface, response.status, response.streamed], () => {
    const body = parseReplyBody(surface, response);
    const reply = interpretReply(surface, body, response);
    // Some gateways fill in zeros where they have no count.
    return { body, reply: reply.usage.prompt === 0 ? { ...reply, usage: { addends: [] } } : reply };
  });
  return { turn, response, ...read };
}

export function hasOnlySearchCalls({ calls }: Reply, { searchTool }: RequestAnalysis): boolean {
  return calls.length > 0 && calls.every((call) => isSearch(call, searchTool));
}

function toDelivery({ turn, reply }: SentTurn): Delivery {
  return {
    usage: reply.usage,
    at: turn.at,
    // A recorded turn was sent from another account or another simulator, even if its endpoint has the same id.
    cacheId: `${turn.endpoint} ${turn.recorded ? "recorded" : "live"}`,
    affinity: turn.affinity,
    passCount: 1 + (reply.hosted?.length ?? 0),
    failed: reply.stop === "failed",
  };
}

export async function analyzeTurn(
  { contentStore, setup, counting, resolveTarget }: TurnAnalysisContext,
  request: readonly RequestChunk[],
  node: Pick<Draft, "results"> & { turn?: Turn; parsed?: ReturnType<typeof parseRequest> },
): Promise<TurnAnalysis> {
  const parsed = node.parsed ?? parseRequest(setup.surface, request);
  const sent = node.turn && parseSentTurn(contentStore, setup.surface, node.turn);
  const requestedModel = (parsed.ok ? parsed.value.view.model : undefined) ?? setup.model;
  const namesDeployment = node.turn && getProvider(resolveTarget(requestedModel).provider).namesDeployments;
  const model = (namesDeployment && asString(sent?.body?.model)) || requestedModel;
  const listedTarget = resolveTarget(model);
  // The simulator refuses a model that no table covers, and a turn's stored metadata does not record that.
  const isUnserved =
    listedTarget.support === "unverified" && sent?.turn.endpoint === SIMULATOR_ID && sent.reply.stop === "failed";
  const resolvedTarget: Target = isUnserved ? { ...listedTarget, support: "not-served" } : listedTarget;
  const expected = counting ? await withListPrices(resolvedTarget, model, resolvedTarget.provider) : resolvedTarget;
  const counter = counting ? await loadCounter(expected.family) : undefined;
  const step = { request, results: node.results, counter, sent };
  if (!parsed.ok) return { ...step, target: expected, invalid: parsed.error };

  const { body, view, tools } = parsed.value;
  const reported = isSimulatedServer(sent?.turn.endpoint) ? undefined : sent?.reply.usage.prompt;
  const target = counter && reported ? inferTargetFromUsage(view, expected, reported, counter) : expected;
  const analysis = analyzeRequest(body, view, target, getSearchToolName(contentStore, setup));
  analysis.delivery = sent && toDelivery(sent);
  // The calls of this reply are validated synchronously.
  if (analysis.dispatch && sent?.reply.calls.length) await loadPatternEngine();
  return { ...step, target, read: { analysis, scope: getSearchScope(contentStore, setup, analysis, tools) } };
}

/** The same request with every tool up front. */
export function buildEveryToolPrompt(request: AnalyzedRequest, counter: Counter): Prompt {
  request.everyToolView ??= buildEveryToolView(request.analysis, request.scope.withheld);
  return buildPrompt(request.everyToolView, counter, request.analysis.target);
}
