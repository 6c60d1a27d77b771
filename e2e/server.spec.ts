import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { createPausedStream, HELLO_REQUEST_BODY, postRequest, readNextChunk } from "./server-requests";
import { startApp } from "./start-app";

const KEY = "the-baseten-marker-key";
const AMBIENT = {
  OPENAI_API_KEY: "ambient-1",
  OPENAI_ADMIN_KEY: "ambient-2",
  OPENAI_ORG_ID: "ambient-3",
  OPENAI_PROJECT_ID: "ambient-4",
  OPENAI_CUSTOM_HEADERS: "Authorization: Bearer ambient-5\nUser-Agent: ambient-6\nX-Extra: ambient-7",
  OPENAI_LOG: "debug",
  ANTHROPIC_API_KEY: "ambient-8",
  ANTHROPIC_AUTH_TOKEN: "ambient-9",
  ANTHROPIC_CUSTOM_HEADERS: "Authorization: Bearer ambient-10\nanthropic-version: ambient-11\nX-Extra: ambient-12",
  ANTHROPIC_LOG: "debug",
};

let app, endpoint, handleRequest;
test.beforeAll(async () => {
  endpoint = await startEndpoint((request, response) => handleRequest(request, response));
  const ambientBaseUrls = { OPENAI_BASE_URL: `${endpoint.url}/ambient`, ANTHROPIC_BASE_URL: `${endpoint.url}/ambient` };
  app = await startApp({ ...AMBIENT, ...ambientBaseUrls, BASETEN_BASE_URL: endpoint.url, BASETEN_API_KEY: KEY });
});
test.beforeEach(() => {
  endpoint.requests.length = 0;
  handleRequest = (request, response) => response.end(request.body);
});
test.afterAll(() => Promise.all([app.stop(), endpoint.stop()]));

for (const [surface, path] of Object.entries(SURFACE_PATHS)) {
  const proxy = `/api/proxy/baseten/${surface}`;

  test(`${surface}: the body arrives byte for byte, with the key and nothing ambient`, async () => {
    const body = '{ "seed":18446744073709551615,\r\n\t"a": 1.50, "a": "\\u00e9 é 天气 😀 private-words" }\n';
    const reply = await postRequest(app, proxy, body);
    expect([reply.status, reply.headers.get("x-deferlab-origin"), await reply.text()]).toEqual([200, "endpoint", body]);
    const [{ url, headers, body: received }] = endpoint.requests;
    expect([url, headers.authorization, received]).toEqual([path, `Bearer ${KEY}`, Buffer.from(body)]);
    expect(headers["user-agent"]).toMatch(surface === "messages" ? /^Anthropic\/JS/ : /^OpenAI\/JS/);
    expect(JSON.stringify(headers)).not.toMatch(new RegExp(`ambient|x-api-key|unused|${app.token}`));
    await expect.poll(app.getOutput).toContain(`baseten ${surface} 200`);
    expect(app.getOutput()).not.toMatch(new RegExp(`private-words|${KEY}`));
  });

  test(`${surface}: nothing reaches the endpoint without the access token`, async () => {
    const local = { origin: app.url, "x-forwarded-for": "127.0.0.1", "x-forwarded-host": "localhost" };
    const misplaced = { authorization: `Bearer ${app.token}`, cookie: `x-deferlab-token=${app.token}` };
    for (const headers of [{}, local, misplaced, { "x-deferlab-token": app.token.slice(0, -1) }]) {
      const reply = await postRequest(app, proxy, "{}", { headers });
      expect([reply.status, (await reply.json()).error.type]).toEqual([401, "locked"]);
    }
    expect(endpoint.requests).toEqual([]);
  });

  test(`${surface}: events arrive as they are written, and Stop reaches the endpoint`, async () => {
    handleRequest = createPausedStream().answer;
    const stop = new AbortController();
    expect(await readNextChunk(await postRequest(app, proxy, "{}", { signal: stop.signal }))).toBe("data: first\n\n");
    stop.abort();
    await endpoint.requests[0].closed;
  });

  test(`${surface}: Stop reaches an endpoint that has not answered yet`, async () => {
    const stop = new AbortController();
    handleRequest = () => stop.abort();
    await expect(postRequest(app, proxy, "{}", { signal: stop.signal })).rejects.toThrow(/abort/);
    await endpoint.requests[0].closed;
  });
}

test("a body of 32 MB is relayed completely, and one byte more is rejected, declared or not", async () => {
  handleRequest = (request, response) => response.end(String(request.body.length));
  const limit = 32 * 1024 * 1024;
  expect(await (await postRequest(app, "/api/proxy/baseten/chat", Buffer.alloc(limit))).text()).toBe(String(limit));
  const over = new Blob([Buffer.alloc(limit + 1)]);
  for (const path of ["/api/proxy/baseten/chat", "/sim/v1/messages", "/api/links"]) {
    for (const body of [over, over.stream()]) {
      const reply = await postRequest(app, path, body, { duplex: "half" });
      expect([reply.status, (await reply.json()).error.message]).toEqual([413, expect.stringContaining("32 MB")]);
    }
  }
  expect(endpoint.requests).toHaveLength(1);
});

test("the proxy and /sim/v1 are one simulator, and need no token", async () => {
  const body = JSON.stringify({
    ...JSON.parse(HELLO_REQUEST_BODY),
    messages: [{ role: "user", content: "Hello. ".repeat(200) }],
  });
  const getCachedTokens = async (path) => {
    const reply = await postRequest(app, path, body, { headers: { "x-session-affinity": "one conversation" } });
    return (await reply.json()).usage.prompt_tokens_details.cached_tokens;
  };
  expect(await getCachedTokens("/api/proxy/simulator/chat")).toBe(0);
  expect(await getCachedTokens("/sim/v1/chat/completions")).toBeGreaterThan(0);
  const fetchModels = (path) => fetch(app.url + path).then((reply) => reply.json());
  expect((await fetchModels("/sim/v1/models")).data).toHaveLength(12);
  expect(await fetchModels("/api/proxy/simulator/models")).toEqual(await fetchModels("/sim/v1/models"));
});

test("no route grants CORS or sets a cookie", async () => {
  const headers = { origin: "https://other.example", "access-control-request-method": "POST" };
  for (const path of ["/api/proxy/baseten/models", "/api/links", "/api/status", "/sim/v1/models"]) {
    for (const method of ["OPTIONS", "GET"]) {
      const reply = await fetch(app.url + path, { method, headers });
      expect([...reply.headers.keys()].filter((name) => /^(access-control|set-cookie)/.test(name))).toEqual([]);
    }
  }
});

test("pages and scripts carry a policy without eval, and the health route answers", async () => {
  const [script] = /\/_next\/static\/[^"]+\.js/.exec(await (await fetch(app.url)).text());
  for (const path of ["/", script]) {
    const { headers } = await fetch(app.url + path);
    expect(headers.get("content-security-policy")).toMatch(/default-src 'self'.*frame-ancestors 'none'/);
    expect(headers.get("content-security-policy")).not.toContain("unsafe-eval");
    expect(headers.get("x-content-type-options")).toBe("nosniff");
  }
  expect(await (await fetch(`${app.url}/api/health`)).json()).toEqual({ status: "ok", store: "ok" });
});

test.describe("the launcher", () => {
  const createErrorLinePattern = (text) => new RegExp(`exited with 2: deferlab: [^\\n]*${text}[^\\n]*\\n$`);

  test("gives one line for a taken port, a bad setting or a missing file", async () => {
    await expect(startApp({ PORT: new URL(app.url).port })).rejects.toThrow(createErrorLinePattern("already in use"));
    await expect(startApp({ PORT: "http" })).rejects.toThrow(createErrorLinePattern("PORT must be a number"));
    await expect(startApp({ DEFERLAB_ACCESS_TOKEN: "short" })).rejects.toThrow(
      createErrorLinePattern("at least 16 characters"),
    );
    await expect(startApp({}, ["--prot", "1"])).rejects.toThrow(createErrorLinePattern("--prot"));
    await expect(startApp({}, ["chekc"])).rejects.toThrow(createErrorLinePattern("neither a command nor a file"));
    await expect(startApp({}, ["missing.json"])).rejects.toThrow(createErrorLinePattern("no such file"));
  });

  test("gives one line on an old Node", async () => {
    const versionOverride = "Object.defineProperty(process.versions,'node',{value:'24.11.0'})";
    const NODE_OPTIONS = `--import=data:text/javascript,${versionOverride}`;
    await expect(startApp({ NODE_OPTIONS })).rejects.toThrow(createErrorLinePattern("Node 26 or later"));
  });

  test("opens catalogs for token holders only, and keeps the operator's token out of its log", async () => {
    const directory = mkdtempSync(join(tmpdir(), "deferlab-"));
    const file = join(directory, "tools.json");
    const text = '[{"name": "ping", "description": "Ping a host.", "inputSchema": {"type": "object"}}]';
    writeFileSync(file, text);
    const opened = await startApp({ DEFERLAB_ACCESS_TOKEN: "the-operators-own-token" }, [file]);
    rmSync(directory, { recursive: true });
    const headers = { "x-deferlab-token": opened.token };
    const fetchJson = (path, init) => fetch(opened.url + path, init).then((reply) => reply.json());
    expect(await fetchJson("/api/catalogs", { headers })).toEqual([{ name: file, text }]);
    expect(await fetchJson("/api/status", { headers })).toHaveProperty("openedCatalogs");
    expect((await fetchJson("/api/catalogs")).error.type).toBe("locked");
    expect(await fetchJson("/api/status")).not.toHaveProperty("openedCatalogs");
    await opened.stop();
    expect(opened.getOutput()).not.toContain(opened.token);
  });

  test("lets a stream finish when it is told to stop, then exits with 0", async () => {
    const stream = createPausedStream();
    handleRequest = stream.answer;
    const stopping = await startApp({ BASETEN_BASE_URL: endpoint.url, BASETEN_API_KEY: KEY });
    const reply = await postRequest(stopping, "/api/proxy/baseten/chat", "{}");
    const exit = stopping.stop();
    await expect.poll(() => fetch(`${stopping.url}/api/health`).catch(() => "refused")).toBe("refused");
    stream.finish();
    expect(await reply.text()).toBe("data: first\n\ndata: last\n\n");
    expect(await exit).toBe(0);
  });
});

test("a page's inline scripts carry a nonce of its own response, and no others may run", async () => {
  const nonces = [];
  for (const path of ["/", "/", "/compare", "/s/any", "/nowhere"]) {
    const page = await fetch(app.url + path);
    const [, nonce] = /script-src 'self' 'nonce-([^']+)';/.exec(page.headers.get("content-security-policy"));
    const inline = (await page.text()).match(/<script(?![^>]* src=)[^>]*>/g);
    expect(inline.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
    nonces.push(nonce);
  }
  expect(new Set(nonces).size).toBe(nonces.length);
});

test("a conversation keeps its cache hits when it grows onto the simulator's other thread", async () => {
  const messages = [{ role: "user", content: "Some words. ".repeat(500) }];
  const getCachedTokens = async (padding) => {
    const body = JSON.stringify({ model: "zai-org/GLM-5.3", messages }).padEnd(padding);
    const headers = { authorization: "Bearer growing" };
    const reply = await fetch(`${app.url}/sim/v1/chat/completions`, { method: "POST", body, headers });
    return (await reply.json()).usage.prompt_tokens_details.cached_tokens;
  };
  expect(await getCachedTokens(0)).toBe(0);
  expect(await getCachedTokens(1e6)).toBeGreaterThan(1000);
});
