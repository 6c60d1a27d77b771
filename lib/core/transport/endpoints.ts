import type { ToolServerInfo } from "@/lib/core/catalog/mcp/tool-server";
import type { ProviderId } from "@/lib/core/providers/providers";

export { isSimulatedServer, LOCAL_MODEL_ID, SIMULATOR_ID } from "@/lib/core/providers/provider";

export const HEADERS = {
  /** The access token, from the page to Deferlab's server. */
  token: "x-deferlab-token",
  /** One value per conversation, relayed to the endpoint so that its turns reach one cache. */
  affinity: "x-session-affinity",
  /** A call that the user chose, for the simulator to answer with. No other endpoint is sent it. */
  call: "x-deferlab-call",
  /** Labels a request to the simulator that is not a turn, for whoever reads the browser's network log. */
  purpose: "x-deferlab-purpose",
  /** `NAME START LENGTH` makes the server cache those bytes of the body; `NAME START` makes it reinsert them. */
  part: "x-deferlab-part",
  /**
   * On every reply from the proxy: "endpoint" when relayed, "deferlab" when the proxy itself rejected the request or
   * failed.
   */
  origin: "x-deferlab-origin",
  /** The secret that a short link was created with, on `DELETE /api/links/{id}`. */
  deleteSecret: "x-deferlab-delete-secret",
} as const;

/** Deferlab's own rejections and failures, with their statuses. Each is sent as `{"error": {"type", "message"}}`. */
export const SERVER_ERRORS = {
  bad_request: 400,
  /** The request's access token is missing or wrong. */
  locked: 401,
  /** The server has no access token. */
  access_off: 403,
  wrong_secret: 403,
  not_found: 404,
  upload_stalled: 408,
  part_missing: 409,
  too_large: 413,
  /** With `retry-after`. */
  rate_limited: 429,
  endpoint_failed: 502,
  /** An MCP server gave no result. */
  tool_failed: 502,
  no_key: 503,
  /** The embedding model could not be downloaded or loaded. */
  model_unavailable: 503,
  /** Redis or the data directory cannot be used. */
  store_unavailable: 503,
  store_full: 507,
} as const;
export type ServerErrorType = keyof typeof SERVER_ERRORS;

/** What the page may know of an endpoint: never its address or its key. */
export interface EndpointInfo {
  id: string;
  name: string;
  provider: ProviderId;
  /** The environment variable that holds its key, to tell the operator what to set. */
  keyVariable?: string;
  /** Also true for an endpoint that needs no key. */
  hasKey: boolean;
}

/** The reply of `GET /api/status`. */
export interface ServerStatus {
  /** "off": the server has no access token. "locked": this request did not carry it. */
  access: "off" | "locked" | "unlocked";
  /** The live endpoints; the simulator is always there. */
  endpoints: EndpointInfo[];
  publicUrl?: string;
  /** Why short links cannot be made here, if they cannot. */
  shortLinksOff?: string;
  /** Once unlocked: an id, which changes with them, for the `CatalogSource` list at `GET /api/catalogs`. */
  openedCatalogs?: string;
  /** Once unlocked: the MCP servers that Deferlab was started with, for `POST /api/tool-calls`. */
  toolServers?: ToolServerInfo[];
}

/** The reply of `POST /api/links`. */
export interface CreatedLink {
  id: string;
  deleteSecret: string;
  /** An ISO date, or null for a link that stays until it is deleted. */
  expiresAt: string | null;
}

/** Explains an error that lacks Deferlab's origin header, and so came from a reverse proxy or hosting platform. */
export function explainHostReply(status: number): string {
  const start = `The host in front of Deferlab answered ${status}`;
  if (status === 413) {
    return `${start}: the request is larger than it allows. Vercel caps bodies at 4.5 MB, and nginx at 1 MB until client_max_body_size is raised. Send less, or run Deferlab on your own machine.`;
  }
  if (status === 408 || status === 504 || status === 524) {
    return `${start}: it stopped waiting for the reply. Stream the reply, lower the output cap, or raise the host's time limit (proxy_read_timeout in nginx, maxDuration on Vercel).`;
  }
  if (status === 401 || status === 403) return `${start}: it wants you to sign in. Reload the page.`;
  return `${start}, and Deferlab itself did not reply. Check that it is running, then retry.`;
}

/** `hostname` is as `URL` normalizes it. A connection to the unspecified address is local too. */
export function isLoopbackHost(hostname: string): boolean {
  return /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f\w\w:\w+\])$/.test(hostname);
}

/** The path prefix of a recording's base URL. */
export const RELAY_PREFIX = "/r/";

/** A recording's metadata, as the recording routes return it. */
export interface RecordingInfo {
  /** Unguessable. With the access token, it is what reads, stops and deletes the recording. */
  id: string;
  /** An ISO date. */
  startedAt: string;
  /** The endpoint's id, or absent when `deferlab record` chose the address. */
  endpoint?: string;
  /** A human-readable description of the upstream. */
  upstream: string;
  /** "failed": nothing more is stored, for the reason in `failure`, but requests are still relayed. */
  state: "recording" | "failed" | "stopped";
  failure?: string;
  /** The number of exchanges that were relayed but not stored, because of `failure`. */
  lostCount?: number;
  /** Its size so far, which is also the offset to read up to. */
  bytes: number;
  /** The paths of its base URLs, until it stops. `openai` ends in `/v1`; `anthropic` takes a `/v1` or none. */
  basePaths?: { anthropic: string; openai: string };
}
