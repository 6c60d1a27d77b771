import { asArray, asString, getValueAtPath, isObject, type JsonObject } from "@/lib/core/json/value";
import { findModel } from "@/lib/core/providers/providers";
import { fail, ok, type Result } from "@/lib/core/util/result";
import {
  extractOption,
  getOption,
  lacksMcpPrefix,
  mergeSettings,
  SECRET_HEADER,
  splitBaseUrl,
  type Agent,
  type Environment,
  type LaunchContext,
} from "./agent";

/** These outrank `-c`. */
const MANAGED_FILES = ["/etc/codex/managed_config.toml", "/etc/codex/requirements.toml"];
const PROVIDER_KEYS = ["model_provider", "model_providers", "openai_base_url"];
/** Each replaces the provider, or runs the session in another process. */
const UNSUPPORTED_FLAGS = ["--oss", "--remote", "--cloud"];

/** A provider of Deferlab's own needs no login, and sends none of the user's credentials. */
const OWN_PROVIDER = "deferlab";

/** The features of OpenAI's models that Codex does not use for an unknown model, and that a derived entry must omit. */
const GENERIC_MODEL_FIELDS: JsonObject = {
  description: "Derived by Deferlab to turn on tool search.",
  tool_mode: null,
  use_responses_lite: false,
  apply_patch_tool_type: null,
  web_search_tool_type: "text",
  support_verbosity: false,
  default_reasoning_level: null,
  additional_speed_tiers: [],
  service_tiers: [],
  upgrade: null,
};

const formatOverride = (key: string, value: string): string => `${key}=${JSON.stringify(value)}`;

/** Reads config.toml with its profile and the `-c` options in `overrides` applied. */
function readConfig(
  { args, environment, readSettings, parseSettings }: LaunchContext,
  overrides: string[],
): JsonObject {
  const directory = environment.CODEX_HOME || "~/.codex";
  const profile = getOption(args, "-p", "--profile");
  const userFiles = args.includes("--ignore-user-config") ? [] : ["config", ...(profile ? [`${profile}.config`] : [])];
  // Codex reads a value that is not TOML as a string.
  const parseOverride = (text: string): JsonObject =>
    parseSettings(text, "toml") ??
    parseSettings(
      text.replace(/(?<==)[^]*/, (value) => JSON.stringify(value.trim())),
      "toml",
    ) ??
    {};
  return mergeSettings(
    readSettings("/etc/codex/config.toml"),
    ...userFiles.map((name) => readSettings(`${directory}/${name}.toml`)),
    ...overrides.map(parseOverride),
  );
}

/**
 * Codex searches only for a model whose catalog entry allows it. Writes a catalog that has such an entry for the
 * configured model, and returns its path. Returns undefined if the model already has one.
 */
function writeModelCatalog(context: LaunchContext, config: JsonObject): Result<string | undefined> {
  const slug = getOption(context.args, "-m", "--model") ?? asString(config.model);
  if (slug === undefined) return ok(undefined);
  const path = asString(config.model_catalog_json);
  // The entries hold the installed version's prompts, so Deferlab cannot ship one.
  const catalog = path
    ? context.readSettings(path)
    : context.parseSettings(context.queryAgent(["debug", "models", "--bundled"]).stdout, "json");
  const models = asArray(catalog?.models).filter(isObject);
  const existing = models.find((model) => model.slug === slug);
  if (existing?.supports_search_tool === true) return ok(undefined);
  const template = models.find((model) => model.supports_search_tool && !model.tool_mode) ?? models[0];
  if (!template) return fail(`${path ?? "codex debug models --bundled"} gave no catalog entry for --defer to copy.`);
  const contextTokens = findModel(slug)?.contextTokens;
  const contextFields = contextTokens ? { context_window: contextTokens, max_context_window: contextTokens } : {};
  const entry = existing ?? { ...template, ...GENERIC_MODEL_FIELDS, ...contextFields, slug, display_name: slug };
  const entries = [...models.filter((model) => model !== existing), { ...entry, supports_search_tool: true }];
  return ok(context.writeSettings(`codex-${slug.replace(/[^\w.-]/g, "-")}.json`, { models: entries }, "permanent"));
}

/** The built-in provider's address depends on the login. */
function getDefaultBaseUrl({ environment, queryAgent }: LaunchContext): string {
  const usesChatGpt = !environment.CODEX_API_KEY && queryAgent(["login", "status"]).stderr.includes("using ChatGPT");
  return usesChatGpt ? "https://chatgpt.com/backend-api/codex" : "https://api.openai.com/v1";
}

/** Returns the `-c` values and the variables that point `provider` at the relay. The secret is only in the variables. */
function redirectProvider(
  provider: string,
  baseUrl: string,
  { OPENAI_PROJECT: project = "" }: Environment,
): { overrides: string[]; environment: Environment } {
  if (provider === "openai") {
    // The built-in provider accepts no further header, and replacing it would change Codex's requests and session list.
    const { url, secret } = splitBaseUrl(baseUrl, "openai-project");
    const shellOverride = formatOverride("shell_environment_policy.set.OPENAI_PROJECT", project);
    const overrides = [formatOverride("openai_base_url", url), shellOverride];
    return { overrides, environment: { OPENAI_PROJECT: secret + project } };
  }
  const { url, secret } = splitBaseUrl(baseUrl);
  const prefix = `model_providers.${provider}`;
  const overrides = [
    ...(provider === OWN_PROVIDER ? [`model_provider=${provider}`, `${prefix}.name=Deferlab`] : []),
    formatOverride(`${prefix}.base_url`, url),
    `${prefix}.env_http_headers.${SECRET_HEADER}=RECORDING_SECRET`,
  ];
  return { overrides, environment: { RECORDING_SECRET: secret } };
}

export const codex: Agent = {
  name: "Codex",
  packageName: "@openai/codex",
  headers: { thread: "thread-id", subagent: "x-openai-subagent" },
  matchesRequest: (opening, toolNames) =>
    /^You are (Codex\b|.{0,40} running in the Codex CLI)/m.test(opening) ||
    (toolNames.has("exec_command") && toolNames.has("list_mcp_resources")),
  compactionMarkers: {
    request: "You are performing a CONTEXT CHECKPOINT",
    summary: "Another language model started",
  },
  isBuiltIn: lacksMcpPrefix,
  needsNativeSupport: true,
  deferralSetting:
    'Set model_catalog_json in ~/.codex/config.toml to a catalog whose entry for this model has "supports_search_tool": true.',
  formatCommand({ openai }) {
    const { overrides, environment } = redirectProvider(OWN_PROVIDER, openai, {});
    return `RECORDING_SECRET=${environment.RECORDING_SECRET} codex ${overrides.map((each) => `-c '${each}'`).join(" ")}`;
  },

  planLaunch(context) {
    const { args, upstreamSource, defer, readSettings } = context;
    const flag = UNSUPPORTED_FLAGS.find((name) => getOption(args, name) !== undefined);
    if (flag) return fail(`With ${flag}, it ignores the provider that Deferlab sets.`);
    const managedFile = MANAGED_FILES.find((path) => PROVIDER_KEYS.some((key) => key in readSettings(path)));
    if (managedFile) return fail(`${managedFile} sets its provider.`);

    // A `-c` after the subcommand would outrank one before it, so all of them move to the front.
    const { values: overrides, rest } = extractOption(args, "-c", "--config");
    const config = readConfig(context, overrides);
    const provider = asString(config.model_provider) ?? "openai";
    const urlPath = provider === "openai" ? ["openai_base_url"] : ["model_providers", provider, "base_url"];
    const baseUrl = asString(getValueAtPath(config, urlPath));
    if (provider !== "openai" && !baseUrl && upstreamSource !== "endpoint")
      return fail(`Its provider ${provider} has no base_url to replace. Use --endpoint.`);
    const catalog = defer ? writeModelCatalog(context, config) : ok(undefined);
    if (!catalog.ok) return catalog;
    const catalogOverride = catalog.value && formatOverride("model_catalog_json", catalog.value);

    return ok({
      upstream: upstreamSource === "agent" ? { openai: baseUrl ?? getDefaultBaseUrl(context) } : {},
      deferralNote:
        catalogOverride &&
        `Add this line at the top of ~/.codex/config.toml, and repeat this run after you upgrade Codex:\n${catalogOverride}`,
      redirect({ openai }) {
        const target = upstreamSource === "endpoint" ? OWN_PROVIDER : provider;
        const redirected = redirectProvider(target, openai, context.environment);
        const all = [...overrides, ...redirected.overrides, ...(catalogOverride ? [catalogOverride] : [])];
        const overrideArgs = all.flatMap((override) => ["-c", override]);
        return { args: [...overrideArgs, ...rest], environment: redirected.environment };
      },
    });
  },
};
