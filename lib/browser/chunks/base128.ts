// Seven bits per UTF-8 byte, for binary data in a `script` element. Base64 would make the downloaded page 17% larger.

/** The HTML parser would change NUL and CR, and "<" could end the element. */
const ESCAPED_DIGITS = [0x00, 0x0d, 0x3c];

/**
 * An escaped digit shares a two-byte character with the next digit, so it takes no extra space. The bits above the
 * lowest seven are its index in ESCAPED_DIGITS plus 2, or 1 if it is the last digit and is itself in the lowest seven.
 */
export function encodeBase128(bytes: Uint8Array): string {
  const digitCount = Math.ceil((bytes.length * 8) / 7);
  function getDigit(index: number): number {
    const [byteIndex, bitOffset] = [(index * 7) >> 3, (index * 7) & 7];
    return ((((bytes[byteIndex] ?? 0) << 8) | (bytes[byteIndex + 1] ?? 0)) >> (9 - bitOffset)) & 0x7f;
  }
  const characters: string[] = [];
  for (let index = 0; index < digitCount; index++) {
    let code = getDigit(index);
    const escapeIndex = ESCAPED_DIGITS.indexOf(code);
    if (escapeIndex >= 0) code = ++index < digitCount ? ((escapeIndex + 2) << 7) | getDigit(index) : code | 0x80;
    characters.push(String.fromCharCode(code));
  }
  return characters.join("");
}

export function decodeBase128(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length * 2);
  let [buffer, bitCount, byteCount] = [0, 0, 0];
  function appendDigit(digit: number): void {
    buffer = (buffer << 7) | digit;
    bitCount += 7;
    if (bitCount >= 8) bytes[byteCount++] = buffer >> (bitCount -= 8);
  }
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 0xff) appendDigit(ESCAPED_DIGITS[(code >> 7) - 2] as number);
    appendDigit(code & 0x7f);
  }
  return bytes.subarray(0, byteCount);
}
