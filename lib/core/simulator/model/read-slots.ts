import { resolveReference } from "@/lib/core/catalog/walk-schema";
import { asArray, asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { extractRuns, normalizeWord, splitRun } from "@/lib/core/search/words";

/** One top-level argument of a tool. A nested object is filled only from JSON that the user wrote. */
export interface Slot {
  key: string;
  /** The key in lower-case words: "pull number". */
  label: string;
  description: string;
  /** The schema of the value or, where `many` is set, of each value. */
  schema: JsonObject;
  type: string;
  many: boolean;
  required: boolean;
}

const MAX_DEPTH = 5;
const MAX_SLOTS = 60;

/** Merges in a schema's `$ref` target or first non-null alternative. Terminates on a recursive schema. */
function flattenSchema(value: JsonValue | undefined, root: JsonObject, depth = 0): JsonObject {
  const schema = asObject(value) ?? {};
  const options = asArray(schema.anyOf ?? schema.oneOf ?? schema.allOf).filter(isObject);
  if (options.length > 1 && options.every((option) => option.const !== undefined))
    return { ...schema, enum: options.map((option) => option.const ?? null) };
  const inner =
    typeof schema.$ref === "string" ? resolveReference(root, schema.$ref) : options.find(({ type }) => type !== "null");
  return inner && depth < MAX_DEPTH ? { ...flattenSchema(inner, root, depth + 1), ...schema } : schema;
}

function inferSchemaType(schema: JsonObject): string {
  const type = asString(schema.type) ?? asString(asArray(schema.type).find((name) => name !== "null"));
  return type ?? (schema.properties ? "object" : schema.items ? "array" : "string");
}

export function readSlots(parameters: JsonObject): Slot[] {
  const root = flattenSchema(parameters, parameters);
  const properties = asObject(root.properties) ?? {};
  const requiredKeys = new Set(asArray(root.required).filter((key) => typeof key === "string"));
  return [...new Set([...Object.keys(properties), ...requiredKeys])]
    .filter((key, index) => index < MAX_SLOTS * (requiredKeys.has(key) ? 5 : 1))
    .map((key) => {
      const outer = flattenSchema(properties[key], parameters);
      const many = inferSchemaType(outer) === "array";
      const schema = many ? flattenSchema(outer.items, parameters) : outer;
      const label = extractRuns(key.slice(0, 100)).flatMap(splitRun).map(normalizeWord).join(" ");
      const description = (asString(outer.description) ?? "").slice(0, 400);
      return { key, label, description, schema, type: inferSchemaType(schema), many, required: requiredKeys.has(key) };
    });
}
