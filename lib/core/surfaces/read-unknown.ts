import { asArray, asString, isObject, type JsonObject, type JsonPath, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { readAttachment } from "./read-attachment";
import type { ConversationItem, UnknownItem } from "./request-view";

const OPAQUE_KEYS = new Set(["data", "file_data", "encrypted_content", "signature"]);

/** Encoded data never reaches a model as text, and counting it as text would greatly inflate the prompt size. */
function omitEncodedData(value: JsonValue | undefined, key = ""): JsonValue {
  if (typeof value === "string") return OPAQUE_KEYS.has(key) || /^data:[^\s,]*;base64,/.test(value) ? "…" : value;
  if (Array.isArray(value)) return value.map((each) => omitEncodedData(each));
  if (!isObject(value)) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, omitEncodedData(each, name)]));
}

/** Converts any `value` to the text that a model could see. */
export function toPlainText(value: JsonValue | undefined): string {
  return asString(value) ?? (value === undefined || value === null ? "" : toCompactJson(omitEncodedData(value)));
}

export function readUnknown(entry: JsonObject, path: JsonPath, byModel = false): UnknownItem {
  const [type, role] = [asString(entry.type), asString(entry.role)];
  const name = type ? `the type ${type}` : role ? `the role ${role}` : "an entry with no type";
  const text = toPlainText(entry);
  return { kind: "unknown", name, text, encoded: text !== toCompactJson(entry) || undefined, byModel, path };
}

/** A part of a message that is neither text nor a reference. */
export function readPart(part: JsonObject, path: JsonPath, byModel = false): ConversationItem {
  return readAttachment(part, path, byModel) ?? readUnknown(part, path, byModel);
}

/** The parts of the content under `key` that are neither text nor a reference. */
export function readNonTextParts(entry: JsonObject, path: JsonPath, key: string, byModel = false): ConversationItem[] {
  return asArray(entry[key]).flatMap((part, index) =>
    isObject(part) &&
    part.type !== "tool_reference" &&
    part.type !== "text" &&
    (part.text ?? part.refusal) === undefined
      ? readPart(part, [...path, key, index], byModel)
      : [],
  );
}
