import { EventSourceParserStream } from "eventsource-parser/stream";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, asCount, asString, getValueAtPath, type JsonValue } from "@/lib/core/json/value";

const MAX_ERROR_LENGTH = 500;

export interface LocalReply {
  text: string;
  /** `arguments` is the text that the model wrote, which need not be JSON. */
  calls: { name: string; arguments: string }[];
  finishReason?: string;
  /** Token counts from the local server, used only to detect a truncated prompt or a full context. */
  promptTokens?: number;
  outputTokens?: number;
}

/** Extracts the message from an error body, in OpenAI's shape or as `{"error": "text"}`. */
export function readErrorMessage(text: string): string {
  const error = getValueAtPath(tryParseJson(text), ["error"]);
  return (asString(getValueAtPath(error, ["message"])) ?? asString(error) ?? text).slice(0, MAX_ERROR_LENGTH);
}

/** Yields the text deltas of a Chat Completions stream. Throws if it has an error event or no finish reason. */
export async function* readLocalReply({ body }: Response): AsyncGenerator<string, LocalReply> {
  const reply: LocalReply = { text: "", calls: [] };
  const callsByIndex = new Map<number, LocalReply["calls"][number]>();
  const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events ?? []) {
    const chunk = tryParseJson(data);
    const getField = (...path: (string | number)[]): JsonValue | undefined => getValueAtPath(chunk, path);
    if (getField("error")) throw new Error(`The local model's server failed: ${readErrorMessage(data)}`);
    reply.finishReason = asString(getField("choices", 0, "finish_reason")) ?? reply.finishReason;
    reply.promptTokens = asCount(getField("usage", "prompt_tokens")) ?? reply.promptTokens;
    reply.outputTokens = asCount(getField("usage", "completion_tokens")) ?? reply.outputTokens;
    for (const delta of asArray(getField("choices", 0, "delta", "tool_calls"))) {
      const index = asCount(getValueAtPath(delta, ["index"])) ?? 0;
      const call = callsByIndex.getOrInsert(index, { name: "", arguments: "" });
      call.name ||= asString(getValueAtPath(delta, ["function", "name"])) ?? "";
      call.arguments += asString(getValueAtPath(delta, ["function", "arguments"])) ?? "";
    }
    const text = asString(getField("choices", 0, "delta", "content"));
    if (!text) continue;
    reply.text += text;
    yield text;
  }
  if (!reply.finishReason) throw new Error("The local model's server ended its stream without a finish_reason.");
  return { ...reply, calls: [...callsByIndex.values()] };
}
