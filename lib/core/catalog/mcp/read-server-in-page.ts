import { readCatalog, type CatalogError, type ParsedCatalog } from "@/lib/core/catalog/import/read-catalog";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { formatBridgeCommand, formatImportCommand } from "./command-options";
import { connectHttp, DEFAULT_TIMEOUT_SECONDS, type HttpServer } from "./connect-http";
import { computeServerId } from "./tool-server";

export { preloadSchemas } from "@modelcontextprotocol/client";

/**
 * Requests the tools of `server` from the browser. If the browser cannot, the error includes an equivalent CLI command.
 */
export async function readServerInPage(server: HttpServer): Promise<Result<ParsedCatalog, CatalogError>> {
  const connection = await connectHttp(server, { timeoutSeconds: DEFAULT_TIMEOUT_SECONDS });
  if (connection.ok) {
    await connection.value.close();
    const parsedCatalog = await readCatalog([{ text: "", value: connection.value.pages, listed: true }]);
    if (!parsedCatalog.ok) return parsedCatalog;
    const recognized = [{ description: "MCP tools, listed by the server", tools: parsedCatalog.value.tools.length }];
    const serverId = computeServerId(server.url);
    const tools = parsedCatalog.value.tools.map((tool) => ({ ...tool, serverId }));
    const isServerListing = !parsedCatalog.value.notices.some(({ rule }) => rule === "partial-list");
    return ok({ ...parsedCatalog.value, tools, recognized, isServerListing });
  }
  const { kind, reason } = connection.error;
  const failureMessage = `The server failed: ${reason}.`;
  if (kind === "other") return fail({ message: failureMessage });
  if (kind === "sign-in") {
    const message = `${failureMessage} Add an Authorization header, or sign in with OAuth through this bridge:`;
    return fail({ message, command: formatBridgeCommand(server.url, undefined, true) });
  }
  const cause =
    kind === "forbidden"
      ? "It may refuse requests from web pages"
      : "It is down, or it does not allow requests from web pages (CORS)";
  return fail({
    message: `${failureMessage} ${cause}. Import it from the command line instead:`,
    command: formatImportCommand(server.url, server.headers),
  });
}
