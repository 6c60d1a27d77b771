import { Readable } from "node:stream";
import { SIMULATOR_ID, type RecordingInfo } from "@/lib/core/transport/endpoints";
import { rejectWithoutToken } from "@/lib/server/http/access";
import {
  createErrorResponse,
  createFailureResponse,
  createJsonResponse,
  LOCAL_RESPONSE_HEADERS,
} from "@/lib/server/http/responses";
import { resolveEndpointUpstream } from "@/lib/server/relay/upstream";
import { explainStoreFailure, type Recorder } from "./recorder";

const MAX_LISTED_RECORDINGS = 100;

async function runWithAccessCheck(
  request: Request,
  { settings }: Recorder,
  work: (query: URLSearchParams) => Promise<Response>,
): Promise<Response> {
  return (
    rejectWithoutToken(request, settings, "Recording") ??
    work(new URL(request.url).searchParams).catch((error: unknown) =>
      createErrorResponse("store_unavailable", explainStoreFailure(error, settings)),
    )
  );
}

function createInfoResponse(info: RecordingInfo | undefined): Response {
  return info
    ? createJsonResponse(info)
    : createErrorResponse("not_found", "No recording has this id. It may have been deleted.");
}

export function handleStart(request: Request, recorder: Recorder): Promise<Response> {
  return runWithAccessCheck(request, recorder, async (query) => {
    const upstream = resolveEndpointUpstream(query.get("endpoint") ?? SIMULATOR_ID, recorder.settings);
    const started = upstream.ok ? await recorder.start(upstream.value) : upstream;
    return started.ok ? createJsonResponse(started.value, 201) : createFailureResponse(started.error);
  });
}

/** Lists only the requested IDs: a team shares one token, and a recording is private to those who have its ID. */
export function handleList(request: Request, recorder: Recorder): Promise<Response> {
  return runWithAccessCheck(request, recorder, async (query) => {
    const ids = [...new Set(query.getAll("id"))];
    if (ids.length > MAX_LISTED_RECORDINGS)
      return createErrorResponse("bad_request", `Ask for at most ${MAX_LISTED_RECORDINGS} recordings at once.`);
    return createJsonResponse((await Promise.all(ids.map(recorder.describe))).filter(Boolean));
  });
}

export function handleDescribe(request: Request, id: string, recorder: Recorder): Promise<Response> {
  return runWithAccessCheck(request, recorder, async () => createInfoResponse(await recorder.describe(id)));
}

export function handleStop(request: Request, id: string, recorder: Recorder): Promise<Response> {
  return runWithAccessCheck(request, recorder, async () => {
    await recorder.stop(id);
    return createInfoResponse(await recorder.describe(id));
  });
}

export function handleDelete(request: Request, id: string, recorder: Recorder): Promise<Response> {
  return runWithAccessCheck(request, recorder, async () => {
    await recorder.delete(id);
    return new Response(null, { status: 204, headers: LOCAL_RESPONSE_HEADERS });
  });
}

export function handleLines(request: Request, id: string, recorder: Recorder): Promise<Response> {
  return runWithAccessCheck(request, recorder, async (query) => {
    const from = query.get("from") ?? "0";
    if (!/^\d+$/.test(from)) return createErrorResponse("bad_request", "`from` must be a number of bytes.");
    const info = await recorder.describe(id);
    if (!info) return createInfoResponse(info);
    const bytes = Readable.from(recorder.read(info, Number(from)), { objectMode: false });
    const headers = { ...LOCAL_RESPONSE_HEADERS, "content-type": "application/x-ndjson" };
    return new Response(Readable.toWeb(bytes) as ReadableStream<Uint8Array>, { headers });
  });
}
