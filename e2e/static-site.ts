import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { startListening } from "@/lib/cli/prepare-launch";
import { DEFERLAB_COMMAND, getCleanEnvironment } from "./start-app";

export interface StaticSite {
  /** The site's URL, in a subdirectory and without a trailing slash. */
  url: string;
  /** The directory that is served at `/`. */
  directory: string;
  stop(): void;
}

const BASE_PATH = "/tools/deferlab";
const CONTENT_TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript" };

/** Writes the site with `deferlab site`, and serves it with gzip but no CORS or security headers. */
export async function startStaticSite(): Promise<StaticSite> {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-site-"));
  const [command = "", ...args] = DEFERLAB_COMMAND;
  execFileSync(command, [...args, "site", join(directory, BASE_PATH)], { env: getCleanEnvironment() });
  const bodies = new Map<string, Buffer>();
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    const body = bodies.get(path) ?? (await readFile(join(directory, path)).then(gzipSync, () => undefined));
    if (!body) return void response.writeHead(404).end();
    bodies.set(path, body);
    const contentType = CONTENT_TYPES[extname(path)] ?? "text/plain";
    response.writeHead(200, { "content-type": contentType, "content-encoding": "gzip" }).end(body);
  });
  const port = await startListening(server, { host: "127.0.0.1", port: 0 });
  return {
    url: `http://127.0.0.1:${port}${BASE_PATH}`,
    directory,
    stop() {
      server.close().closeAllConnections();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
