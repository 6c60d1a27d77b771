import { Composer, isAlias, isMap, isScalar, Lexer, Parser, type CST, type ParsedNode, type YAMLMap } from "yaml";
import { createTextError, type TextError } from "@/lib/core/json/parse-json";
import { isObject, setKey, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { LiteralError, parseNumberLiteral } from "./literal-scanner";

/** The library's check for duplicate keys is quadratic, so `YamlConverter` performs it instead. */
const OPTIONS = { schema: "core", stringKeys: true, resolveKnownTags: false, uniqueKeys: false };
/** No catalog within the size limit has more keys than this. */
const MAX_MERGED_KEYS = LIMITS.textBytes / 16;

/** Stops at the nesting limit, since composing recurses and can exhaust the stack. */
function* tokenizeYaml(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // Besides the collections, the stack holds the document and a scalar.
    if (parser.stack.length > LIMITS.nesting + 2) {
      throw new LiteralError(`nesting is deeper than the limit of ${LIMITS.nesting} levels`, parser.offset);
    }
  }
  yield* parser.end();
}

/** Replaces the library's `toJS`, which rounds numbers and takes quadratic time on aliases. */
class YamlConverter {
  private readonly anchors = new Map<string, JsonValue>();
  private mergedKeyCount = 0;

  convertNode(node: ParsedNode | null): JsonValue {
    if (node === null) return null;
    if (isAlias(node)) {
      const value = this.anchors.get(node.source);
      if (value === undefined) throw new LiteralError("this alias has no finished anchor before it", node.range[0]);
      return value;
    }
    let value: JsonValue;
    if (isMap(node)) value = this.convertMap(node);
    else if (!isScalar(node)) value = node.items.map((item) => this.convertNode(item));
    else if (typeof node.value === "number") value = parseNumberLiteral(node.source) ?? node.source;
    else value = node.value as JsonValue;
    if (node.anchor) this.anchors.set(node.anchor, value);
    return value;
  }

  private convertMap(map: YAMLMap.Parsed): JsonObject {
    const object: JsonObject = {};
    const explicitKeys = new Set<string>();
    for (const pair of map.items) {
      const [key, value] = [String(this.convertNode(pair.key)), this.convertNode(pair.value)];
      if (key === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") {
        for (const [name, member] of [value]
          .flat()
          .filter(isObject)
          .flatMap((base) => this.getMergeMembers(base, map))) {
          if (!Object.hasOwn(object, name)) setKey(object, name, member);
        }
      } else if (explicitKeys.has(key)) throw new LiteralError("this key is given twice", pair.key.range[0]);
      else setKey(object, key, value);
      explicitKeys.add(key);
    }
    return object;
  }

  private getMergeMembers(base: JsonObject, targetMap: YAMLMap.Parsed): [string, JsonValue | undefined][] {
    const members = Object.entries(base);
    this.mergedKeyCount += members.length;
    if (this.mergedKeyCount > MAX_MERGED_KEYS)
      throw new LiteralError(`its merges go past ${SIZE_LIMIT_LABEL}`, targetMap.range[0]);
    return members;
  }
}

/** Parses each YAML document in `text`, preserving number digits. The caller must limit alias expansion. */
export function parseYaml(text: string): Result<JsonValue[], TextError> {
  const converter = new YamlConverter();
  const values: JsonValue[] = [];
  try {
    for (const { errors, contents } of new Composer(OPTIONS).compose(tokenizeYaml(text))) {
      if (errors[0]) throw new LiteralError(`this is not JSON, and as YAML: ${errors[0].message}`, errors[0].pos[0]);
      const value = converter.convertNode(contents);
      if (value !== null) values.push(value);
    }
  } catch (error) {
    if (error instanceof LiteralError) return fail(createTextError(text, error.offset, error.message));
    throw error;
  }
  return ok(values);
}
