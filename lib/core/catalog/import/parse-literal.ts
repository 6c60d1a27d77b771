import { createTextError, type TextError } from "@/lib/core/json/parse-json";
import { setKey, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { LIMITS } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { LiteralError, LiteralScanner } from "./literal-scanner";

const WORD = /[\p{L}_$][\p{L}\d_$]*/uy;
const BARE_KEY = /[\p{L}\d_$]+/uy;
const IMPORT = /(?:from +[\w.]+ +import +(?:\([^()]*\)|.*)|import\b[^"'{\n]*(?:\{[^{}]*\})?.*)/y;
const ASSIGNMENT =
  /(?:export +)?(?:(?:const|let|var) +)?([\p{L}_$][\p{L}\d_$.]*) *(?::[^=\n]{1,200})?=|export +default\b/uy;
const TYPE_ASSERTION = /(?:as|satisfies) +[\w.]+(?:<[^>\n]*>)?(?:\[\])*/y;
const CONSTANTS = new Map<string, JsonValue>([
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
  ["null", null],
  ["None", null],
  ["undefined", null],
]);

const NOT_A_LITERAL = "this is a name or a call, not a literal, and code is never run";

export class LiteralParser extends LiteralScanner {
  private readonly variables = new Map<string, JsonValue>();
  /** The variables that another literal references; they are not returned as separate results. */
  private readonly included = new Set<string>();

  parseStatements(): JsonValue[] {
    const statements: { name?: string; value: JsonValue }[] = [];
    while (this.peekCharacter() !== "") {
      if (this.matchPattern(IMPORT)) continue;
      const name = this.matchPattern(ASSIGNMENT)?.[1];
      const value = this.parseValue(1);
      if (name) this.variables.set(name, value);
      statements.push({ name, value });
      if (!this.consumeCharacter(";")) this.consumeCharacter(",");
    }
    return statements.filter(({ name }) => !name || !this.included.has(name)).map(({ value }) => value);
  }

  private parseValue(depth: number): JsonValue {
    const value = this.parseOperand(depth);
    while (this.peekCharacter() !== "," && this.matchPattern(TYPE_ASSERTION));
    return value;
  }

  /** Parses one value, without any trailing type assertion. */
  parseOperand(depth: number): JsonValue {
    const next = this.peekCharacter();
    if (next === "{" || next === "[" || next === "(") {
      if (depth > LIMITS.nesting) this.throwError(`nesting is deeper than the limit of ${LIMITS.nesting} levels`);
      this.offset++;
      return next === "{" ? this.parseObject(depth) : this.parseList(next === "[" ? "]" : ")", depth);
    }
    const text = this.parseConcatenatedString(depth);
    if (text !== undefined) return text;
    const number = this.scanNumber();
    if (number !== undefined) return number;
    const start = this.offset;
    const word = this.matchPattern(WORD)?.[0];
    if (word === undefined) return this.handleNonLiteral(start, "a value is expected");
    if (CONSTANTS.has(word)) return CONSTANTS.get(word) ?? null;
    if (this.peekCharacter() === "" && depth > 1) this.throwError("a value is not finished");
    if (!this.variables.has(word)) {
      const isElided = (word === "Array" || word === "Object") && this.peekCharacter() === "]";
      const elidedCause = `this log is truncated: console.log printed [${word}] in place of the content. Log it with JSON.stringify`;
      return this.handleNonLiteral(start, isElided ? elidedCause : NOT_A_LITERAL);
    }
    this.included.add(word);
    return this.variables.get(word) ?? null;
  }

  /** Called when the text at `start` is not a literal but a value is expected. */
  protected handleNonLiteral(start: number, cause: string): JsonValue {
    return this.throwError(cause, start);
  }

  /** Python concatenates adjacent strings; both languages concatenate with +. */
  private parseConcatenatedString(depth: number): string | undefined {
    let text = this.scanString();
    while (text !== undefined && depth > 1) {
      const start = this.offset;
      const hasPlus = this.consumeCharacter("+");
      const nextString =
        this.scanString() ??
        (hasPlus ? this.throwError("only strings can be joined, and code is never run") : undefined);
      if (nextString === undefined) break;
      if (this.peekCharacter() === ":") this.throwError("a comma is expected", start);
      text += nextString;
    }
    return text;
  }

  private parseList(close: string, depth: number): JsonValue {
    const items: JsonValue[] = [];
    while (!this.consumeCharacter(close)) {
      const item = this.parseValue(depth + 1);
      if (close === ")" && items.length === 0 && this.consumeCharacter(")")) return item;
      items.push(item);
      if (!this.consumeCharacter(",") && this.peekCharacter() !== close)
        this.throwError(`a comma or a closing ${close} is expected`);
    }
    return items;
  }

  private parseObject(depth: number): JsonObject {
    const object: JsonObject = {};
    while (!this.consumeCharacter("}")) {
      const key =
        this.scanString() ?? this.matchPattern(BARE_KEY)?.[0] ?? this.throwError("a key or a closing } is expected");
      if (!this.consumeCharacter(":")) this.throwError("a colon is expected");
      const value = this.parseValue(depth + 1);
      if (key === "__proto__") setKey(object, key, value);
      else object[key] = value;
      if (!this.consumeCharacter(",") && this.peekCharacter() !== "}")
        this.throwError("a comma or a closing } is expected");
    }
    return object;
  }
}

/** Whether `text` starts with a bracket, an assignment or an import, after any comments. */
export function startsLikeLiteral(text: string): boolean {
  const scanner = new LiteralScanner(text);
  return (
    scanner.matchPattern(/[[{(]|\/\*|import +[\w{*]|from +[\w.]+ +import/y) !== null ||
    scanner.matchPattern(ASSIGNMENT) !== null
  );
}

/**
 * The values in JSON with comments, JSON Lines, or Python or JavaScript literals and assignments of them. Nothing is
 * evaluated: any other code is an error.
 */
export function parseLiteral(text: string): Result<JsonValue[], TextError> {
  try {
    return ok(new LiteralParser(text).parseStatements());
  } catch (error) {
    if (error instanceof LiteralError) return fail(createTextError(text, error.offset, error.message));
    throw error;
  }
}
