import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { findPasswords, isPlaceholder } from "./find-passwords";
import { isRandomText, removeTokenPrefix } from "./mask-credentials";

/**
 * `filter-comments` would let a text turn masking off, and `gcp` reads files. `URL_PASSWORD` replaces the last two, which
 * report the entire URL and know only some schemes.
 */
const EXCLUDED_RULE = /-(filter-comments|gcp|basicauth|database-connection-string)$/;
/** Well-known formats that the preset lacks: AWS key ids, Google, OpenRouter, xAI, Claude's OAuth tokens and JWTs. */
const TOKEN =
  /(?<![\w-])(?:A[KS]IA[A-Z2-7\d]{16}\b(?<!EXAMPLE)|AIza[\w-]{35}|(?:sk|xai)-[\w-]{32,400}|eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{20,2000})/g;
/** The preset requires the END line and an unbroken body, which truncated or line-numbered tool output lacks. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----[^A-Za-z"]{0,20}((?:[A-Za-z\d+/]{40,}={0,2})(?:[^A-Za-z"-]{1,20}?[A-Za-z\d+/]{40,}={0,2})*(?:[^A-Za-z"-]{1,20}?[A-Za-z\d+/]{1,39}={0,2}(?=[^A-Za-z"-]{0,20}-----END))?)/g;
const URL_PASSWORD = /:\/\/[^\s:/@"]{0,100}:([^\s/?#"]{1,200})@[\w[]/g;
const URL_TOKEN = /:\/\/([\w-]{20,200})(?::(?:x-oauth-basic)?)?@[\w[]/g;
const NETRC_PASSWORD =
  /\bmachine (?:localhost|[\w-]{1,63}\.[\w.-]{1,200})(?:\s[\s\d→]{0,20}login \S{1,100})?\s[\s\d→]{0,20}password ([^\s"]{1,200})/g;
/** A credential that only its variable name or header identifies. */
const ASSIGNMENT =
  /(?:(?:api|secret|access|private|account|master|signing|encryption|subscription)[_-]?key(?:_base)?|secret|passw(?:or)?d|(?:access|auth|api|refresh|session)[_-]?token)["']? ?[:=] ?["']?([\w.+/~-]{16,400}={0,2})|\b(?:bearer|authorization["']?: ?["']?(?:basic|token)) ([\w.+/~-]{16,400}={0,2})/gi;
const ENVIRONMENT_TOKEN =
  /(?<!PUBLIC|PUBLISHABLE|CACHE|PAGE|IDEMPOTENCY)_(?:KEY|TOKEN|PAT)=["']?([\w.+/~-]{16,400}={0,2})/g;
/** A JSON member that holds a credential, as in a call's arguments. The name is evidence enough for a non-random value. */
const CREDENTIAL_MEMBER =
  /(?:api[_-]?key|secret|authorization|(?:access|auth|api|refresh|session|private)[_-]?token)"(?:,\s{0,20}"value")? ?: ?"(?:[a-z]{1,10} )?([\w.+/~-]{8,400}={0,2})"|"token" ?: ?"(?!0x)([\w.+/~-]{20,400}={0,2})"/gi;
const COOKIE_HEADER = /cookies?["']?(?:,\s{0,20}"value")? ?: ?["']?([\w.-]{1,100}=[^"'\r\n]{1,8000})/gi;
const COOKIE_VALUE = /(?<=(?:^|; ?)[\w.-]{1,100}=)[\w.+/%:|~=-]{12,}/g;

const isRandomToken = (token: string): boolean => isRandomText(removeTokenPrefix(token));
const isRealPassword = (password: string): boolean => !isPlaceholder(password);
/** Whether `value` mixes letters and digits, and is not a constant's name or words with a version number. */
const isOpaqueValue = (value: string): boolean =>
  /[a-z]/.test(value) &&
  /[a-zA-Z]\d+[a-zA-Z]|\d{4}[a-zA-Z]|[a-zA-Z]\d{3}/.test(value) &&
  !/example/i.test(value) &&
  !isPlaceholder(value);

const PATTERNS: [pattern: RegExp, isSecret: (value: string) => boolean][] = [
  [TOKEN, (token) => !/^(sk|xai)-/.test(token) || isRandomToken(token)],
  [PRIVATE_KEY, isRandomText],
  [URL_PASSWORD, isRealPassword],
  [URL_TOKEN, isRandomToken],
  [NETRC_PASSWORD, isRealPassword],
  [ASSIGNMENT, (value) => isRandomToken(value) && !value.includes("EXAMPLE")],
  [ENVIRONMENT_TOKEN, (value) => isRandomToken(value) && !value.includes("EXAMPLE")],
  [CREDENTIAL_MEMBER, isOpaqueValue],
];

let reportedSecrets: string[] = [];

// The rules are synchronous and use only these members of their context, whereas secretlint's own runner is
// asynchronous. A finding's message data holds the secret; its range does not always.
const ruleContext = {
  createTranslator: () => (_: string, data: Record<string, string>) => Object.values(data),
  report: ({ message }: { message: string[] }) => reportedSecrets.push(...message),
};
const scanners = rules
  .filter(({ meta }) => !EXCLUDED_RULE.test(meta.id))
  .map(
    (rule) => rule.create?.(ruleContext as never, {}) as { file(source: { content: string; filePath: string }): void },
  );

/** Returns the start offset and value of each recognizable secret in `text`, which must not be JSON-escaped. */
export function findSecrets(text: string): { start: number; secret: string }[] {
  reportedSecrets = [];
  for (const scanner of scanners) scanner.file({ content: text, filePath: "" });
  const tokens = [...new Set(reportedSecrets)].filter(
    (secret) => secret.length >= 20 && !/[\s"]|(.)\1{9}/.test(secret),
  );
  const found = tokens.map((secret) => ({ start: text.indexOf(secret), secret })).filter(({ start }) => start >= 0);
  for (const [pattern, isSecret] of PATTERNS) {
    for (const match of text.matchAll(pattern)) {
      const secret = match[1] ?? match[2] ?? match[0];
      if (isSecret(secret)) found.push({ start: match.index + match[0].lastIndexOf(secret), secret });
    }
  }
  for (const { index, 0: header, 1: cookies = "" } of text.matchAll(COOKIE_HEADER)) {
    for (const { index: offset, 0: secret } of cookies.matchAll(COOKIE_VALUE))
      if (isOpaqueValue(secret)) found.push({ start: index + header.length - cookies.length + offset, secret });
  }
  return [...found, ...findPasswords(text)];
}
