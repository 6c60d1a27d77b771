import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, sep } from "node:path";
import { parse as parseToml } from "smol-toml";
import { readValues } from "@/lib/core/catalog/import/read-values";
import { getConfiguredServers, isTomlConfig } from "@/lib/core/catalog/import/server-config";
import type { HttpServer } from "@/lib/core/catalog/mcp/connect-http";
import { describeTextError } from "@/lib/core/json/parse-json";
import { asArray, asObject, asString, isObject, type JsonObject, type JsonValue } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { fail, getErrorMessage, ok, type Result } from "@/lib/core/util/result";
import type { ProcessServer } from "./connect-process";

export interface ConfiguredServer {
  name?: string;
  server: Result<ProcessServer | HttpServer>;
  /** Its tools are all up front. */
  alwaysLoad?: boolean;
}

type ConfigVariables = Record<string, string | undefined>;

/** A Windows path that holds a control character, as `C:\new` does once it is read as JSON. */
const MANGLED_PATH = /(?:^|=)(?:[A-Za-z]:|\.{1,2}|%\w+%|\$\{[\w:]+\}|(?=\\))(?:\\\P{Cc}*)?\p{Cc}/u;

/** Expands `${NAME}`, `${NAME:-default}` and VS Code's `${env:NAME}`. Any other `${…}` is left for the shell. */
function expandVariables(value: JsonValue, environment: ConfigVariables): string {
  if (value === null) throw new Error("one of its args is null; remove it, or write it as a string");
  const text = asString(value) ?? toCompactJson(value);
  if (MANGLED_PATH.test(text)) {
    throw new Error(
      "a backslash in one of its paths was read as an escape, such as \\n; write each backslash twice, or use /",
    );
  }
  const directory = process.cwd();
  const editorVariables = {
    workspaceFolder: directory,
    workspaceFolderBasename: basename(directory),
    userHome: homedir(),
    pathSeparator: sep,
    "/": sep,
  };
  const variables: ConfigVariables = { ...editorVariables, ...environment };
  return text.replace(
    /\$\{(env:|input:)?([\w-]+|\/)(?::-([^}]*))?\}/g,
    (match, kind, name: string, fallback?: string) => {
      if (kind === "input:") throw new Error(`only an editor can fill in ${match}; write \${env:NAME} instead`);
      const found = variables[name] || fallback;
      if (found === undefined) throw new Error(`it needs the environment variable ${name}, which is not set`);
      return found;
    },
  );
}

/** Returns the headers of `entry`. Codex configs specify header values by environment variable name. */
function getHeaders(entry: JsonObject): JsonObject {
  const named = Object.entries(asObject(entry.env_http_headers) ?? {}).map(([key, name]) => [
    key,
    `\${${asString(name)}}`,
  ]);
  const token = asString(entry.bearer_token_env_var);
  return {
    ...asObject(entry.headers ?? entry.http_headers),
    ...Object.fromEntries(named),
    ...(token && { Authorization: `Bearer \${${token}}` }),
  };
}

async function parseConfig(text: string): Promise<Result<JsonValue | undefined>> {
  if (!isTomlConfig(text)) {
    const read = await readValues(text);
    return read.ok ? ok(read.value.values[0]) : fail(`${describeTextError(read.error)}.`);
  }
  try {
    return ok(parseToml(text) as JsonObject);
  } catch (error) {
    // The rest of the message quotes the file, which may hold a key.
    const { line, message } = error as Error & { line?: number };
    return fail(`Line ${line}: ${message.split("\n")[0]}.`);
  }
}

function readServer(entry: JsonObject, environment: ConfigVariables): Result<ProcessServer | HttpServer> {
  const expandRecord = (value: JsonValue | undefined): Record<string, string> =>
    Object.fromEntries(
      Object.entries(asObject(value) ?? {}).flatMap(([key, item = null]) =>
        item === null ? [] : [[key, expandVariables(item, environment)]],
      ),
    );
  try {
    const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
    if (url) return ok({ url: expandVariables(url, environment), headers: expandRecord(getHeaders(entry)) });
    if (typeof entry.command !== "string" || !entry.command) return fail("it has neither a command nor a url");
    const forwardedNames = asArray(entry.env_vars).filter((name) => typeof name === "string" && environment[name]);
    const configuredEnv = {
      ...Object.fromEntries(forwardedNames.map((name) => [name, `\${${name}}`])),
      ...asObject(entry.env),
    };
    // A null value stays undefined, which unsets the variable.
    const unsetEnv = Object.fromEntries(Object.keys(configuredEnv).map((name) => [name, undefined]));
    const env = { ...unsetEnv, ...expandRecord(configuredEnv) };
    const expandWithServerEnv = (value: JsonValue): string => expandVariables(value, { ...environment, ...env });
    const project = asString(entry.project);
    const cwd = entry.cwd ? expandWithServerEnv(entry.cwd) : project && existsSync(project) ? project : undefined;
    return ok({
      command: expandWithServerEnv(entry.command),
      args: asArray(entry.args).map(expandWithServerEnv),
      env,
      cwd,
    });
  } catch (error) {
    return fail(getErrorMessage(error));
  }
}

/** The servers of an `mcpServers` or VS Code `servers` file, and the names of those that it disables. */
export async function readServerConfig(
  text: string,
  environment: ConfigVariables,
): Promise<Result<{ servers: ConfiguredServer[]; disabled: string[] }>> {
  const read = await parseConfig(text);
  if (!read.ok) return read;
  const entries = Object.entries(getConfiguredServers(read.value) ?? {});
  if (entries.length === 0) return fail('It has no servers under "mcpServers", "servers" or "mcp_servers".');
  const isDisabled = (entry: JsonValue | undefined): boolean =>
    isObject(entry) && (entry.disabled === true || entry.enabled === false);
  return ok({
    servers: entries
      .filter(([, entry]) => !isDisabled(entry))
      .map(([name, entry]) => ({
        name,
        server: readServer(asObject(entry) ?? {}, environment),
        alwaysLoad: asObject(entry)?.alwaysLoad === true,
      })),
    disabled: entries.filter(([, entry]) => isDisabled(entry)).map(([name]) => name),
  });
}
