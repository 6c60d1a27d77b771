import { JSONParser } from "@streamparser/json";
import { strFromU8 } from "fflate";
import { asNumber, asString, getValueAtPath, type JsonValue } from "@/lib/core/json/value";
import { parseLoggedHeaders, parseTimestamp, type LoggedExchange } from "@/lib/core/traffic/logged-exchange";
import { formatCount } from "@/lib/core/util/numbers";
import type { LogFormat } from "./log-format";

const FIRST_KEY_PATTERN = /^\s*\{\s*"log"\s*:\s*\{/;
const LATER_KEY_PATTERN =
  /,\s*"log"\s*:\s*\{\s*"(?:(?:version|comment)"\s*:\s*"|(?:entries|pages)"\s*:\s*\[|(?:creator|browser)"\s*:\s*\{\s*"name")/;

function readHarEntry(entry: JsonValue): LoggedExchange {
  const getField = (...path: string[]): JsonValue | undefined => getValueAtPath(entry, path);
  const text = asString(getField("response", "content", "text"));
  const encoded = text && getField("response", "content", "encoding") === "base64";
  return {
    method: asString(getField("request", "method")),
    url: asString(getField("request", "url")) ?? "",
    headers: parseLoggedHeaders(getField("request", "headers")),
    request: asString(getField("request", "postData", "text")) ?? "",
    response: encoded ? strFromU8(Uint8Array.fromBase64(text)) : text,
    status: asNumber(getField("response", "status")),
    at: parseTimestamp(getField("startedDateTime")),
    duration: asNumber(getField("time")),
  };
}

/** HAR 1.2, as browsers and proxies export it. */
export const harFormat: LogFormat = {
  matches: (start) => FIRST_KEY_PATTERN.test(start) || (/^\s*\{/.test(start) && LATER_KEY_PATTERN.test(start)),
  async read(chunks, sink) {
    const parser = new JSONParser({ paths: ["$.log.entries.*"], keepStack: false, stringBufferSize: 65_536 });
    const entries: JsonValue[] = [];
    let [entryCount, ended, syntaxError] = [0, false, ""];
    parser.onValue = ({ value }) => entries.push(value as JsonValue);
    parser.onEnd = () => (ended = true);
    parser.onError = ({ message }) => (syntaxError ||= message);
    for await (const chunk of chunks) {
      parser.write(chunk);
      for (const entry of entries.splice(0)) sink.addCall(readHarEntry(entry), `entry ${formatCount(++entryCount)}`);
      if (ended) return;
      if (syntaxError) throw new Error(`The HAR file is not JSON from entry ${entryCount + 1} on. ${syntaxError}.`);
    }
    throw new Error(`The HAR file ends before entry ${entryCount + 1} does.`);
  },
};
