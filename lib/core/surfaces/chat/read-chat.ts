import { asArray, asObject, asString, type JsonObject, type JsonPath, type JsonValue } from "@/lib/core/json/value";
import {
  getContentText,
  readEntries,
  readResult,
  readTotalUsage,
  toArgumentsText,
} from "@/lib/core/surfaces/read-fields";
import { readAddition } from "@/lib/core/surfaces/read-tools";
import { readNonTextParts, readUnknown } from "@/lib/core/surfaces/read-unknown";
import type { Reply, StopKind } from "@/lib/core/surfaces/reply";
import type { ConversationItem, ShapeProblem, ToolCall } from "@/lib/core/surfaces/request-view";

function readCall(value: JsonValue): ToolCall {
  const call = asObject(value);
  const target = asObject(call?.function ?? call?.custom);
  const name = asString(target?.name) ?? "";
  const input = toArgumentsText(target?.arguments ?? target?.input);
  return { id: asString(call?.id) ?? "", name, arguments: input, kind: "function" };
}

const getReasoning = (message: JsonObject): string =>
  asString(message.reasoning_content) ?? asString(message.reasoning) ?? "";

function readAssistant(message: JsonObject, path: JsonPath): ConversationItem[] {
  const [reasoning, text] = [getReasoning(message), getContentText(message.content)];
  const items = asArray(message.tool_calls).map((call, index): ConversationItem => ({
    kind: "call",
    call: readCall(call),
    path: [...path, "tool_calls", index],
  }));
  if (text || items.length === 0) items.unshift({ kind: "assistant", text, path });
  if (reasoning) items.unshift({ kind: "reasoning", text: reasoning, path });
  return items;
}

function readMessage(message: JsonObject, path: JsonPath, unreadable: ShapeProblem[]): ConversationItem[] {
  const { role, content } = message;
  const parts = readNonTextParts(message, path, "content", role === "assistant");
  if (role === "assistant") return [...parts, ...readAssistant(message, path)];
  if (role === "tool") return [readResult(message, path, "tool_call_id", "content"), ...parts];
  if (role === "user") return [{ kind: "user", text: getContentText(content), path }, ...parts];
  if (role === "system" || role === "developer") {
    const systemItems: ConversationItem[] = [{ kind: "system", text: getContentText(content), path }, ...parts];
    return Array.isArray(message.tools) ? [...(content ? systemItems : []), readAddition(message, path)] : systemItems;
  }
  // The API still accepts the "function" role. Any other role is invalid.
  if (role !== "function")
    unreadable.push({ path, message: `${path.join(".")}.role must be system, developer, user, assistant or tool` });
  return [readUnknown(message, path)];
}

export function readChatItems(body: JsonObject, unreadable: ShapeProblem[]): ConversationItem[] {
  return readEntries(body, "messages", unreadable, readMessage);
}

const getFirstChoice = (body: JsonObject): JsonObject | undefined => asObject(asArray(body.choices)[0]);

export function getChatMessage(body: JsonObject): JsonObject | undefined {
  return asObject(getFirstChoice(body)?.message);
}

function toStopKind(reason: JsonValue | undefined): StopKind {
  if (reason === "length") return "cap";
  return reason === null || reason === "content_filter" || reason === "abort" || reason === "error" ? "cut" : "end";
}

export function readChatReply(body: JsonObject): Reply | undefined {
  const message = getChatMessage(body);
  const reason = getFirstChoice(body)?.finish_reason;
  return (
    message && {
      text: getContentText(message.content) || (asString(message.refusal) ?? ""),
      reasoning: getReasoning(message),
      calls: asArray(message.tool_calls).map(readCall),
      usage: readTotalUsage(body, "prompt_tokens", "completion_tokens"),
      stop: toStopKind(reason),
      stopReason: asString(reason),
    }
  );
}
