import { BlockList, isIPv6 } from "node:net";
import { readCatalog, type CatalogSource } from "@/lib/core/catalog/import/read-catalog";
import { formatBridgeCommand } from "@/lib/core/catalog/mcp/command-options";
import { connectHttp } from "@/lib/core/catalog/mcp/connect-http";
import type { Connection } from "@/lib/core/catalog/mcp/connect-server";
import { createReconnectingServer, type ReconnectingServer } from "@/lib/core/catalog/mcp/reconnecting-server";
import type { ToolServerInfo } from "@/lib/core/catalog/mcp/tool-server";
import { toCompactJson } from "@/lib/core/json/write-json";
import { formatPlural } from "@/lib/core/util/numbers";
import { fail, type Result } from "@/lib/core/util/result";
import { connectProcess } from "./connect-process";
import { stripControlCharacters } from "./output/terminal-output";
import { readInput } from "./read-input";
import { readServerConfig, type ConfiguredServer } from "./read-server-config";

export const printDiagnostic = (line: string): void => console.error(stripControlCharacters(line));

export async function loadConfiguredServers(path: string): Promise<ConfiguredServer[]> {
  const config = await readServerConfig(await readInput(path), process.env);
  if (!config.ok) throw new Error(`${path}: ${config.error}`);
  for (const name of config.value.disabled) printDiagnostic(`${name}: disabled in the config, so left out`);
  return config.value.servers;
}

interface ServerConnectOptions {
  timeoutSeconds: number;
  /** Whether a suggested command should include --open. */
  open: boolean;
  showLog: boolean;
}

async function connectConfiguredServer(
  { name, server }: ConfiguredServer,
  options: ServerConnectOptions,
): Promise<Result<Connection>> {
  const { timeoutSeconds, open, showLog } = options;
  if (!server.ok) return server;
  if ("command" in server.value) {
    return connectProcess(server.value, { name, timeoutSeconds, onLog: showLog ? printDiagnostic : undefined });
  }
  const connection = await connectHttp(server.value, { name, timeoutSeconds });
  if (connection.ok) return connection;
  const { kind, reason } = connection.error;
  if (kind !== "sign-in") return fail(reason);
  const bridge = formatBridgeCommand(server.value.url, name, open);
  return fail(`${reason}. Give a token with --header, or sign in with OAuth through a bridge: ${bridge}`);
}

/** Never returns the full URL or command line, which may contain a key. */
function getServerLabel({ name, server }: ConfiguredServer): string {
  if (name !== undefined || !server.ok) return name ?? "";
  if ("command" in server.value) return server.value.command;
  return URL.canParse(server.value.url) ? new URL(server.value.url).host : "The server";
}

/** Connects to `server` and prints its tool count or the failure reason. The caller closes the connection. */
export async function connectAndReport(
  server: ConfiguredServer,
  options: ServerConnectOptions,
): Promise<(Connection & { source: CatalogSource }) | undefined> {
  const reportFailure = (message: string): undefined =>
    void printDiagnostic(`${getServerLabel(server)} failed: ${message}`);
  const connection = await connectConfiguredServer(server, options);
  if (!connection.ok) return reportFailure(connection.error);
  const source = { text: toCompactJson(connection.value.pages), listed: true, upFront: server.alwaysLoad };
  const catalog = await readCatalog([source]);
  if (!catalog.ok) {
    await connection.value.close();
    return reportFailure(catalog.error.message);
  }
  printDiagnostic(`${connection.value.server}: ${formatPlural(catalog.value.tools.length, "tool")}`);
  return { ...connection.value, source };
}

export type LaunchedServer = ReconnectingServer & { source: CatalogSource };

/** Connects to the servers in the config at `path` and keeps them connected for tool calls. Skips those that fail. */
export async function connectPersistentServers(path: string, timeoutSeconds: number): Promise<LaunchedServer[]> {
  const options = { timeoutSeconds, open: true, showLog: false };
  const pendingServers = (await loadConfiguredServers(path)).map(async (server) => {
    const connection = await connectAndReport(server, options);
    if (!connection) return [];
    return {
      ...createReconnectingServer(connection, () => connectConfiguredServer(server, options), timeoutSeconds),
      source: connection.source,
    };
  });
  const servers = (await Promise.all(pendingServers)).flat();
  if (servers.length === 0) throw new Error(`No server in ${path} could be connected.`);
  return servers;
}

/** Describes to the operator who can run the tools of `servers` when listening on `host`. */
export function describeNetworkExposure(host: string | undefined, servers: ToolServerInfo[]): string {
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  const tools = `the tools of ${servers.map(({ name }) => name).join(", ")}`;
  return !host || host === "localhost" || loopback.check(host, isIPv6(host) ? "ipv6" : "ipv4")
    ? `A click in the page runs ${tools}.`
    : `Anyone who can reach this machine on ${host} and has the access token can run ${tools}, with your rights. Without HTTPS in front, the token crosses the network unencrypted.`;
}
