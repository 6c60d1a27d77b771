import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import type { LaunchedServer } from "@/lib/cli/connect-servers";
import { parseTimeout } from "@/lib/cli/read-arguments";
import { DEFAULT_CALL_TIMEOUT_SECONDS } from "@/lib/core/catalog/mcp/tool-server";
import { version } from "@/package.json";

export const help = `
Deferlab: a playground for deferred tool loading.

Usage:
  deferlab [FILE…] [options]   Serve the app, with these catalogs open
  deferlab record …            Record an agent's requests
  deferlab check …             Name the problems in a catalog, a request or traffic
  deferlab import …            Read the tools of running MCP servers
  deferlab search …            Rank a catalog's tools for each query
  deferlab probe …             Find out what an endpoint supports
  deferlab site DIRECTORY      Write the app as a static site

Options:
  --local-model URL  Put the models of an OpenAI-compatible server (Ollama, llama.cpp, LM Studio) behind the simulator
  --endpoint NAME    Add anthropic or openai, a URL, or NAME=URL with its key in NAME_API_KEY; repeatable
  --mcp CONFIG       Keep the servers of an mcpServers file connected, with their tools as the catalog
  --timeout SECONDS  How long such a server may take to start, or to run a tool (default: ${DEFAULT_CALL_TIMEOUT_SECONDS})
  --port PORT        The port (default: PORT, else 3000; 0 picks a free one)
  --host ADDRESS     The address to listen on (default: 127.0.0.1; 0.0.0.0 opens it to the network)
  -v, --version      Print the version
  -h, --help         Print this; after a command, that command's options

Set BASETEN_API_KEY for live calls. The simulator needs no key.
`;

async function launchServers(path: string, options: { host?: string; timeout?: string }): Promise<LaunchedServer[]> {
  const { describeNetworkExposure, connectPersistentServers, printDiagnostic } =
    await import("@/lib/cli/connect-servers");
  const servers = await connectPersistentServers(
    path,
    parseTimeout(options.timeout ?? String(DEFAULT_CALL_TIMEOUT_SECONDS)),
  );
  (await import("@/lib/server/tool-servers")).setToolServers(servers);
  printDiagnostic(describeNetworkExposure(options.host, servers));
  return servers;
}

export async function executeCommand(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      port: { type: "string", short: "p" },
      host: { type: "string" },
      endpoint: { type: "string", multiple: true },
      "local-model": { type: "string" },
      mcp: { type: "string" },
      timeout: { type: "string" },
      version: { type: "boolean", short: "v" },
    },
  });
  if (values.version) {
    console.log(version);
    return 0;
  }
  if (values.timeout !== undefined && values.mcp === undefined) throw new Error("--timeout goes with --mcp.");
  // This precedes the MCP servers' launch, which removes each endpoint's key from their environment.
  (await import("@/lib/cli/endpoint-options")).applyEndpointOptions(values, process.env);
  const { serveUntilSignal } = await import("@/lib/cli/serve");
  if (positionals.length === 0 && values.mcp === undefined) return serveUntilSignal(values);
  const [first = ""] = positionals;
  if (/^[a-z]+$/.test(first) && !existsSync(first)) {
    throw new Error(`"${first}" is neither a command nor a file. See deferlab --help.`);
  }
  const { parseCatalogSources, readSources } = await import("@/lib/cli/read-input");
  const catalogs = await readSources(positionals);
  const servers = values.mcp === undefined ? [] : await launchServers(values.mcp, values);
  try {
    catalogs.push(...servers.map(({ source }) => source));
    // Validate now, so that a file that the page would reject is reported in the terminal.
    await parseCatalogSources(catalogs);
    return await serveUntilSignal({ ...values, catalogs });
  } finally {
    await Promise.all(servers.map((server) => server.close()));
  }
}
