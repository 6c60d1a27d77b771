import { asObject, asString, type JsonObject } from "@/lib/core/json/value";
import { fail, ok } from "@/lib/core/util/result";
import {
  extractOption,
  getOption,
  lacksMcpPrefix,
  mergeSettings,
  SECRET_HEADER,
  splitBaseUrl,
  type Agent,
} from "./agent";

/** These outrank `--settings`. */
const MANAGED_DIRECTORIES = [
  "/etc/claude-code",
  "/Library/Application Support/ClaudeCode",
  "C:/Program Files/ClaudeCode",
];
/** Each selects a cloud's API, which ignores ANTHROPIC_BASE_URL. */
const CLOUD_VARIABLES = ["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS"].map(
  (name) => `CLAUDE_CODE_USE_${name}`,
);
const DEFERRAL_SETTING = 'Set "ENABLE_TOOL_SEARCH": "true" under "env" in ~/.claude/settings.json.';

const findCloudVariable = (variables: JsonObject): string | undefined =>
  CLOUD_VARIABLES.find((name) => /^(1|true|yes|on)$/i.test(String(variables[name])));

export const claudeCode: Agent = {
  name: "Claude Code",
  packageName: "@anthropic-ai/claude-code",
  headers: { thread: "x-claude-code-session-id", subagent: "x-claude-code-agent-id" },
  matchesRequest: (opening) => /^(x-anthropic-billing-header:|You are (Claude Code|a Claude agent),)/m.test(opening),
  compactionMarkers: {
    request: "CRITICAL: Respond with TEXT ONLY",
    summary: "This session is being continued from",
  },
  isBuiltIn: lacksMcpPrefix,
  needsNativeSupport: true,
  deferralSetting: DEFERRAL_SETTING,
  formatCommand({ anthropic }) {
    const { url, secret } = splitBaseUrl(anthropic);
    return `ENABLE_TOOL_SEARCH=true ANTHROPIC_CUSTOM_HEADERS='${SECRET_HEADER}: ${secret}' claude --settings '{"env": {"ANTHROPIC_BASE_URL": "${url}"}}'`;
  },

  planLaunch({ args, environment, upstreamSource, defer, readSettings, parseSettings, writeSettings }) {
    if (["--cloud", "--remote"].some((name) => getOption(args, name) !== undefined))
      return fail("A cloud session sends its requests from another machine.");
    const readVariables = (...paths: string[]): JsonObject =>
      mergeSettings(...paths.map((path) => asObject(readSettings(path).env) ?? {}));
    const managed = readVariables(...MANAGED_DIRECTORIES.map((directory) => `${directory}/managed-settings.json`));
    const managedName = managed.ANTHROPIC_BASE_URL ? "ANTHROPIC_BASE_URL" : findCloudVariable(managed);
    if (managedName) return fail(`Its managed-settings.json sets ${managedName}.`);

    const { values, rest } = extractOption(args, "--settings");
    const option = values.at(-1);
    const flagSettings = option === undefined ? {} : (parseSettings(option, "json") ?? readSettings(option));
    const directory = environment.CLAUDE_CONFIG_DIR;
    const sources = getOption(args, "--setting-sources")?.split(",") ?? ["user", "project", "local"];
    const readSource = (name: string, path: string): JsonObject => (sources.includes(name) ? readVariables(path) : {});
    const [user, flag] = [
      mergeSettings(
        environment,
        readVariables(`${directory ?? "~"}/.claude.json`),
        readSource("user", `${directory ?? "~/.claude"}/settings.json`),
      ),
      asObject(flagSettings.env) ?? {},
    ];
    const variables = mergeSettings(
      user,
      readSource("project", ".claude/settings.json"),
      readSource("local", ".claude/settings.local.json"),
      flag,
    );
    const cloudVariable = findCloudVariable(variables);
    if (cloudVariable && upstreamSource !== "endpoint")
      return fail(`${cloudVariable} selects an API that Deferlab does not relay. Use --endpoint.`);

    const baseUrl = asString(variables.ANTHROPIC_BASE_URL);
    // Claude Code applies a project's address only once the user trusts the project, which Deferlab cannot know.
    const isFromProject = baseUrl !== mergeSettings(user, flag).ANTHROPIC_BASE_URL;
    return ok({
      upstream: isFromProject ? {} : { anthropic: baseUrl || "https://api.anthropic.com" },
      deferralNote: DEFERRAL_SETTING,
      redirect({ anthropic }) {
        const env = {
          ...Object.fromEntries(CLOUD_VARIABLES.map((name) => [name, "0"])),
          ANTHROPIC_BASE_URL: anthropic,
          ENABLE_TOOL_SEARCH: defer ? "true" : undefined,
        };
        const path = writeSettings("settings.json", mergeSettings(flagSettings, { env }), "run");
        return { args: ["--settings", path, ...rest] };
      },
    });
  },
};
