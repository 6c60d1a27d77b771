import { pipeline, Transform } from "node:stream";
import { getProvider } from "@/lib/core/providers/providers";
import { isCredentialName } from "@/lib/core/traffic/mask-credentials";
import { HEADERS } from "@/lib/core/transport/endpoints";
import { decompressStream } from "@/lib/server/http/content-encoding";
import type { HeaderValues } from "@/lib/server/http/responses";
import { getErrorCode } from "@/lib/server/log";
import type { Endpoint } from "@/lib/server/read-settings";
import { createKeyMask } from "./create-key-mask";
import { TransportError, type Transport, type TransportRequest, type TransportResponse } from "./send-over-network";

// The one upstream client. The proxy and the relay both send through it.

/** Hop-by-hop headers, and Deferlab's access token. */
const NOT_FORWARDED = new RegExp(
  `^(host|connection|keep-alive|proxy-.+|te|trailer|transfer-encoding|upgrade|http2-settings|expect|${HEADERS.token})$`,
);
/** The endpoint's key is injected only for model calls, not for the account's files or settings. */
const KEYED_PATH =
  /^\/v1\/(chat\/completions|messages(\/count_tokens)?|responses(\/(compact|input_tokens))?|embeddings|models)$/;
/** Shorter keys are placeholders such as vLLM's "EMPTY", which may legitimately appear in a successful response. */
const MIN_SECRET_LENGTH = 8;

/** Returns `headers` without those that match NOT_FORWARDED or `shouldDrop`. */
export function filterHeaders(headers: HeaderValues, shouldDrop?: (name: string) => boolean): HeaderValues {
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !NOT_FORWARDED.test(name) && !shouldDrop?.(name)),
  );
}

/** Replaces the caller's credentials, in the headers and the query, with `key`. */
function replaceCredentials(request: TransportRequest, key: string, takesApiKeyHeader: boolean): TransportRequest {
  const [pathname = "", query = ""] = request.path.split(/\?(.*)/);
  const pairs = query.split("&").filter((pair) => pair && !isCredentialName(pair.split("=")[0] ?? ""));
  const usesApiKeyHeader = takesApiKeyHeader && !/^\/v1\/(chat|responses)/.test(pathname);
  const headers = {
    ...filterHeaders(request.headers, (name) => name !== "idempotency-key" && isCredentialName(name)),
    ...(KEYED_PATH.test(pathname) && (usesApiKeyHeader ? { "x-api-key": key } : { authorization: `Bearer ${key}` })),
    "accept-encoding": "identity",
  };
  return { ...request, headers, path: pairs.length > 0 ? `${pathname}?${pairs.join("&")}` : pathname };
}

/** Decompresses `reply`, even if the upstream was asked not to compress it, and masks `key` in it. */
export function decodeResponse({ status, headers, body }: TransportResponse, key = ""): TransportResponse {
  const isSecret = key.length >= MIN_SECRET_LENGTH;
  // A placeholder key is masked only in an error body: in headers, masking "x" would corrupt the content type.
  const mask = createKeyMask(isSecret || status >= 400 ? key : undefined);
  const masking = new Transform({
    transform: (chunk: Uint8Array, _, done) => done(null, mask.write(chunk)),
    flush: (done) => done(null, mask.end()),
  });
  const entries = Object.entries(
    filterHeaders(headers, (name) => /^(content-(length|encoding)|set-cookie)$/.test(name)),
  );
  return {
    status,
    headers: Object.fromEntries(
      entries.map(([name, value]) => [name, isSecret ? mask.maskText(String(value)) : value]),
    ),
    body: pipeline(decompressStream(body, headers), masking, () => undefined),
  };
}

/** Without a `key`, both messages pass unchanged except for hop-by-hop headers. */
export async function sendUpstream(
  { url, key, provider }: Pick<Endpoint, "url"> & Partial<Endpoint>,
  request: TransportRequest,
  transport: Transport,
): Promise<TransportResponse> {
  if (key)
    return decodeResponse(
      await transport(url, replaceCredentials(request, key, getProvider(provider ?? "").apiKeyHeader === true)),
      key,
    );
  const reply = await transport(url, { ...request, headers: filterHeaders(request.headers) });
  return { ...reply, headers: filterHeaders(reply.headers) };
}

/** Describes a failed call to the upstream `name`, without its URL or key. */
export function describeFailure(name: string, error: unknown, outcome = "could not be reached"): string {
  // The SDKs wrap a transport's error in one of their own.
  const cause = error instanceof Error && error.cause instanceof TransportError ? error.cause : error;
  if (cause instanceof TransportError) return cause.message;
  return `${name} ${outcome} (${getErrorCode(error) ?? "no reply"}). Check its address and that it is up, then retry.`;
}
