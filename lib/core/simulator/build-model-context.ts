import { stripReminders } from "@/lib/core/agents/agents";
import type { JsonObject } from "@/lib/core/json/value";
import { getClientLoading, getInlineTools, type ClientLoading } from "@/lib/core/methods/client-loading";
import { findCodeTool, unwrapCodeCall } from "@/lib/core/methods/code-mode";
import { unwrapDispatchedCall } from "@/lib/core/methods/dispatcher";
import type { Visibility } from "@/lib/core/prompt/visibility";
import { getReturnedToolNames } from "@/lib/core/surfaces/pair-calls";
import type { DeclaredTool, RequestView, ToolCall } from "@/lib/core/surfaces/request-view";
import { findSearchTool } from "@/lib/core/surfaces/search-tool";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { allowsParallelCalls } from "./dialect";
import type { HostedSearch } from "./hosted-search";
import type { ConversationRound, ModelContext } from "./model/model-context";

function buildRounds(
  { items, surface, tools }: RequestView,
  { loadings }: Visibility,
  { inlineTools: inlineSchemas, dispatch }: ClientLoading,
): ConversationRound[] {
  const rounds: ConversationRound[] = [];
  const calls = new Map<string, ToolCall>();
  const codeTool = findCodeTool({ tools });
  for (const item of items) {
    const round = rounds.at(-1);
    if (item.kind === "call")
      calls.set(item.call.id, unwrapCodeCall(unwrapDispatchedCall(item.call, dispatch), codeTool));
    else if (item.kind === "user") {
      const request = stripReminders(item.text);
      if (request !== "" || item.text === "") rounds.push({ request, exchanges: [], answer: "" });
    } else if (item.kind === "assistant" && round) round.answer = item.text;
    // A client that adds tools after a search has answered that search with them.
    else if (item.kind === "addition") round?.exchanges.at(-1)?.returnedTools.push(...getReturnedToolNames(item));
    else if (item.kind === "result") {
      const call = calls.get(item.callId);
      const { unavailable = [] } = loadings.get(item) ?? {};
      const references = SURFACES[surface].loadsBy === "reference" ? item.references : [];
      const missing = new Set(unavailable);
      const returnedTools = [...references, ...item.definitions, ...(inlineSchemas.get(item) ?? [])].flatMap(
        ({ name }) => (name && !missing.has(name) ? name : []),
      );
      if (call) round?.exchanges.push({ call, text: item.text, returnedTools, unavailable });
    }
  }
  return rounds;
}

const previousToolArrays = new WeakMap<readonly DeclaredTool[], readonly DeclaredTool[]>();

/** Returns the previous array for `declared` if it equals `tools`, so that the model need not index it again. */
function reuseToolArray(declared: readonly DeclaredTool[], tools: readonly DeclaredTool[]): readonly DeclaredTool[] {
  const cached = previousToolArrays.get(declared);
  if (cached?.length === tools.length && cached.every((tool, index) => tool === tools[index])) return cached;
  previousToolArrays.set(declared, tools);
  return tools;
}

/**
 * Builds the part of a request that the model can see. Each unsupported behavior is simulated as a difference in this
 * context. The model knows one way to defer, so a client-loaded tool appears as loaded, and a dispatched call as its
 * inner call.
 */
export function buildModelContext(
  view: RequestView,
  body: JsonObject,
  visibility: Visibility,
  hosted?: HostedSearch,
): ModelContext {
  const { upFront, callable } = visibility;
  const loading = getClientLoading(view);
  const inlineTools = getInlineTools(loading);
  const found = findSearchTool(view);
  const search = found && callable.includes(found) ? found : hosted;
  // If the server withholds the search tool, there is no tool to force instead.
  const withheld = found?.kind === "search" && !search && view.toolChoice !== "none";
  const forcedOther = typeof view.toolChoice === "object" && view.toolChoice.name !== found?.name;
  const excludedTools = new Set<unknown>([search, loading.dispatch?.tool, ...inlineTools]);
  const forcesDispatch = typeof view.toolChoice === "object" && view.toolChoice.name === loading.dispatch?.tool.name;
  return {
    system: view.items.flatMap((item) => (item.kind === "system" ? item.text : [])).join("\n\n"),
    search,
    upFront: reuseToolArray(
      view.tools,
      upFront.filter((tool) => !excludedTools.has(tool)),
    ),
    loaded: [...callable.slice(upFront.length).filter((tool) => tool !== search), ...inlineTools],
    runsCode: findCodeTool(view) !== undefined,
    rounds: buildRounds(view, visibility, loading),
    choice: withheld && !forcedOther ? "auto" : forcesDispatch ? "required" : view.toolChoice,
    parallel: allowsParallelCalls(body),
  };
}
