import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject, JsonPath } from "@/lib/core/json/value";
import { createListMemo } from "@/lib/core/util/memo";
import type { SurfaceId } from "./surface-ids";

/** An entry of a `tools` array, in whatever shape it was written. */
export interface DeclaredTool extends ToolDefinition {
  /** "search" is Responses' client-side `tool_search`; "hosted" is any tool that the provider defines. */
  kind: "function" | "search" | "hosted" | "unreadable";
  /** The entry's `type` field, or what that should be where it is `mistyped`. */
  type?: string;
  mistyped?: true;
  shape?: SurfaceId | "mcp";
  /** What the model is shown besides its schema: its examples, or its grammar. */
  extras?: string;
  deferred: boolean;
  /** A toolset that keeps some of its tools up front. */
  partlyDeferred?: true;
  /** `defer_loading` is inside `function`, where Baseten does not read it. */
  nestedFlag: boolean;
  cacheControl: boolean;
  /** Its `cache_control` has a one-hour TTL. */
  cachesForHour?: true;
  /** The path in its entry of a defer flag that is misspelled or has a string value. */
  mistakenFlag?: string[];
  namespace?: string;
  namespaceDescription?: string;
  path: JsonPath;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, which need not be JSON. */
  arguments: string;
  /** "search" is Responses' `tool_search_call`; a "hosted" call is replayed and never answered. */
  kind: "function" | "search" | "hosted";
  /** The type of a call that is not a plain function's, such as `custom_tool_call`. Its result's type follows from it. */
  type?: string;
  namespace?: string;
  /** A search call whose `arguments` field is a string, where an object belongs. */
  hasStringArguments?: true;
  /** How many later calls of the same reply have this id and name. */
  laterDuplicateCount?: number;
}

/** Whether a call is to a tool that the provider defines and the client runs, such as a shell. */
export function isBuiltInCall({ type }: ToolCall): boolean {
  return type !== undefined && type !== "custom_tool_call";
}

export interface ToolReference {
  /** Absent where the block has no `tool_name`. */
  name?: string;
  /** The name that it holds under another key, by mistake. */
  misnamed?: { key: string; name: string };
  path: JsonPath;
}

export interface ResultItem {
  kind: "result";
  callId: string;
  text: string;
  references: ToolReference[];
  /** The `tools` of a `tool_search_output`. */
  definitions: DeclaredTool[];
  /** Whether the server wrote it, as part of a reply. */
  hosted?: boolean;
  path: JsonPath;
}

/** Tools that the client adds to or removes from the conversation, without a search call. */
export interface AdditionItem extends Pick<ResultItem, "text" | "references" | "definitions" | "path"> {
  kind: "addition";
  removed?: string;
}

/** An item that can bring tools into the prompt. */
export type ToolLoadingItem = ResultItem | AdditionItem;

/** An image, a document or a file. */
export interface AttachmentItem {
  kind: "attachment";
  media: "image" | "document" | "file" | "audio" | "video";
  mediaType?: string;
  /** These are known only where the request carries the bytes. */
  bytes?: number;
  width?: number;
  height?: number;
  /** OpenAI's setting for an image. */
  detail?: string;
  /** The content of a text document. Empty for anything else. */
  text: string;
  /** Differs between different attachments. */
  hash: string;
  byModel: boolean;
  path: JsonPath;
}

export interface CallItem {
  kind: "call";
  call: ToolCall;
  path: JsonPath;
}

/** An unrecognized entry or block. It is retained, and counted as text. */
export interface UnknownItem {
  kind: "unknown";
  /** Its type, or its role. */
  name: string;
  text: string;
  /** It holds encoded data, which `text` leaves out. */
  encoded?: true;
  /** Whether it is part of a reply. */
  byModel: boolean;
  path: JsonPath;
}

export interface SystemItem {
  kind: "system";
  text: string;
  path: JsonPath;
}

/** The conversation, flattened. Each path leads into the request. */
export type ConversationItem =
  | SystemItem
  | { kind: "user" | "assistant"; text: string; path: JsonPath }
  /** `encryptedLength` is the length of its encrypted form, for which `text` is at most a summary. */
  | { kind: "reasoning"; text: string; encryptedLength?: number; path: JsonPath }
  | CallItem
  | ResultItem
  | AdditionItem
  | AttachmentItem
  | UnknownItem;

export function isByModel(item: ConversationItem): boolean {
  if (item.kind === "result") return item.hosted === true;
  return "byModel" in item ? item.byModel : ["assistant", "reasoning", "call"].includes(item.kind);
}

export function isLoader(item: ConversationItem): item is ToolLoadingItem {
  return item.kind === "result" || item.kind === "addition";
}

/** Whether `item` is an addition, or a result that names or defines a tool. */
export function changesTools(item: ConversationItem): boolean {
  return item.kind === "addition" || (item.kind === "result" && item.references.length + item.definitions.length > 0);
}

const loaderMemo = createListMemo<ToolLoadingItem>();

/** The items for which `changesTools` is true. */
export function getLoaders({ items }: Pick<RequestView, "items">): ToolLoadingItem[] {
  return loaderMemo(items, [], (item) => (isLoader(item) && changesTools(item) ? item : []));
}

/** The tools that are defined in the conversation, and not in `tools`. */
export function getConversationTools(view: RequestView): DeclaredTool[] {
  return getLoaders(view).flatMap(({ definitions }) => definitions);
}

/** The system items at the start of a request. Later system items are part of the conversation. */
export function getLeadingSystemItems({ items }: RequestView): SystemItem[] {
  const firstTurnIndex = items.findIndex(({ kind }) => kind !== "system");
  return items.slice(0, firstTurnIndex < 0 ? undefined : firstTurnIndex).filter((item) => item.kind === "system");
}

export function getResultItems({ items }: RequestView): ResultItem[] {
  return items.filter((item) => item.kind === "result");
}

/** The indexes of the conversation entries that hold a result. */
export function getResultEntryIndexes(view: RequestView): Set<number> {
  return new Set(getResultItems(view).map(({ path }) => Number(path[1])));
}

/** A part of a request that does not match the surface's schema. */
export interface ShapeProblem {
  path: JsonPath;
  message: string;
  /** The expected value, if only one is valid. */
  expectedValue?: string;
  /** The expected key, if the value can be moved there unchanged. */
  expectedKey?: string;
}

export type ToolChoice = "auto" | "none" | "required" | { name: string };

/** The parsed content of a request. It is derived from the text, and never stored. */
export interface RequestView {
  surface: SurfaceId;
  model?: string;
  /** Includes the tools that the conversation declares before the first user or assistant message. */
  tools: readonly DeclaredTool[];
  items: ConversationItem[];
  /**
   * The fields that refer to turns or prompts stored on the server. If any exist, the request is not the complete
   * prompt.
   */
  stored: JsonPath[];
  /** The legacy API field that declares tools, if present. Those tools are not parsed. */
  legacyToolsField?: string;
  toolChoice: ToolChoice;
  /** The JSON Schema that the reply must follow. */
  outputSchema?: JsonObject;
  outputCap?: number;
  effort?: string;
  stream: boolean;
  unreadable: ShapeProblem[];
}
