import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { isIPv6, type AddressInfo } from "node:net";
import { join } from "node:path";
import { createRandomId } from "@/lib/core/util/ids";
import { getErrorCode } from "@/lib/server/log";
import { accessTokenSchema, readSettings, type Settings } from "@/lib/server/read-settings";

/**
 * Returns the configured token, else the one stored in `dataDirectory`, else a new one, which is stored there if
 * possible.
 */
export function ensureAccessToken({ accessToken, dataDirectory }: Settings): { token: string; warning?: string } {
  if (accessToken) return { token: accessToken };
  const path = join(dataDirectory, "access-token");
  const newToken = createRandomId(32);
  let storedToken: string;
  try {
    if (!existsSync(path)) {
      mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
      writeFileSync(path, `${newToken}\n`, { mode: 0o600 });
    }
    storedToken = readFileSync(path, "utf8").trim();
  } catch (error) {
    const warning = `The access token cannot be kept in ${dataDirectory} (${getErrorCode(error)}), so it lasts until Deferlab stops. Set DEFERLAB_ACCESS_TOKEN to keep one.`;
    return { token: newToken, warning };
  }
  const problem = accessTokenSchema.safeParse(storedToken).error?.issues[0]?.message;
  if (problem) throw new Error(`The access token in ${path} ${problem}. Delete the file to get a new one.`);
  return { token: storedToken };
}

export interface ListenAddress {
  host: string;
  port: number;
}

/** Resolves to the bound port, which the system chooses when `port` is 0. */
export async function startListening(server: Server, { host, port }: ListenAddress): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const code = getErrorCode(error);
    if (code === "EADDRINUSE") throw new Error(`Port ${port} is already in use. Choose another with --port or PORT.`);
    if (code === "EACCES") throw new Error(`Port ${port} needs privileges. Choose one above 1023 with --port or PORT.`);
    throw new Error(`Cannot listen on ${host} (${code}). Give --host an address of this machine, or 0.0.0.0 for all.`);
  }
}

/** Throws if `address` cannot be bound, so that the failure comes before a build rather than after it. */
export async function checkAddressAvailable(address: ListenAddress): Promise<ListenAddress> {
  const server = createServer();
  const port = await startListening(server, address);
  await once(server.close(), "close");
  return { ...address, port };
}

/** Validates the settings and sets DEFERLAB_ACCESS_TOKEN in the environment for the app. */
export function prepareLaunch(options: {
  host?: string;
  port?: string;
}): ListenAddress & { formatStartupMessage(port: number, page?: string): string } {
  const host = options.host || "127.0.0.1";
  const port = options.port ?? (process.env.PORT?.trim() || "3000");
  if (!/^\d+$/.test(port) || Number(port) > 65_535) {
    throw new Error(
      `${options.port === undefined ? "PORT" : "--port"} must be a number from 0 to 65535, not "${port}".`,
    );
  }
  const settings = readSettings(process.env);
  if (!settings.ok) throw new Error(settings.error);
  const { token, warning } = ensureAccessToken(settings.value);
  if (warning) console.error(warning);
  process.env.DEFERLAB_ACCESS_TOKEN = token;
  process.env.NEXT_TELEMETRY_DISABLED = "1";

  const everyInterface = host === "0.0.0.0" || host === "::";
  const displayHost = everyInterface ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host;
  // A deployment's output ends up in logs, and an operator who chose the token already knows it.
  const showToken = settings.value.accessToken === undefined || process.stdout.isTTY;
  return {
    host,
    port: Number(port),
    formatStartupMessage: (boundPort, page = "/") =>
      [
        `Deferlab is ready at http://${displayHost}:${boundPort}${page}${showToken ? `#token=${encodeURIComponent(token)}` : ""}`,
        showToken
          ? "The token in that address unlocks live calls and short links: share the address without it."
          : "To unlock live calls and short links, add #token= and the value of DEFERLAB_ACCESS_TOKEN to that address.",
        ...(everyInterface ? ["It is open to the network, on every interface."] : []),
      ].join("\n"),
  };
}
