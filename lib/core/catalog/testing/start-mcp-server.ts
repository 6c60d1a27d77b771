import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { createMcpReply } from "./mcp-fixture.mjs";

/** Serves the fixture over Streamable HTTP on loopback. If `token` is set, it is required as a Bearer token. */
export async function startMcpServer(mode, { framed = false, cors = false, token = "" } = {}) {
  const server = await startEndpoint((request, response) => {
    if (cors) {
      response.setHeader("access-control-allow-origin", "*");
      response.setHeader("access-control-allow-headers", request.headers["access-control-request-headers"] ?? "*");
    }
    if (request.method === "OPTIONS") return response.writeHead(204).end();
    if (request.method !== "POST") return response.writeHead(405).end();
    if (token && request.headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
    if (mode === "hanging") return;
    const reply = createMcpReply(mode, request.body.toString());
    if (!reply) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": framed ? "text/event-stream" : "application/json" });
    response.end(framed ? `event: message\ndata: ${reply}\n\n` : reply);
  });
  return { ...server, url: `${server.url}/mcp` };
}
