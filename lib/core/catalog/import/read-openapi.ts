import type { ImportWarning } from "@/lib/core/catalog/problems/problem";
import { replaceInvalidCharacters, toValidName } from "@/lib/core/catalog/tool-names";
import { parseReferenceKeys, resolveReference, walkSchema } from "@/lib/core/catalog/walk-schema";
import { tryParseJson } from "@/lib/core/json/parse-json";
import {
  asArray,
  asObject,
  asString,
  isObject,
  measureValue,
  setKey,
  type JsonObject,
  type JsonValue,
} from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { convertToJsonSchema, getReadOnlyNames } from "./openapi-schema";

const METHODS = new Set(["get", "put", "post", "delete", "patch", "head", "options", "trace", "query"]);
/** OpenAPI says to ignore these as parameters. */
const TRANSPORT_HEADERS = /^(?:accept|content-type|authorization)$/i;
const PLAIN_OBJECT_KEYS = new Set(["type", "properties", "required", "title", "description", "example", "examples"]);

interface ConvertedSchema {
  schema: JsonValue;
  /** The `$ref` values in the schema, as written in the OpenAPI document. */
  references: string[];
}

class OpenApiDocument {
  private readonly definitions = new Map<string, ConvertedSchema & { name: string }>();
  private readonly names = new Map<string, string>();
  private readonly taken = new Set<string>();

  constructor(private readonly root: JsonObject) {}

  /** Follows references to an object. One that is remote, missing or circular stays a reference. */
  resolveObject(value: JsonValue | undefined): JsonObject {
    let current = asObject(value) ?? {};
    for (let hops = 0; typeof current.$ref === "string" && hops < 20; hops++) {
      current = asObject(resolveReference(this.root, current.$ref)) ?? current;
    }
    return current;
  }

  convertSchema(source: JsonValue): ConvertedSchema {
    const schema = tryParseJson(toCompactJson(source)) ?? {};
    const references: string[] = [];
    walkSchema(schema, (inner) => {
      if (!isObject(inner)) return;
      convertToJsonSchema(inner, (value) => this.resolveObject(value));
      if (typeof inner.$ref !== "string" || resolveReference(this.root, inner.$ref) === undefined) return;
      references.push(inner.$ref);
      inner.$ref = `#/$defs/${this.getDefinitionName(inner.$ref)}`;
    });
    return { schema, references };
  }

  /** The definitions that `references` require, directly or transitively. */
  collectDefinitions(references: string[]): JsonObject | undefined {
    const needed = new Set(references);
    const definitions: JsonObject = {};
    for (const reference of needed) {
      const definition = this.definitions.getOrInsertComputed(reference, () => ({
        ...this.convertSchema(resolveReference(this.root, reference) ?? {}),
        name: this.getDefinitionName(reference),
      }));
      setKey(definitions, definition.name, definition.schema);
      for (const next of definition.references) needed.add(next);
    }
    return needed.size > 0 ? definitions : undefined;
  }

  private getDefinitionName(reference: string): string {
    const name = this.names.get(reference) ?? toValidName(parseReferenceKeys(reference)?.at(-1) ?? "", this.taken);
    this.names.set(reference, name);
    this.taken.add(name);
    return name;
  }
}

function getContentSchema(api: OpenApiDocument, contentOwner: JsonObject): JsonValue | undefined {
  const content = Object.entries(asObject(contentOwner.content) ?? {});
  const media = api.resolveObject((content.find(([type]) => type.includes("json")) ?? content[0])?.[1]);
  return media.$ref ? media : media.schema;
}

function withDescription(schema: JsonValue | undefined, { description }: JsonObject): JsonValue {
  const baseSchema = schema ?? { type: "string" };
  return isObject(baseSchema) && typeof description === "string" ? { ...baseSchema, description } : baseSchema;
}

function buildArgumentsSchema(api: OpenApiDocument, path: JsonObject, operation: JsonObject): JsonObject {
  const properties: JsonObject = {};
  const required: JsonValue[] = [];
  const addProperty = (name: string, location: string, schema: JsonValue, isRequired: boolean): void => {
    let key = name;
    while (Object.hasOwn(properties, key)) key = `${location}_${key}`;
    setKey(properties, key, schema);
    if (isRequired) required.push(key);
  };

  const declaredParameters = [...asArray(path.parameters), ...asArray(operation.parameters)].map((item) =>
    api.resolveObject(item),
  );
  // An operation parameter overrides the path parameter with the same name and location.
  const parameters = new Map(
    declaredParameters.map((item) => [toCompactJson([item.in ?? "", item.name ?? item.$ref ?? ""]), item]),
  );
  for (const parameter of parameters.values()) {
    const [name, location = "query"] = [asString(parameter.name), asString(parameter.in)];
    const schema = withDescription(parameter.schema ?? getContentSchema(api, parameter), parameter);
    if (typeof parameter.$ref === "string")
      addProperty(parameter.$ref.split("/").at(-1) ?? "", location, parameter, false);
    else if (name && !(location === "header" && TRANSPORT_HEADERS.test(name))) {
      addProperty(name, location, schema, parameter.required === true || location === "path");
    }
  }

  if (operation.requestBody) {
    const body = api.resolveObject(operation.requestBody);
    const schema = body.$ref ? body : getContentSchema(api, body);
    const target = api.resolveObject(schema);
    const readOnly = getReadOnlyNames(target, (value) => api.resolveObject(value));
    const fields = Object.entries(asObject(target.properties) ?? {}).filter(([name]) => !readOnly.has(name));
    const isPlainObjectSchema = Object.keys(target).every(
      (key) => PLAIN_OBJECT_KEYS.has(key) || key === "nullable" || key.startsWith("x-") || target[key] === false,
    );
    if (isPlainObjectSchema && fields.length > 0 && !fields.some(([name]) => Object.hasOwn(properties, name))) {
      const requiredNames = new Set(body.required === false ? [] : asArray(target.required));
      for (const [name, field = {}] of fields) addProperty(name, "body", field, requiredNames.has(name));
    } else addProperty("body", "request", withDescription(schema, body), body.required === true);
  }

  const { schema, references } = api.convertSchema({
    properties,
    required: required.length > 0 ? required : undefined,
  });
  const $defs = api.collectDefinitions(references);
  return { type: "object", ...asObject(schema), ...($defs && { $defs }) };
}

/** One MCP-shaped entry for each operation of an OpenAPI 3 description, with its first tag as its server. */
export function readOpenApi(root: JsonObject): Result<{ entries: JsonObject[]; notices: ImportWarning[] }> {
  const api = new OpenApiDocument(root);
  const entries: JsonObject[] = [];
  const notices: ImportWarning[] = [];
  const takenNames = new Set<string>();
  let [size, renamedCount] = [0, 0];
  for (const [route, item] of Object.entries(asObject(root.paths) ?? {})) {
    const path = api.resolveObject(item);
    if (path.$ref) {
      const message = `The path ${route} was set aside: it refers to something outside this description.`;
      notices.push({ rule: "set-aside", severity: "error", message });
    }
    const standardOperations = Object.entries(path).filter(([method]) => METHODS.has(method));
    for (const [method, operation] of [
      ...standardOperations,
      ...Object.entries(asObject(path.additionalOperations) ?? {}),
    ]) {
      if (!isObject(operation)) continue;
      const id = asString(operation.operationId);
      const name = toValidName(id || replaceInvalidCharacters(`${method} ${route}`), takenNames);
      takenNames.add(name);
      if (id && id !== name) renamedCount++;
      const texts = [operation.summary, operation.description].map((text) => asString(text)?.trim()).filter(Boolean);
      const entry = {
        name,
        server: asString(asArray(operation.tags)[0]),
        description: [...new Set(texts)].join("\n\n") || `${method.toUpperCase()} ${route}`,
        inputSchema: buildArgumentsSchema(api, path, operation),
      };
      size += measureValue(entry, Infinity);
      if (size > LIMITS.textBytes)
        return fail(`With the definitions that each needs, its tools are past ${SIZE_LIMIT_LABEL}.`);
      entries.push(entry);
    }
  }
  if (renamedCount > 0) {
    const message = `Operation ids that providers would refuse as names were rewritten with underscores (${renamedCount} of ${entries.length}).`;
    notices.push({ rule: "operation-names", severity: "info", message });
  }
  return entries.length > 0 ? ok({ entries, notices }) : fail("This OpenAPI description has no operations.");
}
