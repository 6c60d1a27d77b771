import { showToast } from "@/lib/browser/notifications/toast-store";
import { readSessionItem, writeSessionItem } from "@/lib/browser/persistence/preferences";
import type { HttpServer } from "@/lib/core/catalog/mcp/connect-http";
import type { Connection } from "@/lib/core/catalog/mcp/connect-server";
import { computeServerId } from "@/lib/core/catalog/mcp/tool-server";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { disconnectServer, useToolServers } from "./tool-server-store";

/** A path of short words, such as /v1/mcp. Any other path, or a query, may contain a key. */
const PLAIN_PATH_PATTERN = /^(?:\/(?:[a-z]{1,12}|v\d+))*\/?$/;

interface RememberedServer {
  /** Absent if it may contain a key. */
  url?: string;
  needsHeaders: boolean;
}

const readRememberedServers = (): Record<string, RememberedServer> => readSessionItem("servers") ?? {};

/** What this tab retains through a reload about the server `id`, if it has connected to it. */
export function findRememberedServer(id: string): RememberedServer | undefined {
  return new Map(Object.entries(readRememberedServers())).get(id);
}

function rememberServer({ url, headers }: HttpServer): void {
  const { href, origin, pathname } = new URL(url);
  const isPlain = href === origin + pathname && PLAIN_PATH_PATTERN.test(pathname);
  const server = { url: isPlain ? url : undefined, needsHeaders: Object.keys(headers).length > 0 };
  writeSessionItem("servers", { ...readRememberedServers(), [computeServerId(url)]: server });
}

/** Keeps `server` connected until the tab is closed or reloaded, replacing any other connection to its URL. */
export async function connectTabServer(server: HttpServer): Promise<Result<void>> {
  const [{ connectHttp, DEFAULT_TIMEOUT_SECONDS }, { createReconnectingServer }] = await Promise.all([
    import("@/lib/core/catalog/mcp/connect-http"),
    import("@/lib/core/catalog/mcp/reconnecting-server"),
  ]);
  async function openConnection(): Promise<Result<Connection>> {
    const connection = await connectHttp(server, { timeoutSeconds: DEFAULT_TIMEOUT_SECONDS });
    return connection.ok ? connection : fail(connection.error.reason);
  }
  const first = await openConnection();
  if (!first.ok) return fail(`The server is not connected: ${first.error}.`);
  const id = computeServerId(server.url);
  const replaced = useToolServers.getState().connected.filter((other) => other.id === id);
  const tabServer = { ...createReconnectingServer(first.value, openConnection), id, url: server.url };
  rememberServer(server);
  useToolServers.setState(({ connected }) => ({ connected: [...connected, tabServer] }));
  showToast({ text: `${tabServer.name} is connected in this tab.` });
  await Promise.all(replaced.map(disconnectServer));
  return ok(undefined);
}

/** Connects to `server` only if it is at the address that the tools with `serverId` were imported from. */
export async function reconnectServer(serverId: string, server: HttpServer): Promise<Result<void>> {
  if (URL.canParse(server.url) && computeServerId(server.url) === serverId) return connectTabServer(server);
  return fail("These tools were imported from a different address. If the server has moved, import it again.");
}
