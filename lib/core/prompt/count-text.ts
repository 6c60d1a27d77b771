import type { Template } from "./templates";

export type CountText = (text: string) => number;
type Corrections = Pick<Template, "perToken" | "perHan">;

export interface Vocabulary {
  countTokens(text: string): number;
  /** The pre-tokenizer pattern: BPE merges only within one match. */
  chunkPattern: RegExp;
}

const HAN = /\p{Script=Han}/gu;
/** Merging is quadratic in a chunk's length, so a very long word is counted in parts. */
const MAX_CHUNK_LENGTH = 96;
const SLOT_BITS = 17;
/**
 * The open families have far larger Chinese vocabularies than cl100k_base, so Chinese is counted mostly by its length.
 * cl100k_base's count has this weight, since it shows which characters are rare, as traditional ones are.
 */
const RARITY_FACTOR = 0.35;

type Encoding = Pick<typeof import("gpt-tokenizer/encoding/cl100k_base"), "countTokens" | "setMergeCacheSize">;

const ENCODINGS = {
  cl100k_base: () => import("gpt-tokenizer/encoding/cl100k_base"),
  o200k_base: () => import("gpt-tokenizer/encoding/o200k_base"),
};
const CHUNK_PATTERNS = {
  cl100k_base:
    /'(?:[sdmtSDMT]|[lL]{2}|[vVrR][eE])|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+$|\s*[\r\n]|\s+(?!\S)|\s/uy,
  o200k_base:
    /[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+(?:'(?:[sdmtSDMT]|[lL]{2}|[vVrR][eE]))?|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+/uy,
};

export async function loadVocabulary(name: Template["vocabulary"]): Promise<Vocabulary> {
  const { countTokens, setMergeCacheSize }: Encoding = await ENCODINGS[name]();
  // `createTextCounter` caches chunk counts, where a hit is much cheaper.
  setMergeCacheSize(0);
  return { countTokens, chunkPattern: CHUNK_PATTERNS[name] };
}

function countInParts(text: string, { countTokens }: Vocabulary): number {
  let tokens = 0;
  for (let offset = 0; offset < text.length; offset += MAX_CHUNK_LENGTH)
    tokens += countTokens(text.slice(offset, offset + MAX_CHUNK_LENGTH));
  return tokens;
}

function countChunkTokens(chunk: string, { perToken, perHan }: Corrections, vocabulary: Vocabulary): number {
  const han = chunk.match(HAN)?.join("");
  if (!han || !perHan) return countInParts(chunk, vocabulary) * perToken;
  const chinese = (1 - RARITY_FACTOR) * han.length + RARITY_FACTOR * countInParts(han, vocabulary);
  return countInParts(chunk.replace(HAN, ""), vocabulary) * perToken + Math.max(1, chinese * perHan);
}

/**
 * Counts tokens chunk by chunk with `vocabulary`, then applies a family's `corrections`. A special token's name spans
 * several chunks, so it is counted as plain text. The result is fractional, so that callers round once.
 */
export function createTextCounter(corrections: Corrections, vocabulary: Vocabulary): CountText {
  const { chunkPattern } = vocabulary;
  // Tools repeat their words, so nearly every chunk is a cache hit. A lookup uses two hashes, the slot and a checksum,
  // since allocating a string for each chunk would take most of the time.
  const checksums = new Int32Array(2 ** SLOT_BITS);
  const counts = new Float64Array(2 ** SLOT_BITS);
  return (text) => {
    let tokens = 0;
    chunkPattern.lastIndex = 0;
    for (let start = 0; chunkPattern.test(text); start = chunkPattern.lastIndex) {
      const end = chunkPattern.lastIndex;
      let slot = 0x9e3779b9;
      let checksum = 0x811c9dc5;
      for (let offset = start; offset < end; offset++) {
        slot = Math.imul((slot ^ (slot >>> 15)) + text.charCodeAt(offset), 0xcc9e2d51);
        checksum = Math.imul(checksum ^ text.charCodeAt(offset), 0x01000193);
      }
      slot >>>= 32 - SLOT_BITS;
      if (checksums[slot] !== checksum || counts[slot] === 0) {
        checksums[slot] = checksum;
        counts[slot] = countChunkTokens(text.slice(start, end), corrections, vocabulary);
      }
      tokens += counts[slot] as number;
    }
    return tokens;
  };
}
