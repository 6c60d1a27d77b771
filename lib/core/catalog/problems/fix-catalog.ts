import type { Tool } from "@/lib/core/catalog/tool";
import { parseReferenceKeys, walkSchema } from "@/lib/core/catalog/walk-schema";
import {
  asObject,
  asString,
  getValueAtPath,
  isObject,
  setKey,
  toPointer,
  type JsonObject,
  type JsonValue,
} from "@/lib/core/json/value";
import { findProblemsByTool, findToolProblems } from "./catalog-problems";
import type { Problem } from "./problem";
import type { ToolDefinitionProblem, ToolEdit } from "./tool-rules";

/** Copies only the containers on the paths of `edits`. An edit whose path no longer exists has no effect. */
function applyEdits(tool: Tool, edits: ToolEdit[]): Tool {
  const root = { ...tool } as Tool & JsonObject;
  const copies = new Set<JsonValue>();
  const assignMember = (parent: JsonValue | undefined, key: string | number, value: JsonValue | undefined): void => {
    if (Array.isArray(parent) && typeof key === "number") parent[key] = value ?? null;
    else if (!isObject(parent) || typeof key === "number") return;
    else if (value === undefined) delete parent[key];
    else setKey(parent, key, value);
  };
  for (const { path, value } of edits) {
    let parent: JsonValue | undefined = root;
    for (const key of path.slice(0, -1)) {
      let child: JsonValue | undefined = getValueAtPath(parent, [key]);
      if (child && !copies.has(child) && (Array.isArray(child) || isObject(child))) {
        child = Array.isArray(child) ? [...child] : { ...child };
        copies.add(child);
        assignMember(parent, key, child);
      }
      parent = child;
    }
    assignMember(parent, path.at(-1) ?? "", value);
  }
  return root;
}

/** Maps the schema path `keys` to its new location after tuples move from `items` to `prefixItems`. */
function remapTupleKeys(keys: string[], before: JsonValue | undefined, after: JsonValue | undefined): string[] {
  const getChild = (value: JsonValue | undefined, key: string): JsonValue | undefined =>
    getValueAtPath(value, [Array.isArray(value) ? Number(key) : key]);
  return keys.map((key) => {
    const moved = Array.isArray(getChild(before, "items")) && !Array.isArray(getChild(after, "items"));
    const newKey = !moved ? key : key === "items" ? "prefixItems" : key === "additionalItems" ? "items" : key;
    [before, after] = [getChild(before, key), getChild(after, newKey)];
    return newKey;
  });
}

/** Applies `edits`, and updates each `$ref` whose target they move. */
function applyFixes(tool: Tool, edits: ToolEdit[]): Tool {
  const fixed = applyEdits(tool, edits);
  const referenceEdits: ToolEdit[] = [];
  walkSchema(fixed.parameters, (schema, path) => {
    const keys = parseReferenceKeys(asString(asObject(schema)?.$ref) ?? "") ?? [];
    const newKeys = remapTupleKeys(keys, tool.parameters, fixed.parameters);
    if (newKeys.every((key, index) => key === keys[index])) return;
    const parts = (asString(asObject(schema)?.$ref) ?? "").split("/");
    const value = parts
      .map((part, index) => (index > 0 && newKeys[index - 1] !== keys[index - 1] ? newKeys[index - 1] : part))
      .join("/");
    referenceEdits.push({ path: ["parameters", ...path, "$ref"], value });
  });
  return applyEdits(fixed, referenceEdits);
}

const collectEdits = (problems: ToolDefinitionProblem[]): ToolEdit[] => problems.flatMap(({ edits }) => edits ?? []);

/** Applies the fix for `only`, one of `findCatalogProblems(tools)`, or all fixes. Each tool keeps its index. */
export function fixCatalog(tools: readonly Tool[], only?: Pick<Problem, "rule" | "path">): Tool[] {
  const problems = findProblemsByTool(tools);
  return tools.map((tool, index) => {
    const toolProblemList = problems[index] ?? [];
    if (only) {
      const pointer = toPointer(only.path);
      const chosen = toolProblemList.filter(
        ({ rule, path }) => rule === only.rule && toPointer(["tools", index, ...path]) === pointer,
      );
      return chosen.length > 0 ? applyFixes(tool, collectEdits(chosen)) : tool;
    }
    let fixed = tool;
    // A fix can move or uncover another problem, as when "list" becomes an array that has no items.
    for (let edits = collectEdits(toolProblemList); edits.length > 0; edits = collectEdits(findToolProblems(fixed))) {
      fixed = applyFixes(fixed, edits);
    }
    return fixed;
  });
}
