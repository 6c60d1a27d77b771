/** A string up to this long stays on its line. */
const MAX_UNBROKEN_LENGTH = 240;
/**
 * Breaks at sentence and word boundaries, not at fixed columns, so that an edit moves no break outside its own
 * sentence.
 */
const SENTENCE = /(?:\\.|[^\\]){1,160}?(?:[.!?] |。|$)|(?:\\.|[^\\]){1,160} |(?:\\.|.){1,160}/gs;

function breakLongString(text: string, delimiter: string): string {
  const inner = text.slice(1, -1);
  return inner.length > MAX_UNBROKEN_LENGTH ? `"${inner.match(SENTENCE)?.join(delimiter)}"` : text;
}

/**
 * Formats JSON for a diff, putting each line of a string, and each sentence of a long one, on its own line. Unchanged
 * lines can then be collapsed; otherwise the old text would fill the screen before the new one began.
 */
export function breakStrings(text: string): string {
  return text.replace(/^( *).+$/gm, (line, indent: string) => {
    const delimiter = `"\n${indent}  "`;
    return line
      .replace(/(?:\\n)+(")?|\\./g, (escape, end) => (escape[1] === "n" && !end ? escape + delimiter : escape))
      .replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, (string) => breakLongString(string, delimiter));
  });
}
