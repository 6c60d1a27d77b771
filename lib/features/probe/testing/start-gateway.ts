import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";

/**
 * Starts a loopback gateway in front of the simulator. `rewrite` returns a new request body, or a `Response` to send
 * instead.
 */
export function startGateway(rewrite: (body: string) => string | Response | Promise<string>) {
  const simulator = createSimulator();
  return startEndpoint(async ({ method, url, body }, response) => {
    const sent = method === "POST" ? await rewrite(body.toString()) : undefined;
    const reply =
      sent instanceof Response ? sent : await simulator(`http://simulator.invalid${url}`, { method, body: sent });
    response.writeHead(reply.status, { "content-type": "application/json" }).end(await reply.text());
  });
}

export const stripDeferLoading = (body: string): string =>
  JSON.stringify(JSON.parse(body), (key, value) => (key === "defer_loading" ? undefined : value));
