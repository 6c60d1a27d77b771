import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { createRandomId, hashText } from "@/lib/core/util/ids";
import { findSecrets } from "./find-secrets";
import { isRandomText, KEY_MASK, removeTokenPrefix } from "./mask-credentials";

/** Masks secrets in JSON, event streams and plain text, and then wherever a later text repeats them. */
export interface SecretMasker {
  /** Adds credentials that no rule could recognize, such as those in a request's headers. */
  addCredentials(credentials: readonly string[]): void;
  maskText(text: string): string;
  /** Also masks a secret that is split across the deltas of an event stream. */
  maskStream(text: string): string;
  /** The number of secrets known so far. When it grows, a text that was masked before may hold a new one. */
  getSecretCount(): number;
}

interface MaskedRange {
  start: number;
  end: number;
  mask: string;
}

/** A substring of a known secret is masked from this length on. Each such substring contains an indexed block. */
const MIN_SUBSTRING_LENGTH = 12;
const BLOCK_LENGTH = MIN_SUBSTRING_LENGTH / 2;
const LONG_WORD = new RegExp(String.raw`[^\s"]{${MIN_SUBSTRING_LENGTH},}`, "g");
/** A JSON escape at any depth: a call's arguments are JSON inside a JSON string. */
const ESCAPE = /\\+(u[\da-fA-F]{4}|[bfnrt"/])?/g;
const DELTA_TEXT =
  /"(content|text|delta|arguments|partial_json|thinking|reasoning|reasoning_content|refusal)": ?"([^"\\]*(?:\\.[^"\\]*)*)"/g;

const decodeEscape = (_: string, code = "\\"): string => JSON.parse(`"\\${code}"`) as string;

export const MASK_PATTERN = /\[(?:secret \w{2,9}|key) hidden\]/g;

const PROCESS_MASK_KEY = createRandomId(26);

/** A plain hash would confirm a guess, so the hash of a `secret` that is short or not random is keyed with `maskKey`. */
function createMask(secret: string, maskKey: string): string {
  const isGuessable = secret.length < 20 || !isRandomText(removeTokenPrefix(secret));
  const id = isGuessable
    ? bytesToHex(hmac(sha256, utf8ToBytes(maskKey), utf8ToBytes(secret))).slice(0, 9)
    : hashText(secret).slice(-6);
  return `[secret ${id} hidden]`;
}

/** Packs the three characters at `offset` into a small integer. */
const getPrefixKey = (text: string, offset: number): number =>
  ((text.charCodeAt(offset) << 14) ^ (text.charCodeAt(offset + 1) << 7) ^ text.charCodeAt(offset + 2)) & 0x1fffff;

/** Returns the distinct masks in `texts`. Header credentials share one mask. */
export function findMasks(texts: readonly string[]): Set<string> {
  return new Set(texts.flatMap((text) => text.match(MASK_PATTERN) ?? []));
}

/** Merges overlapping `ranges`, and converts their offsets in the decoded text to offsets in the escaped `text`. */
function toEscapedRanges(text: string, ranges: MaskedRange[]): MaskedRange[] {
  const merged: MaskedRange[] = [];
  for (const range of ranges.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const previous = merged.at(-1);
    if (previous && range.start < previous.end) previous.end = Math.max(previous.end, range.end);
    else merged.push(range);
  }
  const escapes = text.matchAll(ESCAPE);
  let [escape, shift] = [merged.length > 0 ? escapes.next().value : undefined, 0];
  function convertOffset(offset: number): number {
    for (; escape && escape.index < offset + shift; escape = escapes.next().value) shift += escape[0].length - 1;
    return offset + shift;
  }
  return merged.map(({ start, end, mask }) => ({ start: convertOffset(start), end: convertOffset(end), mask }));
}

function replaceRanges(text: string, ranges: MaskedRange[]): string {
  const parts = ranges.map(({ start, mask }, index) => text.slice(ranges[index - 1]?.end ?? 0, start) + mask);
  return parts.join("") + text.slice(ranges.at(-1)?.end ?? 0);
}

/** Groups the text fragments of an event stream's deltas by the block or call that they belong to. */
export function groupDeltaFragments(stream: string): { start: number; text: string }[][] {
  const groups = new Map<string, { start: number; text: string }[]>();
  for (const { index: lineStart, 0: line } of stream.matchAll(/^data:.*"delta".*/gm)) {
    const indexes = line.match(/index": ?\d+/g)?.join();
    for (const { index, 0: member, 1: key, 2: text = "" } of line.matchAll(DELTA_TEXT)) {
      const start = lineStart + index + member.length - text.length - 1;
      groups.getOrInsert(`${key} ${indexes}`, []).push({ start, text });
    }
  }
  return [...groups.values()];
}

/** Maskers with the same `maskKey` give a password the same mask. The key must not be stored with what they mask. */
export function createSecretMasker(maskKey = PROCESS_MASK_KEY): SecretMasker {
  const masks = new Map<string, string>();
  /** Generated secrets by their blocks, so that a scan costs the same for any number of secrets. */
  const blocks = new Map<string, { secret: string; offset: number; mask: string }[]>();
  /** Secrets that are short or made of words, which are masked only in full. */
  const literals = new Map<string, string>();
  const literalLengthsByPrefix = new Map<number, Set<number>>();

  function addSecret(secret: string, mask: string): void {
    // A placeholder such as "EMPTY" or "postgres" is a word that a prompt may hold too.
    if (masks.has(secret) || secret.length < (/\d/.test(secret) ? 8 : 16)) return;
    // Digits may also occur in a JSON number, which a mask would make invalid.
    if (/^[\d.]+$/.test(secret)) return;
    // A string slice retains its entire parent string in memory; a clone does not.
    masks.set((secret = structuredClone(secret)), mask);
    const body = removeTokenPrefix(secret);
    const isIndexed = body.length >= MIN_SUBSTRING_LENGTH && isRandomText(body);
    for (const form of new Set([secret, encodeURIComponent(secret.toWellFormed())])) {
      if (!isIndexed && !form.includes('"')) {
        literals.set(form, mask);
        literalLengthsByPrefix.getOrInsert(getPrefixKey(form, 0), new Set()).add(form.length);
      }
      for (
        let offset = secret.length - body.length;
        isIndexed && offset + BLOCK_LENGTH <= form.length;
        offset += BLOCK_LENGTH
      ) {
        const entries = blocks.getOrInsert(form.slice(offset, offset + BLOCK_LENGTH), []);
        // Rotating cookies share blocks, and each has others of its own.
        if (entries.length < 8) entries.push({ secret: form, offset, mask });
      }
    }
  }

  function findKnownSecrets(text: string): MaskedRange[] {
    const ranges: MaskedRange[] = [];
    for (let start = 0; literals.size > 0 && start < text.length; start++) {
      literalLengthsByPrefix.get(getPrefixKey(text, start))?.forEach((length) => {
        const mask = literals.get(text.slice(start, start + length));
        if (mask && start + length <= text.length) ranges.push({ start, end: start + length, mask });
      });
    }
    for (const { index: wordStart, 0: word } of blocks.size > 0 ? text.matchAll(LONG_WORD) : []) {
      for (let index = 0; index + BLOCK_LENGTH <= word.length; index++) {
        let matchEnd = index;
        for (const { secret, offset, mask } of blocks.get(word.slice(index, index + BLOCK_LENGTH)) ?? []) {
          let [start, end] = [index, index + BLOCK_LENGTH];
          while (start > 0 && word[start - 1] === secret[offset + start - 1 - index]) start--;
          while (end < word.length && word[end] === secret[offset + end - index]) end++;
          if (end - start < MIN_SUBSTRING_LENGTH) continue;
          ranges.push({ start: wordStart + start, end: wordStart + end, mask });
          matchEnd = Math.max(matchEnd, end - 1);
        }
        index = matchEnd;
      }
    }
    return ranges;
  }

  /** No range splits an escape sequence or includes a quote, so replacing the ranges keeps JSON valid. */
  function findRanges(escapedText: string): MaskedRange[] {
    const text = escapedText.replace(ESCAPE, decodeEscape);
    const recognized = findSecrets(text).map(({ start, secret }) => {
      const mask = masks.get(secret) ?? createMask(secret, maskKey);
      addSecret(secret, mask);
      return { start, end: start + secret.length, mask };
    });
    return toEscapedRanges(escapedText, [...recognized, ...findKnownSecrets(text)]);
  }

  const maskText = (text: string): string => replaceRanges(text, findRanges(text));

  /** A secret's mask goes in its first fragment, and the rest of it is removed from the fragments that follow. */
  function findFragmentRanges(fragments: { start: number; text: string }[]): MaskedRange[] {
    const ranges = findRanges(fragments.map(({ text }) => text).join(""));
    let offset = 0;
    return fragments.flatMap(({ start, text }) => {
      const [from, to] = [offset, (offset += text.length)];
      return ranges
        .filter((range) => range.start < to && range.end > from)
        .map((range) => ({
          start: start + Math.max(range.start, from) - from,
          end: start + Math.min(range.end, to) - from,
          mask: range.start >= from ? range.mask : "",
        }));
    });
  }

  return {
    addCredentials: (credentials) => credentials.forEach((credential) => addSecret(credential, KEY_MASK)),
    maskText,
    maskStream(text) {
      const ranges = groupDeltaFragments(text).flatMap(findFragmentRanges);
      return maskText(
        replaceRanges(
          text,
          ranges.sort((a, b) => a.start - b.start),
        ),
      );
    },
    getSecretCount: () => masks.size,
  };
}
