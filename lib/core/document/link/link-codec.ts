import { checkPlayground, toSerializedForm } from "@/lib/core/document/check-playground";
import frozen1 from "@/lib/core/document/frozen/link-text-1.json";
import frozen2 from "@/lib/core/document/frozen/link-text-2.json";
import {
  DOCUMENT_TOO_LARGE_MESSAGE,
  formatNewerVersionError,
  type PlaygroundDocument,
} from "@/lib/core/document/playground";
import { isObject } from "@/lib/core/json/value";
import { getOrCreatePromise } from "@/lib/core/util/memo";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { SizeLimitError } from "./byte-delta";
import { LINK_VERSION } from "./link-address";
import { packBytes, unpackBytes } from "./pack-bytes";

// Flat JSON is one line of JSON followed by the strings extracted from it, each replaced by `{"$": length}`. Otherwise
// a request inside JSON would be escaped twice and would no longer match the same text in the catalog.

/** UTF-8 cannot encode a lone surrogate but JSON escapes can, so such strings stay in the JSON. */
const isExtractable = (value: unknown): value is string =>
  typeof value === "string" && /["\\\n]/.test(value) && value.isWellFormed();

export function writeFlatJson(value: object): string {
  const extractedStrings: string[] = [];
  const line = JSON.stringify(value, (_, member: unknown) => {
    if (!isExtractable(member)) return member;
    extractedStrings.push(member);
    return { $: member.length };
  });
  return `${line}\n${extractedStrings.join("")}`;
}

/** Throws if `text` is not flat JSON. */
function readFlatJson(text: string): unknown {
  let offset = text.indexOf("\n") + 1;
  const value: unknown = JSON.parse(text.slice(0, offset), (_, member: unknown) => {
    if (!isObject(member) || typeof member.$ !== "number") return member;
    if (member.$ < 0) throw new RangeError(`Negative string length ${member.$} at offset ${offset}.`);
    return text.slice(offset, (offset += member.$));
  });
  if (offset !== text.length) throw new RangeError(`The strings end at offset ${offset}; expected ${text.length}.`);
  return value;
}

const CORRUPT_LINK_MESSAGE =
  "It is cut off or damaged. Chat programs often cut long links: ask for a short link or the file.";

/** Each text is delta-encoded against the previous one. */
const PACKED_FROZEN_TEXTS = [frozen1, frozen2];
const frozenTexts = new Map<number, Promise<Uint8Array>>();

/** The examples, with their `tools` texts, tool indexes and runs, as they were when a link version was made. */
export async function loadFrozenText(version = LINK_VERSION): Promise<Uint8Array> {
  const lines = PACKED_FROZEN_TEXTS[version - 1];
  if (!lines) return new Uint8Array();
  return getOrCreatePromise(frozenTexts, version, async () =>
    unpackBytes(await loadFrozenText(version - 1), lines.join("")),
  );
}

/** The URL fragment, `#` included, that holds a playground. A short link stores the same text on the server. */
export async function writeLink(playground: PlaygroundDocument): Promise<Result<string>> {
  const checked = toSerializedForm(playground);
  if (!checked.ok) return checked;
  try {
    const bytes = new TextEncoder().encode(writeFlatJson(checked.value));
    return ok(`#v${LINK_VERSION}.${await packBytes(await loadFrozenText(), bytes)}`);
  } catch (error) {
    if (error instanceof SizeLimitError) return fail(DOCUMENT_TOO_LARGE_MESSAGE);
    throw error;
  }
}

export async function readLink(fragment: string): Promise<Result<PlaygroundDocument>> {
  // Mail clients wrap long links, and a link that ends a sentence may have trailing punctuation.
  const unwrapped = fragment.replace(/\s|%(?:20|0A|0D|09)/gi, "");
  const [, version, packed] = /^#v(\d+)\.([\w-]*)(?:[.,;:!?)\]>'"]|%22|%3E)*$/.exec(unwrapped) ?? [];
  if (Number(version) > LINK_VERSION)
    return fail(formatNewerVersionError(Number(version), "link version", LINK_VERSION));
  if (Number(version) === 0 || !packed) return fail(CORRUPT_LINK_MESSAGE);
  const source = await loadFrozenText(Number(version));
  let value: unknown;
  try {
    value = readFlatJson(new TextDecoder("utf-8", { fatal: true }).decode(await unpackBytes(source, packed)));
  } catch (error) {
    return fail(error instanceof SizeLimitError ? DOCUMENT_TOO_LARGE_MESSAGE : CORRUPT_LINK_MESSAGE);
  }
  return checkPlayground(value);
}
