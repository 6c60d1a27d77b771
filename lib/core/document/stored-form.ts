import { createChunk, type RequestChunk, type TextsById } from "@/lib/core/json/chunks";
import { isObject } from "@/lib/core/json/value";
import { createWeakMemo } from "@/lib/core/util/memo";
import { FORMAT_VERSION, getUsedTextIds, withKnownTabs, withTexts, type PlaygroundDocument } from "./playground";

/** A playground as autosave stores it. A keystroke changes `fields`, which is small, and none of the `parts`. */
export interface StoredForm {
  /** JSON without the title, the view and the texts, and with `{"$": id}` for each list of turns and each long list. */
  fields: string;
  /** The texts, and the JSON of those lists and of each turn, by id. A list of turns holds their ids. */
  parts: TextsById;
}

interface Part extends RequestChunk {
  turns?: Part[];
}

export const MISSING_PART_MESSAGE = "Part of it is missing from this browser's storage.";

const EXTRACTED_LIST_KEYS = new Set(["upFront", "queries"]);
const MAX_INLINE_LIST_LENGTH = 100;

// The document is immutable, so each object is serialized only once.
const memoizePart = createWeakMemo<Part>();
const memoizeParts = createWeakMemo<TextsById>();

const createPart = (value: object): Part => memoizePart(value, [], () => createChunk(JSON.stringify(value)));

function createTurnsPart(list: object[]): Part {
  return memoizePart(list, [], () => {
    const turns = list.map(createPart);
    return { ...createChunk(JSON.stringify(turns.map(({ id }) => id))), turns };
  });
}

/** While no turn, text or long list changes, `parts` is the same object. */
export function toStoredForm(playground: PlaygroundDocument): StoredForm {
  const extractedParts: Part[] = [];
  const extractPart = (part: Part): { $: string } => {
    extractedParts.push(part);
    return { $: part.id };
  };
  const documentFields = { ...playground, title: undefined, view: undefined, texts: undefined };
  const fields = JSON.stringify(documentFields, (key, value: unknown) => {
    if (!Array.isArray(value) || value.length === 0) return value;
    if (key === "turns") return extractPart(createTurnsPart(value));
    return EXTRACTED_LIST_KEYS.has(key) && value.length > MAX_INLINE_LIST_LENGTH
      ? extractPart(createPart(value))
      : value;
  });
  const parts = memoizeParts(playground.texts, [extractedParts.length, ...extractedParts], () => {
    const all = { ...playground.texts };
    for (const { id, text } of extractedParts.flatMap((part) => [part, ...(part.turns ?? [])])) all[id] = text;
    return all;
  });
  return { fields, parts };
}

/**
 * Parses `fields`, resolving each `{"$": id}` from `parts`, and uses all of `parts` as `texts`. Throws if a part is
 * missing.
 */
export function joinStoredForm(
  { fields, parts }: StoredForm,
  metadata: Pick<PlaygroundDocument, "title" | "view">,
): unknown {
  const parsePart = (id: string): object => {
    const text = parts[id];
    if (text === undefined) throw new Error(MISSING_PART_MESSAGE);
    return JSON.parse(text) as object;
  };
  const documentFields = JSON.parse(fields, (key, value: unknown) => {
    if (!isObject(value) || typeof value.$ !== "string") return value;
    return key === "turns" ? (parsePart(value.$) as string[]).map(parsePart) : parsePart(value.$);
  }) as object;
  return { ...documentFields, title: metadata.title, view: withKnownTabs(metadata.view), texts: parts };
}

/** Skips schema validation, because this browser wrote `stored` in format 3, or in format 2, which is a subset of it. */
export function fromStoredForm(
  stored: StoredForm,
  metadata: Pick<PlaygroundDocument, "title" | "view">,
): PlaygroundDocument {
  const playground = withTexts({
    ...(joinStoredForm(stored, metadata) as PlaygroundDocument),
    version: FORMAT_VERSION,
  });
  if (getUsedTextIds(playground).size > Object.keys(playground.texts).length) throw new Error(MISSING_PART_MESSAGE);
  return playground;
}
