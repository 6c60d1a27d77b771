import * as z from "zod";
import { getLiteralIds } from "@/lib/core/json/chunks";
import { describeTextError, parseJson } from "@/lib/core/json/parse-json";
import { isObject } from "@/lib/core/json/value";
import { exceedsBytes, LIMITS } from "@/lib/core/util/limits";
import { sumBy } from "@/lib/core/util/numbers";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { checkPlayground, checkVersion, toSerializedForm } from "./check-playground";
import { findCopies } from "./link/find-copies";
import { DOCUMENT_TOO_LARGE_MESSAGE, getAllRuns, type PlaygroundDocument } from "./playground";

/** A chunked text in a file: literal strings, and `[start, length]` spans of the text with id `from`. */
const chunkedTextSchema = z.object({
  from: z.string(),
  pieces: z.array(z.union([z.string(), z.tuple([z.int().nonnegative(), z.int().nonnegative()])])),
});

type TextChunks = z.infer<typeof chunkedTextSchema>["pieces"];

const MIN_SPAN_LENGTH = 48;

export function splitIntoTextChunks(source: string, text: string): TextChunks {
  const units = new Uint16Array(source.length + text.length);
  for (let offset = 0; offset < source.length; offset++) units[offset] = source.charCodeAt(offset);
  for (let offset = 0; offset < text.length; offset++) units[source.length + offset] = text.charCodeAt(offset);

  const chunks: TextChunks = [];
  let consumedLength = 0;
  for (const copy of findCopies(units, { start: source.length, minLength: MIN_SPAN_LENGTH, sourceOnly: true })) {
    const offset = copy.offset - source.length;
    if (offset > consumedLength) chunks.push(text.slice(consumedLength, offset));
    chunks.push([copy.from, copy.length]);
    consumedLength = offset + copy.length;
  }
  return consumedLength < text.length ? [...chunks, text.slice(consumedLength)] : chunks;
}

export function joinTextChunks(source: string, chunks: TextChunks): string {
  return chunks
    .map((chunk) => (typeof chunk === "string" ? chunk : source.slice(chunk[0], chunk[0] + chunk[1])))
    .join("");
}

/** A `tools` text up to this length is written as a plain string, so that scripts can read it. */
const MAX_LITERAL_TEXT_LENGTH = 200_000;

/**
 * Maps each request chunk id to the id of its run's catalog, which is the copy source if the chunk is a `tools` array.
 */
function getSourceCatalogIds(playground: PlaygroundDocument): Map<string, string> {
  const runs = getAllRuns(playground);
  const sources = new Map(
    runs.flatMap(({ setup, turns, drafts }) =>
      [...turns, ...drafts].flatMap(({ request }) => getLiteralIds(request).map((id) => [id, setup.catalog] as const)),
    ),
  );
  for (const { setup } of runs) sources.delete(setup.catalog);
  return sources;
}

/** Serializes a `.deferlab.json` file: indented fields, followed by one line per text. */
export function writeFile(playground: PlaygroundDocument): Result<string> {
  const checked = toSerializedForm(playground);
  if (!checked.ok) return checked;
  const { texts, ...fields } = checked.value;
  if (exceedsBytes(Object.values(texts), LIMITS.documentBytes)) return fail(DOCUMENT_TOO_LARGE_MESSAGE);

  const sources = getSourceCatalogIds(checked.value);
  const lines = Object.entries(texts).map(([id, text]) => {
    const from = text.length > MAX_LITERAL_TEXT_LENGTH && text.startsWith("[") ? sources.get(id) : undefined;
    const value = from === undefined ? text : { from, pieces: splitIntoTextChunks(texts[from] ?? "", text) };
    return `    ${JSON.stringify(id)}: ${JSON.stringify(value)}`;
  });
  const head = JSON.stringify(fields, null, 2).slice(0, -"\n}".length);
  const file = `${head},\n  "texts": {\n${lines.join(",\n")}\n  }\n}\n`;
  return exceedsBytes(file, LIMITS.documentBytes) ? fail(DOCUMENT_TOO_LARGE_MESSAGE) : ok(file);
}

/** Joins chunked texts. Values that are neither strings nor chunked are left for schema validation to report. */
function joinTexts(texts: Record<string, unknown>): Result<Record<string, unknown>> {
  const entries = Object.entries(texts).map(([id, text]) => ({
    id,
    text,
    chunked: chunkedTextSchema.safeParse(text).data,
  }));
  const chunks = entries.flatMap(({ chunked }) => chunked?.pieces ?? []);
  const length = sumBy(chunks, (chunk) => (typeof chunk === "string" ? chunk.length : chunk[1]));
  if (length > LIMITS.documentBytes) return fail(DOCUMENT_TOO_LARGE_MESSAGE);

  const joined = entries.map(({ id, text, chunked }) => {
    const source = chunked && texts[chunked.from];
    return [id, chunked && typeof source === "string" ? joinTextChunks(source, chunked.pieces) : text] as const;
  });
  const strings = joined.flatMap(([, text]) => (typeof text === "string" ? text : []));
  return exceedsBytes(strings, LIMITS.documentBytes)
    ? fail(DOCUMENT_TOO_LARGE_MESSAGE)
    : ok(Object.fromEntries(joined));
}

export function readFile(text: string): Result<PlaygroundDocument> {
  if (exceedsBytes(text, LIMITS.documentBytes)) return fail(DOCUMENT_TOO_LARGE_MESSAGE);
  let value: unknown;
  try {
    // `JSON.parse` is safe here: numbers that need exact precision occur only inside strings.
    value = JSON.parse(text);
  } catch {
    const parsed = parseJson(text);
    return fail(`It is not JSON.${parsed.ok ? "" : ` ${describeTextError(parsed.error)}.`}`);
  }
  if (checkVersion(value) || !isObject(value) || !isObject(value.texts)) return checkPlayground(value);
  const texts = joinTexts(value.texts);
  return texts.ok ? checkPlayground({ ...value, texts: texts.value }) : texts;
}
