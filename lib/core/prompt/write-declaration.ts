import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { asArray, asObject, asString, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";

/** Deeper schemas are written as `any`, which bounds the work on a hostile one. */
const MAX_DEPTH = 24;

interface DefinitionScope {
  definitions: JsonObject;
  /** The definitions already expanded. A subsequent reference writes only the name, so recursion terminates. */
  written: Set<string>;
}

const formatComment = (text: string | undefined): string => (text ? `// ${text.replaceAll("\n", "\n// ")}\n` : "");

function writeMembers({ properties, required }: JsonObject, scope: DefinitionScope, depth: number): string {
  const requiredNames = new Set(asArray(required));
  const members = Object.entries(asObject(properties) ?? {}).map(([name, value]) => {
    const { description, default: fallback } = asObject(value) ?? {};
    const note = fallback === undefined ? "" : ` // default: ${toCompactJson(fallback)}`;
    const type = writeType(value, scope, depth + 1);
    return `${formatComment(asString(description))}${name}${requiredNames.has(name) ? "" : "?"}: ${type},${note}\n`;
  });
  return members.length > 0 ? `{\n${members.join("")}}` : "object";
}

function writeType(value: JsonValue | undefined, scope: DefinitionScope, depth: number): string {
  const schema = asObject(value);
  if (!schema || depth > MAX_DEPTH) return "any";
  const writeNestedType = (each: JsonValue | undefined): string => writeType(each, scope, depth + 1);
  const name = asString(schema.$ref)?.split("/").at(-1);
  if (name !== undefined) {
    if (scope.written.has(name)) return name;
    scope.written.add(name);
    return writeNestedType(scope.definitions[name]);
  }
  if (schema.const !== undefined) return toCompactJson(schema.const);
  if (Array.isArray(schema.enum)) return schema.enum.map((each) => toCompactJson(each)).join(" | ");
  const choices = asArray(schema.anyOf ?? schema.oneOf);
  if (choices.length > 0) return choices.map(writeNestedType).join(" | ");
  if (Array.isArray(schema.allOf)) return schema.allOf.map(writeNestedType).join(" & ");
  const types = new Set(Array.isArray(schema.type) ? schema.type : [schema.type ?? (schema.properties && "object")]);
  return Array.from(types, (type) => {
    if (type === "object") return writeMembers(schema, scope, depth);
    if (type === "array") return `${writeNestedType(schema.items)}[]`;
    return type === "integer" ? "number" : (asString(type) ?? "any");
  }).join(" | ");
}

/** A tool as GPT is shown it: a TypeScript-like declaration, with descriptions as comments. */
export function writeDeclaration({ name, description, parameters }: ToolDefinition): string {
  const definitions = asObject(parameters.$defs ?? parameters.definitions) ?? {};
  const type = writeType({ type: "object", ...parameters }, { definitions, written: new Set() }, 0);
  const note = formatComment(asString(parameters.description));
  const argument = type === "object" ? "" : `_: ${note}${type}`;
  return `${formatComment(description)}type ${name} = (${argument}) => any;\n\n`;
}
