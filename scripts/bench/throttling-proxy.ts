import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

export interface NetworkProfile {
  bitsPerSecond: number;
  roundTripMilliseconds: number;
}

export const SLOW_NETWORK: NetworkProfile = { bitsPerSecond: 4e6, roundTripMilliseconds: 80 };

const PACKET_BYTES = 1460;

/**
 * Starts a loopback proxy to `url` with the bandwidth and latency of `profile`. The browser's throttling would not
 * apply to the worker. Connections share the download bandwidth packet by packet, and each takes a round trip to open.
 * Uploads are only delayed.
 */
export async function startThrottlingProxy(
  url: string,
  profile: NetworkProfile,
): Promise<{ url: string; stop(): void }> {
  const oneWayMilliseconds = profile.roundTripMilliseconds / 2;
  const queues = new Map<Socket, Buffer>();
  let [quotaBytes, lastTickTime] = [0, performance.now()];
  const timer = setInterval(() => {
    const now = performance.now();
    quotaBytes = queues.size === 0 ? 0 : quotaBytes + ((now - lastTickTime) * profile.bitsPerSecond) / 8000;
    lastTickTime = now;
    // Round robin: a connection that is reinserted into `queues` is visited again after the others.
    for (const [browser, pendingBytes] of queues) {
      if (quotaBytes <= 0) break;
      const packet = pendingBytes.subarray(0, PACKET_BYTES);
      quotaBytes -= packet.length;
      setTimeout(() => browser.write(packet), oneWayMilliseconds);
      queues.delete(browser);
      if (pendingBytes.length > packet.length) queues.set(browser, pendingBytes.subarray(packet.length));
    }
  }, 2);
  const server = createServer({ noDelay: true }, (browser) => {
    const app = connect({ host: "127.0.0.1", port: Number(new URL(url).port), noDelay: true });
    const opened = new Promise((resolve) => setTimeout(resolve, profile.roundTripMilliseconds));
    browser.on("data", (data) => void opened.then(() => setTimeout(() => app.write(data), oneWayMilliseconds)));
    app.on("data", (data: Buffer) =>
      queues.set(browser, Buffer.concat([queues.get(browser) ?? Buffer.alloc(0), data])),
    );
    browser.on("close", () => (queues.delete(browser), app.destroy()));
    for (const socket of [browser, app]) socket.on("error", () => browser.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop() {
      clearInterval(timer);
      server.close();
    },
  };
}
