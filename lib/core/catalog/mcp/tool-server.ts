import type { Tool } from "@/lib/core/catalog/tool";
import { getImportedHash } from "@/lib/core/catalog/tool-edits";
import { addServerPrefix, toValidName } from "@/lib/core/catalog/tool-names";
import { hashText } from "@/lib/core/util/ids";
import type { Result } from "@/lib/core/util/result";

/** Tool annotations reported by a server. They are not verified. */
export const ANNOTATION_HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"] as const;

export interface ServedTool {
  name: string;
  hints: Partial<Record<(typeof ANNOTATION_HINTS)[number], boolean>>;
}

/** The part of an operator-configured server that is exposed to the page: never its URL or command. */
export interface ToolServerInfo {
  name: string;
  tools: ServedTool[];
}

/** An MCP server whose tools can be run. */
export interface ToolServer extends ToolServerInfo {
  /** Calls a tool once. A tool error is returned as a result; a failure means that no result was received. */
  call(tool: string, argumentsText: string, signal: AbortSignal): Promise<Result<string>>;
}

/** The `serverId` of the server at `url`. It is too short to reveal a key in the URL. */
export const computeServerId = (url: string): string => hashText(new URL(url).href).slice(-8);

export const DEFAULT_CALL_TIMEOUT_SECONDS = 60;

/**
 * Finds the server's tool for a catalog tool, by the name that it was imported with. An import may have prefixed that
 * name, and an earlier release may have sanitized it without recording an edit.
 */
export function findServedTool(
  { name: server, tools }: ToolServerInfo,
  catalogTool: Pick<Tool, "name" | "edits">,
): ServedTool | undefined {
  const nameHash = getImportedHash(catalogTool, "name");
  const isImportedName = (name: string): boolean => getImportedHash({ name }, "name") === nameHash;
  const exact = tools.find(({ name }) => isImportedName(name));
  if (exact) return exact;
  const matches = tools.filter(({ name }) =>
    [name, addServerPrefix(server, name)].some(
      (variant) => isImportedName(variant) || isImportedName(toValidName(variant, new Set())),
    ),
  );
  return matches.length === 1 ? matches[0] : undefined;
}
