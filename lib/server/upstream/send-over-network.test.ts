import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { callEndpoint } from "./call-endpoint";
import { findProxyUrl, sendOverNetwork } from "./send-over-network";

const CALL = { method: "POST", path: "/v1/messages", headers: { authorization: "Bearer the-key" }, body: "{}" };

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/^(https?|all|no)_proxy$/i.test(name)) vi.stubEnv(name, "");
});
afterEach(() => vi.unstubAllEnvs());

async function startTestServer(responseText) {
  const server = await startEndpoint((_, response) => response.end(responseText));
  onTestFinished(server.stop);
  return server;
}

/** Starts a proxy. The returned promise resolves to the first CONNECT request and its socket. */
async function startTunnel() {
  const proxy = createServer();
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("HTTPS_PROXY", `http://me:word@127.0.0.1:${proxy.address().port}`);
  const connectEvent = once(proxy, "connect");
  onTestFinished(async () => {
    (await connectEvent)[1].destroy();
    proxy.close();
  });
  return { connectEvent };
}

test("HTTP_PROXY carries a call, unless NO_PROXY names its host", async () => {
  const proxy = await startTestServer("proxy");
  vi.stubEnv("HTTP_PROXY", proxy.url);
  expect(await text((await sendOverNetwork("http://endpoint.invalid", CALL)).body)).toBe("proxy");
  expect([proxy.requests[0].url, String(proxy.requests[0].body)]).toEqual([
    "http://endpoint.invalid/v1/messages",
    "{}",
  ]);
  vi.stubEnv("NO_PROXY", "other.invalid endpoint.invalid");
  expect(findProxyUrl(new URL("http://endpoint.invalid"))).toBe("");
});

test("a loopback address never goes through a proxy", async () => {
  const [proxy, endpoint] = [await startTestServer("proxy"), await startTestServer("endpoint")];
  vi.stubEnv("ALL_PROXY", new URL(proxy.url).host);
  expect(await text((await sendOverNetwork(endpoint.url, CALL)).body)).toBe("endpoint");
  for (const host of [
    "localhost",
    "LOCALHOST.",
    "a.localhost",
    "127.1",
    "127.9.8.7",
    "0.0.0.0",
    "[::1]",
    "[::ffff:127.0.0.1]",
  ])
    expect(findProxyUrl(new URL(`https://${host}:8000`)), host).toBe("");
  for (const host of ["localhost.invalid", "127.0.0.1.invalid", "notlocalhost"])
    expect(findProxyUrl(new URL(`http://${host}`)), host).toBe(`${proxy.url}/`);
});

test("an unsupported proxy URL is an error that names the variable and no credential", async () => {
  vi.stubEnv("ALL_PROXY", "socks5://me:word@127.0.0.1:1080");
  const endpoint = { id: "a", name: "A", provider: "gateway", url: "https://endpoint.invalid" };
  for (const route of ["chat", "messages"])
    await expect(callEndpoint(endpoint, { route, body: "{}" })).rejects.toThrow(
      /^The proxy in HTTPS_PROXY or ALL_PROXY must be an http: or https: URL, but its scheme is "socks5"\. Change it, or .* NO_PROXY\.$/,
    );
});

test("HTTPS_PROXY is asked for a tunnel, and sees only TLS in it", async () => {
  const { connectEvent } = await startTunnel();
  const pendingResponse = sendOverNetwork("https://endpoint.invalid", CALL).catch((error) => error);
  const [request, socket] = await connectEvent;
  expect(request.url).toBe("endpoint.invalid:443");
  expect(request.headers["proxy-authorization"]).toBe(`Basic ${btoa("me:word")}`);
  expect(request.headers.authorization).toBeUndefined();
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  const TLS_HANDSHAKE = 22;
  expect((await once(socket, "data"))[0][0]).toBe(TLS_HANDSHAKE);
  socket.destroy();
  expect(await pendingResponse).toMatchObject({ code: "ECONNRESET" });
});

test("a call can be stopped while the proxy has yet to answer", async () => {
  const [{ connectEvent }, abortController] = [await startTunnel(), new AbortController()];
  const pendingResponse = sendOverNetwork("https://endpoint.invalid", {
    ...CALL,
    signal: abortController.signal,
  });
  await connectEvent;
  abortController.abort();
  await expect(pendingResponse).rejects.toMatchObject({ name: "AbortError" });
});
