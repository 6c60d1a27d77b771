import { resolveReference } from "@/lib/core/catalog/walk-schema";
import { tryParseJson } from "@/lib/core/json/parse-json";
import {
  asArray,
  asNumber,
  asObject,
  asString,
  isObject,
  type JsonObject,
  type JsonValue,
} from "@/lib/core/json/value";
import { toSpacedJson } from "@/lib/core/json/write-json";
import type { ToolCall } from "@/lib/core/surfaces/request-view";

/** A schema may be recursive, or expand without bound. */
const MAX_DEPTH = 12;
const MAX_VALUES = 500;

const FORMATS = new Map([
  ["date-time", "2026-01-01T00:00:00Z"],
  ["date", "2026-01-01"],
  ["email", "sample@example.com"],
  ["uri", "https://example.com/sample"],
  ["uuid", "00000000-0000-4000-8000-000000000000"],
]);

function generateNumber(schema: JsonObject): number {
  const [above, below] = [asNumber(schema.exclusiveMinimum), asNumber(schema.exclusiveMaximum)];
  const min = asNumber(schema.minimum) ?? (above === undefined ? -Infinity : above + 1);
  const max = asNumber(schema.maximum) ?? (below === undefined ? Infinity : below - 1);
  return min > max ? ((above ?? min) + (below ?? max)) / 2 : Math.min(Math.max(1, min), max);
}

/** Generates a value that is valid for `root`. A member uses the entry of `args` with its name, if the type matches. */
function generateSample(root: JsonObject, args: JsonObject): JsonValue {
  let remainingValues = MAX_VALUES;

  function generateMembers(schema: JsonObject, depth: number): JsonObject {
    const properties = asObject(schema.properties) ?? {};
    const required = asArray(schema.required).filter((name) => typeof name === "string");
    // From depth 3, only required members, so that recursion terminates. An error member would look like a failure.
    const optional = depth < 3 ? Object.keys(properties).filter((name) => !/^errors?$/i.test(name)) : [];
    const names = [...new Set([...required, ...optional])];
    return Object.fromEntries(names.map((name) => [name, generateValue(properties[name], depth + 1, args[name])]));
  }

  function generateValue(input: JsonValue | undefined, depth: number, argument?: JsonValue): JsonValue {
    const schema = asObject(input) ?? {};
    if (depth > MAX_DEPTH || remainingValues-- < 0) return null;
    const literal = [schema.const, asArray(schema.enum)[0]].find((value) => value !== undefined);
    if (literal !== undefined) return literal;

    const { $ref, allOf, anyOf, oneOf, ...localSchema } = schema;
    const choices = asArray(anyOf ?? oneOf);
    const chosen = choices.find((choice) => asObject(choice)?.type !== "null") ?? choices[0];
    const parts = [typeof $ref === "string" ? resolveReference(root, $ref) : undefined, ...asArray(allOf), chosen];
    const values = parts.filter(isObject).map((part) => generateValue(part, depth + 1, argument));
    if (values.length > 0 && !values.every(isObject)) return values[0] ?? null;
    if (values.length > 0)
      return Object.fromEntries(
        [generateMembers(localSchema, depth), ...values.filter(isObject)].flatMap((part) => Object.entries(part)),
      );

    const types = [schema.type ?? (schema.properties ? "object" : "string")].flat();
    const type = types.find((name) => name !== "null");
    if (type === "object") return generateMembers(schema, depth);
    if (type === "array") {
      const length = Math.min(asNumber(schema.minItems) ?? Number(depth < 3), MAX_VALUES);
      return Array.from({ length }, () => generateValue(schema.items, depth + 1));
    }
    if (argument !== undefined && typeof argument === (type === "integer" ? "number" : type)) return argument;
    if (type === "string") return FORMATS.get(asString(schema.format) ?? "") ?? "sample";
    if (type === "number" || type === "integer") return generateNumber(schema);
    return type === "boolean" ? true : null;
  }

  return generateValue(root, 0);
}

/** The mock result of a tool that was not run: a value of `outputSchema`, or else the call's arguments. */
export function createSampleResult(call: ToolCall, outputSchema?: JsonObject): string {
  const args = asObject(tryParseJson(call.arguments || "{}"));
  if (!args) return toSpacedJson({ error: "The arguments are not a JSON object." });
  return toSpacedJson(outputSchema ? generateSample(outputSchema, args) : { ...args, status: "ok", sample: true });
}
