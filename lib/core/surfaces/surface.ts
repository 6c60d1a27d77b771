import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject, JsonPath, JsonValue } from "@/lib/core/json/value";
import type { Reply } from "./reply";
import type { ConversationItem, ShapeProblem, ToolCall } from "./request-view";
import type { SurfaceId } from "./surface-ids";

/** Model-specific deviations from a surface's default request format. */
export interface Quirks {
  /** The name of Chat Completions' output cap. */
  chatCap?: string;
  /**
   * A Responses function without `strict: false` is tried in strict mode, which can make optional arguments required.
   */
  strictByDefault?: boolean;
  marksCache?: boolean;
}

/** The contents of a first request, excluding its tools. */
export interface InitialRequestOptions {
  model: string;
  system: string;
  prompt: string;
  /** Absent for a request that is only used for token counting. */
  outputCap?: number;
  effort?: string;
  stream: boolean;
  /** Whether some tool can be reached only by searching. */
  searches: boolean;
  quirks?: Quirks;
}

/** The client's answer to one call: the tools that a search loads or, when there are none, text. */
export interface CallResult {
  call: ToolCall;
  tools: readonly ToolDefinition[];
  text: string;
  quirks?: Quirks;
}

/** Everything that differs between the three APIs. Code outside this directory goes through it. */
export interface Surface {
  id: SurfaceId;
  /** What a result holds to load a tool: a reference to one in `tools`, or the whole definition. */
  loadsBy: "reference" | "definition";
  keys: { conversation: string; outputCap: string };
  paths: { effort: JsonPath; outputSchema: JsonPath };
  toolChoices: Record<"auto" | "required", JsonValue>;

  declareTool(tool: ToolDefinition, deferred: boolean, quirks?: Quirks): JsonObject;
  declareSearch(tool: ToolDefinition): JsonObject;
  /** The entry of `tools` that asks the endpoint to search, where the surface has one. */
  hostedSearch?: JsonObject;
  createInitialBody(options: InitialRequestOptions): JsonObject;
  /** The conversation entries that answer a reply's calls. */
  createResultEntries(results: CallResult[]): JsonValue[];
  /** The member of a result's entry that holds its content. */
  getResultMember(result: CallResult): [key: string, value: JsonValue];

  readItems(body: JsonObject, unreadable: ShapeProblem[]): ConversationItem[];
  /** The fields that refer to turns or prompts stored on the server. */
  findStoredPaths?(body: JsonObject): JsonPath[];
  /** Undefined where the body is not this surface's reply. */
  readReply(body: JsonObject): Reply | undefined;
  /** A reply as the conversation entries that replay it. */
  toHistoryEntries(body: JsonObject): JsonValue[];
  /** The inverse of `toHistoryEntries`, for history that arrives without its replies. */
  toReplyBody(entries: JsonValue[]): JsonObject;
  /** A stream's events as the ordinary reply body. */
  assembleStream(events: JsonObject[]): JsonObject;
}

/** A result on Chat Completions and Messages: only references, or only text, since mixing them can lose one. */
export function toResultContent({ tools, text }: CallResult): JsonValue {
  return tools.length > 0 ? tools.map(({ name }) => ({ type: "tool_reference", tool_name: name })) : text;
}
