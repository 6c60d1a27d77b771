import { Validator, type Schema } from "@cfworker/json-schema";
import applicator from "ajv8/dist/refs/json-schema-2020-12/meta/applicator.json";
import content from "ajv8/dist/refs/json-schema-2020-12/meta/content.json";
import core from "ajv8/dist/refs/json-schema-2020-12/meta/core.json";
import format from "ajv8/dist/refs/json-schema-2020-12/meta/format-annotation.json";
import metadata from "ajv8/dist/refs/json-schema-2020-12/meta/meta-data.json";
import validation from "ajv8/dist/refs/json-schema-2020-12/meta/validation.json";
import { asNumber, isObject, type JsonValue } from "@/lib/core/json/value";

/** Python's named groups and inline flags count as valid, since many tool servers are written in it. */
function isRegularExpression(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern.replaceAll("(?P<", "(?<").replace(/^\(\?[a-z]+\)/, "")));
  } catch {
    return false;
  }
}

/** `walkSchema` visits each subschema, so the meta-schema does not descend into them. URIs are not checked. */
function makeShallow(key: string, value: unknown): unknown {
  return key === "$dynamicRef" || (key === "format" && /^uri/.test(String(value))) ? undefined : value;
}

function createKeywordValidators(): Map<string, Validator> {
  const validators = new Map<string, Validator>();
  for (const vocabulary of [core, applicator, validation, metadata, format, content]) {
    const { properties, $defs } = JSON.parse(JSON.stringify(vocabulary), makeShallow) as Record<
      string,
      Record<string, Schema>
    >;
    for (const [keyword, schema] of Object.entries(properties ?? {})) {
      const options = { defaultDraft: "2020-12", formats: { regex: isRegularExpression } } as const;
      if (schema !== true) validators.set(keyword, new Validator({ ...(schema as object), $defs }, options));
    }
  }
  return validators;
}

let keywordValidators: Map<string, Validator> | undefined;

/** Converts exact numbers, and empties the objects that `walkSchema` visits or that no keyword constrains. */
function toShallowValue(value: JsonValue | undefined, keepsMembers: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => toShallowValue(item, false));
  if (!isObject(value)) return asNumber(value) ?? value;
  const members = keepsMembers ? Object.entries(value) : [];
  return Object.fromEntries(members.map(([key, member]) => [key, toShallowValue(member, false)]));
}

/** Validates one keyword of a schema against the JSON Schema 2020-12 meta-schema, and returns the error if any. */
export function findKeywordError(keyword: string, value: JsonValue | undefined): string | undefined {
  const validator = (keywordValidators ??= createKeywordValidators()).get(keyword);
  if (!validator || value === undefined) return undefined;
  return validator.validate(toShallowValue(value, keyword !== "properties")).errors.at(-1)?.error;
}
