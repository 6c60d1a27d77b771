import type { JsonObject } from "@/lib/core/json/value";
import type { Visibility } from "@/lib/core/prompt/visibility";
import { allowsParallelCalls } from "@/lib/core/simulator/dialect";
import { getReturnedToolNames } from "@/lib/core/surfaces/pair-calls";
import type { ConversationItem, RequestView, ToolLoadingItem } from "@/lib/core/surfaces/request-view";

type ChatMessage = { role: string; content: string; tool_call_id?: string; tool_calls?: JsonObject[] };

/** A local server has no reference blocks, so a result names its tools in text. Their schemas are in `tools`. */
function formatResult(item: ToolLoadingItem, { loadings, getPlacement }: Visibility): string {
  const loadedNames = getReturnedToolNames(item).filter(getPlacement);
  return [
    item.text,
    loadedNames.length > 0 && `Loaded tools: ${loadedNames.join(", ")}.`,
    ...(loadings.get(item)?.unavailable ?? []).map((name) => `Tool ${name} is not available.`),
  ]
    .filter(Boolean)
    .join("\n");
}

function buildMessages(items: ConversationItem[], visibility: Visibility): ChatMessage[] {
  const messages: ChatMessage[] = [];
  /** Consecutive items with one role share a message, because many chat templates require alternating roles. */
  function appendText(role: string, text: string): ChatMessage {
    const last = messages.at(-1);
    const message = last?.role === role ? last : { role, content: "" };
    if (message !== last) messages.push(message);
    message.content += (message.content && text && "\n\n") + text;
    return message;
  }
  for (const item of items) {
    if (item.kind === "system" || item.kind === "user" || item.kind === "assistant") appendText(item.kind, item.text);
    else if (item.kind === "attachment") appendText("user", item.text || `[${item.media} omitted]`);
    else if (item.kind === "result")
      messages.push({ role: "tool", tool_call_id: item.callId, content: formatResult(item, visibility) });
    else if (item.kind === "call") {
      const { id, name, arguments: argumentsText } = item.call;
      const call = { id, type: "function", function: { name, arguments: argumentsText } };
      (appendText("assistant", "").tool_calls ??= []).push(call);
    }
  }
  return messages;
}

/** Converts a request on any surface to a streamed Chat Completions request that declares only the callable tools. */
export function buildLocalRequest(
  view: RequestView,
  body: JsonObject,
  visibility: Visibility,
  cap: number,
): JsonObject {
  const { toolChoice } = view;
  // llama.cpp and LM Studio accept only a string as `tool_choice`, so a forced tool is declared alone and required.
  const forcedName = typeof toolChoice === "object" ? toolChoice.name : undefined;
  const tools = visibility.callable
    .filter(({ name }) => (forcedName ?? name) === name)
    .map(({ name, description, parameters }) => ({ type: "function", function: { name, description, parameters } }));
  return {
    model: view.model,
    messages: buildMessages(view.items, visibility),
    ...(tools.length > 0 && {
      tools,
      tool_choice: typeof toolChoice === "object" ? "required" : toolChoice,
      parallel_tool_calls: allowsParallelCalls(body),
    }),
    max_tokens: cap,
    temperature: body.temperature,
    top_p: body.top_p,
    stream: true,
    stream_options: { include_usage: true },
  };
}
