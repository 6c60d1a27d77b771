// The static build stores a BPE vocabulary as its merges, which compress to a tenth less than its tokens do.

/** A token's text, or its bytes if they are not valid UTF-8 or start with a byte order mark. A vocabulary lists its tokens by rank. */
export type Token = string | number[];

/** The first tokens are the single bytes. Each later one is the concatenation of two tokens of lower rank. */
const BYTE_TOKEN_COUNT = 256;
/** A rank has three 6-bit digits. Digits of equal weight are stored together, because they have similar frequencies. */
const DIGIT_SHIFTS = [0, 6, 12];
const DIGIT_ZERO = 48;

/** The ranks of the two parts of `token`. Low ranks compress best, so their product is minimized. */
function findMerge(token: string, ranks: Map<string, number>): number[] {
  let best = [Infinity, Infinity] as [number, number];
  for (let index = 1; index < token.length; index++) {
    const [left = Infinity, right = Infinity] = [ranks.get(token.slice(0, index)), ranks.get(token.slice(index))];
    if (
      (left + BYTE_TOKEN_COUNT) * (right + BYTE_TOKEN_COUNT) <
      (best[0] + BYTE_TOKEN_COUNT) * (best[1] + BYTE_TOKEN_COUNT)
    )
      best = [left, right];
  }
  return best;
}

export function encodeMerges(tokens: Token[]): string {
  const ranks = new Map<string, number>();
  const merges = tokens.map((token, rank) => {
    const bytes = String.fromCharCode(...(typeof token === "string" ? new TextEncoder().encode(token) : token));
    ranks.set(bytes, rank);
    return rank < BYTE_TOKEN_COUNT ? [bytes.charCodeAt(0), 0] : findMerge(bytes, ranks);
  });
  const writeDigits = (side: number, shift: number): string =>
    merges.map((merge) => String.fromCharCode(DIGIT_ZERO + (((merge[side] as number) >> shift) & 63))).join("");
  return [0, 1].flatMap((side) => DIGIT_SHIFTS.map((shift) => writeDigits(side, shift))).join("");
}

/** `escaped` has every byte above 127, and "%", percent-encoded. */
function unescapeToken(escaped: string): Token {
  if (!escaped.includes("%")) return escaped;
  const getBytes = (): number[] => Array.from(unescape(escaped), (byte) => byte.charCodeAt(0));
  try {
    return escaped.startsWith("%ef%bb%bf") ? getBytes() : decodeURIComponent(escaped);
  } catch {
    return getBytes();
  }
}

export function decodeMerges(text: string): Token[] {
  const tokenCount = text.length / (2 * DIGIT_SHIFTS.length);
  function readPart(rank: number, side: number): number {
    const start = side * DIGIT_SHIFTS.length * tokenCount + rank;
    return DIGIT_SHIFTS.reduce(
      (sum, shift, index) => sum + ((text.charCodeAt(start + index * tokenCount) - DIGIT_ZERO) << shift),
      0,
    );
  }
  const tokens: string[] = [];
  for (let rank = 0; rank < tokenCount; rank++) {
    const [left, right] = [readPart(rank, 0), readPart(rank, 1)];
    if (rank >= BYTE_TOKEN_COUNT) tokens.push(`${tokens[left]}${tokens[right]}`);
    else tokens.push(left > 127 || left === 37 ? `%${left.toString(16)}` : String.fromCharCode(left));
  }
  return tokens.map(unescapeToken);
}
