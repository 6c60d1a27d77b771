import { asArray, asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { EPHEMERAL_CACHE_CONTROL } from "@/lib/core/surfaces/messages/messages-options";
import { SEARCH_TOOL_NAME } from "@/lib/core/surfaces/search-tool";
import type { Quirks } from "@/lib/core/surfaces/surface";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";

export interface HistoryVisitor {
  visitCall(id: JsonValue | undefined, name: JsonValue | undefined, call: JsonObject): void;
  visitResult(id: JsonValue | undefined, content: JsonValue | undefined): void;
}

type TextUpdate = (text: string) => string;

/** Reads and extends an SDK's request objects on one surface. No function mutates its arguments. */
export interface SurfaceAdapter {
  /** Visits calls and results in order. The surface's readers memoize by identity, and a caller may mutate its history. */
  visitHistory(history: readonly JsonValue[], visitor: HistoryVisitor): void;
  /** Updates the end of the system prompt. */
  updateSystem(request: JsonObject, update: TextUpdate): JsonObject;
  applyQuirks(request: JsonObject, quirks: Quirks): JsonObject;
  /** A reply body whose only content is `call`. */
  createReplyBody(call: JsonObject): JsonObject;
  /** The item that the caller appends, from the conversation entry that answers one call. */
  getResultItem(entry: JsonObject): JsonValue | undefined;
}

/** Updates a string, or the last block of a list, so that its cache breakpoint covers the update. Omits empty text. */
function updateContent(content: JsonValue | undefined, update: TextUpdate): JsonValue | undefined {
  if (!Array.isArray(content)) return update(asString(content) ?? "") || undefined;
  const lastBlock = asObject(content.at(-1));
  const text = update(asString(lastBlock?.text) ?? "");
  const blocks = [...content.slice(0, -1), ...(text ? [{ type: "text", ...lastBlock, text }] : [])];
  return blocks.length > 0 ? blocks : undefined;
}

const chat: SurfaceAdapter = {
  visitHistory(history, { visitCall, visitResult }) {
    for (const message of history) {
      if (!isObject(message)) continue;
      if (message.role === "tool") visitResult(message.tool_call_id, message.content);
      for (const call of asArray(message.tool_calls))
        if (isObject(call)) visitCall(call.id, asObject(call.function)?.name, call);
    }
  },
  updateSystem(request, update) {
    const messages = asArray(request.messages);
    const first = asObject(messages[0]);
    const system = first?.role === "system" || first?.role === "developer" ? first : undefined;
    const content = updateContent(system?.content, update);
    const updated: JsonValue[] = content ? [{ role: "system", ...system, content }] : [];
    return { ...request, messages: updated.concat(messages.slice(system ? 1 : 0)) };
  },
  applyQuirks: (request) => request,
  createReplyBody: (call) => ({ choices: [{ message: { tool_calls: [call] } }] }),
  getResultItem: (entry) => entry,
};

const hasBreakpoint = (value: JsonValue | undefined): boolean =>
  isObject(value) && (Boolean(value.cache_control) || asArray(value.content).some(hasBreakpoint));

const messages: SurfaceAdapter = {
  visitHistory(history, { visitCall, visitResult }) {
    for (const message of history) {
      for (const block of asArray(asObject(message)?.content)) {
        if (!isObject(block)) continue;
        if (block.type === "tool_use") visitCall(block.id, block.name, block);
        else if (block.type === "tool_result") visitResult(block.tool_use_id, block.content);
      }
    }
  },
  updateSystem: (request, update) => ({ ...request, system: updateContent(request.system, update) }),
  applyQuirks(request, { marksCache }) {
    const { system, messages, cache_control } = request;
    // A caller that sets any breakpoint manages them itself: a request may have only four.
    if (
      !marksCache ||
      cache_control !== undefined ||
      [system, messages].some((list) => asArray(list).some(hasBreakpoint))
    )
      return request;
    const blocks = system && typeof system === "string" ? [{ type: "text", text: system }] : asArray(system);
    const markedBlocks = blocks.map((block, index) =>
      index === blocks.length - 1 ? { ...asObject(block), cache_control: EPHEMERAL_CACHE_CONTROL } : block,
    );
    return { ...request, cache_control: EPHEMERAL_CACHE_CONTROL, ...(blocks.length > 0 && { system: markedBlocks }) };
  },
  createReplyBody: (call) => ({ content: [call] }),
  getResultItem: ({ content }) => asArray(content)[0],
};

/** A search's result is written without knowing the model, so its definitions get `strict` when they are sent. */
function withStrictDefault(item: JsonValue): JsonValue {
  if (!isObject(item) || item.type !== "tool_search_output" || item.execution !== "client") return item;
  const tools = asArray(item.tools).map((tool) =>
    isObject(tool) && tool.type === "function" ? { ...tool, strict: tool.strict ?? false } : tool,
  );
  return { ...item, tools };
}

const responses: SurfaceAdapter = {
  visitHistory(history, { visitCall, visitResult }) {
    for (const item of history) {
      if (!isObject(item)) continue;
      if (item.type === "function_call") visitCall(item.call_id, item.name, item);
      else if (item.type === "function_call_output") visitResult(item.call_id, item.output);
      else if (item.type === "tool_search_call") visitCall(item.call_id, SEARCH_TOOL_NAME, item);
      else if (item.type === "tool_search_output") visitResult(item.call_id, item.tools);
    }
  },
  updateSystem: (request, update) => ({ ...request, instructions: updateContent(request.instructions, update) }),
  applyQuirks: (request, { strictByDefault }) =>
    strictByDefault && Array.isArray(request.input)
      ? { ...request, input: request.input.map(withStrictDefault) }
      : request,
  createReplyBody: (call) => ({ output: [call] }),
  getResultItem: (entry) => entry,
};

export const SURFACE_ADAPTERS: Record<SurfaceId, SurfaceAdapter> = { chat, messages, responses };
