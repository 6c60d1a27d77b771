import { RELAY_PREFIX, SIMULATOR_ID, type RecordingInfo } from "@/lib/core/transport/endpoints";
import { ok, type Result } from "@/lib/core/util/result";
import type { ServerFailure } from "@/lib/server/http/responses";
import { findEndpoint, type Endpoint, type Settings } from "@/lib/server/read-settings";

/** The destination of a recording's requests. Only the operator can specify a URL. */
export interface Upstream {
  name: string;
  endpoint?: string;
  /** The base URL, without `/v1`. Undefined for the simulator. */
  url?: string;
  /** A separate address for OpenAI's protocols, as its SDK takes it: with its `/v1`, if it has one. */
  openaiUrl?: string;
  /** When Deferlab holds the key, the agent's credentials are dropped. */
  key?: string;
  provider?: Endpoint["provider"];
}

/** Each protocol has a base URL of its own, so that neither's key can reach the other's address. */
const OPENAI_PATH = "/openai/v1";

export function getBasePaths(secret: string, upstream?: Upstream): RecordingInfo["basePaths"] {
  const base = RELAY_PREFIX + secret;
  return { anthropic: base, openai: base + (upstream?.openaiUrl ? OPENAI_PATH : "/v1") };
}

/** Maps `path`, relative to the recording's base URL, to an upstream URL and path. */
export function resolveDestination({ url, openaiUrl }: Upstream, path: string): { url?: string; path: string } {
  if (openaiUrl && `${path}/`.startsWith(`${OPENAI_PATH}/`))
    return { url: openaiUrl, path: path.slice(OPENAI_PATH.length) };
  // The AI SDK reads ANTHROPIC_BASE_URL too, and expects the /v1 to be in it.
  return { url, path: path === "/messages" ? "/v1/messages" : path };
}

export function resolveEndpointUpstream(id: string, settings: Settings): Result<Upstream, ServerFailure> {
  if (id === SIMULATOR_ID) return ok({ name: "Simulator", endpoint: id });
  const found = findEndpoint(id, settings);
  if (!found.ok) return found;
  const { name, url, key, provider } = found.value;
  return ok({ name, endpoint: id, url, key, provider });
}
