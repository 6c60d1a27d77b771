import { LIMITS } from "@/lib/core/util/limits";

/** A number that a double would rewrite, such as `9223372036854775807` or `1.0`. It keeps its digits. */
export class ExactNumber {
  constructor(readonly text: string) {}

  /** Makes `JSON.stringify` write `text`. TypeScript does not declare `JSON.rawJSON` yet. */
  toJSON(): unknown {
    return (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(this.text);
  }
}

export type JsonValue = null | boolean | number | ExactNumber | string | JsonValue[] | JsonObject;

/** A key holding `undefined` is left out when written. */
export interface JsonObject {
  [key: string]: JsonValue | undefined;
}

export type JsonPath = readonly (string | number)[];

export function parseJsonNumber(text: string): number | ExactNumber {
  const value = Number(text);
  return String(value) === text ? value : new ExactNumber(text);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

export function asObject(value: JsonValue | undefined): JsonObject | undefined {
  return isObject(value) ? value : undefined;
}

export function asArray(value: JsonValue | undefined): JsonValue[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: JsonValue | undefined): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function asNumber(value: JsonValue | undefined): number | undefined {
  if (value instanceof ExactNumber) return Number(value.text);
  return typeof value === "number" ? value : undefined;
}

/** A non-negative number. Some gateways send counts as strings. */
export function asCount(value: JsonValue | undefined): number | undefined {
  const count = typeof value === "string" && value.trim() !== "" ? Number(value) : asNumber(value);
  return count !== undefined && Number.isFinite(count) && count >= 0 ? count : undefined;
}

/** The value at a path, following own keys only, so `constructor` is a key like any other. */
export function getValueAtPath(value: JsonValue | undefined, path: JsonPath): JsonValue | undefined {
  let current = value;
  for (const key of path) {
    if (Array.isArray(current)) current = typeof key === "number" ? current[key] : undefined;
    else current = isObject(current) && Object.hasOwn(current, key) ? current[key] : undefined;
  }
  return current;
}

/** Assigns a key that came from a user; plain assignment would treat `__proto__` as the prototype. */
export function setKey(object: JsonObject, key: string, value: JsonValue | undefined): void {
  Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The path as an RFC 6901 JSON Pointer. */
export function toPointer(path: JsonPath): string {
  return path.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/**
 * Returns a lower bound on the serialized length of `root`, or Infinity if it nests deeper than `maxDepth`. Counting
 * stops above `LIMITS.textBytes`, so it terminates on values that aliases have made huge or circular.
 */
export function measureValue(root: JsonValue, maxDepth: number = LIMITS.nesting): number {
  let size = 0;
  const addValueSize = (value: JsonValue | undefined, depth: number): void => {
    if (size > LIMITS.textBytes) return;
    size += typeof value === "string" ? value.length + 2 : 2;
    if (typeof value !== "object" || value === null || value instanceof ExactNumber) return;
    if (depth > maxDepth) size = Infinity;
    else if (Array.isArray(value)) for (const item of value) addValueSize(item, depth + 1);
    else {
      for (const key in value) {
        size += key.length + 3;
        addValueSize(value[key], depth + 1);
      }
    }
  };
  addValueSize(root, 1);
  return size;
}
