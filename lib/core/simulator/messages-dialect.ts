import { tryParseJson } from "@/lib/core/json/parse-json";
import type { JsonObject } from "@/lib/core/json/value";
import { toSpacedJson } from "@/lib/core/json/write-json";
import { getProvider } from "@/lib/core/providers/providers";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { splitIntoDeltas, type Completion, type ServerDialect, type StreamEvent } from "./dialect";
import type { HostedSearchResult } from "./hosted-search";

function checkMessagesRequest({ tools, outputCap }: RequestView): string | undefined {
  if (tools.length > 0 && tools.every(({ deferred }) => deferred)) {
    return "At least one tool must have defer_loading=false";
  }
  const cached = tools.find(({ deferred, cacheControl }) => deferred && cacheControl);
  if (cached) return `${cached.path.join(".")}: defer_loading and cache_control cannot be set on the same tool`;
  return outputCap === undefined ? "max_tokens is required" : undefined;
}

function writeUsage({ provider, usage, searches }: Completion, output: number): JsonObject {
  const { prompt, cached, written = 0, writtenForHour = 0 } = usage;
  return {
    input_tokens: prompt - cached - written,
    cache_creation_input_tokens: written,
    cache_read_input_tokens: cached,
    output_tokens: output,
    ...(getProvider(provider).writesOptionalFields && {
      cache_creation: {
        ephemeral_5m_input_tokens: written - writtenForHour,
        ephemeral_1h_input_tokens: writtenForHour,
      },
      server_tool_use: searches.length > 0 ? { web_search_requests: 0, web_fetch_requests: 0 } : undefined,
      service_tier: "standard",
      inference_geo: "not_available",
    }),
  };
}

/** A content block, with the text that is streamed for it as deltas. */
type ContentBlockEntry = [block: JsonObject, streamed?: string];

function writeSearch({ id, name, arguments: input, found, error }: HostedSearchResult): ContentBlockEntry[] {
  const references = found.map((tool) => ({ type: "tool_reference", tool_name: tool.name }));
  const content = error
    ? { type: "tool_search_tool_result_error", error_code: "invalid_tool_input", error_message: error }
    : { type: "tool_search_tool_search_result", tool_references: references };
  return [
    [{ type: "server_tool_use", id: `srvtoolu_${id}`, name, input }, toSpacedJson(input)],
    [{ type: "tool_search_tool_result", tool_use_id: `srvtoolu_${id}`, content }],
  ];
}

function writeBlocks({ provider, searches, text, calls }: Completion): ContentBlockEntry[] {
  const caller = getProvider(provider).writesOptionalFields ? { type: "direct" } : undefined;
  const textBlocks: ContentBlockEntry[] = text ? [[{ type: "text", text }, text]] : [];
  const callBlocks = calls.map(({ id, name, arguments: argumentsText }): ContentBlockEntry => {
    // Arguments truncated by the output cap are not JSON, and this surface cannot represent them.
    const input = tryParseJson(argumentsText);
    return [{ type: "tool_use", id: `toolu_${id}`, name, input: input ?? {}, caller }, input ? argumentsText : ""];
  });
  return [...searches.flatMap(writeSearch), ...textBlocks, ...callBlocks];
}

function writeBlockEvents([block, streamed]: ContentBlockEntry, index: number): StreamEvent[] {
  const writeDelta = (delta: JsonObject): JsonObject => ({ type: "content_block_delta", index, delta });
  const isText = block.type === "text";
  const emptyFields = isText ? { text: "" } : streamed !== undefined && { input: {} };
  return [
    { type: "content_block_start", index, content_block: { ...block, ...emptyFields } },
    ...(isText
      ? [(text: string) => writeDelta({ type: "text_delta", text })]
      : splitIntoDeltas(streamed ?? "").map((part) => writeDelta({ type: "input_json_delta", partial_json: part }))),
    { type: "content_block_stop", index },
  ];
}

function getStopReason({ capped, calls }: Completion): string {
  if (capped) return "max_tokens";
  return calls.length > 0 ? "tool_use" : "end_turn";
}

function writeReply(completion: Completion): JsonObject {
  const { id, model, usage } = completion;
  return {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model,
    content: writeBlocks(completion).map(([block]) => block),
    stop_reason: getStopReason(completion),
    stop_sequence: null,
    usage: writeUsage(completion, usage.output),
  };
}

function writeEvents(completion: Completion): StreamEvent[] {
  const { usage } = completion;
  const message = { ...writeReply(completion), content: [], stop_reason: null, usage: writeUsage(completion, 0) };
  return [
    { type: "message_start", message },
    ...writeBlocks(completion).flatMap(writeBlockEvents),
    {
      type: "message_delta",
      delta: { stop_reason: getStopReason(completion), stop_sequence: null },
      usage: writeUsage(completion, usage.output),
    },
    { type: "message_stop" },
  ];
}

const ERROR_TYPES: Record<number, string> = { 404: "not_found_error", 502: "api_error" };

export const messagesDialect: ServerDialect = {
  toolForm: '{"name", "description", "input_schema"}',
  checkRequest: checkMessagesRequest,
  writeError: ({ status, message }) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "invalid_request_error", message },
  }),
  writeReply,
  writeEvents,
};
