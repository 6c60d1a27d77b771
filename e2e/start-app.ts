import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The directory that contains `dist`: this checkout, unless DEFERLAB_BUILD names another build. */
const BUILD_DIRECTORY = process.env.DEFERLAB_BUILD ?? fileURLToPath(new URL("..", import.meta.url));
export const DEFERLAB_COMMAND = [process.execPath, join(BUILD_DIRECTORY, "scripts", "deferlab.js")];

let editorChunks: string[] | undefined;

/** The file names of the build's chunks that set up Monaco. */
export function findEditorChunks(): string[] {
  return (editorChunks ??= globSync("dist/app/.next/static/chunks/*.js", { cwd: BUILD_DIRECTORY })
    .filter((path) => readFileSync(join(BUILD_DIRECTORY, path), "utf8").includes("deferlab://schemas"))
    .map((path) => basename(path)));
}

export interface RunningApp {
  /** An origin on loopback, with no trailing slash. */
  url: string;
  token: string;
  pid: number;
  /** Everything that the process has written to stdout and stderr. */
  getOutput(): string;
  /** Sends SIGTERM, and resolves to the exit code. */
  stop(): Promise<number | null>;
}

/** The environment without the developer's own settings and keys, so that no test can reach a real endpoint. */
export function getCleanEnvironment(): NodeJS.ProcessEnv {
  const excludedNamePattern =
    /^(BASETEN_|DEFERLAB_|OPENAI_|ANTHROPIC_|(REDIS_URL|PORT|FORCE_COLOR|(HTTPS?|ALL)_PROXY)$)/i;
  const retainedEntries = Object.entries(process.env).filter(([name]) => !excludedNamePattern.test(name));
  return { ...Object.fromEntries(retainedEntries), NODE_ENV: "production" };
}

/** Starts the production build as a user would, on a free port and with a temporary data directory. */
export async function startApp(
  env: Record<string, string> = {},
  args: string[] = [],
  [command = "", ...commandArgs]: string[] = DEFERLAB_COMMAND,
): Promise<RunningApp> {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-"));
  const child = spawn(command, [...commandArgs, ...args], {
    env: { ...getCleanEnvironment(), PORT: "0", DEFERLAB_DATA_DIR: directory, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const killChild = (): boolean => child.kill();
  process.on("exit", killChild);
  const exited = once(child, "close").then(([code]) => {
    process.off("exit", killChild);
    rmSync(directory, { recursive: true, force: true });
    return code as number | null;
  });

  let output = "";
  const printedUrl = await new Promise<URL>((resolve, reject) => {
    const collectOutput = (chunk: Buffer): void => {
      output += chunk.toString();
      const address = /ready at (\S+)\n/.exec(output)?.[1];
      if (address) resolve(new URL(address));
    };
    child.stdout.on("data", collectOutput);
    child.stderr.on("data", collectOutput);
    exited.then((code) => reject(new Error(`Deferlab exited with ${code}: ${output}`)), reject);
  });
  return {
    url: printedUrl.origin,
    token: env.DEFERLAB_ACCESS_TOKEN ?? new URLSearchParams(printedUrl.hash.slice(1)).get("token") ?? "",
    pid: child.pid ?? 0,
    getOutput: () => output,
    stop() {
      killChild();
      return exited;
    },
  };
}
