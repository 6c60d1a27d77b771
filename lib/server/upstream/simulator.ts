import { Readable } from "node:stream";
import { DEFAULT_PROVIDER } from "@/lib/core/providers/providers";
import { HEADERS, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { getErrorMessage, ok } from "@/lib/core/util/result";
import { decompressBody } from "@/lib/server/http/content-encoding";
import { readLimited } from "@/lib/server/http/read-body";
import { createErrorResponse, disableBuffering } from "@/lib/server/http/responses";
import type { Endpoint } from "@/lib/server/read-settings";
import type { Services } from "@/lib/server/services";
import { callEndpoint } from "./call-endpoint";
import { TransportError, type Transport } from "./send-over-network";
import type { EndpointCall } from "./send-through-sdk";

export const SIMULATOR_ENDPOINT: Endpoint = {
  id: SIMULATOR_ID,
  name: "The simulator",
  provider: DEFAULT_PROVIDER,
  url: "http://simulator.invalid",
};

export function createSimulatorTransport(simulator: typeof fetch, chosenCall?: string | null): Transport {
  return async (url, { method, path, headers, body, signal }) => {
    const content = body instanceof Readable ? await readLimited(body) : (body ?? "");
    if (content === undefined) throw new TransportError(`The request body is over ${SIZE_LIMIT_LABEL}.`);
    const reply = await simulator(url + path, {
      method,
      signal,
      headers: { ...(headers as Record<string, string>), ...(chosenCall && { [HEADERS.call]: chosenCall }) },
      body: method !== "POST" ? undefined : typeof content === "string" ? content : decompressBody(content, headers),
    }).catch((error: unknown) => Promise.reject(new TransportError(getErrorMessage(error))));
    return { status: reply.status, headers: Object.fromEntries(reply.headers), body: Readable.from(reply.body ?? []) };
  };
}

/** Uses the same code path as a live call, with `simulator` as the transport. */
export function callSimulator(
  simulator: typeof fetch,
  call: EndpointCall,
  chosenCall?: string | null,
): Promise<Response> {
  return callEndpoint(SIMULATOR_ENDPOINT, call, createSimulatorTransport(simulator, chosenCall));
}

export function handleSimulator(request: Request, { limit, simulator }: Services): Promise<Response> {
  return limit.simulator(request, async (readBody) => {
    const { method, headers } = request;
    const body = method === "POST" ? await readBody() : ok(undefined);
    if (!body.ok) return body.error;
    const url = request.url.replace("/sim/v1/", "/v1/");
    return simulator(url, { method, headers, body: body.value }).then(disableBuffering, (error: unknown) =>
      createErrorResponse("endpoint_failed", getErrorMessage(error)),
    );
  });
}
