import { ExactNumber, type JsonObject, type JsonValue } from "./value";

interface JsonStyle {
  comma: string;
  colon: string;
  sortKeys?: boolean;
  /** Written inside an object's braces. */
  padding?: string;
}

const READABLE_STYLE: JsonStyle = { comma: ", ", colon: ": ", padding: " " };
const LINE_WIDTH = 88;

const getDefinedKeys = (object: JsonObject): string[] => Object.keys(object).filter((key) => object[key] !== undefined);

function serializeValue(value: JsonValue, style: JsonStyle): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (value instanceof ExactNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map((item) => serializeValue(item, style)).join(style.comma)}]`;
  const keys = style.sortKeys ? getDefinedKeys(value).sort() : getDefinedKeys(value);
  const members = keys.map((key) => JSON.stringify(key) + style.colon + serializeValue(value[key] as JsonValue, style));
  const padding = members.length > 0 ? (style.padding ?? "") : "";
  return `{${padding}${members.join(style.comma)}${padding}}`;
}

export function toCompactJson(value: JsonValue): string {
  return JSON.stringify(value);
}

/** One line with `", "` and `": "`, as Python writes it. */
export function toSpacedJson(value: JsonValue): string {
  return serializeValue(value, { comma: ", ", colon: ": " });
}

/** Compact, with keys sorted at every depth. */
export function toSortedJson(value: JsonValue): string {
  return serializeValue(value, { comma: ",", colon: ":", sortKeys: true });
}

/** Indented for reading, with short containers on one line. `indent` is that of the line that the value starts on. */
export function toPrettyJson(value: JsonValue, indent = ""): string {
  const line = serializeValue(value, READABLE_STYLE);
  const isLeaf = typeof value !== "object" || value === null || value instanceof ExactNumber;
  if (isLeaf || line.length === 2 || line.length + indent.length <= LINE_WIDTH) return line;
  const innerIndent = `${indent}  `;
  const lines = Array.isArray(value)
    ? value.map((item) => toPrettyJson(item, innerIndent))
    : getDefinedKeys(value).map(
        (key) => `${JSON.stringify(key)}: ${toPrettyJson(value[key] as JsonValue, innerIndent)}`,
      );
  return `${line[0]}\n${innerIndent}${lines.join(`,\n${innerIndent}`)}\n${indent}${line.at(-1)}`;
}
