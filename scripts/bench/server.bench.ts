import { once } from "node:events";
import { Agent, request, type IncomingMessage } from "node:http";
import { startApp } from "@/e2e/start-app";
import { SURFACE_IDS, SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { HEADERS } from "@/lib/core/transport/endpoints";
import { formatBytes, formatCount, formatDuration } from "@/lib/core/util/numbers";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { buildDeferredRequest, computePercentile, NO_RATE_LIMITS, type Benchmark } from "./benchmark";

const WARM_UP_ROUNDS = 50;
const ROUNDS = 300;

export const benchmark: Benchmark = async ({ sizes, createTools, reportResult }) => {
  const endpoint = await startEndpoint((_, response) => {
    endpoint.requests.length = 0;
    response.end("{}");
  });
  const app = await startApp({
    BASETEN_BASE_URL: endpoint.url,
    BASETEN_API_KEY: "a-key-for-the-benchmark",
    DEFERLAB_LIMITS: NO_RATE_LIMITS,
  });
  const agent = new Agent({ keepAlive: true });

  async function measureTimeToFirstByte(url: string, body: Buffer): Promise<number> {
    const start = performance.now();
    const sent = request(url, { method: "POST", agent, headers: { [HEADERS.token]: app.token } }).end(body);
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    const elapsed = performance.now() - start;
    await once(response.resume(), "end");
    if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}.`);
    return elapsed;
  }

  /** Direct and proxied calls alternate, so that system load affects both equally. */
  async function measureProxyOverhead(
    surface: (typeof SURFACE_IDS)[number],
    body: Buffer,
    rounds: number,
  ): Promise<number> {
    const direct: number[] = [];
    const relayed: number[] = [];
    for (let round = 0; round < rounds; round++) {
      direct.push(await measureTimeToFirstByte(endpoint.url + SURFACE_PATHS[surface], body));
      relayed.push(await measureTimeToFirstByte(`${app.url}/api/proxy/baseten/${surface}`, body));
    }
    return computePercentile(relayed, 0.5) - computePercentile(direct, 0.5);
  }

  const hundredKilobytes = Buffer.from(buildDeferredRequest([], "Hello").padEnd(100_000));
  for (const surface of SURFACE_IDS) {
    await measureProxyOverhead(surface, hundredKilobytes, WARM_UP_ROUNDS);
    const added = await measureProxyOverhead(surface, hundredKilobytes, ROUNDS);
    const what = `Proxy, added to the median first byte, 100 kB on ${surface}`;
    reportResult({ what, value: formatDuration(added), target: "5 ms", met: added <= 5 });
  }

  for (const size of sizes) {
    const catalog = createTools(size);
    const bodies = [0, 1, 2, 3, 4, 5].map((round) =>
      Buffer.from(buildDeferredRequest(catalog, `Merge pull request ${round}`)),
    );
    const [first = Buffer.alloc(0), ...remainingBodies] = bodies;
    const label = `${formatCount(size)} tools (${formatBytes(first.length)})`;
    reportResult({
      what: `Proxy, added, ${label}`,
      value: formatDuration(await measureProxyOverhead("chat", first, 15)),
    });
    const simulator = `${app.url}/api/proxy/simulator/chat`;
    const cold = await measureTimeToFirstByte(simulator, first);
    const warm: number[] = [];
    for (const body of remainingBodies) warm.push(await measureTimeToFirstByte(simulator, body));
    const value = `${formatDuration(cold)}, then ${formatDuration(computePercentile(warm, 0.5))}`;
    reportResult({ what: `Simulator through the proxy, ${label}`, value });
  }
  agent.destroy();
  await Promise.all([app.stop(), endpoint.stop()]);
};
