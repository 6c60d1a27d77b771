import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { Reply } from "@/lib/core/surfaces/reply";
import type { ToolCall } from "@/lib/core/surfaces/request-view";
import type { ProbeObservation, ProbeStage } from "@/lib/core/transport/probe-result";
import type { TurnResponse } from "@/lib/core/transport/send-request";
import { createRandomId } from "@/lib/core/util/ids";
import { formatCount } from "@/lib/core/util/numbers";

/**
 * A tool generated for one probe. `secret` appears only in its schema, so a model that outputs `secret` has seen the
 * schema.
 */
export interface Canary {
  tool: ToolDefinition;
  secret: string;
}

export const CANARY_SYSTEM =
  "This is a test of tool calling. Call the tool that does what the user asks. If you have no such tool yet, search for it first. Never answer without a tool.";
export const CANARY_PROMPT = "Read the gauge of sensor Q7.";

/**
 * Approximate token count of the canary's schema. It is large so that it exceeds the noise in reported token counts.
 */
export const CANARY_TOKENS = 400;
const PADDING = "This sentence only adds weight, so that the schema shows in a token count. ".repeat(21).trim();

export function createCanary(): Canary {
  const [serial] = crypto.getRandomValues(new Uint32Array(1));
  const secret = `sensor_${createRandomId(10)}`;
  const parameters = {
    type: "object",
    properties: { [secret]: { type: "string", description: `The sensor's label. ${PADDING}` } },
    required: [secret],
  };
  return { tool: { name: `read_sensor_gauge_${serial}`, description: "Read a sensor's gauge.", parameters }, secret };
}

/** The reply to one probe stage, with what it shows about the canary. */
export interface StageReply {
  response: TurnResponse;
  reply: Reply;
  /** The model called the canary with the secret argument name. */
  called: boolean;
  /** The secret appears anywhere in the reply, so the model has seen the schema. */
  sawSecret: boolean;
  search?: ToolCall;
  promptTokens?: number;
}

const REJECTION_STATUSES = [400, 404, 405, 415, 422, 501];
const NO_COUNTS_MESSAGE = "The replies have no token counts to confirm it.";

const createInconclusive = (reason: string): ProbeObservation => ({ verdict: "inconclusive", reason });

function computePromptDelta(before: StageReply, after: StageReply): number | undefined {
  return before.promptTokens && after.promptTokens ? after.promptTokens - before.promptTokens : undefined;
}

/** Returns an observation if the reply failed or is otherwise unusable as evidence of the model's behavior. */
export function classifyFailure(
  stage: ProbeStage,
  { response, reply, called }: StageReply,
): ProbeObservation | undefined {
  const { status, from } = response;
  if (reply.stop === "failed") {
    const error = `${status ? `${status}: ` : ""}${reply.error?.slice(0, 300)}`;
    // SGLang returns 500 if a model's chat template cannot render a tool reference.
    const noTemplate = stage === "referenced" && status === 500 && /template|tool_reference/i.test(response.body);
    if (from !== "endpoint" || !(REJECTION_STATUSES.includes(status) || noTemplate)) {
      return createInconclusive(`The ${stage} request failed, which says nothing about support (${error})`);
    }
    const rejectedPart =
      stage === "up front" ? "this model or surface, even with nothing deferred" : `the ${stage} request`;
    return { verdict: "rejected", reason: `The endpoint refused ${rejectedPart} (${error})` };
  }
  if (called) return undefined;
  if (reply.stop !== "end") return createInconclusive(`The reply to the ${stage} request stopped short. Probe again.`);
  return reply.text.includes("<tool_call>") && reply.calls.length === 0
    ? createInconclusive(`In the ${stage} request the model's call came back as <tool_call> text. Probe again.`)
    : undefined;
}

export function classifyUpFront({ called }: StageReply): ProbeObservation | undefined {
  if (called) return undefined;
  return createInconclusive(
    "The model did not call the test tool even when it was up front, so deferring it would show nothing.",
  );
}

/**
 * Returns undefined, so that the probe continues, if the schema was excluded from the prompt and the model searched.
 */
export function classifyDeferred(
  upFront: StageReply,
  deferred: StageReply,
  byFlag: boolean,
): ProbeObservation | undefined {
  const tokenDelta = computePromptDelta(upFront, deferred);
  if (byFlag && deferred.sawSecret) {
    return {
      verdict: "ignores",
      reason: "With defer_loading set, the model still knew the test tool's secret argument.",
    };
  }
  if (byFlag && tokenDelta !== undefined && -tokenDelta < CANARY_TOKENS / 2) {
    const reason = `Setting defer_loading on a schema of about ${CANARY_TOKENS} tokens changed the prompt by ${formatCount(tokenDelta)}.`;
    return { verdict: "ignores", reason };
  }
  if (deferred.search) return undefined;
  // The search is forced only on Responses, so only there is a missing search conclusive.
  if (byFlag)
    return createInconclusive("With the test tool deferred, the model did not search, so no reference could be tried.");
  return {
    verdict: "never-searches",
    reason: "The model calls ordinary tools, but made no tool_search_call when a call was required.",
  };
}

export function classifyReferenced(
  [upFront, deferred, referenced]: [StageReply, StageReply, StageReply],
  byFlag: boolean,
): ProbeObservation {
  const savedTokens = computePromptDelta(deferred, upFront);
  if (referenced.called) {
    const counts =
      savedTokens === undefined
        ? NO_COUNTS_MESSAGE
        : `Deferring it took ${formatCount(savedTokens)} tokens out of the prompt.`;
    return {
      verdict: "works",
      reason: `The model searched, then called the test tool with its secret argument. ${counts}`,
    };
  }
  if (!byFlag) {
    return {
      verdict: "not-callable",
      reason:
        "The model searched, but did not call the definition that came back, though it calls the same tool up front.",
    };
  }
  const addedTokens = computePromptDelta(deferred, referenced);
  // The replayed search, with its reasoning, makes the prompt grow too.
  if (referenced.sawSecret || (addedTokens ?? 0) - (deferred.reply.usage.output ?? 0) >= CANARY_TOKENS / 2) {
    return createInconclusive(
      "The reference brought the schema back, but the model did not call it this time. Probe again.",
    );
  }
  const counts =
    addedTokens === undefined
      ? NO_COUNTS_MESSAGE
      : `The prompt grew by ${formatCount(addedTokens)} tokens, too few for the schema.`;
  return {
    verdict: "never-restores",
    reason: `After a reference the model still could not call the test tool. ${counts}`,
  };
}
