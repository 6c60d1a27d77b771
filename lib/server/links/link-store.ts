import { fail, type Result } from "@/lib/core/util/result";
import type { ServerFailure } from "@/lib/server/http/responses";

export interface StoredLink {
  /** SHA-256 of the delete secret, so that a copy of the store cannot be used to delete links. */
  secretDigest: Buffer;
  /** Milliseconds since 1970, or Infinity. */
  expiresAt: number;
  bytes: Buffer<ArrayBuffer>;
}

export type StoreResult<Value> = Result<Value, ServerFailure>;

export interface LinkStore {
  /** Returns the reason that links cannot currently be stored, if any. Performs no writes. */
  getUnavailableReason(): Promise<string | undefined>;
  put(id: string, link: StoredLink): Promise<StoreResult<unknown>>;
  get(id: string): Promise<StoreResult<StoredLink | undefined>>;
  delete(id: string): Promise<StoreResult<unknown>>;
}

export function createStoreFullResult(remedy: string): StoreResult<never> {
  const message = `The short link store is full. Share the long link or a file, or ask whoever runs this Deferlab to ${remedy}.`;
  return fail({ type: "store_full", message });
}

const EXPIRY_BYTES = 8;
export const LINK_HEADER_BYTES = EXPIRY_BYTES + 32;

/** Both stores use one record per link: the expiry as a big-endian double, the digest, then the bytes. */
export function encodeLink({ secretDigest, expiresAt, bytes }: StoredLink): Buffer {
  const record = Buffer.concat([Buffer.alloc(EXPIRY_BYTES), secretDigest, bytes]);
  record.writeDoubleBE(expiresAt);
  return record;
}

/** Undefined if there is less than a header, as while the record is being written. */
export function readExpiry(record: Buffer): number | undefined {
  return record.length < LINK_HEADER_BYTES ? undefined : record.readDoubleBE();
}

/** Undefined once the link has expired. */
export function decodeLink(record: Buffer): StoredLink | undefined {
  const expiresAt = readExpiry(record) ?? 0;
  if (expiresAt <= Date.now()) return undefined;
  return {
    expiresAt,
    secretDigest: record.subarray(EXPIRY_BYTES, LINK_HEADER_BYTES),
    bytes: Buffer.from(record.subarray(LINK_HEADER_BYTES)),
  };
}
