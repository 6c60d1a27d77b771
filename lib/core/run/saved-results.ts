import { tryParseJson } from "@/lib/core/json/parse-json";
import { toSortedJson } from "@/lib/core/json/write-json";
import type { ToolCall } from "@/lib/core/surfaces/request-view";
import { hashText } from "@/lib/core/util/ids";

/** A result that the user wrote, offered again for a call of the same tool with the same arguments. */
export interface SavedResult {
  tool: string;
  /** Format 1 kept no arguments. Such a result is used only when the user asks for it. */
  argumentsHash?: string;
  text: string;
}

/** The same for arguments that differ only in spacing or in the order of their keys. */
export function hashArguments(call: ToolCall): string {
  const value = tryParseJson(call.arguments || "{}");
  return hashText(value === undefined ? call.arguments : toSortedJson(value));
}

export function findSavedResult(results: readonly SavedResult[], call: ToolCall): SavedResult | undefined {
  const hash = hashArguments(call);
  return results.find(({ tool, argumentsHash }) => tool === call.name && argumentsHash === hash);
}

/** Without `text`, the call's saved result is removed. */
export function withSavedResult(results: readonly SavedResult[], call: ToolCall, text?: string): SavedResult[] {
  const replaced = findSavedResult(results, call);
  const others = results.filter((result) => result !== replaced);
  return text === undefined ? others : [...others, { tool: call.name, argumentsHash: hashArguments(call), text }];
}
