import { asArray, asNumber, asObject, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { findVendorModel, hasRestriction } from "@/lib/core/providers/providers";
import { isProviderTool } from "@/lib/core/surfaces/read-tools";
import { getConversationTools, isLoader, type RequestView } from "@/lib/core/surfaces/request-view";

const MAX_BREAKPOINTS = 4;

const getContentBlocks = (container: JsonValue | undefined): JsonObject[] =>
  asArray(asObject(container)?.content).filter(isObject);

/** One flag for each breakpoint, in order: whether its TTL is one hour. */
function readHourFlags(containers: JsonValue[]): boolean[] {
  return containers.flatMap((container) => {
    const cacheControl = asObject(container)?.cache_control;
    return [
      ...readHourFlags(getContentBlocks(container)),
      ...(cacheControl ? [asObject(cacheControl)?.ttl === "1h"] : []),
    ];
  });
}

function* findMessageProblems(messages: JsonValue[], model: string): Generator<string> {
  const blocks = messages.flatMap(getContentBlocks);
  const serverCallIds = new Set(blocks.flatMap(({ type, id }) => (type === "server_tool_use" ? [id] : [])));
  const resolvedCallIds = new Set(blocks.map((block) => block.tool_use_id));
  for (const [messageIndex, message] of messages.entries()) {
    if (asObject(message)?.role === "system" && hasRestriction(model, "later-system")) {
      yield `messages.${messageIndex}: this model takes no system message in the conversation`;
    }
    const content = getContentBlocks(message);
    for (const [blockIndex, { type, id, name, tool_use_id: toolUseId }] of content.entries()) {
      const location = `messages.${messageIndex}.content.${blockIndex}`;
      if (type === "tool_result" && serverCallIds.has(toolUseId))
        yield `${location}: a server_tool_use takes no tool_result`;
      if (type === "tool_result" && blockIndex > 0 && content[blockIndex - 1]?.type !== "tool_result") {
        yield `${location}: tool_result blocks must come first in their message`;
      }
      // A paused turn ends with a call that the server has yet to run.
      const lacksResult = type === "server_tool_use" && !resolvedCallIds.has(id) && messageIndex < messages.length - 1;
      if (lacksResult && String(name).startsWith("tool_search")) {
        yield `${location}: the search ${String(id)} has no tool_search_tool_result`;
      }
    }
  }
}

/** Yields the messages of the 400 errors that are specific to Anthropic. */
export function* findAnthropicProblems(view: RequestView, body: JsonObject, headers: Headers): Generator<string> {
  const { tools, items, model = "", toolChoice, stored } = view;
  const messages = asArray(body.messages);
  if (!findVendorModel(model)?.defers && tools.some(({ type }) => type?.startsWith("tool_search"))) {
    yield `${model} does not support tool search`;
  }
  if (toolChoice !== "auto" && toolChoice !== "none" && hasRestriction(model, "forced-choice")) {
    yield `tool_choice: ${model} does not support forced tool use`;
  }
  const isSampled = (asNumber(body.temperature) ?? 1) !== 1 || asNumber(body.top_p ?? body.top_k) !== undefined;
  if (isSampled && hasRestriction(model, "sampling")) yield `${model} does not support temperature, top_p or top_k`;
  if (asObject(body.thinking)?.budget_tokens !== undefined && hasRestriction(model, "thinking-budget")) {
    yield `thinking.budget_tokens is not supported by ${model}`;
  }
  yield* findMessageProblems(messages, model);

  const hourFlags = [
    ...tools.filter(({ cacheControl }) => cacheControl).map(({ cachesForHour = false }) => cachesForHour),
    ...readHourFlags([...asArray(body.system), ...messages, body]),
  ];
  if (hourFlags.length > MAX_BREAKPOINTS)
    yield `At most ${MAX_BREAKPOINTS} blocks may have cache_control. Found ${hourFlags.length}.`;
  if (hourFlags.some((hour, index) => hour && hourFlags[index - 1] === false))
    yield "cache_control: a block with the ttl 1h must not come after one with the ttl 5m";

  const declaredNames = new Set([...tools, ...getConversationTools(view)].map(({ name }) => name));
  for (const { name, path } of stored.length > 0 ? [] : items.filter(isLoader).flatMap((item) => item.references)) {
    if (name === undefined) yield `${path.join(".")}: a tool_reference needs tool_name`;
    else if (!declaredNames.has(name) && !isProviderTool(name, view)) {
      yield `${path.join(".")}: Tool reference '${name}' not found in available tools`;
    }
  }

  const betas = headers.get("anthropic-beta") ?? "";
  if (body.context_management && !/context-management|compact/.test(betas)) {
    yield "context_management needs the header anthropic-beta: context-management-2025-06-27";
  }
  for (const item of betas.includes("inline-tools") ? [] : items) {
    if (item.kind !== "addition") continue;
    const location = item.path.join(".");
    if (item.definitions.length > 0) yield `${location} needs the header anthropic-beta: inline-tools-2026-09-15`;
    else if (!betas.includes("mid-conversation-tool-changes"))
      yield `${location} needs the header anthropic-beta: mid-conversation-tool-changes-2026-07-01`;
  }
}
