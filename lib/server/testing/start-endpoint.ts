import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

interface RecordedRequest extends Pick<IncomingMessage, "method" | "url" | "headers"> {
  body: Buffer;
  /** Resolves when the response ends or the client disconnects. */
  closed: Promise<unknown>;
}

/** Starts a loopback server that records each request and passes it to `handleRequest`. */
export async function startEndpoint(
  handleRequest: (request: RecordedRequest, response: ServerResponse) => unknown = (_, response) => response.end("{}"),
) {
  const requests: RecordedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const closed = new Promise((resolve) => response.on("close", resolve));
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const request = { method: incoming.method, url: incoming.url, headers: incoming.headers, body, closed };
    requests.push(request);
    await handleRequest(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
