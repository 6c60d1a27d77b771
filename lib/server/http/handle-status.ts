import type { CatalogSource } from "@/lib/core/catalog/import/read-catalog";
import { LOCAL_MODEL_ID, type EndpointInfo, type ServerStatus } from "@/lib/core/transport/endpoints";
import { hashText } from "@/lib/core/util/ids";
import { hasKey } from "@/lib/server/read-settings";
import type { Services } from "@/lib/server/services";
import { listToolServers } from "@/lib/server/tool-servers";
import { getAccessState, rejectWithoutToken } from "./access";
import { createJsonResponse } from "./responses";

const LOCAL_MODEL: EndpointInfo = { id: LOCAL_MODEL_ID, name: "Local model", provider: "baseten", hasKey: true };

// Stored on globalThis: the launcher and the app run in one process but are bundled separately, so they share no
// module.
const globalState = globalThis as { deferlabOpenedCatalogs?: { id: string; catalogs: CatalogSource[] } };

export function setOpenedCatalogs(catalogs: CatalogSource[]): void {
  const id = hashText(catalogs.map(({ name, text }) => `${name} ${hashText(text)}`).join("\n"));
  globalState.deferlabOpenedCatalogs = catalogs.length > 0 ? { id, catalogs } : undefined;
}

export async function readStatus(request: Request, { settings, links }: Services): Promise<Response> {
  const access = getAccessState(request, settings);
  const status: ServerStatus = {
    access,
    endpoints: [
      ...(settings.localModelUrl ? [LOCAL_MODEL] : []),
      ...settings.endpoints.map((endpoint) => {
        const { id, name, provider, keyVariable } = endpoint;
        return { id, name, provider, keyVariable, hasKey: hasKey(endpoint) };
      }),
    ],
    publicUrl: settings.publicUrl,
    shortLinksOff:
      access === "off"
        ? "This server has no access token. Short links need DEFERLAB_ACCESS_TOKEN."
        : await links.getUnavailableReason(),
    openedCatalogs: access === "unlocked" ? globalState.deferlabOpenedCatalogs?.id : undefined,
    toolServers: access === "unlocked" ? listToolServers() : undefined,
  };
  return createJsonResponse(status);
}

/**
 * Requires the access token: these are the operator's files, and any site can make a browser request a loopback port.
 */
export function readOpenedCatalogs(request: Request, { settings }: Services): Response {
  const rejection = rejectWithoutToken(request, settings, "Reading the catalogs that Deferlab was started with");
  return rejection ?? createJsonResponse(globalState.deferlabOpenedCatalogs?.catalogs ?? []);
}

/**
 * Always 200: otherwise a Redis outage would make a load balancer drop every replica, taking the simulator down too.
 */
export async function readHealth({ links }: Services): Promise<Response> {
  return createJsonResponse({ status: "ok", store: (await links.getUnavailableReason()) ? "unavailable" : "ok" });
}
