import { asArray, asObject, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";

type ReferenceResolver = (value: JsonValue | undefined) => JsonObject;

const COMPOSING_KEYS = ["allOf", "anyOf", "oneOf", "$ref"];

/** Returns `schema` and the schemas that it includes through `$ref` or `allOf`, without duplicates. */
function collectSchemaParts(schema: JsonValue | undefined, resolveObject: ReferenceResolver): JsonObject[] {
  const parts = new Set([asObject(schema) ?? {}]);
  for (const part of parts)
    for (const next of [resolveObject(part), ...asArray(part.allOf).filter(isObject)]) parts.add(next);
  return [...parts];
}

/** The names of the `readOnly` properties, which appear only in responses. */
export function getReadOnlyNames(schema: JsonObject, resolveObject: ReferenceResolver): Set<JsonValue> {
  const properties = collectSchemaParts(schema, resolveObject).flatMap((part) =>
    Object.entries(asObject(part.properties) ?? {}),
  );
  return new Set(
    properties.flatMap(([name, field]) =>
      collectSchemaParts(field, resolveObject).some(({ readOnly }) => readOnly === true) ? name : [],
    ),
  );
}

function dropReadOnly(schema: JsonObject, resolveObject: ReferenceResolver): void {
  const names = getReadOnlyNames(schema, resolveObject);
  for (const part of names.size > 0 ? [schema, ...asArray(schema.allOf).filter(isObject)] : []) {
    for (const name of names) delete asObject(part.properties)?.[name as string];
    if (Array.isArray(part.required)) part.required = part.required.filter((name) => !names.has(name));
  }
}

function allowNull(schema: JsonObject): void {
  if (COMPOSING_KEYS.some((key) => key in schema)) {
    // null would also have to match the composed schemas, so it becomes an `anyOf` alternative to all of them.
    const moved = [...COMPOSING_KEYS, "type", "enum"].filter((key) => key in schema);
    const rest = Object.fromEntries(moved.map((key) => [key, schema[key]]));
    for (const key of moved) delete schema[key];
    schema.anyOf = [rest, { type: "null" }];
  } else if (typeof schema.type === "string") {
    schema.type = [schema.type, "null"];
    if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum.push(null);
  }
}

/** Rewrites the OpenAPI-only keywords of `schema` in place, as they apply to a request. */
export function convertToJsonSchema(schema: JsonObject, resolveObject: ReferenceResolver): void {
  dropReadOnly(schema, resolveObject);
  if (schema.nullable === true) allowNull(schema);
  for (const [exclusive, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (typeof schema[exclusive] !== "boolean") continue;
    if (schema[exclusive] && schema[bound] !== undefined) {
      schema[exclusive] = schema[bound];
      delete schema[bound];
    } else delete schema[exclusive];
  }
  for (const key of Object.keys(schema)) {
    if (key.startsWith("x-") || ["nullable", "discriminator", "xml", "externalDocs"].includes(key)) delete schema[key];
  }
}
