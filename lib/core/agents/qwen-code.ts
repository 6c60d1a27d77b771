import { asArray, asObject, asString, getValueAtPath, isObject, type JsonObject } from "@/lib/core/json/value";
import { fail, ok } from "@/lib/core/util/result";
import { extractOption, getOption, lacksMcpPrefix, mergeSettings, type Agent } from "./agent";

const SYSTEM_DIRECTORIES = ["/etc/qwen-code", "/Library/Application Support/QwenCode", "C:/ProgramData/qwen-code"];
/** The only tool of the requests that extract memories or ask for other structured output. */
const SIDE_REQUEST_TOOL = "respond_in_schema";
const DEFERRAL_SETTING = 'Set "tools": {"toolSearch": {"enabled": true, "threshold": 0}} in ~/.qwen/settings.json.';

const getRelayProtocol = (authType: string): "openai" | "anthropic" | undefined =>
  authType === "anthropic" ? authType : authType.startsWith("openai") ? "openai" : undefined;

export const qwenCode: Agent = {
  name: "Qwen Code",
  packageName: "@qwen-code/qwen-code",
  headers: {},
  matchesRequest: (opening, toolNames) =>
    /^You are Qwen Code\b/m.test(opening) ||
    toolNames.has(SIDE_REQUEST_TOOL) ||
    ["glob", "grep_search", "read_file"].every((name) => toolNames.has(name)),
  isSideRequest: ({ tools }) => tools.every(({ name }) => name === SIDE_REQUEST_TOOL),
  isBuiltIn: lacksMcpPrefix,
  needsNativeSupport: false,
  deferralSetting: DEFERRAL_SETTING,
  formatCommand: ({ openai }) => `OPENAI_BASE_URL=${openai} OPENAI_API_KEY=unused qwen --auth-type openai -m MODEL`,

  planLaunch({ args, environment, upstreamSource, defer, readSettings, writeSettings }) {
    const readSystemFile = (path: string | undefined, name: string): JsonObject =>
      mergeSettings(...(path ? [path] : SYSTEM_DIRECTORIES.map((each) => `${each}/${name}`)).map(readSettings));
    const defaults = readSystemFile(environment.QWEN_CODE_SYSTEM_DEFAULTS_PATH, "system-defaults.json");
    const system = readSystemFile(environment.QWEN_CODE_SYSTEM_SETTINGS_PATH, "settings.json");
    const user = readSettings(`${environment.QWEN_HOME || "~/.qwen"}/settings.json`);
    const project = readSettings(".qwen/settings.json");
    const settings = mergeSettings(defaults, user, project, system);
    const getSetting = (...path: string[]): string | undefined => asString(getValueAtPath(settings, path));

    const authType = getOption(args, "--auth-type") ?? getSetting("security", "auth", "selectedType") ?? "openai";
    const protocol = getRelayProtocol(authType);
    if (!protocol) return fail(`Its ${authType} login has no base URL to replace. Pass it --auth-type openai.`);

    // An entry of `modelProviders` outranks the flag and the variables.
    const providers = Object.entries(asObject(settings.modelProviders) ?? {}).map(([id, entries]) => ({
      id,
      protocol: getRelayProtocol(getSetting("providerProtocol", id) ?? id),
      entries: asArray(entries).filter(isObject),
    }));
    const prefix = protocol.toUpperCase();
    const model = getOption(args, "-m", "--model") ?? getSetting("model", "name") ?? environment[`${prefix}_MODEL`];
    const candidates = providers.flatMap((each) => (each.protocol === protocol ? each.entries : []));
    const matches = candidates.filter(({ id }) => model === undefined || id === model);
    const selected = matches.find(({ baseUrl }) => baseUrl === getSetting("model", "baseUrl")) ?? matches[0];
    const { values: flagUrls, rest } = extractOption(args, "--openai-base-url", "--openaiBaseUrl");
    const baseUrl = asString(selected?.baseUrl) ?? flagUrls.at(-1) ?? environment[`${prefix}_BASE_URL`];
    // Qwen Code applies a project's providers only if the user trusts the project, which Deferlab cannot know.
    const isFromProject =
      JSON.stringify(project.modelProviders ?? user.modelProviders) !== JSON.stringify(user.modelProviders);

    return ok({
      upstream: isFromProject ? {} : { [protocol]: baseUrl },
      deferralNote: DEFERRAL_SETTING,
      redirect(relay) {
        const modelProviders = providers.map(({ id, protocol: providerProtocol, entries }) => [
          id,
          entries.flatMap((entry) => {
            // Another address's key must not reach this upstream. An endpoint gets every request, or it is not sent.
            const sharesUpstream = selected && providerProtocol === protocol && entry.baseUrl === selected.baseUrl;
            if (upstreamSource !== "endpoint" && !sharesUpstream) return entry;
            return providerProtocol ? { ...entry, baseUrl: relay[providerProtocol] } : [];
          }),
        ]);
        const overrides: JsonObject = {
          modelProviders: Object.fromEntries(modelProviders),
          model: getSetting("model", "baseUrl") ? { baseUrl: relay[protocol] } : undefined,
          security: { auth: { selectedType: authType } },
          tools: defer ? { toolSearch: { enabled: true, threshold: 0 } } : undefined,
        };
        // System settings outrank all others. The copy retains the administrator's.
        return {
          args: rest,
          environment: {
            ...(!selected && { [`${prefix}_BASE_URL`]: relay[protocol] }),
            QWEN_CODE_SYSTEM_SETTINGS_PATH: writeSettings("settings.json", mergeSettings(system, overrides), "run"),
            QWEN_CODE_SYSTEM_DEFAULTS_PATH: writeSettings("system-defaults.json", defaults, "run"),
          },
        };
      },
    });
  },
};
