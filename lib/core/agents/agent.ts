import { asObject, isObject, setKey, type JsonObject } from "@/lib/core/json/value";
import type { DeclaredTool, RequestView } from "@/lib/core/surfaces/request-view";
import type { Result } from "@/lib/core/util/result";

export type Environment = Record<string, string | undefined>;

/** The base URLs that the two SDKs take. `openai` includes its `/v1`. */
export interface BaseUrls {
  anthropic: string;
  openai: string;
}

/** The command line's options and I/O for starting an agent. */
export interface LaunchContext {
  /** The arguments that follow the agent's program. */
  args: readonly string[];
  environment: Environment;
  /** "endpoint": Deferlab holds the key. "url": the user named an address. "agent": the agent's settings name it. */
  upstreamSource: "endpoint" | "url" | "agent";
  defer: boolean;
  /** Parses a JSON or, by its extension, TOML file. `~/` is the home directory. A missing file gives `{}`. */
  readSettings(path: string): JsonObject;
  parseSettings(text: string, format: "json" | "toml"): JsonObject | undefined;
  /** Runs the agent with `args` that start no conversation. */
  queryAgent(args: string[]): { stdout: string; stderr: string };
  /** Writes a file that only the user can read, and returns its path. A "run" file is deleted on exit. */
  writeSettings(name: string, settings: JsonObject, lifetime: "run" | "permanent"): string;
}

export interface LaunchPlan {
  /** Where the agent's own settings send its requests. Empty if that is unknown. */
  upstream: Partial<BaseUrls>;
  /** With `defer`: how to keep deferral on after this run. Absent if it is on without `defer`. */
  deferralNote?: string;
  /** Returns the agent's arguments, which must not contain the secret of `relay`, and the variables to add to its environment. */
  redirect(relay: BaseUrls): { args: string[]; environment?: Environment };
}

/** A coding agent: how to recognize its traffic, and how to point one run of it at the relay. */
export interface Agent {
  name: string;
  packageName: string;
  /** The request headers that identify its conversation and, within that, a subagent. */
  headers: { thread?: string; subagent?: string };
  /** `opening` is the start of each system block, and `toolNames` has the names in `tools`. */
  matchesRequest(opening: string, toolNames: ReadonlySet<string>): boolean;
  /** Whether a request that has tools is nevertheless not part of a conversation. */
  isSideRequest?(view: RequestView): boolean;
  /** Text in the user message that asks for a summary of the history, and in the one that then replaces it. */
  compactionMarkers?: { request: string; summary: string };
  /** Whether the agent itself defines `tool`, so that the user cannot defer it. */
  isBuiltIn(tool: Pick<DeclaredTool, "name" | "namespace">): boolean;
  /** Whether its tool search works only where the endpoint supports deferred loading. */
  needsNativeSupport: boolean;
  /** The setting that turns on its tool search, as a sentence. */
  deferralSetting: string;
  /** A shell command that starts it on a recording made on the page. */
  formatCommand(relay: BaseUrls): string;
  /** A failure says why the agent cannot be redirected. */
  planLaunch(context: LaunchContext): Result<LaunchPlan>;
}

export const SECRET_HEADER = "x-deferlab-secret";

/**
 * Splits `baseUrl` into the recording's secret and a URL that tells the relay to read it from `header`. Only that URL may
 * be in a command's arguments, which other users of the machine can read.
 */
export function splitBaseUrl(baseUrl: string, header = SECRET_HEADER): { url: string; secret: string } {
  const secret = /(?<=\/r\/)[\da-f]{32}/.exec(baseUrl)?.[0] ?? "";
  return { url: baseUrl.replace(`/r/${secret}`, `/r/@${header}`), secret };
}

/** Three of the agents name every MCP tool, or its namespace, `mcp__SERVER…`. */
export const lacksMcpPrefix: Agent["isBuiltIn"] = ({ name, namespace = name }) =>
  !name.startsWith("mcp__") && !namespace.startsWith("mcp__");

/** Names a tool in an MCP namespace as code mode does, so that two servers' tools of one name stay distinct. */
export const qualifyMcpName = ({ name, namespace }: Pick<DeclaredTool, "name" | "namespace">): string =>
  namespace?.startsWith("mcp__") ? `${namespace.replace(/__$/, "")}__${name}` : name;

/** Removes every `NAME VALUE`, `NAME=VALUE` and, for a short name, `NAMEVALUE` from `args`, up to a `--`. */
export function extractOption(args: readonly string[], ...names: string[]): { values: string[]; rest: string[] } {
  const [values, rest]: [string[], string[]] = [[], []];
  const pending = [...args];
  for (let arg = pending.shift(); arg !== undefined; arg = pending.shift()) {
    if (arg === "--") return { values, rest: [...rest, arg, ...pending] };
    const name = names.find((each) => arg === each || arg.startsWith(each.length === 2 ? each : `${each}=`));
    if (name === undefined) rest.push(arg);
    else values.push(arg === name ? (pending.shift() ?? "") : arg.slice(name.length).replace(/^=/, ""));
  }
  return { values, rest };
}

/** The last value of the option, or undefined if `args` lacks it. */
export function getOption(args: readonly string[], ...names: string[]): string | undefined {
  return extractOption(args, ...names).values.at(-1);
}

/** Merges objects recursively. A later layer's value wins. */
export function mergeSettings(...layers: JsonObject[]): JsonObject {
  const merged: JsonObject = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer))) {
    const previous = Object.hasOwn(merged, key) ? asObject(merged[key]) : undefined;
    if (value !== undefined) setKey(merged, key, previous && isObject(value) ? mergeSettings(previous, value) : value);
  }
  return merged;
}
