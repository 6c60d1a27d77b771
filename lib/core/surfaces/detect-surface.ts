import { asArray, asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { readTools } from "./read-tools";
import { findSurfaceByPath, type SurfaceId } from "./surface-ids";

const CHAT_FIELDS = [
  "max_completion_tokens",
  "stream_options",
  "reasoning_effort",
  "response_format",
  "functions",
  "n",
];
const MESSAGES_FIELDS = ["system", "stop_sequences", "output_config", "anthropic_version", "mcp_servers", "thread"];
const RESPONSES_FIELDS = ["input", "instructions", "previous_response_id", "conversation"];
const CHAT_BLOCKS: unknown[] = ["image_url", "input_audio", "file"];
const MESSAGES_BLOCK = /tool_(use|result|addition|removal)$|thinking$|^(image|document|container_upload|compaction)$/;

const countMatches = <Item>(items: Item[], predicate: (item: Item) => unknown): number =>
  items.filter(predicate).length;

/** Each score is positive for Messages and negative for Chat Completions. The most reliable comes first. */
function computeSurfaceScores(body: JsonObject): number[] {
  const messages = asArray(body.messages).filter(isObject);
  const types = messages
    .flatMap(({ content }) => asArray(content))
    .map((block) => asString(asObject(block)?.type) ?? "");
  const tools = readTools(body.tools);
  const isClaude = /^([\w-]+\.)*claude-/.test(asString(body.model) ?? "");
  const toolShapeScore =
    countMatches(tools, ({ shape, type = "" }) => shape === "messages" || /_\d{8}$|^mcp_toolset$/.test(type)) -
    countMatches(tools, ({ shape }) => shape === "chat");
  return [
    countMatches(types, (type) => MESSAGES_BLOCK.test(type)) -
      countMatches(types, (type) => CHAT_BLOCKS.includes(type)) -
      // Messages never starts with a system message. If both the model and the tools indicate Messages, that message is
      // treated as an error.
      Number(messages[0]?.role === "system" && !(isClaude && toolShapeScore > 0)) -
      countMatches(
        messages,
        ({ role, tool_calls, tools }) => role === "developer" || role === "tool" || tool_calls || tools,
      ),
    countMatches(MESSAGES_FIELDS, (field) => field in body) - countMatches(CHAT_FIELDS, (field) => field in body),
    // A tool in another surface's shape is a common error, so tool shapes rank below the conversation.
    toolShapeScore,
    // A minimal first request is identical on both, but Claude is served on Messages, which requires `max_tokens`.
    Number(isClaude && "max_tokens" in body),
  ];
}

/** Detects a request's surface from its URL `path` or, failing that, from the body `value`. */
export function detectSurface(value: JsonValue, path = ""): SurfaceId {
  const pathSurface = findSurfaceByPath(path.replace(/\/$/, ""));
  if (pathSurface) return pathSurface;
  const body = asObject(value) ?? {};
  if (body.messages === undefined && (RESPONSES_FIELDS.some((field) => field in body) || isObject(body.prompt)))
    return "responses";
  return (computeSurfaceScores(body).find((score) => score !== 0) ?? 0) > 0 ? "messages" : "chat";
}
