import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { pairCalls } from "@/lib/core/surfaces/pair-calls";
import { toArgumentsText } from "@/lib/core/surfaces/read-fields";
import { readTool } from "@/lib/core/surfaces/read-tools";
import type { DeclaredTool, RequestView, ResultItem, ToolCall } from "@/lib/core/surfaces/request-view";
import { findSearchTool } from "@/lib/core/surfaces/search-tool";
import { createListMemo, createWeakMemo } from "@/lib/core/util/memo";
import type { Dispatch, InlineToolSchemas, Method } from "./method";
import {
  CLIENT_SIDE_DEFAULTS,
  createTextResult,
  getSearchResults,
  isSearchResult,
  parseResultMatches,
  RESULT_OVERHEAD_TOKENS,
} from "./text-results";

const DISPATCHER_NAME_PATTERN =
  /(call|invoke|exec(ute)?|run|use).?tool(?![a-z])|tool.?(call|invoke|exec)|mcp.?(exec|call)/i;
const DESCRIBE_TOOL_PATTERN = /describe.?tool|tool.?(describe|schema|info)/i;
const SCHEMA_KEYS = ["parameters", "input_schema", "inputSchema", "function"];
const NAME_KEYS = ["name", "tool_name", "toolName", "tool"];
const ARGUMENT_KEYS = ["arguments", "args", "input", "params", "parameters"];

function createDispatcherTool(name: string, searchName: string): ToolDefinition {
  return {
    name,
    description: `Call a tool that ${searchName} has returned. Read its schema there first.`,
    parameters: {
      type: "object",
      properties: {
        name: { type: "string", description: "The tool's name." },
        arguments: { type: "object", description: "As the tool's schema describes them.", additionalProperties: true },
      },
      required: ["name", "arguments"],
    },
  };
}

const dispatchMemo = createWeakMemo<Dispatch | undefined>();

function findDispatch({ tools }: Pick<RequestView, "tools">): Dispatch | undefined {
  return dispatchMemo(tools, [], () => {
    for (const tool of tools) {
      if (tool.kind !== "function" || tool.deferred || !DISPATCHER_NAME_PATTERN.test(tool.name)) continue;
      const properties = asObject(tool.parameters.properties) ?? {};
      const [name, argumentsKey] = [NAME_KEYS, ARGUMENT_KEYS].map((keys) => keys.find((key) => key in properties));
      if (name && argumentsKey) return { tool, keys: { name, arguments: argumentsKey } };
    }
    return undefined;
  });
}

const inlineSchemaMemo = createListMemo<InlineToolSchemas>();
const schemaMemo = createWeakMemo<DeclaredTool[]>();

/** Qwen Code writes each match as JSON on one line, in a `<function>` tag. */
function parseTaggedFunctions(text: string): JsonValue[] {
  return Array.from(text.matchAll(/^<function>(.*)<\/function>$/gm), ([, json = ""]) => {
    const entry = asObject(tryParseJson(json));
    return { parameters: entry?.parametersJsonSchema, ...entry };
  });
}

function parseResultSchemas(result: ResultItem): DeclaredTool[] {
  return schemaMemo(result, [], () =>
    (parseResultMatches(result) ?? parseTaggedFunctions(result.text))
      .filter((entry) => isObject(entry) && SCHEMA_KEYS.some((key) => isObject(entry[key])))
      .map((entry) => readTool(entry, result.path))
      .filter(({ kind }) => kind === "function"),
  );
}

/**
 * Some dispatchers search for names and describe a tool in a separate call, so describe-tool results are parsed too.
 */
function findInlineSchemas(view: RequestView): InlineToolSchemas[] {
  const search = findSearchTool(view);
  return inlineSchemaMemo(pairCalls(view).exchanges, [search?.name], ({ call, result }): InlineToolSchemas[] =>
    result && (isSearchResult(call, result, search) || DESCRIBE_TOOL_PATTERN.test(call.name))
      ? [[result, parseResultSchemas(result)]]
      : [],
  );
}

/** `tools` holds only a search tool and a dispatcher tool. Schemas arrive as result text, so `tools` never changes. */
export const dispatcher: Method = {
  ...CLIENT_SIDE_DEFAULTS,
  name: "Dispatcher",
  summary:
    "The search returns schemas as text, and the model calls those tools through one general tool. It works on any endpoint and keeps the cache, but the endpoint cannot check the arguments.",
  declareSearch: (surface, search, getUniqueName) =>
    [search, createDispatcherTool(getUniqueName("call_tool"), search.name)].map((tool) =>
      surface.declareTool(tool, false),
    ),
  answerSearch: (call, tools, found) =>
    createTextResult(call, tools, found, ({ name, description, parameters }) => ({ name, description, parameters })),
  countResultTokens: ({ text }) => ({ history: RESULT_OVERHEAD_TOKENS + text, tools: 0 }),
  callOverheadTokens: 11,
  getMatchNoun: () => "schema",
  describeSearch: (_target, hasSearchTool) => (hasSearchTool ? ["a search tool", "a tool to call them through"] : []),
  matchesRequest: (view) =>
    findDispatch(view) !== undefined && (findSearchTool(view) !== undefined || getSearchResults(view).length > 0),
  findInlineSchemas,
  findDispatch,
};

/** Converts a dispatcher call to a call of its target tool. Returns `call` if it is not dispatched or names no tool. */
export function unwrapDispatchedCall(call: ToolCall, dispatch: Dispatch | undefined): ToolCall {
  if (call.kind !== "function" || call.name !== dispatch?.tool.name) return call;
  const outer = asObject(tryParseJson(call.arguments));
  const name = asString(outer?.[dispatch.keys.name]);
  return name ? { ...call, name, arguments: toArgumentsText(outer?.[dispatch.keys.arguments] ?? {}) } : call;
}

/** The inverse of `unwrapDispatchedCall`. */
export function wrapDispatchedCall(
  name: string,
  values: JsonObject,
  { tool, keys }: Dispatch,
): { name: string; arguments: JsonObject } {
  return { name: tool.name, arguments: { [keys.name]: name, [keys.arguments]: values } };
}
