import { pickMessagesHeaders } from "@/lib/core/surfaces/messages/messages-headers";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { HEADERS, LOCAL_MODEL_ID, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { getErrorMessage, ok } from "@/lib/core/util/result";
import { rejectWithoutToken } from "@/lib/server/http/access";
import type { Limiter } from "@/lib/server/http/create-limiter";
import { createErrorResponse, createFailureResponse, disableBuffering } from "@/lib/server/http/responses";
import { logMessage } from "@/lib/server/log";
import { findEndpoint } from "@/lib/server/read-settings";
import type { Services } from "@/lib/server/services";
import { callEndpoint } from "./call-endpoint";
import { POST_ROUTES, type EndpointCall } from "./send-through-sdk";
import { callSimulator } from "./simulator";

type Route = EndpointCall["route"];

function relayCall(
  request: Request,
  route: Route,
  limit: Limiter,
  send: (call: EndpointCall) => Promise<Response>,
): Promise<Response> {
  return limit(request, async (readBody) => {
    const body = route === "models" ? ok(undefined) : await readBody();
    if (!body.ok) return body.error;
    const affinity = request.headers.get(HEADERS.affinity) ?? undefined;
    const headers = pickMessagesHeaders(Object.fromEntries(request.headers));
    try {
      const reply = disableBuffering(
        await send({ route, body: body.value, affinity, headers, signal: request.signal }),
      );
      reply.headers.set(HEADERS.origin, "endpoint");
      return reply;
    } catch (error) {
      return createErrorResponse("endpoint_failed", getErrorMessage(error));
    }
  });
}

export async function handleProxy(
  request: Request,
  path: { endpoint: string; route: string },
  { settings, limit, simulator, localModel }: Services,
): Promise<Response> {
  const routes: readonly Route[] = request.method === "POST" ? POST_ROUTES : ["models"];
  const route = routes.find((candidate) => candidate === path.route);
  if (!route)
    return createErrorResponse("not_found", `The proxy takes POST on ${SURFACE_IDS.join(", ")}, and GET on models.`);
  if (path.endpoint === SIMULATOR_ID)
    return relayCall(request, route, limit.simulator, (call) =>
      callSimulator(simulator, call, request.headers.get(HEADERS.call)),
    );
  if (path.endpoint === LOCAL_MODEL_ID && localModel) {
    return (
      rejectWithoutToken(request, settings, "A call to the local model") ??
      relayCall(request, route, limit.live, (call) => callSimulator(localModel, call))
    );
  }

  const found = findEndpoint(path.endpoint, settings);
  if (!found.ok && found.error.type === "not_found") return createFailureResponse(found.error);
  const rejection = rejectWithoutToken(request, settings, "A live call");
  if (rejection) return rejection;
  if (!found.ok) return createFailureResponse(found.error);
  const endpoint = found.value;
  const start = performance.now();
  const response = await relayCall(request, route, limit.live, (call) => callEndpoint(endpoint, call));
  const outcome = request.signal.aborted
    ? "stopped"
    : `${response.status} from ${response.headers.get(HEADERS.origin)}`;
  logMessage(`${endpoint.id} ${route} ${outcome} ${Math.round(performance.now() - start)} ms`);
  return response;
}
