import { create } from "zustand";
import { useTasks } from "@/lib/browser/notifications/task-store";
import { UNREACHABLE } from "@/lib/browser/notifications/load-failure";
import { dismissErrorsByCause, notifyError, retryFailures } from "@/lib/browser/notifications/toast-store";
import { getPlayground } from "@/lib/browser/persistence/playground-store";
import { readPreference, writePreference } from "@/lib/browser/persistence/preferences";
import { withListPrices } from "@/lib/core/providers/list-prices";
import { readModelList, type ListedModel } from "@/lib/core/providers/read-model-list";
import type { EndpointMetadata } from "@/lib/core/providers/target";
import {
  HEADERS,
  isSimulatedServer,
  SIMULATOR_ID,
  type EndpointInfo,
  type ServerStatus,
} from "@/lib/core/transport/endpoints";
import { getProbedSupport } from "@/lib/core/transport/probe-result";
import { createRateLimiter, type RateLimiter, type RateLimitOptions } from "@/lib/core/transport/rate-limiter";
import { getRetryTime, type Send, type TurnResponse } from "@/lib/core/transport/send-request";
import { createWeakMemo } from "@/lib/core/util/memo";
import { getBackend } from "./backend";
import { withUnloadHandling } from "./page-unload";
import { useProbeResults } from "./probe-results";

export const SIMULATOR: EndpointInfo = { id: SIMULATOR_ID, name: "Simulator", provider: "baseten", hasKey: true };

/** "rejected" does not stop a send: the operator may have replaced the key since. */
export type Readiness = "ready" | "no-key" | "off" | "locked" | "rejected";

export interface EndpointState {
  /** Absent until the server has answered. */
  status?: ServerStatus;
  /** Only a token that the server has accepted. */
  token?: string;
  selected: string;
  rejected: string[];
  /** The selected live endpoint's `/v1/models`, once it has answered. */
  listed?: ListedModel[];
}

export const useEndpoints = create<EndpointState>(() => ({ selected: SIMULATOR_ID, rejected: [] }));

export function getSelectedEndpoint({ status, selected }: EndpointState = useEndpoints.getState()): EndpointInfo {
  return status?.endpoints.find(({ id }) => id === selected) ?? SIMULATOR;
}

export function getReadiness({ status, rejected }: EndpointState, endpoint: EndpointInfo): Readiness {
  if (endpoint.id === SIMULATOR_ID) return "ready";
  if (!endpoint.hasKey) return "no-key";
  if (status?.access !== "unlocked") return status?.access ?? "locked";
  return rejected.includes(endpoint.id) ? "rejected" : "ready";
}

export function getTokenHeader(token = useEndpoints.getState().token): Record<string, string> {
  return token ? { [HEADERS.token]: token } : {};
}

async function listModels(): Promise<void> {
  const state = useEndpoints.getState();
  const endpoint = getSelectedEndpoint(state);
  if (endpoint === SIMULATOR || getReadiness(state, endpoint) !== "ready") return;
  // If the request fails, the built-in model table is used, and the UI says so.
  const response = await fetch(`/api/proxy/${endpoint.id}/models`, { headers: getTokenHeader() }).catch(
    () => undefined,
  );
  const models = response?.ok ? readModelList(await response.text()) : [];
  const listed = await Promise.all(models.map((model) => withListPrices(model, model.slug, endpoint.provider)));
  if (listed.length > 0 && getSelectedEndpoint().id === endpoint.id) useEndpoints.setState({ listed });
}

/** Selects the endpoint at once, and resolves when its model list has loaded or failed. */
export function selectEndpoint(selected: string): Promise<void> {
  useEndpoints.setState({ selected, listed: undefined });
  writePreference("endpoint", selected);
  return listModels();
}

/**
 * Fetches the backend's status with the token in `input`, and stores the token if it is accepted. Rejects if the request
 * fails.
 */
export async function unlockEndpoints(input = ""): Promise<boolean> {
  // Users paste the full printed URL as often as the token.
  const fragment = /#(token=\S+)/.exec(input)?.[1];
  const token = new URLSearchParams(fragment).get("token") ?? input.trim();
  const headers = /^[\x20-\x7e]*$/.test(token) ? getTokenHeader(token) : {};
  const status = await getBackend().fetchStatus(headers);
  const accepted = status.access === "unlocked";
  useEndpoints.setState({ status, token: accepted ? token : undefined });
  if (accepted) writePreference("token", token);
  void listModels();
  return accepted;
}

/** Removes and returns the `#token=` fragment that the launcher adds, so that it is not copied or bookmarked. */
function takeTokenFromUrl(): string | undefined {
  if (!location.hash.startsWith("#token=")) return undefined;
  const urlToken = location.hash;
  history.replaceState(null, "", location.pathname + location.search);
  return urlToken;
}

async function unlockWithFallback(urlToken: string | undefined): Promise<void> {
  try {
    if (!urlToken || !(await unlockEndpoints(urlToken))) await unlockEndpoints(readPreference("token"));
  } catch (error) {
    notifyError(error, () => void unlockWithFallback(urlToken));
  }
}

/** Loads the server status, using the token from the URL or else the stored one. */
export function connectToServer(): Promise<void> {
  addEventListener("hashchange", () => {
    const urlToken = takeTokenFromUrl();
    if (urlToken) void unlockWithFallback(urlToken);
  });
  useEndpoints.setState({ selected: readPreference("endpoint") ?? SIMULATOR_ID });
  return unlockWithFallback(takeTokenFromUrl());
}

let serverUnreachable = false;

/** The `online` event signals network recovery, but only a response shows that a stopped server has restarted. */
function updateServerReachability({ from, interrupted }: TurnResponse): void {
  if (interrupted) return;
  const wasUnreachable = serverUnreachable;
  serverUnreachable = from === "network" || from === "host";
  if (serverUnreachable) return;
  dismissErrorsByCause(UNREACHABLE);
  if (wasUnreachable) retryFailures();
}

function updateAuthStatus(endpoint: string, { status, from }: TurnResponse): void {
  if (from === "deferlab" && (status === 401 || status === 403)) void unlockWithFallback(useEndpoints.getState().token);
  if (from !== "endpoint" || endpoint === SIMULATOR_ID) return;
  // A 403 may apply to a single model, so it is reported only on its turn.
  useEndpoints.setState(({ rejected }) => ({
    rejected: [...rejected.filter((id) => id !== endpoint), ...(status === 401 ? [endpoint] : [])],
  }));
}

const rateLimiters = new Map<string, RateLimiter>();
const getRateLimiter = (endpoint: string): RateLimiter => rateLimiters.getOrInsertComputed(endpoint, createRateLimiter);

/** The latest retry time among the stored 429 turns of `endpoint`. Unlike the rate limiter, turns survive a reload. */
function getRetryAfterTime(endpoint: string): number {
  const rateLimitedTurns = getPlayground()
    .runs.flatMap(({ turns }) => turns)
    .filter((turn) => turn.endpoint === endpoint && turn.response.status === 429 && !turn.recorded);
  return Math.max(0, ...rateLimitedTurns.map(({ response, at: timestamp }) => getRetryTime(response, timestamp) ?? 0));
}

/** Stops waiting for the rate limit of `endpoint`, until it returns another 429. */
export function skipRateLimitWait(endpoint: string): void {
  getRateLimiter(endpoint).skipWait(getRetryAfterTime(endpoint));
  useTasks.setState(({ all }) => ({
    all: all.map((task) => (task.endpoint === endpoint ? { ...task, waitUntil: undefined } : task)),
  }));
}

/** Returns a rate-limited `Send` for `endpoint`, which updates the key and token status from each response. */
export function createEndpointSender(endpoint: string, rateLimitOptions?: RateLimitOptions): Send<string | Blob> {
  const live = endpoint !== SIMULATOR_ID;
  const send: Send<string | Blob> = async (options) => {
    const response = await withUnloadHandling(getBackend().createSend(endpoint, live ? getTokenHeader() : {}))(options);
    updateServerReachability(response);
    updateAuthStatus(endpoint, response);
    return response;
  };
  return getRateLimiter(endpoint).limit(
    send,
    !isSimulatedServer(endpoint) ? { ...rateLimitOptions, retryAt: getRetryAfterTime(endpoint) } : undefined,
  );
}

const metadataMemo = createWeakMemo<EndpointMetadata>();

/** The selected endpoint's metadata. Memoized: the same object is returned until an input changes. */
export function getEndpointMetadata(
  state = useEndpoints.getState(),
  { results } = useProbeResults.getState(),
): EndpointMetadata {
  const endpoint = getSelectedEndpoint(state);
  return metadataMemo(endpoint, [state.listed, results], () => {
    const { id, name, provider } = endpoint;
    const probed = [...results.values()].flatMap((result) => {
      const verdict = result.endpoint === id && getProbedSupport(result);
      return verdict ? { model: result.model, surface: result.surface, verdict } : [];
    });
    return { id, name, provider, listed: state.listed, probed };
  });
}

export function useEndpointMetadata(): EndpointMetadata {
  return getEndpointMetadata(useEndpoints(), useProbeResults());
}
