import {
  asArray,
  asNumber,
  asObject,
  asString,
  getValueAtPath,
  isObject,
  type JsonObject,
  type JsonValue,
} from "@/lib/core/json/value";
import { createWeakMemo } from "@/lib/core/util/memo";
import { readTools } from "./read-tools";
import type { ConversationItem, DeclaredTool, RequestView, ShapeProblem, ToolChoice } from "./request-view";
import { SEARCH_TOOL_NAME } from "./search-tool";
import type { SurfaceId } from "./surface-ids";
import { SURFACES } from "./surfaces";

export function readToolChoice(value: JsonValue | undefined): ToolChoice {
  const choice = asObject(value);
  const name = asString((asObject(choice?.function ?? choice?.custom) ?? choice)?.name);
  if (name !== undefined) return { name };
  const choiceType = asString(value) ?? choice?.type;
  if (choiceType === "tool_search") return { name: SEARCH_TOOL_NAME };
  if (choiceType === "required" || choiceType === "any") return "required";
  return choiceType === "none" ? "none" : "auto";
}

const NO_TOOLS: readonly DeclaredTool[] = [];
const toolListMemo = createWeakMemo<readonly DeclaredTool[]>();

/** Tools added before the first user or assistant message are up front, like those in `tools`. */
function withLeadingTools(
  declared: readonly DeclaredTool[],
  items: ConversationItem[],
): Pick<RequestView, "tools" | "items"> {
  const firstTurnIndex = items.findIndex(({ kind }) => kind !== "system" && kind !== "addition");
  const leading = items
    .slice(0, firstTurnIndex < 0 ? undefined : firstTurnIndex)
    .filter((item) => item.kind === "addition");
  if (!leading[0]) return { tools: declared, items };
  const joinTools = (): DeclaredTool[] => declared.concat(leading.flatMap(({ definitions }) => definitions));
  return {
    tools: toolListMemo(leading[0], [declared.length > 0 ? declared : NO_TOOLS, leading.length, ...leading], joinTools),
    items: items.filter((item) => item.kind !== "addition" || !leading.includes(item)),
  };
}

/** An MCP server's tools are declared by a toolset, where the request has one. */
function findLegacyToolsField(
  { functions, mcp_servers }: JsonObject,
  tools: readonly DeclaredTool[],
): string | undefined {
  if (asArray(functions).length > 0) return "functions";
  const unlisted = asArray(mcp_servers).length > 0 && !tools.some(({ type }) => type === "mcp_toolset");
  return unlisted ? "mcp_servers" : undefined;
}

/**
 * Accepts any JSON `value`, and lists invalid parts in `unreadable`. `tools`, if given, replaces the body's own array.
 */
export function readRequest(surface: SurfaceId, value: JsonValue, tools?: readonly DeclaredTool[]): RequestView {
  const { keys, paths, readItems, findStoredPaths } = SURFACES[surface];
  const body = asObject(value) ?? {};
  const unreadable: ShapeProblem[] = [];
  if (!isObject(value)) unreadable.push({ path: [], message: "the request must be a JSON object" });
  if (!tools && body.tools !== undefined && body.tools !== null && !Array.isArray(body.tools)) {
    unreadable.push({ path: ["tools"], message: "tools must be an array" });
  }
  const declared = tools ?? readTools(body.tools);
  return {
    surface,
    model: asString(body.model),
    ...withLeadingTools(declared, isObject(value) ? readItems(body, unreadable) : []),
    stored: findStoredPaths?.(body) ?? [],
    legacyToolsField: findLegacyToolsField(body, declared),
    toolChoice: readToolChoice(body.tool_choice),
    outputSchema: asObject(getValueAtPath(body, paths.outputSchema)),
    outputCap: asNumber(body[keys.outputCap] ?? body.max_completion_tokens),
    effort: asString(getValueAtPath(body, paths.effort)),
    stream: body.stream === true,
    unreadable,
  };
}
