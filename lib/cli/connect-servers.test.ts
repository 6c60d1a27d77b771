import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { createMcpReply } from "@/lib/core/catalog/testing/mcp-fixture.mjs";
import { readStatus } from "@/lib/server/http/handle-status";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import {
  AUTH_HEADERS,
  createTemporaryDirectory,
  createTestServices,
  readRejection,
} from "@/lib/server/testing/test-services";
import { handleToolCall, setToolServers } from "@/lib/server/tool-servers";
import { connectPersistentServers, describeNetworkExposure } from "./connect-servers";

const createNodeCommand = (...args) => ({ command: process.execPath, args });
const ACTING = createNodeCommand("lib/core/catalog/testing/mcp-fixture.mjs", "acting");
const EVERYTHING = createNodeCommand("node_modules/@modelcontextprotocol/server-everything/dist/index.js");

async function connectTestServer(entry, seconds = 30) {
  vi.spyOn(console, "error").mockImplementation(() => undefined);
  const path = join(createTemporaryDirectory(), "mcp.json");
  writeFileSync(path, JSON.stringify({ mcpServers: { shop: entry } }));
  const [server] = await connectPersistentServers(path, seconds);
  onTestFinished(server.close);
  const callTool = async (tool, args = "{}", signal = new AbortController().signal) => {
    const result = await server.call(tool, args, signal);
    return result.ok ? result.value : { failure: result.error };
  };
  return { server, call: callTool };
}

/** Serves the fixture over HTTP. `interceptCall` returns true if it has responded to a tool call itself. */
async function startHttpFixture(interceptCall) {
  const endpoint = await startEndpoint(({ body }, response) => {
    if (body.includes("tools/call") && interceptCall?.(response, body)) return;
    const reply = body.length > 0 && createMcpReply("acting", body.toString());
    if (reply) response.writeHead(200, { "content-type": "application/json" }).end(reply);
    else if (!body.includes("tools/call")) response.writeHead(202).end();
  });
  onTestFinished(endpoint.stop);
  return { ...endpoint, calls: () => endpoint.requests.filter(({ body }) => body.includes("tools/call")).length };
}

test("text, images, structured content and errors of a real server become text", async () => {
  const { server, call: callTool } = await connectTestServer(EVERYTHING);
  expect(server.tools.find(({ name }) => name === "echo").hints.readOnlyHint).toBe(true);
  expect(await callTool("echo", '{"message": "退款"}')).toBe("Echo: 退款");
  expect(await callTool("get-tiny-image")).toMatch(/\[The tool returned an image \(image\/png, [\d.]+ kB\)/);
  expect(JSON.parse(await callTool("get-structured-content", '{"location": "Chicago"}'))).toHaveProperty("temperature");
  expect(JSON.parse(await callTool("echo")).error).toContain("message");
});

test.each(["a process", "an address"])(
  "%s gives exact numbers, errors and a truncated result, and can be stopped",
  async (kind) => {
    const { call: callTool } = await connectTestServer(
      kind === "a process" ? ACTING : { url: (await startHttpFixture()).url },
    );
    expect(await callTool("exact")).toBe('{"id": 9223372036854775807}');
    expect(JSON.parse(await callTool("refuse")).error).toContain("No such order");
    expect(await callTool("large")).toBe(`${"é".repeat(125_000)}\n[Cut at 250 kB. The tool returned 1.0 MB.]`);
    expect(await callTool("hang", "{}", AbortSignal.timeout(200))).toEqual({
      failure: "Stopped. The tool may have done its work.",
    });
    expect(await callTool("exact")).toContain("id");
  },
);

test("a server inherits no endpoint's key under any name, unless its config passes it", async () => {
  const variables = {
    DEFERLAB_ENDPOINTS: '[{"id":"mine","url":"http://127.0.0.1:1","keyVariable":"MINE_KEY"}]',
    MINE_KEY: "marker-one",
    COPIED_KEY: "marker-one",
    BASETEN_API_KEY: "marker-two",
    UNSET_BY_CONFIG: "x",
    INHERITED: "x",
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { call } = await connectTestServer({ ...ACTING, env: { UNSET_BY_CONFIG: null, PASSED: "${MINE_KEY}" } });
  const names = JSON.parse(await call("variables"));
  expect(names.filter((name) => name in variables || name === "PASSED").sort()).toEqual(["INHERITED", "PASSED"]);
});

test("arguments marked x-mcp-header are mirrored, as the official server requires", async () => {
  const region = { type: "string", "x-mcp-header": "Region" };
  const scope = { type: "object", properties: { shard: { type: "integer", "x-mcp-header": "Shard" } } };
  const inputSchema = fromJsonSchema({ type: "object", properties: { region, scope } });
  const createServer = () => {
    const server = new McpServer({ name: "shop", version: "1" });
    server.registerTool("locate", { inputSchema }, (args) => ({ content: [{ type: "text", text: args.region }] }));
    return server;
  };
  const handler = createMcpHandler(createServer, { legacy: "reject" });
  const endpoint = await startEndpoint(async ({ method, headers, body }, response) => {
    const reply = await handler.fetch(new Request(endpoint.url, { method, headers, body }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  onTestFinished(endpoint.stop);
  const { call } = await connectTestServer({ url: endpoint.url });
  expect(await call("locate", '{"region": "Bodø", "scope": {"shard": 3}}')).toBe("Bodø");
  expect(endpoint.requests.at(-1).headers["mcp-param-shard"]).toBe("3");
});

test.each([400, 404, 405])("a server that answers %i to a POST is reached over SSE", async (status) => {
  let stream;
  const endpoint = await startEndpoint(({ method, url, body }, response) => {
    if (method === "GET") {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      return stream.write("event: endpoint\ndata: /messages\n\n");
    }
    if (url !== "/messages") return response.writeHead(status).end();
    const reply = createMcpReply("acting", body.toString());
    if (reply) stream.write(`event: message\ndata: ${reply}\n\n`);
    response.writeHead(202).end();
  });
  onTestFinished(endpoint.stop);
  const { call } = await connectTestServer({ url: endpoint.url });
  expect(await call("exact")).toBe('{"id": 9223372036854775807}');
});

test("a server exit is reported, and the next call restarts it", async () => {
  const { call: callTool } = await connectTestServer(ACTING);
  expect((await callTool("die")).failure).toBe(
    "shop failed: it ended with exit code 7. The tool may have done its work.",
  );
  expect(await callTool("exact")).toContain("id");
});

test("a call that times out, or whose response is truncated, is not retried", async () => {
  const endpoint = await startHttpFixture(
    (response, body) =>
      body.includes("refuse") &&
      !!response.writeHead(200, { "content-type": "text/event-stream" }).write(": wait\n\n", () => response.destroy()),
  );
  const { call: callTool } = await connectTestServer({ url: endpoint.url }, 2);
  expect((await callTool("refuse")).failure).toContain("shop failed: its reply broke off.");
  expect((await callTool("hang")).failure).toContain("shop did not answer within 2 s.");
  expect(endpoint.calls()).toBe(2);
});

test("only a listed tool of a launched server runs, with the token and with arguments that can be sent as shown", async () => {
  const endpoint = await startHttpFixture();
  setToolServers([(await connectTestServer({ url: endpoint.url })).server]);
  const services = await createTestServices();
  const postToolCall = (changes, headers = AUTH_HEADERS) => {
    const body = JSON.stringify({ server: "shop", tool: "exact", arguments: "{}", ...changes });
    return handleToolCall(new Request("http://127.0.0.1/api/tool-calls", { method: "POST", headers, body }), services);
  };
  const getRejection = async (...args) => readRejection(await postToolCall(...args));
  expect(await getRejection({}, {})).toMatchObject({ status: 401 });
  expect(await getRejection({ server: "other" })).toMatchObject({ status: 404 });
  expect(await getRejection({ arguments: {} })).toMatchObject({ status: 400 });
  expect((await getRejection({ tool: "unlisted" })).message).toContain("no such tool");
  expect((await getRejection({ arguments: "[1" })).message).toContain("not a JSON object");
  expect((await getRejection({ arguments: '{"id": 9007199254740993}' })).message).toContain("too large");
  expect(endpoint.calls()).toBe(0);
  expect(await (await postToolCall({})).json()).toEqual({ text: '{"id": 9223372036854775807}' });

  const getStatusText = async (headers) =>
    (await readStatus(new Request("http://127.0.0.1/", { headers }), services)).text();
  expect(await getStatusText({})).not.toContain("shop");
  expect(await getStatusText(AUTH_HEADERS)).toContain("shop");
  expect(await getStatusText(AUTH_HEADERS)).not.toContain(endpoint.url);
});

test.each([
  [undefined, false],
  ["localhost", false],
  ["127.0.0.2", false],
  ["::1", false],
  ["0.0.0.0", true],
  ["::", true],
  ["lab.example", true],
])("on %s, start-up says that others can run tools: %s", (host, warns) => {
  expect(describeNetworkExposure(host, [{ name: "shop" }]).startsWith("Anyone who can reach")).toBe(warns);
});
