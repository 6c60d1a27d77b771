import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonPath } from "@/lib/core/json/value";

export type Severity = "error" | "warning" | "info";

/** The source of a claim: vendor docs or code, third-party reports, or our own assumption. */
export type EvidenceLevel = "documented" | "reported" | "assumed";

/** Something wrong with a catalog or a request. A problem warns; it never blocks a send or repairs silently. */
export interface Problem {
  /** A stable kebab-case id, listed in the docs. */
  rule: string;
  severity: Severity;
  tool?: string;
  /** Into the request, or into `{ tools: [{ name, description, parameters }] }` for a catalog. */
  path: JsonPath;
  message: string;
  /** The consequence if the problem is not fixed. */
  effect: string;
  /** The ids of the affected providers; absent means all. */
  providers?: readonly string[];
  grade: EvidenceLevel;
  /** The number of occurrences, if more than one. `path` is the first. */
  count?: number;
  /** The total cost of all occurrences, in estimated tokens that stay in the prompt or miss the cache. */
  tokens?: number;
  /** The label of its one-click fix, where a safe one exists. */
  fix?: string;
}

/** Reports something that a catalog import changed or omitted. Every such change produces one. */
export interface ImportWarning {
  rule: string;
  severity: Severity;
  tool?: string;
  message: string;
}

/** The message of a "set-aside" warning already includes the tool name. */
export function formatImportWarning({ rule, tool, message }: ImportWarning): string {
  return tool && rule !== "set-aside" ? `${tool}: ${message}` : message;
}

/** Converts `warnings` to problems, with paths into `{ tools }`. */
export function convertWarningsToProblems(
  warnings: readonly ImportWarning[],
  tools: readonly ToolDefinition[],
): Problem[] {
  const indexByName = new Map(tools.map(({ name }, index) => [name, index]));
  return warnings.map((warning) => {
    const toolIndex = warning.rule === "set-aside" ? undefined : indexByName.get(warning.tool ?? "");
    return {
      ...warning,
      path: toolIndex === undefined ? ["tools"] : ["tools", toolIndex],
      effect: "",
      grade: "assumed",
    };
  });
}
