import type { RequestChunk } from "@/lib/core/json/chunks";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, getValueAtPath, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson, toPrettyJson } from "@/lib/core/json/write-json";
import { METHODS } from "@/lib/core/methods/methods";
import type { RequestAnalysis } from "@/lib/core/prompt/request-analysis";
import type { Setup } from "@/lib/core/run/setup";
import { setupToConfig } from "@/lib/core/run/setup-config";
import type { AnalyzedRequest } from "@/lib/core/run/turn-analysis";
import { CONFIG_FILE, writeConfig, type DeferralConfig } from "@/lib/core/runtime/config";
import { SURFACE_ADAPTERS } from "@/lib/core/runtime/surface-adapters";
import type { SearchSettings } from "@/lib/core/search/settings";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { isHostedSearch } from "@/lib/core/surfaces/search-tool";
import { SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { INDEX_LEVELS, writeToolIndex, type IndexLevel } from "@/lib/core/surfaces/tool-index";
import type { CodeFile } from "./code-file";

/** What an exported program reads, in either language. */
export interface AgentProgram {
  config: DeferralConfig;
  /** The request to start from: not streamed, with its conversation as a list, and without its tools and tool index. */
  request: JsonObject;
  tools: JsonValue[];
  /** Whether the request forces a call, which the loop must stop doing once it gets one. */
  forcesCall: boolean;
}

const forcesToolCall = ({ toolChoice }: RequestView): boolean => toolChoice !== "auto" && toolChoice !== "none";

/** Every tool that the request can use, as it declares it, without the tools that the runtime declares. */
function listTools({ analysis, scope }: AnalyzedRequest, declared: JsonValue | undefined): JsonValue[] {
  const { view, searchTool, dispatch } = analysis;
  const { declareTool } = SURFACES[view.surface];
  const entries = new Map<string, JsonValue>(scope.indexed.map((tool) => [tool.name, declareTool(tool, false)]));
  for (const tool of view.tools) {
    const entry = asObject(getValueAtPath({ tools: declared }, tool.path));
    if (!entry || tool === searchTool || tool === dispatch?.tool || isHostedSearch(tool)) continue;
    const isFunction = tool.kind === "function";
    entries.set(isFunction ? tool.name : tool.path.join(), isFunction ? { ...entry, defer_loading: undefined } : entry);
  }
  return [...entries.values()];
}

/** Takes the conversation from `start` and all other fields from `latest`, whose `tools` text is `toolsChunk`. */
export function buildAgentProgram(
  start: RequestAnalysis,
  latest: AnalyzedRequest,
  toolsChunk: RequestChunk | undefined,
  setup: Setup,
  search: SearchSettings,
): AgentProgram {
  const { view, searchTool, body } = latest.analysis;
  const { findable, indexed } = latest.scope;
  const conversationKey = SURFACES[view.surface].keys.conversation;
  const conversation = asObject(start.body)?.[conversationKey] ?? [];
  // A forced `tool_choice` that became "auto" was reset by the loop after the call, not edited by the user.
  const toolChoiceSource = forcesToolCall(start.view) && view.toolChoice === "auto" ? start : latest.analysis;

  // An index that was edited by hand matches no level, and stays in the system prompt.
  let index: IndexLevel = "none";
  function removeIndex(system: string): string {
    const searchName = (searchTool ?? view.tools.find(isHostedSearch))?.name ?? "";
    for (const level of INDEX_LEVELS) {
      const text = writeToolIndex([...findable.values()], level, searchName);
      if (!text || !system.endsWith(text)) continue;
      index = level;
      return system.slice(0, -text.length).replace(/\n\n$/, "");
    }
    return system;
  }
  const request = SURFACE_ADAPTERS[view.surface].updateSystem(
    {
      ...asObject(body),
      tools: undefined,
      stream: undefined,
      stream_options: undefined,
      tool_choice: asObject(toolChoiceSource.body)?.tool_choice,
      [conversationKey]: typeof conversation === "string" ? [{ role: "user", content: conversation }] : conversation,
    },
    removeIndex,
  );

  const tools = [...new Map([...view.tools, ...indexed].map((tool) => [tool.name, tool])).values()];
  const ownTools = view.tools.filter(
    (tool) => tool.kind === "function" && tool !== searchTool && tool !== latest.analysis.dispatch?.tool,
  );
  const configSetup = {
    ...setup,
    index,
    upFront: [...indexed, ...ownTools].flatMap(({ name }) => (findable.has(name) ? [] : name)),
    searchTool: searchTool ? { ...searchTool, parameters: toCompactJson(searchTool.parameters) } : setup.searchTool,
  };
  return {
    config: setupToConfig(configSetup, search, tools),
    request,
    tools: listTools(latest, toolsChunk ? tryParseJson(toolsChunk.text) : asObject(body)?.tools),
    forcesCall: forcesToolCall(toolChoiceSource.view),
  };
}

export function getDataFiles({ config, request, tools }: AgentProgram): CodeFile[] {
  return [
    { name: CONFIG_FILE, text: writeConfig(config) },
    { name: "request.json", text: `${toPrettyJson(request)}\n` },
    { name: "tools.json", text: `${toPrettyJson(tools)}\n` },
  ];
}

/** The description on a program's first line. */
export function formatProgramTitle({ config: { method = "native", surface } }: AgentProgram): string {
  return `An agent on ${SURFACE_NAMES[surface]} that defers by ${METHODS[method].name}, exported from Deferlab.`;
}

/** Joins the truthy `parts` with newlines. */
export function joinLines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}
