import { isRandomText } from "./mask-credentials";

// A password has no format, so its name identifies it, and its value must not be a placeholder or source code.

/**
 * A name, an operator, and a quoted or unquoted value. A quote followed by punctuation closes the string that holds the
 * name. No value contains a double quote, which may end a JSON string.
 */
const PASSWORD_ASSIGNMENT =
  /(?<name>passw(?:or)?d|passphrase|passcode|pwd|_pass)(?<nameQuote>["'](?:\]|,\s{0,20}"value")?)?(?<operator> {0,20}(?:=>|:=|[:=])[ \t]{0,20})(?:(?<quote>["'`])(?<quoted>(?![\s,:;)}\]+.])[^"\r\n]{1,200}?)\k<quote>|(?<unquoted>(?!=)[^\s"'`]{1,200}))/dgi;
/** The delimiter before the next parameter of a query or a connection string, or punctuation after the value. */
const TRAILING_TEXT = /[;&][\w.-]+=.*|;(?:User|Initial|Data|Integrated|Persist|Connect\w*)$|[;,]$/;

const PLACEHOLDERS = [
  /\$[{(]|\{\{|#\{|\.\.\.|…|\[(?:secret|key)\b|^[x\W_]$|^([x\W_])\1+$/i,
  /^\$(?:[A-Z_][A-Z\d_]*|[a-zA-Z_]+\d?|\d)(?!\w)|^%(?:\w+%|\(\w+\)s|s\b)/,
  /^[<{[(](?:\D*|.*[>}\])])$/,
  /^(?:my|your|the|db)?[_-]?(?:pass(?:word|wd)?|pwd|secret|token|(?:api_?)?key)(?:[_-]here)?$|^your[\W_]/i,
  /^(?:string|number|boolean|object|varchar|required|optional|nullable|undefined|unknown|hidden|masked|redacted|example|placeholder|change_?me|(?:en|dis)abled|(?:in)?valid|missing)[!?]?$/i,
  /^(?:true|false|yes|no|on|off|null|nil|none|empty|n\/a|any|str|text|bytes|bool|int|\d\d?)[!?]?$/i,
];
/** Calls, subscripts and types. */
const EXPRESSION =
  /^[a-z_][a-zA-Z_.:]{2,}[([<]|^[\w.:]+[([<](?:.*[,(]|\D.*[)\]>]|[)\]])?$|^\w*(?:Array|String|Str)[)}!]*$/;
/** Member accesses, variable names and references, where the value may be source code. */
const IDENTIFIER = /^[a-z_]\w*(?:(?:\??\.|_|->)[a-z_]\w*)+[)}!]*$|^[&*!@:#]+[A-Za-z_.]+$|^\w*[pP]assword\d?[)}!]*$/;

/** What precedes a name in a variable's declaration or a field's assignment. */
const DECLARATION_PREFIX = /\b(?:this\.|self\.|const |let |var )\w*$/;
/** A value that mentions a password is a label, a description or a variable's name. */
const PASSWORD_WORD = /pass(?:w|phrase|code|$)|pwd?$/i;

export function isPlaceholder(value: string): boolean {
  return PLACEHOLDERS.some((pattern) => pattern.test(value));
}

/** Whether `word` has a digit, a symbol or frequent case changes, unlike a word of prose. */
function hasPasswordCharacters(word: string): boolean {
  return /^[!-~]+$/.test(word) && /[\d!@#$%^&*]|(?:[a-z][A-Z]{1,3}[a-z]?){3}/.test(word);
}

/** Returns the start offset and value of each password that `text` assigns to a name such as `db_password`. */
export function findPasswords(text: string): { start: number; secret: string }[] {
  return [...text.matchAll(PASSWORD_ASSIGNMENT)].flatMap(({ groups = {}, indices, index, 0: match }) => {
    const { name = "", nameQuote, operator = "", quoted, unquoted = "" } = groups;
    const secret = quoted ?? unquoted.replace(TRAILING_TEXT, "");
    const [start = 0] = indices?.groups?.[quoted ? "quoted" : "unquoted"] ?? [];
    // `PWD` is also the working directory.
    if (secret === "" || isPlaceholder(secret) || /^(?:[~.]*\/|[A-Z]:[\\/])/.test(secret)) return [];
    const isUpperCase = name === name.toUpperCase() && !nameQuote;
    const endsLine = /^ *(?:[\r\n"#]|$)/.test(text.slice(index + match.length, index + match.length + 20));
    // In an environment variable, a query and a connection string, any value is a literal.
    const isLiteral = operator === "=" && (isUpperCase || /[;&?]/.test(text[index - 1] ?? ""));
    const prefix = text.slice(Math.max(0, index - 40), index);
    const isConditional = operator === " : " && /\? ["']?\w*$/.test(prefix);
    const isVariable = PASSWORD_WORD.test(secret) || DECLARATION_PREFIX.test(prefix);

    function isPassword(): boolean {
      if (quoted) return isLiteral || hasPasswordCharacters(secret) || !(PASSWORD_WORD.test(secret) || isConditional);
      // After a quoted name, an unquoted value is an expression, or a JSON number that a mask would make invalid.
      if (nameQuote || EXPRESSION.test(secret)) return false;
      if (isLiteral) return true;
      // In source code, punctuation would follow a single word. In prose, more words would.
      const isWholeValue = endsLine || operator === "=";
      if (isWholeValue && !isVariable && /^[\p{L}\p{N}_-]+$/u.test(unquoted)) return true;
      return !IDENTIFIER.test(secret) && hasPasswordCharacters(secret) && (isWholeValue || isRandomText(secret));
    }
    return isPassword() ? { start, secret } : [];
  });
}
