import { tryParseJson } from "@/lib/core/json/parse-json";
import { getTextAtPath } from "@/lib/core/json/scan";
import { insertItems, RawJson, setValue } from "@/lib/core/json/splice";
import { asObject, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson, toPrettyJson } from "@/lib/core/json/write-json";
import { CHAT_STREAM_OPTIONS } from "./chat/chat";
import { readToolChoice } from "./read-request";
import type { CallResult, InitialRequestOptions } from "./surface";
import type { SurfaceId } from "./surface-ids";
import { SURFACES } from "./surfaces";

function writeMembers(object: JsonObject, indent: string): string {
  const lines = Object.entries(object).flatMap(([key, value]) => {
    if (value === undefined) return [];
    const text = key === "function" && isObject(value) ? writeMembers(value, `${indent}  `) : toCompactJson(value);
    return `${indent}  "${key}": ${text}`;
  });
  return `{\n${lines.join(",\n")}\n${indent}}`;
}

/**
 * One member per line, so that the defer flag is visible, with a compact schema, so that a large catalog stays small.
 */
export function writeToolEntry(entry: JsonObject): string {
  return `    ${writeMembers(entry, "    ")}`;
}

export const TOOLS_BRACKETS = ["[\n", "\n  ]"] as const;

export function joinToolEntries(entries: readonly string[]): string {
  return TOOLS_BRACKETS[0] + entries.join(",\n") + TOOLS_BRACKETS[1];
}

/** The first request. `tools` is the exact JSON text of that member. */
export function buildInitialRequest(surface: SurfaceId, options: InitialRequestOptions, tools?: string): string {
  const members = Object.entries(SURFACES[surface].createInitialBody(options)).flatMap(([key, value]) =>
    value === undefined
      ? []
      : `  "${key}": ${Array.isArray(value) ? writeConversation(value) : toPrettyJson(value, "  ")}`,
  );
  return `{\n${[...members, ...(tools ? [`  "tools": ${tools}`] : [])].join(",\n")}\n}`;
}

/** Always one entry per line, since later turns append in the same layout. */
function writeConversation(entries: JsonValue[]): string {
  return `[\n${entries.map((entry) => `    ${toPrettyJson(entry, "    ")}`).join(",\n")}\n  ]`;
}

export interface NextRequest {
  text: string;
  /** Anything changed besides appending. */
  notes: string[];
}

/** The previous request, which must be valid JSON, with the reply, the results and any follow-up spliced in. */
export function buildNextRequest(
  surface: SurfaceId,
  previous: string,
  reply: JsonObject,
  results: CallResult[],
  followUp = "",
): NextRequest {
  const { keys, toHistoryEntries, createResultEntries, toolChoices } = SURFACES[surface];
  const path = [keys.conversation];
  const notes: string[] = [];
  let text = previous;

  const conversation = getTextAtPath(text, path) ?? "";
  if (!conversation.startsWith("[")) {
    const message = conversation.startsWith('"') ? `\n    { "role": "user", "content": ${conversation} }\n  ` : "";
    text = setValue(text, path, new RawJson(`[${message}]`));
    notes.push(`${keys.conversation} becomes a list, to hold the reply.`);
  }
  const choice = readToolChoice(asObject(tryParseJson(text))?.tool_choice);
  const isChoiceSatisfied =
    choice === "required"
      ? results.length > 0
      : typeof choice === "object" && results.some(({ call }) => call.name === choice.name);
  if (isChoiceSatisfied) {
    text = setValue(text, ["tool_choice"], toolChoices.auto);
    notes.push("tool_choice goes back to auto, or the model would have to call a tool forever.");
  }
  const added = [...toHistoryEntries(reply), ...(results.length > 0 ? createResultEntries(results) : [])];
  if (followUp !== "") added.push({ role: "user", content: followUp });
  return { text: insertItems(text, path, added), notes };
}

/** A request may set the cap under either name or both, and some clients write null for the one that they do not use. */
export function replaceOutputCap(surface: SurfaceId, text: string, cap: number): string {
  const defaultKey = SURFACES[surface].keys.outputCap;
  const presentKeys = ["max_completion_tokens", defaultKey].filter((key) => getTextAtPath(text, [key]));
  const nonNullKeys = presentKeys.filter((key) => getTextAtPath(text, [key]) !== "null");
  return (nonNullKeys.length > 0 ? nonNullKeys : [presentKeys[0] ?? defaultKey]).reduce(
    (currentText, key) => setValue(currentText, [key], cap),
    text,
  );
}

/** Adds the streaming fields of a first request to `text`, unless it already has a `stream` member. */
export function enableStreaming(surface: SurfaceId, text: string): string {
  if (getTextAtPath(text, ["stream"])) return text;
  const streaming = setValue(text, ["stream"], true);
  return surface === "chat" ? setValue(streaming, ["stream_options"], CHAT_STREAM_OPTIONS) : streaming;
}

export function requireCall(surface: SurfaceId, text: string): string {
  return setValue(text, ["tool_choice"], SURFACES[surface].toolChoices.required);
}
