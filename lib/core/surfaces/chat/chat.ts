import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject } from "@/lib/core/json/value";
import { toResultContent, type Surface } from "@/lib/core/surfaces/surface";
import { LOADS_BY } from "@/lib/core/surfaces/surface-ids";
import { assembleChat } from "./assemble-chat";
import { getChatMessage, readChatItems, readChatReply } from "./read-chat";

/** Without this, a stream reports no usage. */
export const CHAT_STREAM_OPTIONS = { include_usage: true };

function declareTool({ name, description, parameters, passthrough }: ToolDefinition, deferred = false): JsonObject {
  return {
    type: "function",
    function: { name, description, parameters, ...passthrough },
    defer_loading: deferred || undefined,
  };
}

export const chat: Surface = {
  id: "chat",
  loadsBy: LOADS_BY.chat,
  keys: { conversation: "messages", outputCap: "max_tokens" },
  paths: { effort: ["reasoning_effort"], outputSchema: ["response_format", "json_schema", "schema"] },
  toolChoices: { auto: "auto", required: "required" },
  declareTool,
  declareSearch: (tool) => declareTool(tool),
  createInitialBody: ({ model, system, prompt, outputCap, effort, stream, quirks }) => ({
    model,
    [quirks?.chatCap ?? "max_tokens"]: outputCap,
    reasoning_effort: effort,
    ...(stream ? { stream, stream_options: CHAT_STREAM_OPTIONS } : {}),
    messages: [...(system ? [{ role: "system", content: system }] : []), { role: "user", content: prompt }],
  }),
  createResultEntries: (results) =>
    results.map((result) => ({ role: "tool", tool_call_id: result.call.id, content: toResultContent(result) })),
  getResultMember: (result) => ["content", toResultContent(result)],
  readItems: readChatItems,
  readReply: readChatReply,
  toHistoryEntries(body) {
    // Servers pad a message with nulls and empty lists, such as `tool_calls: []`, that they reject in a request.
    const members = Object.entries(getChatMessage(body) ?? {}).filter(
      ([, value]) => value !== null && !(Array.isArray(value) && value.length === 0),
    );
    const message = Object.fromEntries(members);
    return [{ role: "assistant", content: message.tool_calls ? null : "", ...message }];
  },
  toReplyBody: (entries) => ({ choices: [{ message: entries.at(-1) }] }),
  assembleStream: assembleChat,
};
