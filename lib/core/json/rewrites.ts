import { createLocator, type JsonEntry, type Span } from "./scan";
import { removeValue, setValue, type Insertion } from "./splice";
import type { JsonPath } from "./value";

type EntryLocator = (path: JsonPath) => JsonEntry | undefined;

/** The span of a request that a fix rewrites. `write` is called only if the fix is applied. */
type Rewrite = Span & { write(): string };

/** A change to a request's full text, with `tools` expanded. */
export type Splice = (text: string, findEntry: EntryLocator) => Rewrite | undefined;

/** Rewrites the value at `path`. `transformText` receives only that value's text, so its paths are relative to it. */
export function createSplice(path: JsonPath, transformText: (text: string) => string): Splice {
  return (text, findEntry) => {
    const entry = findEntry(path);
    if (!entry) return undefined;
    const { start, end } = entry.value;
    const write = (): string => {
      // Prepending the line's indentation keeps inserted text aligned.
      const indent = /\n([ \t]*)[^\n]*$/.exec(text.slice(Math.max(0, start - 200), start))?.[1] ?? "";
      return transformText(indent + text.slice(start, end)).slice(indent.length);
    };
    return { start, end, write };
  };
}

/** Replaces the value at `path`, or adds its key. */
export function createSetSplice(path: JsonPath, value: Insertion): Splice {
  return (text, findEntry) =>
    (findEntry(path)
      ? createSplice(path, (old) => setValue(old, [], value))
      : createSplice(path.slice(0, -1), (parent) => setValue(parent, path.slice(-1), value)))(text, findEntry);
}

export function createRemoveSplice(path: JsonPath): Splice {
  const [parent, key] = [path.slice(0, -1), path.at(-1)];
  return (text, findEntry) => {
    const [entry, nextEntry] = [findEntry(path), typeof key === "number" ? findEntry([...parent, key + 1]) : undefined];
    // Rewriting only this item's span lets one pass remove many items of the array.
    if (entry && nextEntry) return { start: entry.start, end: nextEntry.start, write: () => "" };
    return createSplice(parent, (container) => removeValue(container, path.slice(-1)))(text, findEntry);
  };
}

/** Applies, in one pass over valid JSON, each splice that does not overlap a smaller or earlier one. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  const findEntry = createLocator(text);
  const rewrites = splices.flatMap((splice) => splice(text, findEntry) ?? []).sort((a, b) => a.end - b.end);
  let fixed = "";
  let copiedOffset = 0;
  for (const { start, end, write } of rewrites) {
    if (start < copiedOffset) continue;
    fixed += text.slice(copiedOffset, start) + write();
    copiedOffset = end;
  }
  return fixed + text.slice(copiedOffset);
}
