import type { JsonObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { buildPrompt } from "@/lib/core/prompt/build-prompt";
import { loadCounter } from "@/lib/core/prompt/counter";
import { getProvider } from "@/lib/core/providers/providers";
import type { Target } from "@/lib/core/providers/target";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { COUNT_PATHS, SURFACE_IDS, SURFACE_PATHS, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { HEADERS } from "@/lib/core/transport/endpoints";
import { chatDialect } from "./chat-dialect";
import { checkRequest } from "./check-request";
import { createBodyReader } from "./create-body-reader";
import { createCompletion, type AsyncPrefixCache, type ValidatedRequest } from "./create-completion";
import { createPrefixCache } from "./create-prefix-cache";
import {
  readFetchArguments,
  RejectionError,
  toRejection,
  type Generation,
  type RequestRejection,
  type ServerDialect,
} from "./dialect";
import { messagesDialect } from "./messages-dialect";
import { responsesDialect } from "./responses-dialect";
import { listModels, resolveServedModel } from "./served-models";
import { writeStream } from "./write-stream";

/** The models behind a simulated server. Each method throws a `RejectionError` to reject the request. */
export interface ModelBackend {
  /** The body of `GET /v1/models`. */
  listModels(signal: AbortSignal): JsonObject | Promise<JsonObject>;
  resolveTarget(slug: string, surface: SurfaceId, signal: AbortSignal): Promise<Target>;
  generate(request: ValidatedRequest & { signal: AbortSignal }, cache: AsyncPrefixCache): Generation;
}

/** Serves the built-in table's models with the scripted model. */
const SCRIPTED_BACKEND: ModelBackend = {
  listModels,
  async resolveTarget(slug, surface) {
    const served = await resolveServedModel(slug, surface);
    if (!served.ok) throw new RejectionError(404, served.error);
    return served.value;
  },
  async *generate(request, cache) {
    const completion = await createCompletion(request, cache);
    if (!completion.ok) throw new RejectionError(400, completion.error);
    return completion.value;
  },
};

const DIALECTS: Record<SurfaceId, ServerDialect> = {
  chat: chatDialect,
  messages: messagesDialect,
  responses: responsesDialect,
};
const MODELS_PATH = "/v1/models";

function createJsonResponse(body: JsonObject, status = 200): Response {
  return new Response(toCompactJson(body), { status, headers: { "content-type": "application/json" } });
}

function rejectRequest(surface: SurfaceId, status: RequestRejection["status"], message: string): Response {
  return createJsonResponse(DIALECTS[surface].writeError({ status, message }), status);
}

function getSessionKey(headers: Headers): string {
  const key = headers.get("authorization")?.replace(/^Bearer /i, "") ?? headers.get("x-api-key");
  return headers.has(HEADERS.affinity) ? `affinity ${headers.get(HEADERS.affinity)}` : `key ${key}`;
}

async function handleTokenCount(view: RequestView, target: Target): Promise<Response> {
  const { name, countsOn } = getProvider(target.provider);
  if (countsOn !== view.surface) return rejectRequest(view.surface, 404, `${name} has no endpoint that counts tokens.`);
  const { total } = buildPrompt(view, await loadCounter(target.family), target);
  return createJsonResponse({
    object: countsOn === "responses" ? "response.input_tokens" : undefined,
    input_tokens: total,
  });
}

/**
 * Creates a `fetch` that simulates Baseten, Anthropic or OpenAI, selected by model slug, with the models of
 * `backend`. It accepts any host and API key.
 */
export function createSimulator(
  cache: AsyncPrefixCache = createPrefixCache(),
  backend = SCRIPTED_BACKEND,
): typeof fetch {
  const readBody = createBodyReader();

  async function handleRequest(
    surface: SurfaceId,
    request: Request,
    bytes: Uint8Array,
    isCountRequest: boolean,
  ): Promise<Response> {
    const dialect = DIALECTS[surface];
    const parsedBody = readBody(surface, bytes);
    if (!parsedBody.ok) return rejectRequest(surface, 400, parsedBody.error);
    const { view, body } = parsedBody.value;
    // A token count request has no output cap.
    const problem = checkRequest(isCountRequest ? { ...view, outputCap: 1 } : view, body, dialect, request.headers);
    if (problem) return rejectRequest(surface, 400, problem);
    const target = await backend.resolveTarget(view.model ?? "", surface, request.signal);
    if (isCountRequest) return handleTokenCount(view, target);

    const [session, chosen] = [getSessionKey(request.headers), request.headers.get(HEADERS.call)];
    const generation = backend.generate({ view, body, target, session, chosen, signal: request.signal }, cache);
    // The response starts after the first delta, so that an earlier failure has an error status.
    let next = await generation.next();
    while (!view.stream && !next.done) next = await generation.next();
    request.signal.throwIfAborted();
    if (!view.stream) return createJsonResponse(dialect.writeReply(next.value, body));
    const events = writeStream(dialect, body, next, generation);
    const stream = new ReadableStream<string>({
      async pull(controller) {
        const { done, value } = await events.next();
        // `request` must stay reachable: once it is garbage collected, its signal no longer follows the caller's.
        request.signal.throwIfAborted();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    });
    const headers = { "content-type": "text/event-stream" };
    return new Response(stream.pipeThrough(new TextEncoderStream()), { headers });
  }

  return async (input, init) => {
    const { request, bytes } = await readFetchArguments(input, init);
    request.signal.throwIfAborted();
    const { pathname } = new URL(request.url);
    const countSurface = SURFACE_IDS.find((id) => id !== "chat" && pathname.endsWith(COUNT_PATHS[id]));
    const surface = countSurface ?? SURFACE_IDS.find((id) => pathname.endsWith(SURFACE_PATHS[id]));
    if (!surface && !pathname.endsWith(MODELS_PATH)) {
      const paths = [...Object.values(SURFACE_PATHS), ...Object.values(COUNT_PATHS), MODELS_PATH].join(", ");
      return rejectRequest("chat", 404, `There is nothing at ${pathname}. The simulator serves ${paths}.`);
    }
    const method = surface ? "POST" : "GET";
    if (request.method !== method) return rejectRequest(surface ?? "chat", 405, `${pathname} takes ${method}.`);
    try {
      return surface
        ? await handleRequest(surface, request, bytes, countSurface !== undefined)
        : createJsonResponse(await backend.listModels(request.signal));
    } catch (error) {
      request.signal.throwIfAborted();
      const { status, message } = toRejection(error);
      return rejectRequest(surface ?? "chat", status, message);
    }
  };
}
