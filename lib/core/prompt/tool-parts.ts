import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { asObject, type JsonObject } from "@/lib/core/json/value";
import type { Counter } from "./counter";

export interface ToolPart {
  kind: "description" | "argument" | "definitions" | "rest";
  /** Set if `kind` is "argument". */
  name?: string;
  tokens: number;
}

const MAX_PARTS = 12;

/**
 * Breaks a tool's token count into parts, largest first. The last part is the remainder, so the parts sum to the total.
 */
export function computeToolParts(tool: ToolDefinition, counter: Counter): ToolPart[] {
  const countToolTokens = (description: string, parameters: JsonObject): number =>
    counter.tool({ name: "", description, parameters }).tokens;
  const frame = countToolTokens("", {});
  const { properties, $defs, definitions } = tool.parameters;
  const parts: ToolPart[] = [
    { kind: "description", tokens: countToolTokens(tool.description, {}) - frame },
    { kind: "definitions", tokens: countToolTokens("", { $defs, definitions }) - frame },
    ...Object.entries(asObject(properties) ?? {}).map(([name, schema]): ToolPart => ({
      kind: "argument",
      name,
      tokens: countToolTokens("", { [name]: schema }) - frame,
    })),
  ];
  const largestParts = parts
    .filter(({ tokens }) => tokens > 0)
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, MAX_PARTS);
  const rest = largestParts.reduce((remaining, { tokens }) => remaining - tokens, counter.tool(tool).tokens);
  return [...largestParts, { kind: "rest", tokens: rest }];
}
