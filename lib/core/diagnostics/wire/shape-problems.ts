import {
  asArray,
  asNumber,
  asObject,
  getValueAtPath,
  isObject,
  type JsonObject,
  type JsonPath,
  type JsonValue,
} from "@/lib/core/json/value";
import { isResultBlock } from "@/lib/core/surfaces/messages/read-messages";
import {
  getConversationTools,
  getResultEntryIndexes,
  type RequestView,
  type ShapeProblem,
} from "@/lib/core/surfaces/request-view";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { createListMemo } from "@/lib/core/util/memo";

const TOOL_CHOICE_VALUES: unknown[] = ["auto", "none", "required"];

const createShapeProblem = (path: JsonPath, requirement: string): ShapeProblem => ({
  path,
  message: `${path.join(".")} must ${requirement}`,
});

function* findContentProblems(body: JsonObject, path: JsonPath, optional = false): Generator<ShapeProblem> {
  const content = getValueAtPath(body, path) ?? (optional ? "" : undefined);
  if (typeof content === "string" || (Array.isArray(content) && content.every(isObject))) return;
  yield createShapeProblem(path, "be a string or an array of content blocks");
}

/** Skips tools in another surface's shape, whose problem is more than the `type` field. */
function findToolTypeProblems(view: RequestView): ShapeProblem[] {
  return view.tools
    .concat(getConversationTools(view))
    .filter(({ mistyped, shape }) => mistyped && shape === view.surface)
    .map(({ path, type }) => ({ ...createShapeProblem([...path, "type"], `be "${type}"`), expectedValue: type }));
}

/** Checks the fields that every surface has. */
function* findCommonShapeProblems(view: RequestView, body: JsonObject): Generator<ShapeProblem> {
  const { conversation, outputCap } = SURFACES[view.surface].keys;
  const entries = body[conversation];
  if (Array.isArray(entries) && entries.length === 0 && view.stored.length === 0)
    yield createShapeProblem([conversation], "hold at least one message");
  for (const key of [outputCap, "max_completion_tokens"]) {
    const cap = asNumber(body[key] ?? 1) ?? 0;
    if (!Number.isInteger(cap) || cap < 1) yield createShapeProblem([key], "be a whole number of at least 1");
  }
  yield* findToolTypeProblems(view);
  if (typeof (body.stream ?? false) !== "boolean") yield createShapeProblem(["stream"], "be true or false");
  const choice = body.tool_choice ?? "auto";
  if (!TOOL_CHOICE_VALUES.includes(choice) && typeof asObject(choice)?.type !== "string") {
    yield createShapeProblem(["tool_choice"], 'be "auto", "none", "required" or an object with a type');
  }
}

const shapeProblemMemo = createListMemo<ShapeProblem>();

function findChatShapeProblems(_view: RequestView, body: JsonObject): ShapeProblem[] {
  return shapeProblemMemo(asArray(body.messages), [], (message, index) => {
    if (!isObject(message)) return [];
    const isContentOptional = message.role === "assistant" || "tools" in message;
    return [
      ...(Array.isArray(message.tool_calls ?? [])
        ? []
        : [createShapeProblem(["messages", index, "tool_calls"], "be an array")]),
      ...findContentProblems(body, ["messages", index, "content"], isContentOptional),
    ];
  });
}

/**
 * A message that contains only results has the wrong role. For any other message, changing the role would change its
 * author.
 */
function* findMisplacedResults(messages: JsonValue[], view: RequestView): Generator<ShapeProblem> {
  for (const messageIndex of getResultEntryIndexes(view)) {
    const { role, content } = asObject(messages[messageIndex]) ?? {};
    const blocks = asArray(content);
    const firstResultIndex = role === "assistant" || role === "system" ? blocks.findIndex(isResultBlock) : -1;
    if (firstResultIndex < 0) continue;
    yield blocks.every(isResultBlock)
      ? {
          ...createShapeProblem(["messages", messageIndex, "role"], 'be "user", since it holds a tool_result'),
          expectedValue: "user",
        }
      : createShapeProblem(
          ["messages", messageIndex, "content", firstResultIndex],
          "be in a user message, since it is a tool_result",
        );
  }
}

function* findMessagesShapeProblems(view: RequestView, body: JsonObject): Generator<ShapeProblem> {
  if (typeof body.tool_choice === "string")
    yield createShapeProblem(["tool_choice"], 'be an object, such as {"type": "auto"}');
  yield* findContentProblems(body, ["system"], true);
  yield* findMisplacedResults(asArray(body.messages), view);
  for (const { kind, path } of view.items) {
    const block = getValueAtPath(body, path);
    if (!isObject(block) || kind === "unknown") continue;
    if (kind === "call" && !isObject(block.input)) yield createShapeProblem([...path, "input"], "be an object");
    if (block.type === "text" && typeof block.text !== "string")
      yield createShapeProblem([...path, "text"], "be a string");
    if (block.type === "tool_result") yield* findContentProblems(body, [...path, "content"], true);
  }
}

/** A text-only message has the same shape as on Chat Completions. Calls, results and content parts do not. */
function isPlainMessage(message: JsonValue): boolean {
  const { role, content, ...rest } = asObject(message) ?? {};
  const hasMessageRole = ["system", "developer", "user", "assistant"].some((each) => each === role);
  return hasMessageRole && typeof content === "string" && Object.keys(rest).length === 0;
}

function* findResponsesShapeProblems({ items }: RequestView, body: JsonObject): Generator<ShapeProblem> {
  const { messages, input } = body;
  if (messages !== undefined) {
    const movable = input === undefined && Array.isArray(messages) && messages.every(isPlainMessage);
    const message = "Responses takes the conversation as input, not as messages";
    yield { path: ["messages"], message, expectedKey: movable ? "input" : undefined };
  }
  yield* findContentProblems(body, ["instructions"], true);
  for (const { kind, path } of items) {
    const entry = asObject(getValueAtPath(body, path));
    if (!entry) continue;
    if (kind === "system" || kind === "user" || kind === "assistant")
      yield* findContentProblems(body, [...path, "content"]);
    else if (entry.type === "function_call_output") yield* findContentProblems(body, [...path, "output"]);
    else if ((entry.type === "tool_search_output" || kind === "addition") && !Array.isArray(entry.tools))
      yield createShapeProblem([...path, "tools"], "be an array");
  }
}

const SURFACE_SHAPE_CHECKS = {
  chat: findChatShapeProblems,
  messages: findMessagesShapeProblems,
  responses: findResponsesShapeProblems,
};

/**
 * Finds fields of the wrong type. The rules and the simulator share this, so the rules report every such field that the
 * simulator rejects.
 */
export function findRequestShapeProblems(view: RequestView, body: JsonObject): ShapeProblem[] {
  return [...findCommonShapeProblems(view, body), ...SURFACE_SHAPE_CHECKS[view.surface](view, body)];
}
