import { tryParseJson } from "@/lib/core/json/parse-json";
import { getValueAtPath } from "@/lib/core/json/value";
import { native } from "@/lib/core/methods/native";
import { getQuirks } from "@/lib/core/providers/providers";
import { planTools } from "@/lib/core/runtime/deferral-steps";
import { parseReplyBody, readReply } from "@/lib/core/surfaces/read-reply";
import { DEFAULT_SEARCH_TOOL, SEARCH_TOOL_NAME } from "@/lib/core/surfaces/search-tool";
import { SURFACE_IDS, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { SURFACES, withQuirks } from "@/lib/core/surfaces/surfaces";
import {
  buildInitialRequest,
  buildNextRequest,
  joinToolEntries,
  writeToolEntry,
} from "@/lib/core/surfaces/write-request";
import type {
  ModelSurfaceCell,
  ProbeObservation,
  ProbeResult,
  ProbeStage,
  StageEvidence,
} from "@/lib/core/transport/probe-result";
import type { Send, TurnResponse } from "@/lib/core/transport/send-request";
import { createRandomId } from "@/lib/core/util/ids";
import {
  CANARY_PROMPT,
  CANARY_SYSTEM,
  classifyDeferred,
  classifyFailure,
  classifyReferenced,
  classifyUpFront,
  createCanary,
  type Canary,
  type StageReply,
} from "./classify-stage";
import { PROBE_OUTPUT_CAP, PROBE_PROMPT_TOKENS } from "./estimate-probes";

/**
 * With `defer_loading`, the up-front and deferred requests differ only in that flag, so their token counts are
 * comparable.
 */
function buildProbeRequest({ model, surface }: ModelSurfaceCell, { tool }: Canary, deferred: boolean): string {
  const wire = withQuirks(SURFACES[surface], getQuirks(model));
  const upFront = new Set(deferred ? [] : [tool.name]);
  const { searchEntries, sent } = planTools(native, wire, [tool], upFront, DEFAULT_SEARCH_TOOL);
  const tools = [
    ...(wire.loadsBy === "reference" || deferred ? searchEntries : []),
    ...sent.map((each) => wire.declareTool(each, deferred)),
  ];
  const requestOptions = { model, system: CANARY_SYSTEM, prompt: CANARY_PROMPT, outputCap: PROBE_OUTPUT_CAP };
  return buildInitialRequest(
    surface,
    { ...requestOptions, stream: false, searches: deferred, quirks: getQuirks(model) },
    joinToolEntries(tools.map(writeToolEntry)),
  );
}

function analyzeStageReply(surface: SurfaceId, response: TurnResponse, { tool, secret }: Canary): StageReply {
  const reply = readReply(surface, response);
  const { calls, text, reasoning, usage } = reply;
  const searchKind = SURFACES[surface].loadsBy === "reference" ? "function" : "search";
  return {
    response,
    reply,
    called: calls.some(
      (call) => call.name === tool.name && getValueAtPath(tryParseJson(call.arguments), [secret]) !== undefined,
    ),
    sawSecret: [text, reasoning, ...calls.map((call) => call.arguments)].some((output) => output.includes(secret)),
    search: calls.find(({ name, kind }) => name === SEARCH_TOOL_NAME && kind === searchKind),
    // Some gateways report 0 when they have no token count.
    promptTokens: usage.prompt || undefined,
  };
}

function describeOutcome({ reply, response, called, search }: StageReply): string {
  if (reply.stop === "failed") return response.status ? `Failed with ${response.status}` : "No reply";
  if (called) return "Called the canary";
  if (reply.stop !== "end") return "Stopped short";
  if (search) return "Searched";
  return reply.calls.length > 0 ? "Guessed a call" : "Called nothing";
}

/** Determines a model's behavior on a surface in at most three requests. Rejects only if `signal` is aborted. */
export async function probeCell(cell: ModelSurfaceCell, send: Send, signal?: AbortSignal): Promise<ProbeResult> {
  const { surface } = cell;
  const byFlag = SURFACES[surface].loadsBy === "reference";
  const [canary, affinity] = [createCanary(), createRandomId(16)];
  const evidence: StageEvidence[] = [];
  const createResult = (observation: ProbeObservation): ProbeResult => ({
    ...cell,
    ...observation,
    date: new Date().toISOString(),
    evidence,
  });

  async function sendStage(stage: ProbeStage, request: string): Promise<StageReply> {
    signal?.throwIfAborted();
    const stageReply = analyzeStageReply(
      surface,
      await send({ surface, body: request, affinity, tokens: PROBE_PROMPT_TOKENS, signal }),
      canary,
    );
    const [previousTokens, promptTokens] = [evidence.at(-1)?.promptTokens, stageReply.promptTokens];
    const difference = previousTokens && promptTokens ? promptTokens - previousTokens : undefined;
    evidence.push({
      stage,
      request,
      response: stageReply.response,
      outcome: describeOutcome(stageReply),
      promptTokens,
      difference,
    });
    return stageReply;
  }

  const upFront = await sendStage("up front", buildProbeRequest(cell, canary, false));
  const upFrontObservation = classifyFailure("up front", upFront) ?? classifyUpFront(upFront);
  if (upFrontObservation) return createResult(upFrontObservation);

  const deferredRequest = buildProbeRequest(cell, canary, true);
  const deferred = await sendStage("deferred", deferredRequest);
  const deferredObservation = classifyFailure("deferred", deferred) ?? classifyDeferred(upFront, deferred, byFlag);
  if (deferredObservation) return createResult(deferredObservation);

  const results = deferred.reply.calls.map((call) => ({
    call,
    tools: call === deferred.search ? [canary.tool] : [],
    text: "Nothing more.",
  }));
  const referenced = await sendStage(
    "referenced",
    buildNextRequest(surface, deferredRequest, parseReplyBody(surface, deferred.response) ?? {}, results).text,
  );
  return createResult(
    classifyFailure("referenced", referenced) ?? classifyReferenced([upFront, deferred, referenced], byFlag),
  );
}

export interface ProbeOptions {
  send: Send;
  signal?: AbortSignal;
  onResult(result: ProbeResult): void;
}

export function createCells(
  models: readonly string[],
  surfaces: readonly SurfaceId[] = SURFACE_IDS,
): ModelSurfaceCell[] {
  return models.flatMap((model) => surfaces.map((surface) => ({ model, surface })));
}

/** An invalid key (401), an exhausted balance (402) or an unreachable server would fail every other cell too. */
function isFatalFailure({ evidence }: ProbeResult): boolean {
  return evidence.some(({ response: { status, from } }) =>
    from === "endpoint" ? status === 401 || status === 402 : status !== 429,
  );
}

/**
 * Probes `cells` sequentially. Resolves to the reason for a fatal failure, or undefined if it finished or was
 * canceled.
 */
export async function probeCells(
  cells: ModelSurfaceCell[],
  { send, signal, onResult }: ProbeOptions,
): Promise<string | undefined> {
  try {
    for (const cell of cells) {
      const result = await probeCell(cell, send, signal);
      signal?.throwIfAborted();
      // A fatal failure is not specific to the cell, so it must not overwrite a previous result.
      if (isFatalFailure(result)) return result.reason;
      onResult(result);
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
  return undefined;
}
