import { LRUCache } from "lru-cache";

// Separate from memo.ts, which the first page loads and which has no library dependency.

/** LRU cache of at most `max` entries, for values as large as a catalog. */
export function createMemo<Value extends object>(max: number): (key: string, createValue: () => Value) => Value {
  const cache = new LRUCache<string, Value>({ max });
  return (key, createValue) => {
    const value = cache.get(key) ?? createValue();
    cache.set(key, value);
    return value;
  };
}
