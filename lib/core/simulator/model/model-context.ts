import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject } from "@/lib/core/json/value";
import type { ToolCall, ToolChoice } from "@/lib/core/surfaces/request-view";

/** A call in the conversation, with its result. */
export interface ToolExchange {
  call: Pick<ToolCall, "name" | "arguments">;
  text: string;
  /** The tools that the result points to and whose schemas are in the prompt, callable or not. */
  returnedTools: string[];
  /** The names that the result says are not available. */
  unavailable: string[];
}

/** Something that the user said, and the calls made since. */
export interface ConversationRound {
  request: string;
  exchanges: ToolExchange[];
  /** What the model said last. */
  answer: string;
}

/** All that the scripted model knows. It has no model name, no surface and no deferred schema. */
export interface ModelContext {
  system: string;
  search?: ToolDefinition;
  /** The callable tools besides the search tool. The same catalog gives the same `upFront` array. */
  upFront: readonly ToolDefinition[];
  loaded: readonly ToolDefinition[];
  /** Whether it can call a tool by name from code, without its schema. */
  runsCode?: boolean;
  rounds: ConversationRound[];
  choice: ToolChoice;
  parallel: boolean;
}

export interface ModelAction {
  text: string;
  calls: { name: string; arguments: JsonObject }[];
}

export function findCallableToolByName(
  { loaded, upFront }: ModelContext,
  name: string | undefined,
): ToolDefinition | undefined {
  return loaded.find((tool) => tool.name === name) ?? upFront.find((tool) => tool.name === name);
}
