import { readCatalogText, writeCatalogText } from "@/lib/core/catalog/catalog-text";
import type { Tool } from "@/lib/core/catalog/tool";
import {
  buildMemberIndex,
  computeChunkDelta,
  createChunk,
  getChunkTexts,
  joinChunks,
  type RequestChunk,
  type TextsById,
} from "@/lib/core/json/chunks";
import { asString } from "@/lib/core/json/value";
import { toPrettyJson } from "@/lib/core/json/write-json";
import { DEFAULT_PROVIDER } from "@/lib/core/providers/providers";
import { ContentStore } from "@/lib/core/run/content-store";
import { parseChunkValue, parseRequest } from "@/lib/core/run/parse-request";
import { getEntryChunkIndexes } from "@/lib/core/run/request-chunks";
import { createRun, storeResponse, type Run } from "@/lib/core/run/run";
import { pickMessagesHeaders } from "@/lib/core/surfaces/messages/messages-headers";
import { createListMemo, createWeakMemo } from "@/lib/core/util/memo";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { findMainLeaf, type GroupedExchange, type TrafficConversation } from "./conversations";
import { splitHistory } from "./history";
import { openRequests } from "./open-request";
import { inferExchangeProvider, lacksReply, toTurnMetadata } from "./read-exchange";

export interface ConversationRun {
  run: Run;
  texts: TextsById;
}

const DELIMITER_FORMATS = { "{": "{\n  ", "}": "\n}", "[": "[\n    ", "]": "\n  ]", ",": ",\n  ", ":": ": " };
const formattedEntryMemo = createListMemo<RequestChunk>();
const formattedChunkMemo = createWeakMemo<RequestChunk>();

/**
 * Pretty-prints a single-line `request`, as SDKs send it, so that it can be read, annotated and diffed. Only whitespace
 * changes.
 */
function prettyPrintChunks(request: readonly RequestChunk[]): readonly RequestChunk[] {
  const memberIndex = request[0]?.text.includes("\n") ? undefined : buildMemberIndex(request);
  if (!memberIndex) return request;
  const entryIndexes = getEntryChunkIndexes(memberIndex);
  const [start = 0, end] = [entryIndexes[0], (entryIndexes.at(-1) ?? -1) + 1];
  const formatMembers = (from: number, to?: number): RequestChunk[] =>
    request.slice(from, to).map((chunk, index) => formatChunk(chunk, (from + index) % 2 === 1, false));
  const entries = formattedEntryMemo(
    // Starting at the second chunk makes each page end in an entry, and not in a delimiter that all requests share.
    request.slice(start + 1, end),
    [],
    (chunk, index) => formatChunk(chunk, index % 2 === 1, true),
  );
  const firstEntry = request.slice(start, Math.min(start + 1, end)).map((chunk) => formatChunk(chunk, true, true));
  return formatMembers(0, start).concat(firstEntry, entries, formatMembers(end));
}

function formatChunk(chunk: RequestChunk, isValue: boolean, isInEntryList: boolean): RequestChunk {
  return formattedChunkMemo(chunk, [isValue, isInEntryList], () => {
    if (isValue) return createChunk(toPrettyJson(parseChunkValue(chunk) ?? null, isInEntryList ? "    " : "  "));
    const formats = isInEntryList ? { ",": ",\n    " } : DELIMITER_FORMATS;
    return createChunk(
      chunk.text.replace(/"(?:[^"\\]|\\.)*"|\s+|./g, (part) => formats[part as keyof typeof formats] ?? part.trim()),
    );
  });
}

/** Reconstructs a reply that the log omitted from the history of the `next` request. */
function inferReply(grouped: GroupedExchange, next: GroupedExchange | undefined): string | undefined {
  const parsed = next && parseRequest(next.surface, next.exchange.request);
  if (!next || !parsed?.ok) return undefined;
  const length = Math.max(1, getEntryChunkIndexes(buildMemberIndex(grouped.exchange.request)).length);
  return splitHistory(next.exchange.request, parsed.value)
    .find((prefix) => prefix.length >= length)
    ?.reply?.();
}

/**
 * Converts `conversation` to a run with a turn per sent request and a branch per retry. The catalog consists of the
 * tools seen in the traffic, plus any `attached` tools.
 */
export async function convertConversationToRun(
  conversation: TrafficConversation,
  { leaf = findMainLeaf(conversation), attached = [] }: { leaf?: GroupedExchange; attached?: readonly Tool[] } = {},
): Promise<Result<ConversationRun>> {
  const { requests } = conversation;
  const contentStore = new ContentStore();
  const readable = [findMainLeaf(conversation), ...requests.toReversed()].find(
    ({ surface, exchange }) => parseRequest(surface, exchange.request).ok,
  );
  if (!readable) return fail(leaf.exchange.omitted ?? "No request of this conversation is JSON.");
  const { exchange, surface } = readable;
  const opened = await openRequests(contentStore, [
    { surface, provider: DEFAULT_PROVIDER, text: joinChunks(exchange.request), dropped: [] },
  ]);
  if (!opened.ok) return opened;
  const { setup } = opened.value.runs[0] as Run;

  const observedTools = readCatalogText(opened.value.texts[setup.catalog] ?? "[]");
  const names = new Set(observedTools.map(({ name }) => name));
  const catalog = createChunk(writeCatalogText([...observedTools, ...attached.filter(({ name }) => !names.has(name))]));
  const texts = getChunkTexts([catalog]);
  const run: Run = {
    ...createRun({ ...setup, catalog: catalog.id }),
    leaf: leaf.exchange.id,
    headers: pickMessagesHeaders(leaf.exchange.headers),
  };
  const children = new Map(requests.map((each) => [each.parent, each]));
  let previous: { grouped?: GroupedExchange; ids: string[] } = { ids: [] };

  for (const grouped of requests) {
    const { exchange: sent, parent } = grouped;
    const chunks = prettyPrintChunks(sent.request);
    const parentIds =
      previous.grouped === parent
        ? previous.ids
        : prettyPrintChunks(parent?.exchange.request ?? []).map(({ id }) => id);
    previous = { grouped, ids: chunks.map(({ id }) => id) };
    const request = computeChunkDelta(parentIds, previous.ids);
    // The ranges of the delta refer to texts that the parent has stored.
    let index = 0;
    for (const part of request) {
      if (typeof part === "string") texts[part] = (chunks[index++] as RequestChunk).text;
      else index += part[1];
    }
    const node = { id: sent.id, at: sent.at, parentId: parent?.exchange.id ?? null, request };
    const model = sent.request[Number(buildMemberIndex(sent.request)?.get("model"))];
    const provider = inferExchangeProvider(sent, asString(model && parseChunkValue(model)));
    const turn = { ...toTurnMetadata(sent, provider), ...node };
    if (!lacksReply(sent)) {
      texts[sent.response.id] = sent.response.text;
      run.turns.push(turn);
    } else if (children.has(grouped)) {
      const body = inferReply(grouped, children.get(grouped)) ?? "";
      const stored = storeResponse({ status: 200, body, headers: {}, milliseconds: 0, from: "endpoint" });
      Object.assign(texts, stored.texts);
      run.turns.push({ ...turn, response: stored.response, recorded: "history", pasted: true });
    } else {
      run.drafts.push(node);
      run.provider = provider;
    }
  }
  return ok({ run, texts });
}
