export function hasSameInputs(a: readonly unknown[], b: readonly unknown[]): boolean {
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return a.length === b.length;
}

/** Caches one value per `owner`, held weakly. The value is recomputed when any of `inputs` changes identity. */
export function createWeakMemo<Value>(): (
  owner: object,
  inputs: readonly unknown[],
  createValue: () => Value,
) => Value {
  const cache = new WeakMap<object, { inputs: readonly unknown[]; value: Value }>();
  return (owner, inputs, createValue) => {
    const cached = cache.get(owner);
    if (cached && hasSameInputs(cached.inputs, inputs)) return cached.value;
    const value = createValue();
    cache.set(owner, { inputs, value });
    return value;
  };
}

/**
 * Shares one promise among all callers with the same `key`. A rejected promise is evicted, so the next call retries.
 */
export function getOrCreatePromise<Key, Value>(
  cache: Pick<Map<Key, Promise<Value>>, "get" | "delete"> & { set(key: Key, value: Promise<Value>): unknown },
  key: Key,
  createPromise: () => Promise<Value>,
): Promise<Value> {
  const cached = cache.get(key);
  if (cached) return cached;
  const promise = createPromise();
  cache.set(key, promise);
  promise.catch(() => cache.delete(key));
  return promise;
}

const PAGE_LENGTH = 128;

/** Whether `list` contains the objects of `expected` from index `start` on. */
export function matchesAt(list: readonly unknown[], start: number, expected: readonly unknown[]): boolean {
  if (start + expected.length > list.length) return false;
  for (let index = 0; index < expected.length; index++) if (list[start + index] !== expected[index]) return false;
  return true;
}

/**
 * Returns a memoized `flatMap` for a conversation's lists, which each request repeats and extends. The output is cached
 * per page of elements, so `mapElement` runs only on new or changed pages. It may depend only on its arguments and
 * `inputs`. Neither `list` nor the result may be mutated.
 */
export function createListMemo<Output>(): <Element>(
  list: readonly Element[],
  inputs: readonly unknown[],
  mapElement: (element: Element, index: number) => Output | readonly Output[],
) => Output[] {
  type Page = { elements: readonly unknown[]; inputs: readonly unknown[]; output: Output[] };
  /** By a page's last element, then by its start index, because a conversation may repeat an element. */
  const cache = new WeakMap<object, Map<number, Page>>();
  const resultMemo = createWeakMemo<Output[]>();
  return (list, inputs, mapElement) =>
    resultMemo(list, inputs, () => {
      const outputs: Output[][] = [];
      for (let start = 0; start < list.length; start += PAGE_LENGTH) {
        const owner = list[start + PAGE_LENGTH - 1];
        const pages = cache.get(owner as object);
        let page = pages?.get(start);
        if (!page || !matchesAt(list, start, page.elements) || !hasSameInputs(page.inputs, inputs)) {
          const elements = list.slice(start, start + PAGE_LENGTH);
          page = { elements, inputs, output: elements.flatMap((element, index) => mapElement(element, start + index)) };
          if (owner instanceof Object) cache.set(owner, (pages ?? new Map()).set(start, page));
        }
        outputs.push(page.output);
      }
      return ([] as Output[]).concat(...outputs);
    });
}
