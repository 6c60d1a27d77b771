import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { deserializeMessage, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { spawn } from "cross-spawn";
import { connectServer, type Connection } from "@/lib/core/catalog/mcp/connect-server";
import { LIMITS, SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { fail, getErrorMessage, ok, type Result } from "@/lib/core/util/result";
import { readSettings, SETTINGS_VARIABLE_PATTERN } from "@/lib/server/read-settings";

export interface ProcessServer {
  command: string;
  args: string[];
  /** An undefined value unsets the inherited variable. */
  env?: Record<string, string | undefined>;
  cwd?: string;
}

interface ConnectProcessOptions {
  name?: string;
  timeoutSeconds: number;
  /** Receives each line of the server's log. If omitted, the last error line is included in the failure message. */
  onLog?: (line: string) => void;
}

const HAS_PROCESS_GROUPS = process.platform !== "win32";
const runningProcesses = new Set<ChildProcess>();

/** Signals the entire process group, because servers often run under npx or a shell. */
function killProcess(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (HAS_PROCESS_GROUPS && child.pid) process.kill(-child.pid, signal);
    else child.kill(signal);
  } catch {
    // The process has already exited.
  }
}

/** Kills the children on `signal`: a process in a separate group does not receive the terminal's Ctrl+C. */
function handleInterrupt(signal: NodeJS.Signals): void {
  for (const child of runningProcesses) killProcess(child, "SIGKILL");
  process.kill(process.pid, signal);
}

/** Returns `process.env` without Deferlab's settings and endpoint keys, including a key's copies under other names. */
function getInheritedEnvironment(): NodeJS.Dict<string> {
  const settings = readSettings(process.env);
  // Without valid settings, the variables that hold keys are unknown.
  if (!settings.ok) throw new Error(settings.error);
  const keys = settings.value.endpoints.flatMap(({ key }) => key ?? []);
  return Object.fromEntries(
    Object.entries(process.env).filter(
      ([name, value = ""]) => !SETTINGS_VARIABLE_PATTERN.test(name) && !keys.includes(value.trim()),
    ),
  );
}

function startProcess({ command, args, env, cwd }: ProcessServer): ChildProcess {
  const environment = { ...getInheritedEnvironment(), ...env } as NodeJS.ProcessEnv;
  const child = spawn(command, args, { env: environment, cwd, detached: HAS_PROCESS_GROUPS, windowsHide: true });
  if (runningProcesses.size === 0) process.once("SIGINT", handleInterrupt).once("SIGTERM", handleInterrupt);
  runningProcesses.add(child);
  return child;
}

async function stopProcess(child: ChildProcess): Promise<void> {
  child.stdin?.end();
  killProcess(child, "SIGTERM");
  if (child.pid && child.exitCode === null && child.signalCode === null) {
    await once(child, "exit", { signal: AbortSignal.timeout(1000) }).catch(() => undefined);
  }
  killProcess(child, "SIGKILL");
  for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  runningProcesses.delete(child);
  if (runningProcesses.size === 0) process.off("SIGINT", handleInterrupt).off("SIGTERM", handleInterrupt);
}

/** Replaces the MCP client's stdio transport, which exposes neither the raw message text nor the exit code. */
function createProcessTransport(
  server: ProcessServer,
  onText: (text: string) => void,
  onLog: (line: string) => void,
  onEnd: (reason: string, exited?: boolean) => void,
): Transport {
  let child: ChildProcess | undefined;
  const transport: Transport = {
    async start() {
      const started = (child = startProcess(server));
      const handleEnd: typeof onEnd = (reason, exited) => void (child === started && onEnd(reason, exited));
      started.on("error", ({ code, message }: NodeJS.ErrnoException) => {
        const missing = server.cwd
          ? `${server.command} or the directory ${server.cwd}`
          : `the command ${server.command}`;
        handleEnd(code === "ENOENT" ? `${missing} was not found` : `it could not be started: ${message}`);
      });
      started.on("close", (code, signal) => handleEnd(`it ended with ${signal ?? `exit code ${code}`}`, true));
      const { stdin, stdout, stderr } = started;
      if (!stdin || !stdout || !stderr) return;
      // The "close" handler above reports a server exit, with its exit code.
      stdin.on("error", () => undefined);
      let size = 0;
      stdout.on("data", (chunk: Buffer) => {
        if ((size += chunk.length) > LIMITS.textBytes) handleEnd(`its output is larger than ${SIZE_LIMIT_LABEL}`);
      });
      createInterface(stderr).on("line", onLog);
      createInterface(stdout).on("line", (line) => {
        size = 0;
        try {
          const message = deserializeMessage(line);
          onText(line);
          transport.onmessage?.(message);
        } catch {
          onLog(line);
        }
      });
    },
    async send(message) {
      child?.stdin?.write(serializeMessage(message));
    },
    async close() {
      const started = child;
      child = undefined;
      if (!started) return;
      await stopProcess(started);
      transport.onclose?.();
    },
  };
  return transport;
}

/** Starts `server` and lists its tools. Closing the connection terminates the process. */
export async function connectProcess(
  server: ProcessServer,
  options: ConnectProcessOptions,
): Promise<Result<Connection>> {
  const abortController = new AbortController();
  let isListingTools = true;
  const abortConnection = (reason: string, exited = false): void =>
    abortController.abort(new Error(exited && isListingTools ? `${reason} before listing its tools` : reason));
  const { name, timeoutSeconds } = options;
  const timer = setTimeout(
    abortConnection,
    timeoutSeconds * 1000,
    `it did not answer within ${timeoutSeconds} s (see --timeout)`,
  );
  let log: string[] = [];
  const onLog =
    options.onLog ?? ((line) => void (log = [...log.slice(-19), line.trim().slice(0, 300)].filter(Boolean)));
  try {
    return ok(
      await connectServer((onText) => createProcessTransport(server, onText, onLog, abortConnection), {
        name,
        signal: abortController.signal,
      }),
    );
  } catch (error) {
    const errorLine = log.findLast((line) => /error/i.test(line) && !line.startsWith("at ")) ?? log.at(-1);
    const reason = getErrorMessage(abortController.signal.aborted ? abortController.signal.reason : error);
    return fail(errorLine ? `${reason}. It wrote: ${errorLine}` : reason);
  } finally {
    isListingTools = false;
    clearTimeout(timer);
  }
}
