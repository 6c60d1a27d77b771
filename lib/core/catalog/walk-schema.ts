import { getValueAtPath, isObject, type JsonObject, type JsonPath, type JsonValue } from "@/lib/core/json/value";

const SCHEMA_MAP_KEYWORDS = new Set(["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]);
const SUBSCHEMA_KEYWORDS = new Set([
  ...["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"],
  ...["additionalProperties", "unevaluatedProperties", "propertyNames"],
  ...["anyOf", "oneOf", "allOf", "not", "if", "then", "else"],
]);

/** `keyword` is the parent keyword of `schema`. `path` is reused between calls: copy it to retain it. */
type SchemaVisitor = (schema: JsonValue, path: JsonPath, keyword: string | undefined) => void;

/**
 * Visits a schema and then each schema inside it. Data such as `default` and `enum` is left alone, and `$ref` is never
 * followed, so the walk ends on recursive schemas.
 */
export function walkSchema(root: JsonValue, visit: SchemaVisitor): void {
  const path: (string | number)[] = [];
  const walkChild = (key: string | number, schema: JsonValue | undefined, keyword: string): void => {
    if (schema === undefined) return;
    path.push(key);
    walkNode(schema, keyword);
    path.pop();
  };
  const walkNode = (schema: JsonValue, parentKeyword?: string): void => {
    visit(schema, path, parentKeyword);
    if (!isObject(schema)) return;
    for (const keyword in schema) {
      const child = schema[keyword];
      if (SCHEMA_MAP_KEYWORDS.has(keyword) && isObject(child)) {
        path.push(keyword);
        for (const name of Object.keys(child)) walkChild(name, child[name], keyword);
        path.pop();
      } else if (SUBSCHEMA_KEYWORDS.has(keyword) && Array.isArray(child)) {
        path.push(keyword);
        child.forEach((item, index) => walkChild(index, item, keyword));
        path.pop();
      } else if (SUBSCHEMA_KEYWORDS.has(keyword)) walkChild(keyword, child, keyword);
    }
  };
  walkNode(root);
}

/** The keys of a local reference such as `#/$defs/node`, or undefined for any other kind. */
export function parseReferenceKeys(reference: string): string[] | undefined {
  if (reference !== "#" && !reference.startsWith("#/")) return undefined;
  let pointer = reference;
  try {
    pointer = decodeURIComponent(reference);
  } catch {
    // A bare % is part of the key.
  }
  const keys = pointer.split("/").slice(1);
  return keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Returns the target of the local `reference`. Nothing is ever fetched. */
export function resolveReference(root: JsonObject, reference: string): JsonValue | undefined {
  return parseReferenceKeys(reference)?.reduce<JsonValue | undefined>(
    (value, key) => getValueAtPath(value, [Array.isArray(value) ? Number(key) : key]),
    root,
  );
}

/** Whether a root schema's `type` allows an object. Python's "dict" is accepted too. */
export function allowsObjectType(type: JsonValue | undefined): boolean {
  return (
    type === undefined || [type].flat().some((name) => typeof name === "string" && /^(?:object|dict)$/i.test(name))
  );
}
