import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, get, type RequestListener, type Server } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import type { CatalogSource } from "@/lib/core/catalog/import/read-catalog";
import { RELAY_PREFIX } from "@/lib/core/transport/endpoints";
import { createWorkerRunner } from "@/lib/server/create-worker-runner";
import { setModelRunner, type EmbedWithModel } from "@/lib/server/embedding/handle-embeddings";
import { setOpenedCatalogs } from "@/lib/server/http/handle-status";
import { getSharedRecorder } from "@/lib/server/recordings/recorder";
import { serveRelay } from "@/lib/server/relay/serve-relay";
import { createThreadedSimulator } from "@/lib/server/upstream/create-threaded-simulator";
import { checkAddressAvailable, prepareLaunch, startListening } from "./prepare-launch";
import { encodeOnThread } from "./record-thread";

// This file is two directories deep both as source (lib/cli) and when bundled (dist/cli).
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const APP_DIRECTORY = join(ROOT, "dist", "app");

/** Under the ten seconds that Docker allows before it kills. */
const GRACE_MILLISECONDS = 8000;

/**
 * Loads Next without its launcher, which would bind every interface, print a stack trace for a port in use and wait
 * indefinitely on open streams.
 */
async function loadApp(): Promise<RequestListener> {
  if (!existsSync(join(APP_DIRECTORY, ".next"))) throw new Error("The app is not built. In a checkout, run npm start.");
  Object.assign(process.env, { NODE_ENV: "production" });
  const next = createRequire(join(APP_DIRECTORY, "package.json"))("next") as typeof import("next").default;
  // Next gets a dummy server: on the real one it would listen for upgrades and never respond. With no listener,
  // upgrades are ordinary requests.
  const app = next({ dir: APP_DIRECTORY, httpServer: createServer() });
  // Next logs the load time of its configuration, and has no option to disable that.
  const { log } = console;
  console.log = () => undefined;
  await app.prepare().finally(() => (console.log = log));
  return app.getRequestHandler();
}

export function waitForSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve).on("SIGHUP", resolve));
}

/** Stops accepting requests and waits up to GRACE_MILLISECONDS for those in progress. */
async function shutDownServer(server: Server): Promise<void> {
  const closed = once(server.close(), "close");
  setInterval(() => server.closeIdleConnections(), 50);
  // Under npm one Ctrl+C is delivered twice, so only a signal after 500 ms forces an immediate exit.
  await Promise.race([closed, sleep(GRACE_MILLISECONDS), sleep(500).then(waitForSignal)]);
}

/** Requests the home page once, because Next loads a page's code on its first request. */
function warmUpServer(server: Server): void {
  const { address, port } = server.address() as AddressInfo;
  const host = { "0.0.0.0": "127.0.0.1", "::": "::1" }[address] ?? address;
  get({ host, port, agent: false }, (page) => page.resume()).on("error", () => undefined);
}

interface ServeOptions {
  catalogs?: CatalogSource[];
  host?: string;
  port?: string;
}

export interface RunningServer {
  port: number;
  formatStartupMessage(page?: string): string;
  warmUp(): void;
  shutDown(): Promise<void>;
}

/** Undefined if the checkout could not be built. */
export async function startServer(options: ServeOptions): Promise<RunningServer | undefined> {
  const launch = prepareLaunch(options);
  if (process.env.DEFERLAB_CHECKOUT === ROOT) {
    await checkAddressAvailable(launch);
    const build = spawnSync(process.execPath, [join(ROOT, "scripts", "run.js"), "build"], { stdio: "inherit" });
    if (build.status !== 0) return undefined;
  }
  setOpenedCatalogs(options.catalogs ?? []);
  const simulator = createThreadedSimulator(() => new Worker(new URL("simulator-worker.js", import.meta.url)));
  const runOnModelThread = createWorkerRunner<{ embedWithModel: EmbedWithModel }>(
    "embedding model",
    () => new Worker(new URL("embedding-worker.js", import.meta.url)),
  );
  setModelRunner((directory, texts) => runOnModelThread((thread) => thread.embedWithModel(directory, texts)));
  const recorder = getSharedRecorder(encodeOnThread, simulator);
  const app = await loadApp();
  const server = createServer((request, response) =>
    request.url?.startsWith(RELAY_PREFIX) ? serveRelay(request, response, recorder) : app(request, response),
  );
  // Longer than a reverse proxy's idle timeout, so that the proxy never reuses a connection that is closing.
  server.keepAliveTimeout = 65_000;
  const port = await startListening(server, launch);
  return {
    port,
    formatStartupMessage: (page) => launch.formatStartupMessage(port, page),
    warmUp: () => warmUpServer(server),
    async shutDown() {
      await shutDownServer(server);
      // An exchange that is still open is recorded as cancelled.
      server.closeAllConnections();
      await recorder.flush(true);
    },
  };
}

/** Serves the app until SIGINT or SIGTERM. Resolves only if it could not start. */
export async function serveUntilSignal(options: ServeOptions): Promise<number> {
  const app = await startServer(options);
  if (!app) return 1;
  const stopSignal = waitForSignal();
  console.log(app.formatStartupMessage());
  app.warmUp();
  await stopSignal;
  await app.shutDown();
  // The connections to Redis and to endpoints would keep the process alive.
  process.exit(0);
}
