import { asObject, type JsonObject } from "@/lib/core/json/value";
import { getProvider } from "@/lib/core/providers/providers";
import type { RequestView, ToolCall } from "@/lib/core/surfaces/request-view";
import { createOpenaiError, splitIntoDeltas, type Completion, type ServerDialect } from "./dialect";

function checkChatRequest({ items }: RequestView): string | undefined {
  const nameless = items.flatMap((item) => (item.kind === "result" ? item.references : [])).find(({ name }) => !name);
  return nameless && `${nameless.path.join(".")}: a tool_reference needs tool_name`;
}

const NO_OTHER_OUTPUT = {
  reasoning_tokens: 0,
  audio_tokens: 0,
  accepted_prediction_tokens: 0,
  rejected_prediction_tokens: 0,
};

function writeUsage({ provider, usage: { prompt, cached, written } }: Completion, output: number): JsonObject {
  const none = getProvider(provider).writesOptionalFields ? 0 : undefined;
  return {
    prompt_tokens: prompt,
    completion_tokens: output,
    total_tokens: prompt + output,
    prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: written, audio_tokens: none },
    completion_tokens_details: getProvider(provider).writesOptionalFields ? NO_OTHER_OUTPUT : undefined,
  };
}

function writeCall({ id, name }: ToolCall, text: string): JsonObject {
  return { id: `call_${id}`, type: "function", function: { name, arguments: text } };
}

function getFinishReason({ capped, calls }: Completion): string {
  if (capped) return "length";
  return calls.length > 0 ? "tool_calls" : "stop";
}

function createEnvelope({ id, created, model, provider }: Completion, object: string): JsonObject {
  return {
    id: `chatcmpl-${id}`,
    object,
    created,
    model,
    ...(getProvider(provider).writesOptionalFields && { service_tier: "default", system_fingerprint: null }),
  };
}

export const chatDialect: ServerDialect = {
  toolForm: '{"type": "function", "function": {"name", "description", "parameters"}}',
  checkRequest: checkChatRequest,
  writeError: createOpenaiError,

  writeReply(completion) {
    const { text, calls, usage } = completion;
    const message = {
      role: "assistant",
      ...(getProvider(completion.provider).writesOptionalFields && { refusal: null, annotations: [] }),
      content: calls.length > 0 ? text || null : text,
      tool_calls: calls.length > 0 ? calls.map((call) => writeCall(call, call.arguments)) : undefined,
    };
    return {
      ...createEnvelope(completion, "chat.completion"),
      choices: [{ index: 0, message, logprobs: null, finish_reason: getFinishReason(completion) }],
      usage: writeUsage(completion, usage.output),
    };
  },

  writeEvents(completion, body) {
    const { text, calls, usage } = completion;
    const callDeltas = calls.flatMap((call, index): JsonObject[] => [
      { tool_calls: [{ index, ...writeCall(call, "") }] },
      ...splitIntoDeltas(call.arguments).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]);
    const firstCallIndex = 1 + splitIntoDeltas(text).length;
    const includesUsage = asObject(body.stream_options)?.include_usage === true;
    const writeChunk = (choices: JsonObject[], output: number): JsonObject => ({
      ...createEnvelope(completion, "chat.completion.chunk"),
      choices,
      usage: includesUsage ? writeUsage(completion, output) : undefined,
    });
    // As on Baseten, every chunk's usage is cumulative, which exposes a client that sums them.
    const writeDelta = (delta: JsonObject, deltaIndex: number): JsonObject =>
      writeChunk(
        [{ index: 0, delta, finish_reason: null }],
        Math.floor((usage.output * deltaIndex) / (firstCallIndex + callDeltas.length)),
      );
    return [
      writeDelta({ role: "assistant", content: calls.length > 0 ? null : "" }, 0),
      (content, index) => writeDelta({ content }, 1 + index),
      ...callDeltas.map((delta, index) => writeDelta(delta, firstCallIndex + index)),
      writeChunk([{ index: 0, delta: {}, finish_reason: getFinishReason(completion) }], usage.output),
      ...(includesUsage ? [writeChunk([], usage.output)] : []),
      "[DONE]",
    ];
  },
};
