import { buildMemberIndex, joinChunks, type RequestChunk } from "@/lib/core/json/chunks";
import { parseJson, tryParseJson, type TextError } from "@/lib/core/json/parse-json";
import { setKey, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { readTools } from "@/lib/core/surfaces/read-tools";
import type { DeclaredTool, RequestView } from "@/lib/core/surfaces/request-view";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { createMemo } from "@/lib/core/util/create-memo";
import { createListMemo, createWeakMemo } from "@/lib/core/util/memo";
import { ok, type Result } from "@/lib/core/util/result";
import { getToolsChunk } from "./request-chunks";

export interface ParsedRequest {
  /** If `tools` is a separate chunk, `body.tools` is an empty array. */
  body: JsonValue;
  view: RequestView;
  tools?: RequestChunk;
}

const chunkValueMemo = createWeakMemo<JsonValue | undefined>();
const entryValueMemo = createListMemo<JsonValue | undefined>();
const toolListMemo = createMemo<{ tools?: readonly DeclaredTool[] }>(6);

/** Avoids parsing megabytes of JSON that were just serialized. */
export function cacheParsedTools({ id }: RequestChunk, tools: readonly DeclaredTool[]): void {
  toolListMemo(id, () => ({ tools }));
}

export function parseChunkValue(chunk: RequestChunk): JsonValue | undefined {
  return chunkValueMemo(chunk, [], () => tryParseJson(chunk.text));
}

function parseToolsChunk({ id, text }: RequestChunk): readonly DeclaredTool[] | undefined {
  return toolListMemo(id, () => {
    const value = tryParseJson(text);
    return { tools: Array.isArray(value) ? readTools(value) : undefined };
  }).tools;
}

/** Returns undefined unless each chunk is valid JSON. */
function parseChunks(surface: SurfaceId, request: readonly RequestChunk[]): ParsedRequest | undefined {
  const memberIndex = buildMemberIndex(request);
  if (!memberIndex) return undefined;
  const chunk = getToolsChunk(request, memberIndex);
  const tools = chunk && parseToolsChunk(chunk);
  const body: JsonObject = {};
  for (const [key, chunkIndex] of memberIndex) {
    const value = Array.isArray(chunkIndex)
      ? entryValueMemo(
          chunkIndex.map((index) => request[index] as RequestChunk),
          [],
          (entry) => [parseChunkValue(entry)],
        )
      : key === "tools" && tools
        ? []
        : parseChunkValue(request[chunkIndex] as RequestChunk);
    if (value === undefined || (Array.isArray(value) && value.includes(undefined as never))) return undefined;
    setKey(body, key, value as JsonValue);
  }
  return { body, view: readRequest(surface, body, tools), tools: tools && chunk };
}

/** Each distinct chunk is parsed once, whichever requests contain it. */
export function parseRequest(surface: SurfaceId, request: readonly RequestChunk[]): Result<ParsedRequest, TextError> {
  const parsed = parseChunks(surface, request);
  if (parsed) return ok(parsed);
  const parsedText = parseJson(joinChunks(request));
  return parsedText.ok ? ok({ body: parsedText.value, view: readRequest(surface, parsedText.value) }) : parsedText;
}
