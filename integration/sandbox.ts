import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { AGENTS_DIRECTORY } from "./install-agents";

const CHECKOUT = fileURLToPath(new URL("..", import.meta.url));
const HOME = "/home/user";

/** Turns off the agents' updates, telemetry and downloads. */
const QUIET_VARIABLES = `CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_AUTOUPDATER
  DISABLE_ERROR_REPORTING OPENCODE_DISABLE_MODELS_FETCH OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_DEFAULT_PLUGINS
  OPENCODE_DISABLE_LSP_DOWNLOAD`.split(/\s+/);

/** Loopback is the only network, the environment is empty, and only the home directory is writable and persists. */
const getSandboxArguments = (home: string): string[] =>
  [
    ["--unshare-all", "--die-with-parent", "--clearenv", "--uid", "1000"],
    ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
    ["bin", "lib", "lib64"].map((name) => [
      ["--ro-bind-try", `/usr/${name}`, `/usr/${name}`],
      ["--symlink", `usr/${name}`, `/${name}`],
    ]),
    ["--ro-bind", process.execPath, "/node/node"],
    ["--ro-bind", AGENTS_DIRECTORY, "/agents"],
    ["--ro-bind", CHECKOUT, "/checkout"],
    ["--bind", home, HOME, "--chdir", `${HOME}/project`],
    ["--setenv", "HOME", HOME],
    ["--setenv", "PATH", "/agents/bin:/node:/usr/bin"],
    ["--setenv", "npm_config_offline", "true"],
    QUIET_VARIABLES.map((name) => ["--setenv", name, "1"]),
  ].flat(3);

/** Creates a scratch home directory that holds `files`, by relative path. An object is written as JSON. */
export function createSandbox(files: Record<string, string | object>, signal: AbortSignal) {
  const home = mkdtempSync(join(tmpdir(), "deferlab-home-"));
  mkdirSync(join(home, "project"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  return {
    home,
    /** Runs `command` in the sandbox, in `~/project`, with `input` as its standard input. */
    async runCommand(command: string[], input = "") {
      const child = spawn("bwrap", [...getSandboxArguments(home), ...command], { signal });
      child.stdin.end(input);
      const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
      return { code, stdout, stderr };
    },
    [Symbol.dispose]: () => rmSync(home, { recursive: true, force: true }),
  };
}
