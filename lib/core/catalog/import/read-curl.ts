import { createTextError, type TextError } from "@/lib/core/json/parse-json";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { unescapeText } from "./literal-scanner";

/** The retained parts of a curl command. Its credentials and most of its headers are dropped. */
export interface CurlCommand {
  /** The body as curl would send it, except that `$VARIABLES` stay as they are written. */
  body: string;
  /** The URL path, such as `/v1/messages`, which identifies the surface. */
  path?: string;
  /** The URL scheme and host, which identify the provider. */
  origin?: string;
  /** Its `anthropic-version` and `anthropic-beta` headers. Repeated ones are joined with commas. */
  headers: Record<string, string>;
  /** The offset at which the command ends. */
  end: number;
  /** Converts `bodyOffset` to an offset in the command text. */
  toCommandOffset(bodyOffset: number): number;
}

interface WordFragment {
  text: string;
  offset: number;
}

const COMMAND_START = /^[ \t]*(?:[$>] +)?(?:\w+=\S* +)*curl(?:\.exe)?(?=\s)/m;
/**
 * Pasted commands often lose their backslashes, so a line that starts with an option, a quote or a URL is a
 * continuation.
 */
const NEXT_STATEMENT = /\n(?!\s*(?:-\S|\$?['"]|https?:))/y;
const CMD_END = /(?<!\^\r?|\^\r?\n\r?)\n|$/;
const PREAMBLE = /^(?:#.*|(?:export +|set +|\$env:)?\w+ ?=.*|)$/;
const DATA_OPTION = /^(?:--(?:data(?:-raw|-binary|-ascii)?|json)(?:=|$)|-[sSLkivfN]*d)/;
const HEREDOC = /<<-? *(["']?)(\w{1,40})\1[^\n]{0,400}\n/y;
const CONTINUATION = /[\\`^][ \t]*\r?\n/y;

export function isCurl(text: string): boolean {
  const start = COMMAND_START.exec(text.slice(0, 5000));
  const before = start && text.slice(0, start.index).split("\n");
  return before?.every((line) => PREAMBLE.test(line.trim())) ?? false;
}

const joinFragments = (fragments: WordFragment[]): string => fragments.map((fragment) => fragment.text).join("");

function matchAtOffset(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** The offset of the quote that closes a string, or -1. */
function findClosingQuote(text: string, from: number, quote: string, allowsEscapes: boolean): number {
  for (let offset = from; offset < text.length; offset++) {
    if (text[offset] === quote) return offset;
    if (allowsEscapes && text[offset] === "\\") offset++;
  }
  return -1;
}

const unescapeQuoted = (text: string): string => text.replace(/\\\r?\n|\\(["\\$`])/g, "$1");

/** Splits as a POSIX shell does, expanding nothing. A here-document is the last word. */
function splitWords(
  text: string,
  from: number,
): Result<{ words: WordFragment[][]; heredoc?: WordFragment; end: number }, TextError> {
  const words: WordFragment[][] = [[]];
  const appendFragment = (fragment: string, offset: number): void =>
    void words.at(-1)?.push({ text: fragment, offset });
  let cursor = from;
  while (cursor < text.length && !matchAtOffset(NEXT_STATEMENT, text, cursor)) {
    const character = text.charAt(cursor);
    const continuation = matchAtOffset(CONTINUATION, text, cursor);
    const heredoc = matchAtOffset(HEREDOC, text, cursor);
    const opening = matchAtOffset(/\$?'|"/y, text, cursor)?.[0];
    if (continuation) cursor += continuation[0].length;
    else if (heredoc) {
      const offset = cursor + heredoc[0].length;
      const end = matchAtOffset(new RegExp(`\\r?\\n[ \\t]*${heredoc[2]}[ \\t]*\\r?$`, "gm"), text, offset - 1)?.index;
      if (end === undefined) return fail(createTextError(text, text.length, "the here-document is not closed"));
      const raw = text.slice(offset, end);
      return ok({
        words,
        end: text.indexOf(heredoc[2] ?? "", end) + (heredoc[2]?.length ?? 0),
        heredoc: { text: heredoc[1] ? raw : raw.replace(/\\\r?\n|\\([\\$`])/g, "$1"), offset },
      });
    } else if (opening) {
      const offset = cursor + opening.length;
      const end = findClosingQuote(text, offset, opening.slice(-1), opening !== "'");
      if (end < 0) return fail(createTextError(text, text.length, "the text ends too early; a quote is not closed"));
      const raw = text.slice(offset, end);
      appendFragment(opening === "'" ? raw : opening === '"' ? unescapeQuoted(raw) : unescapeText(raw), offset);
      cursor = end + 1;
    } else if (/\s/.test(character)) {
      if (words.at(-1)?.length) words.push([]);
      cursor++;
    } else if (character === "|" || character === ";") break;
    else {
      const unquotedText = matchAtOffset(/\\[^]?|[^][^\s\\'"$|;<`^]*/y, text, cursor)?.[0] ?? character;
      appendFragment(character === "\\" ? unquotedText.slice(1) : unquotedText, cursor);
      cursor += unquotedText.length;
    }
  }
  return ok({ words, end: cursor });
}

/** Reads a curl command as text. Nothing is run, expanded, opened or contacted. */
export function readCurl(command: string): Result<CurlCommand, TextError> {
  // Browsers on Windows copy a command for cmd.exe, where ^ escapes the next character.
  const isCmdSyntax = /^\s*curl(?:\.exe)? +(?:--url +)?\^"/.test(command);
  const cmdEnd = isCmdSyntax
    ? command.indexOf("curl") + command.slice(command.indexOf("curl")).search(CMD_END)
    : undefined;
  const text = isCmdSyntax ? command.slice(0, cmdEnd).replace(/\^\r?\n|\^([^])/g, "$1") : command;
  const start = COMMAND_START.exec(text);
  const split = splitWords(text, start ? start.index + start[0].length : 0);
  if (!split.ok) return split;
  const { words, heredoc } = split.value;
  const texts = words.map(joinFragments);
  const index = texts.findIndex((word) => DATA_OPTION.test(word));
  if (index < 0)
    return fail(createTextError(text, start?.index ?? 0, "this curl command has no body (-d, --data or --json)"));
  const optionLength = DATA_OPTION.exec(texts[index] ?? "")?.[0].length ?? 0;
  const attached = optionLength < (texts[index]?.length ?? 0);
  let fragments = words[attached ? index : index + 1] ?? [];
  let skippedLength = attached ? optionLength : 0;
  if (heredoc && !/^\s*[[{]/.test(joinFragments(fragments).slice(skippedLength)))
    [fragments, skippedLength] = [[heredoc], 0];
  const body = joinFragments(fragments).slice(skippedLength);
  const toCommandOffset = (bodyOffset: number): number => {
    let rest = bodyOffset + skippedLength;
    for (const fragment of fragments) {
      if (rest <= fragment.text.length) return fragment.offset + rest;
      rest -= fragment.text.length;
    }
    return text.length;
  };
  if (body.startsWith("@")) {
    return fail(
      createTextError(text, toCommandOffset(0), "this curl command reads its body from a file; give that file instead"),
    );
  }
  const url = texts.find((word) => /^(?:https?:\/\/|\$|localhost|127\.)[^\s]*$/.test(word));
  const origin = url && URL.canParse(url) ? new URL(url).origin : undefined;
  const headers: Record<string, string> = {};
  for (const word of texts) {
    const [, name, value] = /^(?:-h|--header=)?(anthropic-(?:version|beta)):(.*)$/.exec(word.toLowerCase()) ?? [];
    if (name) headers[name] = [headers[name] ?? [], value].flat().join();
  }
  return ok({
    body,
    headers,
    origin,
    end: cmdEnd ?? split.value.end,
    path: url && /^(?:https?:\/\/)?[^/]*(\/[^?#]*)/.exec(url)?.[1],
    toCommandOffset,
  });
}
