import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonPath } from "@/lib/core/json/value";
import { unwrapDispatchedCall } from "@/lib/core/methods/dispatcher";
import type { Dispatch } from "@/lib/core/methods/method";
import type { ConversationItem, DeclaredTool, RequestView } from "@/lib/core/surfaces/request-view";
import { isSearch } from "@/lib/core/surfaces/search-tool";
import { removeToolIndex, splitToolIndex } from "@/lib/core/surfaces/tool-index";
import { createWeakMemo } from "@/lib/core/util/memo";
import type { RequestAnalysis } from "./request-analysis";

const EMPTY_PATH: JsonPath = [];

function toUpFrontTool({ name, description, parameters }: ToolDefinition): DeclaredTool {
  return {
    name,
    description,
    parameters,
    kind: "function",
    deferred: false,
    nestedFlag: false,
    cacheControl: false,
    path: EMPTY_PATH,
  };
}

/** Groups the model's text, reasoning and calls by reply. */
function groupItemsByReply(items: ConversationItem[]): ConversationItem[][] {
  const groups: ConversationItem[][] = [[]];
  for (const item of items) {
    if (item.kind === "assistant" || item.kind === "reasoning" || item.kind === "call") groups.at(-1)?.push(item);
    else if (groups.at(-1)?.length) groups.push([]);
  }
  return groups;
}

const toolListMemo = createWeakMemo<DeclaredTool[]>();
const strippedItemMemo = createWeakMemo<ConversationItem>();

function getAllTools(
  { view, searchTool, dispatch }: RequestAnalysis,
  withheld: readonly ToolDefinition[] | undefined,
): DeclaredTool[] {
  return toolListMemo(view.tools, [withheld, searchTool, dispatch], () => {
    const declared = view.tools.filter(
      (tool) => tool.kind === "function" && tool !== searchTool && tool !== dispatch?.tool,
    );
    return Array.from(
      new Map([...(withheld ?? []), ...declared].map((tool) => [tool.name, tool])).values(),
      toUpFrontTool,
    );
  });
}

/** Removes loaded tools, the tool index and dispatcher wrapping from `item`. */
function stripDeferral(item: ConversationItem, dispatch: Dispatch | undefined): ConversationItem {
  if (item.kind === "call" && dispatch) return { ...item, call: unwrapDispatchedCall(item.call, dispatch) };
  if (item.kind === "result" && item.references.length + item.definitions.length > 0)
    return { ...item, references: [], definitions: [] };
  if (item.kind !== "system") return item;
  const [, index] = splitToolIndex(item.text);
  return index ? { ...item, text: removeToolIndex(item.text) } : item;
}

/**
 * The equivalent request with nothing deferred: every tool up front, and no search tool, tool index or search turn.
 * `withheld` is the catalog, if deferred tools are not sent in the request.
 */
export function buildEveryToolView(analysis: RequestAnalysis, withheld?: readonly ToolDefinition[]): RequestView {
  const { view, searchTool, exchanges, dispatch } = analysis;
  const dropped = new Set<ConversationItem>();
  for (const reply of groupItemsByReply(view.items)) {
    const calls = reply.filter((item) => item.kind === "call");
    const searches = calls.filter(({ call }) => isSearch(call, searchTool));
    // A reply that only searches is dropped with its text and reasoning.
    for (const item of searches.length > 0 && searches.length === calls.length ? reply : searches) dropped.add(item);
  }
  for (const { call, result } of exchanges) if (result && isSearch(call, searchTool)) dropped.add(result);
  const items = view.items
    .filter((item) => !dropped.has(item))
    .map((item) => strippedItemMemo(item, [dispatch], () => stripDeferral(item, dispatch)));
  return { ...view, items, tools: getAllTools(analysis, withheld) };
}
