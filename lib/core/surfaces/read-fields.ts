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
import { toCompactJson } from "@/lib/core/json/write-json";
import { createListMemo, createWeakMemo } from "@/lib/core/util/memo";
import { SERVICE_TIERS, type Usage } from "./reply";
import type { ConversationItem, ResultItem, ShapeProblem, ToolReference } from "./request-view";

/** Returns the objects of the array `value` with their paths. Anything else is added to `unreadable`. */
export function readObjectList(
  value: JsonValue | undefined,
  path: JsonPath,
  unreadable: ShapeProblem[],
): [JsonObject, JsonPath][] {
  if (!Array.isArray(value)) unreadable.push({ path, message: `${path.join(".")} must be an array` });
  return asArray(value).flatMap((entry, index): [JsonObject, JsonPath][] => {
    if (isObject(entry)) return [[entry, [...path, index]]];
    unreadable.push({ path: [...path, index], message: `${path.join(".")}.${index} must be an object` });
    return [];
  });
}

type EntryReader = (entry: JsonObject, path: JsonPath, unreadable: ShapeProblem[]) => ConversationItem[];

type EntryContent = { items: ConversationItem[]; problems: ShapeProblem[] };

const entryMemo = createWeakMemo<EntryContent>();
const entryItemMemo = createListMemo<ConversationItem>();
const entryProblemMemo = createListMemo<ShapeProblem>();

/** The items of a conversation. Requests share their entries, and each is read once for all of them. */
export function readEntries(
  body: JsonObject,
  key: string,
  unreadable: ShapeProblem[],
  read: EntryReader,
): ConversationItem[] {
  const entries = body[key];
  if (!Array.isArray(entries)) unreadable.push({ path: [key], message: `${key} must be an array` });
  function readEntry(entry: JsonValue, index: number): EntryContent {
    const path = [key, index];
    if (!isObject(entry)) return { items: [], problems: [{ path, message: `${key}.${index} must be an object` }] };
    return entryMemo(entry, [read, index], () => {
      const problems: ShapeProblem[] = [];
      return { items: read(entry, path, problems), problems };
    });
  }
  for (const problem of entryProblemMemo(asArray(entries), [read], (entry, index) => readEntry(entry, index).problems))
    unreadable.push(problem);
  return entryItemMemo(asArray(entries), [read], (entry, index) => readEntry(entry, index).items);
}

/** The text of a content field, which is a string or a list of parts on every surface. */
export function getContentText(content: JsonValue | undefined): string {
  if (typeof content === "string") return content;
  return asArray(content)
    .flatMap((part) => asString(asObject(part)?.text) ?? asString(asObject(part)?.refusal) ?? [])
    .join("\n\n");
}

export function toArgumentsText(value: JsonValue | undefined): string {
  return value === undefined ? "" : (asString(value) ?? toCompactJson(value));
}

const MISNAMED_REFERENCE_KEYS = ["name", "toolName", "tool"];

function readReference(block: JsonObject, path: JsonPath): ToolReference {
  const name = asString(block.tool_name);
  const key = name === undefined ? MISNAMED_REFERENCE_KEYS.find((each) => typeof block[each] === "string") : undefined;
  return key === undefined ? { name, path } : { misnamed: { key, name: block[key] as string }, path };
}

/** The result whose entry is at `path`, with its content under `key`. */
export function readResult(entry: JsonObject, path: JsonPath, idKey: string, ...key: string[]): ResultItem {
  const content = key.reduce<JsonValue | undefined>((value, name) => asObject(value)?.[name], entry);
  const references = asArray(content).flatMap((part, index) =>
    isObject(part) && part.type === "tool_reference" ? [readReference(part, [...path, ...key, index])] : [],
  );
  const callId = asString(entry[idKey]) ?? "";
  return { kind: "result", callId, text: getContentText(content), references, definitions: [], path };
}

/** Reads usage on the two surfaces where `promptField` holds the total prompt tokens. */
export function readTotalUsage(body: JsonObject, promptField: string, outputField: string): Usage {
  const usage = asObject(body.usage) ?? {};
  const details = asObject(usage[`${promptField}_details`]);
  const prompt = asCount(usage[promptField]);
  return {
    prompt,
    serviceTier: SERVICE_TIERS.find((tier) => tier === body.service_tier),
    cached: asCount(details?.cached_tokens ?? usage.prompt_cache_hit_tokens),
    written: asCount(details?.cache_write_tokens ?? usage.cache_creation_input_tokens),
    missReason: asString(asObject(body.prompt_cache_diagnostics)?.reason),
    output: asCount(usage[outputField]),
    addends: prompt === undefined ? [] : [{ field: promptField, tokens: prompt }],
  };
}
