type PlainObject = Record<string, unknown>;

const isEqual = (left: unknown, right: unknown): boolean =>
  left === right || JSON.stringify(left) === JSON.stringify(right);

const isPlainObject = (value: unknown): value is PlainObject =>
  typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** The keys that identify a list item. An item with none of them is identified by its full JSON text. */
const IDENTITY_KEYS = ["id", "query", "model"];

/** Equal items are distinguished by their occurrence number. */
function indexByIdentity(list: unknown[]): Map<string, unknown> {
  const occurrenceCounts = new Map<string, number>();
  return new Map(
    list.map((item) => {
      const identity = isPlainObject(item) ? IDENTITY_KEYS.map((name) => item[name]).find(Boolean) : undefined;
      const key = JSON.stringify(identity ?? item);
      occurrenceCounts.set(key, (occurrenceCounts.get(key) ?? 0) + 1);
      return [`${occurrenceCounts.get(key)} ${key}`, item];
    }),
  );
}

function revertListChange(
  before: Map<string, unknown>,
  after: Map<string, unknown>,
  current: Map<string, unknown>,
): unknown[] {
  // A removed item is reinserted before its nearest successor that is still in `current`.
  const removedBeforeKey = new Map<string, unknown[]>();
  let removed: unknown[] = [];
  for (const [key, item] of before) {
    if (current.has(key)) {
      removedBeforeKey.set(key, removed);
      removed = [];
    } else if (!after.has(key)) removed.push(item);
  }
  const retained = [...current].flatMap(([key, item]) => {
    if (!before.has(key)) return after.has(key) ? [] : [item];
    return [
      ...(removedBeforeKey.get(key) ?? []),
      after.has(key) ? revertChange(before.get(key), after.get(key), item) : item,
    ];
  });
  return [...retained, ...removed];
}

/**
 * Returns `current` with the change from `before` to `after` reverted. A later change to the same value is preserved.
 */
export function revertChange<Value>(before: Value, after: Value, current: Value): Value {
  if (isEqual(before, after)) return current;
  if (isEqual(after, current)) return before;
  const versions: unknown[] = [before, after, current];
  if (versions.every((version) => version === undefined || Array.isArray(version))) {
    const indexVersion = (version: unknown): Map<string, unknown> => indexByIdentity((version ?? []) as unknown[]);
    const list = revertListChange(indexVersion(before), indexVersion(after), indexVersion(current));
    return (list.length === 0 && current === undefined ? current : list) as Value;
  }
  if (
    !versions.every((version) => version === undefined || isPlainObject(version)) ||
    (current === undefined && after !== undefined)
  )
    return current;
  const [beforeMembers, afterMembers, currentMembers] = versions.map(
    (version) => new Map(Object.entries(version ?? {})),
  );
  const members = [...new Set([...(currentMembers?.keys() ?? []), ...(beforeMembers?.keys() ?? [])])]
    .map((key) => [key, revertChange(beforeMembers?.get(key), afterMembers?.get(key), currentMembers?.get(key))])
    .filter(([, value]) => value !== undefined);
  return Object.fromEntries(members) as Value;
}
