import * as z from "zod";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { isObject, toPointer } from "@/lib/core/json/value";
import { exceedsBytes, LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { formatCount } from "@/lib/core/util/numbers";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { checkRequests } from "./check-requests";
import { upgradeFormat1, type Playground1 } from "./format-1/upgrade";
import {
  FORMAT_VERSION,
  formatNewerVersionError,
  getCatalogIds,
  withTexts,
  type PlaygroundDocument,
} from "./playground";
import { playgroundSchema } from "./playground-schema";
import { withHashedTexts, withNumberedTexts } from "./rename-texts";

// The format 1 schemas cover only the fields that the upgrade reads. Other fields pass through unchanged, and the
// current schema validates them afterward.

const format1SetupSchema = z.looseObject({});
const format1DraftSchema = z.looseObject({ id: z.string(), parentId: z.string().nullable(), request: z.string() });
const format1TurnsSchema = z.array(
  format1DraftSchema.extend({ response: z.looseObject({ body: z.string() }), provider: z.string() }),
);
const format1ColumnSchema = z.looseObject({
  setup: format1SetupSchema,
  trials: z.array(z.looseObject({ turns: format1TurnsSchema })),
});

const format1Schema = z.looseObject({
  runs: z.array(
    z.looseObject({ setup: format1SetupSchema, turns: format1TurnsSchema, drafts: z.array(format1DraftSchema) }),
  ),
  comparisons: z.array(z.looseObject({ columns: z.array(format1ColumnSchema) })).optional(),
  texts: z.record(z.string(), z.string()),
}) as z.ZodType as z.ZodType<Playground1>;

/**
 * Returns an error message if `value` is not a playground or has a newer format version. No other field of a newer
 * document may be read.
 */
export function checkVersion(value: unknown): string | undefined {
  const { version, runs } = isObject(value) ? value : { version: undefined, runs: undefined };
  if (typeof version === "number" && version > FORMAT_VERSION) return formatNewerVersionError(version);
  if (!runs) return "It is not a Deferlab playground. To bring in a tool catalog or a request, use Import.";
}

function parseWithSchema<Value>(schema: z.ZodType<Value>, value: unknown): Result<Value> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return ok(parsed.data);
  const [{ path, message } = { path: [], message: "" }] = parsed.error.issues;
  return fail(`It is damaged at ${toPointer(path.map(String))}. ${message}.`);
}

/** Converts `playground` to the canonical form used in files and links, with numbered texts. */
export function toSerializedForm(playground: PlaygroundDocument): Result<PlaygroundDocument> {
  const parsed = parseWithSchema(playgroundSchema, playground);
  if (!parsed.ok) return parsed;
  const pruned = withTexts(parsed.value);
  const error = checkRequests(pruned);
  return error ? fail(error) : ok(withNumberedTexts(pruned));
}

function checkCatalog(text: string): string | undefined {
  if (exceedsBytes(text, LIMITS.textBytes)) return `Its catalog is larger than ${SIZE_LIMIT_LABEL}.`;
  const tools = tryParseJson(text);
  if (!Array.isArray(tools)) return "It is damaged: a catalog is not a JSON array.";
  if (tools.length > LIMITS.tools) return `Its catalog has more than the limit of ${formatCount(LIMITS.tools)} tools.`;
}

function parseAnyFormat(value: unknown): Result<PlaygroundDocument> {
  // Format 3 only adds optional fields and values to format 2.
  if (isObject(value) && value.version === 2) return parseAnyFormat({ ...value, version: FORMAT_VERSION });
  if (!isObject(value) || value.version !== 1) return parseWithSchema(playgroundSchema, value);
  const old = parseWithSchema(format1Schema, value);
  return old.ok ? parseWithSchema(playgroundSchema, upgradeFormat1(old.value)) : old;
}

/** Validates the fields, requests and catalogs of a playground from outside this browser. */
export function checkPlayground(value: unknown): Result<PlaygroundDocument> {
  const versionError = checkVersion(value);
  const parsed = versionError ? fail(versionError) : parseAnyFormat(value);
  if (!parsed.ok) return parsed;
  const playground = withHashedTexts(parsed.value);
  let error = checkRequests(playground);
  for (const id of getCatalogIds(playground)) error ??= checkCatalog(playground.texts[id] as string);
  return error ? fail(error) : ok(playground);
}
