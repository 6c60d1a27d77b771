import type { RequestChunk } from "@/lib/core/json/chunks";
import { METHODS } from "@/lib/core/methods/methods";
import { getQuirks } from "@/lib/core/providers/providers";
import type { EndpointMetadata } from "@/lib/core/providers/target";
import { appendToolIndex, selectIndexLevel } from "@/lib/core/runtime/deferral-steps";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { writeToolIndex, type IndexLevel } from "@/lib/core/surfaces/tool-index";
import { buildInitialRequest, buildNextRequest, enableStreaming } from "@/lib/core/surfaces/write-request";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import type { ContentStore } from "./content-store";
import { declareTools, withTools } from "./declare-tools";
import { loadReplyHandlers } from "./lazy-modules";
import { formatToolsPlaceholder, spliceRequest, splitRequest } from "./request-chunks";
import type { ResultSource, Run } from "./run";
import type { SavedResult } from "./saved-results";
import type { Setup } from "./setup";
import type { TurnAnalysis } from "./turn-analysis";

/** The level that a setup's tool index has, with "auto" resolved. */
export function resolveIndexLevel(contentStore: ContentStore, setup: Setup): IndexLevel {
  if (setup.index !== "auto") return setup.index;
  const { deferred, searchName } = declareTools(contentStore, setup);
  return selectIndexLevel(METHODS[setup.method], SURFACES[setup.surface], deferred, searchName);
}

/** `live` says whether it is meant for a live endpoint, which decides whether it streams by default. */
export async function buildFirstRequest(
  contentStore: ContentStore,
  setup: Setup,
  live = false,
): Promise<RequestChunk[]> {
  const level = resolveIndexLevel(contentStore, setup);
  const { tools, searchName, deferred, searchKind } = declareTools(contentStore, setup);
  const initialOptions = {
    model: setup.model,
    system: appendToolIndex(setup.system, writeToolIndex(deferred, level, searchName)),
    prompt: setup.prompt,
    outputCap: setup.outputCap,
    effort: setup.effort === "default" ? undefined : setup.effort,
    stream: setup.stream === "auto" ? live : setup.stream === "on",
    searches: searchKind === "search",
    quirks: getQuirks(setup.model),
  };
  const placeholders = new Map(tools && [[formatToolsPlaceholder(tools.id), [tools]]]);
  return splitRequest(
    buildInitialRequest(setup.surface, initialOptions, tools && formatToolsPlaceholder(tools.id)),
    placeholders,
  );
}

/** A request that Deferlab wrote. */
export interface ComputedRequest {
  request: readonly RequestChunk[];
  results?: ResultSource[];
  /** What writing it changed besides appending. */
  notes: string[];
}

/**
 * The request that follows a turn. There is none after an incomplete reply, whose arguments may be partial, or until
 * the reply's searches have run.
 */
export async function buildFollowingRequest(
  { request, read, sent }: TurnAnalysis,
  { setup, followUp, turns, leaf }: Run,
  options: { results: readonly SavedResult[]; endpoint: EndpointMetadata },
): Promise<ComputedRequest | undefined> {
  const { reply, body } = sent ?? {};
  if (!read || !body || !reply) return undefined;
  if (reply.stop === "pause") {
    const resumed = spliceRequest(request, (text) => buildNextRequest(setup.surface, text, body, []).text);
    return { request: resumed, notes: ["The endpoint paused its turn. Sending its reply back lets it go on."] };
  }
  if (reply.stop !== "end" || (reply.calls.length === 0 && followUp.trim() === "")) return undefined;
  const quirks = getQuirks(read.analysis.target.model);
  const { answerCalls } = await loadReplyHandlers();
  const answers = answerCalls(
    reply,
    read,
    METHODS[setup.method],
    options.results,
    turns.findLast(({ id }) => id === leaf)?.rankings,
  );
  if (!answers) return undefined;
  const results = answers.map((answer) => ({ ...answer, quirks }));
  let notes: string[] = [];
  const following = spliceRequest(request, (text) => {
    // A follow-up follows an answer. One that was typed on another branch waits until this one has an answer too.
    const next = buildNextRequest(setup.surface, text, body, results, answers.length > 0 ? "" : followUp);
    notes = next.notes;
    const goesLive =
      options.endpoint.id !== SIMULATOR_ID && setup.stream === "auto" && sent?.turn.endpoint === SIMULATOR_ID;
    return goesLive ? enableStreaming(setup.surface, next.text) : next.text;
  });
  const addedTools = answers.flatMap((answer) => answer.addedTools);
  return {
    request: withTools(following, setup.surface, addedTools, quirks),
    results: answers.length > 0 ? answers.map(({ source }) => source) : undefined,
    notes,
  };
}
