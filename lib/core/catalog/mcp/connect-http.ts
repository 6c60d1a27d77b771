import { SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createParser } from "eventsource-parser";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, getErrorMessage, ok, type Result } from "@/lib/core/util/result";
import { connectServer, type Connection, type ListOptions, type TransportFactory } from "./connect-server";

export interface HttpServer extends Pick<ListOptions, "taken"> {
  url: string;
  headers: Record<string, string>;
}

export interface HttpFailure {
  /** "unreachable" is also how a browser reports CORS. */
  kind: "unreachable" | "sign-in" | "forbidden" | "other";
  reason: string;
}

export const DEFAULT_TIMEOUT_SECONDS = 30;

/** Passes `response` through unchanged, and calls `onText` with each message in it. */
function observeResponse(
  response: Response,
  onText: (text: string) => void,
  onEnd: (reason: string) => void,
): Response {
  if (!response.ok || !response.body || response.status === 204) return response;
  const isEventStream = response.headers.get("content-type")?.includes("text/event-stream");
  const parser = createParser({ onEvent: ({ data }) => onText(data) });
  const decoder = new TextDecoder();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const copier = new TransformStream<Uint8Array<ArrayBuffer>, Uint8Array>({
    transform(chunk, controller) {
      if ((size += chunk.length) > LIMITS.textBytes) return onEnd(`its reply is larger than ${SIZE_LIMIT_LABEL}`);
      if (isEventStream) parser.feed(decoder.decode(chunk, { stream: true }));
      else chunks.push(chunk);
      controller.enqueue(chunk);
    },
    flush: async () => onText(await new Blob(chunks).text()),
  });
  // Otherwise the client would wait indefinitely on a broken stream. Only a network failure is a TypeError.
  response.body.pipeTo(copier.writable).catch((error: unknown) => {
    if (error instanceof TypeError) onEnd("its reply broke off");
  });
  return new Response(copier.readable, response);
}

/** Connects over Streamable HTTP or, if the server rejects that, the older SSE transport. */
export async function connectHttp(
  { url, headers, taken }: HttpServer,
  options: Pick<ListOptions, "name"> & { timeoutSeconds: number },
): Promise<Result<Connection, HttpFailure>> {
  const serverUrl = URL.canParse(url) ? new URL(url) : undefined;
  if (!serverUrl || !/^https?:$/.test(serverUrl.protocol)) {
    return fail({ kind: "other", reason: "its address must begin with http:// or https://" });
  }
  if (serverUrl.username || serverUrl.password) {
    return fail({ kind: "other", reason: "its address holds a password; give that as an Authorization header" });
  }
  const abortController = new AbortController();
  const abortConnection = (reason: string): void => abortController.abort(new Error(reason));
  const timer = setTimeout(
    abortConnection,
    options.timeoutSeconds * 1000,
    `it did not answer within ${options.timeoutSeconds} s`,
  );
  let status: number | undefined;
  let networkError: unknown;

  const createTransportFactory =
    (Transport: typeof StreamableHTTPClientTransport | typeof SSEClientTransport): TransportFactory =>
    (onText) =>
      new Transport(serverUrl, {
        requestInit: { headers },
        async fetch(target, init) {
          // The optional stream of notifications is of no use here; 405 is how a server declines it.
          const isNotificationStream = Transport === StreamableHTTPClientTransport && init?.method === "GET";
          if (isNotificationStream && !new Headers(init.headers).has("last-event-id"))
            return new Response(null, { status: 405 });
          const response = await fetch(target, { ...init, credentials: "omit" }).catch((error: unknown) => {
            networkError ??= error;
            throw error;
          });
          status = response.status;
          return observeResponse(response, onText, abortConnection);
        },
      });

  const listOptions = { name: options.name, taken, signal: abortController.signal };
  try {
    return ok(
      await connectServer(createTransportFactory(StreamableHTTPClientTransport), listOptions).catch(
        (error: unknown) => {
          const rejectedStatus = status;
          if (status !== 400 && status !== 404 && status !== 405) throw error;
          return connectServer(createTransportFactory(SSEClientTransport), listOptions).catch((sseError: unknown) => {
            // The server has no SSE transport either, so its first status is the cause.
            if (status === 404 || status === 405) status = rejectedStatus;
            throw sseError;
          });
        },
      ),
    );
  } catch (error) {
    if (abortController.signal.aborted)
      return fail({ kind: "other", reason: getErrorMessage(abortController.signal.reason) });
    if (status === 401) {
      const hasAuthorization = Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
      const reason = hasAuthorization
        ? "it refused the Authorization header (401)"
        : "it wants a sign-in or a token (401)";
      return fail({ kind: "sign-in", reason });
    }
    if (status !== undefined && status >= 400) {
      const hint = status === 404 || status === 405 ? "; an MCP address usually ends in /mcp" : "";
      return fail({ kind: status === 403 ? "forbidden" : "other", reason: `it answered with status ${status}${hint}` });
    }
    if (!(networkError instanceof TypeError))
      return fail({ kind: "other", reason: getErrorMessage(error).slice(0, 500) });
    const cause = (networkError.cause as { code?: string } | undefined)?.code;
    return fail({ kind: "unreachable", reason: `it could not be reached${cause ? ` (${cause})` : ""}` });
  } finally {
    clearTimeout(timer);
  }
}
