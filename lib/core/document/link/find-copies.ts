/** The `length` units at `offset` repeat those at the earlier offset `from`. */
export interface Copy {
  offset: number;
  from: number;
  length: number;
}

interface FindCopiesOptions {
  /** Offset of the text to encode. The units before it are the source, which the decoder already has. */
  start: number;
  /** The minimum length of a copy. */
  minLength: number;
  /** Copies come from the source alone, and never from the text itself. */
  sourceOnly?: boolean;
}

type Units = Uint8Array | Uint16Array;

/** The number of units hashed for each offset. */
const WINDOW = 12;
/**
 * Distances between hashed units. 9 distinguishes similar texts, such as one catalog in two shapes; 1 finds short
 * repeats.
 */
const HASH_SPACINGS = [9, 1];
const MAX_TABLE_BITS = 22;
/** A copy is indexed only every `STRIDE` units: it can be found from any of its offsets and then extended backward. */
const STRIDE = 7;
/** How far a copy may be extended backward over previous copies. The bound keeps the running time linear. */
const MAX_BACKWARD_EXTENSION = 512;

function computeHashSlot(units: Units, offset: number, spacing: number, bits: number): number {
  let hash = spacing;
  const end = Math.min(offset + WINDOW * spacing, units.length);
  for (let next = offset; next < end; next += spacing) hash = Math.imul(hash + (units[next] as number), 0x9e3779b1);
  return hash >>> (32 - bits);
}

/** Appends `copy`, shortening or removing the previous copies that it overlaps. */
function addCopy(copies: Copy[], copy: Copy, minLength: number): void {
  for (let last = copies.at(-1); last && last.offset + last.length > copy.offset; last = copies.at(-1)) {
    last.length = copy.offset - last.offset;
    if (last.length < minLength) copies.pop();
  }
  copies.push(copy);
}

/**
 * Finds the repeats in `units`, in order, at any distance. Deflate's window is 32 kB, so it cannot detect that a
 * request's `tools` repeats the catalog. This function is independent of both formats, so changing them cannot affect
 * link decoding.
 */
export function findCopies(units: Units, { start, minLength, sourceOnly }: FindCopiesOptions): Copy[] {
  const bits = Math.min(MAX_TABLE_BITS, 34 - Math.clz32(units.length));
  const hashTable = new Int32Array(2 ** bits).fill(-1);
  const indexRange = (from: number, to: number, step: number): void => {
    for (let offset = from; offset + WINDOW <= to; offset += step) {
      for (const spacing of HASH_SPACINGS) hashTable[computeHashSlot(units, offset, spacing, bits)] = offset;
    }
  };
  indexRange(0, start, start > hashTable.length / 4 ? STRIDE : 1);

  const copies: Copy[] = [];
  const sourceEnd = sourceOnly ? start : units.length;
  for (let offset = start; offset + WINDOW <= units.length;) {
    let from = 0;
    let forwardLength = 0;
    for (const spacing of HASH_SPACINGS) {
      const slot = computeHashSlot(units, offset, spacing, bits);
      const candidateOffset = hashTable[slot] as number;
      if (!sourceOnly) hashTable[slot] = offset;
      const maxLength =
        candidateOffset < 0 || candidateOffset >= offset
          ? 0
          : Math.min(units.length - offset, sourceEnd - candidateOffset);
      let matchLength = 0;
      while (matchLength < maxLength && units[candidateOffset + matchLength] === units[offset + matchLength])
        matchLength++;
      if (matchLength <= forwardLength) continue;
      from = candidateOffset;
      forwardLength = matchLength;
    }
    let backwardLength = 0;
    const maxBackwardLength = forwardLength < WINDOW ? 0 : Math.min(MAX_BACKWARD_EXTENSION, offset - start, from);
    while (
      backwardLength < maxBackwardLength &&
      units[from - backwardLength - 1] === units[offset - backwardLength - 1]
    )
      backwardLength++;

    if (forwardLength < WINDOW || forwardLength + backwardLength < minLength) {
      offset++;
      continue;
    }
    addCopy(
      copies,
      { offset: offset - backwardLength, from: from - backwardLength, length: forwardLength + backwardLength },
      minLength,
    );
    if (!sourceOnly) indexRange(offset + 1, offset + forwardLength, STRIDE);
    offset += forwardLength;
  }
  return copies;
}
