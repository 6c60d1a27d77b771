import { parseHeaders } from "@/lib/core/catalog/mcp/command-options";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject } from "@/lib/core/json/value";
import { asNameList } from "@/lib/core/search/evaluation/query-file";
import { fail, ok, type Result } from "@/lib/core/util/result";
import type { ExternalRanking } from "./external-search";

export interface SearchUrl {
  url: string;
  headers: Record<string, string>;
}

export const SEARCH_TIMEOUT_SECONDS = 10;

/** Parses `address` and `Name: value` header lines. Errors include neither, since both may contain an API key. */
export function parseSearchUrl(address: string, headerLines: string[]): Result<SearchUrl> {
  const url = address.trim();
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return fail("A search URL begins with http:// or https://.");
  if (new URL(url).username || new URL(url).password)
    return fail("Give the password in an Authorization header, not in the address.");
  const headers = parseHeaders(headerLines);
  return headers.ok ? ok({ url, headers: headers.value }) : headers;
}

async function postQuery(
  { url, headers: customHeaders }: SearchUrl,
  body: string,
  signal: AbortSignal,
): Promise<Result<string[]>> {
  const headers = new Headers(customHeaders);
  headers.set("content-type", "application/json");
  // A redirect would take the headers to an address that the user never named.
  const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual", credentials: "omit" });
  if (!response.ok) {
    await response.body?.cancel();
    const redirects = response.type === "opaqueredirect" || response.headers.has("location");
    return fail(redirects ? "redirects. Give the address that it leads to" : `answered with status ${response.status}`);
  }
  const responseBody = tryParseJson((await response.text()).replace(/^\uFEFF/, ""));
  const tools = asNameList(asObject(responseBody)?.tools);
  return tools
    ? ok(tools)
    : fail(
        `answered with ${responseBody === undefined ? "text that is not JSON" : "other JSON"}, not {"tools": [names]}`,
      );
}

/**
 * Fetches the ranking for `query`. Rejects only if `signal` is aborted; any other failure is returned in the ranking's
 * `error`.
 */
export async function fetchExternalRanking(
  address: SearchUrl,
  query: string,
  { limit, signal, seconds = SEARCH_TIMEOUT_SECONDS }: { limit: number; signal?: AbortSignal; seconds?: number },
): Promise<ExternalRanking> {
  const start = performance.now();
  const timeout = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const result = await postQuery(
    address,
    JSON.stringify({ query, limit }),
    AbortSignal.any(signal ? [signal, timeout] : [timeout]),
  ).catch(() => {
    signal?.throwIfAborted();
    const hint = "location" in globalThis ? ". Check that it is running and allows this page by CORS" : "";
    return fail(timeout.aborted ? `did not answer within ${seconds} s` : `could not be reached${hint}`);
  });
  if (!result.ok) return { query, tools: [], error: `The search URL ${result.error}.` };
  return { query, tools: result.value, milliseconds: performance.now() - start };
}

/** After this many consecutive failures the remaining queries are skipped, since each could take the full timeout. */
const MAX_CONSECUTIVE_FAILURES = 10;

/** Sends one query at a time, so that the measured latency excludes queueing. */
export function createRankingFetcher(
  address: SearchUrl,
  options: Parameters<typeof fetchExternalRanking>[2],
): (query: string) => Promise<ExternalRanking> {
  let failureCount = 0;
  return async (query) => {
    if (failureCount >= MAX_CONSECUTIVE_FAILURES) {
      return { query, tools: [], error: `It was not asked, after ${MAX_CONSECUTIVE_FAILURES} failures in a row.` };
    }
    const ranking = await fetchExternalRanking(address, query, options);
    failureCount = ranking.error === undefined ? 0 : failureCount + 1;
    return ranking;
  };
}
