import { Readable } from "node:stream";
import { BaseAnthropic } from "@anthropic-ai/sdk";
import { Models } from "@anthropic-ai/sdk/resources/models";
import { VERSION as ANTHROPIC_VERSION } from "@anthropic-ai/sdk/version";
import OpenAI from "openai";
import { VERSION as OPENAI_VERSION } from "openai/version";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { SIMULATOR_ID } from "@/lib/core/providers/provider";
import { getProvider } from "@/lib/core/providers/providers";
import {
  ALL_BETAS,
  buildMessagesHeaders,
  getRequiredBetas,
  type MessagesHeaders,
} from "@/lib/core/surfaces/messages/messages-headers";
import { COUNT_PATHS, SURFACE_PATHS } from "@/lib/core/surfaces/surface-ids";
import { HEADERS } from "@/lib/core/transport/endpoints";
import { SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { readLimited } from "@/lib/server/http/read-body";
import type { Endpoint } from "@/lib/server/read-settings";
import { TransportError, type Transport, type TransportResponse } from "./send-over-network";
import { decodeResponse, sendUpstream } from "./send-upstream";

const PATHS = { ...SURFACE_PATHS, "messages-tokens": COUNT_PATHS.messages, "responses-tokens": COUNT_PATHS.responses };
export const POST_ROUTES = Object.keys(PATHS) as (keyof typeof PATHS)[];

export interface EndpointCall {
  route: keyof typeof PATHS | "models";
  body?: string | Uint8Array<ArrayBuffer>;
  affinity?: string;
  headers?: MessagesHeaders;
  signal?: AbortSignal;
}

function getCallBetas({ id, provider }: Endpoint, { body }: EndpointCall): readonly string[] {
  // The simulator accepts every beta, which avoids parsing an unauthenticated body on the main thread.
  if (id === SIMULATOR_ID) return ALL_BETAS;
  return getProvider(provider).readsBetas && body ? getRequiredBetas(tryParseJson(Buffer.from(body).toString())) : [];
}

/**
 * Builds the complete set of outgoing headers. Those that the SDKs add from the environment, such as `OPENAI_ORG_ID`,
 * are dropped.
 */
function buildRequestHeaders(endpoint: Endpoint, call: EndpointCall, anthropicSdk: boolean): Record<string, string> {
  const headers: Record<string, string> = {
    accept: "application/json",
    "accept-encoding": "identity",
    "user-agent": anthropicSdk ? `Anthropic/JS ${ANTHROPIC_VERSION}` : `OpenAI/JS ${OPENAI_VERSION}`,
  };
  if (anthropicSdk) Object.assign(headers, buildMessagesHeaders(getCallBetas(endpoint, call), call.headers));
  if (call.route !== "models") headers["content-type"] = "application/json";
  if (call.affinity) headers[HEADERS.affinity] = call.affinity;
  return headers;
}

/** Truncates a model list whose pagination never ends. */
const MAX_MODELS = 5000;

async function toModelListResponse({ body }: TransportResponse): Promise<Response> {
  const bytes = await readLimited(body);
  if (!bytes) throw new TransportError(`The model list is over ${SIZE_LIMIT_LABEL}.`);
  return new Response(bytes, { headers: { "content-type": "application/json" } });
}

/** Returns the endpoint's response with its body unread, whatever the status. Rejects only if no response arrives. */
export async function sendThroughSdk(
  endpoint: Endpoint,
  call: EndpointCall,
  transport: Transport,
): Promise<TransportResponse> {
  const { route, body, signal } = call;
  const anthropicSdk =
    route.startsWith("messages") || (route === "models" && getProvider(endpoint.provider).surfaces?.[0] === "messages");
  const headers = buildRequestHeaders(endpoint, call, anthropicSdk);
  const paged = anthropicSdk && route === "models";
  let received: TransportResponse | undefined;
  const options = {
    baseURL: endpoint.url,
    // Without one, the SDKs look for credentials of their own. It is never sent.
    apiKey: "unused",
    maxRetries: 0,
    // `OPENAI_LOG` and `ANTHROPIC_LOG` would print bodies.
    logLevel: "off",
    async fetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
      const path = String(url).slice(endpoint.url.length);
      const request = { method: init?.method ?? "GET", path, headers, body, signal };
      const reply = await sendUpstream(endpoint, request, transport);
      received = endpoint.key ? reply : decodeResponse(reply);
      if (paged && received.status === 200) return toModelListResponse(received);
      // The SDKs consume an error body and throw, so they receive an empty 200 response instead.
      return new Response(null);
    },
  } as const;
  const client = anthropicSdk
    ? new BaseAnthropic({ ...options, authToken: null, openTelemetry: false })
    : new OpenAI(options);
  if (paged && client instanceof BaseAnthropic) {
    const data: unknown[] = [];
    try {
      for await (const model of new Models(client).list()) if (data.push(model) === MAX_MODELS) break;
    } catch (error) {
      // The SDK fails to parse the empty 200 response that replaces an error response.
      if (!received || received.status === 200) throw error;
    }
    if (received?.status === 200)
      received = { ...received, body: Readable.from([Buffer.from(JSON.stringify({ data }))]) };
  } else {
    // `post` sends the body as it is; the typed `create` would parse it and round big integers.
    const request = route === "models" ? client.get("/v1/models") : client.post(PATHS[route], { body, headers });
    await request.asResponse();
  }
  if (!received) throw new Error("The SDK sent no request.");
  return received;
}
