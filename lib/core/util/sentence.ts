import { formatCount } from "./numbers";

/** Only "plain" text is Deferlab's own. The rest comes from users and models, and is never read as markup. */
export interface Phrase {
  /** A "message" is a problem's message, which reads as prose but may contain a name or an endpoint's error. */
  kind: "plain" | "name" | "quote" | "message";
  text: string;
}

export type Sentence = Phrase[];

const MAX_LISTED_NAMES = 3;

/** Collapses `text` to one line of at most `length` characters. */
export function truncateLine(text: string, length: number): string {
  const characters = [
    ...text
      .trim()
      .slice(0, length * 8)
      .replace(/\s+/g, " "),
  ];
  return characters.length <= length
    ? characters.join("")
    : `${characters
        .slice(0, length - 1)
        .join("")
        .trimEnd()}…`;
}

export function buildSentence(strings: TemplateStringsArray, ...values: (string | Sentence)[]): Sentence {
  const toPlainText = (text: string): Sentence => (text === "" ? [] : [{ kind: "plain", text }]);
  return strings.flatMap((text, index) => {
    const value = values[index] ?? "";
    return [...toPlainText(text), ...(typeof value === "string" ? toPlainText(value) : value)];
  });
}

export function formatQuote(text: string, length = 90): Sentence {
  return [{ kind: "quote", text: truncateLine(text, length) }];
}

/** "a", "a and b", "a, b, c and 4 more". */
export function formatNames(list: readonly string[]): Sentence {
  const unique = [...new Set(list)];
  const parts = unique
    .slice(0, MAX_LISTED_NAMES)
    .map((name): Sentence => [{ kind: "name", text: truncateLine(name, 48) }]);
  if (unique.length > MAX_LISTED_NAMES)
    parts.push(buildSentence`${formatCount(unique.length - MAX_LISTED_NAMES)} more`);
  return parts.flatMap(
    (part, index) => buildSentence`${index === 0 ? "" : index === parts.length - 1 ? " and " : ", "}${part}`,
  );
}
