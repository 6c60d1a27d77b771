import {
  asArray,
  asCount,
  asObject,
  asString,
  isObject,
  type JsonObject,
  type JsonPath,
  type JsonValue,
} from "@/lib/core/json/value";
import {
  getContentText,
  readEntries,
  readObjectList,
  readResult,
  toArgumentsText,
} from "@/lib/core/surfaces/read-fields";
import { readTool } from "@/lib/core/surfaces/read-tools";
import { readNonTextParts, readPart, readUnknown, toPlainText } from "@/lib/core/surfaces/read-unknown";
import { collectReplyOutput, SERVICE_TIERS, type Reply, type StopKind, type Usage } from "@/lib/core/surfaces/reply";
import type { AdditionItem, ConversationItem, ResultItem, ShapeProblem } from "@/lib/core/surfaces/request-view";

export function toContentBlocks(content: JsonValue | undefined): JsonValue[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : asArray(content);
}

export const isResultBlock = (block: JsonValue | undefined): boolean => asObject(block)?.type === "tool_result";

/** A `tool_addition` or a `tool_removal`. */
function readToolChange(block: JsonObject, path: JsonPath): AdditionItem {
  const tool = asObject(block.tool) ?? {};
  const name = asString(tool.name);
  const change: AdditionItem = { kind: "addition", text: "", references: [], definitions: [], path };
  if (block.type === "tool_removal") return { ...change, removed: name };
  if (tool.definition) return { ...change, definitions: [readTool(tool.definition, [...path, "tool", "definition"])] };
  return { ...change, references: name === undefined ? [] : [{ name, path: [...path, "tool"] }] };
}

function readHostedResult(block: JsonObject, path: JsonPath): ResultItem {
  const result = readResult(block, path, "tool_use_id", "content", "tool_references");
  const isSearchResult = asObject(block.content)?.tool_references !== undefined;
  return {
    ...result,
    text: isSearchResult ? "" : getContentText(block.content) || toPlainText(block.content),
    hosted: true,
  };
}

function readBlock(block: JsonObject, role: "system" | "user" | "assistant", path: JsonPath): ConversationItem[] {
  switch (block.type) {
    case "text":
      return [{ kind: role, text: asString(block.text) ?? "", path }];
    case "thinking":
    case "redacted_thinking":
      return [
        {
          kind: "reasoning",
          text: asString(block.thinking) ?? "",
          encryptedLength: asString(block.data)?.length,
          path,
        },
      ];
    case "tool_use":
    case "server_tool_use":
    case "mcp_tool_use": {
      const kind = block.type === "tool_use" ? "function" : "hosted";
      const [id, name] = [asString(block.id) ?? "", asString(block.name) ?? ""];
      return [{ kind: "call", call: { id, name, arguments: toArgumentsText(block.input), kind }, path }];
    }
    case "tool_result":
      return [readResult(block, path, "tool_use_id", "content"), ...readNonTextParts(block, path, "content")];
    case "tool_addition":
    case "tool_removal":
      return [readToolChange(block, path)];
    default:
      return asString(block.type)?.endsWith("_tool_result")
        ? [readHostedResult(block, path)]
        : [readPart(block, path, role === "assistant")];
  }
}

function readMessage(message: JsonObject, path: JsonPath, unreadable: ShapeProblem[]): ConversationItem[] {
  const { role, content } = message;
  // Agents send system messages in the course of a conversation. One at its start belongs in `system`.
  if (role !== "user" && role !== "assistant" && (role !== "system" || path[1] === 0)) {
    const hint = role === "system" ? ": the system prompt goes in the system field" : "";
    unreadable.push({ path, message: `${path.join(".")}.role must be user or assistant${hint}` });
    return [readUnknown(message, path)];
  }
  if (typeof content === "string") return [{ kind: role, text: content, path }];
  // A system message may only change a setting.
  if (role === "system" && content === undefined) return [];
  return readObjectList(content, [...path, "content"], unreadable).flatMap(([block, blockPath]) =>
    readBlock(block, role, blockPath),
  );
}

/** Several blocks are separate items, because a cache breakpoint may fall between them. */
function readSystemItems(system: JsonValue | undefined): ConversationItem[] {
  if (Array.isArray(system) && system.length > 1)
    return system.map((block, index) => ({ kind: "system", text: getContentText([block]), path: ["system", index] }));
  return system ? [{ kind: "system", text: getContentText(system), path: ["system"] }] : [];
}

export function readMessagesItems(body: JsonObject, unreadable: ShapeProblem[]): ConversationItem[] {
  return readSystemItems(body.system).concat(readEntries(body, "messages", unreadable, readMessage));
}

export function readMessagesUsage(body: JsonObject): Usage {
  const usage = asObject(body.usage) ?? {};
  const input = asCount(usage.input_tokens);
  const cached = asCount(usage.cache_read_input_tokens);
  const written = asCount(usage.cache_creation_input_tokens);
  const output = asCount(usage.output_tokens);
  if (input === undefined) return { cached, output, addends: [] };
  // Baseten's gateway reads this form as an input count that already includes the cache read.
  const inclusive = written === undefined && input >= (cached ?? 0);
  const fields = inclusive
    ? ["input_tokens"]
    : ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
  const addends = fields.flatMap((field) => {
    const tokens = asCount(usage[field]);
    return tokens === undefined ? [] : { field, tokens };
  });
  const webSearchCount = asCount(asObject(usage.server_tool_use)?.web_search_requests);
  const missType = asString(asObject(asObject(body.diagnostics)?.cache_miss_reason)?.type);
  return {
    prompt: addends.reduce((sum, { tokens }) => sum + tokens, 0),
    cached,
    written,
    writtenForHour: asCount(asObject(usage.cache_creation)?.ephemeral_1h_input_tokens),
    output,
    fast: usage.speed === "fast" || undefined,
    serviceTier: SERVICE_TIERS.find((tier) => tier === usage.service_tier),
    billedCalls: webSearchCount ? { web_search: webSearchCount } : undefined,
    // The other types say that no comparison was made.
    missReason: missType?.endsWith("_changed") ? missType : undefined,
    addends,
  };
}

function toStopKind(reason: JsonValue | undefined): StopKind {
  if (reason === "max_tokens") return "cap";
  if (reason === "pause_turn") return "pause";
  const truncationReasons: unknown[] = [
    null,
    "refusal",
    "model_context_window_exceeded",
    "schema_enforcement_failed",
    "server_timeout",
  ];
  return truncationReasons.includes(reason) ? "cut" : "end";
}

export function readMessagesReply(body: JsonObject): Reply | undefined {
  if (!Array.isArray(body.content)) return undefined;
  return {
    ...collectReplyOutput(body.content.filter(isObject).flatMap((block) => readBlock(block, "assistant", []))),
    usage: readMessagesUsage(body),
    stop: toStopKind(body.stop_reason),
    stopReason: asString(body.stop_reason),
  };
}
