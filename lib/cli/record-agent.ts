import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, parse } from "node:path";
import { spawnSync } from "cross-spawn";
import { parse as parseJsonc, type ParseError } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import type { Environment, LaunchContext, LaunchPlan } from "@/lib/core/agents/agent";
import { AGENT_IDS, AGENTS } from "@/lib/core/agents/agents";
import { asObject, type JsonObject } from "@/lib/core/json/value";
import { getErrorCode } from "@/lib/server/log";

const PACKAGE_RUNNERS = ["npx", "pnpx", "bunx"];
const QUERY_TIMEOUT_MILLISECONDS = 120_000;

export interface AgentLaunch extends LaunchPlan {
  /** The words of the command that start the agent, before its arguments. */
  program: string[];
}

function parseSettings(text: string, format: "json" | "toml"): JsonObject | undefined {
  const errors: ParseError[] = [];
  try {
    const value = format === "toml" ? parseToml(text) : parseJsonc(text, errors, { allowTrailingComma: true });
    return errors.length === 0 ? asObject(value) : undefined;
  } catch {
    return undefined;
  }
}

function readSettings(path: string): JsonObject {
  const file = path.replace(/^~(?=\/)/, homedir);
  const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
  const format = file.endsWith(".toml") ? "toml" : "json";
  const settings = text.trim() === "" ? {} : parseSettings(text, format);
  if (!settings) throw new Error(`${file} is not valid ${format.toUpperCase()}, so the agent's settings are unknown.`);
  return settings;
}

function writeSettings(directory: string, name: string, settings: JsonObject): string {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  writeFileSync(join(directory, name), JSON.stringify(settings), { mode: 0o600 });
  return join(directory, name);
}

let runDirectory: string | undefined;

function getRunDirectory(): string {
  return (runDirectory ??= mkdtempSync(join(tmpdir(), "deferlab-agent-")));
}

/** Deletes the settings files that were written for this run. */
export function deleteRunSettings(): void {
  if (runDirectory) rmSync(runDirectory, { recursive: true, force: true });
}

/**
 * Plans how to point the coding agent that `command` starts at the relay. Returns undefined for any other command, and
 * throws if the agent cannot be redirected.
 */
export function planAgentLaunch(
  command: readonly string[],
  options: Pick<LaunchContext, "upstreamSource" | "defer"> & { environment: Environment; dataDirectory: string },
): AgentLaunch | undefined {
  const { environment, dataDirectory, upstreamSource, defer } = options;
  const [executable = ""] = command;
  const usesRunner = PACKAGE_RUNNERS.includes(parse(executable).name);
  const nameIndex = usesRunner ? command.findIndex((word, index) => index > 0 && !word.startsWith("-")) : 0;
  const name = usesRunner
    ? command[nameIndex]?.replace(/(?<=.)@.*/, "")
    : parse(executable).base.replace(/\.(exe|cmd)$/i, "");
  const id = AGENT_IDS.find((each) => each === name || AGENTS[each].packageName === name);
  if (!id && defer) throw new Error(`--defer needs one of these commands after --: ${AGENT_IDS.join(", ")}.`);
  if (!id) return undefined;

  const program = command.slice(0, nameIndex + 1);
  const plan = AGENTS[id].planLaunch({
    args: command.slice(program.length),
    environment,
    upstreamSource,
    defer,
    readSettings,
    parseSettings,
    queryAgent(args) {
      const result = spawnSync(executable, [...program.slice(1), ...args], {
        env: environment as NodeJS.ProcessEnv,
        encoding: "utf8",
        maxBuffer: Infinity,
        timeout: QUERY_TIMEOUT_MILLISECONDS,
      });
      if (result.error)
        throw new Error(`Cannot run ${[...program, ...args].join(" ")} (${getErrorCode(result.error)}).`);
      return result;
    },
    writeSettings: (fileName, settings, lifetime) =>
      writeSettings(lifetime === "run" ? getRunDirectory() : join(dataDirectory, "agents"), fileName, settings),
  });
  const prefix = `${AGENTS[id].name} was not started, because it cannot be recorded.`;
  if (!plan.ok) throw new Error(`${prefix} ${plan.error}`);
  // A guessed upstream would receive a key that belongs to another.
  if (upstreamSource === "agent" && !Object.values(plan.value.upstream).some(Boolean))
    throw new Error(`${prefix} Your user settings do not say where it sends requests. Give that address with --to.`);
  return { ...plan.value, program };
}
