import { parseJsonNumber, type JsonValue } from "@/lib/core/json/value";

export class LiteralError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f", v: "\v", 0: "\0" };
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|u\{([\da-fA-F]{1,6})\}|(\r\n|[^]))/g;
const STRING_START = /[rRuUfF]?(?:"""|'''|["'`])/y;
const WHITESPACE_OR_COMMENT = /\s+|(?:\/\/|#)[^\n]*|\/\*[^]*?\*\//y;
const NUMBER = /[+-]?(?:0[xXoObB][\da-fA-F_]+|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][+-]?\d+)?)n?/y;

/**
 * Decodes the backslash escapes common to JSON, JavaScript, Python and the shell's `$'…'`. An unknown escape keeps its
 * backslash.
 */
export function unescapeText(text: string): string {
  return text.replace(
    ESCAPE,
    (fullMatch, x?: string, u?: string, wide?: string, braced?: string, other: string = "") => {
      const code = parseInt(x ?? u ?? wide ?? braced ?? "", 16);
      if (code <= 0x10ffff) return String.fromCodePoint(code);
      if (other.endsWith("\n")) return "";
      return ESCAPES[other] ?? (/["'`\\/$]/.test(other) ? other : fullMatch);
    },
  );
}

/** Converts a JSON, JavaScript or Python number `literal` to a JSON number, preserving its digits. */
export function parseNumberLiteral(literal: string): JsonValue | undefined {
  const [, sign = "", digits = ""] = /^(?:\+|(-))?(.*?)n?$/.exec(literal.replaceAll("_", "")) ?? [];
  if (/^0(?:x[\da-f]+|o[0-7]+|b[01]+)$/i.test(digits)) return parseJsonNumber(sign + BigInt(digits).toString());
  const json = digits
    .replace(/^0+(?=\d)/, "")
    .replace(/^\./, "0.")
    .replace(/\.(?!\d)/, ".0");
  return /^\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i.test(json) ? parseJsonNumber(sign + json) : undefined;
}

/** Scans the identifiers, strings and numbers of JSON with comments, Python and JavaScript. */
export class LiteralScanner {
  offset = 0;

  constructor(readonly text: string) {}

  throwError(message: string, offset = this.offset): never {
    const curly = /^\s*([“”‘’„])/.exec(this.text.slice(offset, offset + 20))?.[1];
    if (curly)
      throw new LiteralError(`${curly} is a curly quote, as word processors write them; use straight quotes`, offset);
    const isTruncated = offset >= this.text.trimEnd().length;
    throw new LiteralError(isTruncated ? `the text ends too early; ${message}` : message, offset);
  }

  /** Skips whitespace and comments, and returns the next character, or "" at the end of the text. */
  peekCharacter(): string {
    for (WHITESPACE_OR_COMMENT.lastIndex = this.offset; WHITESPACE_OR_COMMENT.test(this.text);)
      this.offset = WHITESPACE_OR_COMMENT.lastIndex;
    return this.text[this.offset] ?? "";
  }

  consumeCharacter(character: string): boolean {
    if (this.peekCharacter() !== character) return false;
    this.offset++;
    return true;
  }

  /** `pattern` must be sticky. */
  matchPattern(pattern: RegExp): RegExpExecArray | null {
    this.peekCharacter();
    pattern.lastIndex = this.offset;
    const found = pattern.exec(this.text);
    if (found) this.offset = pattern.lastIndex;
    return found;
  }

  scanNumber(): JsonValue | undefined {
    const literal = this.matchPattern(NUMBER)?.[0];
    if (literal === undefined) return undefined;
    return parseNumberLiteral(literal) ?? this.throwError("this is not a number", this.offset - literal.length);
  }

  scanString(): string | undefined {
    const opening = this.matchPattern(STRING_START)?.[0];
    if (opening === undefined) return undefined;
    const quote = opening.replace(/^\w/, "");
    const prefix = opening.slice(0, -quote.length).toLowerCase();
    const spansLines = quote.length === 3 || quote === "`";
    const start = this.offset;
    for (; !this.text.startsWith(quote, this.offset); this.offset++) {
      if (this.text[this.offset] === "\\") this.offset += this.text.startsWith("\r\n", this.offset + 1) ? 2 : 1;
      else if (!spansLines && this.text[this.offset] === "\n") this.throwError("a string is not closed on its line");
      if (this.offset >= this.text.length) this.throwError("a string is not closed", this.text.length);
    }
    const raw = this.text.slice(start, this.offset).replaceAll("\r\n", "\n");
    this.offset += quote.length;
    if ((quote === "`" && /(?<!\\)\$\{/.test(raw)) || (prefix === "f" && raw.includes("{"))) {
      this.throwError("this string is filled in by code, and code is never run", start - opening.length);
    }
    return prefix === "r" ? raw : unescapeText(raw);
  }
}
