import { hashText } from "@/lib/core/util/ids";

export const MAX_TOOL_NAME_LENGTH = 64;

export type TakenNames = Pick<ReadonlySet<string>, "has" | "size">;

export function isValidName(name: string): boolean {
  return name.length <= MAX_TOOL_NAME_LENGTH && /^[\w-]+$/.test(name);
}

export function replaceInvalidCharacters(text: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .split(/[^\w-]+/);
  return words.filter(Boolean).join("_");
}

/** The catalog name of a tool when another server has a tool with the same `name`. */
export function addServerPrefix(server: string, name: string): string {
  return `${replaceInvalidCharacters(server) || server}_${name}`;
}

/**
 * Returns a name that every provider accepts. A truncated or `taken` name gets a hash of `name` as a suffix, to stay
 * unique.
 */
export function toValidName(name: string, taken: TakenNames): string {
  const sanitized = replaceInvalidCharacters(name);
  if (isValidName(sanitized) && !taken.has(sanitized)) return sanitized;
  // Skipping ahead to `taken.size` avoids n attempts for the nth duplicate name.
  for (let attempt = 0; ; attempt = Math.max(attempt + 1, taken.size)) {
    const hashed = `${sanitized.slice(0, MAX_TOOL_NAME_LENGTH - 7) || "tool"}_${hashText(`${attempt} ${name}`).slice(-6)}`;
    if (!taken.has(hashed)) return hashed;
  }
}

/** Returns `name`, with a numeric suffix if it is in `takenNames`. */
export function createUniqueServerName(name: string, takenNames: readonly (string | undefined)[]): string {
  let uniqueName = name;
  for (let suffix = 2; takenNames.includes(uniqueName); suffix++) uniqueName = `${name}-${suffix}`;
  return uniqueName;
}
