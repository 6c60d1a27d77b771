import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, vi } from "vitest";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { createRecordingReader } from "@/lib/core/traffic/recording-reader";
import { readSettings } from "@/lib/server/read-settings";
import { createEncoder } from "@/lib/server/recordings/encode-exchange";
import { handleDescribe, handleLines, handleStart } from "@/lib/server/recordings/handle-recordings";
import { createRecorder } from "@/lib/server/recordings/recorder";
import { serveRelay } from "@/lib/server/relay/serve-relay";
import { startEndpoint } from "./start-endpoint";
import { AUTH_HEADERS, createTemporaryDirectory, TOKEN } from "./test-services";

export const OWN_KEY = "own-key-H4sJ6fGc1XeU5aWo";
export const BODY = '{"model":"m", "n":12345678901234567890,"messages":[{"role":"user","content":"hé"}]}';

export const createApiRequest = (query = "", headers = AUTH_HEADERS) =>
  new Request(`http://app.invalid/?${query}`, { headers });

/** Another recorder on the same `settings` acts as a replica, or as the process after a restart. */
export const createTestRecorder = (settings) => createRecorder(settings, createEncoder(), createSimulator());

export async function downloadRecording(id, recorder) {
  const reader = createRecordingReader();
  const { body } = await handleLines(createApiRequest(), id, recorder);
  return { exchanges: await Array.fromAsync(reader.read(body.values())), omissions: reader.omissions };
}

/**
 * Starts a relay to a loopback upstream that calls `answer`. `endpoint` is "open", "keyed", "simulator", or an
 * `Upstream`-returning function, which makes it a command's recording.
 */
export async function setUpRelay(answer?, environment = {}, endpoint = "open") {
  vi.spyOn(console, "log").mockImplementation(() => undefined);
  const upstream = await startEndpoint(answer);
  const directory = createTemporaryDirectory();
  const url = `${upstream.url}/base`;
  const settings = readSettings({
    DEFERLAB_ACCESS_TOKEN: TOKEN,
    DEFERLAB_DATA_DIR: directory,
    DEFERLAB_ENDPOINTS: JSON.stringify([
      { id: "open", url },
      { id: "keyed", url, keyVariable: "OWN_KEY" },
    ]),
    OWN_KEY,
    ...environment,
  });
  if (!settings.ok) throw new Error(settings.error);
  const recorder = createTestRecorder(settings.value);
  const server = createServer((incoming, response) => serveRelay(incoming, response, recorder));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await Promise.all([upstream.stop(), recorder.flush(true)]);
  });
  const { id, basePaths } =
    typeof endpoint === "string"
      ? await (await handleStart(createApiRequest(`endpoint=${endpoint}`), recorder)).json()
      : (await recorder.start(endpoint(upstream.url), () => undefined)).value;
  const { port } = server.address() as AddressInfo;
  const startRequest = (path = "/v1/messages", headers = {}, method = "POST") =>
    request({ host: "127.0.0.1", port, path: basePaths.anthropic + path, method, headers }).on(
      "error",
      () => undefined,
    );
  async function openRequest(path?, body: string | Buffer = BODY, headers?, method?) {
    return (await once(startRequest(path, headers, method).end(body), "response"))[0];
  }
  async function sendRequest(...args: Parameters<typeof openRequest>) {
    const reply = await openRequest(...args);
    return { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) };
  }
  return {
    upstream,
    directory: join(directory, "recordings"),
    recorder,
    id,
    basePaths,
    base: basePaths.anthropic,
    origin: `http://127.0.0.1:${port}`,
    startRequest,
    openRequest,
    sendRequest,
    getRecordingInfo: async () => (await handleDescribe(createApiRequest(), id, recorder)).json(),
    waitForExchanges: (count) =>
      vi.waitFor(async () => {
        const { exchanges } = await downloadRecording(id, recorder);
        expect(exchanges).toHaveLength(count);
        return exchanges;
      }, 10_000),
  };
}
