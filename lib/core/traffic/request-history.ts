import { buildMemberIndex, joinChunks, type RequestChunk } from "@/lib/core/json/chunks";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, asString, type JsonValue } from "@/lib/core/json/value";
import { parseChunkValue } from "@/lib/core/run/parse-request";
import { getEntryChunkIndexes, getToolsChunk } from "@/lib/core/run/request-chunks";
import { detectSurface } from "@/lib/core/surfaces/detect-surface";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { createMemo } from "@/lib/core/util/create-memo";
import { hashText } from "@/lib/core/util/ids";
import { createListMemo } from "@/lib/core/util/memo";
import { findUrlSurface } from "./api-url";
import type { RecordedExchange } from "./recording-format";

/** A request's conversation, in a form that is quick to compare. */
export interface RequestHistory {
  surface: SurfaceId;
  /** Excludes the leading system prompt and tool entries. */
  entries: RequestChunk[];
  /** One key per entry. Keys are equal if the model sees the same content. */
  keys: number[];
  /** Whether the history contains a model entry. */
  answered: boolean;
  /** The id of its tools, if it has any. */
  tools?: string;
  /** The id of the reply that it continues, if the server stores the history. */
  storedId?: string;
}

type EntryRole = "system" | "model" | "client";

/**
 * JSON replacer that ignores cache breakpoints: agents move them each turn, and wrap a text in a block to attach one.
 */
function normalizeMember(key: string, value: JsonValue): JsonValue | undefined {
  if (key === "cache_control") return undefined;
  const only = key === "content" && Array.isArray(value) && value.length === 1 ? asObject(value[0]) : undefined;
  return asString(only?.text) ?? value;
}

function getEntryRole(value: JsonValue | undefined): EntryRole {
  const { role, type } = asObject(value) ?? {};
  if (role === "system" || role === "developer" || type === "additional_tools") return "system";
  return role === "assistant" || /(_call|^reasoning|^item_reference)$/.test(asString(type) ?? "") ? "model" : "client";
}

/**
 * Each distinct entry is parsed once. Only recent histories are cached, because each is as long as its conversation.
 */
export function createHistoryReader(): (exchange: RecordedExchange) => RequestHistory {
  const [keysByChunkId, keysByHash] = [new Map<string, number>(), new Map<string, number>()];
  const rolesByKey: EntryRole[] = [];
  const keyMemo = createListMemo<number>();
  const histories = createMemo<RequestHistory>(128);

  const getEntryKey = (chunk: RequestChunk): number =>
    keysByChunkId.getOrInsertComputed(chunk.id, () => {
      const value = parseChunkValue(chunk) ?? null;
      const entry = typeof value === "string" ? { role: "user", content: value } : value;
      const hash = hashText(JSON.stringify(entry, normalizeMember));
      return keysByHash.getOrInsertComputed(hash, () => rolesByKey.push(getEntryRole(value)) - 1);
    });

  return ({ id, request, path }) =>
    histories(id, () => {
      const memberIndex = buildMemberIndex(request);
      const getMemberChunk = (name: string): RequestChunk | undefined => request[Number(memberIndex?.get(name) ?? -1)];
      const listed = getEntryChunkIndexes(memberIndex).map((index) => request[index] as RequestChunk);
      const all = listed.length > 0 ? listed : [getMemberChunk("input") ?? []].flat();
      const keys = keyMemo(all, [], getEntryKey);
      const firstNonSystemIndex = Math.max(
        0,
        keys.findIndex((key) => rolesByKey[key] !== "system"),
      );
      const tools = getToolsChunk(request, memberIndex);
      const [previousResponseId, thread] = ["previous_response_id", "thread"].map((name) =>
        tryParseJson(getMemberChunk(name)?.text ?? "null"),
      );
      return {
        surface: findUrlSurface(path) ?? detectSurface(tryParseJson(joinChunks(request)) ?? null),
        entries: all.slice(firstNonSystemIndex),
        keys: keys.slice(firstNonSystemIndex),
        answered: keys.some((key) => rolesByKey[key] === "model"),
        tools: tools?.text.includes("{") ? tools.id : undefined,
        storedId: asString(previousResponseId ?? asObject(thread)?.previous_message_id),
      };
    });
}
