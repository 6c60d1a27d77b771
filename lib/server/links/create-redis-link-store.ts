import type { Redis } from "ioredis";
import { fail, getErrorMessage, ok } from "@/lib/core/util/result";
import { createStoreFullResult, decodeLink, encodeLink, type LinkStore, type StoreResult } from "./link-store";

const REDIS_UNAVAILABLE_MESSAGE = "Redis, which holds the short links, cannot be used just now. Retry when it is back.";

async function toStoreResult<Value>(command: Promise<Value>): Promise<StoreResult<Value>> {
  try {
    return ok(await command);
  } catch (error) {
    if (getErrorMessage(error).startsWith("OOM")) return createStoreFullResult("give Redis more memory");
    return fail({ type: "store_unavailable", message: REDIS_UNAVAILABLE_MESSAGE });
  }
}

export function createRedisLinkStore(redis: Redis): LinkStore {
  const getLinkKey = (id: string): string => `deferlab:link:${id}`;
  return {
    getUnavailableReason: async () => (redis.status === "ready" ? undefined : REDIS_UNAVAILABLE_MESSAGE),
    put: (id, link) =>
      toStoreResult(
        link.expiresAt === Infinity
          ? redis.set(getLinkKey(id), encodeLink(link))
          : redis.set(getLinkKey(id), encodeLink(link), "PXAT", link.expiresAt),
      ),
    get: (id) =>
      toStoreResult(redis.getBuffer(getLinkKey(id)).then((record) => (record ? decodeLink(record) : undefined))),
    delete: (id) => toStoreResult(redis.del(getLinkKey(id))),
  };
}
