import type { IncomingMessage, ServerResponse } from "node:http";
import { finished, PassThrough, Readable } from "node:stream";
import { disableBuffering, type HeaderValues } from "@/lib/server/http/responses";
import type { Recorder } from "@/lib/server/recordings/recorder";
import { relayRequest } from "./relay";

/**
 * Handles the relay on Node's HTTP server, bypassing Next, which redirects some paths, compresses responses and adds
 * latency.
 */
export function serveRelay(request: IncomingMessage, response: ServerResponse, recorder: Recorder): void {
  const clientAbort = new AbortController();
  response.on("close", () => response.writableFinished || clientAbort.abort());
  // Once the response has ended, Node no longer aborts the request when its connection closes.
  response.on("finish", () => {
    if (request.complete) return;
    const stopWatching = finished(request.socket, () => request.destroy());
    request.once("close", stopWatching);
  });
  const { method = "GET", url: target = "", headers } = request;
  const startResponse = (status: number, responseHeaders: HeaderValues): ServerResponse => {
    response.writeHead(status, responseHeaders);
    // A stream's first event may be a long time coming.
    if (!responseHeaders["content-length"]) response.flushHeaders();
    return response;
  };
  relayRequest(
    { method, target, headers, body: request, signal: clientAbort.signal, respond: startResponse },
    recorder,
  ).catch(() => response.destroy());
}

/** As a route handler, for hosts that do not run Deferlab's launcher. */
export function handleRelay(request: Request, recorder: Recorder): Promise<Response> {
  const { method } = request;
  const uploadAbort = new AbortController();
  const signal = AbortSignal.any([request.signal, uploadAbort.signal]);
  const { pathname, search } = new URL(request.url);
  return new Promise((resolve, reject) => {
    const startResponse = (status: number, responseHeaders: HeaderValues): PassThrough => {
      const responseStream = new PassThrough();
      const headers = Object.entries(responseHeaders).flatMap(([name, value = []]) =>
        [value].flat().map((each): [string, string] => [name, each]),
      );
      const empty = method === "HEAD" || [204, 205, 304].includes(status);
      const body = empty ? null : (Readable.toWeb(responseStream) as ReadableStream<Uint8Array>);
      resolve(disableBuffering(new Response(body, { status, headers })));
      return empty ? responseStream.resume() : responseStream;
    };
    // An unhandled "error" event would crash the process, and the upstream would wait for the rest of the upload.
    const body = Readable.from(request.body ?? [], { objectMode: false }).on("error", () => uploadAbort.abort());
    const headers = Object.fromEntries(request.headers);
    relayRequest({ method, target: pathname + search, headers, body, signal, respond: startResponse }, recorder).catch(
      reject,
    );
  });
}
