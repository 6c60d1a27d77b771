import http from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopbackHost } from "@/lib/core/transport/endpoints";
import type { HeaderValues } from "@/lib/server/http/responses";
import { getErrorCode } from "@/lib/server/log";

export interface TransportRequest {
  method: string;
  /** The path and query, appended to the base URL verbatim; URL parsing would normalize them. */
  path: string;
  headers: HeaderValues;
  body?: string | Uint8Array<ArrayBuffer> | Readable;
  signal?: AbortSignal;
}

export interface TransportResponse {
  status: number;
  headers: HeaderValues;
  body: Readable;
}

/** Follows no redirects. Rejects if no response headers arrive. */
export type Transport = (baseUrl: string, request: TransportRequest) => Promise<TransportResponse>;

/** A failure whose message contains no address or key, so that it can be shown to the caller. */
export class TransportError extends Error {}

const CONNECT_TIMEOUT_MILLISECONDS = 15_000;
const IDLE_TIMEOUT_MILLISECONDS = 10 * 60_000;

// The 4 s idle timeout is below vLLM's 5 s, so that no call reuses a connection that is closing.
const POOL_OPTIONS = { keepAlive: true, timeout: 4000 };
/** One connection pool for each scheme and proxy. */
const agents = new Map<string, http.Agent>();

/** Returns "" for a direct connection. Throws for a proxy URL that Node would ignore. */
export function findProxyUrl(url: URL): string {
  const proxyUrl = isLoopbackHost(url.hostname) ? "" : getProxyForUrl(url.href);
  if (!proxyUrl) return "";
  const parsed = URL.parse(proxyUrl);
  if (parsed && /^https?:$/.test(parsed.protocol)) return parsed.href;
  throw new TransportError(
    `The proxy in ${url.protocol === "https:" ? "HTTPS" : "HTTP"}_PROXY or ALL_PROXY must be an http: or https: URL${parsed ? `, but its scheme is "${parsed.protocol.slice(0, -1)}"` : ""}. Change it, or add the endpoint's host to NO_PROXY.`,
  );
}

/**
 * An upstream that rejects a request early closes the connection, and the failed write would destroy `socket` before
 * the rejection is read. The read side reports the closed connection instead, after any response.
 */
function ignoreResetOnWrite(socket: Socket): void {
  const [write, writeMany] = [socket._write.bind(socket), socket._writev?.bind(socket)];
  const filterError = (done: (error?: Error | null) => void) => (error?: Error | null) =>
    done(/^(EPIPE|ECONNRESET)$/.test(getErrorCode(error) ?? "") ? null : error);
  socket._write = (chunk, encoding, done) => write(chunk, encoding, filterError(done));
  socket._writev = writeMany && ((chunks, done) => writeMany(chunks, filterError(done)));
}

/** `fetch` would add about 2 ms per call, and time out on a slow response after five minutes. */
export const sendOverNetwork: Transport = (baseUrl, { method, path, headers, body, signal }) =>
  new Promise((resolve, reject) => {
    const url = new URL(baseUrl);
    const { request, Agent } = url.protocol === "https:" ? https : http;
    const proxyUrl = findProxyUrl(url);
    // Next's type declarations make NODE_ENV a required property of every environment.
    const proxyEnv = { NODE_ENV: process.env.NODE_ENV, http_proxy: proxyUrl, https_proxy: proxyUrl };
    const agent = agents.getOrInsertComputed(url.protocol + proxyUrl, () => new Agent({ ...POOL_OPTIONS, proxyEnv }));
    const options = { method, headers, signal, agent, timeout: CONNECT_TIMEOUT_MILLISECONDS };
    const clientRequest = request(url, { ...options, path: url.pathname.replace(/\/$/, "") + path }, (incoming) =>
      resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, body: incoming }),
    );
    function failRequest(reason: Error): void {
      clientRequest.destroy(reason);
      reject(reason);
    }
    const handleTimeout = (): void => failRequest(Object.assign(new Error("Timed out"), { code: "ETIMEDOUT" }));
    const handleAbort = (): void => failRequest(signal?.reason as Error);
    // Until a proxy has opened its tunnel there is no socket, and Node reports neither a timeout nor an abort.
    const tunnelTimer = setTimeout(handleTimeout, CONNECT_TIMEOUT_MILLISECONDS);
    signal?.addEventListener("abort", handleAbort);
    function clearConnectGuards(): void {
      clearTimeout(tunnelTimer);
      signal?.removeEventListener("abort", handleAbort);
    }
    clientRequest.once("socket", clearConnectGuards).once("close", clearConnectGuards);
    clientRequest.once("socket", (socket) => clientRequest.reusedSocket || ignoreResetOnWrite(socket));
    // The idle timeout replaces the connect timeout once the connection is established.
    clientRequest.setTimeout(IDLE_TIMEOUT_MILLISECONDS, handleTimeout);
    clientRequest.on("error", reject);
    if (body instanceof Readable) body.pipe(clientRequest);
    else clientRequest.end(body);
  });
