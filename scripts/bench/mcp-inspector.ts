import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { Page } from "playwright";
import { checkAddressAvailable, startListening } from "@/lib/cli/prepare-launch";
import { toCatalogEntry } from "@/lib/core/catalog/catalog-text";
import type { Tool } from "@/lib/core/catalog/tool";
import { toCompactJson } from "@/lib/core/json/write-json";
import { measureLongestTask, measureSteps, type LongestTask } from "./page-timing";

export const PEER_MISSING_MESSAGE = "not run: set MCP_INSPECTOR to its package's directory";
const LOOPBACK = { host: "127.0.0.1", port: 0 };

/**
 * One MCP server for both programs. Its reply is serialized in advance, so that neither measurement includes that time.
 */
export async function serveTools(tools: Tool[]): Promise<{ url: string; stop(): void }> {
  const list = toCompactJson({ tools: tools.map((tool) => ({ ...toCatalogEntry(tool), server: undefined })) });
  const server = createServer(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "*");
    if (request.method !== "POST") return void response.writeHead(request.method === "OPTIONS" ? 204 : 405).end();
    const { id, method, params } = (await json(request)) as { id?: number; method: string; params?: object };
    if (id === undefined) return void response.writeHead(202).end();
    const initializeResult = { ...params, capabilities: { tools: {} }, serverInfo: { name: "catalog", version: "1" } };
    const result = { initialize: JSON.stringify(initializeResult), "tools/list": list }[method] ?? "{}";
    response
      .setHeader("content-type", "application/json")
      .end(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`);
  });
  const url = `http://127.0.0.1:${await startListening(server, LOOPBACK)}/mcp`;
  return { url, stop: () => server.close().closeAllConnections() };
}

/** Matches once MCP Inspector's first page is usable. */
export const INSPECTOR_READY_SELECTOR = "[role=switch]";

/** Runs MCP Inspector against `serverUrl` for the duration of `work`. Resolves to undefined if it is not installed. */
export async function withInspector<Value>(
  serverUrl: string,
  work: (address: string) => Promise<Value>,
): Promise<Value | undefined> {
  const { MCP_INSPECTOR, PATH } = process.env;
  if (!MCP_INSPECTOR) return undefined;
  const args = [
    join(MCP_INSPECTOR, "clients/launcher/build/index.js"),
    "--web",
    "--transport",
    "http",
    "--server-url",
    serverUrl,
  ];
  const home = mkdtempSync(join(tmpdir(), "deferlab-peer-"));
  const child = spawn(process.execPath, args, {
    stdio: ["ignore", "pipe", "ignore"],
    env: {
      PATH,
      HOME: home,
      NODE_ENV: "production",
      CLIENT_PORT: String((await checkAddressAvailable(LOOPBACK)).port),
      MCP_SANDBOX_PORT: "0",
      MCP_APP_ORIGIN_PORT: "0",
      MCP_INSPECTOR_SECRET_STORE: "memory",
      MCP_AUTO_OPEN_ENABLED: "false",
    },
  });
  const exited = once(child, "exit");
  try {
    const address = await new Promise<string>((resolve, reject) => {
      child.stdout.on("data", (chunk) => /http:\S+TOKEN=\w+/.exec(String(chunk))?.forEach((found) => resolve(found)));
      exited.then(() => reject(new Error("MCP Inspector did not start. It needs Node 22 or later.")), reject);
    });
    return await work(address);
  } finally {
    child.kill();
    await exited;
    rmSync(home, { recursive: true, force: true });
  }
}

/** Measures the time from clicking MCP Inspector's connect switch until it shows the tool list. */
export function measureInspectorListing(
  page: Page,
  server: { url: string; first: string },
): Promise<{ milliseconds: number; task: LongestTask } | undefined> {
  return withInspector(server.url, async (address) => {
    await page.goto(address);
    await page.locator(INSPECTOR_READY_SELECTOR).waitFor({ state: "attached" });
    await page.waitForTimeout(1000);
    let milliseconds = 0;
    const task = await measureLongestTask(page, async () => {
      milliseconds = await measureSteps(
        page,
        "click",
        () => page.locator(INSPECTOR_READY_SELECTOR).click({ force: true }),
        [
          { selector: "header label", text: "Tools", click: true },
          { selector: "main button p", text: server.first },
        ],
      );
    });
    return { milliseconds, task };
  });
}
