import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toSortedJson, toSpacedJson } from "@/lib/core/json/write-json";
import { exceedsBytes, getByteLength, LIMITS } from "@/lib/core/util/limits";
import { formatBytes } from "@/lib/core/util/numbers";

function describeBytes(kind: string, mimeType: JsonValue | undefined, base64: JsonValue | undefined): string {
  const size = formatBytes(Math.floor(((asString(base64) ?? "").replace(/=+$/, "").length * 3) / 4));
  return `[The tool returned ${kind} (${asString(mimeType) ?? "unknown type"}, ${size}), which is not passed on.]`;
}

function formatBlock(block: JsonObject): string {
  const resource = asObject(block.resource) ?? {};
  switch (block.type) {
    case "text":
      return asString(block.text) ?? "";
    case "image":
      return describeBytes("an image", block.mimeType, block.data);
    case "audio":
      return describeBytes("audio", block.mimeType, block.data);
    case "resource":
      return asString(resource.text) ?? describeBytes("a file", resource.mimeType, resource.blob);
    default:
      return toSpacedJson(block);
  }
}

function truncateResult(text: string): string {
  const limit = LIMITS.toolResultBytes;
  if (!exceedsBytes(text, limit)) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(limit));
  return `${text.slice(0, read)}\n[Cut at ${formatBytes(limit)}. The tool returned ${formatBytes(getByteLength(text))}.]`;
}

export const formatToolError = (message: string): string => toSpacedJson({ error: truncateResult(message) });

/** Whether `blocks` already hold all of `structured`. Servers often wrap their output in an object with one key. */
function containsStructuredContent(blocks: JsonObject[], structured: JsonValue): boolean {
  const texts = blocks.flatMap(({ text }) => asString(text) ?? []);
  const values = texts.map((text) => tryParseJson(text) ?? text);
  const representations = new Set([...texts, ...values, ...blocks, texts, values, blocks].map(toSortedJson));
  const members = Object.values(asObject(structured) ?? {});
  const candidates = members.length === 1 ? [structured, members[0] ?? null] : [structured];
  return blocks.length > 0 && candidates.some((candidate) => representations.has(toSortedJson(candidate)));
}

/** Converts an MCP tool result to the text sent to the model: its blocks, then any structured content that they lack. */
export function formatToolResult({ content, structuredContent = null, isError }: JsonObject): string {
  const blocks = asArray(content).filter(isObject);
  const texts = blocks.map(formatBlock);
  if (structuredContent !== null && !containsStructuredContent(blocks, structuredContent))
    texts.push(toSpacedJson(structuredContent));
  const text = texts.join("\n");
  if (isError === true) return formatToolError(text || "The tool failed, and did not say why.");
  return truncateResult(text || "[The tool returned nothing.]");
}
