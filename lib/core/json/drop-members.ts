import { isClosingBracket, isOpeningBracket, skipSpace, skipString, skipValue, type Span } from "./scan";
import type { JsonPath } from "./value";

/** "keep" retains the member without descending into it. */
export type MemberChoice = "drop" | "keep" | "enter";

export interface DropMembersResult {
  text: string;
  /** The dotted path of each dropped member. */
  dropped: string[];
}

/** Only this many trailing keys of a path are reported, so that `dropped` cannot grow faster than the text. */
const MAX_REPORTED_PATH_DEPTH = 8;

function readKey(literal: string): string {
  try {
    return literal.includes("\\") ? (JSON.parse(literal) as string) : literal.slice(1, -1);
  } catch {
    return literal;
  }
}

/**
 * Removes the members that `chooseAction` drops from the JSON `text`, in one pass at any depth. All other bytes are
 * preserved, and truncated or invalid JSON does not throw. `path` ends with the member's key.
 */
export function dropMembers(
  text: string,
  chooseAction: (key: string, path: JsonPath, getValueSpan: () => Span) => MemberChoice,
): DropMembersResult {
  const retainedParts: string[] = [];
  const dropped: string[] = [];
  const path: (string | number)[] = [];
  let copyStart = 0;

  function dropMember(start: number, end: number): number {
    dropped.push(path.slice(-MAX_REPORTED_PATH_DEPTH).join("."));
    if (start > copyStart) retainedParts.push(text.slice(copyStart, start));
    const after = skipSpace(text, end);
    if (text[after] === ",") return (copyStart = skipSpace(text, after + 1));
    const before = (retainedParts.pop() ?? "").trimEnd();
    retainedParts.push(before.endsWith(",") ? before.slice(0, -1) : before);
    return (copyStart = end);
  }

  function scanString(start: number): number {
    const end = skipString(text, start);
    const colon = skipSpace(text, end);
    if (text[colon] !== ":" || path.length === 0) return end;
    const key = (path[path.length - 1] = readKey(text.slice(start, end)));
    const valueStart = skipSpace(text, colon + 1);
    const getValueSpan = (): Span => ({ start: valueStart, end: skipValue(text, valueStart) });
    const choice = chooseAction(key, path, getValueSpan);
    if (choice === "enter") return valueStart;
    return choice === "keep" ? getValueSpan().end : dropMember(start, getValueSpan().end);
  }

  for (let offset = 0; offset < text.length; offset = text[offset] === '"' ? scanString(offset) : offset + 1) {
    const code = text.charCodeAt(offset);
    const lastKey = path.at(-1);
    if (isOpeningBracket(code)) path.push(0);
    else if (isClosingBracket(code)) path.pop();
    else if (text[offset] === "," && typeof lastKey === "number") path[path.length - 1] = lastKey + 1;
  }
  return { text: retainedParts.join("") + text.slice(copyStart), dropped };
}
