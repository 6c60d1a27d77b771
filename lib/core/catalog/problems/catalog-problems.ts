import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { isValidName, MAX_TOOL_NAME_LENGTH, toValidName, type TakenNames } from "@/lib/core/catalog/tool-names";
import type { JsonObject } from "@/lib/core/json/value";
import type { Problem } from "./problem";
import { findSchemaProblems } from "./schema-problems";
import { TOOL_RULES, type ToolDefinitionProblem } from "./tool-rules";

const schemaProblemCache = new WeakMap<JsonObject, ToolDefinitionProblem[]>();

function createNameProblem(name: string, taken: TakenNames): ToolDefinitionProblem {
  const invalidCharacter = /[^\w-]/u.exec(name)?.[0];
  const message = invalidCharacter
    ? `The name has ${invalidCharacter === " " ? "a space" : JSON.stringify(invalidCharacter)}; only letters, digits, _ and - are accepted.`
    : `The name has ${name.length} characters; 1 to ${MAX_TOOL_NAME_LENGTH} are accepted.`;
  const value = toValidName(name, taken);
  const edits = [{ path: ["name"], value }];
  return { rule: "tool-name", ...TOOL_RULES["tool-name"], path: ["name"], message, fix: `Rename to ${value}`, edits };
}

/**
 * One tool's problems. A schema object is walked only the first time that it is seen. `taken` holds the names that a
 * rename must avoid.
 */
export function findToolProblems(tool: ToolDefinition, taken: TakenNames = new Set()): ToolDefinitionProblem[] {
  const { name, description, parameters } = tool;
  const problems = isValidName(name) ? [] : [createNameProblem(name, taken)];
  if (description.trim() === "") {
    const rule = "no-description";
    problems.push({ rule, ...TOOL_RULES[rule], path: ["description"], message: "It has no description." });
  }
  const schemaProblemList = schemaProblemCache.get(parameters) ?? findSchemaProblems(parameters);
  schemaProblemCache.set(parameters, schemaProblemList);
  return [...problems, ...schemaProblemList].map((problem) => ({ ...problem, tool: name }));
}

/** Each tool's problems. The renames that they offer are distinct from each other and from every name in use. */
export function findProblemsByTool(tools: readonly ToolDefinition[]): ToolDefinitionProblem[][] {
  const taken = new Set(tools.map(({ name }) => name));
  return tools.map((tool) => {
    const problems = findToolProblems(tool, taken);
    if (!isValidName(tool.name)) taken.add(toValidName(tool.name, taken));
    return problems;
  });
}

/** Every problem, with paths into `{ tools: [{ name, description, parameters }] }`. */
export function findCatalogProblems(tools: readonly ToolDefinition[]): Problem[] {
  return findProblemsByTool(tools).flatMap((problems, index) =>
    problems.map((problem) => ({ ...problem, edits: undefined, path: ["tools", index, ...problem.path] })),
  );
}
