import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { asArray, asObject, type JsonObject } from "@/lib/core/json/value";
import { toResultContent, type Surface } from "@/lib/core/surfaces/surface";
import { LOADS_BY } from "@/lib/core/surfaces/surface-ids";
import { assembleMessages } from "./assemble-messages";
import { EPHEMERAL_CACHE_CONTROL } from "./messages-options";
import { readMessagesItems, readMessagesReply, toContentBlocks } from "./read-messages";

function declareTool({ name, description, parameters, passthrough }: ToolDefinition, deferred = false): JsonObject {
  return { name, description, input_schema: parameters, ...passthrough, defer_loading: deferred || undefined };
}

export const messages: Surface = {
  id: "messages",
  loadsBy: LOADS_BY.messages,
  keys: { conversation: "messages", outputCap: "max_tokens" },
  paths: { effort: ["output_config", "effort"], outputSchema: ["output_config", "format", "schema"] },
  toolChoices: { auto: { type: "auto" }, required: { type: "any" } },
  declareTool,
  declareSearch: (tool) => declareTool(tool),
  hostedSearch: { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" },
  createInitialBody: ({ model, system, prompt, outputCap, effort, stream, quirks }) => ({
    model,
    max_tokens: outputCap,
    output_config: effort ? { effort } : undefined,
    stream: stream || undefined,
    // The top-level breakpoint follows the end of the conversation. The system breakpoint lets conversations share the
    // tools and the system prompt.
    cache_control: quirks?.marksCache ? EPHEMERAL_CACHE_CONTROL : undefined,
    system:
      system && quirks?.marksCache
        ? [{ type: "text", text: system, cache_control: EPHEMERAL_CACHE_CONTROL }]
        : system || undefined,
    messages: [{ role: "user", content: prompt }],
  }),
  createResultEntries: (results) => [
    {
      role: "user",
      content: results.map((result) => ({
        type: "tool_result",
        tool_use_id: result.call.id,
        content: toResultContent(result),
      })),
    },
  ],
  getResultMember: (result) => ["content", toResultContent(result)],
  readItems: readMessagesItems,
  findStoredPaths: ({ thread }) => (asObject(thread)?.type === "continue" ? [["thread"]] : []),
  readReply: readMessagesReply,
  // An assistant message with no content is rejected.
  toHistoryEntries: ({ content }) => (asArray(content).length > 0 ? [{ role: "assistant", content }] : []),
  toReplyBody: (entries) => ({
    role: "assistant",
    content: entries.flatMap((entry) => toContentBlocks(asObject(entry)?.content)),
  }),
  assembleStream: assembleMessages,
};
