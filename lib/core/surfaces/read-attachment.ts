import { imageDimensionsFromData } from "image-dimensions";
import { asObject, asString, type JsonObject, type JsonPath } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { hashText } from "@/lib/core/util/ids";
import { getContentText } from "./read-fields";
import type { AttachmentItem } from "./request-view";

/** The part types that hold an attachment, on any surface. */
const MEDIA_BY_PART_TYPE = new Map<unknown, AttachmentItem["media"]>([
  ["image", "image"],
  ["image_url", "image"],
  ["input_image", "image"],
  ["computer_screenshot", "image"],
  ["document", "document"],
  ["search_result", "document"],
  ["file", "file"],
  ["input_file", "file"],
  ["container_upload", "file"],
  ["input_audio", "audio"],
  ["video_url", "video"],
]);

/** Enough base64 characters to read an image's dimensions after its metadata. */
const HEADER_CHARACTERS = 2 ** 18;
const DATA_URL = /^data:([^\s,;]*)[^\s,]*;base64,/;

/** The base64 data embedded in `source`, unless it refers to the data by URL or id. */
function getInlineData(source: JsonObject): { mediaType?: string; base64?: string } {
  const input = asString(source.data ?? source.file_data ?? source.url ?? source.image_url) ?? "";
  const [prefix, mediaType] = DATA_URL.exec(input) ?? [];
  if (prefix) return { mediaType, base64: input.slice(prefix.length) };
  const isRawBase64 = source.type !== "text" && (source.data ?? source.file_data) !== undefined;
  return { mediaType: asString(source.media_type), base64: isRawBase64 ? input : undefined };
}

/** Returns undefined for invalid base64, such as data that a log truncated. */
function decodeBase64(base64: string): Uint8Array | undefined {
  try {
    return Uint8Array.fromBase64(base64);
  } catch {
    return undefined;
  }
}

export function readAttachment(part: JsonObject, path: JsonPath, byModel: boolean): AttachmentItem | undefined {
  const media = MEDIA_BY_PART_TYPE.get(part.type);
  if (!media) return undefined;
  const source = asObject(part.source) ?? asObject(part[part.type as string]) ?? part;
  const { mediaType, base64 } = getInlineData(source);
  const sourceText = source.type === "text" ? (asString(source.data) ?? "") : getContentText(source.content);
  const text = base64 && mediaType?.startsWith("text/") ? new TextDecoder().decode(decodeBase64(base64)) : sourceText;
  const headerBytes = media === "image" && base64 ? decodeBase64(base64.slice(0, HEADER_CHARACTERS)) : undefined;
  const { width, height } = (headerBytes && imageDimensionsFromData(headerBytes)) ?? {};
  return {
    kind: "attachment",
    media,
    mediaType,
    bytes: base64 === undefined ? undefined : Math.floor((base64.replace(/==?$/, "").length * 3) / 4),
    width,
    height,
    detail: asString(source.detail),
    text: text && [asString(part.title), asString(part.context), text].filter(Boolean).join("\n"),
    // Moving a cache breakpoint changes no prompt.
    hash: hashText(toCompactJson({ ...part, cache_control: undefined })),
    byModel,
    path,
  };
}
