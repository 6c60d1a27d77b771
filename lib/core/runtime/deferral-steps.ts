import type { Tool as CatalogTool, ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject } from "@/lib/core/json/value";
import { toSpacedJson } from "@/lib/core/json/write-json";
import type { Method } from "@/lib/core/methods/method";
import type { ToolCall } from "@/lib/core/surfaces/request-view";
import type { CallResult, Surface } from "@/lib/core/surfaces/surface";
import { INDEX_BUDGET, estimateIndexTokens, writeToolIndex, type IndexLevel } from "@/lib/core/surfaces/tool-index";

// The steps of deferring that `deferlab/runtime` and the playground's engine share. They are pure functions.

export interface ToolPlan<Tool> {
  /** The `tools` entries that let the model search, search tool first. They are sent only if a tool is deferred. */
  searchEntries: JsonObject[];
  /** The catalog's tools that the first request's `tools` holds. */
  sent: Tool[];
  deferred: Tool[];
}

/** Appends underscores to `name` until `isTaken` returns false. */
export function getUniqueName(name: string, isTaken: (name: string) => boolean): string {
  return isTaken(name) ? getUniqueName(`${name}_`, isTaken) : name;
}

/** Decides what the first request declares. `search` must have a name that is not in `tools`. */
export function planTools<Tool extends ToolDefinition>(
  method: Method,
  surface: Surface,
  tools: readonly Tool[],
  upFront: ReadonlySet<string>,
  search: ToolDefinition,
): ToolPlan<Tool> {
  const isTaken = (name: string): boolean => name === search.name || tools.some((tool) => tool.name === name);
  const deferred = tools.filter(({ name }) => !upFront.has(name));
  const withheld = new Set(method.getWithheldTools(deferred, surface));
  return {
    searchEntries: method.declareSearch(surface, search, (name) => getUniqueName(name, isTaken)),
    sent: tools.filter((tool) => !withheld.has(tool)),
    deferred,
  };
}

/** The level that "auto" stands for: the fullest of the method's levels that fits `INDEX_BUDGET`. */
export function selectIndexLevel(
  method: Method,
  surface: Surface,
  deferred: readonly CatalogTool[],
  searchName: string,
): IndexLevel {
  const fitsBudget = (level: IndexLevel): boolean =>
    // A listed tool costs at least two tokens, so a long list need not be written.
    (level === "servers" || deferred.length * 2 <= INDEX_BUDGET) &&
    estimateIndexTokens(writeToolIndex(deferred, level, searchName)) <= INDEX_BUDGET;
  return method.getIndexLevels(surface).find(fitsBudget) ?? "none";
}

export function appendToolIndex(system: string, toolIndex: string): string {
  return [system, toolIndex].filter((part) => part.trim() !== "").join("\n\n");
}

/** The result text for a call that is not executed. */
export function formatCallError(problems: readonly string[]): string {
  return toSpacedJson({ error: problems.join(" ") });
}

export function formatUnknownToolError(name: string): string {
  return formatCallError([`There is no tool named ${name}.`]);
}

export interface SearchAnswer extends CallResult {
  /** The tools to append to the next request's `tools`. */
  addedTools: readonly ToolDefinition[];
}

/** Answers a search that matched the names `found`. It loads those that are `findable` and not yet `loaded`. */
export function answerSearch(
  method: Method,
  call: ToolCall,
  found: readonly string[],
  findable: ReadonlyMap<string, ToolDefinition>,
  loaded: ReadonlySet<string>,
): SearchAnswer {
  const tools = found.flatMap((name) => (loaded.has(name) ? [] : (findable.get(name) ?? [])));
  return { ...method.answerSearch(call, tools, found), addedTools: method.selectAddedTools(tools) };
}
