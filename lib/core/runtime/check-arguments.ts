import { Validator, type Schema } from "@cfworker/json-schema";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, getValueAtPath, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { createWeakMemo } from "@/lib/core/util/memo";
import { compileSchemaPattern } from "./schema-pattern";

const MAX_PROBLEMS = 5;
/** These keywords only report that a subschema failed, and that subschema has its own error. */
const WRAPPER_KEYWORDS = ["properties", "patternProperties", "items", "prefixItems", "allOf", "$ref", "false"];

/** Omits each pattern that cannot be compiled, with the keywords whose result depends on it. */
function createValidator(schema: JsonObject): Validator {
  const matchers = new Map<string, ReturnType<typeof compileSchemaPattern>>();
  const getMatcher = (pattern: string) => matchers.getOrInsertComputed(pattern, compileSchemaPattern);
  let hasOmittedPattern = false;
  function relaxSchema(_key: string, value: unknown): unknown {
    if (!isObject(value)) return value;
    const omittedKeys = [
      ...(typeof value.pattern === "string" && !getMatcher(value.pattern) ? ["pattern"] : []),
      ...(Object.keys(asObject(value.patternProperties) ?? {}).every(getMatcher)
        ? []
        : ["patternProperties", "additionalProperties"]),
    ];
    for (const key of omittedKeys) delete value[key];
    hasOmittedPattern ||= omittedKeys.length > 0;
    // Without their patterns, two alternatives may both fit.
    if (hasOmittedPattern && Array.isArray(value.oneOf)) [value.anyOf, value.oneOf] = [value.oneOf, undefined];
    return value;
  }
  return new Validator(JSON.parse(toCompactJson(schema), relaxSchema) as Schema, {
    defaultDraft: "2020-12",
    shortCircuit: false,
    formatAssertions: false,
    regExp: (pattern) => ({ test: (text) => getMatcher(pattern)?.test(text) ?? true }),
  });
}

/** Rewrites the validator's `error` for the argument at `argumentPath` as a sentence about that argument. */
function formatProblem(
  argumentPath: string,
  keyword: string,
  error: string,
  keywordValue: JsonValue | undefined,
): string {
  const [, ...expectedTypes] = Array.from(error.matchAll(/"(\w+)"/g), ([, type = ""]) =>
    type === "null" ? type : `${/^[aeiou]/.test(type) ? "an" : "a"} ${type}`,
  );
  if (!argumentPath) return error.replace(/^Instance\b/, "The call");
  if (keyword === "type") return `${argumentPath} must be ${expectedTypes.join(" or ")}.`;
  if (keyword === "enum" && Array.isArray(keywordValue))
    return `${argumentPath} must be one of ${toCompactJson(keywordValue)}.`;
  if (keyword === "enum" || keyword === "const") return `${argumentPath} must be a value that its schema lists.`;
  if (keyword === "anyOf") return `${argumentPath} must match one of the alternatives in its schema.`;
  if (keyword === "oneOf") return `${argumentPath} must match exactly one of the alternatives in its schema.`;
  if (keyword === "pattern" && typeof keywordValue === "string")
    return `${argumentPath} must match the pattern ${keywordValue}.`;
  return error.startsWith("Instance ") ? argumentPath + error.slice("Instance".length) : `${argumentPath}: ${error}`;
}

const validatorMemo = createWeakMemo<Validator>();

/**
 * Validates `argumentsText` against `schema`. Returns no problems if the schema cannot be evaluated. If it may have a
 * pattern, await `loadPatternEngine` first.
 */
export function findArgumentProblems(argumentsText: string, schema: JsonObject): string[] {
  if (!isObject(tryParseJson(argumentsText))) return ["The arguments are not a JSON object."];
  try {
    const { errors } = validatorMemo(schema, [], () => createValidator(schema)).validate(JSON.parse(argumentsText));
    const failed = new Set(
      errors.flatMap(({ keyword, instanceLocation: location }) => (keyword === "false" ? [] : location)),
    );
    const problems = errors.flatMap(({ keyword, keywordLocation, instanceLocation, error }, index) => {
      // The validator also calls a known argument additional when its value is wrong.
      const repeats = keyword === "additionalProperties" && failed.has(errors[index + 1]?.instanceLocation ?? "");
      if (WRAPPER_KEYWORDS.includes(keyword) || repeats || /\/(anyOf|oneOf)\/\d/.test(keywordLocation)) return [];
      const argumentPath = decodeURI(instanceLocation.slice(2)).replaceAll("/", ".");
      return formatProblem(argumentPath, keyword, error, getValueAtPath(schema, keywordLocation.split("/").slice(1)));
    });
    return (problems.length > 0 ? problems : errors.slice(0, 1).map(({ error }) => error)).slice(0, MAX_PROBLEMS);
  } catch {
    return [];
  }
}
