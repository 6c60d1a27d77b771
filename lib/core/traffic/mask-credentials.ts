const CREDENTIAL_NAME = /auth(?!or)|authoriz|cookie|token|secret|password|credential|signature|^sig$|(^|[-_]|api)key$/i;
export const KEY_MASK = "[key hidden]";

/** Returns the plain, JSON-escaped and URL-encoded forms of `key`. */
export function getKeyEncodings(key: string): string[] {
  const inJson = JSON.stringify(key).slice(1, -1);
  return [...new Set([key, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(key)])];
}

export function maskEncodings(text: string, encodings: readonly string[]): string {
  return encodings.reduce((masked, encoding) => masked.replaceAll(encoding, KEY_MASK), text);
}

/** Whether `text` looks generated: unlike words and identifiers, it often switches between digits and letter cases. */
export function isRandomText(text: string): boolean {
  const switchCount = text.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0;
  return switchCount >= text.length / (/\d/.test(text) ? 6 : 4) && (/\d/.test(text) || text.length >= 32);
}

/** Returns `token` without a vendor's prefix such as `sk-ant-api03-`, which ordinary text also contains. */
export function removeTokenPrefix(token: string): string {
  return token.replace(/^(?:[a-z]+\d{0,2}[-_])+/, "");
}

export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

/** The secrets in a request's headers and query, without the words around them ("Bearer", a cookie's name). */
export function extractCredentials(headers: Record<string, string | string[] | undefined>, query: string): string[] {
  return [...Object.entries(headers), ...new URLSearchParams(query)].flatMap(([name, value = ""]) => {
    if (!isCredentialName(name)) return [];
    const words = String(value).replace(/^[a-z]+ +/i, "");
    if (name !== "cookie") return words;
    // Cookies also hold preferences, such as a time zone, which a prompt may contain.
    const values = words.split(/;\s*/).map((pair) => pair.slice(pair.indexOf("=") + 1));
    return values.filter((cookie) => isRandomText(removeTokenPrefix(cookie)));
  });
}

/** Masks each prefix and suffix of `credentials`, which servers quote in errors ("sk-ab***wxyz"). Not for prompts. */
export function maskQuotedCredentials(errorText: string, credentials: readonly string[]): string {
  const keys = credentials.filter((key) => key.length >= 4);
  function quotesCredential(word: string): boolean {
    const parts = word.split(/[*…]+|\.{2,}|\.$/).filter((part) => part.length >= (/\*|…|\.\./.test(word) ? 3 : 4));
    return parts.some((part) => keys.some((key) => key.startsWith(part) || key.endsWith(part)));
  }
  // Escape sequences and masks are matched and left unchanged, so that the text stays valid JSON.
  return errorText.replace(/\\u.{4}|\\.|\[[\w ]+ hidden\]|([\w.+/=~*…-]{4,})/g, (match, word?: string) =>
    word !== undefined && quotesCredential(word) ? KEY_MASK : match,
  );
}
