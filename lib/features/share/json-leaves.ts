import { tryParseJson } from "@/lib/core/json/parse-json";
import { getRootSpan, scanEntries, type Span } from "@/lib/core/json/scan";
import type { JsonPath } from "@/lib/core/json/value";

/** A scalar, or an empty array or object. */
export interface JsonLeaf {
  path: JsonPath;
  /** As it is written. */
  json: string;
  /** A string's decoded value, and otherwise the same as `json`. */
  text: string;
}

/**
 * Lists the leaves of `text` in order, with paths that begin with `rootPath`. It reads the text, because a parsed value
 * lacks the members with repeated keys. Text that is not JSON is one leaf.
 */
export function listJsonLeaves(text: string, rootPath: JsonPath = []): JsonLeaf[] {
  if (tryParseJson(text) === undefined) return [{ path: rootPath, json: text, text }];
  const leaves: JsonLeaf[] = [];
  const stack: [JsonPath, Span][] = [[rootPath, getRootSpan(text)]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [path, span] = next;
    const entries = scanEntries(text, span);
    for (const { key, value } of entries.toReversed()) stack.push([[...path, key], value]);
    const json = text.slice(span.start, span.end);
    if (entries.length === 0) leaves.push({ path, json, text: json[0] === '"' ? (JSON.parse(json) as string) : json });
  }
  return leaves;
}

export const getPathKeys = (path: JsonPath): string[] => path.filter((key) => typeof key === "string");
