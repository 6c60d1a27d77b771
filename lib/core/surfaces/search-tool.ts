import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, asString, isObject, type JsonValue } from "@/lib/core/json/value";
import { createWeakMemo } from "@/lib/core/util/memo";
import { pairCalls } from "./pair-calls";
import type { DeclaredTool, RequestView, ToolCall } from "./request-view";

export const SEARCH_TOOL_NAME = "tool_search";

export const DEFAULT_SEARCH_TOOL: ToolDefinition = {
  name: SEARCH_TOOL_NAME,
  description: "Find and load tools that are not loaded yet. Describe the task in a few words, or give a tool's name.",
  parameters: {
    type: "object",
    properties: { query: { type: "string", description: "The task that a tool is needed for." } },
    required: ["query"],
  },
};

const SEARCH_NAME_PATTERN =
  /tools?.?(search|finder|lookup)|(search|find|discover|load|lookup|retrieve).?tools?(?![a-z])/i;
const SEARCH_DESCRIPTION_PATTERN =
  /^\W*(\w+ ){0,3}(search|find|discover|load|look)\w*( [\w-]+){0,5} (tools|a tool|functions)\b/i;
/**
 * Used when no tool is deferred, as with a growing list. Matches only a search for tools, unlike "power tools in
 * stock".
 */
const STRICT_DESCRIPTION_PATTERN =
  /^\W*(search|find|discover|look)\w*( (for|up|through|and|load|the|a|available|additional|deferred|more|other|relevant|MCP))* (tools?|functions)( (by|that|matching|using|with|to|based)\b|[.,:;]|$)/i;

const searchToolMemo = createWeakMemo<DeclaredTool | undefined>();

function findByNameOrDescription(tools: readonly DeclaredTool[], name: string | undefined): DeclaredTool | undefined {
  const functions = tools.filter((tool) => tool.kind === "function");
  const upFront = functions.filter((tool) => !tool.deferred);
  const descriptionPattern =
    upFront.length < functions.length ? SEARCH_DESCRIPTION_PATTERN : STRICT_DESCRIPTION_PATTERN;
  return (
    upFront.find((tool) => tool.name === (name ?? SEARCH_TOOL_NAME)) ??
    tools.find((tool) => tool.kind === "search") ??
    upFront.find((tool) => tool.description === DEFAULT_SEARCH_TOOL.description) ??
    upFront.find((tool) => SEARCH_NAME_PATTERN.test(tool.name)) ??
    upFront.find((tool) => descriptionPattern.test(tool.description)) ??
    functions.find((tool) => tool.name === name || tool.name === SEARCH_TOOL_NAME)
  );
}

/**
 * Finds the search tool. Chat Completions and Messages do not mark it, so it is identified by `name` if given, by its
 * name or description pattern, or else by a call to it whose result contains references.
 */
export function findSearchTool(view: RequestView, name?: string): DeclaredTool | undefined {
  const found = searchToolMemo(view.tools, [name], () => findByNameOrDescription(view.tools, name));
  const searchCall = found
    ? undefined
    : pairCalls(view).exchanges.find(({ result }) => result?.references.length)?.call;
  return found ?? (searchCall && view.tools.find((tool) => tool.kind === "function" && tool.name === searchCall.name));
}

/** Whether an entry of `tools` asks the endpoint to search. A gateway prefixes its own: `openrouter:tool_search`. */
export function isHostedSearch({ kind, type = "" }: DeclaredTool): boolean {
  return kind === "hosted" && /^(\w+:)?tool_search/.test(type);
}

export function isSearch(call: ToolCall, searchTool: DeclaredTool | undefined): boolean {
  if (call.kind === "hosted") return call.name.startsWith(SEARCH_TOOL_NAME);
  return call.kind === "search" || (searchTool?.kind === "function" && call.name === searchTool.name);
}

export interface SearchQuery {
  text: string;
  /** The source of `text`: JSON arguments, non-JSON arguments or, as a fallback, the user's last message. */
  from: "arguments" | "raw arguments" | "conversation";
}

function collectStrings(value: JsonValue | undefined): string[] {
  if (typeof value === "string") return [value];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(collectStrings) : [];
}

/** The user can edit the search tool's schema, so any strings in `argumentsText` are accepted as the query. */
export function extractSearchQuery(argumentsText: string, view: Pick<RequestView, "items">): SearchQuery {
  const parsed = tryParseJson(argumentsText);
  const text =
    parsed === undefined
      ? argumentsText.replace(/^\W*query\b\W*/, "").replace(/^[\s"'{]+|[\s"'}]+$/g, "")
      : (asString(asObject(parsed)?.query) || collectStrings(parsed).join(" ")).trim();
  if (text !== "") return { text, from: parsed === undefined ? "raw arguments" : "arguments" };
  const lastUserItem = view.items.findLast((item) => item.kind === "user");
  return { text: lastUserItem?.kind === "user" ? lastUserItem.text : "", from: "conversation" };
}
