import { isRequest } from "@/lib/core/catalog/import/find-entries";
import { getTextAtPath } from "@/lib/core/json/scan";
import { asNumber, asString, getValueAtPath, isObject, type JsonValue } from "@/lib/core/json/value";
import { parseLoggedHeaders, parseTimestamp, type LoggedExchange } from "@/lib/core/traffic/logged-exchange";

/**
 * Reads `{url?, request, status?, response?}`, or an entry of claude-tap or claude-trace, which wrap each body in an
 * HTTP message. `text` is the source of `entry`. Returns undefined for any other value.
 */
export function readLogEntry(entry: JsonValue, text: string): LoggedExchange | undefined {
  const getField = (...path: string[]): JsonValue | undefined => getValueAtPath(entry, path);
  const getBodyText = (...path: string[]): string | undefined => {
    const value = getField(...path);
    return isObject(value) ? getTextAtPath(text, path) : asString(value);
  };
  const wrapped = ["body", "method", "path", "url"].some((key) => getField("request", key) !== undefined);
  const requestPath = wrapped ? ["request", "body"] : ["request"];
  const url = asString(getField("url") ?? getField("request", "url") ?? getField("request", "path")) ?? "";
  const request = getBodyText(...requestPath) ?? "";
  if (url ? !wrapped && !request : !isRequest(getField(...requestPath))) return undefined;
  return {
    method: asString(getField("request", "method")),
    url: url.startsWith("/") ? (URL.parse(asString(getField("upstream_base_url")) ?? "")?.origin ?? "") + url : url,
    headers: parseLoggedHeaders(getField("request", "headers") ?? getField("headers")),
    request,
    response: wrapped
      ? (getBodyText("response", "body") ?? getBodyText("response", "body_raw"))
      : getBodyText("response"),
    status: asNumber(
      getField("status") ??
        getField("response", "status_code") ??
        (wrapped ? getField("response", "status") : undefined),
    ),
    at: parseTimestamp(getField("timestamp") ?? getField("request", "timestamp")),
    duration: asNumber(getField("duration_ms")),
  };
}
