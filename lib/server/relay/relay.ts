import { RELAY_PREFIX } from "@/lib/core/transport/endpoints";
import { createErrorResponse, createJsonResponse } from "@/lib/server/http/responses";
import { explainStoreFailure, type Recorder } from "@/lib/server/recordings/recorder";
import { sendOverNetwork } from "@/lib/server/upstream/send-over-network";
import { createSimulatorTransport } from "@/lib/server/upstream/simulator";
import { rejectRequest, relayExchange, type RelayRequest } from "./relay-exchange";

const TARGET_PATTERN = new RegExp(`^${RELAY_PREFIX}(?:([0-9a-f]{32})|@([a-z-]+))(/[^?]*)?(\\?.*)?$`);
const DOT_SEGMENT = /(^|[/\\]|%2f|%5c)(\.|%2e){2}($|[/\\;]|%2f|%5c)/i;
/** A limiter picks the quota from the request. All relayed calls share one quota, so they use this placeholder. */
const PLACEHOLDER_REQUEST = new Request("http://relay.invalid");

/** Removes the secret from the start of the header `name`. The rest of its value, if any, is the agent's own. */
function extractHeaderSecret(request: RelayRequest, name: string): [secret: string | undefined, rest: RelayRequest] {
  const { [name]: value, ...headers } = request.headers;
  const [, secret, ownValue] = /^([0-9a-f]{32})(.+)?$/.exec(String(value)) ?? [];
  return [secret, { ...request, headers: ownValue ? { ...headers, [name]: ownValue } : headers }];
}

export async function relayRequest(request: RelayRequest, recorder: Recorder): Promise<void> {
  const [, pathSecret, headerName, path = "/", query = ""] = TARGET_PATTERN.exec(request.target) ?? [];
  const [secret, incoming] = headerName ? extractHeaderSecret(request, headerName) : [pathSecret, request];
  const { method, headers } = incoming;
  let recording;
  try {
    recording = secret && recorder.settings.accessToken ? await recorder.find(secret) : undefined;
  } catch (error) {
    const message = explainStoreFailure(error, recorder.settings);
    return rejectRequest(incoming, createErrorResponse("store_unavailable", message));
  }
  if (!secret || !recording) {
    const message = "No recording has this base URL, or it has stopped. Start one on Deferlab's Record page.";
    return rejectRequest(incoming, createErrorResponse("not_found", message));
  }
  // On a 426 response, Codex falls back to HTTP.
  if (/websocket/i.test(String(headers.upgrade))) {
    const error = { type: "use_http", message: "Deferlab records HTTP, not WebSockets." };
    return rejectRequest(incoming, createJsonResponse({ error }, 426));
  }
  if (DOT_SEGMENT.test(path))
    return rejectRequest(incoming, createErrorResponse("bad_request", "A path may not hold /../."));

  const { upstream, metadata, writer } = recording;
  const isSimulated = upstream.url === undefined;
  const transport = isSimulated ? createSimulatorTransport(recorder.simulator) : sendOverNetwork;
  const secrets = upstream.key ? [secret, upstream.key] : [secret];
  const route = { upstream, transport, path, query, secrets };
  await writer.waitForCapacity();
  // Limits apply to a shared server's users. A command's agent is run by the operator, so it is exempt.
  if (metadata.command) return writer.record(relayExchange(incoming, route));
  const limit = recorder.limit[isSimulated ? "simulator" : "live"];
  const rejection = await limit(PLACEHOLDER_REQUEST, async (_, reserveBytes) => {
    await writer.record(relayExchange(incoming, route, reserveBytes));
    return new Response(null);
  });
  if (rejection.ok) return;
  const skipped = { method, path, query, secrets, request: { headers }, rejectedWith: rejection.status };
  await Promise.all([writer.record(skipped), rejectRequest(incoming, rejection)]);
}
