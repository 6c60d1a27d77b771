import { parseArgs } from "node:util";
import { connectAndReport, loadConfiguredServers, printDiagnostic } from "@/lib/cli/connect-servers";
import { parseTimeout, splitAtCommand } from "@/lib/cli/read-arguments";
import { parseCatalogSources } from "@/lib/cli/read-input";
import type { ConfiguredServer } from "@/lib/cli/read-server-config";
import { writeCatalogExport } from "@/lib/core/catalog/catalog-text";
import { parseHeaders } from "@/lib/core/catalog/mcp/command-options";
import { DEFAULT_TIMEOUT_SECONDS } from "@/lib/core/catalog/mcp/connect-http";
import { formatImportWarning } from "@/lib/core/catalog/problems/problem";
import { ok } from "@/lib/core/util/result";

export const help = `
Read the tools of running MCP servers, and print them as one catalog. No tool is called.

Usage:
  deferlab import [options] -- COMMAND…   Start a server that speaks on standard input and output
  deferlab import [options] URL…          Contact a server over Streamable HTTP, or the older SSE
  deferlab import [options] --config FILE Every server in an mcpServers, VS Code or Codex config

Options:
  --header "NAME: VALUE"   Send this header to the URL; may be repeated
  --name NAME              The server's name in the catalog (default: the one that it gives itself)
  --timeout SECONDS        How long each server may take (default: ${DEFAULT_TIMEOUT_SECONDS})
  --open                   Serve the app with the catalog open, instead of printing it
  --port PORT, --host ADDRESS   Where --open listens

Exit code: 0 if every server was read, 1 if only some were, 2 if none was.
`;

const OPTIONS = {
  config: { type: "string" },
  header: { type: "string", short: "H", multiple: true },
  name: { type: "string" },
  timeout: { type: "string", default: String(DEFAULT_TIMEOUT_SECONDS) },
  open: { type: "boolean", default: false },
  port: { type: "string" },
  host: { type: "string" },
} as const;

export async function executeCommand(args: string[]): Promise<number> {
  const { cliArgs, command } = splitAtCommand(args);
  const [program, ...programArgs] = command;
  const { values, positionals } = parseArgs({ args: cliArgs, allowPositionals: true, options: OPTIONS });
  const timeoutSeconds = parseTimeout(values.timeout);
  const headers = parseHeaders(values.header ?? []);
  if (!headers.ok) throw new Error(headers.error);
  if (values.header && positionals.length !== 1) throw new Error("--header goes with exactly one URL.");
  if (positionals.some((address) => !/^https?:\/\//i.test(address))) {
    throw new Error("An address begins with http:// or https://. Put a command after --, and a file after --config.");
  }

  const { name, open } = values;
  const servers: ConfiguredServer[] = [
    ...(values.config === undefined ? [] : await loadConfiguredServers(values.config)),
    ...positionals.map((url) => ({ name, server: ok({ url, headers: headers.value }) })),
    ...(program ? [{ name, server: ok({ command: program, args: programArgs }) }] : []),
  ];
  if (servers.length === 0) throw new Error("Give a URL, --config FILE or -- COMMAND. See deferlab import --help.");

  const options = { timeoutSeconds, open, showLog: servers.length === 1 };
  const results = await Promise.all(
    servers.map(async (server) => {
      const connection = await connectAndReport(server, options);
      await connection?.close();
      return connection ? [connection.source] : [];
    }),
  );
  const sources = results.flat();
  if (sources.length === 0) return 2;

  const { tools, upFront, notices } = await parseCatalogSources(sources);
  for (const warning of notices) printDiagnostic(formatImportWarning(warning));
  if (open)
    return (await import("@/lib/cli/serve")).serveUntilSignal({
      port: values.port,
      host: values.host,
      catalogs: sources,
    });
  console.log(writeCatalogExport(tools, upFront));
  return sources.length < servers.length ? 1 : 0;
}
