import { allowsObjectType, resolveReference, walkSchema } from "@/lib/core/catalog/walk-schema";
import {
  asObject,
  getValueAtPath,
  isObject,
  type JsonObject,
  type JsonPath,
  type JsonValue,
} from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { findKeywordError } from "./meta-schema";
import { TOOL_RULES, type ToolDefinitionProblem, type ToolEdit, type ToolRuleId } from "./tool-rules";

/** Paths are relative to the schema being checked. */
type ProblemReporter = (rule: ToolRuleId, path: JsonPath, message: string, fix?: string, edits?: ToolEdit[]) => void;

const TYPES = new Set<JsonValue>(["object", "array", "string", "number", "integer", "boolean", "null"]);
const TYPE_SPELLINGS = new Map(
  Object.entries({ dict: "object", list: "array", str: "string", float: "number", int: "integer", bool: "boolean" }),
);
const COMBINATORS = ["anyOf", "oneOf", "allOf"];
/** Boolean schemas are idiomatic under these keywords. */
const TAKES_BOOLEAN = /^(?:additional|unevaluated)/;
/** A subschema under these keywords may require properties that its parent schema defines. */
const SHARES_PROPERTIES = new Set([...COMBINATORS, "not", "if", "then", "else", "dependentSchemas"]);
const PROPERTY_KEY = /^[\w.-]{1,64}$/;

const quoteValue = (value: JsonValue): string => {
  const text = toCompactJson(value);
  return text.length > 80 ? `${text.slice(0, 79)}…` : text;
};

function checkRoot(schema: JsonObject, reportProblem: ProblemReporter): void {
  for (const key of COMBINATORS)
    if (key in schema) reportProblem("root-combinator", [key], `The schema's root has ${key}.`);
  if (schema.type === "object") return;
  const safe = allowsObjectType(schema.type);
  const fix = safe ? 'Set "type": "object"' : undefined;
  const path = schema.type === undefined ? [] : ["type"];
  reportProblem("root-type", path, `The schema's root type is not "object".`, fix, [
    { path: ["type"], value: "object" },
  ]);
}

function reportUnknownTypes(type: JsonValue, reportProblem: ProblemReporter): void {
  (Array.isArray(type) ? type : [type]).forEach((name, index) => {
    if (TYPES.has(name)) return;
    const lower = typeof name === "string" ? name.toLowerCase() : toCompactJson(name);
    const value = TYPES.has(lower) ? lower : TYPE_SPELLINGS.get(lower);
    const path = Array.isArray(type) ? ["type", index] : ["type"];
    reportProblem("unknown-type", path, `${quoteValue(name)} is not a JSON Schema type.`, value && `Use "${value}"`, [
      { path, value },
    ]);
  });
}

function reportBooleanBound(schema: JsonObject, exclusive: string, reportProblem: ProblemReporter): void {
  const bound = exclusive.replace("exclusiveM", "m");
  const value = schema[exclusive] ? schema[bound] : undefined;
  const message = `${exclusive} is ${schema[exclusive]}, as draft 4 wrote it, not a number.`;
  if (value === undefined) reportProblem("boolean-bound", [exclusive], message, "Remove it", [{ path: [exclusive] }]);
  else
    reportProblem("boolean-bound", [exclusive], message, `Use ${quoteValue(value)}`, [
      { path: [exclusive], value },
      { path: [bound] },
    ]);
}

/** Reports a keyword that the meta-schema rejects. The common mistakes have their own rule ids and fixes. */
function checkKeyword(schema: JsonObject, keyword: string, reportProblem: ProblemReporter): void {
  const value = schema[keyword];
  const error = findKeywordError(keyword, value);
  if (!error || value === undefined) return;
  const path = [keyword];
  if (keyword === "type" && ![value].flat().every((name) => TYPES.has(name))) reportUnknownTypes(value, reportProblem);
  else if (keyword.startsWith("exclusiveM") && typeof value === "boolean")
    reportBooleanBound(schema, keyword, reportProblem);
  else if (keyword === "properties") {
    const fix = Array.isArray(value) && value.length === 0 ? "Use {}" : undefined;
    reportProblem("not-a-schema", path, "properties is not an object.", fix, [{ path, value: {} }]);
  } else if (keyword === "required" && !Array.isArray(value)) {
    const fix = value === false || value === null ? "Remove it" : undefined;
    reportProblem("required-type", path, `required is ${quoteValue(value)}, not a list of property names.`, fix, [
      { path },
    ]);
  } else reportProblem("invalid-keyword", path, `${keyword} cannot be ${quoteValue(value)}. ${error}`);
}

function checkItems(schema: JsonObject, reportProblem: ProblemReporter): void {
  const { type, items, additionalItems } = schema;
  if (Array.isArray(items)) {
    reportProblem(
      "tuple-items",
      ["items"],
      "items is a list, as older drafts wrote a tuple.",
      "Move it to prefixItems",
      [
        { path: ["prefixItems"], value: schema.prefixItems ?? items },
        { path: ["items"], value: additionalItems ?? {} },
        { path: ["additionalItems"] },
      ],
    );
  } else if (items === undefined && (type === "array" || (Array.isArray(type) && type.includes("array")))) {
    reportProblem("array-without-items", [], "An array has no items.", 'Add "items": {}', [
      { path: ["items"], value: {} },
    ]);
  }
}

function checkProperties(schema: JsonObject, keyword: string | undefined, reportProblem: ProblemReporter): void {
  const { properties, required } = schema;
  for (const key in asObject(properties)) {
    if (PROPERTY_KEY.test(key)) continue;
    reportProblem(
      "property-key",
      ["properties", key],
      `The property key ${quoteValue(key)} is outside [a-zA-Z0-9_.-]{1,64}.`,
    );
  }
  if (!Array.isArray(required)) return;
  const describedElsewhere = [...COMBINATORS, "$ref", "patternProperties"].some((key) => key in schema);
  if (describedElsewhere || SHARES_PROPERTIES.has(keyword ?? "")) return;
  required.forEach((name, index) => {
    if (typeof name === "string" && getValueAtPath(properties, [name]) !== undefined) return;
    reportProblem(
      "required-missing",
      ["required", index],
      `required names ${quoteValue(name)}, which is not a property.`,
    );
  });
}

/** The names that `$anchor` and `$id` give to parts of a schema. */
function collectAnchors(root: JsonObject): Set<JsonValue | undefined> {
  const anchors = new Set<JsonValue | undefined>();
  walkSchema(root, (schema) => {
    if (isObject(schema)) anchors.add(schema.$id).add(typeof schema.$anchor === "string" ? `#${schema.$anchor}` : null);
  });
  return anchors;
}

/** The problems in a tool's schema, outermost first, without the tool's name. */
export function findSchemaProblems(root: JsonObject): ToolDefinitionProblem[] {
  const problems: ToolDefinitionProblem[] = [];
  let currentPath: JsonPath = [];
  let anchors: Set<JsonValue | undefined> | undefined;
  const reportProblem: ProblemReporter = (rule, path, message, fix, edits) => {
    const toToolPath = (rest: JsonPath): JsonPath => ["parameters", ...currentPath, ...rest];
    const repair = fix && { fix, edits: edits?.map((edit) => ({ ...edit, path: toToolPath(edit.path) })) };
    problems.push({ rule, ...TOOL_RULES[rule], path: toToolPath(path), message, ...repair });
  };

  checkRoot(root, reportProblem);
  walkSchema(root, (schema, path, keyword) => {
    currentPath = path;
    if (schema === true && !TAKES_BOOLEAN.test(keyword ?? "")) {
      reportProblem("boolean-schema", [], "true stands for a schema.", "Use {}", [{ path: [], value: {} }]);
    }
    if (typeof schema === "boolean") return;
    if (!isObject(schema))
      return reportProblem("not-a-schema", [], `${quoteValue(schema)} stands where a schema belongs.`);
    // `checkRoot` covers the root's type.
    for (const key in schema) if (keyword || key !== "type") checkKeyword(schema, key, reportProblem);
    checkItems(schema, reportProblem);
    checkProperties(schema, keyword, reportProblem);
    const { $ref } = schema;
    if (typeof $ref !== "string" || resolveReference(root, $ref) !== undefined) return;
    anchors ??= collectAnchors(root);
    if (anchors.has($ref)) return;
    if ($ref.startsWith("#"))
      reportProblem("missing-reference", ["$ref"], `$ref ${quoteValue($ref)} has no target in this schema.`);
    else reportProblem("remote-reference", ["$ref"], `$ref ${quoteValue($ref)} points outside this schema.`);
  });
  return problems;
}
