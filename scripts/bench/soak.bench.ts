import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { startApp } from "@/e2e/start-app";
import { HEADERS, type CreatedLink } from "@/lib/core/transport/endpoints";
import { createRandomId } from "@/lib/core/util/ids";
import { LIMITS } from "@/lib/core/util/limits";
import { formatBytes, formatCount } from "@/lib/core/util/numbers";
import { getErrorMessage } from "@/lib/core/util/result";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { buildDeferredRequest, computePercentile, NO_RATE_LIMITS, type Benchmark } from "./benchmark";

const CLIENT_COUNT = 50;
const DURATION_SECONDS = 60;
const MAX_ROUNDS = 5000;
const LIVE_PROXY_PATH = "/api/proxy/baseten/chat";

function getResidentBytes(pid: number): number {
  return 1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" }));
}

export const benchmark: Benchmark = async ({ createTools, reportResult }) => {
  // The mock endpoint echoes the request's first word: as a complete body, as a stream, or as a stream that never ends.
  let openCallCount = 0;
  const endpoint = await startEndpoint(async ({ body, closed }, response) => {
    endpoint.requests.length = 0;
    openCallCount++;
    void closed.then(() => openCallCount--);
    const [marker, kind] = body.toString("utf8", 0, 64).split(" ");
    if (kind === "whole") return response.end(marker);
    response.writeHead(200, { "content-type": "text/event-stream" }).write(marker);
    if (kind === "stream") response.end(await sleep(20, marker));
  });
  const app = await startApp({
    BASETEN_BASE_URL: endpoint.url,
    BASETEN_API_KEY: "a-key-for-the-benchmark",
    DEFERLAB_LIMITS: NO_RATE_LIMITS,
  });
  const catalog = createTools(100);
  const oversized = new Blob([Buffer.alloc(LIMITS.textBytes + 1)]);

  async function sendRequest(
    path: string,
    body?: BodyInit,
    status = 200,
    signal = AbortSignal.timeout(30_000),
  ): Promise<Response> {
    const init = { method: body ? "POST" : "GET", body, signal, duplex: "half" };
    const reply = await fetch(app.url + path, { ...init, headers: { [HEADERS.token]: app.token } });
    if (reply.status !== status) throw new Error(`Received status ${reply.status}; expected ${status}.`);
    return reply;
  }
  async function expectText(reply: Promise<Response>, text: string): Promise<void> {
    if (!(await (await reply).text()).includes(text))
      throw new Error("The response body does not contain the expected text.");
  }

  const commonActions = Object.entries<(marker: string) => Promise<unknown>>({
    live: (marker) => expectText(sendRequest(LIVE_PROXY_PATH, `${marker} whole`.padEnd(100_000)), marker),
    "live stream": (marker) =>
      expectText(sendRequest(LIVE_PROXY_PATH, `${marker} stream`.padEnd(100_000)), marker + marker),
    simulator: (marker) =>
      expectText(sendRequest("/api/proxy/simulator/chat", buildDeferredRequest(catalog, `Merge ${marker}`)), marker),
    "simulator stream": (marker) =>
      expectText(sendRequest("/sim/v1/chat/completions", buildDeferredRequest(catalog, marker, true)), "[DONE]"),
    async "stopped stream"(marker) {
      const reader = (await sendRequest(LIVE_PROXY_PATH, `${marker} endless`)).body?.getReader();
      await reader?.read();
      await reader?.cancel();
    },
    async "client that leaves at any moment"(marker) {
      const abortSignal = AbortSignal.timeout(Math.ceil(Math.random() * 200));
      await expectText(
        sendRequest(LIVE_PROXY_PATH, `${marker} endless`.padEnd(100_000), 200, abortSignal),
        marker,
      ).catch((error) => {
        if (!abortSignal.aborted) throw error;
      });
    },
    async "short link"(marker) {
      const { id } = (await (await sendRequest("/api/links?expiresIn=60", marker, 201)).json()) as CreatedLink;
      await expectText(sendRequest(`/api/links/${id}`), marker);
    },
  });
  const rareActions = Object.entries<(marker: string) => Promise<unknown>>({
    oversized: () => expectText(sendRequest(LIVE_PROXY_PATH, oversized, 413), "too_large"),
    "oversized, undeclared": () => expectText(sendRequest(LIVE_PROXY_PATH, oversized.stream(), 413), "too_large"),
  });

  const end = performance.now() + DURATION_SECONDS * 1000;
  const failures = new Map<string, number>();
  let rounds = 0;
  const clients = Array.from({ length: CLIENT_COUNT }, async () => {
    for (let clientRound = 0; clientRound < MAX_ROUNDS && performance.now() < end; clientRound++) {
      const round = rounds++;
      const actions = round % 101 === 100 ? rareActions : commonActions;
      const [name, action] = actions[round % actions.length] ?? [];
      await action?.(`mark${createRandomId(12)}z`).catch((error) => {
        const failure = `${name}: ${getErrorMessage(error)}`;
        failures.set(failure, (failures.get(failure) ?? 0) + 1);
      });
    }
  });
  const memory: number[] = [];
  while (performance.now() < end) memory.push(await sleep(1000).then(() => getResidentBytes(app.pid)));
  await Promise.all(clients);
  await sleep(1000);

  const logged = app.getOutput().match(/^.*(⨯|Error|Warning).*$/gm) ?? [];
  const problems = [...failures].map(([what, count]) => `${what} × ${count}`).concat([...new Set(logged)]);
  const what = `${CLIENT_COUNT} clients for ${DURATION_SECONDS} s, ${formatCount(rounds)} rounds: wrong statuses, mixed-up replies, logged errors`;
  reportResult({ what, value: problems.join("; ") || "none", target: "none", met: problems.length === 0 });
  reportResult({
    what: "Calls left open at the endpoint",
    value: String(openCallCount),
    target: "0",
    met: openCallCount === 0,
  });
  const quarter = Math.floor(memory.length / 4);
  const medians = [0, 1, 2, 3].map((index) =>
    computePercentile(memory.slice(index * quarter, (index + 1) * quarter), 0.5),
  );
  reportResult({
    what: "Server memory, median of each quarter",
    value: medians.map(formatBytes).join(", "),
    target: "last within 15% of the two before",
    met: (medians[3] ?? NaN) <= 1.15 * Math.max(...medians.slice(1, 3)),
  });
  await Promise.all([app.stop(), endpoint.stop()]);
};
