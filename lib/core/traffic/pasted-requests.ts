import { describeTextError } from "@/lib/core/json/parse-json";
import { toPrettyJson } from "@/lib/core/json/write-json";
import { inferProvider, type ProviderId } from "@/lib/core/providers/providers";
import { detectSurface } from "@/lib/core/surfaces/detect-surface";
import type { MessagesHeaders } from "@/lib/core/surfaces/messages/messages-headers";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { exceedsBytes, LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { findUrlSurface } from "./api-url";
import { findRequests } from "./find-requests";
import { dropCredentials } from "./private-fields";
import type { FoundRequest } from "./requests-in-value";

export interface PastedRequest {
  surface: SurfaceId;
  provider: ProviderId;
  text: string;
  headers?: MessagesHeaders;
  /** The fields that were taken out of the body because they hold credentials or an address. */
  dropped: string[];
}

const MAX_SINGLE_LINE_LENGTH = 200;
const TOO_LARGE = `This is larger than ${SIZE_LIMIT_LABEL} for a request.`;
const NO_REQUEST =
  "No request was found. Paste a body with messages or input, or a command or a log line that holds one. A list of tools goes in Import.";

function toPastedRequest({ body, url, exact, headers }: FoundRequest): PastedRequest {
  // A long single line is pretty-printed so that it can be read, annotated and diffed.
  const readable = exact !== undefined && (exact.length <= MAX_SINGLE_LINE_LENGTH || exact.trim().includes("\n"));
  return {
    surface: findUrlSurface(url ?? "") ?? detectSurface(body),
    provider: inferProvider({ url, body }),
    headers,
    ...dropCredentials(readable ? exact : toPrettyJson(body)),
  };
}

/** The requests in what someone pasted: bodies, commands, code or log lines. Credentials and hosts are never kept. */
export async function parsePastedRequests(input: string): Promise<Result<PastedRequest[]>> {
  if (exceedsBytes(input, 2 * LIMITS.textBytes)) return fail(TOO_LARGE);
  const found = await findRequests(input);
  if (!found.ok) return fail(`${describeTextError(found.error)}.`);
  const requests = found.value.map(toPastedRequest);
  if (requests.some((request) => exceedsBytes(request.text, LIMITS.textBytes))) {
    return fail(TOO_LARGE);
  }
  return requests.length > 0 ? ok(requests) : fail(NO_REQUEST);
}
