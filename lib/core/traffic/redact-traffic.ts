import { LRUCache } from "lru-cache";
import { createChunk, type RequestChunk } from "@/lib/core/json/chunks";
import { spliceRequest } from "@/lib/core/run/request-chunks";
import { maskQuotedCredentials } from "./mask-credentials";
import { createSecretMasker, type SecretMasker } from "./mask-secrets";
import { dropPrivateFields } from "./private-fields";

/**
 * Removes credential and identity fields from traffic, and masks its secrets. Use one per recording, log or shared
 * document, and pass it each request before its response: a reply may repeat a secret that only the request identifies.
 */
export interface Redactor extends SecretMasker {
  /** Scans each distinct chunk once, and returns an unchanged chunk as the same object. */
  redactRequest(request: readonly RequestChunk[]): RequestChunk[];
  maskHeaders(headers: Record<string, string>): Record<string, string>;
  /** `rejectedCredentials` are the request's credentials if the response is an error, which may quote parts of them. */
  redactResponse(body: string, rejectedCredentials?: readonly string[]): string;
}

interface ScanResult {
  /** Absent if the chunk is unchanged. */
  redacted?: RequestChunk;
  hasPrivateKey: boolean;
}

const MAX_CACHED_CHARACTERS = 32_000_000;
/** The size that each cache entry counts for besides its text. */
const CACHE_ENTRY_OVERHEAD = 1000;

/** `retainedField` is an identity field to keep. `masker` may know secrets already. */
export function createRedactor(retainedField?: "prompt_cache_key", masker = createSecretMasker()): Redactor {
  const dropFields = (text: string): string => dropPrivateFields(text, retainedField).text;
  /** By chunk id. */
  const cache = new LRUCache<string, ScanResult>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: ({ redacted }) => CACHE_ENTRY_OVERHEAD + (redacted?.text.length ?? 0),
  });

  function scanChunk({ id, text }: RequestChunk, index: number): ScanResult {
    const isDelimiter = index % 2 === 0;
    const redactedText = masker.maskText(isDelimiter ? text : dropFields(text));
    const entry = {
      redacted: redactedText === text ? undefined : createChunk(structuredClone(redactedText)),
      // A delimiter holds the key of the next value, so a private member is detected there and removed with a splice.
      hasPrivateKey: isDelimiter && dropFields(`{{${text}`) !== `{{${text}`,
    };
    cache.set(id, entry);
    return entry;
  }

  function scanChunks(chunks: readonly RequestChunk[]): ScanResult[] {
    const secretCount = masker.getSecretCount();
    const newIndexes: number[] = [];
    const results = chunks.map(
      (chunk, index) => cache.get(chunk.id) ?? (newIndexes.push(index), scanChunk(chunk, index)),
    );
    if (masker.getSecretCount() === secretCount) return results;
    // A new chunk may hold a secret that only a later chunk identifies.
    for (const index of newIndexes) scanChunk(chunks[index] as RequestChunk, index);
    return chunks.map((chunk, index) => cache.get(chunk.id) ?? scanChunk(chunk, index));
  }

  function redactRequest(request: readonly RequestChunk[]): RequestChunk[] {
    const hasPrivateKey = request.some(
      (chunk, index) =>
        index % 2 === 0 && chunk.text.length > 1 && (cache.get(chunk.id) ?? scanChunk(chunk, index)).hasPrivateKey,
    );
    const chunks = hasPrivateKey ? spliceRequest(request, dropFields) : request;
    return scanChunks(chunks).map(({ redacted }, index) => redacted ?? (chunks[index] as RequestChunk));
  }

  return {
    ...masker,
    redactRequest,
    maskHeaders: (headers) =>
      Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, masker.maskText(value)])),
    redactResponse(body, rejectedCredentials) {
      const masked = masker.maskStream(dropFields(body));
      return rejectedCredentials ? maskQuotedCredentials(masked, rejectedCredentials) : masked;
    },
  };
}
