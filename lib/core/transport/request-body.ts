import { joinChunks, type RequestChunk } from "@/lib/core/json/chunks";
import { createRandomId } from "@/lib/core/util/ids";
import { sumValues } from "@/lib/core/util/numbers";
import { HEADERS, SERVER_ERRORS } from "./endpoints";

// What repeats from turn to turn is encoded once. As text, each turn would copy megabytes several times on the main
// thread, and the browser is slow to free its copies.

const MAX_TEXT_CHUNK_LENGTH = 1_000_000;
const MAX_TEXT_HISTORY_LENGTH = 200_000;

let previous = { ids: [] as string[], sizes: [] as number[], blob: new Blob() };
/** The byte range of each body's chunk over MAX_TEXT_CHUNK_LENGTH, which the server is asked to cache. */
const longParts = new WeakMap<Blob, { id: string; start: number; size: number }>();
/** By chunk id, the secret name under which the server cached it. */
const partNames = new Map<string, string>();

/** The bytes to send. A long body reuses the prefix and suffix of the previous one, and encodes only what is between. */
export function buildRequestBody(request: readonly RequestChunk[]): string | Blob {
  const lengths = request.map(({ text }) => text.length);
  const longIndex = lengths.findIndex((length) => length > MAX_TEXT_CHUNK_LENGTH);
  // The longest chunk is usually `tools`.
  const historyLength = sumValues(lengths.toSorted((a, b) => a - b).slice(0, -1));
  if (longIndex < 0 && historyLength <= MAX_TEXT_HISTORY_LENGTH) return joinChunks(request);

  const { ids, sizes, blob } = previous;
  const maxCommonCount = Math.min(ids.length, request.length);
  let [head, tail] = [0, 0];
  while (head < maxCommonCount && request[head]?.id === ids[head]) head++;
  while (head + tail < maxCommonCount && request.at(-1 - tail)?.id === ids.at(-1 - tail)) tail++;
  const added = request.slice(head, request.length - tail).map(({ text }) => new TextEncoder().encode(text));
  const [before, after] = [sizes.slice(0, head), sizes.slice(sizes.length - tail)];
  previous = {
    ids: request.map(({ id }) => id),
    sizes: [...before, ...added.map(({ length }) => length), ...after],
    blob: new Blob([blob.slice(0, sumValues(before)), ...added, blob.slice(blob.size - sumValues(after))]),
  };
  const [id, size] = [previous.ids[longIndex], previous.sizes[longIndex]];
  if (id && size) longParts.set(previous.blob, { id, size, start: sumValues(previous.sizes.slice(0, longIndex)) });
  return previous.blob;
}

/**
 * Uploads a long chunk once, then refers to it by name. On `part_missing` the server has relayed nothing, so the full
 * body is resent.
 */
export async function postWithCachedPart(
  body: string | Blob,
  post: (body: string | Blob, headers?: Record<string, string>) => Promise<Response>,
): Promise<Response> {
  const part = typeof body !== "string" && longParts.get(body);
  if (!part) return post(body);
  const { id, start, size } = part;
  const name = partNames.get(id) ?? createRandomId(26);
  if (partNames.has(id)) {
    const remainder = new Blob([body.slice(0, start), body.slice(start + size)]);
    const response = await post(remainder, { [HEADERS.part]: `${name} ${start}` });
    const isFromDeferlab = response.headers.get(HEADERS.origin) === "deferlab";
    if (!isFromDeferlab || response.status !== SERVER_ERRORS.part_missing) return response;
  }
  const response = await post(body, { [HEADERS.part]: `${name} ${start} ${size}` });
  if (response.headers.get(HEADERS.origin) === "endpoint") partNames.set(id, name);
  return response;
}
