import { expect, test } from "vitest";
import { createMcpReply } from "@/lib/core/catalog/testing/mcp-fixture.mjs";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { connectHttp } from "./connect-http";
import { createReconnectingServer } from "./reconnecting-server";

test.each([400, 404])(
  "a call that a restarted server rejects with %i was not run, and the next reconnects",
  async (status) => {
    let hasSession = false;
    const endpoint = await startEndpoint(({ body }, response) => {
      hasSession ||= body.includes('"initialize"');
      if (!hasSession) return response.writeHead(status).end("Unknown session");
      const reply = createMcpReply("acting", body.toString());
      response.writeHead(reply ? 200 : 202, { "content-type": "application/json" }).end(reply);
    });
    const connect = () => connectHttp({ url: `${endpoint.url}/mcp`, headers: {} }, { timeoutSeconds: 30 });
    const server = createReconnectingServer((await connect()).value, connect);
    const callTool = () => server.call("exact", "{}", new AbortController().signal);
    try {
      hasSession = false;
      expect((await callTool()).error).toMatch(/^exact was not run: .* Run it again to reconnect\.$/);
      expect((await callTool()).value).toContain("9223372036854775807");
    } finally {
      await server.close();
      await endpoint.stop();
    }
  },
);
